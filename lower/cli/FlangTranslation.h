// Takes one Fortran input to MLIR that means what the source does.

#pragma once

#include "ir/import/flang/hlfir/Prescanned.h"
#include "lower/cli/Flang.h"

namespace davit::cli {

struct Translation {
  /// Nothing after an error.
  std::optional<std::string> mlir;
  /// flang's own messages, and Davit's errors about what flang could not compile.
  std::string messages;
  Diagnostics diagnostics;
  std::map<hlfir::SourceLine, hlfir::Directive> loopDirectives;
};

/// The file name that messages give to the MLIR of an input.
std::string nameOfMlir(const Input &input);

Translation translateAndMend(const Flang &flang, const Input &input);

} // namespace davit::cli
