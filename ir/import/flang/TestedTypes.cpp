// flang tells the dynamic type of a variable by the address of the type's description. A device has
// copies of those constants, at other addresses, so `select type` there would match no variable
// that comes from the host, and a type-bound call would use the host's table.
//
// So the descriptions that device code tests for are declared for the device, and so are those with
// a procedure that is, which any file may call. The map runtime then finds the copies, and puts
// their addresses into the descriptors that it sends. With unified memory nothing needs to be sent,
// so there device code uses the host's descriptions.

#include "ir/DynamicTypes.h"
#include "ir/import/flang/Mends.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace davit::importer {
namespace {

/// By the word of their symbol.
using Descriptions = llvm::MapVector<detail::Word, GlobalOp>;

llvm::SmallVector<Op> deviceCodeOf(Module &module) {
  llvm::SmallVector<Op> code;
  const auto add = [&](Op op) { code.push_back(op); };
  for (const Op op : module.ops()) {
    if (op.as<FuncOp>().declareTarget() != DeclareTargetKind::None)
      op.walk(add);
    else if (op.is<FuncOp>())
      op.walk([&](Op inner) {
        if (inner.is<TargetOp>())
          inner.walk(add);
      });
  }
  return code;
}

/// A type-bound call reads a description, and so do the runtime's tests. Any type may come there.
bool readsDescription(Op op, Type ofDescription) {
  return (op.is<GepOp>() && op.as<GepOp>().type() == ofDescription) ||
         llvm::is_contained({"_FortranAClassIs", "_FortranAExtendsTypeOf", "_FortranASameTypeAs"},
                            op.as<CallOp>().callee().symbol().str());
}

/// Whether a procedure that is bound to the type is declared for the device.
bool bindsDeviceCode(Module &module, GlobalOp description) {
  bool found = false;
  const auto visitBinding = [&](Op op) {
    const Symbol symbol = op.as<PtrToIntOp>().value().symbol();
    const auto binding = symbol ? module.lookup(symbol).as<FuncOp>() : FuncOp();
    found |= binding.declareTarget() != DeclareTargetKind::None &&
             binding.deviceType() != DeviceType::Host;
  };
  description.walk([&](Op op) {
    op.forEachOperand([&](Value operand) {
      if (const Symbol table = operand.symbol(); table && isBindingTable(table.str()))
        module.lookup(table).walk(visitBinding);
    });
  });
  return found;
}

/// Has the op load the address of each description from a variable, which is the host's own.
void useHostDescriptions(Builder &builder, Op op, const Descriptions &descriptions) {
  Module &module = builder.module();
  builder.replaceOperands(op, [&](Value old) {
    if (!old.symbol() || !descriptions.contains(old.symbol().word()))
      return old;
    builder.setInsertionPointBefore(op);
    builder.setLocation(op.location());
    GlobalOperands pointer;
    pointer.name = module.symbol(old.symbol().str().str() + ".on_host");
    pointer.type = old.type();
    pointer.value = old.constant();
    pointer.linkage = Linkage::Internal;
    if (!module.lookup(pointer.name))
      builder.createGlobal(pointer);
    return builder.createLoad(old.type(), builder.address(pointer.name.str()));
  });
}

} // namespace

void declareTestedTypes(Module &module) {
  Descriptions descriptions;
  bool isUnified = false;
  for (const Op op : module.ops()) {
    if (const auto global = op.as<GlobalOp>(); isTypeDescription(global.name().str()))
      descriptions[global.name().word()] = global;
    isUnified |= has(op.as<RequiresOp>().requirements(), Requirement::UnifiedSharedMemory);
  }
  if (descriptions.empty())
    return;

  const llvm::SmallVector<Op> code = deviceCodeOf(module);
  llvm::DenseSet<detail::Word> compared;
  bool testsAny = false;
  for (const Op op : code) {
    if (const Symbol symbol = op.as<PtrToIntOp>().value().symbol())
      compared.insert(symbol.word());
    testsAny |= readsDescription(op, descriptions.front().second.type());
  }
  descriptions.remove_if([&](const auto &each) {
    return !testsAny && !compared.contains(each.first) && !bindsDeviceCode(module, each.second);
  });

  Builder builder(module);
  if (isUnified) {
    for (const Op op : code)
      useHostDescriptions(builder, op, descriptions);
    return;
  }
  for (const GlobalOp description : llvm::make_second_range(descriptions)) {
    GlobalOperands fields = description.operands();
    fields.declareTarget = DeclareTargetKind::Enter;
    builder.update(description, fields.state());
  }
}

} // namespace davit::importer
