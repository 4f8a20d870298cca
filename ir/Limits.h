// Bounds on input, far above what real programs need. Code that recurses over regions, types or
// constants relies on them. docs/limits.md states them for users.

#pragma once

#include <cstdint>

namespace davit::limits {

/// Ids and pool offsets have 32 bits, and a byte of input uses up at most two of them.
constexpr uint64_t inputBytes = uint64_t(1) << 30;
/// Each loop of a nest counts as a region, and so does each loop over tiles.
constexpr unsigned regionDepth = 256;
/// For types, and so for the constants that have them.
constexpr unsigned typeDepth = 256;
/// Counted with all aliases expanded, as LLVM prints a type. Each alias can double its size.
constexpr uint64_t typeParts = uint64_t(1) << 20;
/// Arithmetic on literals, and LLVM's expansion of wide division, take quadratic time.
constexpr unsigned integerBits = 4096;
constexpr unsigned numberLength = 2048;
/// The widest that LLVM's code generator takes.
constexpr uint64_t vectorElements = 65535;
/// More than any address space holds, and small enough that the size in bits fits in 64 bits.
constexpr uint64_t typeBytes = uint64_t(1) << 52;
constexpr uint64_t alignment = uint64_t(1) << 32;
/// LLVM folds an `insertvalue` of constants by copying every element of each array on the way.
constexpr uint64_t elementsToInsertInto = uint64_t(1) << 20;
constexpr unsigned loopsInNest = 64;
/// Operations on addresses that fold into one LLVM constant. Further ones run as instructions.
constexpr unsigned operationsInConstant = 256;
constexpr unsigned aliasTypeDepth = 256;
/// Setting an attribute copies all the others, which takes quadratic time.
constexpr unsigned moduleAttributes = 256;
/// LLVM keeps an address space in 24 bits.
constexpr unsigned addressSpace = (1U << 24) - 1;

} // namespace davit::limits
