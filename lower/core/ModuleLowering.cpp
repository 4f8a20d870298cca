#include "lower/core/ModuleLowering.h"

#include <llvm/ADT/StringSet.h>

namespace davit {
namespace {

/// A region that is emitted several times reports its errors each time.
Diagnostics withoutRepeats(const Diagnostics &all) {
  Diagnostics kept;
  llvm::StringSet<> seen;
  bool isNew = true;
  for (const Diagnostic &diagnostic : all) {
    if (diagnostic.severity != Severity::Note)
      isNew = seen.insert(diagnostic.str()).second;
    if (isNew)
      kept.add(diagnostic);
  }
  return kept;
}

} // namespace

ModuleLowering::ModuleLowering(ModuleAnalysis &analysed, llvm::Module &destination,
                               const LowerOptions &given, const Handlers &table, Diagnostics &found)
    : ir(analysed.module), analysis(analysed), output(destination),
      context(destination.getContext()), options(given), handlers(table), diagnostics(found) {}

bool ModuleLowering::checkSymbols() {
  symbols.checkClashes();
  return !diagnostics.failed() || finish();
}

bool ModuleLowering::finish() {
  while (llvm::GlobalValue *emitted = symbols.emitNext())
    if (!diagnostics.failed())
      changes.verifyEarly(*emitted);
  if (!diagnostics.failed())
    handlers.finishModule(*this);
  if (!diagnostics.failed() && handlers.originals && lines.isInHostsUnit())
    changes.verifyAtOnce(output);
  if (!diagnostics.failed() && !isVerifiedLater)
    changes.verify(diagnostics, /*ignoringDebugInfo=*/lines.isInHostsUnit());
  diagnostics = withoutRepeats(diagnostics);
  if (diagnostics.failed()) {
    changes.rollBack();
    return false;
  }
  symbols.commit();
  lines.commit();
  return true;
}

llvm::GlobalVariable *ModuleLowering::createVariable(llvm::Constant *value, const llvm::Twine &name,
                                                     llvm::GlobalValue::LinkageTypes linkage) {
  auto *global = new llvm::GlobalVariable(output, value->getType(), /*isConstant=*/false, linkage,
                                          value, name);
  changes.adopt(global);
  return global;
}

llvm::GlobalVariable *ModuleLowering::createConstant(llvm::Constant *value,
                                                     const llvm::Twine &name) {
  llvm::GlobalVariable *global = createVariable(value, name, llvm::GlobalValue::PrivateLinkage);
  global->setConstant(true);
  global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  return global;
}

llvm::GlobalVariable *ModuleLowering::createString(llvm::StringRef text, const llvm::Twine &name) {
  return createConstant(llvm::ConstantDataArray::getString(context, text), name);
}

llvm::GlobalVariable *ModuleLowering::commonGlobal(llvm::Type *type, const llvm::Twine &name) {
  if (llvm::GlobalVariable *existing = output.getNamedGlobal(name.str()))
    return existing;
  llvm::GlobalVariable *global =
      createVariable(llvm::Constant::getNullValue(type), name, llvm::GlobalValue::CommonLinkage);
  global->setAlignment(llvm::Align(8)); // the runtime keeps pointers in its locks
  return global;
}

void ModuleLowering::defineMarker(const llvm::Twine &name) {
  llvm::Constant *zero = llvm::ConstantInt::get(llvm::Type::getInt8Ty(context), 0);
  if (!output.getNamedValue(name.str()))
    createVariable(zero, name, llvm::GlobalValue::WeakODRLinkage)->setConstant(true);
}

} // namespace davit
