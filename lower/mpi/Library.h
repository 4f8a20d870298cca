// The MPI library as one LLVM module sees it: the chosen ABI's types and constants.

#pragma once

#include "lower/core/FunctionLowering.h"
#include "lower/mpi/Abi.h"

#include <llvm/ADT/StringMap.h>

namespace davit::mpi {

class Library {
public:
  /// Reads "MPI:Implementation". A lowering makes one library, when it first needs one.
  explicit Library(ModuleLowering &lowering);

  const Abi &abi;

  llvm::Type *handleType() const;
  /// The LLVM type for one of MPI's opaque types.
  llvm::Type *type(Type opaque) const;

  /// The constant `MPI_<name>`; null if the ABI has none.
  const AbiConstant *find(llvm::StringRef name) const { return constants.lookup(name); }
  llvm::Constant *integer(llvm::StringRef name) const;
  llvm::Constant *pointer(llvm::StringRef name) const;
  llvm::Constant *handle(llvm::StringRef name) const {
    return abi.pointerHandles ? pointer(name) : integer(name);
  }

private:
  ModuleLowering &module;
  llvm::StringMap<const AbiConstant *> constants;
};

inline const Library &libraryOf(FunctionLowering &fn) { return fn.module.part<Library>(); }

} // namespace davit::mpi
