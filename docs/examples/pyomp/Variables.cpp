// Each of Numba's variables is zero or owns its references: an assignment releases the old value.
// Private copies must keep to that from their first moment to their last.

#include "Adapter.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace pyomp {

/// Whether the slot is one of those that Numba makes for its own use. They own nothing.
static bool isTemporary(const Value *slot) {
  StringRef name = slot->getName();
  return name.starts_with(".") || name.starts_with("excinfo") || name == "quot" || name == "rem";
}

static void callRuntime(IRBuilderBase &ir, StringRef name, Value *memInfo) {
  Module &module = *ir.GetInsertBlock()->getModule();
  ir.CreateCall(module.getOrInsertFunction(name, ir.getVoidTy(), ir.getPtrTy()), memInfo);
}

References::References(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || call->getCalledOperand()->getName() != "NRT_decref" || call->arg_size() != 1)
      continue;
    Path path;
    Value *from = call->getArgOperand(0)->stripPointerCasts();
    for (; auto *part = dyn_cast<ExtractValueInst>(from); from = part->getAggregateOperand())
      path.insert(path.begin(), part->idx_begin(), part->idx_end());
    auto *load = dyn_cast<LoadInst>(from);
    auto *slot = load ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
    if (slot && slot->getAllocatedType() == load->getType() && !isTemporary(slot))
      paths[slot].insert(path);
  }
}

void References::retain(IRBuilderBase &ir, Variable variable, Value *value) const {
  call(ir, "NRT_incref", variable, value);
}

void References::release(IRBuilderBase &ir, Variable variable, Value *value) const {
  call(ir, "NRT_decref", variable, value);
}

void References::call(IRBuilderBase &ir, StringRef name, Variable variable, Value *value) const {
  if (!areIn(variable))
    return;
  for (const Path &path : paths.at(variable.address))
    callRuntime(ir, name, path.empty() ? value : ir.CreateExtractValue(value, path));
}

/// The name of the copy function that a bundle gives, or an empty string.
static StringRef copyFunctionOf(const Bundle &bundle) {
  auto *bytes = dyn_cast<ConstantDataArray>(bundle.inputs().back());
  return bytes && bytes->isString() ? bytes->getAsString() : "";
}

Expected<Value *> copyValue(IRBuilderBase &ir, const Region &region, const Bundle &firstprivate,
                            Value *value, const References &references) {
  StringRef name = copyFunctionOf(firstprivate);
  if (name.empty()) {
    references.retain(ir, Variable::of(firstprivate), value);
    return value;
  }
  Function *copy = region.entry->getModule()->getFunction(name);
  if (!copy ||
      copy->getFunctionType() != FunctionType::get(value->getType(), value->getType(), false))
    return region.refuse("the module has no copy function '" + name + "' for this array");
  Value *made = ir.CreateCall(copy, value);
  // Numba counts nothing in a function that it sees allocate nothing. The copy is still to be
  // freed.
  if (Variable variable = Variable::of(firstprivate);
      variable.isArray() && !references.areIn(variable)) {
    IRBuilder<> end(region.exit);
    callRuntime(end, "NRT_decref", end.CreateExtractValue(made, MemInfo));
  }
  return made;
}

/// The store that advances the index of the region's loop, or null.
static StoreInst *findIncrement(const Region &region) {
  const Bundle *index = region.find("NORMALIZED.IV");
  for (Instruction *instruction : region.code())
    if (auto *store = dyn_cast<StoreInst>(instruction))
      if (index && store->getPointerOperand() == Variable::of(*index).address &&
          !isa<Constant>(store->getValueOperand()))
        return store;
  return nullptr;
}

Error orderBody(Region &region) {
  StoreInst *increment = findIncrement(region);
  BasicBlock *header = increment ? increment->getParent()->getSingleSuccessor() : nullptr;
  if (!header || header->getTerminator()->getNumSuccessors() != 2)
    return region.refuse("the 'ordered' loop has an unknown shape");
  BasicBlock *body = header->getTerminator()->getSuccessor(0);
  Region::create("ORDERED", &*body->getFirstInsertionPt(), increment->getNextNode());
  return Error::success();
}

/// Assigns the private copy to the original at the end of the last iteration.
static Error copyOut(const Region &region, Variable variable, const References &references) {
  StoreInst *increment = findIncrement(region);
  const Bundle *upper = region.find("NORMALIZED.UB");
  if (!increment || !upper || region.isKernel())
    return region.refuse("only a loop on the host can have a 'lastprivate' array or object");
  // Under another name, the address still means the original inside the region.
  IRBuilder<> ir(region.entry);
  Variable original{ir.CreatePtrAdd(variable.address, ir.getInt64(0)), variable.type};
  ir.SetInsertPoint(increment);
  Value *isLast = ir.CreateICmpSGT(increment->getValueOperand(), Variable::of(*upper).load(ir));
  ir.SetInsertPoint(SplitBlockAndInsertIfThen(isLast, increment, /*Unreachable=*/false));
  Value *value = variable.load(ir);
  references.retain(ir, variable, value);
  references.release(ir, variable, original.load(ir));
  ir.CreateStore(value, original.address);
  return Error::success();
}

/// Adds `PRIVATE` for the temporaries that the region uses and no clause names.
static void privatizeTemporaries(Region &region) {
  SmallPtrSet<Value *, 32> listed;
  for (const Bundle &bundle : region.bundles)
    listed.insert_range(bundle.inputs());
  for (Instruction *instruction : region.code())
    for (Value *operand : instruction->operands())
      if (isa<AllocaInst>(operand) && isTemporary(operand) && listed.insert(operand).second)
        region.bundles.push_back(clause("PRIVATE", {operand}));
}

Error adaptVariables(Region &region, const References &references) {
  StringRef directive = region.directive();
  bool isTask = directive == "TASK";
  if (isTask || region.isKernel() || directive.contains("PARALLEL") || directive.contains("TEAMS"))
    privatizeTemporaries(region);

  IRBuilder<> outside(region.entry), start(region.entry->getNextNode()), end(region.exit);
  // A variable may be listed twice, and then `PRIVATE` gives way.
  std::map<Value *, StringRef> settled;
  auto own = [&](Variable variable, Value *value) {
    start.CreateStore(value, variable.address);
    if (references.areIn(variable))
      references.release(end, variable, variable.load(end));
  };
  for (Bundle &bundle : region.bundles) {
    Variable variable = Variable::of(bundle);
    std::string name = nameOf(bundle).str();
    if (!variable.address || name == "PRIVATE" || name == "SHARED" || name.starts_with("DEPEND"))
      continue;
    bool isFirst = name == "FIRSTPRIVATE", isLast = name == "LASTPRIVATE";
    auto [earlier, isNew] = settled.emplace(variable.address, isFirst ? "first" : "other");
    if (!references.areIn(variable) && copyFunctionOf(bundle).empty())
      continue;
    if (name == "COPYPRIVATE" || (!isNew && isFirst != (earlier->second == "first")))
      return region.refuse("an array or object cannot be 'copyprivate', or both 'firstprivate' "
                           "and 'lastprivate'");
    if (isNew && isFirst) {
      // A task's copy is made when the task is, and reaches it as a value.
      IRBuilder<> &ir = isTask ? outside : start;
      Expected<Value *> copy = copyValue(ir, region, bundle, variable.load(ir), references);
      if (!copy)
        return copy.takeError();
      own(variable, *copy);
    } else if (isNew && isLast) {
      own(variable, Constant::getNullValue(variable.type));
      if (Error error = copyOut(region, variable, references))
        return error;
    }
    if (isFirst || isLast)
      bundle = variable.inClause(isFirst && !isTask ? "FIRSTPRIVATE" : "PRIVATE");
  }
  for (const Bundle &bundle : region.bundles)
    if (Variable variable = Variable::of(bundle); variable.address && nameOf(bundle) == "PRIVATE")
      if (settled.emplace(variable.address, "private").second)
        own(variable, Constant::getNullValue(variable.type));
  return Error::success();
}

} // namespace pyomp
