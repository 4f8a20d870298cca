// The names by which format 1 of the marks is known (docs/marks.md).

#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace davit::marks {

/// `Unknown` has the prefix of marks, but no name of this format.
enum class Kind : uint8_t { None, Begin, End, Mark, Value, Slots, Unknown };

inline constexpr llvm::StringLiteral declarationSection = "davit.v1";

/// The name of the function that a mark of this kind calls, without a suffix.
std::string nameOf(Kind kind);
Kind kindOf(const llvm::Function &callee);
Kind kindOf(const llvm::Instruction &instruction);

} // namespace davit::marks
