// The regions that the marks of one function enclose.
//
// Begin and end marks cut the function's blocks into *pieces*. A region has the pieces that control
// reaches from its begin mark, stepping over each nested region from begin to end. Outer regions
// are walked first, so a walk that meets a piece of another region has left its own.

#pragma once

#include "lower/marks/Format.h"
#include "lower/marks/Terms.h"

#include <deque>

namespace davit::marks {

using PieceId = uint32_t;
struct HostRegion;

struct Piece {
  /// `last` is a begin mark, an end mark or a terminator. If the mark is an `invoke`, a piece
  /// without instructions follows, whose `first` is null and whose `last` is that mark again.
  llvm::Instruction *first, *last;
  /// The number of `first` in its function, from 1.
  unsigned number;
  /// The region that `last` begins.
  HostRegion *nested = nullptr;

  bool endsIn(Kind kind) const { return first && kindOf(*last) == kind; }
  llvm::iterator_range<llvm::BasicBlock::iterator> instructions() const {
    return {(first ? first : last)->getIterator(),
            first ? std::next(last->getIterator()) : last->getIterator()};
  }
};

/// The function's own body is one too, without marks.
struct HostRegion {
  llvm::CallBase *begin = nullptr;
  HostRegion *parent = nullptr;
  PieceId entry = 0, endPiece = 0;
  unsigned depth = 0;
  /// The innermost region, from this one outward, that becomes a function of its own. Threads or
  /// tasks may run that one at the same time. Without any, the function's body.
  HostRegion *outlined = nullptr;
  /// Whether it may run after the code that follows it.
  bool isTask = false;
  /// In reverse post-order. An edge to any other piece is the way of an exception that leaves.
  std::vector<PieceId> pieces{};

  bool holds(const HostRegion *inner) const {
    while (inner->depth > depth)
      inner = inner->parent;
    return inner == this;
  }
};

class Regions {
public:
  /// Reports marks that do not nest, and ways out of a region. Then nothing else may be asked.
  Regions(llvm::Function &function, Terms &terms);

  std::vector<Piece> pieces;
  /// Each after its parent. The first is the function's body.
  std::deque<HostRegion> all;
  /// Whether the slot holds the id of a region.
  bool isId(const llvm::Value *slot) const { return ids.contains(slot); }
  /// Whether the instruction makes, sets or reads such a slot, which nothing else uses.
  bool servesOnlyIds(const llvm::Instruction &instruction) const;
  /// Whether some mark's text has a `scan`, which cuts a loop's body in two.
  bool hasScan = false;

  PieceId firstPieceOf(const llvm::BasicBlock *block) const { return firstPieces.at(block); }
  /// Where control goes from the piece within its region, in the order of the terminator's
  /// successors.
  llvm::SmallVector<PieceId, 2> successorsOf(PieceId piece) const;

private:
  class Walk;
  struct MarksOfId {
    std::optional<PieceId> begin, end;
  };
  void cut(llvm::Function &function);
  void pair(llvm::CallBase &mark, Kind kind, PieceId piece);

  Terms &terms;
  llvm::DenseMap<const llvm::BasicBlock *, PieceId> firstPieces;
  llvm::DenseMap<const llvm::Value *, MarksOfId> ids;
};

} // namespace davit::marks
