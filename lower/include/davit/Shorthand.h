// Shorthands for what nearly every compiler builds. Each is a few calls of `Builder`, which covers
// all other cases. As with `Builder`, misuse is reported by `verify`.

#pragma once

#include <davit/Lower.h>

namespace davit {

/// `Min` and `Max` compare integers as signed. The last five are for integers only.
enum class Reducer : uint8_t { Add, Multiply, Min, Max, UnsignedMin, UnsignedMax, And, Or, Xor };

// Recipes for plain data, for use in clauses. A repeated call returns the same symbol.

/// Reduces an integer or floating-point variable, or an array of those element by element.
Symbol declareReduction(Builder &b, Reducer reducer, Type type);
/// For `private`, and for the clauses that copy: `lastprivate`, `copyin` and `copyprivate`.
Symbol declarePrivate(Builder &b, Type type);
/// For `firstprivate`: used in a `private` clause, it copies the original's bits into each copy.
Symbol declareFirstprivate(Builder &b, Type type);

/// An `omp.loop_nest` of one loop, from `begin` up to but not including `end`.
LoopNestOp createCountedLoop(Builder &b, Value begin, Value end,
                             llvm::function_ref<void(Value index)> body);

/// The map of `count` elements at `address`, or of one if `count` is null.
Value createMap(Builder &b, MapType direction, Type element, Value address, Value count = {});

/// Emits a `host` op's code, given the LLVM values of its arguments. It is called during lowering,
/// when the function that built the op may have returned, so beware of captures by reference.
using HostCode = std::function<void(llvm::IRBuilderBase &, llvm::ArrayRef<llvm::Value *>)>;
/// A `host` op that has no result and no regions.
void createHostCode(Builder &b, llvm::ArrayRef<Value> arguments, HostCode emit);

} // namespace davit
