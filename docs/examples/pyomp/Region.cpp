// Reading and rewriting the markers.

#include "Adapter.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace pyomp {

Variable Variable::of(const Bundle &bundle) {
  ArrayRef<Value *> operands = bundle.inputs();
  if (operands.empty() || !operands[0]->getType()->isPointerTy())
    return {};
  if (auto *slot = dyn_cast<AllocaInst>(operands[0])) {
    Type *type = slot->getAllocatedType();
    auto *count = dyn_cast<ConstantInt>(slot->getArraySize());
    if (count)
      return {slot, count->isOne() ? type : ArrayType::get(type, count->getZExtValue())};
  }
  if (operands.size() > 1 && isa<PoisonValue>(operands[1]))
    return {operands[0], operands[1]->getType()};
  return {};
}

bool Variable::isArray() const {
  auto *record = dyn_cast_or_null<StructType>(type);
  if (!record || record->getNumElements() != Strides + 1)
    return false;
  ArrayRef<Type *> fields = record->elements();
  return fields[MemInfo]->isPointerTy() && fields[Count]->isIntegerTy(64) &&
         fields[ItemSize]->isIntegerTy(64) && fields[Data]->isPointerTy() &&
         fields[Shape]->isArrayTy() && fields[Shape]->getArrayElementType()->isIntegerTy(64) &&
         fields[Strides] == fields[Shape];
}

Bundle Variable::inClause(StringRef name) const {
  return clause(name, {address, PoisonValue::get(type)});
}

Bundle clause(StringRef name, Values operands) {
  return Bundle(("QUAL.OMP." + name).str(), std::move(operands));
}

StringRef nameOf(const Bundle &bundle) {
  StringRef name = bundle.getTag();
  name.consume_front("QUAL.OMP.");
  return name;
}

constexpr StringLiteral entryName = "llvm.directive.region.entry";
constexpr StringLiteral exitName = "llvm.directive.region.exit";

static CallInst *asMarker(Value *value, StringRef name) {
  auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName() == name && call->hasOperandBundles() ? call
                                                                                          : nullptr;
}

std::vector<Region> Region::all(Function &function) {
  std::vector<Region> regions;
  if (function.isDeclaration())
    return regions;
  for (BasicBlock *block : post_order(&function))
    for (Instruction &instruction : reverse(*block)) {
      CallInst *entry = asMarker(&instruction, entryName);
      if (!entry || !entry->hasOneUse())
        continue;
      if (CallInst *exit = asMarker(entry->user_back(), exitName))
        entry->getOperandBundlesAsDefs(regions.emplace_back(Region{entry, exit}).bundles);
    }
  return regions;
}

void Region::create(StringRef directive, Instruction *first, Instruction *last,
                    ArrayRef<Bundle> clauses) {
  Module &module = *first->getModule();
  SmallVector<Bundle> bundles{Bundle(("DIR.OMP." + directive).str(), Values())};
  append_range(bundles, clauses);
  Value *token = IRBuilder<>(first).CreateCall(module.getFunction(entryName), {}, bundles);
  IRBuilder<>(last).CreateCall(module.getFunction(exitName), {token},
                               {Bundle(("DIR.OMP.END." + directive).str(), Values())});
}

StringRef Region::directive() const {
  StringRef name = entry->getOperandBundleAt(0).getTagName();
  name.consume_front("DIR.OMP.");
  return name;
}

const Bundle *Region::find(StringRef name) const {
  const Bundle *found = find_if(bundles, [&](const Bundle &each) { return nameOf(each) == name; });
  return found == bundles.end() ? nullptr : found;
}

std::vector<Bundle> Region::take(StringRef prefix) {
  auto matches = [&](const Bundle &each) { return nameOf(each).starts_with(prefix); };
  std::vector<Bundle> taken;
  copy_if(bundles, std::back_inserter(taken), matches);
  erase_if(bundles, matches);
  return taken;
}

std::vector<Instruction *> Region::code() const {
  std::vector<Instruction *> found;
  BasicBlock *first = entry->getParent();
  for (auto block = df_begin(first); block != df_end(first);) {
    Instruction *at = *block == first ? entry->getNextNode() : &block->front();
    for (; at && at != exit; at = at->getNextNode())
      found.push_back(at);
    at ? block.skipChildren() : ++block;
  }
  return found;
}

Error Region::refuse(const Twine &why) const {
  const DILocation *at = entry->getDebugLoc();
  std::string place = at ? (at->getFilename() + ":" + Twine(at->getLine())).str()
                         : ("@" + entry->getFunction()->getName()).str();
  return createStringError(place + ": error: " + why);
}

void Region::commit() {
  CallInst *old = std::exchange(entry, CallInst::Create(entry, bundles, entry->getIterator()));
  old->replaceAllUsesWith(entry);
  old->eraseFromParent();
}

} // namespace pyomp
