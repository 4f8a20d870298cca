// Lowers `omp.parallel` for libomp. The region is emitted into a carrier and outlined from there
// (lower/runtime/OpenMPBuilder.h). The rest of the carrier is spliced into the outer function.

#include "lower/openmp/Barrier.h"
#include "lower/openmp/Closure.h"
#include "lower/openmp/DataSharing.h"
#include "lower/openmp/Team.h"
#include "lower/openmp/Threadprivate.h"
#include "lower/runtime/OpenMPBuilder.h"
#include "lower/scalar/Aliasing.h"

namespace davit {
namespace {

/// Where each value that the region needs stands among the carrier's parameters.
struct Places {
  llvm::SmallVector<unsigned> privates;
  std::optional<unsigned> copyins, threads;
};

llvm::omp::ProcBindKind takeProcBind(FunctionLowering &fn, Op op) {
  // libomp knows `primary` by its older name.
  static constexpr llvm::omp::ProcBindKind kinds[] = {
      llvm::omp::OMP_PROC_BIND_default, llvm::omp::OMP_PROC_BIND_master,
      llvm::omp::OMP_PROC_BIND_close, llvm::omp::OMP_PROC_BIND_spread};
  return kinds[unsigned(fn.take<ProcBindClause>(op).procBind())];
}

/// A false `if` asks for one thread. With the builder's own `if`, a serialized region would leave
/// its `num_threads` in libomp, where it would apply to the next region.
llvm::Value *takeThreadCount(FunctionLowering &fn, Op op) {
  llvm::Value *count = fn.integer(fn.take<NumThreadsClause>(op).numThreads(), fn.b.getInt32Ty());
  const auto condition = fn.take<IfClause>(op);
  if (!condition)
    return count;
  return fn.b.CreateSelect(fn.value(condition.ifExpr()), count ? count : fn.b.getInt32(0),
                           fn.b.getInt32(1));
}

/// The runtime hands pointers from thread to thread. A number of that size travels as one, which
/// saves each thread a read from the primary thread's stack.
llvm::Value *pack(llvm::IRBuilderBase &b, llvm::Value *value) {
  llvm::Type *type = value->getType();
  if (!(type->isIntegerTy() || type->isFloatingPointTy()) || type->getScalarSizeInBits() > 64)
    return value;
  return b.CreateIntToPtr(b.CreateBitCast(value, b.getIntNTy(type->getScalarSizeInBits())),
                          b.getPtrTy());
}

llvm::Value *unpack(llvm::IRBuilderBase &b, llvm::Value *packed, llvm::Type *type) {
  if (packed->getType() == type)
    return packed;
  return b.CreateBitCast(b.CreatePtrToInt(packed, b.getIntNTy(type->getScalarSizeInBits())), type);
}

/// The threads only read the original of a private variable, unless its copy may point to it.
llvm::Value *passOriginal(FunctionLowering &fn, Symbol name, Value variable) {
  const auto recipe = fn.module.ir.lookup(name).as<PrivateOp>();
  llvm::Value *original = fn.value(variable);
  return recipe.byValue() || !recipe.init().empty() ? original : forReading(fn, original);
}

class Carrier {
public:
  Carrier(FunctionLowering &outer, ParallelOp parallel, const Closure &captures, const Places &at,
          llvm::ArrayRef<llvm::Type *> types)
      : fn(outer, "parallel", llvm::FunctionType::get(outer.b.getVoidTy(), types, false), parallel),
        op(parallel), closure(captures), places(at), team(fn, parallel, fn.entry()),
        sharing(fn, parallel, Level::Team), parameters(fn.parameters()) {
    // What is left of the carrier becomes part of the outer function, in that function's scopes.
    fn.function->setSubprogram(outer.function->getSubprogram());
    fn.b.SetCurrentDebugLocation(outer.b.getCurrentDebugLocation());
    fn.entry()->getTerminator()->setDebugLoc(outer.b.getCurrentDebugLocation());
    for (const unsigned place : places.privates)
      privates.push_back(parameters[place]);
  }

  bool isSelfContained() const { return team.isSelfContained; }

  /// Emits the region, outlines it and returns the carrier, which now only starts the team.
  llvm::Function *emit() {
    outlineParallel(
        fn, {op, takeProcBind(fn, op), places.threads ? parameters[*places.threads] : nullptr,
             privates, [&] { unpackCaptures(); }, [&] { emitBody(); },
             [&](size_t index, llvm::Value *original) { return makeCopy(index, original); },
             [&](const llvm::Value *slot) { return team.shares(slot); }});
    return fn.function;
  }

private:
  void unpackCaptures() {
    llvm::SmallVector<llvm::Value *> arrived;
    for (auto [parameter, value] : llvm::zip(parameters, closure.values()))
      arrived.push_back(unpack(fn.b, parameter, value->getType()));
    closure.bind(fn, arrived);
  }

  void emitBody() {
    for (auto [variable, parameter] : llvm::zip(sharing.privates(), privates)) {
      // The code that frees an allocator's memory is emitted before `makeCopy`, which allocates it.
      // So the address goes through a slot.
      llvm::Value *kept = variable.allocator ? fn.slot(fn.b.getPtrTy()) : nullptr;
      storageSlots.push_back(kept);
      sharing.adopt(variable, {parameter, kept ? loadPointer(fn.b, kept) : nullptr});
    }
    sharing.enterRest();
    if (places.copyins)
      emitCopyin(fn, op, parameters[*places.copyins]);
    if (sharing.needsEntryBarrier() || places.copyins)
      emitBarrier(fn, op);
    team.emitBody();
    sharing.leave();
    keepObjectsApart(fn);
  }

  llvm::Value *makeCopy(size_t index, llvm::Value *original) {
    const DataSharing::Copy copy = sharing.makeCopy(sharing.privates()[index], original);
    if (storageSlots[index])
      fn.b.CreateStore(copy.storage, storageSlots[index]);
    return copy.own;
  }

  FunctionLowering fn;
  ParallelOp op;
  const Closure &closure;
  const Places &places;
  Team team;
  DataSharing sharing;
  llvm::SmallVector<llvm::Value *> parameters, privates, storageSlots;
};

} // namespace

void lowerOp(FunctionLowering &fn, ParallelOp op) {
  Closure closure(fn);
  closure.captureFixedSlots(op);
  closure.captureBody(op);
  closure.captureDataSharing(op);
  const size_t captured = closure.values().size();
  Places places;
  for (auto [name, variable] : llvm::zip(op.privateSyms(), op.privateVars()))
    places.privates.push_back(closure.add(passOriginal(fn, name, variable)));
  if (CopyinClause(op))
    places.copyins = closure.add(listCopyinSources(fn, op));
  if (llvm::Value *count = takeThreadCount(fn, op))
    places.threads = closure.add(count);
  llvm::SmallVector<llvm::Value *> arguments(closure.values());
  for (llvm::Value *&argument : llvm::MutableArrayRef(arguments).take_front(captured))
    argument = pack(fn.b, argument);
  Carrier carrier(fn, op, closure, places, typesOf(arguments));
  const auto fork = [&] { spliceFunction(carrier.emit(), arguments, fn.b, fn.entry()); };
  if (carrier.isSelfContained())
    return fork();
  emitApartFromLoneQueue(fn, op, fork);
}

Worker Platform::worker(FunctionLowering &fn, Level level) {
  assert(level != Level::Thread && "a thread shares work with nobody");
  const auto wide = [&](llvm::Value *number) { return fn.b.CreateZExt(number, fn.b.getInt64Ty()); };
  if (level == Level::League)
    return {wide(callRuntime(fn, "omp_get_team_num")), wide(callRuntime(fn, "omp_get_num_teams"))};
  // libgomp lacks these names, so they need no helper.
  return {wide(callRuntime(fn, "__kmpc_bound_thread_num", nullPointer(fn.b))), wide(teamSize(fn))};
}

} // namespace davit
