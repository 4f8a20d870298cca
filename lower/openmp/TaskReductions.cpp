// A task may pass its copy on to the tasks that it makes, which then name the variable by that
// copy. The runtime knows a copy only by an address in its own block. For one that lies elsewhere,
// or is known by a key, a second taskgroup inside the first registers an alias: a reduction of its
// own, whose copies only point to the real ones.

#include "lower/openmp/TaskReductions.h"

#include "analysis/Constructs.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/Surroundings.h"
#include "lower/runtime/Helpers.h"
#include "lower/scalar/Alignment.h"

namespace davit {
namespace {

/// A thread's copy as the runtime holds it. The storage comes first, so that a task can pass its
/// copy on to its children: the runtime knows the variable by any address in its copies.
enum Member : uint8_t { Storage, Own, Original, Allocated, Previous };

/// Davit gives the runtime this record as the original. The runtime only passes it to `initialize`.
enum Context : uint8_t { Variable, Mold, Allocator, LatestCopy, Group, Key, ContextWords };

/// libomp's `kmp_taskred_input_t`. The only flag says that a copy is made when it is first needed.
struct Input {
  llvm::Value *key, *context, *size, *initialize, *destroy, *combine, *isLazy;
};
constexpr uint64_t inputWords = 7;

RecordRef copyAt(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *address) {
  llvm::Type *pointer = fn.b.getPtrTy(), *storage = fn.type(recipe.type());
  return {fn.b, llvm::StructType::get(storage, pointer, pointer, pointer, pointer), address};
}

llvm::Type *contextType(llvm::IRBuilderBase &b) {
  return llvm::ArrayType::get(b.getPtrTy(), ContextWords);
}

llvm::Type *inputType(llvm::IRBuilderBase &b) {
  return llvm::ArrayType::get(b.getInt64Ty(), inputWords);
}

void store(llvm::IRBuilderBase &b, const Input &input, llvm::Value *inputs, llvm::Value *index) {
  const RecordRef words{b, inputType(b), b.CreateGEP(inputType(b), inputs, index)};
  words.fill({input.key, input.context, input.size, input.initialize, input.destroy, input.combine,
              input.isLazy});
}

llvm::Value *registerInputs(FunctionLowering &fn, Op op, llvm::Value *count, llvm::Value *inputs) {
  return callRuntime(fn, "__kmpc_taskred_init",
                     {globalThreadId(fn, op), fn.b.CreateTrunc(count, fn.b.getInt32Ty()), inputs});
}

/// What `compute` gives, or null if `address` is. A null variable is an absent argument, which
/// takes part in no reduction.
llvm::Value *unlessNull(FunctionLowering &fn, llvm::Value *address,
                        llvm::function_ref<llvm::Value *()> compute) {
  return fn.valueIf(fn.b.CreateIsNotNull(address), compute, nullPointer(fn.b));
}

/// The running thread's copy in `group`, or if that is null in the innermost group that has one.
llvm::Value *findCopy(FunctionLowering &fn, Op op, llvm::Value *group, llvm::Value *key) {
  return callRuntime(fn, "__kmpc_task_reduction_get_th_data", {globalThreadId(fn, op), group, key});
}

Input describe(FunctionLowering &fn, Op op, const TaskReduction &target) {
  const DeclareReductionOp recipe = target.recipe;
  refuseCopyOnStack(fn, op, recipe.init());
  const RecordRef shared = fn.recordSlot(contextType(fn.b));
  shared.store(Variable, target.original);
  shared.store(Mold, target.mold ? target.mold : target.original);
  shared.store(LatestCopy, nullPointer(fn.b));
  if (target.allocator)
    shared.store(Allocator, target.allocator);
  // Storage that needs more than the runtime's alignment follows the record, with room to move.
  const llvm::Align align = copyAlignment(fn.module, fn.type(recipe.type()), target.operand);
  const uint64_t recordSize = fn.module.sizeOf(copyAt(fn, recipe, nullptr).type);
  const uint64_t extra = align > heapAlignment ? fn.sizeOf(recipe.type()) + align.value() : 0;

  const auto initialize = [&](FunctionLowering &in, llvm::Argument *given) {
    const RecordRef copy = copyAt(in, recipe, &given[0]), context{in.b, shared.type, &given[1]};
    llvm::Value *storage = copy.address, *original = context.load(Variable);
    if (target.allocator) {
      llvm::Value *allocator = in.b.CreateLoad(in.b.getInt64Ty(), context.at(Allocator));
      storage = allocateFrom(in, op, allocator, in.type(recipe.type()), nullptr,
                             std::max(target.align, align.value()));
      copy.store(Allocated, storage);
    } else if (extra) {
      storage = alignUp(in.b, in.b.CreatePtrAdd(storage, in.b.getInt64(recordSize)), align);
    }
    copy.store(Own, initializeReduction(in, recipe, context.load(Mold), storage));
    copy.store(Original, original);
    // One thread makes all the copies, so they can be chained without a lock.
    copy.store(Previous, context.load(LatestCopy));
    context.store(LatestCopy, copy.address);
  };
  const auto destroy = [&](FunctionLowering &in, llvm::Argument *given) {
    const RecordRef copy = copyAt(in, recipe, &given[0]);
    destroyReduction(in, recipe, copy.load(Own));
    if (target.allocator)
      deallocate(in, op, copy.load(Allocated), in.type(recipe.type()));
  };
  const auto combine = [&](FunctionLowering &in, llvm::Argument *given) {
    const RecordRef copy = copyAt(in, recipe, &given[1]);
    combineInto(in, recipe, copy.load(Original), copy.load(Own));
  };
  return {keyOf(fn, recipe, target.original),
          shared.address,
          fn.b.getInt64(recordSize + extra),
          emitProcedure(fn, op, "reduction_init", 2, initialize),
          emitProcedure(fn, op, "reduction_cleanup", 1, destroy),
          emitProcedure(fn, op, "reduction_combine", 2, combine),
          fn.b.getInt64(0)};
}

/// Describes the alias for the original's key. Those for the copies differ only in their keys.
Input describeAlias(FunctionLowering &fn, Op op, DeclareReductionOp recipe, const Input &real) {
  const auto initialize = [&](FunctionLowering &in, llvm::Argument *given) {
    const RecordRef context{in.b, contextType(in.b), &given[1]};
    llvm::Value *copy = findCopy(in, op, context.load(Group), context.load(Key));
    copyAt(in, recipe, &given[0]).store(Own, copyAt(in, recipe, copy).load(Own));
  };
  return {real.key,
          real.context,
          real.size,
          emitProcedure(fn, op, "alias_init", 2, initialize),
          nullPointer(fn.b),
          emitProcedure(fn, op, "alias_combine", 2, [](FunctionLowering &, llvm::Argument *) {}),
          fn.b.getInt64(1)};
}

bool liesElsewhere(const TaskReduction &target) {
  return target.allocator || !target.recipe.key().empty();
}

/// The originals' keys come first, since the runtime searches in order and most tasks use those.
void registerAliases(FunctionLowering &fn, Op op, llvm::ArrayRef<TaskReduction> targets,
                     llvm::ArrayRef<Input> inputs, llvm::Value *group, llvm::Value *threads) {
  llvm::IRBuilder<> &b = fn.b;
  const size_t variables = llvm::count_if(targets, liesElsewhere);
  llvm::Value *count = b.CreateMul(b.CreateAdd(threads, b.getInt64(1)), b.getInt64(variables));
  llvm::Value *aliases = allocateFrom(fn, op, nullptr, inputType(b), count);
  llvm::Value *cursor = fn.slot(b.getPtrTy()), *stride = b.getInt64(variables);
  uint64_t number = 0;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!liesElsewhere(targets[i]))
      continue;
    const DeclareReductionOp recipe = targets[i].recipe;
    Input alias = describeAlias(fn, op, recipe, inputs[i]);
    const RecordRef context{b, contextType(b), alias.context};
    context.store(Group, group);
    context.store(Key, alias.key);
    store(b, alias, aliases, b.getInt64(number));
    b.CreateStore(context.load(LatestCopy), cursor);
    fn.emitFor(b.getInt64(variables + number++), count, stride, [&](llvm::Value *index) {
      const RecordRef copy = copyAt(fn, recipe, loadPointer(b, cursor));
      alias.key = keyOf(fn, recipe, copy.load(Own));
      store(b, alias, aliases, index);
      b.CreateStore(copy.load(Previous), cursor);
    });
  }
  registerInputs(fn, op, count, aliases);
  deallocate(fn, op, aliases);
}

/// Whether a task in the op may join a reduction by way of another task's copy.
bool mayPassOnCopies(FunctionLowering &fn, Op op) {
  const EffectSummary &inside = fn.module.analysis.effects().inside(op);
  return inside.shows(foreignCode | Effect::JoinsFromTask) ||
         (isTask(op) && inside.shows(Effect::JoinsReduction));
}

/// Whether the op's taskgroup has a second one inside it.
bool hasAliasGroup(FunctionLowering &fn, Op op) {
  const auto hasKey = [&](Symbol name) {
    return !fn.module.ir.lookup(name).as<DeclareReductionOp>().key().empty();
  };
  const List<Symbol> recipes = op.is<TaskgroupOp>() ? TaskReductionClause(op).taskReductionSyms()
                                                    : ReductionClause(op).reductionSyms();
  return (AllocateClause(op) || llvm::any_of(recipes, hasKey)) && mayPassOnCopies(fn, op);
}

} // namespace

llvm::Value *keyOf(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *variable) {
  if (recipe.key().empty())
    return variable;
  return unlessNull(fn, variable,
                    [&] { return inlineRecipe(fn, recipe.key(), {variable}, variable); });
}

void Platform::beginTaskgroup(FunctionLowering &fn, Op op, llvm::ArrayRef<TaskReduction> targets) {
  callRuntimeAt(fn, op, "__kmpc_taskgroup");
  llvm::IRBuilder<> &b = fn.b;
  llvm::SmallVector<Input> inputs;
  llvm::Value *group = nullptr;
  if (!targets.empty()) {
    llvm::Value *list = fn.slot(llvm::ArrayType::get(inputType(b), targets.size()));
    for (auto [index, target] : llvm::enumerate(targets))
      store(b, inputs.emplace_back(describe(fn, op, target)), list, b.getInt64(index));
    group = registerInputs(fn, op, b.getInt64(targets.size()), list);
  }
  if (!hasAliasGroup(fn, op))
    return;
  callRuntimeAt(fn, op, "__kmpc_taskgroup");
  if (llvm::none_of(targets, liesElsewhere))
    return;
  llvm::Value *threads = b.CreateZExt(teamSize(fn), b.getInt64Ty());
  fn.emitIf(b.CreateICmpUGT(threads, b.getInt64(1)), // a team of one has no copies
            [&] { registerAliases(fn, op, targets, inputs, group, threads); });
}

void Platform::endTaskgroup(FunctionLowering &fn, Op op) {
  if (hasAliasGroup(fn, op))
    callRuntimeAt(fn, op, "__kmpc_end_taskgroup");
  callRuntimeAt(fn, op, "__kmpc_end_taskgroup");
}

llvm::SmallVector<TaskReduction> taskReductions(FunctionLowering &fn, Op op, List<Symbol> recipes,
                                                List<Value> variables) {
  const AllocateClause clause(op);
  llvm::SmallVector<TaskReduction> targets;
  for (auto [name, variable] : llvm::zip(recipes, variables)) {
    TaskReduction target{fn.module.ir.lookup(name).as<DeclareReductionOp>(), fn.value(variable),
                         variable};
    for (auto [index, allocated] : llvm::enumerate(clause.allocateVars())) {
      if (allocated != variable)
        continue;
      target.allocator = fn.integer(clause.allocators()[index], fn.b.getInt64Ty());
      target.align = clause.allocateAligns()[index];
    }
    targets.push_back(target);
  }
  return targets;
}

llvm::Value *Platform::taskCopy(FunctionLowering &fn, Op op, const TaskReduction &target,
                                llvm::Value *key) {
  llvm::IRBuilder<> &b = fn.b;
  key = key ? key : keyOf(fn, target.recipe, target.original);
  llvm::Value *copy = unlessNull(fn, key, [&] { return findCopy(fn, op, nullPointer(b), key); });
  // In a team of one, the runtime makes no copy and gives the key back.
  llvm::Value *itself = fn.slotWith(target.original), *isAlone = b.CreateICmpEQ(copy, key);
  return loadPointer(b, b.CreateSelect(isAlone, itself, copyAt(fn, target.recipe, copy).at(Own)));
}

void joinTaskReductions(FunctionLowering &fn, Op op, llvm::ArrayRef<llvm::Value *> keys) {
  const auto join = [&](List<Symbol> recipes, List<Value> variables, List<Value> arguments) {
    for (auto [target, argument] : llvm::zip(taskReductions(fn, {}, recipes, variables), arguments))
      fn.bind(argument, platformOf(fn).taskCopy(fn, op, target,
                                                keys.empty() ? nullptr : keys.consume_front()));
  };
  const auto outer = fn.take<InReductionClause>(op);
  keys = keys.take_front(outer.inReductionVars().size());
  join(outer.inReductionSyms(), outer.inReductionVars(), outer.inReductionVarsArguments());
  const auto own = fn.take<ReductionClause>(op);
  join(own.reductionSyms(), own.reductionVars(), own.reductionVarsArguments());
}

void lowerOp(FunctionLowering &fn, TaskgroupOp op) {
  const auto clause = fn.take<TaskReductionClause>(op);
  for (const Value variable : fn.take<AllocateClause>(op).allocateVars())
    if (!llvm::is_contained(clause.taskReductionVars(), variable))
      fn.error(op, "'allocate' names a variable that is not in the 'task_reduction' clause");
  const auto targets =
      taskReductions(fn, op, clause.taskReductionSyms(), clause.taskReductionVars());
  for (auto [target, argument] : llvm::zip(targets, clause.taskReductionVarsArguments()))
    fn.bind(argument, target.original);
  platformOf(fn).beginTaskgroup(fn, op, targets);
  around(fn).cleanups.emplace_back([&] { platformOf(fn).endTaskgroup(fn, op); });
  fn.lowerRegion(op.body());
  around(fn).cleanups.pop_back();
  platformOf(fn).endTaskgroup(fn, op);
}

} // namespace davit
