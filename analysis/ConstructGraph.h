// The graph of constructs and calls: which code can go on to run which other code.
//
// The nodes are the OpenMP constructs, the functions, and the other top-level ops that have a body.
// An edge leads from a node to what its own code reaches first: a construct nested in it, a callee,
// or a recipe that one of its clauses names. Blocks that no path reaches are left out, since they
// are never lowered. The module must verify.
//
// This header includes Boost.Graph. Files that only want answers use ModuleAnalysis.h.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseMap.h>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/filtered_graph.hpp>

namespace davit {

class ConstructGraph {
public:
  using Node = size_t;

  struct Edge {
    enum Kind : uint8_t {
      Nests, ///< `site` is the construct `target`.
      Calls, ///< `site` calls the function `target`, which is null for a call through a pointer.
      Uses,  ///< A clause of `site` names `target`: a recipe, a mapper or a copy function.
    };
    Kind kind;
    /// Whether every run of the node's body gets to the site. A counted loop is taken to run.
    bool certain;
    Op site, target;
  };

  using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Edge>;
  struct EdgeFilter {
    const Graph *graph = nullptr;
    llvm::function_ref<bool(const Edge &)> keeps;
    bool operator()(Graph::edge_descriptor edge) const { return keeps((*graph)[edge]); }
  };
  using View = boost::filtered_graph<Graph, EdgeFilter>;

  explicit ConstructGraph(const Module &module);

  const Graph &whole() const { return graph; }
  /// All nodes, and the edges for which `keeps` holds. `keeps` must outlive the view.
  View view(llvm::function_ref<bool(const Edge &)> keeps) const { return {graph, {&graph, keeps}}; }

  /// The op of each node, in the order of the module. The first is null: it stands for the callees
  /// of all calls through pointers.
  llvm::ArrayRef<Op> ops() const { return nodeOps; }
  Node nodeOf(Op op) const { return nodes.at(op); }
  /// The edges that leave the op's node, in the order in which their sites run.
  llvm::ArrayRef<Edge> edges(Op op) const;

private:
  class Collector;

  std::vector<Op> nodeOps;
  llvm::DenseMap<Op, Node> nodes;
  Graph graph;
};

} // namespace davit
