// The one table of what Davit knows about functions that a module may call without defining them:
// those of OpenMP's runtimes, of flang's, of the C library, and LLVM's intrinsics.

#pragma once

#include "analysis/Effects.h"

#include <llvm/ADT/StringRef.h>

namespace davit {

/// The effects of calling the declared function of this name; `CallsUnknown` if it is not known.
EffectSet libraryEffects(llvm::StringRef name);
/// The effects of LLVM's intrinsic with this name, which may end in its types.
EffectSet intrinsicEffects(llvm::StringRef name);

/// Whether `name` is an OpenMP routine. The prefix does not tell: programs use `omp_` too.
bool isOpenMpRoutine(llvm::StringRef name);
/// Whether `name` is an OpenMP routine that takes arguments.
bool isRoutineWithParameters(llvm::StringRef name);

/// Whether `name` is a function of C's <math.h> that CUDA's libdevice has too.
bool isRealMathFunction(llvm::StringRef name);

/// Whether `name` is one of libatomic's functions for values of any size.
bool isLibatomicFunction(llvm::StringRef name);
/// Whether `name` is a function of the C library that the device runtime has as `__davit_NAME`.
bool isRedirectedFunction(llvm::StringRef name);

/// Whether a GPU can run the intrinsic of LLVM with this name, which may end in its types.
bool isGpuIntrinsic(llvm::StringRef name);

} // namespace davit
