// Rewrites of a whole GPU program that make ordinary LLVM code fit the device.

#pragma once

#include "lower/codegen/Codegen.h"

namespace davit::gpu {

/// Declares what `legalizeAtomics` calls, so that it is linked in with the device runtime.
void declareAtomicHelpers(llvm::Module &module);

/// A GPU has no atomics on a thread's stack, and none wider than 64 bits. The former become plain
/// accesses, and the latter take a lock. On NVPTX this also adds the fences that LLVM leaves out.
void legalizeAtomics(llvm::Module &module);

/// Expands inline the conversions between floating point and integers wider than 64 bits.
void expandWideConversions(llvm::Module &module);

/// Turns math that NVPTX has no instruction for into libdevice calls. True if libdevice is needed.
bool redirectMathToLibdevice(llvm::Module &module);

/// For `sm_NN`, after optimization: writes the program as PTX.
llvm::Expected<std::string> emitPtx(llvm::Module &module, llvm::TargetMachine &machine);

/// For `simt`, after optimization: has the emulator check each access, and gives every team its
/// own copy of the variables in team-shared memory.
void instrumentForSimt(llvm::Module &module);

} // namespace davit::gpu
