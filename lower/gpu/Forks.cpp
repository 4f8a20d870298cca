#include "lower/gpu/Forks.h"

namespace davit::gpu {
namespace {

using llvm::CallInst;
using llvm::Function;
using llvm::Value;

constexpr llvm::StringLiteral bundleName = "davit.fork";
constexpr uint64_t wordBytes = 8;
// Longer lists of arguments than this go on the team's stack.
constexpr uint64_t sharedWords = 32;

/// The word at which each of the body's parameters starts when they are packed, and then the end.
llvm::SmallVector<uint64_t> packedOffsets(const Function &body) {
  llvm::SmallVector<uint64_t> offsets = {0};
  for (const llvm::Argument &parameter : body.args()) {
    uint64_t bytes = body.getDataLayout().getTypeStoreSize(parameter.getType());
    offsets.push_back(offsets.back() + llvm::divideCeil(bytes, wordBytes));
  }
  return offsets;
}

void callBody(llvm::IRBuilder<> &ir, CallInst &fork) {
  ir.CreateCall(fork.getCalledFunction(), llvm::SmallVector<Value *>(fork.args()));
}

void emitSerialized(llvm::IRBuilder<> &ir, CallInst &fork) {
  callRuntime(ir, "__kmpc_serialized_parallel", {nullPointer(ir), ir.getInt32(0)});
  callBody(ir, fork);
  callRuntime(ir, "__kmpc_end_serialized_parallel", {nullPointer(ir), ir.getInt32(0)});
}

void emitForAllThreads(llvm::IRBuilder<> &ir, CallInst &fork) {
  enterIf(ir, callRuntime(ir, "__davit_enter_parallel", {threadsOf(fork)}));
  callBody(ir, fork);
  ir.SetInsertPoint(&fork);
  callRuntime(ir, "__davit_leave_parallel");
}

} // namespace

void emitFork(llvm::IRBuilderBase &ir, Function *body, llvm::ArrayRef<Value *> captures,
              Value *threads) {
  ir.CreateCall(body, captures, llvm::OperandBundleDef(bundleName.str(), threads));
}

bool isFork(const llvm::CallBase &call) { return call.getOperandBundle(bundleName).has_value(); }

llvm::SmallVector<CallInst *> forksIn(Function &function) {
  return llvm::filter_to_vector(findAll<CallInst>(function),
                                [](CallInst *call) { return isFork(*call); });
}

Value *threadsOf(const CallInst &fork) { return fork.getOperandBundle(bundleName)->Inputs[0]; }

uint32_t mostThreadsOf(const CallInst &fork) {
  Value *threads = threadsOf(fork);
  if (auto *underCondition = llvm::dyn_cast<llvm::SelectInst>(threads))
    threads = underCondition->getTrueValue();
  auto *constant = llvm::dyn_cast<llvm::ConstantInt>(threads);
  return !constant ? maxBlockSize : constant->isNegative() ? 0 : constant->getZExtValue();
}

void ForkExpander::expand(Function &function, TeamCode code, bool isKernel) {
  llvm::SmallVector<CallInst *> forks = forksIn(function);
  for (CallInst *fork : llvm::reverse(forks)) {
    llvm::IRBuilder<> ir(fork);
    if (isKernel)
      numbers.try_emplace(fork->getCalledFunction(), -1 - int64_t{numbers.size()});
    if (code == TeamCode::AllThreads)
      emitForAllThreads(ir, *fork);
    else if (code == TeamCode::MainThread)
      emitForWorkers(ir, *fork);
    else
      emitSerialized(ir, *fork);
    fork->eraseFromParent();
  }
}

void ForkExpander::emitForWorkers(llvm::IRBuilder<> &ir, CallInst &fork) {
  Function *body = fork.getCalledFunction();
  llvm::Instruction *withWorkers = nullptr, *alone = nullptr;
  Value *canFork = callRuntime(ir, "__davit_can_fork", {threadsOf(fork)});
  llvm::SplitBlockAndInsertIfThenElse(canFork, fork.getIterator(), &withWorkers, &alone);
  ir.SetInsertPoint(alone);
  emitSerialized(ir, fork);

  llvm::SmallVector<uint64_t> offsets = packedOffsets(*body);
  ir.SetInsertPoint(withWorkers);
  const bool isShort = offsets.back() <= sharedWords;
  if (isShort && !arguments)
    arguments =
        createTeamVariable(*body->getParent(), llvm::ArrayType::get(ir.getPtrTy(), sharedWords),
                           llvm::Align(wordBytes), "region_arguments");
  Value *words = arguments;
  if (!isShort)
    words = callRuntime(ir, "__davit_push_team_frame", {ir.getInt64(offsets.back() * wordBytes)});
  for (auto [capture, offset] : llvm::zip_first(fork.args(), offsets))
    ir.CreateAlignedStore(capture, ir.CreateConstGEP1_64(ir.getPtrTy(), words, offset),
                          llvm::Align(wordBytes));
  Value *zero = ir.getInt32(0);
  callRuntime(ir, "__kmpc_parallel_60",
              {nullPointer(ir), zero, /*if*/ ir.getInt32(1), threadsOf(fork), /*proc_bind*/ zero,
               nullPointer(ir), tokenOf(body), words, ir.getInt64(offsets.back()),
               /*strict*/ zero});
  if (!isShort)
    callRuntime(ir, "__davit_pop_team_stack", {words});
}

llvm::Constant *ForkExpander::tokenOf(Function *body) {
  int64_t number = numbers.lookup(body);
  if (!number)
    return wrapperOf(body);
  llvm::IRBuilder<> ir(body->getContext());
  return llvm::ConstantExpr::getIntToPtr(ir.getInt64(number), ir.getPtrTy());
}

Function *ForkExpander::wrapperOf(Function *body) {
  Function *&wrapper = wrappers[body];
  if (wrapper)
    return wrapper;
  llvm::IRBuilder<> ir(body->getContext());
  wrapper = beginProcedure(ir, *body->getParent(), body->getName() + ".wrapper");
  Value *wordsSlot = ir.CreateAlloca(ir.getPtrTy());
  callRuntime(ir, "__kmpc_get_shared_variables", {wordsSlot});
  Value *words = ir.CreateLoad(ir.getPtrTy(), wordsSlot);
  llvm::SmallVector<uint64_t> offsets = packedOffsets(*body);
  llvm::SmallVector<Value *> captures;
  for (auto [parameter, offset] : llvm::zip_first(body->args(), offsets))
    captures.push_back(ir.CreateAlignedLoad(parameter.getType(),
                                            ir.CreateConstGEP1_64(ir.getPtrTy(), words, offset),
                                            llvm::Align(wordBytes)));
  ir.CreateCall(body, captures);
  return wrapper;
}

} // namespace davit::gpu
