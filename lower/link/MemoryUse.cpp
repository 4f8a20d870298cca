#include "lower/link/MemoryUse.h"

#include "analysis/KnownFunctions.h"
#include "lower/device/DeviceFormat.h"
#include "lower/gpu/DeviceCalls.h"
#include "lower/link/HostModule.h"
#include "lower/link/Image.h"
#include "lower/link/memory/CallTree.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InlineAsm.h>

namespace davit {
namespace {

using llvm::Function;

constexpr llvm::StringLiteral standInKey = "davit-stand-in";

/// Defines what other files would, in a way from which the optimizer can conclude nothing.
void defineStandIns(llvm::Module &module) {
  for (Function &function : module) {
    if (!function.isDeclaration() ||
        !libraryEffects(function.getName()).hasAny(Effect::CallsUnknown))
      continue;
    llvm::IRBuilder<> ir(llvm::BasicBlock::Create(module.getContext(), "", &function));
    llvm::Type *result = function.getReturnType();
    ir.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(ir.getVoidTy(), false), "",
                                       "~{memory}", /*hasSideEffects=*/true));
    ir.CreateRet(result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result));
    function.setLinkage(Function::InternalLinkage);
    function.setMetadata(llvm::LLVMContext::MD_dbg, nullptr);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
    function.addFnAttr(standInKey);
  }
  for (llvm::GlobalVariable &variable : module.globals()) {
    if (!variable.isDeclaration())
      continue;
    variable.setInitializer(llvm::UndefValue::get(variable.getValueType()));
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    variable.setExternallyInitialized(true);
  }
}

/// What a function reaches, with its callees.
struct Reached {
  llvm::SmallSetVector<const llvm::GlobalVariable *, 4> sharedVariables;
  bool hasStandIn = false;

  Reached operator|(Reached other) const {
    other.sharedVariables.insert_range(sharedVariables);
    other.hasStandIn |= hasStandIn;
    return other;
  }

  void addOperandsOf(const llvm::User &user) {
    for (const llvm::Value *operand : user.operand_values()) {
      const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(operand);
      if (variable && variable->getAddressSpace() == gpu::teamSharedAddressSpace)
        sharedVariables.insert(variable);
      else if (const auto *expression = llvm::dyn_cast<llvm::ConstantExpr>(operand))
        addOperandsOf(*expression);
    }
  }
};

} // namespace

llvm::Expected<llvm::StringMap<MemoryUse>> findMemoryUse(llvm::Module &host,
                                                         const DeviceLinkOptions &options) {
  DeviceProgram program;
  llvm::StringMap<MemoryUse> uses;
  if (llvm::Error error = addDeviceCode(program, host))
    return error;
  if (program.empty())
    return uses;
  llvm::Module &module = program.module();
  defineStandIns(module);
  llvm::Expected<FinishedCode> code = finishDeviceCode(program, options);
  if (!code)
    return code.takeError();

  for (const auto &[name, plan] : code->plans)
    uses[name] = {plan, 0, false};
  const gpu::CallTargets targets(module);
  const auto reached =
      gpu::CallTree(module, &targets).addUp<Reached>(std::bit_or(), [](Reached &sum, auto &group) {
        for (const Function *function : group.functions) {
          sum.hasStandIn |= function->hasFnAttribute(standInKey);
          for (const llvm::Instruction &instruction : llvm::instructions(*function))
            sum.addOperandsOf(instruction);
        }
      });
  for (const auto &[function, found] : reached) {
    if (!function->hasFnAttribute(format::kernelKey))
      continue;
    MemoryUse &use = uses[function->getFnAttribute(format::kernelKey).getValueAsString()];
    use.isPartial = found.hasStandIn;
    for (const llvm::GlobalVariable *variable : found.sharedVariables)
      use.sharedBytes += module.getDataLayout().getTypeAllocSize(variable->getValueType());
  }
  return uses;
}

} // namespace davit
