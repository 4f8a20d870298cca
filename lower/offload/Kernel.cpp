#include "lower/offload/Kernel.h"

#include "analysis/LaunchBounds.h"
#include "lower/device/Device.h"
#include "lower/offload/InitialTask.h"
#include "lower/openmp/DataSharing.h"
#include "lower/openmp/Surroundings.h"
#include "lower/runtime/Runtime.h"
#include "lower/scalar/Alignment.h"

namespace davit {
namespace {

/// Turns what was passed into the value or address that the region argument stands for.
llvm::Value *unpack(FunctionLowering &fn, const KernelParameter &parameter, llvm::Value *passed) {
  llvm::Type *type = fn.type(parameter.type);
  if (parameter.kind == KernelParameter::Literal)
    return parameter.isPointer() ? passed : fn.b.CreateTrunc(passed, type);

  if (parameter.kind == KernelParameter::Word) {
    const Value argument = parameter.arguments.front();
    llvm::AllocaInst *slot = slotForCopy(fn, type, argument, argument.name().str());
    if (!parameter.isPointer())
      passed = fn.b.CreateTrunc(passed, fn.b.getIntNTy(8 * fn.module.sizeOf(type)));
    fn.b.CreateAlignedStore(passed, slot, slot->getAlign());
    passed = slot;
    if (parameter.map)
      around(fn).copiedForEachTeam.push_back(argument);
  }
  // The runtime may align a copy less strictly than its type asks.
  return parameter.isValue ? fn.b.CreateAlignedLoad(type, passed, llvm::Align(1)) : passed;
}

/// Returns a copy of the descriptor or pointer `holder` that points to `data`, unless it was null.
/// Teams may share `holder` itself, so it must not be written.
llvm::Value *aimAt(FunctionLowering &fn, Type holderType, llvm::Value *holder, Path path,
                   llvm::Value *data) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *type = fn.type(holderType);
  llvm::Value *copy = fn.slot(type, "descriptor");
  b.CreateMemCpy(copy, {}, holder, {}, fn.module.sizeOf(type));
  llvm::SmallVector<llvm::Value *> indices{b.getInt32(0)};
  for (const int64_t index : path.indices())
    indices.push_back(b.getInt32(index));
  llvm::Value *pointer = type->isPointerTy() ? copy : b.CreateGEP(type, copy, indices);
  llvm::Value *old = b.CreateLoad(b.getPtrTy(), pointer);
  b.CreateStore(b.CreateSelect(b.CreateIsNull(old), old, data), pointer);
  return copy;
}

void makePrivateCopies(FunctionLowering &fn, TargetOp op, DataSharing &sharing) {
  for (const auto [index, variable] : llvm::enumerate(sharing.privates())) {
    const auto recipe = variable.recipe.as<PrivateOp>();
    llvm::Value *original = llvm::PoisonValue::get(fn.b.getPtrTy());
    const int64_t map = op.privateMaps().empty() ? -1 : op.privateMaps()[index];
    if (map >= 0 && !recipe.byValue())
      original = fn.value(op.mapsArguments()[map]);
    // Load the value from its mapped copy, whose pointers are attached; the operand has the host's.
    else if (map >= 0 && mapOf(op.maps()[map]).type() == recipe.type())
      original = fn.b.CreateLoad(fn.type(recipe.type()), fn.value(op.mapsArguments()[map]));
    else if (recipe.byValue() || recipe.firstprivate() || !recipe.init().empty())
      original = fn.value(variable.argument);
    sharing.adopt(variable, sharing.makeCopy(variable, original));
  }
  sharing.enterRest();
}

/// A region needs its own initial task if it can tell in which team or task it runs, or if it calls
/// a function, which may need the larger stack that `OMP_STACKSIZE` asks for.
bool needsInitialTask(FunctionLowering &fn, TargetOp target) {
  const EffectSummary &inside = fn.module.analysis.effects().inside(target);
  return target.threadLimit() || inside.may({Effect::RunsConstruct, Effect::CallsRuntime}) ||
         anyOpIn(target,
                 [](Op op) { return op.is<CallOp>() && hasBody(calleeOf(op.as<CallOp>())); });
}

} // namespace

llvm::SmallVector<llvm::Type *> parameterTypes(ModuleLowering &module,
                                               const KernelSignature &signature) {
  llvm::SmallVector<llvm::Type *> types;
  for (const KernelParameter &parameter : signature.parameters)
    types.push_back(!parameter.isPointer()  ? llvm::Type::getInt64Ty(module.context)
                    : parameter.isByValue() ? module.types.get(parameter.type)
                                            : llvm::PointerType::get(module.context, 0));
  return types;
}

void emitRegionBody(FunctionLowering &fn, const KernelSignature &signature,
                    llvm::ArrayRef<llvm::Value *> parameters) {
  const TargetOp op = signature.op;
  llvm::SmallVector<llvm::Value *> meanings;
  for (const auto [parameter, passed] : llvm::zip_equal(signature.parameters, parameters)) {
    meanings.push_back(unpack(fn, parameter, passed));
    if (const std::optional<unsigned> holder = parameter.holder)
      meanings[*holder] = aimAt(fn, signature.parameters[*holder].type, meanings[*holder],
                                parameter.pointerPath, passed);
  }
  for (const auto [parameter, meaning] : llvm::zip_equal(signature.parameters, meanings))
    for (const Value argument : parameter.arguments)
      fn.bind(argument, meaning);
  for (const auto [value, argument] : llvm::zip(op.values(), op.valuesArguments()))
    if (value.integer())
      fn.bind(argument, fn.value(value));
  // A GPU's launch sets the limit. `teams` sets its own, as libomp would count teams as threads.
  if (op.threadLimit() && !isGpu(fn.module.device) && !teamsIn(op))
    callRuntimeAt(fn, op, "__kmpc_set_thread_limit",
                  {fn.integer(op.threadLimit(), fn.b.getInt32Ty())});

  DataSharing sharing(fn, op, Level::Thread);
  makePrivateCopies(fn, op, sharing);
  fn.lowerRegion(op.body());
  sharing.leave();
}

void emitRegionCall(FunctionLowering &fn, const KernelSignature &signature,
                    llvm::ArrayRef<llvm::Value *> arguments) {
  auto *type =
      llvm::FunctionType::get(fn.b.getVoidTy(), parameterTypes(fn.module, signature), false);
  FunctionLowering region(fn, "target", type, signature.op);
  emitRegionBody(region, signature, region.parameters());
  region.finish();

  if (!isGpu(fn.module.device) && needsInitialTask(fn, signature.op))
    emitInitialTaskCall(fn, signature.op, region.function, arguments);
  else
    fn.b.CreateCall(region.function, arguments);
}

} // namespace davit
