// The calls of the GPU runtime's memory functions (runtime-shims/storage/Interface.h). They stay
// declarations through optimization, so that the steps in this folder can read and change them.

#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace davit::gpu {

enum class StorageCall : uint8_t {
  None,
  Allocate, ///< Stops the kernel if the heap is too small.
  Malloc,   ///< Returns null instead.
  Variable,
  Free,
  TeamFrame,
  PrimaryFrame,
  Array, ///< Pushes something of any size on a stack.
  CountLock,
  // Fortran's (runtime-shims/FortranProvisions.h).
  OutputChannel,
  StopChannel,
  HostTypes,
  Other,
};

StorageCall storageCallNamed(llvm::StringRef name);
StorageCall storageCallOf(const llvm::Instruction &instruction);

/// A `malloc` whose result is not compared with null, like each of flang's, becomes a call that
/// cannot return it.
void checkUntestedMallocs(llvm::Module &module);
/// Tells the optimizer what the declared functions do, and keeps the calls of flang's runtime that
/// `findAudiences` relies on.
void describeStorageCalls(llvm::Module &module);

} // namespace davit::gpu
