#include "lower/openmp/TaskLaunch.h"

#include "lower/openmp/Dependences.h"
#include "lower/openmp/Team.h"
#include "lower/scalar/Aliasing.h"
#include "lower/scalar/Alignment.h"

namespace davit {
namespace {

/// libomp's `kmp_tasking_flags_t`.
enum Flag : uint8_t {
  Tied = 0x1,
  Final = 0x2,
  Mergeable = 0x4,
  HasDestructor = 0x8,
  HasPriority = 0x20,
  Detachable = 0x40,
};

/// The members of a task's block. The first five are libomp's `kmp_task_t`; after the last come two
/// for each private variable: what stands for its copy, and its storage or a pointer to that.
enum Member : uint8_t {
  Shareds,
  Routine,
  Part,
  Destructor,
  Priority,
  ClosureRecord,
  Event,
  FirstPrivate
};

llvm::StructType *headerType(llvm::IRBuilderBase &b) {
  llvm::Type *pointer = b.getPtrTy();
  return llvm::StructType::get(pointer, pointer, b.getInt32Ty(), pointer, b.getInt64Ty());
}

llvm::FunctionType *routineType(llvm::IRBuilderBase &b) {
  return llvm::FunctionType::get(b.getInt32Ty(), {b.getInt32Ty(), b.getPtrTy()}, false);
}

llvm::Value *allocateTask(FunctionLowering &fn, Caller caller, llvm::Value *flags, llvm::Type *type,
                          llvm::Value *entry) {
  llvm::Value *size = fn.b.getInt64(fn.module.sizeOf(type)), *sharedSize = fn.b.getInt64(0);
  return callRuntimeAt(fn, caller, "__kmpc_omp_task_alloc", {flags, size, sharedSize, entry});
}

/// Only a recipe's code can make the copy something other than its storage.
bool isItsStorage(const DataSharing::Variable &variable) {
  const auto recipe = variable.recipe.as<PrivateOp>();
  return !recipe.byValue() && recipe.init().empty() && recipe.copy().empty();
}

class Launch {
public:
  Launch(FunctionLowering &creator, Op construct, const TaskOptions &given, const Closure &captures)
      : fn(creator), op(construct), options(given), closure(captures),
        dependences(creator, construct) {
    llvm::Type *pointer = fn.b.getPtrTy(), *i64 = fn.b.getInt64Ty();
    llvm::Type *nothing = llvm::StructType::get(fn.module.context);
    llvm::SmallVector<llvm::Type *> members(headerType(fn.b)->elements());
    members.append({closure.recordType(), options.event ? i64 : nothing});
    if (options.hasPrivates) {
      for (const DataSharing::Variable &variable :
           sharing.emplace(fn, op, Level::League).privates()) {
        llvm::Type *storage = sharing->storageType(variable);
        if (const llvm::MaybeAlign align = realignment(variable))
          storage =
              llvm::ArrayType::get(fn.b.getInt8Ty(), fn.module.sizeOf(storage) + align->value());
        members.append({isItsStorage(variable) ? nothing : fn.type(variable.argument.type()),
                        storage ? storage : pointer});
      }
    }
    layout = llvm::StructType::get(fn.module.context, members);
  }

  void emit(TaskBody body) {
    const auto run = [&](FunctionLowering &inner, auto arrived, DataSharing *copies) {
      emitCancellable(inner, op, [&] { body(inner, arrived, copies); });
      keepObjectsApart(inner);
    };
    const auto release = [](FunctionLowering &, auto, DataSharing *copies) { copies->release(); };
    llvm::Function *entry = emitRoutine("task", run), *destructor = nullptr;
    if (sharing && sharing->needsRelease())
      destructor = emitRoutine("task_destroy", release);
    llvm::Value *task = allocateTask(fn, callerAt(fn, op), flags(destructor), layout, entry);
    if (destructor)
      fn.b.CreateStore(destructor, member(fn, task, Destructor));
    if (options.priority)
      fn.b.CreateStore(options.priority, member(fn, task, Priority));
    llvm::Value *gate = options.event ? storeEvent(task) : nullptr;
    closure.store(member(fn, task, ClosureRecord));
    if (sharing)
      makeCopies(task);

    if (!options.deferred)
      return submit(task);
    fn.emitIf(options.deferred, [&] { submit(task); }, [&] { runAtOnce(task, entry, gate); });
  }

private:
  llvm::Value *member(FunctionLowering &in, llvm::Value *task, unsigned which) const {
    return memberAddress(in, layout, task, which);
  }

  /// The alignment of a copy for which the block's layout cannot vouch. It gets room to move.
  llvm::MaybeAlign realignment(const DataSharing::Variable &variable) {
    llvm::Type *type = sharing->storageType(variable);
    if (!type)
      return {};
    const llvm::Align align = copyAlignment(fn.module, type, variable.operand);
    const bool isLaidOut = align <= heapAlignment && align == copyAlignment(fn.module, type, {});
    return isLaidOut ? llvm::MaybeAlign() : align;
  }

  llvm::Value *storageIn(FunctionLowering &in, llvm::Value *task, unsigned which,
                         const DataSharing::Variable &variable) {
    const llvm::MaybeAlign align = realignment(variable);
    return align ? alignUp(in.b, member(in, task, which), *align) : member(in, task, which);
  }

  llvm::Value *flags(bool hasDestructor) const {
    // libomp stops at an assertion when an untied task that was not deferred waits for others.
    const bool isTied = !options.untied || options.deferred != nullptr;
    llvm::Value *known =
        fn.b.getInt32((isTied ? Tied : 0) | (options.mergeable ? Mergeable : 0) |
                      (hasDestructor ? HasDestructor : 0) | (options.priority ? HasPriority : 0) |
                      (options.event ? Detachable : 0));
    return options.isFinal ? fn.b.CreateSelect(options.isFinal, fn.b.CreateOr(known, Final), known)
                           : known;
  }

  llvm::Value *allocateEmpty() const {
    const auto body = [](FunctionLowering &in, llvm::Argument *) { return in.b.getInt32(0); };
    return allocateTask(fn, callerAt(fn, op), fn.b.getInt32(Tied | Detachable), headerType(fn.b),
                        helper(fn.module, "empty_task", routineType(fn.b), body));
  }

  /// A team of one counts a new task only while another is incomplete, and waits only for counted
  /// tasks. A detached task completes before its dependants are released, so they could be missed.
  /// An empty task therefore follows it, which is always counted because it is detachable.
  void submit(llvm::Value *task) const {
    dependences.submit(task, options.event && dependences ? allocateEmpty() : nullptr);
  }

  /// At the start of the task's entry or destructor, binds the captures and the private copies.
  llvm::SmallVector<llvm::Value *> unpack(FunctionLowering &inner,
                                          std::optional<DataSharing> &copies) {
    llvm::Value *task = inner.function->getArg(1);
    inner.part<ThreadId>().value = inner.function->getArg(0);
    llvm::SmallVector<llvm::Value *> arrived =
        closure.load(inner, member(inner, task, ClosureRecord));
    if (options.event && closure.captures(options.event)) // the handle is firstprivate
      inner.bind(options.event, member(inner, task, Event));
    if (!sharing)
      return arrived;
    unsigned place = FirstPrivate;
    for (DataSharing::Variable &variable : copies.emplace(inner, op, Level::League).privates()) {
      llvm::Value *storage = storageIn(inner, task, place + 1, variable);
      if (variable.allocator)
        storage = loadPointer(inner.b, storage);
      llvm::Value *own = isItsStorage(variable) ? storage
                                                : inner.b.CreateLoad(layout->getElementType(place),
                                                                     member(inner, task, place));
      copies->adopt(variable, {own, storage});
      place += 2;
    }
    return arrived;
  }

  /// Emits the task's entry or its destructor.
  llvm::Function *emitRoutine(llvm::StringRef suffix, TaskBody body) {
    FunctionLowering inner(fn, suffix, routineType(fn.b), op);
    std::optional<DataSharing> copies;
    const llvm::SmallVector<llvm::Value *> arrived = unpack(inner, copies);
    body(inner, arrived, copies ? &*copies : nullptr);
    inner.finish(inner.b.getInt32(0));
    return inner.function;
  }

  void makeCopies(llvm::Value *task) {
    unsigned place = FirstPrivate;
    for (const DataSharing::Variable &variable : sharing->privates()) {
      refuseCopyOnStack(fn, op, variable.recipe.as<PrivateOp>().init());
      llvm::Value *inBlock = storageIn(fn, task, place + 1, variable);
      const DataSharing::Copy copy = sharing->makeCopy(
          variable, fn.value(variable.operand), sharing->storageType(variable) ? inBlock : nullptr);
      if (!isItsStorage(variable))
        fn.b.CreateStore(copy.own, member(fn, task, place));
      if (variable.allocator)
        fn.b.CreateStore(copy.storage, inBlock);
      place += 2;
    }
  }

  /// The runtime forgets the dependences of a task that is not deferred. So the event then belongs
  /// to an empty task, the gate, which holds back the dependants in its place. Returns the gate.
  llvm::Value *storeEvent(llvm::Value *task) const {
    llvm::IRBuilder<> &b = fn.b;
    llvm::Value *holder = task;
    if (options.deferred && dependences)
      holder = fn.valueIf(b.CreateNot(options.deferred), [&] { return allocateEmpty(); }, task);
    llvm::Value *handle = callRuntimeAt(fn, op, "__kmpc_task_allow_completion_event", {holder});
    b.CreateStore(handle, fn.value(options.event));
    b.CreateStore(handle, member(fn, task, Event));
    return holder == task ? nullptr : holder;
  }

  void runAtOnce(llvm::Value *task, llvm::Function *entry, llvm::Value *gate) const {
    dependences.wait();
    callRuntimeAt(fn, op, "__kmpc_omp_task_begin_if0", {task});
    fn.b.CreateCall(entry, {globalThreadId(fn, op), task});
    endUndeferred(fn, callerAt(fn, op), task);
    if (gate)
      submit(gate);
  }

  FunctionLowering &fn;
  Op op;
  const TaskOptions &options;
  const Closure &closure;
  Dependences dependences;
  std::optional<DataSharing> sharing;
  llvm::StructType *layout;
};

} // namespace

void emitTask(FunctionLowering &fn, Op op, const TaskOptions &options, const Closure &closure,
              TaskBody body) {
  Launch(fn, op, options, closure).emit(body);
}

llvm::Value *beginUndeferred(FunctionLowering &fn, Caller caller, bool detachable) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *task = allocateTask(fn, caller, b.getInt32(Tied | (detachable ? Detachable : 0)),
                                   headerType(b), nullPointer(b));
  callRuntimeAt(fn, caller, "__kmpc_omp_task_begin_if0", {task});
  return task;
}

void endUndeferred(FunctionLowering &fn, Caller caller, llvm::Value *task) {
  callRuntimeAt(fn, caller, "__kmpc_omp_task_complete_if0", {task});
}

void emitUndeferred(FunctionLowering &fn, Caller caller, Emit body, bool detachable) {
  llvm::Value *task = beginUndeferred(fn, caller, detachable);
  body();
  endUndeferred(fn, caller, task);
}

void emitInOwnTask(FunctionLowering &fn, Caller caller, Emit body) {
  emitUndeferred(fn, caller, [&] {
    callRuntimeAt(fn, caller, "__kmpc_taskgroup");
    body();
    callRuntimeAt(fn, caller, "__kmpc_end_taskgroup");
  });
}

} // namespace davit
