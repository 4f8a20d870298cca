// The code generator. It knows nothing of Davit, and leaves the shape of each loop to others.

#pragma once

#include "Program.h"

#include <llvm/IR/IRBuilder.h>

/// A statement that visits each element.
struct Loop {
  const Program &program;
  const Statement &statement;
  /// The array or the accumulator that it writes.
  llvm::Value *output;
  /// Emits one iteration at the builder's insertion point.
  llvm::function_ref<void(llvm::Value *index)> emitBody;

  bool reduces() const { return statement.kind != Statement::Assign; }
};

/// What differs between running on one thread, on many, and on a device.
class Backend {
public:
  virtual ~Backend() = default;
  virtual void emitLoop(llvm::IRBuilderBase &ir, const Loop &loop);
  /// These follow the allocation of an array, and precede its release.
  virtual void beginArray(llvm::IRBuilderBase &, llvm::Value * /*array*/, int64_t /*size*/) {}
  virtual void endArray(llvm::IRBuilderBase &, llvm::Value * /*array*/, int64_t /*size*/) {}
};

class Threads : public Backend {
  void emitLoop(llvm::IRBuilderBase &ir, const Loop &loop) override;
};

class Device : public Backend {
  void emitLoop(llvm::IRBuilderBase &ir, const Loop &loop) override;
  void beginArray(llvm::IRBuilderBase &ir, llvm::Value *array, int64_t size) override;
  void endArray(llvm::IRBuilderBase &ir, llvm::Value *array, int64_t size) override;
};

/// Emits the program as `void run()`.
void emitProgram(const Program &program, llvm::Module &module, Backend &backend);
