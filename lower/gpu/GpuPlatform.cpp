#include "lower/gpu/GpuPlatform.h"

#include "analysis/DeviceLibrary.h"
#include "lower/gpu/GpuModule.h"
#include "lower/openmp/Closure.h"
#include "lower/openmp/DataSharing.h"
#include "lower/openmp/Team.h"
#include "lower/target/DeviceFormat.h"
#include "lower/target/Uses.h"

namespace davit {
namespace {

bool isTooWide(Type type) {
  return type && type.scalar().is(Type::Float) && type.scalar().bits() > 64;
}

/// Such values can be moved, but nothing can be computed with them.
bool computesTooWide(Op op) {
  if (op.is<LoadOp>() || op.is<StoreOp>() || op.is<ExtractValueOp>() || op.is<InsertValueOp>() ||
      op.is<BitCastOp>() || op.is<CallOp>() || op.has(Trait::Terminator))
    return false;
  bool found = op.result() && isTooWide(op.result().type());
  op.forEachOperand([&](Value operand) { found |= isTooWide(operand.type()); });
  return found;
}

bool usesThreadLocal(Op op) {
  bool found = false;
  op.forEachOperand([&](Value operand) {
    found |= operand.symbol() && op.module().lookup(operand.symbol()).as<GlobalOp>().threadLocal();
  });
  return found;
}

/// Empty if a GPU can run the op. Calls of functions that another file might define are left to the
/// device link step.
std::string whatCannotRun(Op op) {
  if (op.has(Trait::Mpi))
    return ("'" + op.mnemonic() + "'").str();
  if (op.is<ThreadprivateOp>() || CopyinClause(op) || usesThreadLocal(op))
    return "a threadprivate or thread-local variable";
  if (op.is<TeamsOp>() && !op.parent().is<TargetOp>())
    return "an 'omp.teams' that does not stand directly in 'omp.target'";
  if (DetachClause(op))
    return "a task with 'detach'";
  if (computesTooWide(op))
    return "floating-point arithmetic wider than 64 bits";
  const Symbol callee = op.as<CallOp>().callee().symbol();
  if (callee && callee.str().starts_with("_FortranAioBegin"))
    return ("Fortran input and output ('" + callee.str() + "')").str();
  const llvm::StringRef intrinsic = op.as<IntrinsicOp>().intrinsic().str();
  if (op.is<IntrinsicOp>() && !isGpuIntrinsic(intrinsic))
    return ("'" + intrinsic + "'").str();
  return "";
}

} // namespace

bool GpuPlatform::admits(FunctionLowering &fn, Op op) {
  const std::string what = whatCannotRun(op);
  if (what.empty())
    return true;
  const std::string message = what + " cannot run on a GPU";
  if (refusesAtOnce) {
    fn.error(op, message);
  } else {
    llvm::CallInst *marker = callRuntime(fn, format::refusalPrefix.str() + message, nullptr);
    noteUse(*marker->getCalledFunction(), op.location());
  }
  return false;
}

void GpuPlatform::parallel(FunctionLowering &fn, ParallelOp op) {
  Closure closure(fn);
  closure.captureBody(op);
  closure.captureDataSharing(op);
  FunctionLowering body(fn, "parallel",
                        llvm::FunctionType::get(fn.b.getVoidTy(), closure.types(), false), op);
  closure.bind(body,
               llvm::to_vector_of<llvm::Value *>(llvm::make_pointer_range(body.function->args())));
  DataSharing sharing(body, op, Level::Team);
  sharing.enter();
  if (sharing.needsEntryBarrier())
    emitBarrier(body, op);
  body.lowerRegion(op.body());
  sharing.leave();
  body.finish();
  keepObjectsApart(body);

  fn.take<ProcBindClause>(op); // A GPU has no places, so OpenMP gives the clause no effect.
  const auto count = fn.take<NumThreadsClause>(op);
  llvm::Value *threads =
      count ? fn.integer(count.numThreads(), fn.b.getInt32Ty()) : fn.b.getInt32(0);
  if (const auto condition = fn.take<IfClause>(op))
    threads = fn.b.CreateSelect(fn.value(condition.ifExpr()), threads, fn.b.getInt32(1));
  emitFork(fn.b, body.function, closure.values(), threads);
}

// The teams are the blocks of the launch, so they exist already and the host has sized them.
void GpuPlatform::teams(FunctionLowering &fn, TeamsOp op) {
  fn.take<NumTeamsClause>(op);
  fn.take<ThreadLimitClause>(op);
  fn.take<IfClause>(op);
  DataSharing sharing(fn, op, Level::League);
  sharing.enter();
  fn.lowerRegion(op.body());
  sharing.leave();
}

} // namespace davit
