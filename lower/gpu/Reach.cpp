#include "lower/gpu/Reach.h"

#include "lower/gpu/Forks.h"

namespace davit::gpu {
namespace {

using llvm::CallInst;
using llvm::Function;

// Without a bound, many kernels that share many functions would make lists of quadratic length.
constexpr size_t mostListedRegions = 8;

void addOwnRegions(KernelTraits &traits, Function &function) {
  for (CallInst *fork : forksIn(function)) {
    traits.regions.insert(fork->getCalledFunction());
    traits.mostThreads = std::max(traits.mostThreads, mostThreadsOf(*fork));
  }
}

void absorb(KernelTraits &into, const KernelTraits &from) {
  into.mostThreads = std::max(into.mostThreads, from.mostThreads);
  into.regions.insert_range(from.regions.getArrayRef().take_front(mostListedRegions + 1));
  into.reachesMany |= from.reachesMany || into.regions.size() > mostListedRegions;
  if (into.reachesMany)
    into.regions.clear();
}

} // namespace

llvm::SmallVector<CallInst *> callsThatFork(Function &function, const CallEffects &effects) {
  return llvm::filter_to_vector(findAll<CallInst>(function), [&](CallInst *call) {
    return definedCallee(*call) && effects.of(*call).hasAny(Effect::Forks);
  });
}

Reach::Reach(llvm::Module &module, const CallEffects &known) : effects(known) {
  for (Function &function : module) {
    addOwnRegions(summaries[&function], function);
    for (CallInst *call : callsThatFork(function, effects))
      summaries.inherit(&function, call->getCalledFunction());
  }
  summaries.solve(absorb);
}

// A kernel must list all its own regions, so its summary, which is cut short, cannot be used.
KernelTraits Reach::of(Function &kernel) const {
  KernelTraits traits;
  for (CallInst *call : callsThatFork(kernel, effects))
    absorb(traits, summaries.lookup(call->getCalledFunction()));
  traits.callsUnknown = effects.inside(kernel).hasAny(Effect::CallsUnknown);
  addOwnRegions(traits, kernel);
  return traits;
}

Regions Reach::calledBy(llvm::ArrayRef<Function *> kernels) const {
  llvm::SetVector<Function *> functions(llvm::from_range, kernels);
  KernelTraits all;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (i >= kernels.size())
      addOwnRegions(all, *functions[i]);
    for (CallInst *call : callsThatFork(*functions[i], effects))
      functions.insert(call->getCalledFunction());
  }
  return all.regions;
}

} // namespace davit::gpu
