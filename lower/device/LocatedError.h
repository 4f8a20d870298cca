// An error of the device link step that points into the program's source.

#pragma once

#include <davit/Diagnostics.h>

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace davit {

class LocatedError : public llvm::ErrorInfo<LocatedError> {
public:
  static char ID; // NOLINT(readability-identifier-naming): LLVM looks for this name

  explicit LocatedError(Diagnostic what) : diagnostic(std::move(what)) {}
  void log(llvm::raw_ostream &stream) const override { stream << diagnostic.str(); }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  Diagnostic diagnostic;
};

/// Where device code uses the declaration, as a diagnostic with no message.
Diagnostic useOf(const llvm::GlobalObject &declaration);
/// An error at the place where device code uses `declaration`, if the lowering noted one.
llvm::Error errorAtUse(const llvm::GlobalObject &declaration, const llvm::Twine &message);

/// Says why device code cannot use a symbol, or returns an empty string if it can.
using ProblemFinder = llvm::function_ref<std::string(const llvm::GlobalObject &)>;
llvm::Error errorsAtUses(const llvm::Module &module, ProblemFinder problemWith);

} // namespace davit
