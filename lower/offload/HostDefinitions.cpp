#include "lower/offload/HostDefinitions.h"

#include "ir/Queries.h"
#include "lower/core/DebugInfo.h"
#include "lower/device/Device.h"
#include "lower/runtime/Helpers.h"

#include "lower/device/Uses.h"
#include "lower/scalar/HostFunctions.h"
#include "lower/scalar/Unwinding.h"
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace davit {
namespace {

using llvm::GlobalValue;

class Copier final : llvm::ValueMaterializer {
public:
  Copier(ModuleLowering &lowering, llvm::Module &from) : device(lowering), host(from) {}

  HostCopies run() {
    do {
      device.symbols.emitRequested();
      for (GlobalValue &value : device.output.global_values())
        if (seen.insert(&value).second)
          pending.push_back(&value);
      for (GlobalValue *value : pending)
        complete(*value);
    } while (!std::exchange(pending, {}).empty());
    return std::move(copies);
  }

private:
  void complete(GlobalValue &value) {
    if (auto *function = llvm::dyn_cast<llvm::Function>(&value); function && !function->empty())
      return redirect(*function);
    if (auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
        variable && variable->hasInitializer())
      return variable->setInitializer(onDevice(variable->getInitializer()));
    if (!value.isDeclaration() || isDefinition(device.ir.lookup(value.getName())))
      return;
    GlobalValue *original =
        originals.try_emplace(&value, host.getNamedValue(value.getName())).first->second;
    if (auto *alias = llvm::dyn_cast_or_null<llvm::GlobalAlias>(original))
      return value.replaceAllUsesWith(onDevice(alias->getAliasee()));
    if (!original || original->getValueID() != value.getValueID())
      return;
    if (auto *function = llvm::dyn_cast<llvm::Function>(original))
      copy(*function, llvm::cast<llvm::Function>(value));
    else if (auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(original))
      copy(*variable, llvm::cast<llvm::GlobalVariable>(value));
  }

  llvm::Constant *onDevice(llvm::Constant *value) {
    if (llvm::isa<llvm::ConstantData>(value))
      return value;
    return llvm::MapValue(value, mapped, llvm::RF_None, nullptr, this);
  }

  /// Drops what the device lacks. A second stack would need a variable of the host's runtime.
  void adapt(llvm::Function &function) const {
    function.removeFnAttr(llvm::Attribute::SafeStack);
    if (isGpu(device.device)) {
      removeUnwinding(function);
      function.clearGC();
    }
  }

  /// Makes the code of callbacks use the device's symbols.
  void redirect(llvm::Function &function) {
    adapt(function);
    if (function.hasPersonalityFn())
      function.setPersonalityFn(onDevice(function.getPersonalityFn()));
    for (llvm::Instruction &instruction : llvm::instructions(function))
      for (llvm::Use &operand : instruction.operands())
        if (auto *constant = llvm::dyn_cast<llvm::Constant>(operand))
          operand = onDevice(constant);
    reduceToLineTable(function);
  }

  /// The device's declaration for a symbol of the host.
  llvm::Value *materialize(llvm::Value *value) override {
    if (llvm::isa<llvm::BlockAddress>(value) && device.handlers.originals)
      if (const llvm::Function *owner = llvm::cast<llvm::BlockAddress>(value)->getFunction();
          isDefinition(device.ir.lookup(owner->getName()))) {
        device.diagnostics.error(device.ir.lookup(owner->getName()).location(),
                                 "a device cannot use a table of the addresses of blocks of a "
                                 "function with marks");
        return llvm::PoisonValue::get(value->getType());
      }
    auto *symbol = llvm::dyn_cast<GlobalValue>(value);
    if (!symbol || symbol->getParent() != &host)
      return nullptr;
    if (auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(symbol))
      return onDevice(alias->getAliasee());
    const Op op = device.ir.lookup(symbol->getName());
    const bool isOurs = op.is<FuncOp>() || op.is<GlobalOp>();
    if (isOurs &&
        (device.originalOf(op.symbol()) || !(symbol->hasLocalLinkage() && isDefinition(op))))
      return device.symbols.get(op.symbol());
    GlobalValue *known = device.output.getNamedValue(symbol->getName());
    if (known && (originals.lookup(known) == symbol ||
                  (known->isDeclaration() && !originals.contains(known)) ||
                  (!known->hasLocalLinkage() && !symbol->hasLocalLinkage())))
      return known;
    GlobalValue *declared = declare(*symbol);
    originals[declared] = symbol;
    return declared;
  }

  GlobalValue *declare(const GlobalValue &symbol) {
    if (auto *type = llvm::dyn_cast<llvm::FunctionType>(symbol.getValueType()))
      return llvm::Function::Create(type, GlobalValue::ExternalLinkage, symbol.getName(),
                                    device.output);
    return new llvm::GlobalVariable(device.output, symbol.getValueType(), /*isConstant=*/false,
                                    GlobalValue::ExternalLinkage, nullptr, symbol.getName(),
                                    nullptr, symbol.getThreadLocalMode(), symbol.getAddressSpace());
  }

  /// Each `lowerInPlace` makes its own device module, so several may hold the same copy.
  static GlobalValue::LinkageTypes linkageOfCopy(const GlobalValue &original) {
    return original.hasLocalLinkage() ? GlobalValue::InternalLinkage : GlobalValue::WeakODRLinkage;
  }

  /// Takes over the host's attributes and calling convention, which the IR's declaration lacks.
  static void copyConvention(const llvm::Function &original, llvm::Function &function) {
    function.setAttributes(original.getAttributes());
    if (function.getCallingConv() == original.getCallingConv())
      return;
    function.setCallingConv(original.getCallingConv());
    for (llvm::User *user : function.users())
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
          call && call->getCalledOperand() == &function)
        call->setCallingConv(original.getCallingConv());
  }

  void copy(llvm::Function &original, llvm::Function &function) {
    const Op declaration = device.ir.lookup(original.getName());
    const Location use = declaration ? declaration.location() : placeOfUse(device, original);
    if (original.isDeclaration()) {
      if (original.getFunctionType() == function.getFunctionType())
        copyConvention(original, function);
      return;
    }
    if (original.getFunctionType() != function.getFunctionType())
      return device.diagnostics.error(use, "'" + original.getName() +
                                               "' has another type in the LLVM module");
    if (!isFinished(original))
      return device.diagnostics.error(use, "device code calls '" + original.getName() +
                                               "', which the host has not finished emitting");

    if (isGpu(device.device) && emitGpuReplacement(original, function))
      return device.changes.adopt(&function, use);
    copyConvention(original, function);
    for (auto [from, to] : llvm::zip_equal(original.args(), function.args()))
      mapped[&from] = &to;
    if (original.hasPersonalityFn())
      function.setPersonalityFn(onDevice(original.getPersonalityFn()));
    if (original.hasGC())
      function.setGC(original.getGC());
    for (const llvm::Instruction &instruction : llvm::instructions(original))
      recordUses(device, instruction, use);
    // Metadata is shared, not cloned: a subprogram would bring its whole compile unit along.
    llvm::SmallVector<llvm::ReturnInst *> returns;
    llvm::CloneFunctionBodyInto(function, original, mapped, llvm::RF_NoModuleLevelChanges, returns,
                                "", nullptr, nullptr, this);
    adapt(function);
    function.setVisibility(GlobalValue::DefaultVisibility);
    function.setLinkage(linkageOfCopy(original));
    if (const llvm::DISubprogram *source = original.getSubprogram())
      device.lines.describe(&function, {device.ir.name(source->getFilename()), source->getLine()});
    reduceToLineTable(function);
    device.changes.adopt(&function, use);
  }

  void copy(llvm::GlobalVariable &original, llvm::GlobalVariable &variable) {
    if (original.isDeclaration())
      return;
    variable.replaceInitializer(onDevice(original.getInitializer()));
    variable.setConstant(original.isConstant());
    variable.setAlignment(original.getAlign());
    variable.setLinkage(linkageOfCopy(original));
    copies.emplace_back(&variable, &original);
  }

  ModuleLowering &device;
  llvm::Module &host;
  llvm::ValueToValueMapTy mapped;
  llvm::DenseMap<GlobalValue *, GlobalValue *> originals;
  llvm::DenseSet<GlobalValue *> seen;
  std::vector<GlobalValue *> pending;
  HostCopies copies;
};

} // namespace

HostCopies emitWithHostDefinitions(ModuleLowering &device, llvm::Module &host) {
  return Copier(device, host).run();
}

} // namespace davit
