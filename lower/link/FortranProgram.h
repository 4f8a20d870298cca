// Tells the map runtime what the Fortran in an image's kernels needs from the host.

#pragma once

#include "lower/link/Image.h"

namespace davit {

/// Defines the `Program` of runtime-shims/FortranProvisions.h. It refers to flang's runtime only if
/// a kernel prints or stops.
void defineFortranProgram(llvm::Module &host, const Image &image,
                          llvm::GlobalValue::LinkageTypes linkage);

} // namespace davit
