#include "lower/link/memory/Plans.h"

#include "analysis/Effects.h"
#include "lower/device/DeviceFormat.h"
#include "lower/device/LocatedError.h"
#include "lower/gpu/DeviceCalls.h"
#include "lower/link/memory/CallTree.h"
#include "lower/link/memory/StorageCalls.h"

#include <llvm/IR/AttributeMask.h>

#include <bit>

namespace davit::gpu {
namespace {

using device::Heap;
using device::KernelPlan;
using llvm::Function;

// The stack for the further levels of a recursion: a few hundred calls of a small function.
constexpr uint64_t recursionBytes = uint64_t{16} * 1024;

uint64_t heapBytesFor(uint64_t bytes) { return Heap::unitsFor(bytes) * Heap::unitBytes; }

/// What is pushed on one of a team's stacks.
struct TeamStack {
  uint64_t inBuffer = 0, onHeap = 0;

  TeamStack operator|(TeamStack other) const {
    return {std::max(inBuffer, other.inBuffer), std::max(onHeap, other.onHeap)};
  }
  uint64_t overflow() const { return inBuffer > device::fastStackBytes ? onHeap : 0; }
};

/// What a function needs, with its callees. Sizes are those of the chain of calls that needs most.
struct Needs {
  enum class Kind : uint8_t { Provisions, SizedAtRunTime, Recursion, CallThroughPointer };
  EnumSet<Kind> kinds;
  uint64_t heapForThread = 0;
  TeamStack team, primary;
  uint64_t fortranFlags = 0;

  Needs operator|(const Needs &other) const {
    return {kinds | other.kinds, std::max(heapForThread, other.heapForThread), team | other.team,
            primary | other.primary, fortranFlags | other.fortranFlags};
  }
};
using enum Needs::Kind;

uint64_t fortranFlagOf(StorageCall kind) {
  return kind == StorageCall::OutputChannel ? KernelPlan::Prints
         : kind == StorageCall::StopChannel ? KernelPlan::Stops
         : kind == StorageCall::HostTypes   ? KernelPlan::ReadsTypes
                                            : uint64_t{0};
}

void addCall(Needs &needs, const llvm::CallBase &call, bool isRecursive, bool isEmulated) {
  needs.kinds.addIf(call.isIndirectCall(), CallThroughPointer);
  const StorageCall kind = storageCallOf(call);
  needs.fortranFlags |= fortranFlagOf(kind);
  if (kind == StorageCall::None || kind == StorageCall::CountLock || fortranFlagOf(kind))
    return;
  needs.kinds |= Provisions;
  if (kind == StorageCall::Free || kind == StorageCall::Other)
    return;
  const auto *size = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
  if (size && !isRecursive && kind == StorageCall::Variable) {
    needs.heapForThread += heapBytesFor(size->getZExtValue());
  } else if (size && !isRecursive &&
             (kind == StorageCall::TeamFrame || kind == StorageCall::PrimaryFrame)) {
    TeamStack &stack = kind == StorageCall::TeamFrame ? needs.team : needs.primary;
    stack.inBuffer += llvm::alignTo(size->getZExtValue(), device::blockAlignment) +
                      (isEmulated ? device::emulatedGapBytes : 0);
    stack.onHeap += heapBytesFor(size->getZExtValue() + device::blockAlignment);
  } else {
    needs.kinds |= SizedAtRunTime;
  }
}

/// The `minThreads` of the kernel's environment.
uint64_t defaultThreadsOf(const Function &entry) {
  const llvm::GlobalVariable *environment =
      entry.getParent()->getNamedGlobal((entry.getName() + "_kernel_environment").str());
  const llvm::Constant *configuration = environment->getInitializer()->getAggregateElement(0U);
  return configuration->getAggregateElement(3)->getUniqueInteger().getZExtValue();
}

KernelPlan planOf(const Needs &needs, uint64_t frameBytes, uint64_t threads, bool isEmulated) {
  KernelPlan plan{.flags = isEmulated ? KernelPlan::Emulated : uint64_t{0},
                  .threads = threads,
                  .heapForThread = needs.heapForThread,
                  .heapForTeam = needs.team.overflow() + needs.primary.overflow(),
                  .frameBytes = frameBytes,
                  .stackBytes = 0};
  if (needs.kinds.hasAny({Recursion, CallThroughPointer}))
    plan.stackBytes = frameBytes + device::stackMarginBytes +
                      (needs.kinds.hasAny(Recursion) ? recursionBytes : 0);
  plan.flags |= needs.fortranFlags;
  if (needs.kinds.hasAny(Provisions) || plan.stackBytes || plan.usesFortran())
    plan.flags |= KernelPlan::TakesProvisions;
  if (needs.kinds.hasAny(SizedAtRunTime))
    plan.flags |= KernelPlan::SizedAtRunTime;
  return plan;
}

void openAndCloseTeam(Function &kernel, const KernelPlan &plan) {
  llvm::IRBuilder<> ir = builderAtStart(kernel);
  // On `simt` the kernel is an internal function, whose unused parameters LLVM has removed.
  llvm::Value *provisions = nullptr;
  if (plan.has(KernelPlan::Emulated))
    provisions = callRuntime(ir, "__davit_simt_provisions");
  else
    provisions = kernel.getArg(kernel.arg_size() - 1);
  callRuntime(ir, "__davit_open_team", {provisions, ir.getInt64(plan.frameBytes)});
  for (llvm::ReturnInst *exit : findAll<llvm::ReturnInst>(kernel)) {
    ir.SetInsertPoint(exit);
    callRuntime(ir, "__davit_close_team");
  }
}

/// Makes the entry take Fortran's provisions, and find the device's through them.
void openFortran(Function &entry) {
  llvm::IRBuilder<> ir = builderAtStart(entry);
  llvm::Argument *given = entry.getArg(entry.arg_size() - 1);
  llvm::CallInst *ofDevice = callRuntime(ir, "__davit_open_fortran", given);
  given->replaceUsesWithIf(ofDevice, [&](llvm::Use &use) { return use.getUser() != ofDevice; });
  // The optimizer has marked the parameter as unused.
  given->removeAttrs(llvm::AttributeMask(entry.getAttributes().getParamAttrs(given->getArgNo())));
}

/// Locks are counted only for the heap's sake.
void eraseLockCounts(llvm::Module &program) {
  for (Function &function : program)
    for (llvm::CallInst *call : findAll<llvm::CallInst>(function))
      if (storageCallOf(*call) == StorageCall::CountLock)
        call->eraseFromParent();
}

} // namespace

llvm::Expected<Plans> planKernels(llvm::Module &program) {
  const bool isEmulated = !program.getTargetTriple().isNVPTX();
  const CallTargets targets(program);
  const CallTree tree(program, &targets);
  const auto frames = tree.measureStacks();
  const auto needs = tree.addUp<Needs>(std::bit_or(), [&](Needs &sum, const auto &group) {
    sum.kinds.addIf(group.isRecursive, Recursion);
    for (Function *function : group.functions)
      for (const llvm::CallBase *call : findAll<llvm::CallBase>(*function))
        addCall(sum, *call, group.isRecursive, isEmulated);
  });
  llvm::StringMap<Function *> kernels;
  for (Function &function : program)
    if (function.hasFnAttribute(format::kernelKey))
      kernels[function.getFnAttribute(format::kernelKey).getValueAsString()] = &function;

  Plans plans;
  bool usesStorage = false;
  for (Function &entry : program) {
    if (entry.isDeclaration() || !entry.hasProtectedVisibility())
      continue;
    // Null on `simt`, if the kernel does nothing.
    Function *kernel = kernels.lookup(entry.getName());
    const KernelPlan plan =
        planOf(needs.lookup(kernel), frames.lookup(kernel), defaultThreadsOf(entry), isEmulated);
    if (std::max(plan.frameBytes, plan.stackBytes) > device::mostStackBytes)
      return errorAtUse(*kernel, "this kernel needs " + llvm::Twine(plan.frameBytes) +
                                     " bytes of stack for each thread, which is more than a GPU "
                                     "can give; pass large arguments by reference");
    if (needs.lookup(kernel).kinds.hasAny(Provisions)) {
      openAndCloseTeam(*kernel, plan);
      usesStorage = true;
    }
    if (plan.usesFortran())
      openFortran(entry);
    plans.push_back({entry.getName().str(), plan});
  }
  if (!usesStorage)
    eraseLockCounts(program);
  return plans;
}

void definePlans(llvm::Module &host, const Plans &plans, llvm::GlobalValue::LinkageTypes linkage) {
  for (const auto &[name, plan] : plans) {
    const auto words = std::bit_cast<std::array<uint64_t, sizeof(plan) / sizeof(uint64_t)>>(plan);
    llvm::Constant *value = llvm::ConstantDataArray::get(host.getContext(), words);
    llvm::GlobalVariable *symbol =
        host.getOrInsertGlobal(name + device::planSuffix, value->getType());
    symbol->replaceInitializer(value);
    symbol->setConstant(true);
    symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
    symbol->setLinkage(linkage);
  }
}

} // namespace davit::gpu
