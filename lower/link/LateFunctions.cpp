#include "lower/link/LateFunctions.h"

#include "lower/device/DeviceFormat.h"
#include "lower/device/LocatedError.h"
#include "lower/link/HostModule.h"

#include <davit/Lower.h>

#include <llvm/IR/IRBuilder.h>

namespace davit {
namespace {

struct LateFunction {
  const llvm::Function *onDevice;
  llvm::Function *onHost;
  llvm::GlobalValue::LinkageTypes linkage;
};

void declareForDevice(Fragment &fragment, llvm::ArrayRef<LateFunction> functions) {
  Requirement required = Requirement::None;
  for (const LateFunction &each : functions) {
    const Diagnostic use = useOf(*each.onDevice);
    fragment.setLocation(use.file, use.line, use.column);
    const auto declared = fragment.module().lookup(fragment.use(each.onHost).symbol()).as<FuncOp>();
    FuncOperands operands = declared.operands();
    operands.declareTarget = DeclareTargetKind::Enter;
    fragment.update(declared, operands.state());
    required =
        required | Requirement(each.onDevice->getFnAttributeAsParsedInteger(format::awaitedKey));
  }
  if (required != Requirement::None)
    fragment.createRequires(required);
}

/// The fragment has no code, so it goes into a function that is erased again.
Diagnostics lowerCopies(llvm::ArrayRef<LateFunction> functions, llvm::Module &host,
                        llvm::StringRef device) {
  llvm::IRBuilder<> b(host.getContext());
  auto *scratch = llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), false),
                                         llvm::GlobalValue::InternalLinkage, "davit.late", host);
  b.SetInsertPoint(llvm::BasicBlock::Create(host.getContext(), "", scratch));
  for (const LateFunction &each : functions) // the copy of a local one would be local too
    if (each.onHost->hasLocalLinkage())
      each.onHost->setLinkage(llvm::GlobalValue::ExternalLinkage);
  Diagnostics found =
      lowerInPlace(b, [&](Fragment &fragment) { declareForDevice(fragment, functions); },
                   {.offload = device.str()});
  for (const LateFunction &each : functions)
    each.onHost->setLinkage(each.linkage);
  scratch->eraseFromParent();
  return found;
}

} // namespace

llvm::Error addLateFunctions(DeviceProgram &program, llvm::Module &host) {
  llvm::SmallVector<LateFunction> late;
  for (const llvm::Function &function : program.module()) {
    llvm::Function *own = host.getFunction(function.getName());
    if (function.isDeclaration() && function.hasFnAttribute(format::awaitedKey) &&
        !function.use_empty() && own && !own->isDeclaration())
      late.push_back({&function, own, own->getLinkage()});
  }
  if (!late.empty()) {
    const size_t known = globalsIn(host, format::codeSection).size();
    if (const Diagnostics found = lowerCopies(late, host, program.device()); found.failed()) {
      llvm::Error errors = llvm::Error::success();
      for (const Diagnostic &diagnostic : found)
        errors = llvm::joinErrors(std::move(errors), llvm::make_error<LocatedError>(diagnostic));
      return errors;
    }
    if (llvm::Error error = addDeviceCode(program, host, known))
      return error;
  }
  program.noteHostSymbols(host);
  return llvm::Error::success();
}

} // namespace davit
