// An `associate` name for a threadprivate variable, or for a part of one, keeps referring to the
// copy of the thread that executed the statement. In flang's last MLIR both names are one address,
// which ../TaskCaptures.cpp would look up again in each task.
//
// So the selector's address is converted to an integer and back, which that mend does not follow.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

/// Follows first operands through the ops of those names, and gives the last use on that way.
FirUse baseOf(const Hlfir &hlfir, const FirOp &op, llvm::ArrayRef<StringRef> steps) {
  FirUse use{&op, 0};
  for (const FirOp *step = hlfir.definition(use.value()); step && step->is(steps);
       step = hlfir.definition(use.value()))
    use.user = step;
  return use;
}

bool isThreadprivate(const Hlfir &hlfir, const FirOp &declaration) {
  const FirUse base = baseOf(hlfir, declaration, {"fir.convert", "fir.coordinate_of"});
  return hlfir.definition(base.value(), "omp.threadprivate") != nullptr;
}

} // namespace

void mendAssociations(Hlfir &hlfir) {
  const auto isTask = [](const FirOp &op) {
    return op.is({"omp.task", "omp.taskloop", "omp.teams"});
  };
  if (llvm::none_of(hlfir.allOps(), isTask))
    return;
  for (const FirOp &op : hlfir.opsNamed("hlfir.declare")) {
    const FirUse selector = baseOf(hlfir, op, {"hlfir.designate", "fir.convert"});
    const FirOp *variable = hlfir.definition(selector.value(), "hlfir.declare");
    if (!variable || !isThreadprivate(hlfir, *variable))
      continue;
    FirBuilder builder = FirBuilder::before(hlfir, *selector.user);
    const FirValue address = variable->operands[0];
    const FirValue again = builder.convert(builder.convert(address, "i64"), address.type);
    const unsigned result = selector.value().name == variable->results[0].name ? 0 : 1;
    hlfir.replace(selector, builder.repeat(*variable, again)[result]);
  }
}

} // namespace davit::hlfir
