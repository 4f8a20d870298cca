#include "lower/marks/Origins.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit::marks {

Origins::~Origins() {
  for (llvm::Value *symbol : named)
    if (symbol)
      symbol->setName("");
  while (!expansions.empty()) // each may use those before it
    expansions.pop_back();
}

llvm::SmallVector<llvm::Use *, 4> liftedOperandsOf(llvm::Instruction &instruction) {
  auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Intrinsic::ID intrinsic =
      call ? call->getIntrinsicID() : llvm::Intrinsic::ID(llvm::Intrinsic::not_intrinsic);
  // These name a symbol itself, which must not turn into a copy of it.
  if (llvm::isa<llvm::LandingPadInst>(instruction) || intrinsic == llvm::Intrinsic::eh_typeid_for)
    return {};
  llvm::SmallVector<llvm::Use *, 4> operands;
  if (call && !intrinsic && !call->isInlineAsm())
    operands.push_back(&call->getCalledOperandUse());
  for (llvm::Use &operand : call ? call->data_ops() : instruction.operands()) {
    if (!llvm::isa<llvm::BasicBlock, llvm::MetadataAsValue>(operand))
      operands.push_back(&operand);
    if (llvm::isa<llvm::SwitchInst>(instruction)) // its cases stay as they are
      break;
  }
  return operands;
}

} // namespace davit::marks
