// libgomp has the same `omp_*` routines as LLVM's runtimes, and a name binds to whichever library
// was loaded first. Their symbol versions differ, though. A JIT knows no versions, so the code
// itself asks the dynamic linker.

#pragma once

#include "lower/core/Values.h"
#include "lower/runtime/RuntimeFunction.h"

#include <llvm/IR/Module.h>

namespace davit {

/// Emits the search for LLVM's routine of the same name as `linked`. Where the dynamic linker knows
/// of none, as in a static program, the result is `linked` itself.
inline llvm::Value *emitRoutineLookup(llvm::IRBuilderBase &b, llvm::Value *linked) {
  llvm::Module &module = *b.GetInsertBlock()->getModule();
  if (!module.getTargetTriple().isGNUEnvironment()) // no other C library has versions
    return linked;
  llvm::Value *name = b.CreateGlobalString(linked->getName()), *found = linked;
  // libomp's version, then libomptarget's, which wins where both have the routine.
  for (const llvm::StringRef version : {"VERSION", "VERS1.0"}) {
    llvm::Value *address =
        callRuntime(b, "dlvsym", {nullPointer(b), name, b.CreateGlobalString(version)});
    found = b.CreateSelect(b.CreateIsNull(address), found, address);
  }
  return found;
}

} // namespace davit
