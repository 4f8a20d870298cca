#include "lower/device/Uses.h"

#include "lower/device/DeviceFormat.h"

#include <llvm/IR/IRBuilder.h>

namespace davit {
namespace {

struct RecordedUses : llvm::StringMap<Location> {};

} // namespace

void recordUses(ModuleLowering &device, const llvm::Instruction &user, Location location) {
  for (const llvm::Value *operand : user.operand_values())
    if (llvm::isa<llvm::GlobalValue>(operand) && location.file)
      device.part<RecordedUses>().try_emplace(operand->getName(), location);
}

Location placeOfUse(ModuleLowering &device, const llvm::GlobalValue &symbol) {
  return device.part<RecordedUses>().lookup(symbol.getName());
}

void noteUse(llvm::GlobalObject &declaration, Location location) {
  if (!location.file || declaration.hasMetadata(format::useKey))
    return;
  llvm::LLVMContext &context = declaration.getContext();
  llvm::IRBuilder<> b(context);
  declaration.setMetadata(
      format::useKey,
      llvm::MDNode::get(context, {llvm::MDString::get(context, location.file.str()),
                                  llvm::ConstantAsMetadata::get(b.getInt32(location.line)),
                                  llvm::ConstantAsMetadata::get(b.getInt32(location.column))}));
}

void noteUses(ModuleLowering &device) {
  const auto note = [&](Op user, Value operand) {
    auto *object =
        llvm::dyn_cast_or_null<llvm::GlobalObject>(device.symbols.lookup(operand.symbol()));
    if (object && (object->isDeclaration() || object->getAddressSpace() != 0))
      noteUse(*object, user.location());
  };
  const auto noteOperands = [&](Op user) { user.forEachOperand(std::bind_front(note, user)); };
  const auto noteKernel = [&](Op op) {
    if (op.is<TargetOp>())
      op.walk(noteOperands);
  };
  for (const Op op : device.ir.ops()) {
    if (device.symbols.lookup(op.symbol()))
      op.walk(noteOperands);
    else
      op.walk(noteKernel);
  }
  // A symbol that still has no noted use is used by an inlined recipe.
  for (const Op op : device.ir.ops())
    if (op.is<PrivateOp>() || op.is<DeclareReductionOp>())
      op.walk(noteOperands);
  for (llvm::GlobalObject &object : device.output.global_objects())
    if (object.isDeclaration())
      noteUse(object, placeOfUse(device, object));
}

} // namespace davit
