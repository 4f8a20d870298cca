// Prepares a program for the emulator: checked accesses, and team-shared memory for each team.

#include "lower/link/gpu/Legalize.h"

#include "lower/link/gpu/Instructions.h"
#include "lower/scalar/Alignment.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ReplaceConstant.h>

namespace davit::gpu {
namespace {

using device::Access;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Value;

// The optimizing code generator takes quadratic time on a kernel with hundreds of regions.
constexpr size_t mostBlocksToOptimize = 1000;
// That of the emulator's memory for a team. A variable that needs more gets room to move.
constexpr uint64_t teamMemoryAlignment = 64;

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

void checkAccesses(Instruction &access) {
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(
          access)) {
    const auto [address, type, alignment] = operandOf(&access);
    const uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
    const Access read = access.isAtomic() ? Access::AtomicRead : Access::Read;
    const Access write = access.isAtomic() ? Access::AtomicWrite : Access::Write;
    // Cap the alignment by the size: a GPU needs only that of the widest access that it uses.
    check(access, address, llvm::IRBuilder<>(&access).getInt64(bytes),
          llvm::commonAlignment(alignment, bytes),
          llvm::isa<llvm::LoadInst>(access) ? read : write);
  }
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
    const llvm::Align align = module.getDataLayout().getPreferredAlign(variable);
    const uint64_t slack = align > teamMemoryAlignment ? align.value() : 0;
    const uint64_t offset = llvm::alignTo(size, align);
    size = offset + slack + module.getDataLayout().getTypeAllocSize(variable->getValueType());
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
      Value *address = ir.CreateConstGEP1_64(ir.getInt8Ty(), base, offset);
      use.set(ir.CreateAddrSpaceCast(slack ? alignUp(ir, address, align) : address,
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
