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
llvm::SmallVector<llvm::Metadata *> objectScopes(ModuleLowering &module, size_t count) {
  llvm::MDBuilder metadata(module.context);
  auto &made = module.part<ObjectScopes>();
  while (made.size() < count)
    made.push_back(metadata.createAnonymousAliasScope(
        made.empty() ? metadata.createAnonymousAliasScopeDomain()
                     : llvm::cast<llvm::MDNode>(made.front()->getOperand(1))));
  return {made.begin(), made.begin() + count};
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
  return llvm::isa<llvm::AllocaInst>(pointer) || (parameter && parameter->hasNoAliasAttr()) ||
         fn.part<MarkedObjects>().contains(pointer);
}

void markDistinctObject(FunctionLowering &fn, llvm::Value *pointer) {
  fn.part<MarkedObjects>().insert(pointer);
}

void keepObjectsApart(FunctionLowering &fn) {
  const auto &objects = fn.part<MarkedObjects>();
  if (objects.size() < 2)
    return;
  llvm::SmallMapVector<llvm::Value *, llvm::SmallVector<llvm::Instruction *, 4>, 8> accesses;
  bool anyStore = false;
  for (llvm::Instruction &instruction : llvm::instructions(*fn.function)) {
    llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
    llvm::Value *object = address ? llvm::getUnderlyingObject(address) : nullptr;
    if (objects.contains(object) &&
        (accesses.size() < mostObjectsApart || accesses.contains(object))) {
      accesses[object].push_back(&instruction);
      anyStore |= llvm::isa<llvm::StoreInst>(instruction);
    }
  }
  if (accesses.size() < 2 || !anyStore)
    return;

  llvm::LLVMContext &context = fn.module.context;
  const llvm::SmallVector<llvm::Metadata *> scopes = objectScopes(fn.module, accesses.size());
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
  const size_t count = std::min<size_t>(fn.part<MarkedObjects>().size(), mostObjectsApart);
  if (isGpu(fn.module.device) || count < 2)
    return;
  keepObjectsApart(fn);
  // Once the function is inlined into a loop, these keep one call's scopes from covering the next.
  llvm::IRBuilder<> start(&*fn.function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (llvm::Metadata *scope : objectScopes(fn.module, count))
    start.CreateNoAliasScopeDeclaration(llvm::MDNode::get(fn.module.context, scope));
}

} // namespace davit
