// A function is *quiet* if it is sure not to synchronize, and only a quiet one keeps `noalias`. The
// library has no state, so what later calls need is kept in the module, as metadata and attributes.

#include "lower/scalar/HostFunctions.h"

#include "analysis/KnownFunctions.h"
#include "lower/core/InstructionEffects.h"
#include "lower/scalar/Aliasing.h"
#include "lower/scalar/DeadStores.h"

#include <llvm/IR/InstIterator.h>

namespace davit {
namespace {

using llvm::Function;

constexpr llvm::StringLiteral quietKey = "davit.quiet";
/// Says that this function and all before it have been looked at.
constexpr llvm::StringLiteral progressKey = "davit.protected";
/// Says that the function's `nobuiltin` is Davit's.
constexpr llvm::StringLiteral opaqueKey = "davit-opaque";

bool isQuiet(const Function &function) { return function.hasMetadata(quietKey); }

bool maySynchronize(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (callee && isQuiet(*callee) && !callee->isInterposable())
    return false;
  return mayHave(effectsOf(instruction), Effect::Synchronizes);
}

/// Takes the quiet from the function, and from all that call it.
void disturb(Function &first) {
  for (llvm::SmallVector<Function *> waiting{&first}; !waiting.empty();) {
    Function *function = waiting.pop_back_val();
    if (!isQuiet(*function))
      continue;
    function->setMetadata(quietKey, nullptr);
    suspendNoAlias(*function);
    for (llvm::User *user : function->users())
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
          call && call->getCalledOperand() == function && call->getParent() && call->getFunction())
        waiting.push_back(call->getFunction());
  }
}

/// The function's body may be yet to come. LLVM infers no attributes from one that is `nobuiltin`.
void takePrecautions(Function &function) {
  if (function.isDeclaration() && !libraryEffects(function.getName()).hasAny(Effect::CallsUnknown))
    return;
  if (isOpenToDeadStores(function) && !function.hasFnAttribute(llvm::Attribute::NoBuiltin)) {
    function.addFnAttr(llvm::Attribute::NoBuiltin);
    function.addFnAttr(opaqueKey);
  }
  suspendNoAlias(function);
}

void dropPrecautions(Function &function) {
  if (function.hasFnAttribute(opaqueKey)) {
    function.removeFnAttr(llvm::Attribute::NoBuiltin);
    function.removeFnAttr(opaqueKey);
  }
  restoreNoAlias(function);
}

/// All start out as quiet, so that a cycle of calls that never synchronizes stays so.
void protect(llvm::ArrayRef<Function *> finished, const Function *temporary = nullptr) {
  for (Function *function : finished) {
    dropPrecautions(*function);
    if (function != temporary)
      guardAgainstDeadStores(*function);
    function->setMetadata(quietKey, llvm::MDNode::get(function->getContext(), {}));
  }
  for (Function *function : finished)
    if (isQuiet(*function) && llvm::any_of(llvm::instructions(*function), maySynchronize))
      disturb(*function);
  for (Function *function : finished)
    replaceNoAliasByScopes(*function);
}

/// The metadata names its function, so that it does not hold for a copy.
bool showsProgress(const Function &function) {
  const llvm::MDNode *node = function.getMetadata(progressKey);
  return node && node->getNumOperands() == 1 &&
         llvm::mdconst::dyn_extract_or_null<Function>(node->getOperand(0)) == &function;
}

void protectNew(llvm::Module &module, const Function *temporary) {
  llvm::SmallVector<Function *> finished;
  Function *last = nullptr;
  for (Function &function : llvm::reverse(module)) {
    if (showsProgress(function))
      break;
    if (!last && &function != temporary)
      last = &function;
    if (isFinished(function))
      finished.push_back(&function);
    else
      takePrecautions(function);
  }
  protect(finished, temporary);
  if (last)
    last->setMetadata(progressKey,
                      llvm::MDNode::get(module.getContext(), llvm::ValueAsMetadata::get(last)));
}

} // namespace

bool isFinished(const Function &function) {
  return !function.empty() && !function.hasMetadata(unfinishedKey) &&
         llvm::all_of(function,
                      [](const llvm::BasicBlock &block) { return block.getTerminator(); });
}

void protectAllFunctions(llvm::Module &module) {
  llvm::SmallVector<Function *> finished;
  for (Function &function : module) {
    if (isFinished(function))
      finished.push_back(&function);
    else if (function.isDeclaration())
      dropPrecautions(function);
  }
  protect(finished);
  for (Function &function : module)
    for (const llvm::StringRef key : {quietKey, progressKey})
      function.setMetadata(key, nullptr);
}

void protectNewFunctions(llvm::Module &module) { protectNew(module, nullptr); }

bool awaitsProtection(const llvm::Module &module) { return llvm::any_of(module, showsProgress); }

void protectForFragment(Function &host, Function &staging) {
  protectNew(*host.getParent(), &staging);
  if (!isQuiet(staging))
    disturb(host);
  takePrecautions(host);
}

} // namespace davit
