// The code between a region's two markers.

#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Error.h>

namespace llvm {
class BasicBlock;
class BranchInst;
class DominatorTree;
class Instruction;
class Use;
} // namespace llvm

namespace davit::marks {

/// The instructions that only `entry` leads to, up to `exit`, without those two.
llvm::SmallVector<llvm::Instruction *, 0> instructionsBetween(llvm::Instruction &entry,
                                                              llvm::Instruction &exit,
                                                              const llvm::DominatorTree &tree);

/// The control flow of a directive's loop.
struct LoopShape {
  /// The branch that enters the loop, and the one that ends its header.
  llvm::BranchInst *enter, *test;
  /// The successors of `test`.
  llvm::BasicBlock *body, *after;
  llvm::SmallVector<llvm::Use *, 1> backEdges;
};

llvm::Expected<LoopShape> findLoop(llvm::Instruction &entry, llvm::Instruction &exit);

} // namespace davit::marks
