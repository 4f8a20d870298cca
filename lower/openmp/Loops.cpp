// Lowers loop wrappers, alone or stacked into a composite such as `distribute wsloop simd`.
//
// However many wrappers there are, there is one loop. The wrappers make their copies from the
// outside in and release them in reverse. Each schedule cuts the chunks of the one round it.

#include "lower/openmp/Loops.h"

#include "analysis/SpreadLoops.h"
#include "lower/openmp/Scan.h"
#include "lower/openmp/Schedules.h"
#include "lower/openmp/Simd.h"
#include "lower/openmp/Team.h"

namespace davit {
namespace {

/// Who shares the iterations of `omp.loop`.
Level bindingOf(FunctionLowering &fn, LoopOp op) {
  const Binding binding = fn.take<BindClause>(op).bind();
  if (sharesAmongTeams(op))
    return Level::League;
  const Op outer = binding == Binding::None ? enclosingConstruct(op) : Op();
  return binding == Binding::Parallel || outer.is<ParallelOp>() ? Level::Team : Level::Thread;
}

class Composite {
public:
  explicit Composite(FunctionLowering &lowering) : fn(lowering) {}

  void emitWrapper(Op op) {
    const Level level = takeRole(op);
    // The modifier `reproducible` needs no code, since static schedules always are.
    anyOrder |= fn.take<OrderClause>(op) || op.is<LoopOp>();
    DataSharing sharing(fn, op, level);
    sharing.fromCreator = fromCreator;
    if (!sharings.empty())
      sharing.countIterationsWith(*sharings.back());
    sharing.enter();
    emitInside(op, sharing);
    sharing.leave();
    if (op == amongThreads)
      emitClosingBarrier(fn, op, Purpose::ImplicitBarrier, cancelled);
  }

  void emitInside(Op wrapper, DataSharing &sharing) {
    sharings.push_back(&sharing);
    const Op inner = wrappedBy(wrapper);
    fn.handle(inner, [&] {
      if (auto nest = inner.as<LoopNestOp>())
        emitNest(nest);
      else
        emitWrapper(inner);
    });
  }

  std::optional<Range> taskRange;
  FromCreator fromCreator;
  /// Set for a loop that is spread; see `emitSpreadLoop`.
  std::optional<Worker> spreadThread;
  llvm::function_ref<void(Emit)> aroundSpread;

private:
  /// Notes what the wrapper does to the loop, and returns who shares its variables' originals.
  Level takeRole(Op op) {
    if (op.is<SimdOp>()) {
      simd = op.as<SimdOp>();
      const auto isOuterCopy = [&](Value variable) { return variable.block() == op.block(); };
      if (!LastprivateClause(op) && llvm::all_of(simd.reductionVars(), isOuterCopy))
        return Level::Thread;
      return amongTeams || taskRange ? Level::League : amongThreads ? Level::Team : Level::Thread;
    }
    const Level level = op.is<LoopOp>()     ? bindingOf(fn, op.as<LoopOp>())
                        : op.is<WsloopOp>() ? Level::Team
                                            : Level::League;
    if (level != Level::Thread)
      (level == Level::Team ? amongThreads : amongTeams) = op;
    return level;
  }

  bool anySharing(bool (DataSharing::*test)() const) const {
    return llvm::any_of(sharings, [&](const DataSharing *sharing) { return (sharing->*test)(); });
  }

  void emitNest(LoopNestOp op) {
    if ((amongThreads || spreadThread) && anySharing(&DataSharing::needsEntryBarrier))
      emitBarrier(fn, spreadThread ? amongTeams : amongThreads);
    LoopNest nest(fn, op);
    Lanes lanes(fn, simd, anyOrder,
                llvm::all_of(sharings, std::mem_fn(&DataSharing::copiesAreFlat)));
    const auto ordered = fn.take<OrderedClause>(amongThreads);
    const auto iteration = [&](llvm::Value *number, Emit inside) {
      for (DataSharing *sharing : sharings)
        sharing->beginIteration(number);
      inside();
      if (ordered && !ordered.orderedLoops())
        callRuntimeAt(fn, amongThreads, "__kmpc_dispatch_fini_8u");
    };
    const auto annotate = std::bind_front(&Lanes::annotate, &lanes);
    const LoopNest::Hooks hooks{iteration, {}, annotate};
    const auto runChunk = [&](Range share) {
      const Range chunk = widenIfAlone(share, nest);
      lanes.emitVersions([&] { nest.run(chunk, hooks); });
      copyOutAfter(chunk, nest);
    };
    const auto iterationAlone = [&](llvm::Value *number, Emit inside) {
      iteration(number, inside);
      copyOutAfter({number, fn.b.CreateNUWAdd(number, fn.b.getInt64(1))}, nest);
    };
    const auto runStrided = [&](Range range, Stride stride) {
      lanes.emitVersions([&] { nest.run(range, stride, {iterationAlone, {}, annotate}); });
    };
    Share body{runChunk};
    if (platformOf(fn).interleavesIterations() && !anySharing(&DataSharing::tracksStores))
      body.strided = runStrided;

    if (anySharing(&DataSharing::scans)) {
      copyOutAfter(Scan(fn, op, sharings).emit(nest, hooks, amongThreads), nest);
    } else if (spreadThread) {
      aroundSpread([&] { spreadAmongAll(fn, amongTeams, *spreadThread, nest.iterations(), body); });
    } else if (!amongThreads) {
      share(nest, body);
    } else {
      beginDoacross(fn, amongThreads, nest);
      cancelled = emitCancellable(fn, amongThreads, [&] { share(nest, body); });
      endDoacross(fn, amongThreads);
    }
  }

  void share(const LoopNest &nest, Share body) {
    const Range range = taskRange.value_or(nest.iterations());
    const bool inOrder = anySharing(&DataSharing::tracksStores) || OrderedClause(amongThreads);
    if (amongTeams && amongThreads)
      shareAmongAll(fn, amongTeams.as<DistributeOp>(), amongThreads.as<WsloopOp>(), range, inOrder,
                    body);
    else if (amongTeams)
      shareAmongTeams(fn, amongTeams, range, body);
    else if (amongThreads)
      shareAmongThreads(fn, amongThreads, range, inOrder, body);
    else
      body.chunk(range);
  }

  /// Where one thread must run all iterations, they go with the first chunk.
  Range widenIfAlone(Range chunk, const LoopNest &nest) {
    llvm::IRBuilder<> &b = fn.b;
    for (DataSharing *sharing : sharings) {
      llvm::Value *alone = amongThreads ? sharing->needsOneThread() : nullptr;
      if (!alone)
        continue;
      llvm::Value *isFirst = b.CreateAnd(b.CreateIsNull(chunk.begin), b.CreateIsNotNull(chunk.end));
      llvm::Value *end = b.CreateSelect(isFirst, nest.iterations().end, chunk.begin);
      return {chunk.begin, b.CreateSelect(alone, end, chunk.end)};
    }
    return chunk;
  }

  // Copies lastprivate values out right after the final iteration: with work stealing, this thread
  // may run an earlier chunk next and overwrite them.
  void copyOutAfter(Range chunk, const LoopNest &nest) {
    if (!anySharing(&DataSharing::hasLastValues))
      return;
    llvm::Value *ranAny = fn.b.CreateICmpULT(chunk.begin, chunk.end);
    fn.emitIf(fn.b.CreateAnd(ranAny, fn.b.CreateICmpEQ(chunk.end, nest.iterations().end)), [&] {
      for (DataSharing *sharing : llvm::reverse(sharings))
        sharing->copyOut();
    });
  }

  FunctionLowering &fn;
  Op amongTeams, amongThreads;
  SimdOp simd;
  llvm::SmallVector<DataSharing *, 3> sharings; // outermost first
  bool anyOrder = false, cancelled = false;
};

} // namespace

void emitTaskIterations(FunctionLowering &fn, TaskloopOp op, DataSharing &sharing, Range range,
                        FromCreator fromCreator) {
  Composite composite(fn);
  composite.fromCreator = std::move(fromCreator);
  composite.taskRange = range;
  composite.emitInside(op, sharing);
}

void emitSpreadLoop(FunctionLowering &fn, Op top, Worker thread,
                    llvm::function_ref<void(Emit)> around) {
  Composite composite(fn);
  composite.spreadThread = thread;
  composite.aroundSpread = around;
  composite.emitWrapper(top);
}

void lowerOp(FunctionLowering &fn, WsloopOp op) { Composite(fn).emitWrapper(op); }
void lowerOp(FunctionLowering &fn, SimdOp op) { Composite(fn).emitWrapper(op); }
void lowerOp(FunctionLowering &fn, DistributeOp op) { Composite(fn).emitWrapper(op); }
void lowerOp(FunctionLowering &fn, LoopOp op) { Composite(fn).emitWrapper(op); }

} // namespace davit
