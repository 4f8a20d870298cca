#include "analysis/ConstructGraph.h"

#include "ir/Queries.h"

namespace davit {

/// Numbers the nodes, and lists the edges with the nodes that they leave.
class ConstructGraph::Collector {
public:
  explicit Collector(ConstructGraph &into) : result(into) {}

  void addNode(Op op) {
    const Node node = result.nodes[op] = result.nodeOps.size();
    result.nodeOps.push_back(op);
    if (op)
      addUses(node, op);
    for (unsigned i = 0; i < op.regionCount(); ++i)
      addRegion(node, op.region(i), /*certain=*/true);
  }

  std::vector<std::pair<Node, Edge>> edges;

private:
  void add(Node source, const Edge &edge) { edges.emplace_back(source, edge); }

  // In reverse post-order, a block is on every path if nothing before it jumps past it or leaves.
  void addRegion(Node node, Region region, bool certain) {
    const llvm::SmallVector<Block, 8> blocks = region.reachableBlocks();
    llvm::SmallDenseMap<uint32_t, size_t, 8> places;
    for (auto [place, block] : llvm::enumerate(blocks))
      places[block.id()] = place;
    size_t farthest = 0;
    for (auto [place, block] : llvm::enumerate(blocks)) {
      for (const Op op : block.ops())
        addOp(node, op, certain && farthest <= place);
      bool leaves = true;
      block.back().forEachSuccessor([&](Block next) {
        farthest = std::max(farthest, places[next.id()]);
        leaves = false;
      });
      farthest = leaves ? SIZE_MAX : farthest;
    }
  }

  void addOp(Node node, Op op, bool certain) {
    if (op.has(Trait::Construct)) {
      add(node, {Edge::Nests, certain, op, op});
      return addNode(op);
    }
    if (const auto call = op.as<CallOp>())
      add(node, {Edge::Calls, certain && !isReplaceable(calleeOf(call)), op, calleeOf(call)});
    if (op.is<MapInfoOp>())
      addUses(node, op);
    for (unsigned i = 0; i < op.regionCount(); ++i)
      addRegion(node, op.region(i), certain && !op.is<HostOp>());
  }

  void addUses(Node node, Op op) {
    for (auto [field, kind] : llvm::enumerate(op.info().fields)) {
      if (kind.storage != Storage::Symbol || kind.detail.empty() || !op.isPresent(field))
        continue;
      for (size_t i = 0; i < (kind.isList ? op.list<Symbol>(field).size() : 1); ++i) {
        const Op used =
            op.module().lookup(kind.isList ? op.list<Symbol>(field)[i] : op.get<Symbol>(field));
        if (used.is<FuncOp>() || hasBody(used))
          add(node, {Edge::Uses, false, op, used});
      }
    }
  }

  ConstructGraph &result;
};

ConstructGraph::ConstructGraph(const Module &module) {
  Collector collector(*this);
  collector.addNode({});
  for (const Op op : module.ops())
    if (op.is<FuncOp>() || hasBody(op))
      collector.addNode(op);
  std::vector<std::pair<Node, Node>> arcs;
  for (auto [source, edge] : collector.edges)
    arcs.emplace_back(source, nodeOf(edge.target));
  // Boost sorts by counting, which keeps each node's edges in their order.
  graph = Graph(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(),
                llvm::make_second_range(collector.edges).begin(), nodeOps.size());
}

// The rows of a compressed sparse row graph are contiguous.
llvm::ArrayRef<ConstructGraph::Edge> ConstructGraph::edges(Op op) const {
  const auto [first, end] = out_edges(nodeOf(op), graph);
  return {first == end ? nullptr : &graph[*first], size_t(end - first)};
}

} // namespace davit
