// Shared by the tests of the text form.

#pragma once

#include <davit/Text.h>

#include <doctest/doctest.h>
#include <llvm/Support/raw_ostream.h>

inline std::string printed(const davit::Module &module, davit::PrintOptions options = {}) {
  std::string text;
  llvm::raw_string_ostream os(text);
  davit::print(module, os, options);
  return text;
}

/// Parses and prints, and checks that doing so again changes nothing.
inline std::string reprinted(llvm::StringRef text, davit::PrintOptions options = {}) {
  davit::Module first, second;
  CHECK_EQ(davit::parse(first, text, "a.dvt").str(), "");
  const std::string once = printed(first, options);
  CHECK_EQ(davit::parse(second, once, "b.dvt").str(), "");
  CHECK_EQ(printed(second, options), once);
  return once;
}

/// Checks that the text, which starts with a line break, is just what the printer writes.
inline void checkCanonical(const std::string &text) {
  CHECK_EQ(reprinted(text), "davit 1\n" + text);
}
