#include "lower/scalar/Unwinding.h"

#include "analysis/Constructs.h"
#include "lower/core/InstructionEffects.h"
#include "lower/device/Device.h"
#include "lower/scalar/Site.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/EHPersonalities.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace davit {
namespace {

using llvm::CallInst;
using llvm::Function;

struct ForbiddenCalls : std::vector<llvm::WeakTrackingVH> {};

constexpr llvm::StringLiteral cxxPersonality = "__gxx_personality_v0";
/// This one runs cleanups for the exceptions of any language, and needs no C++ library.
constexpr llvm::StringLiteral cPersonality = "__gcc_personality_v0";

bool isCxx(const Function &function) {
  return function.hasPersonalityFn() && function.getPersonalityFn()->getName() == cxxPersonality;
}

/// The personality of the module's language, since LLVM inlines only where personalities agree.
/// It is found by name: a fragment must not take time for each function of the module.
Function *usualPersonality(const llvm::Module &module) {
  for (const llvm::StringRef name : std::initializer_list<llvm::StringRef>{
           cxxPersonality, "rust_eh_personality", "__gnat_personality_v0", "__objc_personality_v0"})
    if (Function *found = module.getFunction(name))
      return found;
  return nullptr;
}

void emitEnd(llvm::IRBuilderBase &b, llvm::Value *caught) {
  Function &function = *b.GetInsertBlock()->getParent();
  llvm::Module &module = *function.getParent();
  if (caught && isCxx(function))
    b.CreateCall(module.getOrInsertFunction("__cxa_begin_catch", b.getPtrTy(), b.getPtrTy()),
                 b.CreateExtractValue(caught, 0))
        ->setDoesNotThrow();
  CallInst *end = b.CreateCall(
      module.getOrInsertFunction(isCxx(function) ? "_ZSt9terminatev" : "abort", b.getVoidTy()));
  end->setDoesNotThrow();
  end->setDoesNotReturn();
  b.CreateUnreachable();
}

/// All landing pads of a function must have the same type.
llvm::Type *padType(Function &function) {
  for (llvm::BasicBlock &block : function)
    if (const llvm::LandingPadInst *pad = block.getLandingPadInst())
      return pad->getType();
  llvm::IRBuilder<> b(function.getContext());
  return llvm::StructType::get(b.getPtrTy(), b.getInt32Ty());
}

llvm::BasicBlock *createPad(Function &function) {
  llvm::Module &module = *function.getParent();
  llvm::Type *type = padType(function);
  llvm::IRBuilder<> b(llvm::BasicBlock::Create(function.getContext(), "terminate", &function));
  if (!function.hasPersonalityFn()) {
    llvm::Value *chosen = usualPersonality(module);
    if (!chosen)
      chosen =
          module.getOrInsertFunction(cPersonality, llvm::FunctionType::get(b.getInt32Ty(), true))
              .getCallee();
    function.setPersonalityFn(llvm::cast<llvm::Constant>(chosen));
  }
  llvm::LandingPadInst *pad = b.CreateLandingPad(type, 1);
  if (isCxx(function))
    pad->addClause(nullPointer(b));
  else
    pad->setCleanup(true);
  emitEnd(b, pad);
  return b.GetInsertBlock();
}

/// Keeps the metadata, by which for example a `simd` loop knows its accesses.
void changeToInvoke(CallInst &call, llvm::BasicBlock *pad) {
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> metadata;
  call.getAllMetadataOtherThanDebugLoc(metadata);
  llvm::BasicBlock *block = call.getParent();
  llvm::changeToInvokeAndSplitBasicBlock(&call, pad);
  for (auto [kind, node] : metadata)
    block->getTerminator()->setMetadata(kind, node);
}

bool canMoveToThunk(const CallInst &call) {
  return !call.hasOperandBundles() && !call.canReturnTwice() && !call.hasInAllocaArgument() &&
         !call.getAttributes().hasAttrSomewhere(llvm::Attribute::SwiftError);
}

/// Moves the call into a function of its own, which LLVM's inliner removes again.
void moveToThunk(ModuleLowering &module, CallInst &call) {
  llvm::SmallVector<llvm::Use *> passed;
  llvm::SmallVector<llvm::Value *> arguments;
  for (llvm::Use &operand : call.operands()) {
    if (llvm::isa<llvm::Instruction, llvm::Argument>(operand)) {
      passed.push_back(&operand);
      arguments.push_back(operand);
    }
  }
  auto *thunk = Function::Create(llvm::FunctionType::get(call.getType(), typesOf(arguments), false),
                                 Function::InternalLinkage, "davit.call", module.output);
  inheritAttributes(*thunk, *call.getFunction());
  thunk->setDoesNotThrow();
  module.changes.adopt(thunk);
  llvm::IRBuilder<> b(&call);
  call.replaceAllUsesWith(b.CreateCall(thunk, arguments));
  for (auto [operand, parameter] : llvm::zip_equal(passed, thunk->args()))
    operand->set(&parameter);
  call.removeFromParent();
  llvm::IRBuilder<> inside(llvm::BasicBlock::Create(module.context, "", thunk));
  inside.Insert(&call)->setDebugLoc({});
  emitReturn(inside, call.getType()->isVoidTy() ? nullptr : &call);
  changeToInvoke(call, createPad(*thunk));
}

} // namespace

bool mayUnwind(const CallInst &call) {
  if (call.doesNotThrow() || call.isMustTailCall())
    return false;
  if (const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand()))
    return assembly->canThrow();
  return effectsOf(call).hasAny(Effect::CallsUnknown);
}

bool isInConstruct(const ModuleLowering &module) {
  return llvm::any_of(llvm::reverse(module.openOps),
                      [](const auto &open) { return isConstruct(open.first); });
}

void forbidUnwinding(ModuleLowering &module, CallInst &call) {
  if (!isGpu(module.device) && mayUnwind(call))
    module.part<ForbiddenCalls>().emplace_back(&call);
}

void emitTermination(FunctionLowering &fn, llvm::Value *caught) {
  if (!isGpu(fn.module.device))
    return emitEnd(fn.b, caught);
  fn.b.CreateIntrinsic(llvm::Intrinsic::trap, {});
  fn.b.CreateUnreachable();
}

void settleUnwinding(ModuleLowering &module) {
  llvm::SmallPtrSet<llvm::Value *, 16> calls;
  llvm::SmallSetVector<Function *, 4> functions;
  for (llvm::Value *recorded : std::exchange(module.part<ForbiddenCalls>(), {})) {
    auto *call = llvm::dyn_cast_or_null<CallInst>(recorded);
    if (call && call->getParent() && call->getFunction() && mayUnwind(*call)) {
      calls.insert(call);
      functions.insert(call->getFunction());
    }
  }
  for (Function *function : functions) {
    if (function->hasPersonalityFn() &&
        llvm::isScopedEHPersonality(llvm::classifyEHPersonality(function->getPersonalityFn())))
      continue; // Windows has no landing pads
    // The host may yet choose a personality for its function, unless that seems to have one.
    const bool leavesPersonalityOpen = function == module.part<Site>().staging &&
                                       !function->hasPersonalityFn() &&
                                       !usualPersonality(module.output);
    llvm::SmallVector<CallInst *> own;
    for (llvm::BasicBlock &block : *function)
      for (llvm::Instruction &instruction : block)
        if (calls.contains(&instruction))
          own.push_back(llvm::cast<CallInst>(&instruction));
    llvm::BasicBlock *pad = nullptr;
    for (CallInst *call : llvm::reverse(own)) { // so that each split moves few instructions
      if (leavesPersonalityOpen && canMoveToThunk(*call))
        moveToThunk(module, *call);
      else
        changeToInvoke(*call, pad = pad ? pad : createPad(*function));
    }
  }
}

void removeUnwinding(Function &function) {
  if (!function.hasPersonalityFn())
    return;
  for (llvm::BasicBlock &block : function)
    if (auto *invoke = llvm::dyn_cast_or_null<llvm::InvokeInst>(block.getTerminator()))
      llvm::changeToCall(invoke);
  llvm::EliminateUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
}

} // namespace davit
