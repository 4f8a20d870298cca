// The solver of all analyses that look through calls. It takes linear time on any Boost graph, and
// needs no fixpoint loop: the nodes of a cycle reach each other, so they share one answer.

#pragma once

#include <llvm/ADT/STLExtras.h>

#include <boost/graph/strong_components.hpp>

namespace davit {

/// The number of each node's strongly connected component. Boost numbers a component after all
/// those that it reaches.
template <typename Graph> std::vector<uint32_t> findComponents(const Graph &graph) {
  std::vector<uint32_t> components(num_vertices(graph));
  // Boost's default color map needs `boost::throw_exception`, which only a program may define.
  std::vector<boost::default_color_type> colors(num_vertices(graph));
  const auto index = get(boost::vertex_index, graph);
  boost::strong_components(
      graph, boost::make_iterator_property_map(components.begin(), index),
      boost::color_map(boost::make_iterator_property_map(colors.begin(), index)));
  return components;
}

/// Calls `absorb(into, from)` so that each node ends up with the facts of all that it reaches.
/// `absorb` may change a fact on the way, provided that a second such change adds nothing.
template <typename Graph>
void propagate(const Graph &graph, llvm::function_ref<void(uint32_t, uint32_t)> absorb) {
  const std::vector<uint32_t> components = findComponents(graph);
  // The members of each component, as a linked list.
  constexpr uint32_t none = UINT32_MAX;
  std::vector<uint32_t> firsts(components.size(), none), next(components.size());
  for (uint32_t node = components.size(); node-- > 0;)
    next[node] = std::exchange(firsts[components[node]], node);

  for (const uint32_t first : firsts) {
    for (uint32_t member = first; member != none; member = next[member])
      for (const auto edge : llvm::make_range(out_edges(size_t{member}, graph)))
        absorb(member, target(edge, graph));
    if (first == none || next[first] == none)
      continue;
    for (uint32_t member = next[first]; member != none; member = next[member])
      absorb(first, member);
    for (uint32_t member = next[first]; member != none; member = next[member])
      absorb(member, first);
  }
}

} // namespace davit
