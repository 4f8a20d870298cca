// OpenMP's constructs. They keep their shape; what differs is the order of a region's arguments,
// and that Davit gives `linear` variables an argument too.
#include "ir/import/Readers.h"

#include "ir/Queries.h"
#include "ir/TypeRules.h"

namespace davit::importer {
namespace {

/// The arguments that the op's clauses bind, in MLIR's order.
llvm::SmallVector<Value> clauseArguments(Op op) {
  llvm::SmallVector<Value> arguments;
  for (const std::string_view name :
       {"hasDeviceAddr", "values", "inReductionVars", "maps", "privateVars", "reductionVars",
        "taskReductionVars", "useDeviceAddr", "useDevicePtr"})
    if (const std::optional<unsigned> field = op.info().findField(name))
      llvm::append_range(arguments, op.boundArguments(*field));
  return arguments;
}

/// MLIR says at each use whether a reduction is by reference; Davit says so once, in the recipe.
void checkByReference(OpReader &op, StringRef flagsName, StringRef recipesName) {
  const auto flags = op.take(flagsName).elements();
  const auto recipes = op.syntax.properties.peek(recipesName).elements();
  for (const auto [flag, name] : llvm::zip(flags, recipes)) {
    const auto recipe = op.module.lookup(op.symbol(name)).as<DeclareReductionOp>();
    if (recipe && recipe.byRef() != flag.flag())
      flag.fail("a reduction is by reference exactly if its type is a pointer");
  }
}

/// Marks a privatizer `by_value` if a construct gives it a value that is no pointer. For one
/// without regions, nothing else shows that.
void markByValuePrivatizers(OpReader &op, Op construct) {
  const PrivateClause clause(construct);
  for (const auto [name, variable] : llvm::zip(clause.privateSyms(), clause.privateVars())) {
    const auto recipe = op.module.lookup(name).as<PrivateOp>();
    if (recipe && !recipe.byValue() && !variable.type().is(Type::Pointer))
      edit(op.builder, recipe, [](auto &fields) { fields.byValue = true; });
  }
}

void readBody(OpReader &op, Op construct) {
  if (!op.hasRegions(1))
    return;
  const Block entry =
      op.builder.appendBlock(construct.region(0), regionArgumentTypes(construct, 0));
  const LinearClause linear(construct);
  for (const auto [variable, own] : llvm::zip(linear.linearVars(), linear.linearVarsArguments()))
    op.importer.scope.substitute(variable, own);
  // A section repeats the arguments of its `omp.sections`.
  const bool repeats =
      construct.is<SectionOp>() && !entryArguments(op.source, op.syntax.regions[0]).empty();
  op.importer.readRegion(op.syntax.regions[0], entry,
                         clauseArguments(repeats ? construct.parent() : construct));
  op.importer.scope.dropSubstitutions(linear.linearVars().size());
  if (construct.has(Trait::LoopWrapper))
    op.closeRegion(construct.region(0));
}

Op translateConstruct(OpReader &op) {
  checkByReference(op, "reduction_byref", "reduction_syms");
  checkByReference(op, "in_reduction_byref", "in_reduction_syms");
  checkByReference(op, "task_reduction_byref", "task_reduction_syms");
  const Op construct = op.translate();
  if (!construct)
    return {};
  markByValuePrivatizers(op, construct);
  readBody(op, construct);
  return construct;
}

void readConstruct(OpReader &op) { translateConstruct(op); }

void readWsloop(OpReader &op) {
  if (const Attr loops = op.take("ordered")) {
    op.set("ordered", true);
    op.set("orderedLoops", loops.integer());
  }
  translateConstruct(op);
}

// In MLIR an `aligned` operand is the address of the pointer variable; in Davit, the pointer.
void readSimd(OpReader &op) {
  const auto simd = translateConstruct(op).as<SimdOp>();
  if (op.failed() || simd.alignedVars().empty())
    return;
  SimdOperands fields = simd.operands();
  fields.alignedVars.clear();
  fields.alignments.clear();
  op.builder.setInsertionPointBefore(topOfComposite(simd));
  for (const auto [index, variable] : llvm::enumerate(simd.alignedVars())) {
    const Op owner = variable.block().region().owner();
    if (owner && owner.has(Trait::LoopWrapper))
      continue; // a private copy, which does not exist yet where the pointer could be loaded
    fields.alignedVars.push_back(op.builder.createLoad(op.module.pointerType(), variable));
    fields.alignments.push_back(simd.alignments().lookup(index));
  }
  op.builder.update(simd, fields.state());
  op.builder.setInsertionPointToEnd(simd.block());
}

void readCritical(OpReader &op) {
  const Attr name = op.take("name");
  if (name)
    op.set("lockName", op.module.name(name.symbol()));
  const auto critical = translateConstruct(op).as<CriticalOp>();
  if (name && critical)
    op.importer.references.criticals.push_back(critical);
}

// One op in MLIR may wait for several iterations, and becomes one `doacross` for each.
void readDoacross(OpReader &op) {
  const StringRef kind = op.require("doacross_depend_type").keywords().front();
  const size_t loops = op.require("doacross_num_loops").natural();
  if (kind == "dependsource") {
    op.builder.createDoacross(DoacrossKind::Source);
    return;
  }
  if (kind != "dependsink" || loops == 0 || op.operands.size() % loops != 0)
    return op.fail("expected a source, or sinks with one value for each loop");
  for (llvm::ArrayRef<Value> rest = op.operands; !rest.empty(); rest = rest.drop_front(loops))
    op.builder.createDoacross(DoacrossKind::Sink, rest.take_front(loops));
}

// MLIR may leave out the lower bound, and give an extent in place of the upper one.
void readMapBounds(OpReader &op) {
  const auto groups = op.segments(5);
  op.takeOperands();
  op.takeProperties();
  const llvm::ArrayRef<Value> given = groups[1].empty() ? groups[2] : groups[1];
  if (given.empty() || !given[0].type().is(Type::Integer))
    return op.fail("bounds need an integer upper bound or extent");
  const Type type = given[0].type();
  const Value lower = groups[0].empty() ? op.builder.integer(type, 0) : groups[0][0];
  op.set("lower", lower);
  if (groups[1].empty())
    op.set("upper", op.builder.createSub(op.builder.createAdd(lower, given[0]),
                                         op.builder.integer(type, 1)));
  op.create();
}

constexpr OpRule rules[] = {
    {"omp.terminator", OpCode::Yield, ""},
    {"omp.yield", OpCode::Yield},
    {"omp.parallel", OpCode::Parallel,
     "allocateVars allocators ifExpr numThreads privateVars reductionVars", readConstruct},
    {"omp.teams", OpCode::Teams,
     "allocateVars allocators ifExpr numTeamsLower numTeams privateVars reductionVars threadLimit",
     readConstruct},
    {"omp.sections", OpCode::Sections, "allocateVars allocators privateVars reductionVars",
     readConstruct},
    {"omp.section", OpCode::Section, "", readConstruct},
    {"omp.single", OpCode::Single, "allocateVars allocators copyprivateVars privateVars",
     readConstruct},
    {"omp.master", OpCode::Master, "", readConstruct},
    {"omp.masked", OpCode::Masked, "filter", readConstruct},

    {"omp.wsloop", OpCode::Wsloop,
     "allocateVars allocators linearVars linearSteps privateVars reductionVars chunk", readWsloop},
    {"omp.simd", OpCode::Simd,
     "alignedVars ifExpr linearVars linearSteps nontemporalVars privateVars reductionVars",
     readSimd},
    {"omp.distribute", OpCode::Distribute, "allocateVars allocators distChunk privateVars",
     readConstruct},
    {"omp.loop", OpCode::Loop, "privateVars reductionVars", readConstruct},
    {"omp.loop_nest", OpCode::LoopNest, "lowerBounds upperBounds steps", readLoopNest},
    {"omp.new_cli", OpCode::LoopNest, "", readLoopHandle},
    {"omp.canonical_loop", OpCode::LoopNest, "", readCanonicalLoop},
    {"omp.tile", OpCode::LoopNest, "", readTile},
    {"omp.unroll_heuristic", OpCode::LoopNest, "", readUnroll},
    {"omp.scan", OpCode::Scan, "inclusiveVars exclusiveVars"},
    {"omp.ordered.region", OpCode::Ordered, "", readConstruct},
    {"omp.ordered", OpCode::Doacross, "", readDoacross},

    {"omp.task", OpCode::Task,
     "allocateVars allocators dependVars finalExpr ifExpr inReductionVars priority privateVars "
     "event",
     readConstruct},
    {"omp.taskloop", OpCode::Taskloop,
     "allocateVars allocators finalExpr grainsize ifExpr inReductionVars numTasks priority "
     "privateVars reductionVars",
     readConstruct},
    {"omp.taskgroup", OpCode::Taskgroup, "allocateVars allocators taskReductionVars",
     readConstruct},
    {"omp.taskwait", OpCode::Taskwait, "dependVars"},
    {"omp.taskyield", OpCode::Taskyield, ""},

    {"omp.barrier", OpCode::Barrier, ""},
    {"omp.critical", OpCode::Critical, "", readCritical},
    {"omp.flush", OpCode::Flush, "variables"},
    {"omp.cancel", OpCode::Cancel, "ifExpr"},
    {"omp.cancellation_point", OpCode::CancellationPoint, ""},
    {"omp.atomic.read", OpCode::AtomicRead, "", readAtomicRead},
    {"omp.atomic.write", OpCode::AtomicWrite, "address value"},
    {"omp.atomic.update", OpCode::AtomicUpdate, "", readAtomicUpdate},
    {"omp.atomic.capture", OpCode::AtomicUpdate, "", readAtomicCapture},
    {"omp.threadprivate", OpCode::Threadprivate},

    {"omp.map.bounds", OpCode::MapBounds, "lower upper extent stride start", readMapBounds},
    {"omp.map.info", OpCode::MapInfo, "variable pointerAddress members bounds"},
    {"omp.declare_mapper.info", OpCode::DeclareMapperInfo, "maps"},
    // The operands of `is_device_ptr` bind no argument, so the isolated region cannot use them.
    {"omp.target", OpCode::Target,
     "allocateVars allocators dependVars device hasDeviceAddr values ifExpr inReductionVars - maps "
     "privateVars threadLimit",
     readConstruct},
    {"omp.target_data", OpCode::TargetData, "device ifExpr maps useDeviceAddr useDevicePtr",
     readConstruct},
    {"omp.target_enter_data", OpCode::TargetEnterData, "dependVars device ifExpr maps"},
    {"omp.target_exit_data", OpCode::TargetExitData, "dependVars device ifExpr maps"},
    {"omp.target_update", OpCode::TargetUpdate, "dependVars device ifExpr maps"},
};

} // namespace

std::span<const OpRule> openMpRules() { return rules; }

} // namespace davit::importer
