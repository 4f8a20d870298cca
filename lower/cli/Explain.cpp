#include "lower/cli/Explain.h"

#include "lower/cli/Report.h"
#include "lower/target/KernelNames.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace davit::cli {
namespace {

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
    : options(options), graph(module), modes(chooseKernelModes(graph, options.genericKernels)),
      kernelNames(nameKernels(module, tagOf(module))) {
  for (const auto &[target, choice] : modes)
    if (choice.obstacle)
      obstacles.insert(choice.obstacle);
  findRelevantNodes();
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

void Explanation::findRelevantNodes() {
  llvm::DenseMap<Op, llvm::SmallVector<Op, 1>> users;
  llvm::SmallVector<Op> found;
  for (const Op node : graph.nodes()) {
    if (node.has(Trait::Construct))
      found.push_back(node);
    for (const Edge &edge : graph.edges(node)) {
      if (edge.target)
        users[edge.target].push_back(node);
      if (obstacles.contains(edge.site))
        found.push_back(node);
    }
  }
  while (!found.empty())
    if (const Op node = found.pop_back_val(); relevant.insert(node).second)
      llvm::append_range(found, users[node]);
}

bool Explanation::isShown(const Edge &edge) const {
  return (edge.target && relevant.contains(edge.target)) ||
         (edge.kind != Edge::Uses && obstacles.contains(edge.site));
}

void Explanation::printTree(llvm::raw_ostream &out) const {
  for (const Op node : graph.nodes())
    if (node.has(Trait::TopLevel) && relevant.contains(node))
      printBranch(out, node, 0);
  if (relevant.empty())
    out << "no OpenMP constructs\n";
}

void Explanation::printBranch(llvm::raw_ostream &out, Op node, unsigned depth) const {
  out.indent(2 * depth) << titleOf(node) << "  " << placeOf(node)
                        << (!depth && graph.isRecursive(node) ? "  (recursive)\n" : "\n");
  if (const auto *kernel = modes.find(node); kernel != modes.end()) {
    out.indent(2 * depth + 2) << "| kernel " << kernelNames.lookup(node) << '\n';
    out.indent(2 * depth + 2) << "| " << nameOf(kernel->second.mode) << ": "
                              << reasonOf(kernel->second) << '\n';
  }
  for (const Edge &edge : graph.edges(node)) {
    if (edge.kind == Edge::Nests)
      printBranch(out, edge.site, depth + 1);
    else if (isShown(edge) && edge.kind == Edge::Uses)
      out.indent(2 * depth + 2) << "uses " << titleOf(edge.target) << '\n';
    else if (isShown(edge))
      out.indent(2 * depth + 2) << titleOf(edge.site) << "  " << placeOf(edge.site) << '\n';
  }
}

void Explanation::printDot(llvm::raw_ostream &out) const {
  out << "digraph constructs {\n"
      << "  node [shape=box, fontname=\"Helvetica\", fontsize=11];\n"
      << "  edge [arrowsize=0.7];\n";
  for (const Op node : graph.nodes())
    if (relevant.contains(node))
      printDotNode(out, node);
  out << "}\n";
}

void Explanation::printDotNode(llvm::raw_ostream &out, Op node) const {
  constexpr llvm::StringRef obstacleStyle = ", color=\"#c0392b\", penwidth=2";
  const size_t index = graph.indexOf(node);
  out << "  n" << index << " [label=<" << dotLabel(node);
  if (const auto *kernel = modes.find(node); kernel != modes.end())
    out << "<br/><b>" << nameOf(kernel->second.mode) << "</b>>, style=filled, fillcolor=\""
        << colorOf(kernel->second.mode) << '"';
  else
    out << (node.has(Trait::TopLevel) ? ">, shape=ellipse" : ">");
  out << (obstacles.contains(node) ? obstacleStyle : "") << "];\n";

  for (const auto [number, edge] : llvm::enumerate(graph.edges(node))) {
    if (!isShown(edge))
      continue;
    if (edge.target && relevant.contains(edge.target)) {
      out << "  n" << index << " -> n" << graph.indexOf(edge.target)
          << (edge.kind == Edge::Nests ? ";\n" : " [style=dashed];\n");
      continue;
    }
    const std::string leaf = "n" + std::to_string(index) + "_" + std::to_string(number);
    out << "  " << leaf << " [label=<" << dotLabel(edge.site) << ">" << obstacleStyle << "];\n"
        << "  n" << index << " -> " << leaf << " [style=dashed];\n";
  }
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
    json.objectEnd();
  }
  json.arrayEnd();
  json.attributeEnd();
  json.objectEnd();
  out << '\n';
}

} // namespace davit::cli
