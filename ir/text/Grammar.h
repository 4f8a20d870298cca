// What the parser and the printer must agree on: how formats are walked, and which type a literal
// has when none is written.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/StringExtras.h>

namespace davit::text {

/// Raised whenever a file can hold something that earlier releases cannot read.
constexpr int64_t formatVersion = 1;

using Format = llvm::ArrayRef<FormatToken>;
inline Format formatOf(std::span<const FormatToken> tokens) {
  return {tokens.data(), tokens.size()};
}

/// Splits off the inside of the group whose opening token was just taken, with its closing token.
Format takeGroup(Format &rest);

/// The length of the longest list in a group of rows, whose clause starts at `firstField`.
size_t countRows(Op op, Format group, unsigned firstField);

/// A flag that no format spells: its clause's keyword sets it.
inline bool isKeywordFlag(const FieldInfo &field) {
  return field.storage == Storage::Flag && field.detail.empty();
}

inline bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; }
inline bool isNameCharacter(char c) { return isWordCharacter(c) || c == '$'; }
/// `%4` and `^4` only number things; they are not names that the IR keeps.
inline bool isNumbering(llvm::StringRef name) { return llvm::all_of(name, llvm::isDigit); }

/// Where an untyped literal gets its type from.
enum class TypeSource : uint8_t {
  Spelling, ///< `defaultType`.
  Peers,    ///< The op's `type`, or the other operands under the same rule (and in the same row).
  Rule,     ///< `expectedOperandType`, once the op's other fields are known.
};
TypeSource typeSource(TypeRule::Kind rule);

/// What a literal's spelling alone says about it.
struct LiteralShape {
  enum Kind : uint8_t { Integer, Float, Boolean, Null, Address, Bytes, Other };
  Kind kind;
  Symbol symbol{};
  uint64_t bytes = 0;
};
/// The type of a literal where nothing else gives one; null if it must be written.
Type defaultType(const Module &module, TypeRule::Kind rule, LiteralShape shape);

} // namespace davit::text
