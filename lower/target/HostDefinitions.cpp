#include "lower/target/HostDefinitions.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace davit {
namespace {

using llvm::GlobalValue;

class Copier final : llvm::ValueMaterializer {
public:
  Copier(ModuleLowering &lowering, llvm::Module &from) : device(lowering), host(from) {}

  HostCopies run() {
    do {
      device.emitRequested();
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
    if (!value.isDeclaration() || isDefinedByIR(value.getName()))
      return;
    GlobalValue *original = originals.lookup(&value);
    original = original ? original : host.getNamedValue(value.getName());
    if (!original || original->isDeclaration())
      return;
    if (llvm::isa<llvm::Function>(original) && llvm::isa<llvm::Function>(value))
      copy(llvm::cast<llvm::Function>(*original), llvm::cast<llvm::Function>(value));
    else if (llvm::isa<llvm::GlobalVariable>(original) && llvm::isa<llvm::GlobalVariable>(value))
      copy(llvm::cast<llvm::GlobalVariable>(*original), llvm::cast<llvm::GlobalVariable>(value));
  }

  bool isDefinedByIR(llvm::StringRef name) const {
    const Op op = device.ir.lookup(name);
    return (op.is<FuncOp>() || op.is<GlobalOp>()) &&
           (!op.region(0).empty() || op.as<GlobalOp>().value());
  }

  /// Makes the code of callbacks use the device's symbols.
  void redirect(llvm::Function &function) {
    for (llvm::Instruction &instruction : llvm::instructions(function))
      for (llvm::Use &operand : instruction.operands())
        if (llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand))
          operand = llvm::MapValue(operand.get(), mapped, llvm::RF_None, nullptr, this);
  }

  /// The device's declaration for a symbol of the host.
  llvm::Value *materialize(llvm::Value *value) override {
    auto *symbol = llvm::dyn_cast<GlobalValue>(value);
    if (!symbol || symbol->getParent() != &host)
      return nullptr;
    if (auto *alias = llvm::dyn_cast<llvm::GlobalAlias>(symbol))
      return llvm::MapValue(alias->getAliasee(), mapped, llvm::RF_None, nullptr, this);
    const Op op = device.ir.lookup(symbol->getName());
    const bool isOurs = op.is<FuncOp>() || op.is<GlobalOp>();
    if (isOurs && !(symbol->hasLocalLinkage() && isDefinedByIR(symbol->getName())))
      return device.symbol(op.symbol());
    GlobalValue *known = device.output.getNamedValue(symbol->getName());
    if (known && !known->hasLocalLinkage() && !symbol->hasLocalLinkage())
      return known;
    GlobalValue *declared = declare(*symbol);
    originals[declared] = symbol;
    return declared;
  }

  GlobalValue *declare(const GlobalValue &symbol) {
    auto *type = llvm::dyn_cast<llvm::FunctionType>(symbol.getValueType());
    if (!type)
      return new llvm::GlobalVariable(device.output, symbol.getValueType(), /*isConstant=*/false,
                                      GlobalValue::ExternalLinkage, nullptr, symbol.getName(),
                                      nullptr, symbol.getThreadLocalMode(),
                                      symbol.getAddressSpace());
    auto *function =
        llvm::Function::Create(type, GlobalValue::ExternalLinkage, symbol.getName(), device.output);
    if (const auto *original = llvm::dyn_cast<llvm::Function>(&symbol)) {
      function->setAttributes(original->getAttributes());
      function->setCallingConv(original->getCallingConv());
    }
    return function;
  }

  /// Each use in place makes a device module of its own, so several may hold the same copy.
  static GlobalValue::LinkageTypes linkageOfCopy(const GlobalValue &original) {
    return original.hasLocalLinkage() ? GlobalValue::InternalLinkage : GlobalValue::WeakODRLinkage;
  }

  void copy(llvm::Function &original, llvm::Function &function) {
    const Location use = device.ir.lookup(original.getName()).location();
    const auto isOpen = [](const llvm::BasicBlock &block) { return !block.getTerminator(); };
    if (original.getFunctionType() != function.getFunctionType())
      return device.diagnostics.error(use, "'" + original.getName() +
                                               "' has another type in the LLVM module");
    if (llvm::any_of(original, isOpen))
      return device.diagnostics.error(use, "device code calls '" + original.getName() +
                                               "', which the host has not finished emitting");
    for (auto [from, to] : llvm::zip_equal(original.args(), function.args()))
      mapped[&from] = &to;
    llvm::SmallVector<llvm::ReturnInst *> returns;
    llvm::CloneFunctionInto(&function, &original, mapped,
                            llvm::CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                            nullptr, this);
    // Without this flag, reading the bitcode would drop the function's line table.
    if (function.getSubprogram() && !device.output.getModuleFlag("Debug Info Version"))
      device.output.addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                                  llvm::DEBUG_METADATA_VERSION);
    function.setVisibility(GlobalValue::DefaultVisibility);
    function.setLinkage(linkageOfCopy(original));
    device.adopt(&function, use);
  }

  void copy(llvm::GlobalVariable &original, llvm::GlobalVariable &variable) {
    variable.replaceInitializer(
        llvm::MapValue(original.getInitializer(), mapped, llvm::RF_None, nullptr, this));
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
