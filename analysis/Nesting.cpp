// Applies each nesting rule as one breadth-first search from all its outer constructs at once, so
// the time is linear in the graph. A construct gets one message, for its most certain violation.

#include "analysis/Nesting.h"

#include "analysis/ConstructGraph.h"
#include "analysis/Constructs.h"
#include "analysis/Solver.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <boost/graph/breadth_first_search.hpp>

namespace davit {
namespace {

using Edge = ConstructGraph::Edge;
using Node = ConstructGraph::Node;
using Test = llvm::function_ref<bool(Op)>;

/// Which edges a search follows.
enum class Reach : uint8_t { SameFunction, CertainCalls, AnyCalls };

bool follows(Reach reach, const Edge &edge) {
  if (reach == Reach::SameFunction)
    return edge.kind == Edge::Nests;
  return edge.kind != Edge::Uses && edge.target && (edge.certain || reach == Reach::AnyCalls);
}

std::string describe(Op node) {
  return node.symbol() ? "'@" + node.symbol().str().str() + "'" : "'" + node.mnemonic().str() + "'";
}

constexpr const char *deadlockMessage = "would deadlock inside an {0} of the same name";

auto takesLock(llvm::StringRef name) {
  return
      [name](Op op) { return op.is<CriticalOp>() && op.as<CriticalOp>().lockName().str() == name; };
}

/// How a search has come to a node: from which outer construct, and through which first call.
struct Path {
  Op outer, firstCall;
};

/// Boost's visitor. It extends the path along each edge, and reports those that end at an inner
/// construct.
struct PathFinder : boost::default_bfs_visitor {
  Test inner;
  llvm::function_ref<void(Op, Path)> report;
  std::vector<Path> &paths;
  std::vector<Node> &discovered;

  Path along(ConstructGraph::Graph::edge_descriptor arc, const ConstructGraph::View &view) const {
    const Path path = paths[source(arc, view)];
    const bool isFirstCall = !path.firstCall && view[arc].kind == Edge::Calls;
    return {path.outer, isFirstCall ? view[arc].site : path.firstCall};
  }
  // NOLINTBEGIN(readability-identifier-naming)
  void discover_vertex(Node node, const auto &) const { discovered.push_back(node); }
  void tree_edge(auto arc, const auto &view) const { paths[target(arc, view)] = along(arc, view); }
  void examine_edge(auto arc, const auto &view) const {
    if (inner(view[arc].target))
      report(view[arc].target, along(arc, view));
  }
  // NOLINTEND(readability-identifier-naming)
};

class NestingChecker {
public:
  explicit NestingChecker(const ConstructGraph &checked)
      : graph(checked), found(graph.ops().size()), paths(found.size()), colors(found.size()) {}

  Diagnostics run() {
    const llvm::ArrayRef<Op> ops = graph.ops().drop_front();
    for (auto [op, diagnostics] : llvm::zip_equal(ops, llvm::drop_begin(found)))
      checkBinding(graph, op, diagnostics);
    for (const NestingRule &rule : nestingRules())
      if (llvm::any_of(ops, rule.inner))
        search(llvm::to_vector(llvm::make_filter_range(ops, rule.outer)), rule.inner, rule.shield,
               rule.message);
    checkCriticals();
    return allFound();
  }

  Diagnostics runInside(Op function, llvm::ArrayRef<Op> enclosing) {
    const auto searchFrom = [&](Op outer, Test inner, Test shield, const char *message) {
      search(graph.nodeOf(function), outer, inner, shield, message);
    };
    for (const NestingRule &rule : nestingRules()) {
      const Op *nearest =
          llvm::find_if(enclosing, [&](Op op) { return rule.outer(op) || rule.shield(op); });
      if (nearest != enclosing.end() && rule.outer(*nearest) && !rule.isToleratedInCallbacks)
        searchFrom(*nearest, rule.inner, rule.shield, rule.message);
    }
    for (const Op outer : enclosing.take_until(isAnyOf<TargetOp>))
      if (const auto critical = outer.as<CriticalOp>())
        searchFrom(outer, takesLock(critical.lockName().str()), isAnyOf<TargetOp>, deadlockMessage);
    return allFound();
  }

private:
  Diagnostics allFound() const {
    Diagnostics all;
    for (const Diagnostics &some : found)
      all.append(some);
    return all;
  }

  // Each lock name needs a search, so the searches skip nodes that lead to no critical region.
  void checkCriticals() {
    llvm::MapVector<llvm::StringRef, llvm::SmallVector<Op, 1>> byName;
    std::vector<bool> leadsToOne;
    for (const Op op : graph.ops()) {
      leadsToOne.push_back(op.is<CriticalOp>());
      if (const auto critical = op.as<CriticalOp>())
        byName[critical.lockName().str()].push_back(op);
    }
    if (byName.empty())
      return;
    propagate(graph.whole(), [&](Node into, Node from) {
      leadsToOne[into] = leadsToOne[into] || leadsToOne[from];
    });
    const auto shield = [&](Op op) { return op.is<TargetOp>() || !leadsToOne[graph.nodeOf(op)]; };
    for (const auto &[name, criticals] : byName)
      search(criticals, takesLock(name), shield, deadlockMessage);
  }

  void search(llvm::ArrayRef<Op> outers, Test inner, Test shield, const char *message) {
    const auto starts = llvm::map_to_vector(outers, [&](Op outer) { return graph.nodeOf(outer); });
    search(starts, outers, inner, shield, message);
  }

  void search(llvm::ArrayRef<Node> starts, llvm::ArrayRef<Op> outers, Test inner, Test shield,
              const char *message) {
    boost::queue<Node> queue;
    for (const Reach reach : {Reach::SameFunction, Reach::CertainCalls, Reach::AnyCalls}) {
      for (const auto [start, outer] : llvm::zip_equal(starts, outers))
        paths[start] = {outer, {}};
      // A path ends at the first inner construct, unless that is an outer one too.
      const auto keeps = [&](const Edge &edge) {
        if (!follows(reach, edge) || (shield(edge.target) && !inner(edge.target)))
          return false;
        const Op from = enclosingNode(edge.site);
        return !inner(from) || paths[graph.nodeOf(from)].outer == from;
      };
      const auto reportPath = [&](Op op, Path path) { report(op, path, message, reach); };
      std::vector<Node> discovered;
      boost::breadth_first_visit(graph.view(keeps), starts.begin(), starts.end(), queue,
                                 PathFinder{{}, inner, reportPath, paths, discovered},
                                 colors.data());
      for (const Node node : discovered)
        colors[node] = boost::white_color;
    }
  }

  void report(Op inner, const Path &path, const char *message, Reach reach) {
    Diagnostics &diagnostics = found[graph.nodeOf(inner)];
    const bool sure = reach != Reach::AnyCalls;
    if (diagnostics.failed() || (!sure && !diagnostics.empty()))
      return;
    diagnostics = {};
    diagnostics.report(sure ? Severity::Error : Severity::Warning, inner.location(),
                       (sure ? "" : "if it is reached, this ") + describe(inner) + " " +
                           llvm::formatv(message, describe(path.outer)).str());
    diagnostics.note(path.outer.location(), "the enclosing " + describe(path.outer) + " is here");
    if (path.firstCall)
      diagnostics.note(path.firstCall.location(), "it gets there through this call");
  }

  const ConstructGraph &graph;
  // By node.
  std::vector<Diagnostics> found;
  std::vector<Path> paths;
  std::vector<boost::default_color_type> colors;
};

} // namespace

Diagnostics checkNesting(const ConstructGraph &graph) { return NestingChecker(graph).run(); }

Diagnostics checkNesting(const ConstructGraph &graph, Op function, llvm::ArrayRef<Op> enclosing) {
  return NestingChecker(graph).runInside(function, enclosing);
}

Diagnostics checkNesting(const Module &module) { return checkNesting(ConstructGraph(module)); }

} // namespace davit
