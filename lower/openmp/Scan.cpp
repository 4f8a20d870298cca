#include "lower/openmp/Scan.h"

#include "analysis/Reductions.h"
#include "analysis/ScanPhases.h"
#include "ir/Queries.h"
#include "lower/openmp/Schedules.h"
#include "lower/openmp/Team.h"
#include "lower/scalar/Alignment.h"

namespace davit {

Scan::Scan(FunctionLowering &lowering, LoopNestOp loops, llvm::ArrayRef<DataSharing *> sharings)
    : fn(lowering), loop(loops) {
  for (const DataSharing *sharing :
       llvm::make_filter_range(sharings, std::mem_fn(&DataSharing::scans))) {
    for (const DataSharing::Variable &each : sharing->reductions()) {
      // In a composite, the inner wrapper's copy takes the place of the outer one's.
      auto *outer =
          llvm::find_if(variables, [&](const Variable &v) { return v.own == each.original; });
      const auto recipe = each.recipe.as<DeclareReductionOp>();
      if (outer == variables.end())
        outer = &variables.emplace_back(Variable{recipe, fn.type(recipe.type()), each.original});
      outer->own = each.copy.own;
      outer->storage = each.copy.storage;
      outer->argument = each.argument;
    }
  }
  for (const Block block : loop.body().blocks())
    for (const Op op : block.ops())
      directive = op.is<ScanOp>() ? op.as<ScanOp>() : directive;
  inclusive = !ExclusiveClause(directive);
}

Range Scan::emit(LoopNest &nest, const LoopNest::Hooks &hooks, Op worksharing) {
  if (!directive)
    fn.error(loop, "a loop with an 'inscan' reduction needs an 'omp.scan' in its body");
  Scan *outer = std::exchange(around(fn).scan, this);
  Range range = nest.iterations();
  if (!worksharing) {
    emitSerial(nest, hooks, range);
  } else if (const Worker thread = platformOf(fn).worker(fn, Level::Team); canRunPhasesApart()) {
    range = blockOf(fn, range, thread);
    emitTwoPasses(nest, hooks, worksharing, range);
  } else {
    llvm::Value *isPrimary = fn.b.CreateIsNull(thread.number);
    fn.emitIf(isPrimary, [&] { emitSerial(nest, hooks, range); });
    range.end = fn.b.CreateSelect(isPrimary, range.end, range.begin);
  }
  around(fn).scan = outer;
  return range;
}

/// Two passes need totals that are plain values, and phases that share nothing else. Each pass
/// emits the whole body, so only the innermost of nested scans gets two, or code would double.
bool Scan::canRunPhasesApart() {
  const auto isPlain = [](const Variable &v) {
    return !v.recipe.byRef() && v.recipe.cleanup().empty();
  };
  const auto isAnotherScan = [&](Op op) { return op.is<ScanOp>() && op != directive; };
  if (!directive || !platformOf(fn).canBufferScans() || !llvm::all_of(variables, isPlain) ||
      anyOpIn(loop, isAnotherScan) || TileClause(loop) ||
      (loop.collapse() && size_t(loop.collapse()) < loop.steps().size()))
    return false;
  prelude = findScanPrelude(loop, directive);
  return prelude.has_value();
}

llvm::Value *Scan::copyOf(const Variable &variable) {
  return variable.latest ? loadPointer(fn.b, variable.latest) : variable.own;
}

void Scan::reset() {
  for (const Variable &variable : variables) {
    destroyReduction(fn, variable.recipe, copyOf(variable));
    llvm::Value *own =
        initializeReduction(fn, variable.recipe, variable.original, variable.storage);
    if (variable.latest) {
      fn.b.CreateStore(own, variable.latest);
      fn.bind(variable.argument, own);
    }
  }
}

void Scan::feedOriginals() {
  for (const Variable &variable : variables)
    combineInto(fn, variable.recipe, variable.total ? variable.total : variable.original,
                copyOf(variable));
}

void Scan::readOriginals() {
  reset();
  for (const Variable &variable : variables) {
    combineInto(fn, variable.recipe, copyOf(variable), variable.original);
    if (variable.total)
      combineInto(fn, variable.recipe, copyOf(variable), variable.total);
  }
}

void Scan::emitSerial(LoopNest &nest, LoopNest::Hooks hooks, Range range) {
  const auto body = [&] {
    inclusive ? reset() : readOriginals();
    fn.lowerRegion(loop.body());
    if (!inclusive)
      feedOriginals();
  };
  hooks.body = body;
  for (Variable &variable : variables) {
    if (startsFromOriginal(fn.module.analysis, variable.recipe))
      variable.total = initializeReduction(fn, variable.recipe, variable.original);
    // If `init` yields its own memory, the scan makes another copy: the construct frees the first.
    if (variable.own == variable.storage)
      continue;
    variable.storage = slotForCopy(fn, variable.type, variable.argument);
    variable.latest =
        fn.slotWith(initializeReduction(fn, variable.recipe, variable.original, variable.storage));
  }
  nest.run(range, hooks);
  for (const Variable &variable : variables) {
    if (variable.latest)
      destroyReduction(fn, variable.recipe, copyOf(variable));
    if (variable.total) {
      combineInto(fn, variable.recipe, variable.original, variable.total);
      destroyReduction(fn, variable.recipe, variable.total);
    }
  }
}

void Scan::reachDirective(ScanOp op) {
  if (op != directive)
    return fn.error(op, "a loop has one 'omp.scan', directly in its body");
  if (prelude) {
    firstEnd = fn.b.GetInsertBlock();
    fn.continueIn(secondStart = fn.block("scan"));
  } else if (inclusive) {
    feedOriginals();
    readOriginals();
  } else {
    reset();
  }
}

void Scan::emitTwoPasses(LoopNest &nest, const LoopNest::Hooks &hooks, Op worksharing,
                         Range block) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *count = b.CreateAdd(b.CreateSub(block.end, block.begin), b.getInt64(1));
  for (Variable &variable : variables) {
    variable.total = initializeReduction(fn, variable.recipe, variable.original);
    variable.prefixes = allocateFrom(fn, loop, nullptr, variable.type, count);
  }
  const auto release = [&] {
    for (const Variable &variable : variables)
      deallocate(fn, loop, variable.prefixes);
  };
  around(fn).cleanups.emplace_back(release);
  emitPass(nest, hooks, block, /*feeding=*/true);
  addTotalsInTurn(worksharing);
  emitPass(nest, hooks, block, /*feeding=*/false);
  around(fn).cleanups.pop_back();
  release();
}

// After a thread's turn, its `total` is that of all the iterations before its block.
void Scan::addTotalsInTurn(Op worksharing) {
  llvm::IRBuilder<> &b = fn.b;
  const auto takeTurn = [&] {
    for (const Variable &variable : variables) {
      llvm::Value *earlier = b.CreateLoad(variable.type, variable.original);
      combineInto(fn, variable.recipe, variable.original, variable.total);
      b.CreateStore(earlier, variable.total);
    }
  };
  const Worker thread = platformOf(fn).worker(fn, Level::Team);
  fn.emitFor(thread.count, [&](llvm::Value *turn) {
    emitBarrier(fn, worksharing);
    fn.emitIf(b.CreateICmpEQ(turn, thread.number), takeTurn);
  });
}

void Scan::emitPass(LoopNest &nest, LoopNest::Hooks hooks, Range block, bool feeding) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *index = nullptr;
  const auto iteration = [&, outer = hooks.iteration](llvm::Value *number, Emit inside) {
    index = b.CreateSub(number, block.begin);
    outer(number, inside);
  };
  const auto prefixOf = [&](const Variable &variable) {
    return b.CreateInBoundsGEP(variable.type, variable.prefixes, index);
  };
  const auto feed = [&] {
    reset();
    emitPhase(inclusive ? Phase::First : Phase::Second);
    for (const Variable &variable : variables) {
      llvm::Value *before = b.CreateLoad(variable.type, variable.total);
      combineInto(fn, variable.recipe, variable.total, variable.own);
      llvm::Value *prefix = inclusive ? b.CreateLoad(variable.type, variable.total) : before;
      b.CreateStore(prefix, prefixOf(variable));
    }
  };
  const auto read = [&] {
    for (const Variable &variable : variables) {
      b.CreateStore(b.CreateLoad(variable.type, variable.total), variable.own);
      combineInto(fn, variable.recipe, variable.own, prefixOf(variable));
    }
    emitPhase(inclusive ? Phase::Second : Phase::First);
  };
  hooks.iteration = iteration;
  hooks.body = feeding ? Emit(feed) : Emit(read);
  nest.run(block, hooks);
}

// Emits the whole body, and then redirects a branch so that the other phase is skipped.
void Scan::emitPhase(Phase phase) {
  llvm::SmallVector<std::pair<Value, llvm::Value *>> repeated;
  for (const Op op : phase == Phase::Second ? llvm::ArrayRef(*prelude) : llvm::ArrayRef<Op>()) {
    fn.lower(op);
    if (op.result())
      repeated.emplace_back(op.result(), fn.value(op.result()));
  }
  llvm::BasicBlock *before = fn.b.GetInsertBlock(), *after = fn.block("phase.end");
  fn.continueIn(fn.block("phase"));
  firstEnd = nullptr;
  fn.lowerRegion(loop.body());
  fn.continueIn(after);
  for (auto [result, early] : repeated)
    if (llvm::Value *skipped = fn.value(result); skipped != early)
      skipped->replaceAllUsesWith(early);
  if (!firstEnd) // the directive cannot be reached
    return;
  if (phase == Phase::First)
    firstEnd->getTerminator()->setSuccessor(0, after);
  else
    before->getTerminator()->setSuccessor(0, secondStart);
}

void lowerOp(FunctionLowering &fn, ScanOp op) {
  fn.takeAll<InclusiveClause, ExclusiveClause>(op);
  if (around(fn).scan)
    around(fn).scan->reachDirective(op);
  else
    fn.error(op, "'omp.scan' must stand in a loop with an 'inscan' reduction");
}

} // namespace davit
