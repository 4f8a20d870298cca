// Static schedules are arithmetic. Dynamic and guided ones take chunks from counters that the team
// shares, where the loop stands in the team's own function and its runs cannot overlap; otherwise
// the runtime's dispatcher hands them out.

#include "lower/openmp/Schedules.h"

#include "analysis/Constructs.h"
#include "lower/openmp/Team.h"

#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

using Schedule = llvm::omp::OMPScheduleType;
constexpr Schedule stealing = Schedule::UnorderedDynamicChunked | Schedule::ModifierNonmonotonic;
constexpr Schedule inOrderDynamic = Schedule::UnorderedDynamicChunked | Schedule::ModifierMonotonic;
constexpr Schedule inOrderAsSet = Schedule::UnorderedRuntime | Schedule::ModifierMonotonic;

// A loop further than this from the end of its region is not searched for a way back to itself.
constexpr size_t mostBlocksSearched = 256;
// The lanes that the `simd` modifier assumes where the loop names no number.
constexpr int64_t defaultLanes = 8;
// Each thread ends a dynamic loop by trying every counter, which is a cache miss for each.
constexpr uint64_t mostCounters = 8;
// With 1,024 threads in each, this many teams can number their threads in 32 bits.
constexpr uint64_t mostStridingTeams = 1 << 21;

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

/// Whether each thread of the team that `fn` emits meets the loop at most once.
bool runsOncePerTeam(FunctionLowering &fn, Op loop) {
  if (!around(fn).team || loop.parent() != around(fn).team->op)
    return false;
  llvm::SmallSetVector<Block, 8> reached;
  const auto reach = [&](Block next) { reached.insert(next); };
  loop.block().back().forEachSuccessor(reach);
  for (size_t i = 0; i < reached.size() && reached.size() < mostBlocksSearched; ++i)
    reached[i].back().forEachSuccessor(reach);
  return loop.block() == loop.block().region().entry() ||
         (reached.size() < mostBlocksSearched && !reached.contains(loop.block()));
}

/// Whether all of the team that `fn` emits has left the loop before any thread meets it again.
bool canUseCounters(FunctionLowering &fn, Op loop) {
  return around(fn).team && !loop.parent().has(Trait::LoopWrapper) &&
         (!NowaitClause(loop) || runsOncePerTeam(fn, loop));
}

/// The first of `count` counters that are zero when the team starts the loop. A loop that runs
/// again has two sets, and clears each while it uses the other.
llvm::Value *freshCounters(FunctionLowering &fn, Op loop, uint64_t count, Worker thread) {
  if (runsOncePerTeam(fn, loop))
    return around(fn).team->sharedCounters(count);
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *both = around(fn).team->sharedCounters(2 * count);
  llvm::Value *turn = fn.slot(b.getInt64Ty(), "turn");
  llvm::IRBuilder<>(fn.entry()->getTerminator()).CreateStore(b.getInt64(0), turn);
  llvm::Value *now = b.CreateLoad(b.getInt64Ty(), turn), *next = b.CreateXor(now, count);
  b.CreateStore(next, turn);
  llvm::Value *cleared = b.CreateAdd(next, b.CreateURem(thread.number, b.getInt64(count)));
  b.CreateStore(b.getInt64(0), counterAt(b, both, cleared))->setAtomic(relaxedOrder);
  return counterAt(b, both, now);
}

/// Takes numbers from the counter, and runs `body` for each, until none is left.
void drain(FunctionLowering &fn, llvm::Value *counter, Range numbers,
           llvm::function_ref<void(llvm::Value *)> body) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *count = sizeOf(b, numbers), *taken = nullptr;
  const auto takeNext = [&] {
    taken = b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, counter, b.getInt64(1), {}, relaxedOrder);
    return b.CreateICmpULT(taken, count);
  };
  fn.emitWhile(takeNext, [&] { body(b.CreateNUWAdd(numbers.begin, taken)); });
}

// A single counter would cost a cache miss for each chunk. So where the order is free, the chunks
// are cut into blocks with a counter each. A thread drains its own block, then helps with the rest.
void shareDynamically(FunctionLowering &fn, Op op, Range range, llvm::Value *size, bool monotonic,
                      ChunkBody body) {
  llvm::IRBuilder<> &b = fn.b;
  const Worker thread = platformOf(fn).worker(fn, Level::Team);
  const Range chunks{b.getInt64(0), divideRoundingUp(b, sizeOf(b, range), size)};
  const auto runChunk = [&](llvm::Value *number) { body(chunkAt(b, range, number, size)); };
  if (monotonic)
    return drain(fn, freshCounters(fn, op, 1, thread), chunks, runChunk);
  llvm::Value *counters = freshCounters(fn, op, mostCounters, thread);
  llvm::Value *blocks = smaller(b, thread.count, b.getInt64(mostCounters));
  llvm::Value *end = b.CreateNUWAdd(thread.number, blocks);
  fn.emitFor(thread.number, end, b.getInt64(1), [&](llvm::Value *visit) {
    llvm::Value *block = b.CreateURem(visit, blocks);
    drain(fn, counterAt(b, counters, block), blockOf(fn, chunks, {block, blocks}), runChunk);
  });
}

// Each chunk is half of a fair share of what is left.
void shareGuided(FunctionLowering &fn, Op op, Range range, llvm::Value *least, ChunkBody body) {
  llvm::IRBuilder<> &b = fn.b;
  const Worker thread = platformOf(fn).worker(fn, Level::Team);
  llvm::Value *counter = freshCounters(fn, op, 1, thread), *all = sizeOf(b, range);
  llvm::Value *parts = b.CreateShl(thread.count, 1), *taken = nullptr;
  const auto anyLeft = [&] {
    taken = atomicLoad(b, b.getInt64Ty(), counter);
    return b.CreateICmpULT(taken, all);
  };
  fn.emitWhile(anyLeft, [&] {
    llvm::Value *left = b.CreateSub(all, taken);
    llvm::Value *size = larger(b, b.CreateUDiv(left, parts), least);
    llvm::Value *upTo = b.CreateAdd(taken, smaller(b, size, left));
    llvm::Value *won = b.CreateExtractValue(
        b.CreateAtomicCmpXchg(counter, taken, upTo, {}, relaxedOrder, relaxedOrder), 1);
    llvm::Value *begin = b.CreateAdd(range.begin, taken);
    body({begin, b.CreateSelect(won, b.CreateAdd(range.begin, upTo), b.getInt64(0))});
  });
}

Schedule runtimeKind(ScheduleClause clause, bool chunked, bool ordered, bool inOrder) {
  using enum llvm::omp::OMPScheduleType;
  // In the order of ScheduleKind.
  constexpr std::array bases{BaseStatic,        BaseStatic, BaseDynamicChunked,
                             BaseGuidedChunked, BaseAuto,   BaseRuntime};
  const bool isStatic = clause.schedule() <= ScheduleKind::Static;
  const Schedule base =
      isStatic && chunked ? BaseStaticChunked : bases[unsigned(clause.schedule())];
  if (ordered)
    return base | ModifierOrdered;
  if (inOrder || isStatic)
    return base | ModifierUnordered | ModifierMonotonic;
  // OMP_SCHEDULE may have a modifier of its own.
  const bool leftOpen = base == BaseRuntime && clause.scheduleModifier() == ScheduleModifier::None;
  return base | ModifierUnordered | (leftOpen ? None : ModifierNonmonotonic);
}

// libomp steals from a 64-bit range under a lock, and from a 32-bit range without. So it gets the
// chunks' numbers, and beyond 2^31 chunks each number stands for several in a row.
void stealByRuntime(FunctionLowering &fn, Op op, Range range, llvm::Value *chunk, ChunkBody body) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *count = sizeOf(b, range), *one = b.getInt64(1);
  llvm::Value *size =
      b.CreateMul(chunk, b.CreateAdd(b.CreateLShr(b.CreateUDiv(count, chunk), 31), one));
  // A team of one gets all the numbers at once.
  shareByRuntime(fn, op, {b.getInt64(0), divideRoundingUp(b, count, size)},
                 b.getInt32(uint32_t(stealing)), b.getInt32(1), [&](Range numbers) {
                   body({b.CreateAdd(range.begin, b.CreateMul(numbers.begin, size)),
                         chunkAt(b, range, b.CreateSub(numbers.end, one), size).end});
                 });
}

// With `schedule(runtime)` libomp takes the modifier from the environment too, whatever the loop
// says. So a schedule that could steal is passed as the `monotonic: dynamic` that it stands for.
void shareInOrderAsSet(FunctionLowering &fn, Op op, Range range, ChunkBody body) {
  constexpr uint32_t setToDynamic = 2, setToStealing = 102; // as `omp_sched_t`
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *setKind = fn.slot(b.getInt32Ty()), *setChunk = fn.slot(b.getInt32Ty());
  callRuntime(fn, "omp_get_schedule", {setKind, setChunk});
  llvm::Value *set = b.CreateLoad(b.getInt32Ty(), setKind);
  llvm::Value *maySteal = b.CreateOr(b.CreateICmpEQ(set, b.getInt32(setToDynamic)),
                                     b.CreateICmpEQ(set, b.getInt32(setToStealing)));
  shareByRuntime(fn, op, range,
                 b.CreateSelect(maySteal, b.getInt32(uint32_t(inOrderDynamic)),
                                b.getInt32(uint32_t(inOrderAsSet))),
                 b.CreateSExt(b.CreateLoad(b.getInt32Ty(), setChunk), b.getInt64Ty()), body);
}

/// The chunk size; null if none is given. `simd` rounds it up to whole vectors.
llvm::Value *chunkSize(FunctionLowering &fn, Op op, ScheduleClause clause) {
  const auto simd = wrappedBy(op).as<SimdOp>();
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

/// Round robin among at most 2^31 workers.
void takeTurns(FunctionLowering &fn, Range range, Worker worker, llvm::Value *size, Share body) {
  llvm::IRBuilder<> &b = fn.b;
  if (size != b.getInt64(1) || !body.strided)
    return shareRoundRobin(fn, range, worker, size, body.chunk);
  body.strided(range, {b.CreateTrunc(worker.number, b.getInt32Ty()),
                       b.CreateTrunc(worker.count, b.getInt32Ty())});
}

/// One loop in which all threads of all teams take turns.
void strideOverGrid(FunctionLowering &fn, Range range, Worker thread, llvm::Value *size,
                    Share body) {
  llvm::IRBuilder<> &b = fn.b;
  const Worker team = platformOf(fn).worker(fn, Level::League);
  llvm::Value *teams = smaller(b, team.count, b.getInt64(mostStridingTeams));
  fn.emitIf(b.CreateICmpULT(team.number, b.getInt64(mostStridingTeams)), [&] {
    llvm::Value *number = b.CreateNUWAdd(b.CreateNUWMul(team.number, thread.count), thread.number);
    takeTurns(fn, range, {number, b.CreateNUWMul(teams, thread.count)}, size, body);
  });
}

/// Shares the range as `dist_schedule` says, or else in blocks.
void cutForTeams(FunctionLowering &fn, Op op, Range range, Share body) {
  const auto clause = fn.take<DistScheduleClause>(op);
  const Worker team = platformOf(fn).worker(fn, Level::League);
  if (clause.distChunk())
    takeTurns(fn, range, team, positiveSize(fn, clause.distChunk()), body);
  else
    body.chunk(blockOf(fn, range, team));
}

} // namespace

Range blockOf(FunctionLowering &fn, Range range, Worker worker) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *count = sizeOf(b, range);
  llvm::Value *size = b.CreateUDiv(count, worker.count);
  llvm::Value *withExtra = b.CreateURem(count, worker.count);
  llvm::Value *before = b.CreateNUWMul(worker.number, size);
  llvm::Value *begin =
      b.CreateNUWAdd(b.CreateNUWAdd(range.begin, before), smaller(b, worker.number, withExtra));
  llvm::Value *extra = b.CreateZExt(b.CreateICmpULT(worker.number, withExtra), b.getInt64Ty());
  return {begin, b.CreateNUWAdd(b.CreateNUWAdd(begin, size), extra)};
}

void shareRoundRobin(FunctionLowering &fn, Range range, Worker worker, llvm::Value *size,
                     ChunkBody body) {
  fn.emitFor(worker.number, divideRoundingUp(fn.b, sizeOf(fn.b, range), size), worker.count,
             [&](llvm::Value *number) { body(chunkAt(fn.b, range, number, size)); });
}

void shareByRuntime(FunctionLowering &fn, Op op, Range range, llvm::Value *kind, llvm::Value *chunk,
                    ChunkBody body) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *type = chunk->getType();
  constexpr RuntimeFunction inits[] = {"__kmpc_dispatch_init_4u", "__kmpc_dispatch_init_8u"};
  constexpr RuntimeFunction nexts[] = {"__kmpc_dispatch_next_4u", "__kmpc_dispatch_next_8u"};
  const bool isWide = !type->isIntegerTy(32);
  llvm::Value *one = llvm::ConstantInt::get(type, 1);
  llvm::Value *count = b.CreateTrunc(sizeOf(b, range), type);
  llvm::Value *isLast = fn.slot(b.getInt32Ty()), *first = fn.slot(type), *last = fn.slot(type);
  llvm::Value *stride = fn.slot(type);
  const auto next = [&] {
    return b.CreateIsNotNull(callRuntimeAt(fn, callerAt(fn, op, Purpose::Loop), nexts[isWide],
                                           {isLast, first, last, stride}));
  };
  const auto read = [&](llvm::Value *bound) {
    return b.CreateAdd(range.begin, b.CreateZExt(b.CreateLoad(type, bound), b.getInt64Ty()));
  };
  emitAllOrNone(fn, op);
  // Inclusive unsigned bounds from zero cannot say "nothing", so an empty loop is skipped.
  fn.emitIf(b.CreateIsNotNull(count), [&] {
    callRuntimeAt(fn, callerAt(fn, op, Purpose::Loop), inits[isWide],
                  {kind, llvm::ConstantInt::get(type, 0), b.CreateSub(count, one), one, chunk});
    // The runtime frees a loop's buffer only once every thread has been told that it is over.
    around(fn).cleanups.emplace_back([&] { fn.emitWhile(next, [] {}); });
    fn.emitWhile(next, [&] { body({read(first), b.CreateAdd(read(last), b.getInt64(1))}); });
    around(fn).cleanups.pop_back();
  });
}

void Platform::dispatch(FunctionLowering &fn, Op loop, Range range, Schedule kind,
                        llvm::Value *chunk, ChunkBody body) {
  if (kind == stealing && !fn.module.options.runtimeSchedules)
    stealByRuntime(fn, loop, range, chunk, body);
  else if (kind == inOrderAsSet)
    shareInOrderAsSet(fn, loop, range, body);
  else
    shareByRuntime(fn, loop, range, fn.b.getInt32(uint32_t(kind)), chunk, body);
}

void shareAmongThreads(FunctionLowering &fn, Op op, Range range, bool inOrder, Share body) {
  Platform &platform = platformOf(fn);
  const auto clause = fn.take<ScheduleClause>(op);
  const ScheduleKind kind = clause.schedule();
  const bool ordered = OrderedClause(op) && !OrderedClause(op).orderedLoops();
  const bool isStatic = isLeftToDavit(clause) || kind == ScheduleKind::Static;
  llvm::Value *chunk = chunkSize(fn, op, clause);
  if (platform.interleavesIterations() && isLeftToDavit(clause))
    chunk = fn.b.getInt64(1);

  inOrder |= clause.scheduleModifier() == ScheduleModifier::Monotonic;
  const bool needsRuntime =
      ordered || kind == ScheduleKind::Runtime || platform.dispatchesEveryLoop(fn.module.options);
  const bool counts = !isStatic && !needsRuntime && canUseCounters(fn, op);
  if (counts && kind == ScheduleKind::Dynamic)
    shareDynamically(fn, op, range, chunk, inOrder, body.chunk);
  else if (counts)
    shareGuided(fn, op, range, chunk, body.chunk);
  else if (needsRuntime || !isStatic)
    platform.dispatch(fn, op, range, runtimeKind(clause, chunk, ordered, inOrder),
                      chunk ? chunk : fn.b.getInt64(1), body.chunk);
  else if (chunk)
    takeTurns(fn, range, platform.worker(fn, Level::Team), chunk, body);
  else
    body.chunk(blockOf(fn, range, platform.worker(fn, Level::Team)));
}

void shareAmongTeams(FunctionLowering &fn, Op op, Range range, Share body) {
  Platform &platform = platformOf(fn);
  if (DistScheduleClause(op) || !platform.interleavesIterations())
    return cutForTeams(fn, op, range, body);
  takeTurns(fn, range, platform.worker(fn, Level::League), fn.b.getInt64(1), body);
}

// Without `dist_schedule` the teams' chunks are Davit's to choose. For a static schedule on a GPU,
// each holds one chunk for every thread.
void shareAmongAll(FunctionLowering &fn, DistributeOp teams, WsloopOp threads, Range range,
                   bool inOrder, Share body) {
  Platform &platform = platformOf(fn);
  const ScheduleClause clause(threads);
  const bool isStatic = isLeftToDavit(clause) || clause.schedule() == ScheduleKind::Static;
  const auto inTeam = [&](Range share) { shareAmongThreads(fn, threads, share, inOrder, body); };
  if (!platform.interleavesIterations() || DistScheduleClause(teams) || !isStatic ||
      OrderedClause(threads))
    return cutForTeams(fn, teams, range, {inTeam});
  llvm::Value *chunk = chunkSize(fn, threads, fn.take<ScheduleClause>(threads));
  strideOverGrid(fn, range, platform.worker(fn, Level::Team), chunk ? chunk : fn.b.getInt64(1),
                 body);
}

void spreadAmongAll(FunctionLowering &fn, Op teams, Worker thread, Range range, Share body) {
  llvm::Value *one = fn.b.getInt64(1);
  const auto inTeam = [&](Range share) { takeTurns(fn, share, thread, one, body); };
  if (DistScheduleClause(teams))
    cutForTeams(fn, teams, range, {inTeam});
  else
    strideOverGrid(fn, range, thread, one, body);
}

} // namespace davit
