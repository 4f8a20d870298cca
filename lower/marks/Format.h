// The calls and names of format 1 of the marks (docs/marks.md).

#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace llvm {
class AllocaInst;
class CallBase;
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace davit::marks {

/// `Unknown` has the prefix of marks, but no name of this format.
enum class Kind : uint8_t { None, Begin, End, Mark, Value, Slots, Unknown };

inline constexpr llvm::StringLiteral declarationSection = "davit.v1";
/// The metadata by which the C++ calls know the slots that they have declared already.
inline constexpr llvm::StringLiteral declaredKey = "davit.declared";

/// The built-in recipes for reductions, in the order of `Reducer`.
inline constexpr llvm::StringLiteral reducerNames[] = {"add",  "multiply", "min", "max", "umin",
                                                       "umax", "and",      "or",  "xor"};

/// The name of the function that a mark of this kind calls, without a suffix.
std::string nameOf(Kind kind);
Kind kindOf(const llvm::Function &callee);
Kind kindOf(const llvm::Instruction &instruction);

/// The slot from which a begin or an end mark has loaded its id; null if it has no such id.
llvm::AllocaInst *idSlotOf(const llvm::CallBase &mark);
/// The number of the argument that is the text of a begin mark, or of one that stands alone.
unsigned textArgumentOf(const llvm::CallBase &mark);
/// The constant string at this address, up to any zero.
std::optional<llvm::StringRef> textAt(const llvm::Value *address);
/// The mark's text; none if it has no constant one.
std::optional<llvm::StringRef> textOf(const llvm::CallBase &mark);

/// Visits each token of a text, with the name of the symbol that follows it, if one does. Errors in
/// the text are left to the parser.
void forEachToken(llvm::StringRef text,
                  llvm::function_ref<void(llvm::StringRef token, llvm::StringRef symbol)> visit);

/// Bitcode from an LLVM with typed pointers has casts that change nothing. This looks through them.
llvm::Value *withoutIdleCasts(llvm::Value *value);

} // namespace davit::marks
