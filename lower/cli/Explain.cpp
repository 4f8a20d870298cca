#include "lower/cli/Explain.h"

#include "analysis/Solver.h"
#include "lower/cli/Report.h"
#include "lower/offload/KernelNames.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <boost/graph/graphviz.hpp>

namespace davit::cli {
namespace {

constexpr const char *obstacleStyle = ", color=\"#c0392b\", penwidth=2";

std::string titleOf(Op op) {
  if (const auto call = op.as<CallOp>()) {
    const Symbol callee = call.callee().symbol();
    return callee ? ("call @" + callee.str()).str() : "call through a pointer";
  }
  return (op.symbol() ? op.mnemonic() + " @" + op.symbol().str() : op.mnemonic()).str();
}

std::string asUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

/// Text for an HTML-like label, in which Graphviz gives no other character a meaning.
std::string asHtml(llvm::StringRef text) {
  std::string plain;
  for (const char character : asUtf8(text))
    plain += character == '\\'                             ? "\\\\"
             : static_cast<unsigned char>(character) < ' ' ? " "
                                                           : std::string(1, character);
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(plain, stream);
  return escaped;
}

std::string dotLabel(Op op) {
  const uint32_t line = op.location().line;
  return asHtml(titleOf(op)) +
         (line ? "<br/><font point-size=\"9\">line " + std::to_string(line) + "</font>" : "");
}

llvm::StringRef colorOf(KernelMode mode) {
  return mode == KernelMode::Spmd ? "#bfe5bf" : mode == KernelMode::Generic ? "#f6c6b4" : "#fbe9a7";
}

} // namespace

Explanation::Explanation(const Module &module, const Options &options)
    : options(options), analysis(module), graph(analysis.graph()),
      modes(chooseKernelModes(analysis, options.genericKernels)),
      kernelNames(nameKernels(analysis.constructs(), tagOf(module))),
      components(findComponents(graph.whole())) {
  KernelReports reports(analysis);
  for (const auto &[target, choice] : modes) {
    if (choice.obstacle)
      obstacles.insert(choice.obstacle);
    details[target] = {reports.launchOf(target.as<TargetOp>()),
                       reports.warningsOf(target.as<TargetOp>())};
  }
  const auto isObstacle = [&](const Edge &edge) { return obstacles.contains(edge.site); };
  for (const Op node : graph.ops())
    relevant.push_back(node.has(Trait::Construct) || llvm::any_of(graph.edges(node), isObstacle));
  propagate(graph.whole(), [&](uint32_t into, uint32_t from) {
    relevant[into] = relevant[into] || relevant[from];
  });
}

std::string Explanation::placeOf(Op op) const {
  const Location location = op.location();
  if (!location.file)
    return "unknown";
  return (displayName(options, location.file.str()) + ":" + llvm::Twine(location.line) + ":" +
          llvm::Twine(location.column))
      .str();
}

std::string Explanation::reasonOf(const ModeChoice &choice) const {
  const bool isPlaced = choice.obstacle && choice.obstacle.location().file;
  return isPlaced ? choice.reason + " at " + placeOf(choice.obstacle) : choice.reason;
}

bool Explanation::isRecursive(Op function) const {
  return llvm::any_of(graph.edges(function), [&](const Edge &edge) {
    return components[graph.nodeOf(edge.target)] == components[graph.nodeOf(function)];
  });
}

bool Explanation::isShown(const Edge &edge) const {
  return isRelevant(edge.target) || (edge.kind != Edge::Uses && obstacles.contains(edge.site));
}

std::string Explanation::textOf(const Warning &warning) const {
  return "the loop at " + placeOf(warning.loop) + " " + warning.text;
}

llvm::SmallVector<std::string> Explanation::linesOf(Op kernel) const {
  const ModeChoice &choice = modes.find(kernel)->second;
  llvm::SmallVector<std::string> lines{"kernel " + kernelNames.lookup(kernel),
                                       nameOf(choice.mode).str() + ": " + reasonOf(choice),
                                       "launch: " + details.at(kernel).launch.description,
                                       "memory: " + memory->describe(kernelNames.lookup(kernel))};
  for (const Warning &warning : details.at(kernel).warnings)
    lines.push_back("warning: " + textOf(warning));
  return lines;
}

void Explanation::printTree(llvm::raw_ostream &out) const {
  for (const Op node : graph.ops())
    if (node.has(Trait::TopLevel) && isRelevant(node))
      printBranch(out, node, 0);
  if (analysis.constructs().empty())
    out << "no OpenMP constructs\n";
}

void Explanation::printBranch(llvm::raw_ostream &out, Op node, unsigned depth) const {
  out.indent(2 * depth) << titleOf(node) << "  " << placeOf(node)
                        << (!depth && isRecursive(node) ? "  (recursive)\n" : "\n");
  if (modes.contains(node))
    for (const std::string &line : linesOf(node))
      out.indent(2 * depth + 2) << "| " << line << '\n';
  for (const Edge &edge : graph.edges(node)) {
    if (edge.kind == Edge::Nests)
      printBranch(out, edge.site, depth + 1);
    else if (isShown(edge) && edge.kind == Edge::Uses)
      out.indent(2 * depth + 2) << "uses " << titleOf(edge.target) << '\n';
    else if (isShown(edge))
      out.indent(2 * depth + 2) << titleOf(edge.site) << "  " << placeOf(edge.site) << '\n';
  }
}

std::string Explanation::styleOf(Op node) const {
  std::string style = "label=<" + (node ? dotLabel(node) : "through a pointer");
  if (const auto *kernel = modes.find(node); kernel != modes.end())
    style += ("<br/><b>" + nameOf(kernel->second.mode) + "</b><br/><font point-size=\"9\">" +
              asHtml(details.at(node).launch.description) + "</font>>, style=filled, fillcolor=\"" +
              colorOf(kernel->second.mode) + "\"")
                 .str();
  else
    style += node.has(Trait::Construct) ? ">" : ">, shape=ellipse";
  return style + (obstacles.contains(node) ? obstacleStyle : "");
}

void Explanation::printDot(llvm::raw_ostream &out) const {
  std::vector<bool> drawn = relevant;
  for (const Op node : graph.ops())
    for (const Edge &edge : graph.edges(node))
      drawn[graph.nodeOf(edge.target)] = drawn[graph.nodeOf(edge.target)] || isShown(edge);
  const auto keeps = [&](const Edge &edge) { return isShown(edge); };
  const std::function<bool(uint32_t)> isDrawn = [&](uint32_t node) { return bool(drawn[node]); };
  const ConstructGraph::Graph &whole = graph.whole();

  std::ostringstream text;
  boost::write_graphviz(
      text, boost::make_filtered_graph(whole, ConstructGraph::EdgeFilter{&whole, keeps}, isDrawn),
      [&](std::ostream &os, uint32_t node) { os << " [" << styleOf(graph.ops()[node]) << ']'; },
      [&](std::ostream &os, auto arc) {
        if (const Edge &edge = whole[arc]; edge.kind != Edge::Nests)
          os << "[style=dashed" << (obstacles.contains(edge.site) ? obstacleStyle : "") << ']';
      },
      [](std::ostream &os) {
        os << "node [shape=box, fontname=\"Helvetica\", fontsize=11];\nedge [arrowsize=0.7];\n";
      });
  out << text.str();
}

void Explanation::printJson(llvm::raw_ostream &out) const {
  llvm::json::OStream json(out, /*IndentSize=*/2);
  json.objectBegin();
  json.attributeBegin("kernels");
  json.arrayBegin();
  for (const auto &[target, choice] : modes) {
    json.objectBegin();
    json.attribute("name", kernelNames.lookup(target));
    json.attribute("location", asUtf8(placeOf(target)));
    json.attribute("mode", nameOf(choice.mode));
    json.attribute("reason", asUtf8(reasonOf(choice)));
    const Details &found = details.at(target);
    json.attribute("launch", llvm::json::Object{{"teams", found.launch.teams},
                                                {"threads", found.launch.threads},
                                                {"description", found.launch.description}});
    json.attribute("memory", memory->toJson(kernelNames.lookup(target)));
    llvm::json::Array warnings;
    for (const Warning &warning : found.warnings)
      warnings.push_back(llvm::json::Object{{"location", asUtf8(placeOf(warning.loop))},
                                            {"message", asUtf8(textOf(warning))}});
    json.attribute("warnings", std::move(warnings));
    json.objectEnd();
  }
  json.arrayEnd();
  json.attributeEnd();
  json.objectEnd();
  out << '\n';
}

} // namespace davit::cli
