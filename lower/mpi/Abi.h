// What a compiler must know of an MPI implementation in place of its `mpi.h`.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Twine.h>

namespace davit::mpi {

/// One of the constants in `mpi.h`: a number, or the address of a global in the library.
struct AbiConstant {
  constexpr AbiConstant(llvm::StringLiteral constant, int64_t number)
      : name(constant), value(number) {}
  constexpr AbiConstant(llvm::StringLiteral constant, llvm::StringLiteral global)
      : name(constant), symbol(global) {}

  /// Without its `MPI_`.
  llvm::StringRef name;
  int64_t value = 0;
  llvm::StringRef symbol;
};

struct StatusLayout {
  unsigned bytes, alignment;
  /// The offsets of `MPI_SOURCE`, `MPI_TAG` and `MPI_ERROR`.
  unsigned offsets[3];
};

struct Abi {
  /// Its name in `--mpi=`, and in messages.
  llvm::StringRef key, title;
  /// The names that select it, in lower case and without spaces.
  llvm::ArrayRef<llvm::StringLiteral> names;
  /// Handles are pointers, or else 32-bit integers.
  bool pointerHandles;
  /// Whether it has MPI 4's calls with 64-bit counts, such as `MPI_Send_c`.
  bool largeCounts;
  /// Whether `MPI_MAX` and `MPI_MIN` may compare unsigned integers as signed, as MPICH 4.0's do.
  bool distrustUnsignedOrder = false;
  /// Whether `MPI_SUM` may saturate integers of 8 and 16 bits, as Open MPI 4.1's vector code does.
  bool distrustNarrowSums = false;
  StatusLayout status;
  /// Error classes that the implementation lacks are left out.
  llvm::ArrayRef<AbiConstant> constants;

  /// A weak symbol that code for this ABI defines, so that the command knows what to link.
  std::string marker() const { return ("__davit_mpi_uses_" + key).str(); }
};

/// The first is the default.
llvm::ArrayRef<Abi> allAbis();

/// The ABI of the implementation with that name, or null. Letter case and spaces do not matter.
const Abi *findAbi(llvm::StringRef implementation);

} // namespace davit::mpi
