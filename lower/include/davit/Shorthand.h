// Short ways to build what nearly every compiler needs. Each is a few calls of the builder, which
// remains the way to say anything else. As there, `verify` reports misuse.

#pragma once

#include <davit/Lower.h>

namespace davit {

/// `Min` and `Max` compare integers as signed. The last five are for integers only.
enum class Reducer : uint8_t { Add, Multiply, Min, Max, UnsignedMin, UnsignedMax, And, Or, Xor };

// Recipes for plain data, to name in clauses. Asking again gives the same one.

/// Reduces an integer or floating-point variable.
Symbol declareReduction(Builder &b, Reducer reducer, Type type);
/// For `private`, and for the clauses that copy: `lastprivate`, `copyin` and `copyprivate`.
Symbol declarePrivate(Builder &b, Type type);
/// For `private`, where each copy starts with the original's bits.
Symbol declareFirstprivate(Builder &b, Type type);

/// An `omp.loop_nest` of one loop, from `begin` up to but not including `end`.
LoopNestOp createCountedLoop(Builder &b, Value begin, Value end,
                             llvm::function_ref<void(Value index)> body);

/// The map of `count` elements at `address`, or of one if `count` is null.
Value createMap(Builder &b, MapType direction, Type element, Value address, Value count = {});

/// Gets the values of the op's arguments. It runs during lowering, when the function that built
/// the op may have returned.
using HostCode = std::function<void(llvm::IRBuilderBase &, llvm::ArrayRef<llvm::Value *>)>;
/// A `host` op that has no result and no regions.
void createHostCode(Builder &b, llvm::ArrayRef<Value> arguments, HostCode emit);

} // namespace davit
