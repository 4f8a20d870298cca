#include "lower/gpu/SlotUses.h"

#include "analysis/DeviceLibrary.h"
#include "lower/gpu/CallFacts.h"
#include "lower/gpu/Forks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace davit::gpu {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using llvm::Value;

bool isCopyPrivate(const llvm::User *user) {
  const auto *call = dyn_cast<llvm::CallBase>(user);
  return call && call->getCalledOperand()->getName() == "__kmpc_copyprivate";
}

} // namespace

SlotUses::SlotUses(llvm::Module &module) {
  if (const llvm::Function *copyPrivate = module.getFunction("__kmpc_copyprivate"))
    for (const llvm::User *call : copyPrivate->users())
      copyPrivateLists.insert_range(
          llvm::make_filter_range(call->operand_values(), llvm::IsaPred<llvm::AllocaInst>));
  llvm::SmallVector<const Value *> changed;
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (isa<llvm::AllocaInst>(instruction))
        follow(instruction);
    for (const llvm::Argument &parameter : function.args())
      if (!function.isDeclaration() && parameter.getType()->isPointerTy()) {
        follow(parameter);
        changed.push_back(&parameter);
      }
  }
  while (!changed.empty()) {
    const Value *parameter = changed.pop_back_val();
    unsigned inCallee = uses.lookup(parameter);
    unsigned forCaller = (inCallee & ~Written) | (inCallee & Written ? WrittenByOne : 0U);
    for (const Value *argument : passedFrom.lookup(parameter)) {
      if (forCaller & ~uses[argument])
        changed.push_back(argument);
      uses[argument] |= forCaller;
    }
  }
}

void SlotUses::follow(const Value &root) {
  unsigned found = 0;
  llvm::SmallPtrSet<const Value *, 16> seen;
  llvm::SmallVector<const Value *> addresses = {&root};
  while (!addresses.empty()) {
    for (const llvm::Use &use : addresses.pop_back_val()->uses()) {
      if (!isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst, llvm::AddrSpaceCastInst,
               llvm::BitCastInst>(use.getUser()))
        found |= classify(root, use);
      else if (seen.insert(use.getUser()).second)
        addresses.push_back(use.getUser());
    }
  }
  uses[&root] = found;
}

unsigned SlotUses::classify(const Value &root, const llvm::Use &use) {
  const auto &user = *llvm::cast<llvm::Instruction>(use.getUser());
  unsigned index = use.getOperandNo();
  unsigned write = soleObjectWritten(user) == &root ? Written : WrittenByOne;
  if (isa<llvm::LoadInst, llvm::ICmpInst>(user) || isBookkeeping(user))
    return 0;
  if (const auto *store = dyn_cast<llvm::StoreInst>(&user)) {
    if (index == llvm::StoreInst::getPointerOperandIndex())
      return write;
    return copyPrivateLists.contains(llvm::getUnderlyingObject(store->getPointerOperand()))
               ? Escapes | Published
               : Escapes;
  }
  if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user))
    return index == 0 ? WrittenByOne : Escapes;
  if (isa<llvm::MemIntrinsic>(user))
    return index == 0 ? write : 0;
  if (const auto *call = dyn_cast<llvm::CallBase>(&user); call && call->isArgOperand(&use))
    return classifyArgument(root, *call, index);
  return Escapes;
}

unsigned SlotUses::classifyArgument(const Value &root, const llvm::CallBase &call, unsigned index) {
  const llvm::Function *callee = call.getCalledFunction();
  if (call.isByValArgument(index))
    return 0;
  if (isCopyPrivate(&call))
    return Escapes | Published;
  if (!callee || index >= callee->arg_size())
    return Escapes;
  if (!callee->isDeclaration()) {
    passedFrom[callee->getArg(index)].push_back(&root);
    return isFork(call) ? Forked : 0U;
  }
  LibraryFunction kind = classifyLibraryFunction(callee->getName());
  if (kind == LibraryFunction::Unknown || call.getType()->isPointerTy())
    return Escapes;
  return kind == LibraryFunction::Pure ? 0U : WrittenByOne;
}

} // namespace davit::gpu
