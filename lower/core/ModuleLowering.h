// The state of lowering one IR module into one LLVM module: the host's, or a device's.
//
// Errors are recorded and lowering carries on; `finish` then removes all that was emitted.

#pragma once

#include "analysis/ModuleAnalysis.h"
#include "lower/core/DebugInfo.h"
#include "lower/core/Parts.h"
#include "lower/core/Symbols.h"
#include "lower/core/Transaction.h"
#include "lower/core/Types.h"

#include <davit/Lower.h>

namespace davit {

class FunctionLowering;

/// What the core needs from the folders that build on it. lower/api/Dispatch.cpp fills it in.
struct Handlers {
  void (*lowerOp)(FunctionLowering &, Op);
  /// Runs once the body of a function of the IR has been emitted.
  void (*finishFunction)(FunctionLowering &, FuncOp);
  /// Runs once all code has been emitted and outlined, unless there has been an error.
  void (*finishModule)(ModuleLowering &);
  /// Null if values of the opaque type have no representation.
  llvm::Type *(*opaqueType)(ModuleLowering &, Type);
  /// Runs before a symbol is declared, so that a runtime function of that name keeps it.
  void (*reserveName)(ModuleLowering &, Op);
  /// What the program gets when it calls a symbol, and when it takes the symbol's address.
  llvm::Value *(*calleeFor)(ModuleLowering &, llvm::Value *);
  llvm::Constant *(*addressFor)(ModuleLowering &, llvm::GlobalValue *);
  /// For a module that was lifted from LLVM IR, what each of its symbols is there.
  const llvm::DenseMap<detail::Word, llvm::GlobalValue *> *originals = nullptr;
};

class ModuleLowering : public HasParts<ModuleLowering> {
public:
  ModuleLowering(ModuleAnalysis &analysed, llvm::Module &destination, const LowerOptions &given,
                 const Handlers &table, Diagnostics &found);
  ModuleLowering(const ModuleLowering &) = delete;

  const Module &ir;
  ModuleAnalysis &analysis;
  llvm::Module &output;
  llvm::LLVMContext &context;
  const LowerOptions &options;
  const Handlers &handlers;
  Diagnostics &diagnostics;

  /// The device that `output` is for, spelled as in `--offload=`; empty for the host.
  llvm::StringRef device;
  /// Set while the emitted code belongs to a kernel that the analysis does not show.
  bool isInsideKernel = false;
  /// Set for a fragment that a callback lowers on a device. Its code may name the host's symbols,
  /// until the outer lowering replaces them and has LLVM verify it.
  bool isVerifiedLater = false;

  Transaction changes{output};
  TypeTable types{*this};
  SymbolTable symbols{*this};
  LineTables lines{output, options.debugInfo};

  /// The ops that are being lowered, innermost last, each with a bit for the clauses taken so far.
  llvm::SmallVector<std::pair<Op, uint32_t>> openOps;
  /// While set, ops keep the debug location of the op that their region is inlined for.
  bool isInlining = false;

  bool isDevice() const { return !device.empty(); }
  bool isKernelCode(Op op) { return isInsideKernel || analysis.isReachedByKernel(op); }
  /// The function or variable of the host's from which the symbol was lifted; null if none.
  llvm::GlobalValue *originalOf(Symbol name) const {
    return handlers.originals ? handlers.originals->lookup(name.word()) : nullptr;
  }
  uint64_t sizeOf(llvm::Type *type) const { return output.getDataLayout().getTypeAllocSize(type); }

  llvm::GlobalVariable *createVariable(llvm::Constant *value, const llvm::Twine &name,
                                       llvm::GlobalValue::LinkageTypes linkage);
  llvm::GlobalVariable *createConstant(llvm::Constant *value, const llvm::Twine &name = "");
  llvm::GlobalVariable *createString(llvm::StringRef text, const llvm::Twine &name = "");
  /// A zeroed global that all object files share by its name.
  llvm::GlobalVariable *commonGlobal(llvm::Type *type, const llvm::Twine &name);
  /// Defines a weak symbol, unless it exists, whose name tells the link how the module was built.
  void defineMarker(const llvm::Twine &name);

  /// Returns false, with the module restored, if a symbol of the IR clashes with one of `output`.
  bool checkSymbols();
  /// Emits what is still requested and returns true, or after an error restores the module.
  bool finish();
};

} // namespace davit
