// The checks of a single op. They run in stages, and each may rely on those before it for this op.
// Any other op that they look at may be ill-formed, and is read through null-safe handles.

#pragma once

#include "ir/verify/Terms.h"

namespace davit::verifier {

/// The op being checked, and where its faults go.
class OpCheck {
public:
  OpCheck(Op checked, TermChecker &termChecker, Diagnostics &sink)
      : op(checked), terms(termChecker), diagnostics(sink), errorsBefore(sink.errorCount()) {}

  const Op op;
  TermChecker &terms;

  bool failed() const { return diagnostics.errorCount() != errorsBefore; }
  void error(const llvm::Twine &message) { diagnostics.error(op.location(), message); }
  void warning(const llvm::Twine &message) { diagnostics.warning(op.location(), message); }
  void note(Op at, const llvm::Twine &message) { diagnostics.note(at.location(), message); }
  void require(bool holds, const llvm::Twine &message) {
    if (!holds)
      error(message);
  }
  /// Reports a verdict of `terms`, if it has one.
  void report(const std::string &problem) {
    if (!problem.empty())
      error(problem);
  }
  /// The op's mnemonic in quotes.
  std::string name() const { return "'" + op.mnemonic().str() + "'"; }
  /// Such as "'chunk' of 'schedule'".
  std::string describe(unsigned field) const;
  void requireAlignment(int64_t bytes);

private:
  Diagnostics &diagnostics;
  size_t errorsBefore;
};

/// What the op tables say: fields are present, in range, and refer to what they may.
void checkFields(OpCheck &check);
/// The type rules, for operands, successors, the result and the regions' arguments.
void checkTypes(OpCheck &check);

// What only some ops demand.
void checkScalarOp(OpCheck &check);
void checkSymbolOp(OpCheck &check);
void checkOpenMPOp(OpCheck &check);
void checkTargetOp(OpCheck &check);

} // namespace davit::verifier
