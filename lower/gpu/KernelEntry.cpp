// runtime-shims/simt/Interface.h declares the two structures that this file fills in.

#include "lower/gpu/KernelEntry.h"

#include "lower/device/DeviceFormat.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace davit::gpu {
namespace {

using llvm::BasicBlock;
using llvm::Function;
using llvm::GlobalVariable;
using llvm::Value;

GlobalVariable *createEnvironment(const GpuKernel &kernel, const KernelTraits &traits) {
  llvm::IRBuilder<> ir(kernel.function->getContext());
  bool hasStateMachine = kernel.mode == KernelMode::Generic && traits.mayFork();
  // The main thread's warp is extra, so that a region has as many threads in every mode.
  uint32_t preferred = std::clamp(traits.mostThreads, defaultThreads, maxBlockSize);
  preferred += hasStateMachine ? warpSize : 0;
  bool needsOneThread =
      kernel.mode == KernelMode::Generic && !traits.mayFork() && !kernel.hasThreadLimit;
  llvm::Constant *unset = ir.getInt32(0);
  llvm::Constant *configuration = llvm::ConstantStruct::getAnon(
      {ir.getInt8(hasStateMachine), /*mayNestParallel*/ ir.getInt8(1),
       ir.getInt8(static_cast<uint8_t>(kernel.mode)), ir.getInt32(needsOneThread ? 1 : preferred),
       needsOneThread ? ir.getInt32(1) : unset, unset, unset, unset, unset});
  llvm::Constant *value =
      llvm::ConstantStruct::getAnon({configuration, nullPointer(ir), nullPointer(ir)});
  auto *environment = new GlobalVariable(*kernel.function->getParent(), value->getType(),
                                         /*isConstant=*/true, GlobalVariable::WeakODRLinkage, value,
                                         kernel.function->getName() + "_kernel_environment");
  environment->setVisibility(GlobalVariable::ProtectedVisibility);
  return environment;
}

/// Calls the known wrappers by name: they can then be inlined, and a call through a pointer would
/// cost the kernel the registers and stack of every function that it might reach.
/// After a match, control goes to `next`. The builder is left in the block for no match.
void emitKnownCalls(llvm::IRBuilder<> &ir, Value *token, const Regions &regions,
                    ForkExpander &forks, BasicBlock *next) {
  for (Function *region : regions) {
    auto *match = BasicBlock::Create(ir.getContext(), "worker.region", next->getParent(), next);
    auto *other = BasicBlock::Create(ir.getContext(), "worker.other", next->getParent(), next);
    ir.CreateCondBr(ir.CreateICmpEQ(token, forks.tokenOf(region)), match, other);
    ir.SetInsertPoint(match);
    ir.CreateCall(forks.wrapperOf(region));
    ir.CreateBr(next);
    ir.SetInsertPoint(other);
  }
}

void emitWrapperCall(llvm::IRBuilder<> &ir, Value *token, const KernelTraits &traits,
                     ForkExpander &forks, Function *sharedDispatcher, BasicBlock *next) {
  emitKnownCalls(ir, token, traits.regions, forks, next);
  if (traits.reachesMany) {
    assert(sharedDispatcher && "a kernel that reaches many regions has a dispatcher");
    auto *other = BasicBlock::Create(ir.getContext(), "worker.other", next->getParent(), next);
    ir.CreateCondBr(ir.CreateCall(sharedDispatcher, token), next, other);
    ir.SetInsertPoint(other);
  }
  if (!traits.callsUnknown) {
    ir.CreateUnreachable();
    return;
  }
  ir.CreateCall(llvm::FunctionType::get(ir.getVoidTy(), false), token);
  ir.CreateBr(next);
}

/// The loop in which workers wait for a region, run it and report back, until the kernel ends.
Function *createStateMachine(Function &kernel, const KernelTraits &traits, ForkExpander &forks,
                             Function *sharedDispatcher) {
  llvm::IRBuilder<> ir(kernel.getContext());
  Function *machine = beginFunction(ir, *kernel.getParent(), kernel.getName() + ".workers",
                                    llvm::FunctionType::get(ir.getVoidTy(), false));
  auto addBlock = [&](const char *name) {
    return BasicBlock::Create(ir.getContext(), name, machine);
  };
  BasicBlock *wait = addBlock("wait"), *woken = addBlock("woken");
  BasicBlock *run = addBlock("run"), *join = addBlock("join"), *quit = addBlock("quit");

  Value *slot = ir.CreateAlloca(ir.getPtrTy());
  ir.CreateBr(wait);
  ir.SetInsertPoint(wait);
  Value *takesPart = callRuntime(ir, "__kmpc_kernel_parallel", {slot});
  Value *token = ir.CreateLoad(ir.getPtrTy(), slot, "token");
  ir.CreateCondBr(ir.CreateIsNull(token), quit, woken);
  ir.SetInsertPoint(woken);
  ir.CreateCondBr(takesPart, run, join);
  ir.SetInsertPoint(run);
  emitWrapperCall(ir, token, traits, forks, sharedDispatcher, join);
  ir.SetInsertPoint(join);
  callRuntime(ir, "__kmpc_kernel_end_parallel");
  ir.CreateBr(wait);
  ir.SetInsertPoint(quit);
  ir.CreateRetVoid();
  return machine;
}

void emitStartAndEnd(const GpuKernel &kernel, GlobalVariable *environment,
                     const KernelTraits &traits, ForkExpander &forks, Function *sharedDispatcher) {
  Function &function = *kernel.function;
  BasicBlock *entry = &function.getEntryBlock();
  llvm::IRBuilder<> ir(entry, entry->getFirstNonPHIOrDbgOrAlloca());
  llvm::CallInst *role = callRuntime(ir, "__kmpc_target_init", {environment, function.getArg(0)});
  if (kernel.mode != KernelMode::Generic)
    return;

  for (llvm::ReturnInst *exit : findAll<llvm::ReturnInst>(function)) {
    ir.SetInsertPoint(exit);
    callRuntime(ir, "__kmpc_target_deinit");
  }
  BasicBlock *main = entry->splitBasicBlock(role->getNextNode(), "main");
  auto *worker = BasicBlock::Create(ir.getContext(), "worker", &function, main);
  entry->getTerminator()->eraseFromParent();
  ir.SetInsertPoint(entry);
  ir.CreateCondBr(ir.CreateICmpEQ(role, ir.getInt32(-1)), main, worker);
  ir.SetInsertPoint(worker);
  if (llvm::DISubprogram *subprogram = function.getSubprogram()) // an inlinable call needs one
    ir.SetCurrentDebugLocation(
        llvm::DILocation::get(ir.getContext(), subprogram->getLine(), 0, subprogram));
  if (traits.mayFork())
    ir.CreateCall(createStateMachine(function, traits, forks, sharedDispatcher));
  ir.CreateRetVoid();
}

/// Each emulated thread starts here, and reads the arguments from the launching thread's stack.
Function *createUnpacker(Function &kernel, llvm::StructType *arguments) {
  llvm::IRBuilder<> ir(kernel.getContext());
  Function *unpacker =
      beginProcedure(ir, *kernel.getParent(), kernel.getName() + ".start", ir.getPtrTy());
  unpacker->addFnAttr(format::starterKey);
  unpacker->addFnAttr(llvm::Attribute::DisableSanitizerInstrumentation);
  llvm::SmallVector<Value *> values;
  for (unsigned field = 0; field < arguments->getNumElements(); ++field)
    values.push_back(RecordRef{ir, arguments, unpacker->getArg(0)}.load(field));
  ir.CreateCall(&kernel, values);
  return unpacker;
}

Value *storeAsStruct(llvm::IRBuilder<> &ir, llvm::ArrayRef<Value *> fields) {
  auto *type = llvm::StructType::get(ir.getContext(), typesOf(fields));
  return RecordRef{ir, type, ir.CreateAlloca(type)}.fill(fields);
}

/// libomptarget's host plugin calls a kernel once. That call goes to a stub which starts the grid.
void emitSimtStub(Function &kernel, GlobalVariable *environment, bool hasUnifiedMemory) {
  Function *stub =
      Function::Create(kernel.getFunctionType(), kernel.getLinkage(), "", kernel.getParent());
  stub->takeName(&kernel);
  stub->setVisibility(kernel.getVisibility());
  stub->addFnAttr(llvm::Attribute::DisableSanitizerInstrumentation);
  kernel.replaceAllUsesWith(stub);
  kernel.setName(stub->getName() + ".thread");
  kernel.setLinkage(Function::InternalLinkage);
  kernel.addFnAttr(llvm::Attribute::NoInline); // its caller is not instrumented

  llvm::IRBuilder<> ir(BasicBlock::Create(kernel.getContext(), "", stub));
  auto *types = llvm::StructType::get(ir.getContext(), stub->getFunctionType()->params());
  Value *arguments =
      storeAsStruct(ir, llvm::SmallVector<Value *>(llvm::make_pointer_range(stub->args())));
  Value *launch = storeAsStruct(
      ir, {ir.CreateGlobalString(stub->getName()), environment, createUnpacker(kernel, types),
           arguments, stub->getArg(1), stub->getArg(2), stub->getArg(3),
           ir.getInt64(hasUnifiedMemory), stub->getArg(stub->arg_size() - 1)});
  // The device link step fills in the layout of team-shared memory, and the size of the stack.
  callRuntime(ir, "__davit_simt_launch", {launch, nullPointer(ir), ir.getInt64(0)});
  ir.CreateRetVoid();
}

} // namespace

Function *createSharedDispatcher(const Regions &regions, ForkExpander &forks) {
  llvm::IRBuilder<> ir(regions.front()->getContext());
  Function *dispatcher =
      beginFunction(ir, *regions.front()->getParent(), "run_region",
                    llvm::FunctionType::get(ir.getInt1Ty(), ir.getPtrTy(), false));
  auto *found = BasicBlock::Create(ir.getContext(), "found", dispatcher);
  emitKnownCalls(ir, dispatcher->getArg(0), regions, forks, found);
  ir.CreateRet(ir.getFalse());
  ir.SetInsertPoint(found);
  ir.CreateRet(ir.getTrue());
  return dispatcher;
}

void emitKernelEntry(const GpuKernel &kernel, const KernelTraits &traits, ForkExpander &forks,
                     Function *sharedDispatcher, GpuModuleOptions options) {
  GlobalVariable *environment = createEnvironment(kernel, traits);
  if (!traits.isStateless)
    emitStartAndEnd(kernel, environment, traits, forks, sharedDispatcher);
  if (options.isEmulated)
    emitSimtStub(*kernel.function, environment, options.hasUnifiedMemory);
  else
    kernel.function->setCallingConv(llvm::CallingConv::PTX_Kernel);
}

} // namespace davit::gpu
