// The parts of the fuzzers: the ways to change an input, and what must hold for any input.

#pragma once

#include <davit/Lower.h>

#include <random>
#include <string>

namespace llvm {
class Function;
} // namespace llvm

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

/// Changes the marks of a function, or the code round them. The module nearly always stays valid.
void mutateMarks(llvm::Function &function, Random &random);

/// Ends the process unless the promise holds.
void require(bool holds, const llvm::Twine &promise);

/// The device and the other options that a random number stands for.
LowerOptions optionsFor(uint64_t choice);

/// Requires the device code that a lowered module carries to be valid.
void checkDeviceCode(const llvm::Module &host);

enum class Language : uint8_t { Dvt, Mlir };

/// Reads, verifies, prints and lowers the text, and ends the process if a promise is broken.
/// Returns whether it was lowered.
bool exercise(llvm::StringRef text, Language language);

} // namespace davit::fuzz
