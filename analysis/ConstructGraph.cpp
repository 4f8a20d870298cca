#include "analysis/ConstructGraph.h"

#include "ir/Queries.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace davit {

Op enclosingConstruct(Op op) {
  do
    op = op.parent();
  while (op && !op.has(Trait::Construct));
  return op;
}

void walkReachable(Op op, llvm::function_ref<void(Op)> visit) {
  visit(op);
  for (unsigned i = 0; i < op.regionCount(); ++i) {
    llvm::SmallDenseSet<Block, 8> reachable;
    reachable.insert_range(op.region(i).reachableBlocks());
    for (const Block block : op.region(i).blocks())
      if (reachable.contains(block))
        for (const Op inner : block.ops())
          walkReachable(inner, visit);
  }
}

ConstructGraph::ConstructGraph(const Module &module) {
  for (const Op op : module.ops())
    if (hasBody(op))
      addNode(op);
  findCycles();
}

size_t ConstructGraph::addNode(Op op) {
  const size_t node = order.size();
  order.push_back(op);
  indices[op] = node;
  outgoing.emplace_back();
  addUses(node, op);
  for (unsigned i = 0; i < op.regionCount(); ++i)
    addRegion(node, op.region(i), /*certain=*/true);
  return node;
}

// In reverse post-order, a block is on every path if nothing before it jumps past it or leaves.
void ConstructGraph::addRegion(size_t node, Region region, bool certain) {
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

void ConstructGraph::addOp(size_t node, Op op, bool certain) {
  if (op.has(Trait::Construct)) {
    outgoing[node].push_back({Edge::Nests, certain, op, op});
    addNode(op);
    return;
  }
  const auto callee = op.module().lookup(op.as<CallOp>().callee().symbol()).as<FuncOp>();
  if (!callee.body().empty())
    outgoing[node].push_back({Edge::Calls, certain && !isReplaceable(callee), op, callee});
  else if (op.is<CallOp>() || op.is<HostOp>())
    outgoing[node].push_back({Edge::Unknown, certain, op, {}});
  if (op.is<MapInfoOp>())
    addUses(node, op);
  for (unsigned i = 0; i < op.regionCount(); ++i)
    addRegion(node, op.region(i), certain && !op.is<HostOp>());
}

void ConstructGraph::addUses(size_t node, Op op) {
  for (auto [field, kind] : llvm::enumerate(op.info().fields)) {
    if (kind.storage != Storage::Symbol || kind.detail.empty() || !op.isPresent(field))
      continue;
    for (size_t i = 0; i < (kind.isList ? op.list<Symbol>(field).size() : 1); ++i) {
      const Op used =
          op.module().lookup(kind.isList ? op.list<Symbol>(field)[i] : op.get<Symbol>(field));
      if (hasBody(used))
        outgoing[node].push_back({Edge::Uses, false, op, used});
      else if (used.is<FuncOp>())
        outgoing[node].push_back({Edge::Unknown, false, op, {}});
    }
  }
}

// Tarjan's algorithm numbers each component after those that it reaches.
void ConstructGraph::findCycles() {
  std::vector<std::pair<size_t, size_t>> arcs;
  for (auto [node, edges] : llvm::enumerate(outgoing))
    for (const Edge &edge : edges)
      if (edge.target)
        arcs.emplace_back(node, indexOf(edge.target));
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, arcs.begin(),
                                                   arcs.end(), order.size());
  std::vector<size_t> components(order.size());
  std::vector<boost::default_color_type> colors(order.size());
  const boost::identity_property_map index;
  boost::strong_components(
      graph, boost::make_iterator_property_map(components.begin(), index),
      boost::color_map(boost::make_iterator_property_map(colors.begin(), index)));

  recursive.resize(order.size());
  for (auto [from, to] : arcs)
    if (components[from] == components[to])
      recursive[from] = true;
  std::vector<std::pair<size_t, size_t>> ranks;
  for (auto [node, component] : llvm::enumerate(components))
    ranks.emplace_back(component, node);
  llvm::sort(ranks);
  for (const size_t node : llvm::make_second_range(ranks))
    calleesFirst.push_back(order[node]);
}

llvm::ArrayRef<ConstructGraph::Edge> ConstructGraph::edges(Op node) const {
  const auto found = indices.find(node);
  if (found == indices.end())
    return {};
  return outgoing[found->second];
}

void ConstructGraph::search(Op start, llvm::function_ref<bool(const Edge &)> follow) const {
  llvm::DenseSet<Op> seen{start};
  llvm::SmallVector<Op> queue{start};
  for (size_t i = 0; i < queue.size(); ++i)
    for (const Edge &edge : edges(queue[i]))
      if (follow(edge) && edge.target && seen.insert(edge.target).second)
        queue.push_back(edge.target);
}

} // namespace davit
