// The scanner of LLVM IR. It says what one instruction does, in the terms of analysis/Effects.h,
// for code that Davit's ops do not show: that of callbacks, of the host's functions, and of the
// lowering itself. lower/gpu/CallEffects.h and SlotUses.h carry its answers through calls.

#pragma once

#include "analysis/Effects.h"

#include <llvm/IR/Instructions.h>

namespace davit {

/// A call of a definition counts as `CallsUnknown`: its body is not looked at.
EffectSet effectsOf(const llvm::Instruction &instruction);

/// What the instruction does with the address in this operand. To a call it `Escapes`, unless the
/// callee is an intrinsic or one of libatomic's functions.
AddressUseSet useBy(const llvm::Use &operand);

/// The address that a store or a memory intrinsic writes; null for any other instruction.
const llvm::Value *addressWritten(const llvm::Instruction &instruction);
/// The object at that address, if the write is a plain one and can reach no other object.
const llvm::Value *soleObjectWritten(const llvm::Instruction &instruction);

/// Whether the pointer only serves loads and stores that can be traced back to it.
bool isOnlyAccessed(const llvm::Value *pointer);

} // namespace davit
