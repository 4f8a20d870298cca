#include "lower/core/Transaction.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace davit {
namespace {

bool isValidWithoutDebugInfo(llvm::Function &function) {
  llvm::Function *copy = llvm::Function::Create(
      function.getFunctionType(), llvm::GlobalValue::InternalLinkage, "", function.getParent());
  llvm::ValueToValueMapTy mapped;
  for (auto [from, to] : llvm::zip_equal(function.args(), copy->args()))
    mapped[&from] = &to;
  llvm::CloneFunctionAttributesInto(copy, &function, mapped, /*ModuleLevelChanges=*/false);
  llvm::SmallVector<llvm::ReturnInst *> returns;
  llvm::CloneFunctionBodyInto(*copy, function, mapped,
                              llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals,
                              returns);
  llvm::stripDebugInfo(*copy);
  const bool isValid = !llvm::verifyFunction(*copy);
  copy->eraseFromParent();
  return isValid;
}

} // namespace

llvm::SmallVector<llvm::GlobalValue *> Transaction::additions() const {
  llvm::SmallVector<llvm::GlobalValue *> found = start.additions();
  llvm::erase_if(found, [&](llvm::GlobalValue *global) { return ofCallbacks.contains(global); });
  return found;
}

void Transaction::verifyEarly(llvm::GlobalValue &emitted) {
  const auto check = [&](llvm::Value *made) {
    const auto *function = llvm::dyn_cast_or_null<llvm::Function>(made);
    if (function && !function->empty() && !valid.contains(made) && !llvm::verifyFunction(*function))
      valid.insert(function);
  };
  check(&emitted);
  for (; triedEarly < created.size(); ++triedEarly)
    check(created[triedEarly].first);
}

void Transaction::verifyAtOnce(const llvm::Module &module) {
  bool hasBrokenDebugInfo = false; // a staging function shares the subprogram of the host's
  if (!llvm::verifyModule(module, nullptr, &hasBrokenDebugInfo))
    valid.insert_range(llvm::make_first_range(created));
}

// Attributes, intrinsics and the host's callbacks can all make IR that only LLVM knows to be wrong.
void Transaction::verify(Diagnostics &diagnostics, bool ignoringDebugInfo) {
  for (const auto &[handle, origin] : created) {
    auto *function = llvm::dyn_cast_or_null<llvm::Function>(handle);
    if (!function || valid.contains(function) || !llvm::verifyFunction(*function))
      continue;
    // The host's debug info need not be valid before the host has finished it.
    if (ignoringDebugInfo && isValidWithoutDebugInfo(*function))
      continue;
    std::string complaint;
    llvm::raw_string_ostream os(complaint);
    llvm::verifyFunction(*function, &os);
    diagnostics.error(origin, "LLVM rejects the code of '" + function->getName() +
                                  "': " + llvm::StringRef(complaint).split('\n').first);
  }
}

void Transaction::rollBack() {
  // Besides what was adopted, there is what LLVM's builders have added on the way.
  llvm::SmallSetVector<llvm::GlobalValue *, 16> added;
  for (const auto &[handle, origin] : created)
    if (handle)
      added.insert(llvm::cast<llvm::GlobalValue>(handle));
  added.insert_range(additions());

  // What a callback has added may use a declaration, so one that is still used must stay.
  llvm::SmallVector<llvm::GlobalValue *> declarations;
  for (llvm::GlobalValue *global : added) {
    if (global->isDeclaration()) {
      declarations.push_back(global);
    } else {
      global->replaceAllUsesWith(llvm::PoisonValue::get(global->getType()));
      global->eraseFromParent();
    }
  }
  for (llvm::GlobalValue *global : declarations) {
    global->removeDeadConstantUsers();
    if (global->use_empty())
      global->eraseFromParent();
  }
}

} // namespace davit
