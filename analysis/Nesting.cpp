// Applies each nesting rule as one breadth-first search from all its outer constructs at once, so
// the time is linear in the graph. A construct gets one message, for the surest violation.

#include "analysis/Nesting.h"

#include "analysis/NestingRules.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace davit {
namespace {

using Edge = ConstructGraph::Edge;
using Test = llvm::function_ref<bool(Op)>;

/// Which edges a search follows.
enum class Reach : uint8_t { SameFunction, CertainCalls, AnyCalls };

bool follows(Reach reach, const Edge &edge) {
  if (reach == Reach::SameFunction)
    return edge.kind == Edge::Nests;
  return (edge.kind == Edge::Nests || edge.kind == Edge::Calls) &&
         (edge.certain || reach == Reach::AnyCalls);
}

std::string describe(Op node) {
  return node.symbol() ? "'@" + node.symbol().str().str() + "'" : "'" + node.mnemonic().str() + "'";
}

class NestingChecker {
public:
  explicit NestingChecker(const ConstructGraph &checked)
      : graph(checked), found(checked.nodes().size()), lastSearch(checked.nodes().size()) {}

  Diagnostics run();

private:
  struct Path {
    Op end, outer;
    Op firstCall{};
  };

  void apply(const NestingRule &rule);
  void checkCriticals();
  void search(llvm::ArrayRef<Op> outers, Test inner, Test shield, const char *message);
  void search(llvm::ArrayRef<Op> outers, Test inner, Test shield, const char *message, Reach reach);
  void report(const Path &path, const char *message, Reach reach);

  const ConstructGraph &graph;
  std::vector<Diagnostics> found; // by node
  std::vector<uint32_t> lastSearch;
  uint32_t searches = 0;
};

Diagnostics NestingChecker::run() {
  for (auto [node, diagnostics] : llvm::zip(graph.nodes(), found))
    checkBinding(graph, node, diagnostics);
  for (const NestingRule &rule : nestingRules())
    apply(rule);
  checkCriticals();
  Diagnostics all;
  for (const Diagnostics &some : found)
    all.append(some);
  return all;
}

void NestingChecker::apply(const NestingRule &rule) {
  if (llvm::any_of(graph.nodes(), rule.inner))
    search(llvm::to_vector(llvm::make_filter_range(graph.nodes(), rule.outer)), rule.inner,
           rule.shield, rule.message);
}

// There is one search for each name, so each keeps to the nodes that lead to a critical region.
void NestingChecker::checkCriticals() {
  llvm::MapVector<llvm::StringRef, llvm::SmallVector<Op, 1>> byName;
  std::vector<bool> leadsToOne(graph.nodes().size());
  const auto leads = [&](const Edge &edge) {
    return edge.target && leadsToOne[graph.indexOf(edge.target)];
  };
  for (const Op node : graph.bottomUp()) {
    if (const auto critical = node.as<CriticalOp>())
      byName[critical.lockName().str()].push_back(node);
    leadsToOne[graph.indexOf(node)] =
        node.is<CriticalOp>() || graph.isRecursive(node) || llvm::any_of(graph.edges(node), leads);
  }
  const auto shield = [&](Op op) { return op.is<TargetOp>() || !leadsToOne[graph.indexOf(op)]; };
  for (const auto &entry : byName) {
    const auto sameName = [&](Op op) {
      return op.is<CriticalOp>() && op.as<CriticalOp>().lockName().str() == entry.first;
    };
    search(entry.second, sameName, shield, "would deadlock inside an {0} of the same name");
  }
}

void NestingChecker::search(llvm::ArrayRef<Op> outers, Test inner, Test shield,
                            const char *message) {
  for (const Reach reach : {Reach::SameFunction, Reach::CertainCalls, Reach::AnyCalls})
    search(outers, inner, shield, message, reach);
}

void NestingChecker::search(llvm::ArrayRef<Op> outers, Test inner, Test shield, const char *message,
                            Reach reach) {
  ++searches;
  llvm::SmallVector<Path> queue;
  for (const Op outer : outers) {
    queue.push_back({outer, outer});
    lastSearch[graph.indexOf(outer)] = searches;
  }
  for (size_t i = 0; i < queue.size(); ++i) {
    for (const Edge &edge : graph.edges(queue[i].end)) {
      if (!follows(reach, edge))
        continue;
      Path path = queue[i];
      path.end = edge.target;
      if (!path.firstCall && edge.kind == Edge::Calls)
        path.firstCall = edge.site;
      if (inner(path.end))
        report(path, message, reach);
      else if (!shield(path.end) &&
               std::exchange(lastSearch[graph.indexOf(path.end)], searches) != searches)
        queue.push_back(path);
    }
  }
}

void NestingChecker::report(const Path &path, const char *message, Reach reach) {
  Diagnostics &diagnostics = found[graph.indexOf(path.end)];
  const bool sure = reach != Reach::AnyCalls;
  if (diagnostics.failed() || (!sure && !diagnostics.empty()))
    return;
  diagnostics = {};
  diagnostics.report(sure ? Severity::Error : Severity::Warning, path.end.location(),
                     (sure ? "" : "if it is reached, this ") + describe(path.end) + " " +
                         llvm::formatv(message, describe(path.outer)).str());
  diagnostics.note(path.outer.location(), "the enclosing " + describe(path.outer) + " is here");
  if (path.firstCall)
    diagnostics.note(path.firstCall.location(), "it gets there through this call");
}

} // namespace

Diagnostics checkNesting(const ConstructGraph &graph) { return NestingChecker(graph).run(); }

Diagnostics checkNesting(const Module &module) { return checkNesting(ConstructGraph(module)); }

} // namespace davit
