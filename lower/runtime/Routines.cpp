#include "lower/runtime/Routines.h"

#include "analysis/KnownFunctions.h"
#include "lower/device/Device.h"
#include "lower/runtime/Helpers.h"

namespace davit {
namespace {

constexpr llvm::StringLiteral teamQueries[] = {
    "omp_get_thread_num",         "omp_get_num_threads", "omp_get_level",
    "omp_get_active_level",       "omp_in_parallel",     "omp_get_team_size",
    "omp_get_ancestor_thread_num"};

/// These need no lookup, since Davit links its own definitions: the first in the image of the `cpu`
/// device (on the host both runtimes answer alike), and the others in the map runtime.
constexpr llvm::StringLiteral replacedRoutines[] = {"omp_is_initial_device",
                                                    "omp_target_is_present", "omp_get_mapped_ptr"};

// All threads and tasks in a hidden region must know of it. They inherit the task's thread limit,
// which no routine can set. So the limit's high bits hold a mark, and its low bits the true limit.
constexpr uint32_t hiddenMark = 0x5A000000, limitBits = 0x00FFFFFF;

llvm::Value *isMarked(llvm::IRBuilderBase &b, llvm::Value *limit) {
  return b.CreateICmpEQ(b.CreateAnd(limit, ~limitBits), b.getInt32(hiddenMark));
}

/// How many of the regions round the thread are hidden, as an i32.
llvm::Value *hiddenLevels(FunctionLowering &fn) {
  return fn.b.CreateZExt(isMarked(fn.b, callRuntime(fn, "omp_get_thread_limit")),
                         fn.b.getInt32Ty());
}

/// Fortran callers without an interface use names that end in an underscore.
llvm::StringRef routineName(const llvm::Function &routine) { return routine.getName().rtrim('_'); }

/// The callee if it is an OpenMP routine that must be looked up, and otherwise null.
llvm::Function *asRoutine(ModuleLowering &module, llvm::Value *callee) {
  auto *routine = llvm::dyn_cast<llvm::Function>(callee);
  if (!routine || !isOpenMpRoutine(routine->getName()) || !routine->isDeclaration() ||
      routine->hasExternalWeakLinkage() || routine->isVarArg() || isGpu(module.device))
    return nullptr;
  const bool isDefinedLater = !module.ir.lookup(routine->getName()).as<FuncOp>().body().empty();
  const bool isReplaced = llvm::is_contained(replacedRoutines, routineName(*routine));
  return isDefinedLater || isReplaced ? nullptr : routine;
}

/// Emits the search for LLVM's routine of the same name as `linked`. libgomp has these names too,
/// with other symbol versions. A JIT knows no versions, so the code asks the dynamic linker. If
/// that finds nothing, as in a static program, the result is `linked` itself.
llvm::Value *emitLookup(FunctionLowering &fn, llvm::Value *linked) {
  if (!fn.module.output.getTargetTriple().isGNUEnvironment()) // no other C library has versions
    return linked;
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *name = b.CreateGlobalString(linked->getName()), *found = linked;
  // libomp's version, then libomptarget's, which wins where both have the routine.
  for (const llvm::StringRef version : {"VERSION", "VERS1.0"})
    found = orElse(
        b, callRuntime(b, "dlvsym", {nullPointer(b), name, b.CreateGlobalString(version)}), found);
  return found;
}

/// The routine's address in LLVM's runtime, which is looked up at the first call.
llvm::Value *emitAddress(FunctionLowering &fn, llvm::Function &routine) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *remembered = fn.module.createVariable(
      nullPointer(b), fn.function->getName() + ".address", llvm::GlobalValue::InternalLinkage);
  const auto load = [&] { return atomicLoad(b, b.getPtrTy(), remembered); };
  fn.emitIf(b.CreateIsNull(load()),
            [&] { b.CreateStore(emitLookup(fn, &routine), remembered)->setAtomic(relaxedOrder); });
  if (routineName(routine) != "omp_get_device_num")
    return load();
  // The image of the `cpu` device defines this one too.
  llvm::Value *isHost = b.CreateIsNotNull(callRuntime(fn, "omp_is_initial_device"));
  return b.CreateSelect(isHost, load(), &routine);
}

/// Calls `address` with the helper's own arguments, or with `first` in place of the first.
llvm::Value *forward(FunctionLowering &fn, llvm::Function &routine, llvm::Value *address,
                     llvm::Value *first = nullptr) {
  const llvm::AttributeList passing = routine.getAttributes().removeFnAttributes(fn.module.context);
  fn.function->setAttributes(passing.addFnAttributes(
      fn.module.context,
      llvm::AttrBuilder(fn.module.context, fn.function->getAttributes().getFnAttrs())));
  auto arguments = fn.parameters();
  if (first)
    arguments[0] = first;
  llvm::CallInst *call = fn.b.CreateCall(routine.getFunctionType(), address, arguments);
  call->setAttributes(passing);
  return call->getType()->isVoidTy() ? nullptr : call;
}

/// libomp's number for the level that the program names. Fortran may pass that by reference.
llvm::Value *runtimeLevel(FunctionLowering &fn, llvm::Value *given) {
  llvm::IRBuilder<> &b = fn.b;
  if (given->getType()->isPointerTy())
    return fn.slotWith(runtimeLevel(fn, b.CreateLoad(b.getInt32Ty(), given)));
  if (!given->getType()->isIntegerTy())
    return given;
  llvm::Value *deeper = b.CreateAdd(given, b.CreateZExtOrTrunc(hiddenLevels(fn), given->getType()));
  return b.CreateSelect(b.CreateIsNeg(given), given, deeper);
}

/// Counts the levels with more than one thread. libomp's own count includes a league's region even
/// if that has one thread.
llvm::Value *countActiveLevels(FunctionLowering &fn, llvm::Type *type) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::AllocaInst *count = fn.slotWith(llvm::ConstantInt::get(type, 0));
  fn.emitFor(nestingLevel(fn), [&](llvm::Value *outer) {
    llvm::Value *threads = callRuntime(fn, "omp_get_team_size", b.CreateAdd(outer, b.getInt32(1)));
    llvm::Value *isActive = b.CreateZExt(b.CreateICmpSGT(threads, b.getInt32(1)), type);
    b.CreateStore(b.CreateAdd(fn.load(count), isActive), count);
  });
  return fn.load(count);
}

llvm::Value *emitLimitQuery(FunctionLowering &fn, llvm::Function &routine) {
  llvm::Value *limit = forward(fn, routine, emitAddress(fn, routine));
  return fn.b.CreateSelect(isMarked(fn.b, limit), fn.b.CreateAnd(limit, limitBits), limit);
}

/// Which routine to ask about the team. That is `own`, the routine of LLVM's runtime, unless the
/// name has bound to another runtime, and only that one has the thread in a parallel region.
llvm::Value *chooseRuntime(FunctionLowering &fn, llvm::Function &linked, llvm::Value *own) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::AllocaInst *chosen = fn.slotWith(own);
  fn.emitIf(b.CreateICmpNE(own, &linked), [&] {
    llvm::Value *othersLevel = callRuntime(b, "omp_get_level"); // as linked, without the lookup
    fn.emitIf(b.CreateIsNotNull(othersLevel), [&] {
      b.CreateStore(b.CreateSelect(b.CreateIsNull(nestingLevel(fn)), &linked, own), chosen);
    });
  });
  return fn.load(chosen);
}

llvm::Value *emitTeamQuery(FunctionLowering &fn, llvm::Function &routine) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *own = emitAddress(fn, routine), *address = chooseRuntime(fn, routine, own);
  llvm::Value *level = routine.arg_empty() ? nullptr : runtimeLevel(fn, fn.function->getArg(0));
  llvm::Value *answer = forward(fn, routine, address, level);
  if (!routine.getReturnType()->isIntegerTy())
    return answer;
  if (routineName(routine) == "omp_get_level")
    return b.CreateSub(answer, b.CreateZExtOrTrunc(hiddenLevels(fn), answer->getType()));
  const bool asksIfActive = routineName(routine) == "omp_in_parallel";
  if (asksIfActive || routineName(routine) == "omp_get_active_level") {
    llvm::Value *count = fn.valueIf(
        b.CreateAnd(b.CreateICmpEQ(address, own), b.CreateIsNotNull(answer)),
        [&] { return countActiveLevels(fn, answer->getType()); }, answer);
    return asksIfActive ? b.CreateSelect(b.CreateIsNull(count), count, answer) : count;
  }
  if (routineName(routine) != "omp_get_num_threads")
    return answer;
  // Between the parallel regions of a league, libomp counts the threads that wait for the next.
  return b.CreateSelect(b.CreateAnd(b.CreateICmpEQ(address, own), b.CreateIsNull(nestingLevel(fn))),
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

void hideRegion(FunctionLowering &fn, Caller caller, llvm::Value *threadLimit) {
  llvm::Value *limit = smaller(fn.b, threadLimit, fn.b.getInt32(limitBits));
  callRuntimeAt(fn, caller, "__kmpc_set_thread_limit", {fn.b.CreateOr(limit, hiddenMark)});
}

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
  if (routine && routineName(*routine) == "omp_get_thread_limit" &&
      routine->getReturnType()->isIntegerTy(32))
    return standIn(module, "ask_", *routine, emitLimitQuery);
  return ownRoutine(module, declared);
}

llvm::Constant *programAddress(ModuleLowering &module, llvm::GlobalValue *declared) {
  llvm::Function *routine = asRoutine(module, declared);
  // Fortran declares what it only passes on with no parameters, and perhaps with no result.
  if (!routine || (routine->arg_empty() && (isRoutineWithParameters(routine->getName()) ||
                                            routine->getReturnType()->isVoidTy())))
    return declared;
  constexpr llvm::StringLiteral prefix = "shared_";
  if (llvm::Function *known = module.output.getFunction(helperName(prefix + routine->getName())))
    return known;
  llvm::Function *shared =
      standIn(module, prefix, *routine, [](FunctionLowering &fn, llvm::Function &callee) {
        return forward(fn, callee, programRoutine(fn.module, &callee));
      });
  shared->setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  shared->setDSOLocal(false);
  return shared;
}

} // namespace davit
