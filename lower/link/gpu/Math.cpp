// Turns the math that NVPTX has no instruction for into calls of CUDA's libdevice, and makes exact
// operations give the host's bits.

#include "lower/link/gpu/Legalize.h"

#include "analysis/KnownFunctions.h"
#include "lower/link/gpu/Instructions.h"

#include <llvm/Analysis/ValueTracking.h>

namespace davit::gpu {
namespace {

using llvm::Instruction;
using llvm::StringRef;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

/// libdevice's name for the `double` form of what `instruction` computes, or nothing if NVPTX can
/// compute it as it is.
StringRef libdeviceName(const Instruction &instruction) {
  if (instruction.getOpcode() == Instruction::FRem) // NVPTX's own `frem` loses digits.
    return "fmod";
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!call)
    return "";
  StringRef name = intrinsic::getBaseName(call->getIntrinsicID()).drop_front(strlen("llvm."));
  constexpr StringRef missing[] = {"acos",  "asin", "atan", "atan2", "cos",    "cosh",    "exp",
                                   "exp10", "exp2", "log",  "log10", "log2",   "pow",     "powi",
                                   "sin",   "sinh", "tan",  "tanh",  "llrint", "llround", "ldexp"};
  if (name == "lrint" || name == "lround")
    return name == "lrint" ? "llrint" : "llround";
  return llvm::is_contained(missing, name) ? name : "";
}

/// Types narrower than `float` are computed as `float`.
Value *callScalar(llvm::IRBuilder<> &ir, StringRef name, llvm::Type *result,
                  llvm::SmallVector<Value *> operands) {
  bool isDouble = operands.front()->getType()->isDoubleTy();
  llvm::Type *real = isDouble ? ir.getDoubleTy() : ir.getFloatTy();
  for (Value *&operand : operands)
    operand = operand->getType()->isIntegerTy() ? ir.CreateSExtOrTrunc(operand, ir.getInt32Ty())
                                                : ir.CreateFPCast(operand, real);
  auto *type = llvm::FunctionType::get(result->isIntegerTy() ? ir.getInt64Ty() : real,
                                       typesOf(operands), false);
  Value *call = ir.CreateCall(ir.GetInsertBlock()->getModule()->getOrInsertFunction(
                                  ("__nv_" + name + (isDouble ? "" : "f")).str(), type),
                              operands);
  return result->isIntegerTy() ? ir.CreateSExtOrTrunc(call, result) : ir.CreateFPCast(call, result);
}

Value *callForEachElement(llvm::IRBuilder<> &ir, StringRef name, llvm::Type *type,
                          const llvm::SmallVector<Value *> &operands) {
  auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (!vector)
    return callScalar(ir, name, type, operands);
  Value *result = llvm::PoisonValue::get(vector);
  for (unsigned i = 0; i < vector->getNumElements(); ++i) {
    llvm::SmallVector<Value *> elements;
    for (Value *operand : operands)
      elements.push_back(operand->getType()->isVectorTy() ? ir.CreateExtractElement(operand, i)
                                                          : operand);
    result =
        ir.CreateInsertElement(result, callScalar(ir, name, vector->getElementType(), elements), i);
  }
  return result;
}

/// `llvm.modf`: the fraction and the whole part. The fraction of an infinity is zero.
Value *emitModf(llvm::IRBuilder<> &ir, Value *number, llvm::Type *pair) {
  Value *whole = ir.CreateUnaryIntrinsic(intrinsic::trunc, number);
  Value *fraction = ir.CreateSelect(ir.CreateFCmpOEQ(number, whole),
                                    llvm::Constant::getNullValue(number->getType()),
                                    ir.CreateFSub(number, whole));
  Value *result =
      ir.CreateInsertValue(llvm::PoisonValue::get(pair), ir.CreateCopySign(fraction, number), 0);
  return ir.CreateInsertValue(result, whole, 1);
}

/// The value that replaces `instruction`, or null.
Value *emitReplacement(Instruction &instruction) {
  llvm::IRBuilder<> ir(&instruction);
  auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call && call->getIntrinsicID() == intrinsic::sincos) {
    Value *angle = call->getArgOperand(0);
    Value *pair = llvm::PoisonValue::get(call->getType());
    pair = ir.CreateInsertValue(pair, callForEachElement(ir, "sin", angle->getType(), {angle}), 0);
    return ir.CreateInsertValue(pair, callForEachElement(ir, "cos", angle->getType(), {angle}), 1);
  }
  if (call && call->getIntrinsicID() == intrinsic::modf)
    return emitModf(ir, call->getArgOperand(0), call->getType());
  StringRef name = libdeviceName(instruction);
  if (name.empty())
    return nullptr;
  llvm::SmallVector<Value *> operands(call ? call->args() : instruction.operands());
  return callForEachElement(ir, name, instruction.getType(), operands);
}

/// The value that replaces `instruction`, or null.
Value *emitThroughFloat(Instruction &instruction) {
  llvm::Type *type = instruction.getType();
  if (!type->getScalarType()->isBFloatTy())
    return nullptr;
  llvm::IRBuilder<> ir(&instruction);
  llvm::Type *single = type->getWithNewType(ir.getFloatTy());
  if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction))
    return ir.CreateFPTrunc(ir.CreateCast(llvm::cast<llvm::CastInst>(instruction).getOpcode(),
                                          instruction.getOperand(0), single),
                            type);
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!call || call->getIntrinsicID() != intrinsic::fma || call->hasAllowContract())
    return nullptr;
  const auto wide = [&](unsigned index) {
    return ir.CreateFPExt(call->getArgOperand(index), single);
  };
  return ir.CreateFPTrunc(ir.CreateIntrinsic(single, intrinsic::fma, {wide(0), wide(1), wide(2)}),
                          type);
}

} // namespace

void roundBfloatsLikeHost(llvm::Module &module) { replaceInstructions(module, emitThroughFloat); }

bool redirectMathToLibdevice(llvm::Module &module) {
  replaceInstructions(module, emitReplacement);

  bool isNeeded = false;
  for (llvm::Function &function : module) {
    StringRef name = function.getName();
    if (function.isDeclaration() && isRealMathFunction(name)) {
      bool returnsLong = name.starts_with("lrint") || name.starts_with("lround");
      std::string twin = ((returnsLong ? "__nv_l" : "__nv_") + name).str();
      function.replaceAllUsesWith(
          module.getOrInsertFunction(twin, function.getFunctionType()).getCallee());
    }
    isNeeded |= function.isDeclaration() && name.starts_with("__nv_") && !function.use_empty();
  }
  return isNeeded;
}

// libdevice asks for its settings by name. LLVM answers the rest, and this one with no.
void choosePreciseMath(llvm::Module &module) {
  replaceInstructions(module, [](Instruction &instruction) -> Value * {
    auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    StringRef setting;
    const bool asks = call && call->getCalledOperand()->getName() == "__nvvm_reflect" &&
                      llvm::getConstantStringInfo(call->getArgOperand(0), setting);
    return asks && setting == "__CUDA_PREC_SQRT" ? llvm::ConstantInt::get(call->getType(), 1)
                                                 : nullptr;
  });
}

} // namespace davit::gpu
