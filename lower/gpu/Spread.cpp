#include "lower/gpu/Spread.h"

#include "lower/gpu/Forks.h"
#include "lower/gpu/Stateless.h"
#include "lower/openmp/Closure.h"
#include "lower/openmp/Loops.h"
#include "lower/openmp/Recipes.h"
#include "lower/scalar/Aliasing.h"
#include "lower/scalar/Alignment.h"

namespace davit {
namespace {

struct SpreadState {
  bool isBody = false;
};

void copyScratch(FunctionLowering &fn, const Spread::Scratch &variable) {
  llvm::Type *type = fn.type(variable.type);
  llvm::Value *own = slotForCopy(fn, type, variable.address, variable.address.name().str());
  if (variable.isSet)
    fn.b.CreateMemCpy(own, {}, fn.value(variable.address), {}, fn.module.sizeOf(type));
  fn.bind(variable.address, own);
}

/// Emits iterations to which OpenMP's routines and worksharing constructs must show no region.
void emitHidden(FunctionLowering &fn, Emit iterations) {
  llvm::CallInst *state = callRuntime(fn.b, "__davit_hide_region");
  iterations();
  const auto couldTell = [&](llvm::Instruction &instruction) {
    return llvm::isa<llvm::CallBase>(instruction) &&
           (instruction.getParent() != state->getParent() || state->comesBefore(&instruction)) &&
           !gpu::isStatelessCall(llvm::cast<llvm::CallBase>(instruction));
  };
  const auto blocks = llvm::make_range(state->getParent()->getIterator(), fn.function->end());
  if (llvm::any_of(blocks, [&](llvm::BasicBlock &block) { return llvm::any_of(block, couldTell); }))
    callRuntime(fn.b, "__davit_show_region", state);
  else
    state->eraseFromParent();
}

// OpenMP forbids its routines in a concurrent loop. There they report the threads, as they do
// where a front end has turned `loop` into the composite itself.
void emitBody(FunctionLowering &fn, Op top, const Spread &plan) {
  fn.part<SpreadState>().isBody = true;
  for (const Spread::Scratch &variable : plan.scratch)
    copyScratch(fn, variable);
  llvm::SmallVector<Reduction> sums;
  for (const auto &[address, recipe] : plan.sums) {
    llvm::Value *original = fn.value(address);
    sums.push_back({recipe, original, initializeReduction(fn, recipe, original, nullptr)});
    fn.bind(address, sums.back().own);
  }

  const bool isHidden =
      wrappedBy(top).is<SimdOp>() ||
      fn.module.analysis.effects().inside(top).shows({Effect::NeedsTeam, Effect::RunsHostCode});
  emitSpreadLoop(fn, top, platformOf(fn).worker(fn, Level::Team),
                 [&](Emit iterations) { isHidden ? emitHidden(fn, iterations) : iterations(); });

  platformOf(fn).combine(fn, top, sums, Level::Team);
  for (const Reduction &sum : sums)
    destroyReduction(fn, sum.recipe, sum.own);
}

} // namespace

void lowerSpreadLoop(FunctionLowering &fn, Op top, const Spread &plan) {
  Closure closure(fn);
  for (const Value value : valuesFromOutside(top))
    closure.capture(value);
  FunctionLowering body(fn, "spread",
                        llvm::FunctionType::get(fn.b.getVoidTy(), typesOf(closure.values()), false),
                        top);
  closure.bind(body, body.parameters());
  emitBody(body, top, plan);
  body.finish();
  keepObjectsApart(body);

  llvm::Value *threads = fn.b.getInt32(0);
  if (const Value hasLanes = wrappedBy(top).as<SimdOp>().ifExpr())
    threads = fn.b.CreateSelect(fn.value(hasLanes), threads, fn.b.getInt32(1));
  gpu::emitFork(fn.b, body.function, closure.values(), threads);
}

bool isSpreadBody(FunctionLowering &fn) { return fn.part<SpreadState>().isBody; }

} // namespace davit
