// flang identifies a variable's dynamic type by the address of the type's description. A device has
// copies of those constants, at other addresses, so `select type` there would match no variable
// that comes from the host, and a type-bound call would use the host's table.
//
// So a description becomes `declare target` if device code tests for it, or if it binds a `declare
// target` procedure, which any file may call. The map runtime then puts the addresses of the
// device's copies into the descriptors that it sends. With unified memory no descriptor is sent, so
// device code uses the host's descriptions instead.
//
// A GPU's Fortran runtime also reads descriptions, to copy, free or print records. It needs the
// device's copy even of one that only the host's descriptors mention.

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

/// Whether the type is that of a descriptor with an addendum, which ends in `ptr, [1 x i64]`.
bool describesRecords(Type type) {
  constexpr size_t headerMembers = 7;
  return type.is(Type::Struct) && type.size() >= headerMembers + 2 &&
         type.member(type.size() - 2).is(Type::Pointer) &&
         type.member(type.size() - 1).is(Type::Array);
}

/// Whether the op makes, reads or maps a descriptor of records.
bool handlesRecords(Op op) {
  return describesRecords(op.as<AllocaOp>().type()) || describesRecords(op.as<GepOp>().type()) ||
         llvm::any_of(op.as<TargetOp>().maps(),
                      [](Value map) { return describesRecords(mapOf(map).type()); });
}

/// Whether the op calls a part of flang's runtime that may look into records.
bool mayReadComponents(Op op) {
  constexpr StringRef families[] = {
      "Allocatable", "Assign",    "Cshift",    "Destroy",   "Eoshift",   "Finalize",
      "Initialize",  "MoveAlloc", "Pack",      "PointerAl", "PointerDe", "Push",
      "Reshape",     "Spread",    "Transpose", "Unpack",    "ioOutputDe"};
  StringRef callee = op.as<CallOp>().callee().symbol().str();
  return callee.consume_front("_FortranA") &&
         llvm::any_of(families, [&](StringRef family) { return callee.starts_with(family); });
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
  Descriptions tested = descriptions;
  tested.remove_if([&](const auto &each) {
    return !testsAny && !compared.contains(each.first) && !bindsDeviceCode(module, each.second);
  });

  const bool readsAny =
      testsAny || (llvm::any_of(code, mayReadComponents) && llvm::any_of(code, handlesRecords));

  Builder builder(module);
  if (isUnified)
    for (const Op op : code)
      useHostDescriptions(builder, op, tested);
  for (const auto &[symbol, description] : descriptions)
    if (readsAny || (!isUnified && tested.contains(symbol)))
      edit(builder, description,
           [](auto &fields) { fields.declareTarget = DeclareTargetKind::Enter; });
}

} // namespace davit::importer
