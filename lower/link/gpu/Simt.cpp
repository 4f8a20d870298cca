// Prepares a program for the emulator: checked accesses, and team-shared memory for each team.

#include "lower/link/gpu/Legalize.h"

#include "lower/gpu/DeviceCalls.h"
#include "runtime-shims/simt/Interface.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

namespace davit::gpu {
namespace {

using device::Access;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Value;

// The optimizing code generator takes quadratic time on a kernel with hundreds of regions.
constexpr size_t mostBlocksToOptimize = 1000;

void check(Instruction &before, Value *address, Value *bytes, llvm::MaybeAlign alignment,
           Access access) {
  if (!before.isAtomic() && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address)))
    return;
  llvm::IRBuilder<> ir(&before);
  callRuntime(
      ir, "__davit_simt_access",
      {ir.CreateAddrSpaceCast(address, ir.getPtrTy()), ir.CreateZExtOrTrunc(bytes, ir.getInt64Ty()),
       ir.getInt64(alignment.valueOrOne().value()), ir.getInt32(static_cast<uint32_t>(access))});
}

/// Caps the alignment by the value's size: a GPU needs only that of the widest access that it uses.
void check(Instruction &before, Value *address, llvm::Type *type, llvm::Align alignment,
           Access access) {
  uint64_t bytes = before.getDataLayout().getTypeStoreSize(type);
  check(before, address, llvm::IRBuilder<>(&before).getInt64(bytes),
        llvm::commonAlignment(alignment, bytes), access);
}

void checkAccesses(Instruction &access) {
  if (auto *load = dyn_cast<llvm::LoadInst>(&access))
    check(access, load->getPointerOperand(), load->getType(), load->getAlign(),
          load->isAtomic() ? Access::AtomicRead : Access::Read);
  else if (auto *store = dyn_cast<llvm::StoreInst>(&access))
    check(access, store->getPointerOperand(), store->getValueOperand()->getType(),
          store->getAlign(), store->isAtomic() ? Access::AtomicWrite : Access::Write);
  else if (auto *update = dyn_cast<llvm::AtomicRMWInst>(&access))
    check(access, update->getPointerOperand(), update->getType(), update->getAlign(),
          Access::AtomicWrite);
  else if (auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&access))
    check(access, exchange->getPointerOperand(), exchange->getNewValOperand()->getType(),
          exchange->getAlign(), Access::AtomicWrite);
  if (auto *copy = dyn_cast<llvm::MemTransferInst>(&access))
    check(access, copy->getRawSource(), copy->getLength(), std::nullopt, Access::Read);
  if (auto *fill = dyn_cast<llvm::MemIntrinsic>(&access))
    check(access, fill->getRawDest(), fill->getLength(), std::nullopt, Access::Write);
}

/// Moves the team-shared variables into the emulator's per-team memory, and returns their size.
uint64_t relocateTeamVariables(llvm::Module &module) {
  llvm::SmallVector<llvm::Constant *> variables;
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == teamSharedAddressSpace)
      variables.push_back(&variable);
  llvm::convertUsersOfConstantsToInstructions(variables);

  uint64_t size = 0;
  llvm::DenseMap<llvm::Function *, Instruction *> bases;
  for (llvm::Constant *constant : variables) {
    auto *variable = llvm::cast<llvm::GlobalVariable>(constant);
    uint64_t offset = llvm::alignTo(size, module.getDataLayout().getPreferredAlign(variable));
    size = offset + module.getDataLayout().getTypeAllocSize(variable->getValueType());
    for (llvm::Use &use : llvm::make_early_inc_range(variable->uses())) {
      auto *user = dyn_cast<Instruction>(use.getUser());
      if (!user)
        continue;
      llvm::IRBuilder<> ir(&*user->getFunction()->getEntryBlock().begin());
      Instruction *&base = bases[user->getFunction()];
      if (!base)
        base = callRuntime(ir, "__davit_simt_team_memory");
      // Compute the address next to its use: thousands of addresses that are live from the entry
      // block on would choke the register allocator.
      auto *phi = dyn_cast<llvm::PHINode>(user);
      ir.SetInsertPoint(phi ? base->getNextNode() : user);
      use.set(ir.CreateAddrSpaceCast(ir.CreateConstGEP1_64(ir.getInt8Ty(), base, offset),
                                     variable->getType()));
    }
    if (variable->use_empty())
      variable->eraseFromParent();
  }
  return size;
}

} // namespace

void instrumentForSimt(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration() ||
        function.hasFnAttribute(llvm::Attribute::DisableSanitizerInstrumentation))
      continue;
    function.addFnAttr("probe-stack", "inline-asm"); // An overflow must hit the guard page.
    if (function.size() > mostBlocksToOptimize) {
      function.addFnAttr(llvm::Attribute::OptimizeNone);
      function.addFnAttr(llvm::Attribute::NoInline);
    }
    for (Instruction &instruction : llvm::instructions(function))
      checkAccesses(instruction);
  }
  uint64_t teamBytes = relocateTeamVariables(module);
  if (llvm::Function *launch = module.getFunction("__davit_simt_launch"))
    for (llvm::User *call : launch->users())
      call->setOperand(1, llvm::IRBuilder<>(module.getContext()).getInt64(teamBytes));
}

} // namespace davit::gpu
