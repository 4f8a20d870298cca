// What OpenMP demands of one construct: the shape of its body, and the values and combinations of
// its clauses. Where a construct may stand is the business of analysis/Nesting.

#include "ir/Limits.h"
#include "ir/TypeRules.h"
#include "ir/verify/OpCheck.h"

#include <llvm/ADT/DenseMap.h>

namespace davit::verifier {
namespace {

// Clauses.

void requirePositive(OpCheck &check, Value value, llvm::StringRef what) {
  check.require(value.integer().value_or(1) > 0, what + " must be positive");
}

void forbidBoth(OpCheck &check, bool both, llvm::StringRef first, llvm::StringRef second) {
  check.require(!both, "'" + first + "' and '" + second + "' exclude each other");
}

void checkCopiers(OpCheck &check, List<Symbol> copiers) {
  const Module &module = check.op.module();
  for (const Symbol symbol : copiers) {
    const Op copier = module.lookup(symbol);
    check.require(!copier.as<PrivateOp>().byValue(),
                  "'@" + symbol.str() + "' is 'by_value', so it cannot copy into a variable");
    if (const auto function = copier.as<FuncOp>())
      check.require(function.type() ==
                        module.functionType({}, {module.pointerType(), module.pointerType()}),
                    "'@" + symbol.str() + "' must have type (ptr, ptr) to copy a variable");
  }
}

void checkReduction(OpCheck &check) {
  const Op op = check.op;
  const ReductionClause reduction(op);
  check.require(!reduction.reductionVars().empty(), "'reduction' needs a variable");
  if (reduction.reductionModifier() == ReductionModifier::Inscan) {
    check.require(op.is<WsloopOp>() || op.is<SimdOp>(),
                  "only 'omp.wsloop' and 'omp.simd' take an 'inscan' reduction");
    forbidBoth(check, bool(ScheduleClause(op)), "inscan", "schedule");
    forbidBoth(check, bool(OrderedClause(op)), "inscan", "ordered");
  } else if (reduction.reductionModifier() == ReductionModifier::Task) {
    check.require(op.is<ParallelOp>() || op.is<WsloopOp>() || op.is<SectionsOp>() ||
                      op.is<ScopeOp>(),
                  "only parallel and worksharing constructs take a 'task' reduction");
    forbidBoth(check, bool(NowaitClause(op)), "reduction(task)", "nowait");
  }
}

void checkSchedule(OpCheck &check) {
  const ScheduleClause schedule(check.op);
  requirePositive(check, schedule.chunk(), "a chunk size");
  check.require(!schedule.chunk() || (schedule.schedule() != ScheduleKind::Auto &&
                                      schedule.schedule() != ScheduleKind::Runtime),
                "the schedules 'auto' and 'runtime' take no chunk size");
  forbidBoth(check,
             schedule.scheduleModifier() == ScheduleModifier::Nonmonotonic &&
                 OrderedClause(check.op),
             "nonmonotonic", "ordered");
}

void checkNumTeams(OpCheck &check) {
  const NumTeamsClause teams(check.op);
  requirePositive(check, teams.numTeams(), "'num_teams'");
  requirePositive(check, teams.numTeamsLower(), "the 'min' of 'num_teams'");
  check.require(teams.numTeamsLower().integer().value_or(INT64_MIN) <=
                    teams.numTeams().integer().value_or(INT64_MAX),
                "the 'min' of 'num_teams' exceeds its upper bound");
}

// The low bits are uncontended, contended, nonspeculative and speculative. A runtime may have more.
void checkHint(OpCheck &check) {
  const uint64_t hint = HintClause(check.op).hint();
  check.require(hint <= INT32_MAX && (hint & 3) != 3 && (hint & 12) != 12,
                "a hint has 31 bits, with at most one of 1 and 2 and one of 4 and 8");
  if (const auto critical = check.op.as<CriticalOp>())
    check.require(bool(critical.lockName()), "'omp.critical' needs a name to take a hint");
}

void checkMemoryOrder(OpCheck &check) {
  const Op op = check.op;
  const MemoryOrder order = MemoryOrderClause(op).memoryOrder();
  if (op.is<AtomicReadOp>())
    check.require(order != MemoryOrder::Release, "'omp.atomic.read' cannot release");
  if (op.is<AtomicWriteOp>())
    check.require(order != MemoryOrder::Acquire, "'omp.atomic.write' cannot acquire");
  if (const auto flush = op.as<FlushOp>()) {
    check.require(order != MemoryOrder::Relaxed, "'omp.flush' cannot be relaxed");
    check.require(flush.variables().empty(),
                  "'omp.flush' takes a list or a memory order, not both");
  }
}

void checkClause(OpCheck &check, ClauseCode code) {
  const Op op = check.op;
  switch (code) {
  case ClauseCode::Lastprivate:
    return checkCopiers(check, LastprivateClause(op).lastprivateSyms());
  case ClauseCode::Copyin:
    return checkCopiers(check, CopyinClause(op).copyinSyms());
  case ClauseCode::Copyprivate:
    forbidBoth(check, bool(NowaitClause(op)), "copyprivate", "nowait");
    return checkCopiers(check, CopyprivateClause(op).copyprivateSyms());
  case ClauseCode::Linear:
    for (const Type type : LinearClause(op).linearTypes())
      if (!type.is(Type::Integer) && !type.is(Type::Pointer))
        check.error("a 'linear' variable is an integer or a pointer, not " + type.str());
    return forbidBoth(check, OrderedClause(op).orderedLoops() != 0, "linear", "ordered(n)");
  case ClauseCode::Reduction:
    return checkReduction(check);
  case ClauseCode::Allocate:
    for (const int64_t bytes : AllocateClause(op).allocateAligns())
      check.requireAlignment(bytes ? bytes : 1);
    return;
  case ClauseCode::Aligned:
    for (const int64_t bytes : AlignedClause(op).alignments())
      check.requireAlignment(bytes);
    return;
  case ClauseCode::NumThreads:
    return requirePositive(check, NumThreadsClause(op).numThreads(), "'num_threads'");
  case ClauseCode::NumTeams:
    return checkNumTeams(check);
  case ClauseCode::ThreadLimit:
    return requirePositive(check, ThreadLimitClause(op).threadLimit(), "'thread_limit'");
  case ClauseCode::Schedule:
    return checkSchedule(check);
  case ClauseCode::DistSchedule:
    return requirePositive(check, DistScheduleClause(op).distChunk(), "a chunk size");
  case ClauseCode::Order:
    forbidBoth(check, bool(OrderedClause(op)), "order", "ordered");
    return forbidBoth(check, bool(SafelenClause(op)), "order", "safelen");
  case ClauseCode::Safelen:
    return check.require(SimdlenClause(op).simdlen() <= SafelenClause(op).safelen(),
                         "'simdlen' cannot exceed 'safelen'");
  case ClauseCode::Priority:
    return check.require(PriorityClause(op).priority().integer().value_or(0) >= 0,
                         "'priority' cannot be negative");
  case ClauseCode::Detach:
    return forbidBoth(check, bool(MergeableClause(op)), "detach", "mergeable");
  case ClauseCode::Grainsize:
    forbidBoth(check, bool(NumTasksClause(op)), "grainsize", "num_tasks");
    return requirePositive(check, GrainsizeClause(op).grainsize(), "'grainsize'");
  case ClauseCode::NumTasks:
    return requirePositive(check, NumTasksClause(op).numTasks(), "'num_tasks'");
  case ClauseCode::Nogroup:
    return forbidBoth(check, bool(ReductionClause(op)), "nogroup", "reduction");
  case ClauseCode::Hint:
    return checkHint(check);
  case ClauseCode::MemoryOrder:
    return checkMemoryOrder(check);
  case ClauseCode::Fail:
    return check.require(FailClause(op).failOrder() != MemoryOrder::Release &&
                             FailClause(op).failOrder() != MemoryOrder::AcqRel,
                         "a comparison that fails cannot release");
  default:
    return;
  }
}

/// At most one clause may write a variable back at the end of the construct.
void checkDataSharing(OpCheck &check) {
  const Op op = check.op;
  const std::pair<List<Value>, llvm::StringRef> writers[] = {
      {LastprivateClause(op).lastprivateVars(), "lastprivate"},
      {LinearClause(op).linearVars(), "linear"},
      {ReductionClause(op).reductionVars(), "reduction"},
      {TaskReductionClause(op).taskReductionVars(), "task_reduction"},
      {InReductionClause(op).inReductionVars(), "in_reduction"}};
  llvm::SmallDenseMap<uint32_t, llvm::StringRef, 8> clauses; // by variable
  for (const auto &[variables, keyword] : writers)
    for (const Value variable : variables)
      if (auto [first, isNew] = clauses.try_emplace(variable.id(), keyword); !isNew)
        return check.error("a variable in '" + first->second + "' cannot be in '" + keyword +
                           "' again");
  for (const Value variable : PrivateClause(op).privateVars())
    clauses.try_emplace(variable.id(), "private");
  for (const Value variable : AllocateClause(op).allocateVars())
    if (!clauses.contains(variable.id()))
      check.warning(
          "'allocate' has no effect on a variable that this construct does not privatize");
}

// Constructs.

void checkLoopNest(OpCheck &check, LoopNestOp nest) {
  const size_t loops = nest.lowerBounds().size(), tiles = nest.tileSizes().size();
  check.require(loops != 0 && loops <= limits::loopsInNest,
                "a nest has from 1 to " + llvm::Twine(limits::loopsInNest) + " loops");
  for (const Value step : nest.steps())
    check.require(step.integer() != 0, "a loop's step cannot be zero");
  for (const Value size : nest.tileSizes())
    requirePositive(check, size, "a tile size");
  check.require(tiles <= loops, "'tile' has more sizes than the nest has loops");
  check.require(uint64_t(nest.collapse()) <= loops + tiles,
                "'collapse' exceeds the number of loops");
  check.require(!nest.unrollFactor() || nest.unroll() == UnrollKind::Partial,
                "only 'unroll(partial)' takes a factor");
}

bool mayWrap(Op outer, Op inner) {
  if (inner.is<SimdOp>())
    return outer.is<DistributeOp>() || outer.is<WsloopOp>() || outer.is<TaskloopOp>();
  return inner.is<WsloopOp>() && outer.is<DistributeOp>();
}

void checkOrderedLoops(OpCheck &check, WsloopOp loop, Op inner) {
  forbidBoth(check, loop.parent().is<DistributeOp>(), "ordered", "omp.distribute");
  const auto nest = (inner.is<SimdOp>() ? inner.region(0).entry().front() : inner).as<LoopNestOp>();
  if (!nest || loop.orderedLoops() == 0)
    return;
  const auto loops = int64_t(nest.lowerBounds().size());
  forbidBoth(check, inner.is<SimdOp>(), "ordered(n)", "omp.simd");
  forbidBoth(check, !nest.tileSizes().empty(), "ordered(n)", "tile");
  check.require(loop.orderedLoops() <= loops, "'ordered' counts more loops than the nest has");
  check.require(loop.orderedLoops() >= (nest.collapse() ? nest.collapse() : loops),
                "'ordered' counts fewer loops than are collapsed");
}

void checkWrapper(OpCheck &check) {
  const Block body = check.op.region(0).entry();
  const Op inner = body.front();
  if (body.next() || !inner.next().is<YieldOp>() ||
      !(inner.is<LoopNestOp>() || inner.has(Trait::LoopWrapper)))
    return check.error("the body of " + check.name() +
                       " must be one 'omp.loop_nest' or one further wrapper");
  if (!inner.is<LoopNestOp>() && !mayWrap(check.op, inner))
    return check.error(check.name() + " and '" + inner.mnemonic() + "' do not form a composite");
  if (const auto loop = check.op.as<WsloopOp>(); loop.ordered())
    checkOrderedLoops(check, loop, inner);
}

void checkSections(OpCheck &check) {
  const Block body = check.op.region(0).entry();
  const auto belongs = [](Op op) { return op.is<SectionOp>() || op.is<YieldOp>(); };
  check.require(!body.next() && llvm::all_of(body.ops(), belongs),
                "the body of 'omp.sections' holds only 'omp.section' ops");
}

void checkTaskwait(OpCheck &check, TaskwaitOp wait) {
  check.require(!wait.nowait() || !wait.dependVars().empty(),
                "'nowait' on 'omp.taskwait' needs 'depend'");
  check.require(!llvm::is_contained(wait.dependKinds(), DependKind::Mutexinoutset),
                "'omp.taskwait' cannot depend on 'mutexinoutset'");
}

void checkDepobj(OpCheck &check, DepobjOp depobj) {
  check.require(!depobj.address() || depobj.kind() != DependKind::None,
                "a new dependence needs a kind");
  check.require(depobj.kind() != DependKind::Depobj, "a depend object cannot hold another");
}

} // namespace

void checkOpenMPOp(OpCheck &check) {
  const Op op = check.op;
  if (const auto nest = op.as<LoopNestOp>())
    return checkLoopNest(check, nest);
  if (const auto copy = op.as<ThreadprivateOp>())
    return check.require(!op.module().lookup(copy.variable().symbol()).is<FuncOp>(),
                         "a function cannot be threadprivate");
  if (!op.has(Trait::Construct))
    return;
  for (const ClauseInfo &clause : op.info().clauses)
    if (op.isPresent(clause))
      checkClause(check, clause.code);
  checkDataSharing(check);
  if (op.has(Trait::LoopWrapper))
    return checkWrapper(check);

  switch (op.code()) {
  case OpCode::Sections:
    return checkSections(check);
  case OpCode::Section:
    return check.require(op.parent().is<SectionsOp>(),
                         "'omp.section' must stand directly in 'omp.sections'");
  case OpCode::Scan:
    return check.require(bool(InclusiveClause(op)) != bool(ExclusiveClause(op)),
                         "'omp.scan' takes either 'inclusive' or 'exclusive'");
  case OpCode::Doacross:
    return check.require(op.as<DoacrossOp>().kind() != DoacrossKind::Sink ||
                             !op.as<DoacrossOp>().iteration().empty(),
                         "'sink' needs the iteration to wait for");
  case OpCode::Taskwait:
    return checkTaskwait(check, op.as<TaskwaitOp>());
  case OpCode::Depobj:
    return checkDepobj(check, op.as<DepobjOp>());
  case OpCode::AtomicCompare: {
    const Type type = op.as<AtomicCompareOp>().expected().type();
    const auto isScalar = [](Type part) { return isNumber(part) || part.is(Type::Pointer); };
    const bool isPair = type.is(Type::Struct) && type.size() == 2 && isScalar(type.member(0)) &&
                        isScalar(type.member(1));
    return check.require(isScalar(type) || isPair,
                         "'omp.atomic.compare' works on numbers and pointers, and pairs of them");
  }
  default:
    return;
  }
}

} // namespace davit::verifier
