// Which loops of team-level code a GPU spreads over the threads of each team.
//
// A `loop` bound to teams, `distribute simd` and a concurrent `distribute` let a team run its
// iterations at the same time, although they name no parallel region.

#pragma once

#include "analysis/ModuleAnalysis.h"

namespace davit {

struct Spread {
  /// A variable of the team of which each thread gets its own. Front ends leave the temporaries of
  /// a loop's body, and the indices of its inner loops, outside the loop.
  struct Scratch {
    Value address;
    Type type;
    /// Whether it may have a value when the loop starts, which each copy then gets.
    bool isSet;
  };
  /// A reduction copy of `teams` that the loop updates without a clause of its own.
  struct Sum {
    Value address;
    DeclareReductionOp recipe;
  };

  /// Whether the loop's iterations may run at the same time in a team, and have no parallel region.
  bool isConcurrent = false;
  /// What keeps such a loop on one thread all the same. It continues "because".
  llvm::StringRef hindrance{};
  llvm::SmallVector<Scratch, 2> scratch{};
  llvm::SmallVector<Sum, 1> sums{};

  explicit operator bool() const { return isConcurrent && hindrance.empty(); }
};

/// False for any op but the outermost wrapper of a loop that is spread.
Spread planSpread(ModuleAnalysis &analysis, Op op);

/// Whether the op shares a loop among teams.
bool sharesAmongTeams(Op op);

/// The values that the op and its regions use and do not define, in the order of their first use.
llvm::SmallVector<Value> valuesFromOutside(Op op);

} // namespace davit
