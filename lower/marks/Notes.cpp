#include "lower/marks/Notes.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace davit::marks {
namespace {

using llvm::DbgVariableRecord;

/// Each with the scope of its copy, or null for the variable itself.
struct DeclaredVariables : llvm::DenseSet<std::pair<const DbgVariableRecord *, llvm::DIScope *>> {};

/// Outlining rewires the uses of an address, but not its debug records. So a record names a
/// `freeze` of the address until then.
struct Trackers : std::vector<llvm::WeakVH> {};

bool keepsVariables(FunctionLowering &fn) {
  return fn.function->getSubprogram() && !fn.module.isDevice();
}

void insert(FunctionLowering &fn, llvm::DbgRecord *record) {
  fn.b.GetInsertBlock()->insertDbgRecordBefore(record, fn.b.GetInsertPoint());
}

void emitVariable(FunctionLowering &fn, const DbgVariableRecord &record,
                  llvm::ArrayRef<Value> lifted) {
  llvm::SmallVector<llvm::Value *, 1> locations;
  for (llvm::Value *location : record.location_ops()) {
    const Value value = lifted.consume_front();
    locations.push_back(value                                             ? fn.lookup(value)
                        : llvm::isa_and_nonnull<llvm::Constant>(location) ? location
                                                                          : nullptr);
  }
  const bool isKnown = !llvm::is_contained(locations, nullptr);
  if (record.isDbgAssign() ||
      (record.isDbgDeclare() &&
       !(isKnown && fn.part<DeclaredVariables>().insert({&record, nullptr}).second)))
    return;
  DbgVariableRecord *copy = record.clone();
  for (const auto [index, location] : llvm::enumerate(locations))
    if (location)
      copy->replaceVariableLocationOp(index, location);
  if (!isKnown)
    copy->setKillLocation();
  insert(fn, copy);
}

} // namespace

void emitNote(FunctionLowering &fn, const Note &note) {
  if (const auto *marker = note.source.dyn_cast<llvm::Instruction *>()) {
    auto *slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(fn.lookup(note.values.front()));
    if (slot &&
        llvm::cast<llvm::CallBase>(marker)->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
      fn.b.CreateLifetimeStart(slot);
    else if (slot)
      fn.b.CreateLifetimeEnd(slot);
  } else if (keepsVariables(fn)) {
    const auto *record = llvm::cast<llvm::DbgRecord *>(note.source);
    if (const auto *variable = llvm::dyn_cast<DbgVariableRecord>(record))
      emitVariable(fn, *variable, note.values);
    else
      insert(fn, record->clone());
  }
}

void declareVariable(FunctionLowering &fn, const Origins &origins, Value address) {
  const DbgVariableRecord *record = origins.variables.lookup(address);
  llvm::DILocalScope *scope = origins.scopesOfCopies.lookup(address);
  if (!record || !keepsVariables(fn) ||
      !fn.part<DeclaredVariables>().insert({record, scope}).second)
    return;
  llvm::Value *location = fn.value(address);
  if (!llvm::isa<llvm::AllocaInst>(location))
    fn.module.part<Trackers>().emplace_back(location = fn.b.CreateFreeze(location));
  DbgVariableRecord *copy = record->clone();
  copy->replaceVariableLocationOp(0U, location);
  if (const llvm::DILocalVariable *outer = record->getVariable(); scope) {
    copy->setDebugLoc(llvm::DILocation::get(scope->getContext(), outer->getLine(), 0, scope));
    copy->setVariable(llvm::DILocalVariable::get(
        scope->getContext(), scope, outer->getName(), outer->getFile(), outer->getLine(),
        outer->getType(), /*Arg=*/0, outer->getFlags(), outer->getAlignInBits(), nullptr));
  }
  insert(fn, copy);
}

void finishVariables(ModuleLowering &module) {
  for (llvm::Value *handle : module.part<Trackers>()) {
    auto *tracker = llvm::cast_or_null<llvm::Instruction>(handle);
    if (!tracker)
      continue;
    llvm::Value *location = tracker->getOperand(0);
    // Without optimization, the debugger can find a pointer only in memory.
    if (!llvm::isa<llvm::AllocaInst>(location)) {
      llvm::BasicBlock &entry = tracker->getFunction()->getEntryBlock();
      llvm::Instruction *slot =
          llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(location->getType());
      // It is stored as soon as it is known, since the debugger may stop before its first use.
      auto *definition = llvm::dyn_cast<llvm::Instruction>(location);
      const llvm::BasicBlock::iterator known = (definition ? definition : slot)
                                                   ->getInsertionPointAfterDef()
                                                   .value_or(tracker->getIterator());
      llvm::IRBuilder<> there(known->getParent(), known);
      there.SetCurrentDebugLocation({});
      there.CreateStore(std::exchange(location, slot), slot);
      for (DbgVariableRecord *record : llvm::findDVRDeclares(tracker))
        record->setExpression(
            llvm::DIExpression::prepend(record->getExpression(), llvm::DIExpression::DerefBefore));
    }
    tracker->replaceAllUsesWith(location);
    tracker->eraseFromParent();
  }
}

} // namespace davit::marks
