#include "lower/device/LocatedError.h"

#include "lower/device/DeviceFormat.h"

#include <llvm/IR/Constants.h>

namespace davit {

char LocatedError::ID;

Diagnostic useOf(const llvm::GlobalObject &declaration) {
  Diagnostic diagnostic{Severity::Error, "", 0, 0, ""};
  if (const llvm::MDNode *use = declaration.getMetadata(format::useKey)) {
    auto number = [use](unsigned index) {
      return llvm::mdconst::extract<llvm::ConstantInt>(use->getOperand(index))->getZExtValue();
    };
    diagnostic.file = llvm::cast<llvm::MDString>(use->getOperand(0))->getString();
    diagnostic.line = number(1);
    diagnostic.column = number(2);
  }
  return diagnostic;
}

llvm::Error errorAtUse(const llvm::GlobalObject &declaration, const llvm::Twine &message) {
  Diagnostic diagnostic = useOf(declaration);
  diagnostic.message = message.str();
  return llvm::make_error<LocatedError>(std::move(diagnostic));
}

llvm::Error errorsAtUses(const llvm::Module &module, ProblemFinder problemWith) {
  llvm::Error errors = llvm::Error::success();
  for (const llvm::GlobalObject &object : module.global_objects())
    if (const std::string problem = problemWith(object); !problem.empty())
      errors = llvm::joinErrors(std::move(errors), errorAtUse(object, problem));
  return errors;
}

} // namespace davit
