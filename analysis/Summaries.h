// The solver of Solver.h for facts about anything other than the nodes of the construct graph, such
// as parameters, or the functions of an LLVM module. This header keeps Boost out of its users.

#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace davit {

using Arcs = llvm::SmallVector<std::pair<uint32_t, uint32_t>, 0>;

/// Runs `propagate` on the graph with these arcs.
void propagateAlong(const Arcs &arcs, size_t nodes,
                    llvm::function_ref<void(uint32_t, uint32_t)> absorb);

template <typename Key, typename Fact> class Summaries {
public:
  /// The reference lasts until another key is added.
  Fact &operator[](Key key) { return facts[add(key)]; }
  bool contains(Key key) const { return nodes.contains(key); }
  Fact lookup(Key key) const { return contains(key) ? facts[nodes.at(key)] : Fact(); }

  /// Has `solve` give `into` the facts of `from`.
  void inherit(Key into, Key from) { arcs.push_back({add(into), add(from)}); }
  /// `absorb(into, from)` merges two facts. They are the same object if a key inherits from itself.
  void solve(llvm::function_ref<void(Fact &, const Fact &)> absorb) {
    propagateAlong(arcs, facts.size(),
                   [&](uint32_t into, uint32_t from) { absorb(facts[into], facts[from]); });
  }
  void solve() {
    solve([](Fact &into, const Fact &from) { into |= from; });
  }

private:
  uint32_t add(Key key) {
    const auto [entry, isNew] = nodes.try_emplace(key, facts.size());
    if (isNew)
      facts.emplace_back();
    return entry->second;
  }

  llvm::DenseMap<Key, uint32_t> nodes;
  llvm::SmallVector<Fact, 0> facts;
  Arcs arcs;
};

} // namespace davit
