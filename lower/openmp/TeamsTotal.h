// A reduction among teams whose `init` reads the original.
//
// Teams cannot wait for each other: on a GPU, one may only start when another has ended. So the
// original must stay as it is until all have finished. The first team to finish leaves its copy
// behind as the total, the others combine into that, and the last one hands it to the original.
// Since any copy may outlive its team, all are on the heap, with the stack slots of their `init`.

#pragma once

#include "lower/openmp/Recipes.h"

namespace davit {

class TeamsTotal {
public:
  /// Whether the teams share the variable. Only then can a total wait for all of them.
  static bool isCommon(FunctionLowering &fn, Op construct, DeclareReductionOp recipe,
                       Value variable);

  /// Makes the team's copy, in `storage` if an allocator has given that.
  TeamsTotal(FunctionLowering &fn, Op construct, DeclareReductionOp recipe, Value variable,
             llvm::Value *storage);

  llvm::Value *own() const { return copy; }
  /// Gives up the copy, which is destroyed once it has been combined.
  void contribute(FunctionLowering &fn) const;

private:
  /// `teams` is the number of those that have finished with this copy: 0 or 1.
  void contribute(FunctionLowering &fn, llvm::Value *teams) const;
  void destroy(FunctionLowering &fn, RecordRef which) const;

  Op op;
  DeclareReductionOp recipe;
  bool hasAllocator;
  llvm::Value *original, *record, *copy;
};

} // namespace davit
