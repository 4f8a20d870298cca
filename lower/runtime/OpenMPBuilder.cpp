// Davit relies on more of OpenMPIRBuilder than its documentation promises. Each such assumption is
// numbered here, and tests/unit/lower/OpenMPBuilder.cpp has a test with the same number.

#include "lower/runtime/OpenMPBuilder.h"

#include <llvm/Frontend/OpenMP/OMPIRBuilder.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace davit {
namespace {

using InsertPoint = llvm::OpenMPIRBuilder::InsertPointTy;

struct OpenMPBuilder : llvm::OpenMPIRBuilder {
  explicit OpenMPBuilder(ModuleLowering &module) : OpenMPIRBuilder(module.output) {
    // Even for a device: as a target device the builder would emit calls for LLVM's GPU runtime.
    Config.setIsTargetDevice(false);
    Config.setIsGPU(module.output.getTargetTriple().isGPU());
    initialize();
  }
};

llvm::Error emitNothing(InsertPoint) { return llvm::Error::success(); }

/// For each source location that is not in its caches, the builder searches all of the module's
/// globals. So Davit enters its own record there, under the keys that the builder will look up (1).
llvm::OpenMPIRBuilder &builderFor(FunctionLowering &fn, Op op) {
  llvm::OpenMPIRBuilder &builder = fn.module.part<OpenMPBuilder>();
  auto *record = llvm::cast<llvm::GlobalVariable>(sourceLocation(fn, op));
  llvm::Constant *string = record->getInitializer()->getAggregateElement(4);
  std::string key = ";unknown;unknown;0;0;;";
  if (const llvm::DILocation *at = fn.b.getCurrentDebugLocation()) {
    const llvm::StringRef function = at->getScope()->getSubprogram()->getName();
    key = (";" + at->getSource().value_or(fn.module.output.getName()) + ";" +
           (function.empty() ? fn.function->getName() : function) + ";" +
           llvm::Twine(at->getLine()) + ";" + llvm::Twine(at->getColumn()) + ";;")
              .str();
  }
  builder.SrcLocStrMap[key] = string;
  builder.IdentMap[{string, uint64_t(llvm::omp::OMP_IDENT_FLAG_KMPC) << 31}] = record;
  return builder;
}

/// The builder asks for the thread's id at the start of each construct (2). This finds that call.
llvm::CallInst *findThreadQuery(llvm::BasicBlock &block) {
  for (llvm::Instruction &instruction : block)
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        call && call->getCalledOperand()->getName() == "__kmpc_global_thread_num")
      return call;
  return nullptr;
}

/// The builder has a body emitted before a terminator, which may move to another block (3).
void emitBodyIn(FunctionLowering &fn, llvm::BasicBlock *block, Emit body) {
  llvm::Instruction *terminator = block->getTerminator();
  assert(terminator && "the builder has closed the block");
  terminator->removeFromParent();
  fn.b.SetInsertPoint(block);
  body();
  terminator->insertInto(fn.b.GetInsertBlock(), fn.b.GetInsertBlock()->end());
}

/// Calls `create(builder, body callback)`, and goes on after the region that it makes.
template <typename Create> void emitInlined(FunctionLowering &fn, Op op, Emit body, Create create) {
  const auto emitBody = [&](InsertPoint, InsertPoint code) {
    emitBodyIn(fn, code.getBlock(), body);
    return llvm::Error::success();
  };
  const ThreadId known = fn.part<ThreadId>();
  llvm::Value *thread = known.isFree ? globalThreadId(fn, op) : known.value;
  llvm::BasicBlock *start = fn.block(op.mnemonic());
  fn.continueIn(start);
  fn.b.SetInsertPoint(llvm::cantFail(create(builderFor(fn, op), emitBody)).getBlock());
  if (llvm::CallInst *query = thread ? findThreadQuery(*start) : nullptr) {
    query->replaceAllUsesWith(thread);
    query->eraseFromParent();
  }
}

/// CodeExtractor gives up on a region with one of these calls, and the builder then crashes (4).
void refuseWhatCannotMove(FunctionLowering &fn, Op op) {
  for (llvm::Instruction &each : llvm::make_early_inc_range(llvm::instructions(fn.function))) {
    auto *call = llvm::dyn_cast<llvm::CallInst>(&each);
    if (!call ||
        !(call->isMustTailCall() || (call->getIntrinsicID() == llvm::Intrinsic::stackrestore &&
                                     llvm::isa<llvm::Argument>(call->getArgOperand(0)))))
      continue;
    fn.error(op, "the call of '" + call->getCalledOperand()->getName() +
                     "' is tied to the enclosing function, so the region cannot be outlined");
    if (!call->use_empty())
      call->replaceAllUsesWith(llvm::PoisonValue::get(call->getType()));
    call->eraseFromParent();
  }
}

/// CodeExtractor also gives up on a call of `llvm.eh.typeid.for`, and on any constant from which it
/// can reach the address of a block, through initializers too. The call's numbers hold within
/// one function, but it moves together with its landing pad. So both are only hidden for a while.
llvm::SmallVector<std::pair<llvm::Use *, llvm::Value *>> hideWhatCanMove(llvm::Function &in) {
  llvm::SmallVector<std::pair<llvm::Use *, llvm::Value *>> hidden;
  for (llvm::Instruction &instruction : llvm::instructions(in)) {
    for (llvm::Use &use : instruction.operands()) {
      const auto *callee = llvm::dyn_cast<llvm::Function>(use);
      if (callee ? callee->getIntrinsicID() == llvm::Intrinsic::eh_typeid_for
                 : llvm::isa<llvm::Constant>(use) &&
                       !llvm::isa<llvm::ConstantData, llvm::BlockAddress>(use)) {
        hidden.emplace_back(&use, use.get());
        use.set(llvm::PoisonValue::get(use->getType()));
      }
    }
  }
  return hidden;
}

/// The builder leaves chains of empty blocks, which every later pass would have to walk.
void mergeBlocks(llvm::Function &function) {
  for (llvm::BasicBlock &block : llvm::make_early_inc_range(function))
    llvm::MergeBlockIntoPredecessor(&block);
}

class Outliner {
public:
  Outliner(FunctionLowering &carrier, const ParallelRegion &given)
      : fn(carrier), region(given), builder(builderFor(fn, region.op)), forkEntry(fn.entry()) {}

  void run() {
    fn.part<ThreadId>().isFree = true;
    const InsertPoint after = llvm::cantFail(builder.createParallel(
        fn.b, InsertPoint(forkEntry, forkEntry->getTerminator()->getIterator()),
        [&](InsertPoint slots, InsertPoint code) {
          fn.setEntry(slots.getBlock());
          emitRegion(code.getBlock());
          return llvm::Error::success();
        },
        [&](InsertPoint, InsertPoint code, llvm::Value &original, llvm::Value &inner,
            llvm::Value *&replacement) {
          replacement = privatize(&original, &inner);
          return code;
        },
        emitNothing, nullptr, region.threads, region.procBind, false));
    for (auto [use, global] : hiddenGlobals)
      use->set(global);
    fn.b.SetInsertPoint(after.getBlock());
    fn.b.CreateRetVoid();
    outline();
  }

private:
  void emitRegion(llvm::BasicBlock *first) {
    llvm::BasicBlock *end = first->getSingleSuccessor();
    emitInThread(first, [&] {
      region.unpack();
      // The builder offers its privatization callback only values that the region uses (5).
      for (llvm::Value *original : region.privates)
        fn.b.CreateFreeze(original);
      // It also needs the region's end to be reachable, even if the body never gets there (6).
      privatizing = fn.block("privatize");
      neverTaken = fn.b.CreateCondBr(fn.b.getTrue(), privatizing, end);
      fn.continueIn(privatizing);
      fn.continueIn(fn.block("body"));
      region.body();
    });
    refuseWhatCannotMove(fn, region.op);
    llvm::EliminateUnreachableBlocks(*fn.function);
    // The builder's own insertion point is where an inner construct left it, perhaps in one of the
    // blocks that have just been erased (7).
    builder.Builder.SetInsertPoint(neverTaken);
    hideGlobals();
  }

  /// Emits `code`. Allocas that a callback puts in the carrier's entry block move to each thread.
  void emitInThread(llvm::BasicBlock *block, Emit code) {
    const llvm::SmallPtrSet<llvm::Instruction *, 16> ofBuilder(
        llvm::from_range, llvm::make_pointer_range(*forkEntry));
    emitBodyIn(fn, block, code);
    for (llvm::Instruction &slot : llvm::make_early_inc_range(*forkEntry))
      if (llvm::isa<llvm::AllocaInst>(slot) && !ofBuilder.contains(&slot) &&
          !region.isShared(&slot))
        slot.moveBefore(fn.entry()->getTerminator()->getIterator());
  }

  /// The builder would offer each global to the callback too, and for that walk all its uses in the
  /// module, which is quadratic where many regions share one (8).
  void hideGlobals() {
    for (llvm::Instruction &instruction : llvm::instructions(*fn.function)) {
      for (llvm::Use &use : instruction.operands()) {
        if (auto *global = llvm::dyn_cast<llvm::GlobalVariable>(use)) {
          hiddenGlobals.emplace_back(&use, global);
          use.set(llvm::PoisonValue::get(global->getType()));
        }
      }
    }
  }

  llvm::Value *privatize(llvm::Value *original, llvm::Value *inner) {
    const auto *place = llvm::find(region.privates, original);
    if (place == region.privates.end())
      return inner; // shared
    llvm::Value *copy = nullptr;
    emitInThread(privatizing,
                 [&] { copy = region.makeCopy(place - region.privates.begin(), inner); });
    privatizing = fn.b.GetInsertBlock();
    return copy;
  }

  void outline() {
    // Erase the placeholders, and unpacked captures that nothing reads, so that none is passed.
    for (llvm::Instruction &each :
         llvm::make_early_inc_range(llvm::reverse(*neverTaken->getParent())))
      if (llvm::isInstructionTriviallyDead(&each))
        each.eraseFromParent();
    llvm::EliminateUnreachableBlocks(*fn.function);
    // The captures become arguments of the fork, not members of a record (9). That saves each
    // thread a read from the primary thread's stack.
    auto &passedDirectly = builder.OutlineInfos.back().ExcludeArgsFromAggregate;
    llvm::append_range(passedDirectly, fn.parameters());
    llvm::append_range(passedDirectly, llvm::make_pointer_range(*forkEntry));
    refuseWhatCannotMove(fn, region.op); // the private copies' recipes have been emitted since
    const auto hidden = hideWhatCanMove(*fn.function);
    builder.finalize(fn.function);
    for (auto [use, constant] : hidden)
      use->set(constant);

    llvm::Function *outlined = neverTaken->getFunction();
    assert(outlined != fn.function && "the builder has outlined the region");
    outlined->takeName(fn.function);
    inheritAttributes(*outlined, *fn.function);
    fn.module.changes.adopt(outlined, region.op.location());
    llvm::ConstantFoldTerminator(neverTaken->getParent());
    if (auto *query = llvm::cast_or_null<llvm::Instruction>(fn.part<ThreadId>().value)) {
      fn.b.SetInsertPoint(query); // the first parameter points to the thread's id (10)
      query->replaceAllUsesWith(fn.b.CreateLoad(query->getType(), outlined->getArg(0)));
      query->eraseFromParent();
    }
    mergeBlocks(*outlined);
    mergeBlocks(*fn.function);
    if (llvm::CallInst *query = findThreadQuery(fn.function->getEntryBlock());
        query && query->use_empty())
      query->eraseFromParent();
  }

  FunctionLowering &fn;
  const ParallelRegion &region;
  llvm::OpenMPIRBuilder &builder;
  llvm::BasicBlock *forkEntry, *privatizing = nullptr;
  llvm::BranchInst *neverTaken = nullptr;
  llvm::SmallVector<std::pair<llvm::Use *, llvm::GlobalVariable *>> hiddenGlobals;
};

} // namespace

void emitMaskedRegion(FunctionLowering &fn, Op op, llvm::Value *thread, Emit body) {
  emitInlined(fn, op, body, [&](llvm::OpenMPIRBuilder &builder, auto callback) {
    return builder.createMasked(fn.b, callback, emitNothing, thread);
  });
}

void emitSingleRegion(FunctionLowering &fn, Op op, Emit body) {
  emitInlined(fn, op, body, [&](llvm::OpenMPIRBuilder &builder, auto callback) {
    return builder.createSingle(fn.b, callback, emitNothing, /*IsNowait=*/true);
  });
}

void emitCriticalRegion(FunctionLowering &fn, CriticalOp op, llvm::Value *hint, Emit body) {
  emitInlined(fn, op, body, [&](llvm::OpenMPIRBuilder &builder, auto callback) {
    // The builder knows only the locks that it has made, not those of earlier lowerings (11).
    const std::string lock = (".gomp_critical_user_" + op.lockName().str() + ".var").str();
    builder.InternalVars[lock] = fn.module.output.getNamedGlobal(lock);
    return builder.createCritical(fn.b, callback, emitNothing, op.lockName().str(), hint);
  });
}

void emitOrderedRegion(FunctionLowering &fn, Op op, bool amongThreads, Emit body) {
  emitInlined(fn, op, body, [&](llvm::OpenMPIRBuilder &builder, auto callback) {
    return builder.createOrderedThreadsSimd(fn.b, callback, emitNothing, amongThreads);
  });
}

void outlineParallel(FunctionLowering &carrier, const ParallelRegion &region) {
  Outliner(carrier, region).run();
}

// The builder uses an existing declaration without checking its type (12).
void reserveRuntimeName(ModuleLowering &module, Op op) {
  static constexpr std::pair<llvm::StringLiteral, llvm::omp::RuntimeFunction> routines[] = {
#define OMP_RTL(Enum, Name, ...) {Name, llvm::omp::Enum},
#include <llvm/Frontend/OpenMP/OMPKinds.def>
  };
  const llvm::StringRef name = op.symbol().str();
  if (!name.starts_with("__kmpc_") || module.output.getNamedValue(name))
    return;
  const Linkage linkage = LinkageClause(op).linkage();
  const bool isLocal = linkage == Linkage::Internal || linkage == Linkage::Private;
  for (const auto &[known, routine] : routines) {
    if (known != name || !(isLocal || op.is<FuncOp>()))
      continue;
    llvm::Function *function = module.part<OpenMPBuilder>().getOrCreateRuntimeFunctionPtr(routine);
    if (!isLocal && function->getFunctionType() == module.types.function(op.as<FuncOp>().type()))
      function->eraseFromParent(); // the op's own declaration will do
  }
}

} // namespace davit
