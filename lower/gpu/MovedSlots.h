// What is common to moving a stack slot into a block of the GPU runtime's.

#pragma once

#include "lower/scalar/Alignment.h"
#include "lower/scalar/Slots.h"
#include "runtime-shims/storage/Interface.h"

namespace davit::gpu {

/// The room that a block must have to spare, for its contents to get this alignment.
inline uint64_t paddingFor(llvm::Align alignment) {
  return alignment.value() - std::min(alignment.value(), device::blockAlignment);
}

inline llvm::Value *alignBlock(llvm::IRBuilderBase &ir, llvm::Value *block, llvm::Align alignment) {
  return paddingFor(alignment) == 0 ? block : alignUp(ir, block, alignment);
}

inline llvm::Value *emitPaddedSize(llvm::IRBuilderBase &ir, llvm::AllocaInst &slot) {
  return ir.CreateAdd(emitBytesOf(ir, slot), ir.getInt64(paddingFor(slot.getAlign())));
}

} // namespace davit::gpu
