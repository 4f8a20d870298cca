// Conversions between floating point and integers of more than 64 bits, for which a CPU calls
// compiler-rt. Here the 64 leading bits are converted, and scaled by a power of two.

#include "lower/link/gpu/Legalize.h"

#include "lower/link/gpu/Instructions.h"

#include <llvm/ADT/APSInt.h>

#include <cmath>

namespace davit::gpu {
namespace {

using llvm::ConstantInt;
using llvm::Instruction;
using llvm::Type;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

// The layout of a `double`.
constexpr uint64_t fractionBits = 52, exponentBias = 1023;

Value *fromUnsigned(llvm::IRBuilder<> &ir, Value *number, Type *real) {
  Type *wide = number->getType(), *word = wide->getWithNewBitWidth(64);
  assert(wide->getScalarSizeInBits() > 64 && "narrower integers need no expansion");
  Type *asDouble = real->getWithNewType(ir.getDoubleTy());
  Value *shift = ir.CreateBinaryIntrinsic(
      intrinsic::usub_sat, ConstantInt::get(wide, wide->getScalarSizeInBits() - 64),
      ir.CreateBinaryIntrinsic(intrinsic::ctlz, number, ir.getFalse()));
  Value *leading = ir.CreateLShr(number, shift);
  // Set the lowest bit if any dropped bit was set (a sticky bit), so that rounding is correct.
  Value *isInexact = ir.CreateICmpNE(ir.CreateShl(leading, shift), number);
  Value *rounded = ir.CreateUIToFP(
      ir.CreateOr(ir.CreateTrunc(leading, word), ir.CreateZExt(isInexact, word)), real);
  Value *exponent = ir.CreateBinaryIntrinsic(intrinsic::umin, ir.CreateTrunc(shift, word),
                                             ConstantInt::get(word, exponentBias + 1)); // infinity
  Value *scale =
      ir.CreateShl(ir.CreateAdd(exponent, ConstantInt::get(word, exponentBias)), fractionBits);
  return ir.CreateFPCast(
      ir.CreateFMul(ir.CreateFPCast(rounded, asDouble), ir.CreateBitCast(scale, asDouble)), real);
}

Value *toReal(llvm::IRBuilder<> &ir, Value *number, Type *real, bool isSigned) {
  if (!isSigned)
    return fromUnsigned(ir, number, real);
  Value *size =
      fromUnsigned(ir, ir.CreateBinaryIntrinsic(intrinsic::abs, number, ir.getFalse()), real);
  return ir.CreateSelect(ir.CreateIsNeg(number), ir.CreateFNeg(size), size);
}

/// The result is right for both signed and unsigned conversions.
Value *toInteger(llvm::IRBuilder<> &ir, Value *real, Type *wide) {
  assert(real->getType()->getScalarType()->isDoubleTy() && "this decodes the bits of a double");
  Type *word = wide->getWithNewBitWidth(64);
  Value *bits = ir.CreateBitCast(ir.CreateUnaryIntrinsic(intrinsic::fabs, real), word);
  Value *shift = ir.CreateBinaryIntrinsic(intrinsic::usub_sat, ir.CreateLShr(bits, fractionBits),
                                          ConstantInt::get(word, exponentBias + 63));
  Value *leading =
      ir.CreateBitCast(ir.CreateSub(bits, ir.CreateShl(shift, fractionBits)), real->getType());
  Value *size =
      ir.CreateShl(ir.CreateZExt(ir.CreateFPToUI(leading, word), wide), ir.CreateZExt(shift, wide));
  return ir.CreateSelect(ir.CreateIsNeg(ir.CreateBitCast(real, word)), ir.CreateNeg(size), size);
}

Value *saturate(llvm::IRBuilder<> &ir, Value *real, Value *result, bool isSigned) {
  Type *wide = result->getType();
  const unsigned width = wide->getScalarSizeInBits();
  const double end = std::ldexp(1.0, int(width - isSigned));
  const auto bound = [&](double value) { return llvm::ConstantFP::get(real->getType(), value); };
  const llvm::APSInt most = llvm::APSInt::getMaxValue(width, !isSigned);
  const llvm::APSInt least = llvm::APSInt::getMinValue(width, !isSigned);
  result =
      ir.CreateSelect(ir.CreateFCmpOGE(real, bound(end)), ConstantInt::get(wide, most), result);
  result = ir.CreateSelect(ir.CreateFCmpOLE(real, bound(isSigned ? -end : 0)),
                           ConstantInt::get(wide, least), result);
  return ir.CreateSelect(ir.CreateFCmpUNO(real, real), ConstantInt::get(wide, 0), result);
}

bool needsExpansion(Type *integer, Type *real) {
  return integer->getScalarSizeInBits() > 64 && real->getScalarSizeInBits() <= 64;
}

/// The value that replaces `instruction`, or null.
Value *emitReplacement(Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const intrinsic::ID id = call ? call->getIntrinsicID() : intrinsic::not_intrinsic;
  const bool saturates = id == intrinsic::fptosi_sat || id == intrinsic::fptoui_sat;
  const bool givesReal = llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction);
  if (!givesReal && !saturates && !llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction))
    return nullptr;
  Value *operand = instruction.getOperand(0);
  Type *from = operand->getType(), *to = instruction.getType();
  if (!(givesReal ? needsExpansion(from, to) : needsExpansion(to, from)))
    return nullptr;

  llvm::IRBuilder<> ir(&instruction);
  if (givesReal)
    return toReal(ir, operand, to, llvm::isa<llvm::SIToFPInst>(instruction));
  Value *real = ir.CreateFPCast(operand, from->getWithNewType(ir.getDoubleTy()));
  Value *result = toInteger(ir, real, to);
  return saturates ? saturate(ir, real, result, id == intrinsic::fptosi_sat) : result;
}

} // namespace

void expandWideConversions(llvm::Module &module) { replaceInstructions(module, emitReplacement); }

} // namespace davit::gpu
