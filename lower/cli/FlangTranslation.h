// Takes one Fortran input to MLIR that means what the source does.

#pragma once

#include "ir/import/flang/hlfir/Prescanned.h"
#include "lower/cli/Flang.h"

#include <davit/Diagnostics.h>

namespace davit::cli {

struct Translation {
  /// Nothing after an error.
  std::optional<std::string> mlir;
  /// What flang said, and what Davit has to say about that.
  std::string messages;
  Diagnostics diagnostics;
  std::map<hlfir::SourceLine, hlfir::Directive> loopDirectives;
};

/// What messages call the MLIR.
std::string nameOfMlir(const Input &input);

Translation translateAndMend(const Flang &flang, const Input &input);

} // namespace davit::cli
