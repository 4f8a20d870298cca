// Checks the constructs that mean something only together with the one round them: cancel,
// cancellation point, scan, doacross, and the parts of composites.

#include "analysis/ConstructGraph.h"
#include "analysis/Constructs.h"
#include "analysis/Nesting.h"

#include <llvm/ADT/DenseSet.h>

namespace davit {
namespace {

void report(Diagnostics &diagnostics, Op inner, Op outer, const llvm::Twine &message) {
  diagnostics.error(inner.location(), "'" + inner.mnemonic() + "' " + message);
  if (outer)
    diagnostics.note(outer.location(), "the enclosing '" + outer.mnemonic() + "' is here");
}

void checkCancel(Op op, CancelKind kind, Diagnostics &diagnostics) {
  Op outer = enclosingConstruct(op);
  if (outer.is<SectionOp>())
    outer = outer.parent();
  static constexpr const char *homes[] = {"", "'omp.parallel'", "'omp.wsloop'", "'omp.section'",
                                          "'omp.task' or 'omp.taskloop'"};
  if (!isCancelledBy(outer, kind))
    report(diagnostics, op, outer,
           llvm::Twine("of this kind must stand directly in ") + homes[unsigned(kind)]);
  else if (op.is<CancelOp>() && (NowaitClause(outer) || OrderedClause(outer)))
    report(diagnostics, op, outer, "cannot cancel a construct that has 'nowait' or 'ordered'");
}

void checkDoacross(DoacrossOp op, Diagnostics &diagnostics) {
  const Op outer = enclosingConstruct(op);
  const auto loops = size_t(outer.as<WsloopOp>().orderedLoops());
  if (loops == 0)
    report(diagnostics, op, outer, "must stand directly in an 'omp.wsloop' with 'ordered(n)'");
  else if (!op.iteration().empty() && op.iteration().size() != loops)
    report(diagnostics, op, outer,
           "needs a value for each of the " + llvm::Twine(loops) + " ordered loops");
}

/// In a composite, either wrapper may have the reduction. If both do, the inner one's is checked.
void checkScan(ScanOp scan, Diagnostics &diagnostics) {
  const Op wrapper = scan.parent().parent();
  const Op loop = isInscan(wrapper) || !wrapper.is<SimdOp>() ? wrapper : wrapper.parent();
  if (!scan.parent().is<LoopNestOp>() || !isInscan(loop) ||
      (loop != wrapper && !loop.has(Trait::LoopWrapper)))
    return report(diagnostics, scan, enclosingConstruct(scan),
                  "must stand directly in a loop with an 'inscan' reduction");
  llvm::SmallDenseSet<Value, 4> missing;
  missing.insert_range(ReductionClause(loop).reductionVarsArguments());
  const List<Value> listed = InclusiveClause(scan) ? scan.inclusiveVars() : scan.exclusiveVars();
  if (!llvm::all_of(listed, [&](Value variable) { return missing.erase(variable); }) ||
      !missing.empty())
    report(diagnostics, scan, loop,
           "must list each private variable of the 'inscan' reduction once");
}

void countScans(const ConstructGraph &graph, Op loop, Diagnostics &diagnostics) {
  const Op inner = wrappedBy(loop);
  if (isInscan(inner))
    return;
  const auto isScan = [](const ConstructGraph::Edge &edge) { return edge.site.is<ScanOp>(); };
  if (llvm::count_if(graph.edges(inner.is<SimdOp>() ? inner : loop), isScan) != 1)
    report(diagnostics, loop, {}, "has an 'inscan' reduction, so it needs exactly one 'omp.scan'");
}

void checkTarget(const ConstructGraph &graph, Op target, Diagnostics &diagnostics) {
  const llvm::ArrayRef<ConstructGraph::Edge> edges = graph.edges(target);
  const auto *teams =
      llvm::find_if(edges, [](const auto &edge) { return edge.site.template is<TeamsOp>(); });
  for (const ConstructGraph::Edge &edge : edges) {
    if (teams == edges.end() || &edge == teams || edge.kind != ConstructGraph::Edge::Nests)
      continue;
    report(diagnostics, edge.site, {}, "cannot stand beside 'omp.teams' in 'omp.target'");
    diagnostics.note(teams->site.location(), "the 'omp.teams' is here");
  }
}

} // namespace

void checkBinding(const ConstructGraph &graph, Op construct, Diagnostics &diagnostics) {
  if (isAnyOf<CancelOp, CancellationPointOp>(construct))
    checkCancel(construct, construct.get<CancelKind>(0), diagnostics);
  else if (const auto doacross = construct.as<DoacrossOp>())
    checkDoacross(doacross, diagnostics);
  else if (const auto scan = construct.as<ScanOp>())
    checkScan(scan, diagnostics);
  else if (construct.is<TargetOp>())
    checkTarget(graph, construct, diagnostics);
  else if (isInscan(construct))
    countScans(graph, construct, diagnostics);
  else if (wrapsWsloop(construct) && !construct.parent().is<ParallelOp>())
    report(diagnostics, construct, enclosingConstruct(construct),
           "round 'omp.wsloop' must stand directly in 'omp.parallel'");
}

} // namespace davit
