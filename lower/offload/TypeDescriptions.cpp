#include "lower/offload/TypeDescriptions.h"

#include "ir/DynamicTypes.h"

namespace davit {

BindingVariables emitTypeDescriptions(ModuleLowering &device) {
  llvm::SmallVector<Op> unused;
  for (const Op op : device.ir.ops())
    if (!device.symbols.lookup(op.symbol()))
      unused.push_back(op);
  for (const Op op : unused)
    if (const auto global = op.as<GlobalOp>();
        global.declareTarget() != DeclareTargetKind::None && isTypeDescription(global.name().str()))
      device.symbols.get(global.name());
  device.symbols.emitRequested();

  // Host-only procedures stay undefined. The link step replaces their table entries by error stubs.
  BindingVariables variables;
  for (const Op op : unused) {
    llvm::GlobalValue *added = device.symbols.lookup(op.symbol());
    if (auto *function = llvm::dyn_cast_or_null<llvm::Function>(added);
        function && DeclareTargetClause(op).deviceType() == DeviceType::Host) {
      function->deleteBody();
      function->setComdat(nullptr);
    } else if (auto *variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(added);
               variable && !variable->isConstant()) {
      variables.insert(variable);
    }
  }
  return variables;
}

} // namespace davit
