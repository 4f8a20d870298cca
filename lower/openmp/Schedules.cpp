// Static schedules are arithmetic. Dynamic and guided ones take chunks from a counter that the team
// shares, where the loop runs only once in its team; otherwise the runtime's dispatcher hands them
// out.

#include "lower/openmp/Schedules.h"

#include "lower/openmp/Team.h"

#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;
// A loop further than this from the end of its region is not searched for a way back to itself.
constexpr size_t mostBlocksSearched = 256;
// The lanes that the `simd` modifier assumes where the loop names no number.
constexpr int64_t defaultLanes = 8;

llvm::Value *sizeOf(llvm::IRBuilderBase &b, Range range) {
  const auto *begin = llvm::dyn_cast<llvm::Constant>(range.begin);
  return begin && begin->isNullValue() ? range.end : b.CreateNUWSub(range.end, range.begin);
}

Range chunkAt(llvm::IRBuilderBase &b, Range range, llvm::Value *number, llvm::Value *size) {
  llvm::Value *begin = b.CreateNUWAdd(range.begin, b.CreateNUWMul(number, size));
  const bool single = size == b.getInt64(1);
  return {begin, b.CreateNUWAdd(
                     begin, single ? size : smaller(b, size, b.CreateNUWSub(range.end, begin)))};
}

void shareRoundRobin(FunctionLowering &fn, Range range, Worker worker, llvm::Value *size,
                     ChunkBody body) {
  fn.emitFor(worker.number, divideRoundingUp(fn.b, sizeOf(fn.b, range), size), worker.count,
             [&](llvm::Value *number) { body(chunkAt(fn.b, range, number, size)); });
}

void shareDynamically(FunctionLowering &fn, Range range, llvm::Value *size, ChunkBody body) {
  llvm::Value *counter = fn.team->sharedCounter(), *number = nullptr;
  llvm::Value *chunks = divideRoundingUp(fn.b, sizeOf(fn.b, range), size);
  fn.emitWhile(
      [&] {
        number =
            fn.b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, counter, fn.b.getInt64(1), {}, relaxed);
        return fn.b.CreateICmpULT(number, chunks);
      },
      [&] { body(chunkAt(fn.b, range, number, size)); });
}

// Each chunk is half of a fair share of what is left.
void shareGuided(FunctionLowering &fn, Range range, llvm::Value *least, ChunkBody body) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *counter = fn.team->sharedCounter(), *all = sizeOf(b, range);
  llvm::Value *parts = b.CreateShl(fn.module.platform.worker(fn, Level::Team).count, 1);
  llvm::LoadInst *taken = nullptr;
  const auto anyLeft = [&] {
    taken = b.CreateLoad(b.getInt64Ty(), counter);
    taken->setAtomic(relaxed);
    return b.CreateICmpULT(taken, all);
  };
  fn.emitWhile(anyLeft, [&] {
    llvm::Value *left = b.CreateSub(all, taken);
    llvm::Value *size =
        b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, b.CreateUDiv(left, parts), least);
    llvm::Value *upTo = b.CreateAdd(taken, smaller(b, size, left));
    llvm::Value *won =
        b.CreateExtractValue(b.CreateAtomicCmpXchg(counter, taken, upTo, {}, relaxed, relaxed), 1);
    llvm::Value *begin = b.CreateAdd(range.begin, taken);
    body({begin, b.CreateSelect(won, b.CreateAdd(range.begin, upTo), b.getInt64(0))});
  });
}

/// Whether each thread of the team that `fn` emits meets the loop at most once.
bool runsOncePerTeam(FunctionLowering &fn, Op loop) {
  if (!fn.team || loop.parent() != fn.team->op)
    return false;
  llvm::SmallSetVector<Block, 8> reached;
  const auto reach = [&](Block next) { reached.insert(next); };
  loop.block().back().forEachSuccessor(reach);
  for (size_t i = 0; i < reached.size() && reached.size() < mostBlocksSearched; ++i)
    reached[i].back().forEachSuccessor(reach);
  return loop.block() == loop.block().region().entry() ||
         (reached.size() < mostBlocksSearched && !reached.contains(loop.block()));
}

/// libomp's `sched_type`.
uint32_t runtimeKind(ScheduleClause clause, bool chunked, bool ordered, bool inOrder) {
  constexpr uint32_t staticChunked = 33, orderedOffset = 32;
  constexpr uint32_t monotonic = 1U << 29, nonmonotonic = 1U << 30;
  constexpr uint32_t kinds[] = {34, 34, 35, 36, 38, 37}; // in the order of ScheduleKind
  const bool isStatic = clause.schedule() <= ScheduleKind::Static;
  const uint32_t kind = isStatic && chunked ? staticChunked : kinds[unsigned(clause.schedule())];
  if (ordered)
    return kind + orderedOffset;
  if (!inOrder && clause.scheduleModifier() == ScheduleModifier::Nonmonotonic)
    return kind | nonmonotonic;
  // Unasked, libomp would steal work, under a lock for each chunk; counting is cheaper.
  const bool leftOpen = clause.schedule() == ScheduleKind::Runtime &&
                        clause.scheduleModifier() == ScheduleModifier::None;
  return leftOpen && !inOrder ? kind : kind | monotonic;
}

void shareByRuntime(FunctionLowering &fn, Op op, Range range, uint32_t kind, llvm::Value *chunk,
                    ChunkBody body) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *i64 = b.getInt64Ty();
  llvm::Value *one = b.getInt64(1), *count = sizeOf(b, range);
  llvm::Value *isLast = fn.slot(b.getInt32Ty()), *first = fn.slot(i64), *last = fn.slot(i64);
  llvm::Value *stride = fn.slot(i64);
  const auto next = [&] {
    return b.CreateIsNotNull(callRuntimeAt(fn, op, "__kmpc_dispatch_next_8u", b.getInt32Ty(),
                                           {isLast, first, last, stride}, Purpose::Loop));
  };
  const auto runChunk = [&] {
    llvm::Value *begin = b.CreateAdd(range.begin, b.CreateLoad(i64, first));
    body({begin, b.CreateAdd(b.CreateAdd(range.begin, b.CreateLoad(i64, last)), one)});
  };
  // Inclusive unsigned bounds from zero cannot say "nothing", so an empty loop is skipped.
  fn.emitIf(b.CreateIsNotNull(count), [&] {
    callRuntimeAt(
        fn, op, "__kmpc_dispatch_init_8u", nullptr,
        {b.getInt32(kind), b.getInt64(0), b.CreateSub(count, one), one, chunk ? chunk : one},
        Purpose::Loop);
    // The runtime frees a loop's buffer only once every thread has been told that it is over.
    fn.cleanups.emplace_back([&] { fn.emitWhile(next, [] {}); });
    fn.emitWhile(next, runChunk);
    fn.cleanups.pop_back();
  });
}

/// The chunk size; null if none is given. `simd` rounds it up to whole vectors.
llvm::Value *chunkSize(FunctionLowering &fn, Op op, ScheduleClause clause) {
  const auto simd = op.region(0).entry().front().as<SimdOp>();
  const bool chunked = clause.chunk() || clause.schedule() == ScheduleKind::Dynamic ||
                       clause.schedule() == ScheduleKind::Guided;
  if (!chunked)
    return nullptr;
  llvm::Value *size = clause.chunk() ? positiveSize(fn, clause.chunk()) : fn.b.getInt64(1);
  if (!clause.scheduleSimd() || !simd)
    return size;
  llvm::Value *lanes = fn.b.getInt64(simd.simdlen() ? simd.simdlen() : defaultLanes);
  return fn.b.CreateMul(divideRoundingUp(fn.b, size, lanes), lanes);
}

bool isLeftToDavit(ScheduleClause clause) {
  return !clause || clause.schedule() == ScheduleKind::Auto;
}

} // namespace

Range blockOf(FunctionLowering &fn, Range range, Worker worker) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *count = sizeOf(b, range);
  llvm::Value *size = b.CreateUDiv(count, worker.count),
              *larger = b.CreateURem(count, worker.count);
  llvm::Value *before = b.CreateNUWMul(worker.number, size);
  llvm::Value *begin =
      b.CreateNUWAdd(b.CreateNUWAdd(range.begin, before), smaller(b, worker.number, larger));
  llvm::Value *extra = b.CreateZExt(b.CreateICmpULT(worker.number, larger), b.getInt64Ty());
  return {begin, b.CreateNUWAdd(b.CreateNUWAdd(begin, size), extra)};
}

void shareAmongThreads(FunctionLowering &fn, Op op, Range range, bool inOrder, ChunkBody body) {
  Platform &platform = fn.module.platform;
  const auto clause = fn.take<ScheduleClause>(op);
  const ScheduleKind kind = clause.schedule();
  const bool ordered = OrderedClause(op) && !OrderedClause(op).orderedLoops();
  const bool isStatic = isLeftToDavit(clause) || kind == ScheduleKind::Static;
  llvm::Value *chunk = chunkSize(fn, op, clause);
  if (platform.isGpu() && isLeftToDavit(clause))
    chunk = fn.b.getInt64(1);

  const bool observed = fn.module.options.runtimeSchedules && !platform.isGpu();
  if (ordered || observed || kind == ScheduleKind::Runtime ||
      (!isStatic && !runsOncePerTeam(fn, op)))
    shareByRuntime(fn, op, range, runtimeKind(clause, chunk, ordered, inOrder), chunk, body);
  else if (kind == ScheduleKind::Dynamic)
    shareDynamically(fn, range, chunk, body);
  else if (kind == ScheduleKind::Guided)
    shareGuided(fn, range, chunk, body);
  else if (chunk)
    shareRoundRobin(fn, range, platform.worker(fn, Level::Team), chunk, body);
  else
    body(blockOf(fn, range, platform.worker(fn, Level::Team)));
}

void shareAmongTeams(FunctionLowering &fn, Op op, Range range, ChunkBody body) {
  const auto clause = fn.take<DistScheduleClause>(op);
  const Worker team = fn.module.platform.worker(fn, Level::League);
  if (clause.distChunk())
    shareRoundRobin(fn, range, team, positiveSize(fn, clause.distChunk()), body);
  else if (!clause && fn.module.platform.isGpu())
    shareRoundRobin(fn, range, team, fn.b.getInt64(1), body);
  else
    body(blockOf(fn, range, team));
}

void shareAmongAll(FunctionLowering &fn, DistributeOp teams, WsloopOp threads, Range range,
                   bool inOrder, ChunkBody body) {
  Platform &platform = fn.module.platform;
  if (!platform.isGpu() || DistScheduleClause(teams) || !isLeftToDavit(ScheduleClause(threads)) ||
      OrderedClause(threads))
    return shareAmongTeams(fn, teams, range, [&](Range share) {
      shareAmongThreads(fn, threads, share, inOrder, body);
    });

  // One loop that strides over the whole grid.
  fn.take<ScheduleClause>(threads);
  const Worker team = platform.worker(fn, Level::League), thread = platform.worker(fn, Level::Team);
  llvm::Value *number =
      fn.b.CreateNUWAdd(fn.b.CreateNUWMul(team.number, thread.count), thread.number);
  shareRoundRobin(fn, range, {number, fn.b.CreateNUWMul(team.count, thread.count)},
                  fn.b.getInt64(1), body);
}

} // namespace davit
