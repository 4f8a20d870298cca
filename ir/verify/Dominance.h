// Which blocks of a region lie on every path from its entry to another.

#pragma once

#include <davit/IR.h>

#include <vector>

namespace davit::verifier {

class Dominance {
public:
  /// Knows nothing until regions of the top-level op are added.
  explicit Dominance(Op topLevel);
  void add(Region region);

  /// The blocks must be in one added region. Every block dominates an unreachable one.
  bool dominates(Block first, Block second) const;

private:
  /// A block's subtree in a preorder numbering of the dominator tree; empty if it is unreachable.
  struct Span {
    uint32_t begin = 0, size = 0;
  };
  std::vector<Span> spans;
  std::vector<uint32_t> numbers; // in depth-first order, from 1
};

} // namespace davit::verifier
