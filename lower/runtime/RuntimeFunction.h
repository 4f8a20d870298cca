// The functions that generated code calls, with their signatures. A name is looked up while Davit
// is compiled, so one that is in neither LLVM's OMPKinds.def nor Signatures.def breaks the build.

#pragma once

#include <llvm/IR/IRBuilder.h>

#include <string_view>

namespace davit {

class RuntimeFunction {
public:
  consteval RuntimeFunction(const char *name) : entry(std::begin(table)) {
    while (entry->name != name) // running past the end is no constant expression
      ++entry;
    for (std::string_view rest = entry->types; !rest.empty();) {
      const std::string_view type = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(type.size() + 1, rest.size()));
      widths[count++] = widthOf(type);
    }
  }

  llvm::StringRef name() const { return entry->name; }
  llvm::FunctionType *type(llvm::LLVMContext &context) const;
  llvm::FunctionCallee declareIn(llvm::Module &module) const;
  /// Whether these arguments suit the parameters. A pointer may be in any address space.
  bool accepts(llvm::ArrayRef<llvm::Value *> arguments) const;

private:
  struct Entry {
    std::string_view name;
    bool isVariadic;
    std::string_view types; ///< The result's, and then the parameters', with commas between them.
  };
  static constexpr Entry table[] = {
#define OMP_RTL(Enum, Name, IsVariadic, ...) {Name, IsVariadic, #__VA_ARGS__},
#include <llvm/Frontend/OpenMP/OMPKinds.def>
#define DAVIT_RTL(Name, ...) {#Name, false, #__VA_ARGS__},
#include "lower/runtime/Signatures.def"
#undef DAVIT_RTL
  };

  // A type is held as the width of an integer, or as one of these.
  static constexpr uint8_t none = 0, pointer = UINT8_MAX;
  static consteval uint8_t widthOf(std::string_view type) {
    constexpr std::pair<std::string_view, uint8_t> known[] = {
        {"Ptr", pointer}, {"Void", none}, {"SizeTy", 64}, {"Int64", 64},
        {"Int32", 32},    {"Int16", 16},  {"Int8", 8},    {"Int1", 1}};
    const auto *match = std::begin(known);
    while (type.find(match->first) == std::string_view::npos)
      ++match;
    return match->second;
  }

  const Entry *entry;
  uint8_t count = 0;
  std::array<uint8_t, 15> widths{};
};

/// Calls the function, or if `callee` is given, something that stands in for it.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &b, RuntimeFunction function,
                            llvm::ArrayRef<llvm::Value *> arguments = {},
                            llvm::Value *callee = nullptr);

} // namespace davit
