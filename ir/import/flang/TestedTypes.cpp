// flang identifies a variable's dynamic type by the address of the type's description. A device has
// copies of those constants, at other addresses, so `select type` there would match no variable
// that comes from the host, and a type-bound call would use the host's table.
//
// So a description becomes `declare target` if device code tests for it, or if it binds a `declare
// target` procedure, which any file may call. The map runtime then puts the addresses of the
// device's copies into the descriptors that it sends. With unified memory no descriptor is sent, so
// device code uses the host's descriptions instead.

#include "ir/import/flang/Mends.h"

namespace davit::importer {
namespace {

/// The type descriptions, keyed by symbol.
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

/// Whether the op is a type-bound call or a run-time type test, which may meet any dynamic type.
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

/// Makes the op load each description's address from a host variable, to get the host's address.
void useHostDescriptions(Builder &builder, Op op, const Descriptions &descriptions) {
  builder.replaceOperands(op, [&](Value old) {
    if (!old.symbol() || !descriptions.contains(old.symbol().word()))
      return old;
    insertBefore(builder, op);
    const Value variable = defineGlobal(builder, old.symbol().str().str() + ".on_host",
                                        old.constant(), Linkage::Internal, /*isConstant=*/false);
    return builder.createLoad(old.type(), variable);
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
  for (const GlobalOp description : llvm::make_second_range(descriptions))
    edit(builder, description,
         [](auto &fields) { fields.declareTarget = DeclareTargetKind::Enter; });
}

} // namespace davit::importer
