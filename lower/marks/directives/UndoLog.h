// Edits of an LLVM module that can be taken back. Afterwards the module has the very instructions
// that it had, so the host's pointers into it stay valid.

#pragma once

#include <llvm/IR/Instruction.h>

#include <functional>
#include <vector>

namespace davit::marks {

class UndoLog {
public:
  UndoLog() = default;
  UndoLog(const UndoLog &) = delete;
  /// Takes back all edits, unless they have been kept.
  ~UndoLog();
  void keep();

  /// Logs an instruction, block, function or global that has just been added to its parent.
  template <typename T> T *added(T *object) {
    steps.push_back([object] { object->eraseFromParent(); });
    return object;
  }
  void set(llvm::Use &use, llvm::Value *value);
  /// Takes out an instruction that has no uses.
  void remove(llvm::Instruction &instruction);

private:
  std::vector<std::function<void()>> steps;
  std::vector<llvm::Instruction *> removed;
};

} // namespace davit::marks
