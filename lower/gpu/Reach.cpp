#include "lower/gpu/Reach.h"

#include "lower/gpu/Forks.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace davit::gpu {
namespace {

using llvm::CallInst;
using llvm::Function;

// Without a bound, many kernels that share many functions would make lists of quadratic length.
constexpr size_t mostListedRegions = 8;

void addOwnRegions(KernelTraits &traits, Function &function) {
  for (CallInst *fork : forksIn(function)) {
    traits.regions.insert(fork->getCalledFunction());
    traits.mostThreads = std::max(traits.mostThreads, constantThreadCount(*fork));
  }
}

/// Returns whether anything was new.
bool absorb(KernelTraits &into, const KernelTraits &from) {
  const auto state = [&] {
    return std::tuple(into.regions.size(), into.reachesMany, into.mostThreads);
  };
  const auto before = state();
  into.mostThreads = std::max(into.mostThreads, from.mostThreads);
  into.regions.insert_range(from.regions.getArrayRef().take_front(mostListedRegions + 1));
  into.reachesMany |= from.reachesMany || into.regions.size() > mostListedRegions;
  if (into.reachesMany)
    into.regions.clear();
  return state() != before;
}

} // namespace

llvm::SmallVector<CallInst *> callsThatFork(Function &function, const CallFacts &facts) {
  llvm::SmallVector<CallInst *> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<CallInst>(&instruction))
      if (!isFork(*call) && facts.of(call->getCalledFunction()).forks)
        calls.push_back(call);
  return calls;
}

Reach::Reach(llvm::Module &module, const CallFacts &known) : facts(known) {
  llvm::DenseMap<Function *, llvm::SmallVector<Function *, 2>> callers;
  for (Function &function : module)
    for (CallInst *call : callsThatFork(function, facts))
      callers[call->getCalledFunction()].push_back(&function);

  llvm::SmallVector<Function *> changed;
  const auto tellCallers = [&](Function *callee, const KernelTraits &traits) {
    for (Function *caller : callers[callee])
      if (absorb(called[caller], traits))
        changed.push_back(caller);
  };
  for (Function &function : module) {
    KernelTraits own;
    addOwnRegions(own, function);
    tellCallers(&function, own);
  }
  while (!changed.empty()) {
    Function *callee = changed.pop_back_val();
    tellCallers(callee, called.lookup(callee));
  }
}

KernelTraits Reach::of(Function &kernel) const {
  KernelTraits traits = called.lookup(&kernel);
  traits.callsUnknown = facts.of(&kernel).callsUnknown;
  addOwnRegions(traits, kernel);
  return traits;
}

Regions Reach::calledBy(llvm::ArrayRef<Function *> kernels) const {
  llvm::SetVector<Function *> functions(llvm::from_range, kernels);
  KernelTraits all;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (i >= kernels.size())
      addOwnRegions(all, *functions[i]);
    for (CallInst *call : callsThatFork(*functions[i], facts))
      functions.insert(call->getCalledFunction());
  }
  return all.regions;
}

} // namespace davit::gpu
