// Lengauer and Tarjan's algorithm with path compression. It takes near-linear time on any graph,
// and nothing here recurses.

#include "ir/verify/Dominance.h"

#include "ir/Storage.h"

namespace davit::verifier {
namespace {

/// A reachable block. Vertices refer to each other by their depth-first numbers; 0 is none.
struct Vertex {
  Block block{};
  uint32_t parent = 0;
  uint32_t semi = 0;     ///< The semidominator.
  uint32_t ancestor = 0; ///< In the forest of the vertices done so far.
  uint32_t best = 0;     ///< The vertex with the lowest `semi` on the way to `ancestor`.
  uint32_t dominator = 0;
  llvm::SmallVector<uint32_t, 2> predecessors{}, semidominated{};
};
using Graph = std::vector<Vertex>;

Graph search(Region region, std::vector<uint32_t> &numbers) {
  Graph graph(1);
  llvm::SmallVector<std::pair<Block, uint32_t>> stack{{region.entry(), 0}};
  while (!stack.empty()) {
    const auto [block, from] = stack.pop_back_val();
    if (block.region() != region)
      continue;
    uint32_t &number = numbers[block.id()];
    if (number == 0) {
      number = graph.size();
      graph.push_back({.block = block, .parent = from, .semi = number, .best = number});
      block.back().forEachSuccessor([&](Block next) { stack.emplace_back(next, number); });
    }
    if (from != 0)
      graph[number].predecessors.push_back(from);
  }
  return graph;
}

/// The vertex with the lowest semidominator on the forest's path down to `start`.
uint32_t lowestOnPath(Graph &graph, uint32_t start) {
  llvm::SmallVector<uint32_t> path;
  for (uint32_t at = start; graph[graph[at].ancestor].ancestor != 0; at = graph[at].ancestor)
    path.push_back(at);
  while (!path.empty()) {
    Vertex &vertex = graph[path.pop_back_val()];
    const Vertex &above = graph[vertex.ancestor];
    if (graph[above.best].semi < graph[vertex.best].semi)
      vertex.best = above.best;
    vertex.ancestor = above.ancestor;
  }
  return graph[start].best;
}

void findDominators(Graph &graph) {
  for (uint32_t number = graph.size() - 1; number > 1; --number) {
    Vertex &vertex = graph[number];
    for (const uint32_t predecessor : vertex.predecessors)
      vertex.semi = std::min(vertex.semi, graph[lowestOnPath(graph, predecessor)].semi);
    graph[vertex.semi].semidominated.push_back(number);
    vertex.ancestor = vertex.parent;
    for (const uint32_t other : std::exchange(graph[vertex.parent].semidominated, {})) {
      const uint32_t lowest = lowestOnPath(graph, other);
      graph[other].dominator = graph[lowest].semi < graph[other].semi ? lowest : vertex.parent;
    }
  }
  for (Vertex &vertex : graph)
    if (vertex.parent != 0 && vertex.dominator != vertex.semi)
      vertex.dominator = graph[vertex.dominator].dominator;
}

} // namespace

Dominance::Dominance(Op topLevel)
    : spans(detail::blockIdLimit(topLevel)), numbers(detail::blockIdLimit(topLevel)) {}

// A dominator's number is lower than those it dominates, so one sweep each way lays out the tree.
void Dominance::add(Region region) {
  Graph graph = search(region, numbers);
  findDominators(graph);
  std::vector<uint32_t> sizes(graph.size(), 1), nextFree(graph.size());
  for (size_t number = graph.size() - 1; number > 1; --number)
    sizes[graph[number].dominator] += sizes[number];
  for (size_t number = 1; number < graph.size(); ++number) {
    uint32_t &begin = nextFree[graph[number].dominator];
    spans[graph[number].block.id()] = {begin, sizes[number]};
    nextFree[number] = begin + 1;
    begin += sizes[number];
  }
}

bool Dominance::dominates(Block first, Block second) const {
  assert(first.region() == second.region() && "the blocks are in different regions");
  const Span outer = spans[first.id()], inner = spans[second.id()];
  return inner.size == 0 || (outer.begin <= inner.begin && inner.begin < outer.begin + outer.size);
}

} // namespace davit::verifier
