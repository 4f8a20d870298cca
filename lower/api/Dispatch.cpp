// Connects the core of the lowering to the folders that build on it.

#include "lower/api/Pipeline.h"
#include "lower/mpi/Library.h"
#include "lower/openmp/Platform.h"
#include "lower/runtime/OpenMPBuilder.h"
#include "lower/runtime/Routines.h"
#include "lower/scalar/Aliasing.h"
#include "lower/scalar/DeadStores.h"
#include "lower/scalar/Site.h"
#include "lower/scalar/Unwinding.h"

namespace davit {
namespace {

void dispatch(FunctionLowering &fn, Op op) {
  switch (op.code()) {
#define DAVIT_OP(Name)                                                                             \
  case OpCode::Name:                                                                               \
    return lowerOp(fn, op.as<Name##Op>());
#define DAVIT_TOP_LEVEL_OP(Name)                                                                   \
  case OpCode::Name:                                                                               \
    llvm_unreachable("a top-level op stands in no block");
#include "ir/generated/OpList.inc"
  }
}

void lowerOnPlatform(FunctionLowering &fn, Op op) {
  platformOf(fn).lower(fn, op, [&] { dispatch(fn, op); });
}

llvm::Type *opaqueType(ModuleLowering &module, Type type) {
  return type.opaqueName().starts_with("mpi.") ? module.part<mpi::Library>().type(type) : nullptr;
}

void finishModule(ModuleLowering &module) {
  settleUnwinding(module);
  if (module.isDevice()) // only Davit optimizes a device's code
    return;
  for (llvm::GlobalValue *added : module.changes.additions())
    if (auto *function = llvm::dyn_cast<llvm::Function>(added);
        function && function != module.part<Site>().staging)
      guardAgainstDeadStores(*function);
}

} // namespace

const Handlers &allHandlers() {
  static constexpr Handlers handlers{lowerOnPlatform,    weakenNoAlias,  finishModule,  opaqueType,
                                     reserveRuntimeName, programRoutine, programAddress};
  return handlers;
}

} // namespace davit
