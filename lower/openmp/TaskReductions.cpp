#include "lower/openmp/TaskReductions.h"

#include "analysis/DeviceLibrary.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/Runtime.h"
#include "lower/scalar/Values.h"

namespace davit {
namespace {

/// A thread's copy as the runtime holds it. The storage comes first, so that a task can pass its
/// copy on to its children: the runtime knows the variable by any address in its copies.
enum Member : uint8_t { Storage, Own, Original, Allocated };

llvm::StructType *copyType(FunctionLowering &fn, DeclareReductionOp recipe) {
  return llvm::StructType::get(fn.type(recipe.type()), fn.b.getPtrTy(), fn.b.getPtrTy(),
                               fn.b.getPtrTy());
}

llvm::Value *member(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *copy,
                    Member which) {
  return fn.b.CreateStructGEP(copyType(fn, recipe), copy, which);
}

llvm::Value *loadMember(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *copy,
                        Member which) {
  return fn.b.CreateLoad(fn.b.getPtrTy(), member(fn, recipe, copy, which));
}

/// A function of `count` pointers for the runtime to call.
llvm::Function *callback(FunctionLowering &fn, Op op, llvm::StringRef name, unsigned count,
                         llvm::function_ref<void(FunctionLowering &, llvm::Argument *)> body) {
  const llvm::SmallVector<llvm::Type *, 2> pointers(count, fn.b.getPtrTy());
  FunctionLowering helper(fn, name, llvm::FunctionType::get(fn.b.getVoidTy(), pointers, false), op);
  body(helper, helper.function->arg_begin());
  helper.finish();
  return helper.function;
}

/// The members of libomp's `kmp_taskred_input_t`.
llvm::SmallVector<llvm::Value *> describe(FunctionLowering &fn, Op op,
                                          const TaskReduction &target) {
  const DeclareReductionOp recipe = target.recipe;
  refuseCopyOnStack(fn, op, recipe.init());
  // What the runtime takes for the original, and only passes to `initialize`.
  llvm::StructType *contextType = llvm::StructType::get(fn.b.getPtrTy(), fn.b.getInt64Ty());
  llvm::Value *context = fn.slot(contextType);
  fn.b.CreateStore(target.original, context);
  if (target.allocator)
    fn.b.CreateStore(target.allocator, fn.b.CreateStructGEP(contextType, context, 1));

  const auto initialize = [&](FunctionLowering &in, llvm::Argument *given) {
    llvm::Value *copy = &given[0], *storage = copy;
    llvm::Value *original = in.b.CreateLoad(in.b.getPtrTy(), &given[1]);
    if (target.allocator) {
      llvm::Value *allocator =
          in.b.CreateLoad(in.b.getInt64Ty(), in.b.CreateStructGEP(contextType, &given[1], 1));
      storage = allocateFrom(in, op, allocator, in.type(recipe.type()), nullptr, target.align);
      in.b.CreateStore(storage, member(in, recipe, copy, Allocated));
    }
    llvm::Value *own = initializeReduction(in, recipe, original, storage);
    in.b.CreateStore(own, member(in, recipe, copy, Own));
    in.b.CreateStore(original, member(in, recipe, copy, Original));
  };
  const auto destroy = [&](FunctionLowering &in, llvm::Argument *given) {
    destroyReduction(in, recipe, loadMember(in, recipe, &given[0], Own));
    if (target.allocator)
      deallocate(in, op, loadMember(in, recipe, &given[0], Allocated), in.type(recipe.type()));
  };
  const auto combine = [&](FunctionLowering &in, llvm::Argument *given) {
    llvm::Value *original = loadMember(in, recipe, &given[1], Original);
    combineInto(in, recipe, original, loadMember(in, recipe, &given[1], Own));
  };
  return {keyOf(fn, recipe, target.original),
          context,
          fn.b.getInt64(fn.module.sizeOf(copyType(fn, recipe))),
          callback(fn, op, "reduction_init", 2, initialize),
          callback(fn, op, "reduction_cleanup", 1, destroy),
          callback(fn, op, "reduction_combine", 2, combine),
          fn.b.getInt64(target.lazy)}; // the only flag
}

void emitTaskgroup(FunctionLowering &fn, Op op, llvm::ArrayRef<TaskReduction> targets, Emit body) {
  beginTaskgroup(fn, op, targets);
  fn.cleanups.emplace_back([&] { endTaskgroup(fn, op); });
  body();
  fn.cleanups.pop_back();
  endTaskgroup(fn, op);
}

bool mayHaveTaskThatJoins(Op op) {
  bool found = false;
  op.walk([&](Op nested) {
    if (const auto call = nested.as<CallOp>())
      found |= classifyLibraryFunction(call.callee().symbol().str()) == LibraryFunction::Unknown;
    found |= nested.as<HostOp>() && nested.as<HostOp>().effects() == Effects::Any;
    found |= nested != op && InReductionClause(nested);
  });
  return found;
}

} // namespace

llvm::Value *keyOf(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *variable) {
  return recipe.key().empty() ? variable : fn.inlineRecipe(recipe.key(), {variable}, variable);
}

void beginTaskgroup(FunctionLowering &fn, Op op, llvm::ArrayRef<TaskReduction> targets) {
  if (fn.module.platform.isGpu()) // its tasks run at once, and reduce into the original
    return;
  callRuntimeAt(fn, op, "__kmpc_taskgroup", nullptr);
  if (targets.empty())
    return;
  llvm::SmallVector<llvm::Value *> words;
  for (const TaskReduction &target : targets)
    llvm::append_range(words, describe(fn, op, target));
  llvm::Value *inputs = fn.slot(llvm::ArrayType::get(fn.b.getInt64Ty(), words.size()));
  for (auto [index, word] : llvm::enumerate(words))
    fn.b.CreateStore(word, fn.b.CreateConstGEP1_64(fn.b.getInt64Ty(), inputs, index));
  callRuntime(fn, "__kmpc_taskred_init", fn.b.getPtrTy(),
              {globalThreadId(fn, op), fn.b.getInt32(targets.size()), inputs});
}

void endTaskgroup(FunctionLowering &fn, Op op) {
  if (!fn.module.platform.isGpu())
    callRuntimeAt(fn, op, "__kmpc_end_taskgroup", nullptr);
}

llvm::SmallVector<TaskReduction> taskReductions(FunctionLowering &fn, Op op, List<Symbol> recipes,
                                                List<Value> variables) {
  const AllocateClause clause(op);
  llvm::SmallVector<TaskReduction> targets;
  for (auto [name, variable] : llvm::zip(recipes, variables)) {
    TaskReduction target{fn.module.ir.lookup(name).as<DeclareReductionOp>(), fn.value(variable)};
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

void joinTaskReductions(FunctionLowering &fn, Op op, List<Symbol> recipes, List<Value> variables,
                        List<Value> arguments, llvm::ArrayRef<llvm::Value *> keys) {
  llvm::IRBuilder<> &b = fn.b;
  const auto targets = taskReductions(fn, {}, recipes, variables);
  for (auto [index, target, argument] : llvm::enumerate(targets, arguments)) {
    if (fn.module.platform.isGpu()) {
      fn.bind(argument, target.original);
      continue;
    }
    llvm::Value *key = keys.empty() ? keyOf(fn, target.recipe, target.original) : keys[index];
    llvm::Value *copy = callRuntime(fn, "__kmpc_task_reduction_get_th_data", b.getPtrTy(),
                                    {globalThreadId(fn, op), nullPointer(b), key});
    // In a team of one, the runtime makes no copy and gives the key back.
    llvm::Value *itself = fn.slot(b.getPtrTy());
    b.CreateStore(target.original, itself);
    llvm::Value *place =
        b.CreateSelect(b.CreateICmpEQ(copy, key), itself, member(fn, target.recipe, copy, Own));
    fn.bind(argument, b.CreateLoad(b.getPtrTy(), place));
  }
}

// The runtime knows a copy only by an address in its own block. One that lies elsewhere, or is
// known by a key, becomes the original of a taskgroup round the body.
void passOnTaskReductions(FunctionLowering &fn, Op op, Emit body) {
  bool allocated = false;
  for (Op outer = op; outer; outer = outer.parent())
    allocated |= AllocateClause(outer) && (outer.is<TaskgroupOp>() || outer.is<TaskloopOp>());
  llvm::SmallVector<TaskReduction> copies;
  const InReductionClause joined(op);
  const ReductionClause own(op);
  llvm::append_range(
      copies, taskReductions(fn, {}, joined.inReductionSyms(), joined.inReductionVarsArguments()));
  llvm::append_range(copies,
                     taskReductions(fn, {}, own.reductionSyms(), own.reductionVarsArguments()));
  llvm::erase_if(
      copies, [&](const TaskReduction &copy) { return !allocated && copy.recipe.key().empty(); });
  if (copies.empty() || !mayHaveTaskThatJoins(op))
    return body();
  for (TaskReduction &copy : copies) // there is such a group for each task, and few threads join it
    copy.lazy = true;
  emitTaskgroup(fn, op, copies, body);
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
  emitTaskgroup(fn, op, targets, [&] { fn.lowerRegion(op.body()); });
}

} // namespace davit
