// What OpenMP constructs tell the constructs inside them, within one LLVM function.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

class Scan;
class Team;

struct Surroundings {
  /// A construct that `cancel` can leave.
  struct Cancellable {
    Op op;
    /// Where cancellation goes, once it has run the cleanups after the first `cleanups`.
    llvm::BasicBlock *cancelled = nullptr;
    size_t cleanups = 0;
  };

  /// Innermost last.
  llvm::SmallVector<Cancellable> enclosing;
  /// What leaving early must undo, innermost last.
  llvm::SmallVector<std::function<void()>> cleanups;
  Team *team = nullptr; ///< Set if this is the body of a host `parallel`.
  Scan *scan = nullptr;
  /// The addresses of private copies.
  llvm::SmallPtrSet<llvm::Value *, 8> privateCopies;
  /// In a target region, the slots of scalars that came by copy. On a GPU each team has its own,
  /// and front ends rely on that.
  llvm::SmallVector<Value> copiedForEachTeam;

  Op innermost() const { return enclosing.empty() ? Op() : enclosing.back().op; }
};

inline Surroundings &around(FunctionLowering &fn) { return fn.part<Surroundings>(); }

} // namespace davit
