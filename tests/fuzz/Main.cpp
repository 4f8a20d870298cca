// libFuzzer's entry points, for the language that DAVIT_FUZZ_LANGUAGE names.

#include "tests/fuzz/Fuzz.h"

#include <algorithm>

using namespace davit::fuzz;

constexpr Language language = Language::DAVIT_FUZZ_LANGUAGE;

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity,
                                          unsigned seed) {
  Random random(seed);
  if (random.oneIn(6))
    return LLVMFuzzerMutate(data, size, capacity);
  const llvm::StringRef text(reinterpret_cast<char *>(data), size);
  std::string changed;
  if (language == Language::Dvt && !random.oneIn(4))
    changed = mutateOps(text, random);
  if (changed.empty() || changed.size() > capacity)
    changed = mutateTokens(text, text, random);
  return std::copy_n(changed.begin(), std::min(changed.size(), capacity), data) - data;
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const char *first, size_t firstSize, const char *second,
                                            size_t secondSize, char *out, size_t capacity,
                                            unsigned seed) {
  Random random(seed);
  const std::string changed = mutateTokens({first, firstSize}, {second, secondSize}, random);
  return std::copy_n(changed.begin(), std::min(changed.size(), capacity), out) - out;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  exercise({reinterpret_cast<const char *>(data), size}, language);
  return 0;
}

// LLVM's libraries are not instrumented, so they keep neither its allocators' nor the containers'
// poison up to date.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0";
}
