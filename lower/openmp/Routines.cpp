#include "lower/openmp/Routines.h"

#include "lower/openmp/Helpers.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/RoutineLookup.h"
#include "lower/openmp/Runtime.h"

namespace davit {
namespace {

constexpr llvm::StringLiteral teamQueries[] = {
    "omp_get_thread_num",         "omp_get_num_threads", "omp_get_level",
    "omp_get_active_level",       "omp_in_parallel",     "omp_get_team_size",
    "omp_get_ancestor_thread_num"};

/// Fortran callers without an interface use names that end in an underscore.
llvm::StringRef routineName(const llvm::Function &routine) { return routine.getName().rtrim('_'); }

/// Null for what must be called by its own name.
llvm::Function *asRoutine(ModuleLowering &module, llvm::Value *callee) {
  auto *routine = llvm::dyn_cast<llvm::Function>(callee);
  if (!routine || !routine->getName().starts_with("omp_") || !routine->isDeclaration() ||
      routine->isVarArg() || module.platform.isGpu())
    return nullptr;
  const bool isDefinedLater = !module.ir.lookup(routine->getName()).region(0).empty();
  // The image of the `cpu` device defines these two, and has copies of the host's functions.
  const bool isDevicesOwn = routineName(*routine) == "omp_is_initial_device" ||
                            routineName(*routine) == "omp_get_device_num";
  return isDefinedLater || isDevicesOwn ? nullptr : routine;
}

/// The routine's address in LLVM's runtime, which is looked up at the first call.
llvm::Value *emitAddress(FunctionLowering &fn, llvm::Function &routine) {
  llvm::IRBuilder<> &b = fn.b;
  auto *remembered = new llvm::GlobalVariable(
      fn.module.output, b.getPtrTy(), /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
      llvm::ConstantPointerNull::get(b.getPtrTy()), fn.function->getName() + ".address");
  const auto load = [&] {
    llvm::LoadInst *address = b.CreateLoad(b.getPtrTy(), remembered);
    address->setAtomic(llvm::AtomicOrdering::Monotonic);
    return address;
  };
  fn.emitIf(b.CreateIsNull(load()), [&] {
    b.CreateStore(emitRoutineLookup(b, &routine), remembered)
        ->setAtomic(llvm::AtomicOrdering::Monotonic);
  });
  return load();
}

/// Calls `address` with the helper's own arguments.
llvm::Value *forward(FunctionLowering &fn, llvm::Function &routine, llvm::Value *address) {
  const llvm::AttributeList passing = routine.getAttributes().removeFnAttributes(fn.module.context);
  fn.function->setAttributes(passing.addFnAttributes(
      fn.module.context,
      llvm::AttrBuilder(fn.module.context, fn.function->getAttributes().getFnAttrs())));
  llvm::CallInst *call = fn.b.CreateCall(
      routine.getFunctionType(), address,
      llvm::to_vector_of<llvm::Value *>(llvm::make_pointer_range(fn.function->args())));
  call->setAttributes(passing);
  return call->getType()->isVoidTy() ? nullptr : call;
}

llvm::Value *emitTeamQuery(FunctionLowering &fn, llvm::Function &routine) {
  llvm::IRBuilder<> &b = fn.b;
  const auto isOutsideOwnRegions = [&] { return b.CreateIsNull(nestingLevel(fn)); };
  llvm::Value *own = emitAddress(fn, routine), *chosen = fn.slot(b.getPtrTy());
  b.CreateStore(own, chosen);
  fn.emitIf(b.CreateICmpNE(own, &routine), [&] {
    llvm::Value *level =
        b.CreateCall(fn.module.output.getOrInsertFunction("omp_get_level", b.getInt32Ty()));
    fn.emitIf(b.CreateIsNotNull(level),
              [&] { b.CreateStore(b.CreateSelect(isOutsideOwnRegions(), &routine, own), chosen); });
  });
  llvm::Value *address = b.CreateLoad(b.getPtrTy(), chosen),
              *answer = forward(fn, routine, address);
  if (routineName(routine) != "omp_get_num_threads" || !routine.getReturnType()->isIntegerTy())
    return answer;
  // Between the parallel regions of a league, libomp counts the threads that wait for the next.
  return b.CreateSelect(b.CreateAnd(b.CreateICmpEQ(address, own), isOutsideOwnRegions()),
                        llvm::ConstantInt::get(answer->getType(), 1), answer);
}

llvm::Function *standIn(ModuleLowering &module, llvm::StringRef prefix, llvm::Function &routine,
                        llvm::Value *(*emit)(FunctionLowering &, llvm::Function &)) {
  return helper(module, prefix + routine.getName(), routine.getFunctionType(),
                [&](FunctionLowering &fn, llvm::Argument *) {
                  replaceOnGpu(*fn.function, routine.getName());
                  return emit(fn, routine);
                });
}

} // namespace

llvm::Value *ownRoutine(ModuleLowering &module, llvm::Value *declared) {
  llvm::Function *routine = asRoutine(module, declared);
  if (!routine)
    return declared;
  return standIn(module, "", *routine, [](FunctionLowering &fn, llvm::Function &callee) {
    return forward(fn, callee, emitAddress(fn, callee));
  });
}

llvm::Value *programRoutine(ModuleLowering &module, llvm::Value *declared) {
  llvm::Function *routine = asRoutine(module, declared);
  if (routine && llvm::is_contained(teamQueries, routineName(*routine)))
    return standIn(module, "ask_", *routine, emitTeamQuery);
  return ownRoutine(module, declared);
}

} // namespace davit
