// Lowers constructs in the middle of the host's own function.
//
// The fragment is lowered into a temporary *staging function*, whose code joins the host's only
// once nothing can fail any more. Inside a callback, "the host's function" is one that an outer
// lowering is emitting, perhaps for a device.

#include "analysis/Nesting.h"
#include "ir/Queries.h"
#include "lower/api/FragmentBuilder.h"
#include "lower/api/Pipeline.h"
#include "lower/offload/Offloading.h"
#include "lower/scalar/Aliasing.h"
#include "lower/scalar/CallbackNote.h"
#include "lower/scalar/HostFunctions.h"

#include "lower/scalar/Site.h"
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

bool concernsDevices(Op topLevel) {
  return anyOpIn(topLevel, [](Op op) {
    return op.info().findClause(ClauseCode::Device) || DeclareTargetClause(op) ||
           op.is<RequiresOp>();
  });
}

Site siteAt(const llvm::IRBuilderBase &host, FuncOp fragment, const RunningCallback *caller) {
  llvm::BasicBlock *block = host.GetInsertBlock();
  const llvm::BasicBlock::iterator point = host.GetInsertPoint();
  return {.fragment = fragment,
          .host = block->getParent(),
          .caller = caller,
          .point = host.saveIP(),
          .before = point == block->begin() ? nullptr : &*std::prev(point),
          .fastMath = host.getFastMathFlags(),
          .precision = host.getDefaultFPMathTag()};
}

/// Lowers the fragment's function as part of the host's: with its attributes and debug info.
llvm::Function *lowerForStaging(ModuleLowering &module, FuncOp fragment,
                                llvm::ArrayRef<llvm::Value *> arguments,
                                const llvm::DebugLoc &location) {
  const llvm::Function &outer = *module.part<Site>().host;
  auto *staging = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(module.context), typesOf(arguments), false),
      llvm::GlobalValue::InternalLinkage, fragment.name().str(), module.output);
  inheritAttributes(*staging, outer);
  staging->setSubprogram(outer.getSubprogram());
  module.changes.adopt(staging, fragment.location());
  module.part<Site>().staging = staging;

  FunctionLowering fn(module, staging, fragment);
  if (location)
    fn.b.SetCurrentDebugLocation(location);
  for (auto [parameter, argument] : llvm::zip(staging->args(), arguments)) {
    parameter.setName(argument->getName());
    if (isDistinctObject(fn, argument))
      markDistinctObject(fn, &parameter);
  }
  fn.lowerRegion(fragment.body(), fn.parameters());
  fn.finish();
  return staging;
}

/// Code without branches is moved into the host's current block. That avoids splitting the block,
/// which takes time for each instruction after the insertion point.
void insertStagedCode(llvm::Function *staging, llvm::ArrayRef<llvm::Value *> arguments,
                      llvm::IRBuilderBase &host) {
  llvm::BasicBlock &code = staging->getEntryBlock(), *block = host.GetInsertBlock();
  llvm::BasicBlock &entry = block->getParent()->getEntryBlock();
  hoistSlots(code, entry);
  // A block with an `alloca` stays apart: merged into an entry block, an `alloca` that must run
  // each time would become a static one.
  for (llvm::BasicBlock &later : llvm::make_early_inc_range(llvm::drop_begin(*staging)))
    if (llvm::none_of(llvm::make_pointer_range(later), llvm::IsaPred<llvm::AllocaInst>))
      llvm::MergeBlockIntoPredecessor(&later);

  if (staging->size() == 1 && llvm::isa<llvm::ReturnInst>(code.getTerminator())) {
    for (auto [parameter, argument] : llvm::zip_equal(staging->args(), arguments))
      parameter.replaceAllUsesWith(argument);
    code.getTerminator()->eraseFromParent();
    block->splice(host.GetInsertPoint(), &code);
    return staging->eraseFromParent();
  }
  if (block->isEntryBlock()) { // the split must leave the host's static allocas in it
    llvm::BasicBlock::iterator point = host.GetInsertPoint();
    while (point != block->end() && llvm::isa<llvm::AllocaInst>(*point) &&
           llvm::cast<llvm::AllocaInst>(*point).isStaticAlloca())
      ++point;
    const llvm::DebugLoc location = host.getCurrentDebugLocation();
    hoistSlots({point, block->end()}, *block);
    host.SetInsertPoint(block, point);
    host.SetCurrentDebugLocation(location);
  }
  spliceFunction(staging, arguments, host, &entry);
}

Diagnostics lowerFragment(llvm::IRBuilderBase &host, llvm::function_ref<void(Fragment &)> build,
                          LowerOptions options, RunningCallback *outer) {
  llvm::Function &function = *host.GetInsertBlock()->getParent();
  llvm::Module &output = *function.getParent();
  Diagnostics diagnostics;
  Module module;
  RunningCallback *caller = outer && outer->fn.function == &function ? outer : nullptr;
  FragmentBuilder builder(module, host, caller, diagnostics);
  build(builder);
  const FuncOp fragment = builder.close();
  if (diagnostics.failed())
    return diagnostics;
  TargetChoice target(module, output, diagnostics);
  const auto analysis = prepareForLowering(module, output, options, diagnostics);
  if (analysis && caller)
    diagnostics.append(checkNesting(analysis->graph(), fragment, caller->enclosingConstructs()));
  if (diagnostics.failed())
    return diagnostics;

  const bool isDevice = outer && outer->fn.module.isDevice();
  if (isDevice || llvm::none_of(module.ops(), concernsDevices))
    options.offload = "none";
  options.debugInfo = function.getSubprogram() != nullptr;
  ModuleLowering lowering(*analysis, output, options, allHandlers(), diagnostics);
  lowering.part<Site>() = siteAt(host, fragment, caller);
  const llvm::DebugLoc location = host.getCurrentDebugLocation();
  if (isDevice) {
    lowerForDevice(lowering, outer->fn.module.device);
    lowering.isInsideKernel = outer->fn.module.isKernelCode(outer->op);
    lowering.isVerifiedLater = true;
  }
  if (options.debugInfo)
    lowering.lines.useHostUnit(function.getSubprogram()->getUnit());
  for (auto [source, named] : builder.hostTypes)
    lowering.types.useHostType(source, named);
  if (!isDevice && !lowering.checkSymbols())
    return diagnostics;

  lowering.symbols.requestHostDefinitions(fragment);
  Offloading offloading(lowering);
  llvm::Function *staging = lowerForStaging(lowering, fragment, builder.arguments, location);
  // The outer lowering has already relied on the callback's `effects`.
  if (caller && caller->op.effects() != Effects::Any && !analysis->constructs().empty())
    diagnostics.error(fragment.location(),
                      "a callback that lowers constructs has side effects, which its op's "
                      "'effects' rule out");
  const bool hasSucceeded = offloading.finish();
  // A callback may have borrowed the host's builder.
  if (const llvm::IRBuilderBase::InsertPoint point = lowering.part<Site>().point; point.isSet()) {
    host.restoreIP(point);
    host.SetCurrentDebugLocation(location);
  }
  if (!hasSucceeded)
    return diagnostics;
  target.keep();
  if (!outer) // or else the outer lowering sees to it, once it can no longer fail
    protectForFragment(function, *staging);
  insertStagedCode(staging, builder.arguments, host);
  // If the outer lowering fails, it removes the callback's code, and so must remove what that code
  // uses too. Offload entries and embedded images are the exception: they cannot be taken apart.
  if (caller && !offloadingOf(lowering))
    llvm::append_range(caller->ofFragments, lowering.changes.additions());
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
  RunningCallback *outer = runningCallback(*function.getParent());
  llvm::MDNode *mark = function.getMetadata(unfinishedKey);
  function.setMetadata(unfinishedKey, llvm::MDNode::get(function.getContext(), {}));
  Diagnostics diagnostics = lowerFragment(host, build, options, outer);
  function.setMetadata(unfinishedKey, mark);
  if (outer && diagnostics.failed())
    outer->fn.module.diagnostics.append(diagnostics);
  return diagnostics;
}

} // namespace davit
