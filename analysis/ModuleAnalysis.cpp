#include "analysis/ModuleAnalysis.h"

#include "analysis/ConstructGraph.h"
#include "analysis/Constructs.h"

#include <boost/graph/breadth_first_search.hpp>

namespace davit {

ModuleAnalysis::ModuleAnalysis(const Module &analysed)
    : module(analysed), constructGraph(std::make_unique<ConstructGraph>(analysed)) {
  llvm::copy_if(graph().ops().drop_front(), std::back_inserter(allConstructs), isConstruct);
}

ModuleAnalysis::~ModuleAnalysis() = default;

const EffectAnalysis &ModuleAnalysis::effects() {
  return knownEffects ? *knownEffects : knownEffects.emplace(graph());
}

const AddressUses &ModuleAnalysis::addressUses() {
  constexpr auto isScanned = isAnyOf<DeclareReductionOp, TargetOp>;
  if (!knownUses)
    knownUses.emplace(llvm::to_vector(llvm::make_filter_range(graph().ops(), isScanned)));
  return *knownUses;
}

const Captures &ModuleAnalysis::captures(Op op) {
  std::unique_ptr<Captures> &known = knownCaptures[op.topLevel()];
  if (!known)
    known = std::make_unique<Captures>(op.topLevel());
  return *known;
}

bool ModuleAnalysis::isReachedByKernel(Op op) {
  if (reachedByKernel.empty()) {
    std::vector<ConstructGraph::Node> kernels;
    for (const Op kernel : llvm::make_filter_range(allConstructs, isAnyOf<TargetOp>))
      kernels.push_back(graph().nodeOf(kernel));
    std::vector<boost::default_color_type> colors(graph().ops().size());
    boost::queue<ConstructGraph::Node> queue;
    boost::breadth_first_visit(graph().whole(), kernels.begin(), kernels.end(), queue,
                               boost::default_bfs_visitor(), colors.data());
    for (const boost::default_color_type color : colors)
      reachedByKernel.push_back(color != boost::white_color);
  }
  return reachedByKernel[graph().nodeOf(enclosingNode(op))];
}

} // namespace davit
