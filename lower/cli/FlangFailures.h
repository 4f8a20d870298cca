// Turns what flang prints when it gives up into messages with a place.

#pragma once

#include "lower/cli/Flang.h"

#include <davit/Diagnostics.h>

namespace davit::cli {

/// Explains a failed run. flang's errors about the program stay in `messages`; what it says about
/// itself is taken out. `source` is the preprocessed form of what flang was given.
Diagnostics explainFailure(std::string &messages, const Flang &flang, const Input &input,
                           const std::string &source);

} // namespace davit::cli
