// Prepares a program for the emulator: checked accesses and frames, and team-shared memory for each
// team.

#include "lower/link/gpu/Legalize.h"

#include "lower/device/DeviceFormat.h"
#include "lower/link/gpu/Instructions.h"
#include "lower/link/memory/CallTree.h"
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
// The gap on each side of a team-shared variable, in which the emulator reports an access.
constexpr uint64_t guardBytes = 128;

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

/// Moves the team-shared variables into the emulator's per-team memory, and returns an
/// `ImageLayout`.
llvm::Constant *relocateTeamVariables(llvm::Module &module) {
  llvm::SmallVector<llvm::Constant *> variables;
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == teamSharedAddressSpace)
      variables.push_back(&variable);
  llvm::convertUsersOfConstantsToInstructions(variables);

  uint64_t size = guardBytes;
  llvm::SmallVector<uint64_t> table;
  llvm::DenseMap<llvm::Function *, Instruction *> bases;
  for (llvm::Constant *constant : variables) {
    auto *variable = llvm::cast<llvm::GlobalVariable>(constant);
    const llvm::Align align = module.getDataLayout().getPreferredAlign(variable);
    const uint64_t slack = align > teamMemoryAlignment ? align.value() : 0;
    const uint64_t offset = llvm::alignTo(size, align);
    const uint64_t bytes =
        slack + module.getDataLayout().getTypeAllocSize(variable->getValueType());
    table.append({offset, bytes});
    size = offset + bytes + guardBytes;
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
  llvm::IRBuilder<> ir(module.getContext());
  const auto define = [&](llvm::Constant *value) {
    return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, value);
  };
  return define(llvm::ConstantStruct::getAnon(
      {ir.getInt64(size), ir.getInt64(variables.size()),
       define(llvm::ConstantDataArray::get(ir.getContext(), table))}));
}

void countFrame(llvm::Function &function) {
  const uint64_t bytes = frameBytesOf(function);
  llvm::IRBuilder<> ir = builderAtStart(function);
  callRuntime(ir, "__davit_simt_use_stack", {ir.getInt64(bytes)});
  for (llvm::ReturnInst *exit : findAll<llvm::ReturnInst>(function)) {
    llvm::CallInst *last = exit->getParent()->getTerminatingMustTailCall();
    ir.SetInsertPoint(last ? static_cast<Instruction *>(last) : exit);
    callRuntime(ir, "__davit_simt_use_stack", {ir.getInt64(-bytes)});
  }
}

/// Like ptxas, this counts the frames of direct calls, and each recursion once.
llvm::StringMap<uint64_t> countKernelStacks(llvm::Module &module) {
  llvm::StringMap<uint64_t> stacks;
  for (const auto &[function, bytes] : CallTree(module, nullptr).measureStacks())
    if (function->hasFnAttribute(format::kernelKey))
      stacks[function->getFnAttribute(format::kernelKey).getValueAsString()] = bytes;
  return stacks;
}

} // namespace

void instrumentForSimt(llvm::Module &module) {
  const llvm::StringMap<uint64_t> stacks = countKernelStacks(module);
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
    countFrame(function);
  }
  llvm::Constant *layout = relocateTeamVariables(module);
  llvm::Function *launch = module.getFunction("__davit_simt_launch");
  if (!launch)
    return;
  for (llvm::User *user : launch->users()) {
    auto *call = llvm::cast<llvm::CallInst>(user);
    call->setArgOperand(1, layout);
    call->setArgOperand(
        2, llvm::IRBuilder<>(call).getInt64(stacks.lookup(call->getFunction()->getName())));
  }
}

} // namespace davit::gpu
