// An error of the device link step that points into the program's source.

#pragma once

#include <davit/Diagnostics.h>

#include <llvm/Support/Error.h>

namespace llvm {
class GlobalObject;
} // namespace llvm

namespace davit {

class LocatedError : public llvm::ErrorInfo<LocatedError> {
public:
  static char ID; // NOLINT(readability-identifier-naming): LLVM looks for this name

  explicit LocatedError(Diagnostic what) : diagnostic(std::move(what)) {}
  void log(llvm::raw_ostream &stream) const override { stream << diagnostic.str(); }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  Diagnostic diagnostic;
};

/// An error at the place where device code uses `declaration`, if the lowering noted one.
llvm::Error errorAtUse(const llvm::GlobalObject &declaration, const llvm::Twine &message);

} // namespace davit
