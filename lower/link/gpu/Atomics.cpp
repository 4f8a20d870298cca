// Rewrites the atomics that a GPU lacks: those on a thread's stack, and those wider than 64 bits.

#include "lower/link/gpu/Legalize.h"

#include "lower/link/gpu/Instructions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace davit::gpu {
namespace {

using llvm::AtomicOrdering;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Value;

void makePlain(Instruction *atomic) {
  if (auto *update = dyn_cast<llvm::AtomicRMWInst>(atomic))
    llvm::lowerAtomicRMWInst(update);
  else if (auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(atomic))
    llvm::lowerAtomicCmpXchgInst(exchange);
  else if (auto *load = dyn_cast<llvm::LoadInst>(atomic))
    load->setAtomic(AtomicOrdering::NotAtomic);
  else
    llvm::cast<llvm::StoreInst>(atomic)->setAtomic(AtomicOrdering::NotAtomic);
}

void takeLock(Instruction *atomic, Value *address) {
  llvm::IRBuilder<> ir(atomic);
  callRuntime(ir, "__davit_lock_address", {address});
  ir.SetInsertPoint(atomic->getNextNode());
  callRuntime(ir, "__davit_unlock_address", {address});
  makePlain(atomic);
}

/// Uses a plain access if the address is on the stack. LLVM folds the test where it can tell.
void bypassOnStack(Instruction *atomic, Value *address) {
  llvm::IRBuilder<> ir(atomic);
  Value *isOnStack = callRuntime(ir, "__davit_is_stack", {address});
  Instruction *onStack = nullptr, *elsewhere = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(isOnStack, atomic->getIterator(), &onStack, &elsewhere);
  Instruction *plain = atomic->clone();
  plain->insertBefore(onStack->getIterator());
  if (!atomic->use_empty()) {
    ir.SetInsertPoint(atomic);
    llvm::PHINode *result = ir.CreatePHI(atomic->getType(), 2);
    atomic->replaceAllUsesWith(result);
    result->addIncoming(plain, onStack->getParent());
    result->addIncoming(atomic, elsewhere->getParent());
  }
  atomic->moveBefore(elsewhere->getIterator());
  makePlain(plain);
}

/// Adds explicit fences, since NVPTX in LLVM 22 emits every `atomicrmw` as relaxed.
void addFences(llvm::AtomicRMWInst *update) {
  AtomicOrdering ordering = update->getOrdering();
  llvm::IRBuilder<> ir(update);
  if (llvm::isReleaseOrStronger(ordering))
    ir.CreateFence(ordering, update->getSyncScopeID());
  ir.SetInsertPoint(update->getNextNode());
  if (llvm::isAcquireOrStronger(ordering))
    ir.CreateFence(AtomicOrdering::Acquire, update->getSyncScopeID());
}

/// Sets device scope, which is all that OpenMP promises and also replaces the scopes that PTX
/// lacks. An atomic with block scope keeps it.
void chooseScope(Instruction *atomic) {
  llvm::LLVMContext &context = atomic->getContext();
  const std::optional<llvm::SyncScope::ID> scope = llvm::getAtomicSyncScopeID(atomic);
  if (scope != context.getOrInsertSyncScopeID("block"))
    llvm::setAtomicSyncScopeID(atomic, context.getOrInsertSyncScopeID("device"));
}

void legalize(Instruction *atomic) {
  bool isNvidia = atomic->getModule()->getTargetTriple().isNVPTX();
  if (isNvidia)
    chooseScope(atomic);
  if (llvm::isa<llvm::FenceInst>(atomic))
    return;

  auto [address, type, alignment] = operandOf(atomic);
  uint64_t bytes = atomic->getDataLayout().getTypeStoreSize(type);
  if (bytes > 8 || bytes > alignment.value())
    return takeLock(atomic, address);
  if (address->getType()->getPointerAddressSpace() == 0 &&
      !llvm::isa<llvm::GlobalVariable>(llvm::getUnderlyingObject(address)))
    bypassOnStack(atomic, address);
  if (auto *update = dyn_cast<llvm::AtomicRMWInst>(atomic); update && isNvidia)
    addFences(update);
}

} // namespace

void declareAtomicHelpers(llvm::Module &module) {
  for (const RuntimeFunction helper : std::initializer_list<RuntimeFunction>{
           "__davit_lock_address", "__davit_unlock_address", "__davit_is_stack"})
    helper.declareIn(module);
}

void legalizeAtomics(llvm::Module &module) {
  llvm::SmallVector<Instruction *> atomics;
  for (llvm::Function &function : module)
    for (Instruction &instruction : llvm::instructions(function))
      if (instruction.isAtomic())
        atomics.push_back(&instruction);
  for (Instruction *atomic : llvm::reverse(atomics))
    legalize(atomic);
}

} // namespace davit::gpu
