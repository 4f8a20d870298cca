// The parts of the fuzzers: two ways to change an input, and what must hold for any input.

#pragma once

#include <davit/IR.h>

#include <random>
#include <string>

namespace davit::fuzz {

class Random {
public:
  explicit Random(unsigned seed) : engine(seed) {}
  size_t below(size_t bound) { return engine() % bound; }
  bool oneIn(size_t odds) { return below(odds) == 0; }
  template <typename Range> auto pick(const Range &range) { return range[below(std::size(range))]; }

private:
  std::mt19937 engine;
};

/// Changes a line, a list item or a token, with material from `donor`, which may be the text
/// itself. For `.dvt` and MLIR alike.
std::string mutateTokens(llvm::StringRef text, llvm::StringRef donor, Random &random);

/// Changes the ops of `.dvt` text as the op tables allow. The result nearly always verifies.
/// Returns nothing if the text itself does not.
std::string mutateOps(llvm::StringRef text, Random &random);

enum class Language : uint8_t { Dvt, Mlir };

/// Reads, verifies, prints and lowers the text, and ends the process if a promise is broken.
/// Returns whether it was lowered.
bool exercise(llvm::StringRef text, Language language);

} // namespace davit::fuzz
