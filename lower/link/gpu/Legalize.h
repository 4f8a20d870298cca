// Rewrites of a whole GPU program that make ordinary LLVM code fit the device.

#pragma once

#include "lower/codegen/Codegen.h"

namespace davit::gpu {

/// Declares what `legalizeAtomics` calls, so that it is linked in with the device runtime.
void declareAtomicHelpers(llvm::Module &module);

/// A GPU has no atomics on a thread's stack, and none wider than 64 bits. The former become plain
/// accesses, and the latter take a lock. On NVPTX this also adds the fences that LLVM leaves out.
void legalizeAtomics(llvm::Module &module);

/// Makes atomic sums of `float` exact for denormals. The fences must be in place already.
void keepDenormalsInAtomics(llvm::Module &module);

/// The host computes `fma` of `bf16`, and converts integers to it, by way of `float`, which rounds
/// twice. Some GPUs would round once, so this spells the host's way out.
void roundBfloatsLikeHost(llvm::Module &module);

/// Expands inline the conversions between floating point and integers wider than 64 bits.
void expandWideConversions(llvm::Module &module);

/// Turns math that NVPTX has no instruction for into libdevice calls. True if libdevice is needed.
bool redirectMathToLibdevice(llvm::Module &module);

/// Once libdevice is linked in: has it round square roots correctly.
void choosePreciseMath(llvm::Module &module);

/// Rewrites the moves of 80-bit floats and of wide integers that do not fill their last byte.
llvm::Error legalizeOddTypes(llvm::Module &module);

/// Gives each variable an initializer, of the same bytes, that LLVM writes correctly as PTX.
void spellOutInitializers(llvm::Module &module);

/// For `sm_NN`, after optimization: writes the program as PTX.
llvm::Expected<std::string> emitPtx(llvm::Module &module, llvm::TargetMachine &machine);

/// For `simt`, after optimization: has the emulator check each access, and gives every team its
/// own copy of the variables in team-shared memory.
void instrumentForSimt(llvm::Module &module);

} // namespace davit::gpu
