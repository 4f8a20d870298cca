#include "lower/scalar/Aliasing.h"

#include "lower/core/InstructionEffects.h"
#include "lower/device/Device.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

namespace davit {
namespace {

// Each object's accesses list all the others, so the metadata grows with the square of this.
constexpr size_t mostObjectsApart = 24;
/// Stands on a parameter in the place of `noalias`.
constexpr llvm::StringLiteral suspendedKey = "davit-noalias";

struct MarkedObjects : llvm::SmallPtrSet<llvm::Value *, 8> {};
struct AliasNodes : llvm::DenseMap<detail::Word, llvm::MDNode *> {};
struct ObjectScopes : llvm::SmallVector<llvm::MDNode *, 0> {};

llvm::MDNode *aliasNode(ModuleLowering &module, Symbol aliasType) {
  auto &aliasNodes = module.part<AliasNodes>();
  llvm::SmallVector<AliasTypeOp> unknown;
  llvm::MDNode *node = nullptr;
  for (Symbol at = aliasType; at && !(node = aliasNodes.lookup(at.word()));
       at = unknown.back().within())
    unknown.push_back(module.ir.lookup(at).as<AliasTypeOp>());
  llvm::MDBuilder metadata(module.context);
  for (const AliasTypeOp op : llvm::reverse(unknown))
    aliasNodes[op.name().word()] = node =
        node ? metadata.createTBAAScalarTypeNode(op.label().str(), node)
             : metadata.createTBAARoot(op.label().str());
  return node;
}

/// All functions use the same scopes: LLVM compares scopes only within a function, and inlining
/// renames those of the callee.
llvm::SmallVector<llvm::Metadata *> objectScopes(llvm::LLVMContext &context, ObjectScopes &made,
                                                 size_t count) {
  llvm::MDBuilder metadata(context);
  while (made.size() < count)
    made.push_back(metadata.createAnonymousAliasScope(
        made.empty() ? metadata.createAnonymousAliasScopeDomain()
                     : llvm::cast<llvm::MDNode>(made.front()->getOperand(1))));
  return {made.begin(), made.begin() + count};
}

/// Returns the scopes that it has used.
llvm::SmallVector<llvm::Metadata *> keepApart(llvm::Function &function,
                                              const MarkedObjects &objects, ObjectScopes &made) {
  if (objects.size() < 2)
    return {};
  llvm::SmallMapVector<llvm::Value *, llvm::SmallVector<llvm::Instruction *, 4>, 8> accesses;
  bool anyStore = false;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
    llvm::Value *object = address ? llvm::getUnderlyingObject(address) : nullptr;
    if (objects.contains(object) &&
        (accesses.size() < mostObjectsApart || accesses.contains(object))) {
      accesses[object].push_back(&instruction);
      anyStore |= llvm::isa<llvm::StoreInst>(instruction);
    }
  }
  if (accesses.size() < 2 || !anyStore)
    return {};

  llvm::LLVMContext &context = function.getContext();
  llvm::SmallVector<llvm::Metadata *> scopes = objectScopes(context, made, accesses.size());
  for (auto [index, object] : llvm::enumerate(accesses)) {
    llvm::SmallVector<llvm::Metadata *> others = scopes;
    others.erase(others.begin() + index);
    llvm::MDNode *own = llvm::MDNode::get(context, scopes[index]);
    llvm::MDNode *apart = llvm::MDNode::get(context, others);
    for (llvm::Instruction *access : object.second) {
      access->setMetadata(llvm::LLVMContext::MD_alias_scope, own);
      access->setMetadata(llvm::LLVMContext::MD_noalias, apart);
    }
  }
  return scopes;
}

void keepParametersApart(llvm::Function &function, const MarkedObjects &objects,
                         ObjectScopes &made) {
  // Once the function is inlined into a loop, these keep one call's scopes from covering the next.
  for (llvm::Metadata *scope : keepApart(function, objects, made))
    llvm::IRBuilder<>(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
        .CreateNoAliasScopeDeclaration(llvm::MDNode::get(function.getContext(), scope));
}

bool isSuspended(const llvm::Argument &parameter) {
  return parameter.getParent()->getAttributes().hasParamAttr(parameter.getArgNo(), suspendedKey);
}

llvm::SmallVector<llvm::Argument *> takeSuspended(llvm::Function &function) {
  llvm::SmallVector<llvm::Argument *> found;
  for (llvm::Argument &parameter : llvm::make_filter_range(function.args(), isSuspended)) {
    function.removeParamAttr(parameter.getArgNo(), suspendedKey);
    found.push_back(&parameter);
  }
  return found;
}

} // namespace

// An access can have only one tag, which must not be a root. Leaving a tag out is always safe.
llvm::MDNode *aliasTag(ModuleLowering &module, List<Symbol> aliasTypes) {
  if (aliasTypes.size() != 1)
    return nullptr;
  llvm::MDNode *node = aliasNode(module, aliasTypes[0]);
  if (node->getNumOperands() == 1)
    return nullptr;
  return llvm::MDBuilder(module.context).createTBAAStructTagNode(node, node, 0);
}

bool isDistinctObject(FunctionLowering &fn, const llvm::Value *pointer) {
  const auto *parameter = llvm::dyn_cast<llvm::Argument>(pointer);
  return llvm::isa<llvm::AllocaInst>(pointer) ||
         (parameter && (parameter->hasNoAliasAttr() || isSuspended(*parameter))) ||
         fn.part<MarkedObjects>().contains(pointer);
}

void markDistinctObject(FunctionLowering &fn, llvm::Value *pointer) {
  fn.part<MarkedObjects>().insert(pointer);
}

void keepObjectsApart(FunctionLowering &fn) {
  keepApart(*fn.function, fn.part<MarkedObjects>(), fn.module.part<ObjectScopes>());
}

void weakenNoAlias(FunctionLowering &fn, FuncOp source) {
  if (llvm::none_of(fn.function->args(), std::mem_fn(&llvm::Argument::hasNoAliasAttr)))
    return;
  const EffectSet effects = fn.module.analysis.effects().inside(source).effects();
  const auto maySynchronize = [](const llvm::Instruction &instruction) {
    return mayHave(effectsOf(instruction), Effect::Synchronizes);
  };
  // The analysis cannot see the code of callbacks, but that has been emitted by now.
  if (!mayHave(effects.without(Effect::RunsHostCode), Effect::Synchronizes) &&
      (!effects.hasAny(Effect::RunsHostCode) ||
       llvm::none_of(llvm::instructions(*fn.function), maySynchronize)))
    return;
  for (llvm::Argument &parameter : fn.function->args()) {
    if (parameter.hasNoAliasAttr())
      markDistinctObject(fn, &parameter);
    parameter.removeAttr(llvm::Attribute::NoAlias);
  }
  if (!isGpu(fn.module.device))
    keepParametersApart(*fn.function, fn.part<MarkedObjects>(), fn.module.part<ObjectScopes>());
}

void suspendNoAlias(llvm::Function &function) {
  for (llvm::Argument &parameter : function.args()) {
    if (!parameter.hasNoAliasAttr() || parameter.hasStructRetAttr())
      continue;
    parameter.removeAttr(llvm::Attribute::NoAlias);
    parameter.addAttr(llvm::Attribute::get(function.getContext(), suspendedKey));
    for (llvm::User *user : function.users()) // the inliner also believes a call's attributes
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
          call && call->getCalledFunction() == &function)
        call->removeParamAttr(parameter.getArgNo(), llvm::Attribute::NoAlias);
  }
}

void restoreNoAlias(llvm::Function &function) {
  for (llvm::Argument *parameter : takeSuspended(function))
    parameter->addAttr(llvm::Attribute::NoAlias);
}

void replaceNoAliasByScopes(llvm::Function &function) {
  MarkedObjects objects;
  objects.insert_range(takeSuspended(function));
  ObjectScopes own;
  keepParametersApart(function, objects, own);
}

} // namespace davit
