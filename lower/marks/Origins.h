// What the ops of a lifted module stand for in the host's LLVM module.
//
// Each of the host's instructions is lifted to the op that is most like it, so the analyses read
// the host's code as they read any other. That op has only the operands and the facts that analysis
// needs. Its lowering clones the instruction, which keeps all else: flags, attributes, metadata.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/ValueHandle.h>

namespace davit::marks {

/// How an op is lowered.
enum class Role : uint8_t {
  Native,      ///< As always. It comes from a mark's text, or from the lifter.
  Clone,       ///< As a clone of the instruction `source`.
  Constant,    ///< As the constant `source`.
  Intercepted, ///< As always, but a cancelled thread goes on right after it.
  Flag,        ///< As the answer to whether a thread has been intercepted.
  Resume,      ///< It sends an intercepted thread on, out of its team's region.
  ResumeAny,   ///< The same, or out of the innermost construct that can be cancelled.
  Terminate,   ///< It ends the program, since an exception would leave the region.
};

/// A debug record or a lifetime marker. It has no op, so that it changes no analysis.
struct Note {
  llvm::PointerUnion<llvm::DbgRecord *, llvm::Instruction *> source;
  /// The local values that it names, each null if it was not lifted.
  llvm::SmallVector<Value, 1> values;
};

struct Origin {
  llvm::Value *source = nullptr;
  /// The notes that precede the op.
  uint32_t firstNote = 0, noteCount = 0;
  Role role = Role::Native;
  bool isInRegion = false;
};

class Origins {
public:
  Origins() = default;
  Origins(const Origins &) = delete;
  /// Takes from the LLVM module what the lifter has added for its own use.
  ~Origins();

  llvm::DenseMap<Op, Origin> ops;
  std::vector<Note> notes;
  /// The debugger's variable for the address of a slot, or of a copy of one.
  llvm::DenseMap<Value, llvm::DbgVariableRecord *> variables;
  /// Where a copy hides its original from the debugger, if both are in one function.
  llvm::DenseMap<Value, llvm::DILocalScope *> scopesOfCopies;
  llvm::DenseMap<detail::Word, llvm::GlobalValue *> symbols;
  /// The functions that get a new body on the host.
  std::vector<FuncOp> rewritten;
  /// In those, the number that takes the place of each block's address.
  llvm::MapVector<llvm::Constant *, llvm::Constant *> labels;

  /// Instructions in no block, which compute constants.
  std::vector<llvm::unique_value> expansions;
  /// Symbols that had no name, and need one while they are lowered.
  std::vector<llvm::WeakVH> named;
};

/// The operands of an instruction that its op has too, in the op's order.
llvm::SmallVector<llvm::Use *, 4> liftedOperandsOf(llvm::Instruction &instruction);

} // namespace davit::marks
