#include "lower/link/FortranProgram.h"

#include "runtime-shims/FortranProvisions.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace davit {
namespace {

#define DAVIT_NAME(member, name, ...) name,
constexpr llvm::StringLiteral functionNames[] = {DAVIT_FORTRAN_FUNCTIONS(DAVIT_NAME)};
#undef DAVIT_NAME

/// Null at run time if the host has no use for the type, and so has dropped its description.
llvm::Constant *hostDescription(llvm::Module &host, llvm::StringRef name) {
  if (llvm::GlobalValue *known = host.getNamedValue(name))
    return known;
  return new llvm::GlobalVariable(host, llvm::Type::getInt8Ty(host.getContext()), true,
                                  llvm::GlobalValue::ExternalWeakLinkage, nullptr, name);
}

} // namespace

void defineFortranProgram(llvm::Module &host, const Image &image,
                          llvm::GlobalValue::LinkageTypes linkage) {
  llvm::IRBuilder<> ir(host.getContext());
  const bool callsHost = llvm::any_of(
      image.plans, [](const gpu::PlannedKernel &kernel) { return kernel.plan.callsHost(); });
  llvm::SmallVector<llvm::Constant *> members;
  for (const llvm::StringRef name : functionNames)
    members.push_back(callsHost ? llvm::cast<llvm::Constant>(
                                      host.getOrInsertFunction(name, ir.getVoidTy()).getCallee())
                                : llvm::Constant::getNullValue(ir.getPtrTy()));

  llvm::Constant *types = llvm::ConstantArray::get(
      llvm::ArrayType::get(ir.getPtrTy(), image.fortranTypes.size()),
      llvm::map_to_vector(image.fortranTypes,
                          [&](const std::string &name) { return hostDescription(host, name); }));
  members.push_back(ir.getInt64(image.fortranTypes.size()));
  members.push_back(new llvm::GlobalVariable(
      host, types->getType(), true, llvm::GlobalValue::InternalLinkage, types, "davit.types"));

  llvm::Constant *value = llvm::ConstantStruct::getAnon(members);
  llvm::GlobalVariable *symbol = host.getOrInsertGlobal(fortran::programSymbol, value->getType());
  symbol->replaceInitializer(value);
  symbol->setConstant(true);
  symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
  symbol->setLinkage(linkage);
}

} // namespace davit
