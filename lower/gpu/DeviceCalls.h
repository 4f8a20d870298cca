// Helpers for the passes that work on a finished LLVM module, here and in the device link step.

#pragma once

#include "lower/core/Values.h"
#include "lower/device/Device.h"
#include "lower/runtime/RuntimeFunction.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace davit::gpu {

/// The function's instructions of one class, as a list that stays valid while the function changes.
template <typename Kind> llvm::SmallVector<Kind *> findAll(llvm::Function &function) {
  llvm::SmallVector<Kind *> found;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *match = llvm::dyn_cast<Kind>(&instruction))
      found.push_back(match);
  return found;
}

/// Adds an internal function to the module, and moves `ir` into its empty first block.
inline llvm::Function *beginFunction(llvm::IRBuilderBase &ir, llvm::Module &module,
                                     const llvm::Twine &name, llvm::FunctionType *type) {
  auto *function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, name, module);
  ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "", function));
  return function;
}

/// The same for a function without a result. It gets its `ret` at once, and `ir` stands before it.
inline llvm::Function *beginProcedure(llvm::IRBuilderBase &ir, llvm::Module &module,
                                      const llvm::Twine &name,
                                      llvm::ArrayRef<llvm::Type *> parameters = {}) {
  llvm::Function *function =
      beginFunction(ir, module, name, llvm::FunctionType::get(ir.getVoidTy(), parameters, false));
  ir.SetInsertPoint(ir.CreateRetVoid());
  return function;
}

/// Moves `ir` into a new block that runs at its present place, if `condition` holds.
inline void enterIf(llvm::IRBuilderBase &ir, llvm::Value *condition) {
  ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, ir.GetInsertPoint(), false));
}

/// Keeps the fixed-size slots in the entry block when later steps split it.
inline void gatherFixedSlots(llvm::Function &function) {
  llvm::BasicBlock &entry = function.getEntryBlock();
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(entry))
    if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction); slot && slot->isStaticAlloca())
      if (slot != &entry.front())
        slot->moveBefore(entry.begin());
}

/// A builder for what the function does first, after making its fixed-size slots.
inline llvm::IRBuilder<> builderAtStart(llvm::Function &function) {
  return {&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca()};
}

/// Creates a variable in team-shared memory, and returns its address in address space 0.
inline llvm::Constant *createTeamVariable(llvm::Module &module, llvm::Type *type,
                                          llvm::Align alignment, const llvm::Twine &name) {
  auto *variable = new llvm::GlobalVariable(
      module, type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
      llvm::UndefValue::get(type), name, nullptr, llvm::GlobalValue::NotThreadLocal,
      teamSharedAddressSpace);
  variable->setAlignment(alignment);
  return llvm::ConstantExpr::getAddrSpaceCast(variable,
                                              llvm::PointerType::get(module.getContext(), 0));
}

} // namespace davit::gpu
