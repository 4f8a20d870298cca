// Some calls of flang's runtime take arguments of any type, through descriptors, and a GPU's
// runtime cannot serve all types. The last MLIR no longer shows which type a call has, so it is
// checked here.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

/// The value as it was before flang converted it for its runtime.
FirValue unconverted(const Hlfir &hlfir, FirValue value) {
  while (const FirOp *conversion = hlfir.definition(value, "fir.convert"))
    value = conversion->operands[0];
  return value;
}

bool isUnusualReal(const Hlfir &hlfir, FirValue value) {
  const StringRef type = unconverted(hlfir, value).type.rtrim('>');
  return llvm::any_of(std::array{"f16", "f80", "f128"},
                      [&](StringRef name) { return type.ends_with(name); });
}

/// Whether flang leaves the intrinsic to a function that serves all kinds. It does for a `dim` that
/// is not constant.
bool searchesAnyKind(const Hlfir &hlfir, const FirOp &op) {
  if (op.callsRuntime({"Findloc", "Norm2Dim"}))
    return true;
  if (!op.is({"hlfir.sum", "hlfir.product", "hlfir.minval", "hlfir.maxval", "hlfir.minloc",
              "hlfir.maxloc"}))
    return false;
  const llvm::ArrayRef<FirValue> dim = op.segment(1);
  return !dim.empty() && !hlfir.definition(dim[0], "arith.constant") &&
         op.results[0].type.starts_with("!hlfir.expr");
}

/// The special procedures of the type `_QMmTname` are in the table `_QMmE.s.name`, each with a
/// number for its role.
bool bindsDefinedOutput(const Hlfir &hlfir, const FirType &type) {
  constexpr StringRef formattedWrite = "value = 5 : i8";
  const auto [scope, name] = type.recordName().rsplit('T');
  const FirOp *table =
      hlfir.lookup((scope + "E.s." + llvm::join(llvm::split(name, 'K'), ".")).str());
  return (table && table->text.contains(formattedWrite)) ||
         llvm::any_of(type.components(), [&](StringRef component) {
           return FirType(component).box.empty() && bindsDefinedOutput(hlfir, FirType(component));
         });
}

/// The third argument lists the defined output that generic interfaces declare.
bool hasDefinedOutput(const Hlfir &hlfir, const FirOp &call) {
  const FirOp *address = hlfir.definition(unconverted(hlfir, call.operands[2]), "fir.address_of");
  return (address && !address->property("symbol").contains("_QQdefault")) ||
         bindsDefinedOutput(hlfir, FirType(unconverted(hlfir, call.operands[1]).type));
}

} // namespace

void refuseOnGpu(Hlfir &hlfir, Diagnostics &diagnostics) {
  for (const FirOp &op : hlfir.allOps()) {
    const auto isUnusual = [&](FirValue operand) { return isUnusualReal(hlfir, operand); };
    if (searchesAnyKind(hlfir, op) && llvm::any_of(op.operands, isUnusual) && op.isInDeviceCode())
      diagnostics.error(hlfir.place(op), "on a GPU, this form of the intrinsic takes real and "
                                         "complex arguments only of the kinds 4 and 8");
    if (op.callsRuntime({"ioOutputDerivedType"}) && hasDefinedOutput(hlfir, op) &&
        op.isInDeviceCode())
      diagnostics.error(hlfir.place(op),
                        "defined output cannot run on a GPU; print the record's components");
  }
}

} // namespace davit::hlfir
