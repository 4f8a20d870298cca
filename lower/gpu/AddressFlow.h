// Who may get the address of a stack slot or of a heap block.
//
// Fortran puts the address of nearly every array into a descriptor, so it is not enough to ask
// whether an address is stored. This follows it into local memory and out again, and through calls.

#pragma once

#include "analysis/Effects.h"
#include "lower/gpu/CallTargets.h"

namespace davit::gpu {

/// Who may get an address, beside the function that has made the object and its callees.
enum class Audience : uint8_t {
  Caller, ///< It may be returned, or stored through a parameter.
  Team,   ///< Thread 0 may show it to its team, by `copyprivate`.
  Anyone, ///< It may be stored where other threads can read it.
};
using Audiences = llvm::DenseMap<const llvm::Value *, EnumSet<Audience>>;

/// Whether the module has been linked, so that it holds all that a call may reach.
enum class Extent : uint8_t { OneFile, WholeProgram };

/// Whether the function is one of flang's runtime whose handling of addresses is known. Its code is
/// too general to follow, so it must not be inlined if it calls more.
bool isSummarized(const llvm::Function &function);

/// Takes time linear in the code that the objects' addresses reach.
Audiences findAudiences(llvm::ArrayRef<llvm::Instruction *> objects, const CallTargets &targets,
                        Extent extent);

} // namespace davit::gpu
