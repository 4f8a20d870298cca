// The code generator. It knows nothing of Davit, and leaves the shape of each loop to others.

#pragma once

#include "Program.h"

#include <llvm/IR/IRBuilder.h>

/// A statement that visits each element.
struct Loop {
  const Program &program;
  const Statement &statement;
  /// All that the body takes from outside: the array or the accumulator that it writes, then the
  /// arrays that it reads, then the numbers.
  std::vector<llvm::Value *> operands;
  /// Emits one iteration, from the index followed by the operands.
  std::function<void(llvm::IRBuilderBase &, llvm::ArrayRef<llvm::Value *>)> emitBody;

  bool reduces() const { return statement.kind != Statement::Assign; }
};

/// Returns false after an error.
using LoopEmitter = llvm::function_ref<bool(llvm::IRBuilderBase &, const Loop &)>;

bool emitSerialLoop(llvm::IRBuilderBase &ir, const Loop &loop);
bool emitThreadedLoop(llvm::IRBuilderBase &ir, const Loop &loop);
bool emitOffloadedLoop(llvm::IRBuilderBase &ir, const Loop &loop, llvm::StringRef device);

/// Emits the program as `void run()`.
bool emitProgram(const Program &program, llvm::Module &module, LoopEmitter emitLoop);
