// The tables that describe each op. They are generated from ir/ops, and drive all the code that
// treats ops alike: the builder, parser, printer, verifier and C API.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace davit {

template <typename Enum> inline constexpr bool isBitEnum = false;

// The numbers of op codes, clause codes, traits and fields may change between releases.
#include <davit/generated/Enums.inc>

template <typename Enum>
  requires isBitEnum<Enum>
constexpr Enum operator|(Enum lhs, Enum rhs) {
  return Enum(uint32_t(lhs) | uint32_t(rhs));
}
template <typename Enum>
  requires isBitEnum<Enum>
constexpr Enum operator&(Enum lhs, Enum rhs) {
  return Enum(uint32_t(lhs) & uint32_t(rhs));
}
/// Whether `set` has any of `flags`.
template <typename Enum>
  requires isBitEnum<Enum>
constexpr bool has(Enum set, Enum flags) {
  return (set & flags) != Enum::None;
}

/// What a field holds.
enum class Storage : uint8_t {
  Operand,
  Successor,
  Flag,
  Integer,
  Positive,
  Enum,
  Bits,
  String,
  Symbol,
  Type,
  Signature,
  Constant,
  Attributes,
  Path,
};

/// How the type of an operand, result or region argument is known.
struct TypeRule {
  enum Kind : uint8_t {
    None,
    Any,
    AnyInt,
    Pointer,
    I1,
    I32,
    I64,
    F64,
    Opaque,        ///< The opaque type named by `opaque`.
    Same,          ///< The op's type variable.
    SameOrPointer, ///< What a recipe works on: its type, or a pointer.
    Condition,     ///< `i1`, or a vector of it as long as the type variable.
    Row,           ///< Any integer type, shared by the elements of one row of the lists.
    Member,        ///< What the op's path, index or mask picks from the type variable.
    Pair,          ///< `{type variable, i1}`.
    Callee,        ///< What the callee's signature says.
    Parent,        ///< What the enclosing region gives back.
    Recipe,        ///< What the recipe named in the same row works on.
    OfOperand,     ///< For a region argument: the type of the operand that binds it.
  };
  Kind kind;
  std::string_view opaque;
};

/// What an op's type variable may be, alone or in a vector.
enum class TypeClass : uint8_t { Any, Int, Float, IntOrPointer };

struct FieldInfo {
  std::string_view name;
  Storage storage;
  bool isList;
  /// Whether the format spells the field outside any optional part.
  bool required;
  TypeRule type;
  /// Unless `None`, each operand binds an argument of the op's region, in the order of the fields.
  TypeRule binds;
  /// A flag's word, an enum's name, or the ops that a symbol may name.
  std::string_view detail;
  std::span<const std::string_view> cases;
};

/// One step of a format (see ir/ops/Base.td).
struct FormatToken {
  enum Kind : uint8_t {
    Word,
    Punctuation,
    Field,
    Argument,
    TypedArgument,
    BeginOptional,
    EndOptional,
    BeginRows,
    EndRows,
  };
  Kind kind;
  bool spaceBefore;
  /// Counted from the first field of the clause; for an argument, the field that binds it.
  uint8_t field;
  std::string_view text;
};

struct ClauseInfo {
  ClauseCode code;
  std::string_view keyword;
  uint8_t firstField, fieldCount;
  std::span<const FormatToken> format;
};

struct RegionInfo {
  std::string_view name;
  bool optional;
  std::span<const TypeRule> arguments;
};

struct OpInfo {
  OpCode code;
  std::string_view name;
  uint32_t traits;
  TypeClass typeClass;
  TypeRule result;
  /// The op's own fields, then those of its clauses.
  std::span<const FieldInfo> fields;
  std::span<const FormatToken> format;
  std::span<const ClauseInfo> clauses;
  std::span<const RegionInfo> regions;

  bool has(Trait trait) const { return ((traits >> unsigned(trait)) & 1U) != 0; }
  std::optional<unsigned> findField(std::string_view fieldName) const;
  const ClauseInfo *findClause(ClauseCode clause) const;
};

std::span<const OpInfo> allOps();
const OpInfo &opInfo(OpCode code);
/// The op that is spelled `name`, or null.
const OpInfo *findOp(std::string_view name);

} // namespace davit
