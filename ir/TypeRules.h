// What the type rules in the op tables mean. The builder and the parser infer types with these,
// the printer leaves out what they would infer, and the verifier checks ops against them.
//
// All of them accept unverified ops, and return null where they cannot tell.

#pragma once

#include <davit/IR.h>

namespace davit {

inline bool isNumber(Type type) { return type.is(Type::Integer) || type.is(Type::Float); }
inline bool isSequence(Type type) { return type.is(Type::Array) || type.is(Type::Vector); }
inline bool isAggregate(Type type) { return isSequence(type) || type.is(Type::Struct); }

/// The op's field `type`, or else the type of its first `Same` operand.
Type typeVariable(Op op);

/// The function type with which a call is made; null if there is none.
Type calleeSignature(CallOp call);

/// The type of the values that a privatizer or a reduction works on: its own, or a pointer.
Type recipeOperandType(Op recipe);

/// The type that a `yield` or `return` in the region gives back; null if it gives nothing.
Type yieldedType(Region region);

/// The one type that an operand must have (`index` counts within a list). A `Pointer` may also be
/// in another address space.
Type expectedOperandType(Op op, unsigned field, size_t index = 0);

Type inferResultType(Op op);

/// The types of the entry block's arguments in the op's region number `index`.
llvm::SmallVector<Type, 4> regionArgumentTypes(Op op, unsigned index);

} // namespace davit
