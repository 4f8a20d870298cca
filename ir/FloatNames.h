// The names of the floating-point types, which are the same in `.dvt` text and in MLIR.

#pragma once

#include <davit/Types.h>

#include <llvm/ADT/STLExtras.h>

#include <optional>

namespace davit {

/// In the order of `FloatKind`.
inline constexpr llvm::StringLiteral floatNames[] = {"f16", "bf16", "f32", "f64", "f80", "f128"};

inline std::optional<FloatKind> floatKindNamed(llvm::StringRef name) {
  const auto *found = llvm::find(floatNames, name);
  if (found == std::end(floatNames))
    return std::nullopt;
  return FloatKind(found - floatNames);
}

} // namespace davit
