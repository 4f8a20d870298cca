// Lowers constructs in the middle of the host's own function.
//
// The fragment is lowered into a carrier, which is spliced in only once all has gone well. Inside a
// callback, "the host's function" is one that an outer lowering is emitting, perhaps for a device.

#include "lower/api/FragmentBuilder.h"
#include "lower/api/Pipeline.h"
#include "lower/openmp/Platform.h"
#include "lower/scalar/HostOps.h"
#include "lower/target/HostDefinitions.h"
#include "lower/target/Offloading.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace davit {
namespace {

bool canInsertAt(const llvm::IRBuilderBase &host) {
  const llvm::BasicBlock *block = host.GetInsertBlock();
  if (!block || !block->getParent() || !block->getModule())
    return false;
  const llvm::BasicBlock::iterator point = host.GetInsertPoint();
  if (point == block->end())
    return !block->getTerminator();
  return !llvm::isa<llvm::PHINode>(*point) && !point->isEHPad();
}

bool anyOp(const Module &module, llvm::function_ref<bool(Op)> matches) {
  bool found = false;
  for (const Op topLevel : module.ops())
    topLevel.walk([&](Op op) { found |= matches(op); });
  return found;
}

bool concernsDevices(Op op) {
  return op.info().findClause(ClauseCode::Device) || DeclareTargetClause(op) || op.is<RequiresOp>();
}

/// The outer lowering has made its plans without seeing this fragment.
void checkInsideCallback(const RunningCallback &outer, FuncOp fragment, Diagnostics &diagnostics) {
  if (outer.op.effects() != Effects::Any &&
      anyOp(fragment.module(), [](Op op) { return op.has(Trait::Construct); }))
    diagnostics.error(fragment.location(),
                      "a callback that lowers constructs has side effects, which its op's "
                      "'effects' rule out");
}

/// Lowers the fragment's function as part of the host's: with its attributes and debug info.
llvm::Function *lowerCarrier(ModuleLowering &module, FuncOp fragment,
                             llvm::ArrayRef<llvm::Value *> arguments, llvm::IRBuilderBase &host) {
  const llvm::Function &outer = *host.GetInsertBlock()->getParent();
  llvm::SmallVector<llvm::Type *> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  auto *carrier = llvm::Function::Create(llvm::FunctionType::get(host.getVoidTy(), types, false),
                                         llvm::GlobalValue::InternalLinkage, fragment.name().str(),
                                         module.output);
  inheritAttributes(*carrier, outer);
  carrier->setSubprogram(outer.getSubprogram());
  module.adopt(carrier, fragment.location());

  FunctionLowering fn(module, carrier, fragment);
  if (host.getCurrentDebugLocation())
    fn.b.SetCurrentDebugLocation(host.getCurrentDebugLocation());
  llvm::SmallVector<llvm::Value *> parameters;
  for (auto [parameter, argument] : llvm::zip(carrier->args(), arguments)) {
    parameters.push_back(&parameter);
    parameter.setName(argument->getName());
    const auto *given = llvm::dyn_cast<llvm::Argument>(argument);
    if (llvm::isa<llvm::AllocaInst>(argument) || (given && given->hasNoAliasAttr()))
      fn.distinctObjects.insert(&parameter);
  }
  fn.lowerRegion(fragment.body(), parameters);
  fn.finish();
  return carrier;
}

void moveToFront(llvm::iterator_range<llvm::BasicBlock::iterator> code, llvm::BasicBlock &entry) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(code))
    if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction); slot && slot->isStaticAlloca())
      slot->moveBefore(entry, entry.begin());
}

/// Straight code goes into the host's block as it is, which costs nothing however long that is.
void insertCarrier(llvm::Function *carrier, llvm::ArrayRef<llvm::Value *> arguments,
                   llvm::IRBuilderBase &host, llvm::BasicBlock &entry) {
  llvm::BasicBlock &code = carrier->getEntryBlock(), *block = host.GetInsertBlock();
  moveToFront(code, entry);
  const auto hasSlots = [](const llvm::BasicBlock &later) {
    return llvm::any_of(later, [](const auto &each) { return llvm::isa<llvm::AllocaInst>(each); });
  };
  // A slot that is made anew each time must not come to look like one of the entry's.
  for (llvm::BasicBlock &later : llvm::make_early_inc_range(llvm::drop_begin(*carrier)))
    if (!hasSlots(later))
      llvm::MergeBlockIntoPredecessor(&later);

  if (carrier->size() == 1 && llvm::isa<llvm::ReturnInst>(code.getTerminator())) {
    for (auto [parameter, argument] : llvm::zip_equal(carrier->args(), arguments))
      parameter.replaceAllUsesWith(argument);
    code.getTerminator()->eraseFromParent();
    block->splice(host.GetInsertPoint(), &code);
    return carrier->eraseFromParent();
  }
  if (block->isEntryBlock()) { // its slots must stay in it when it is split
    llvm::BasicBlock::iterator point = host.GetInsertPoint();
    while (point != block->end() && llvm::isa<llvm::AllocaInst>(*point) &&
           llvm::cast<llvm::AllocaInst>(*point).isStaticAlloca())
      ++point;
    const llvm::DebugLoc location = host.getCurrentDebugLocation();
    moveToFront({point, block->end()}, *block);
    host.SetInsertPoint(block, point);
    host.SetCurrentDebugLocation(location);
  }
  spliceFunction(carrier, arguments, host, &entry);
}

/// What a fragment has added for a callback's code goes when that code does, after an error.
void handOver(const ModuleLowering &lowering, const ModuleMark &start,
              const RunningCallback &callback) {
  for (llvm::GlobalValue *added : start.additions()) {
    if (lowering.ofCallbacks.contains(added))
      continue;
    for (const RunningCallback *each = &callback; each; each = each->outer)
      if (!each->outer || &each->outer->fn.module != &each->fn.module)
        each->fn.module.adopt(added, each->op.location());
  }
}

Diagnostics lowerFragment(llvm::IRBuilderBase &host, llvm::function_ref<void(Fragment &)> build,
                          LowerOptions options, const RunningCallback *outer) {
  llvm::Function &function = *host.GetInsertBlock()->getParent();
  llvm::Module &output = *function.getParent();
  Diagnostics diagnostics;
  Module module;
  FragmentBuilder builder(module, host, diagnostics);
  build(builder);
  const FuncOp fragment = builder.close();
  if (diagnostics.failed())
    return diagnostics;
  TargetChoice target(module, output, diagnostics);
  diagnostics.append(prepareForLowering(module, output, options));
  if (diagnostics.failed())
    return diagnostics;

  const bool isDevice = outer && outer->fn.module.isDevice;
  if (isDevice || !anyOp(module, concernsDevices))
    options.offload = "none";
  options.debugInfo = function.getSubprogram() != nullptr;
  Platform libomp;
  ModuleLowering lowering(module, output, options, outer ? outer->fn.module.platform : libomp,
                          diagnostics);
  lowering.isDevice = isDevice;
  if (options.debugInfo)
    lowering.useHostUnit(function.getSubprogram()->getUnit());
  for (auto [source, named] : builder.hostTypes)
    lowering.useHostType(source, named);
  if (!isDevice)
    lowering.checkSymbols();
  if (diagnostics.failed()) {
    lowering.finish();
    return diagnostics;
  }

  const ModuleMark start(output);
  lowering.requestHostDefinitions(fragment);
  Offloading offloading(lowering);
  llvm::Function *carrier = lowerCarrier(lowering, fragment, builder.arguments, host);
  const bool isInCallbacksCode = outer && outer->fn.function == &function;
  if (isInCallbacksCode)
    checkInsideCallback(*outer, fragment, diagnostics);
  if (!offloading.finish())
    return diagnostics;
  target.keep();
  insertCarrier(carrier, builder.arguments, host,
                isInCallbacksCode ? *outer->fn.entry() : function.getEntryBlock());
  if (isInCallbacksCode && !lowering.offloading) // entries and images must stay whole
    handOver(lowering, start, *outer);
  return diagnostics;
}

} // namespace

Diagnostics lowerInPlace(llvm::IRBuilderBase &host, llvm::function_ref<void(Fragment &)> build,
                         const LowerOptions &options) {
  if (!canInsertAt(host)) {
    Diagnostics diagnostics;
    diagnostics.error({}, "the host's builder must stand in a function, after its block's phis and "
                          "not after a terminator");
    return diagnostics;
  }
  llvm::Function &function = *host.GetInsertBlock()->getParent();
  const RunningCallback *outer = runningCallback(*function.getParent());
  llvm::MDNode *mark = function.getMetadata(unfinishedKey);
  function.setMetadata(unfinishedKey, llvm::MDNode::get(function.getContext(), {}));
  Diagnostics diagnostics = lowerFragment(host, build, options, outer);
  function.setMetadata(unfinishedKey, mark);
  if (outer && diagnostics.failed())
    outer->fn.module.diagnostics.append(diagnostics);
  return diagnostics;
}

} // namespace davit
