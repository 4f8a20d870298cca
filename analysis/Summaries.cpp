#include "analysis/Summaries.h"

#include "analysis/Solver.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>

namespace davit {

void propagateAlong(const Arcs &arcs, size_t nodes,
                    llvm::function_ref<void(uint32_t, uint32_t)> absorb) {
  if (!arcs.empty())
    propagate(boost::compressed_sparse_row_graph<>(boost::edges_are_unsorted_multi_pass,
                                                   arcs.begin(), arcs.end(), nodes),
              absorb);
}

} // namespace davit
