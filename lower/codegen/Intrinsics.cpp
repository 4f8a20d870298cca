#include "lower/codegen/Intrinsics.h"

#include "lower/ForeignIntrinsics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace davit {
namespace {

using llvm::StringRef;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

// The starts of names, after `llvm.`. The GPUs have their own list of what they can run.

/// These expect a pass that Davit does not run, or an instruction that x86 lacks.
constexpr llvm::StringLiteral neverCompiled[] = {"allow.sanitize.",
                                                 "coro.",
                                                 "experimental.gc.get.",
                                                 "experimental.vp.reverse",
                                                 "experimental.vp.splice",
                                                 "experimental.vp.strided.",
                                                 "experimental.widenable.",
                                                 "hwasan.check.",
                                                 "instrprof.",
                                                 "loop.decrement",
                                                 "objc.arc.annotation.",
                                                 "preserve.",
                                                 "protected.field.",
                                                 "ptrauth.",
                                                 "set.loop.",
                                                 "sponentry",
                                                 "ssa.copy",
                                                 "start.loop.",
                                                 "test.set.loop.",
                                                 "test.start.loop.",
                                                 "vp.ceil",
                                                 "vp.copysign",
                                                 "vp.cttz.elts",
                                                 "vp.floor",
                                                 "vp.is.fpclass",
                                                 "vp.llrint",
                                                 "vp.load.ff",
                                                 "vp.lrint",
                                                 "vp.maximum",
                                                 "vp.minimum",
                                                 "vp.nearbyint",
                                                 "vp.rint",
                                                 "vp.round",
                                                 "vscale"};

/// These take or give no integer of more than `widestInteger` bits.
constexpr llvm::StringLiteral neverWide[] = {"fptosi.sat", "fptoui.sat", "frexp",   "ldexp",
                                             "powi",       "sdiv.fix",   "udiv.fix"};
constexpr unsigned widestInteger = 128;

bool isWide(llvm::Type *type) {
  return type->isIntegerTy() ? type->getIntegerBitWidth() > widestInteger
                             : llvm::any_of(type->subtypes(), isWide);
}

bool canCompile(const llvm::Function &intrinsic, const llvm::Triple &triple) {
  const StringRef name = intrinsic.getName().drop_front(StringRef("llvm.").size());
  const auto startsName = [&](StringRef start) { return name.starts_with(start); };
  if (isForeign(intrinsic.getIntrinsicID(), triple))
    return false;
  return !triple.isX86() ||
         !(llvm::any_of(neverCompiled, startsName) ||
           (llvm::any_of(neverWide, startsName) && isWide(intrinsic.getFunctionType())));
}

/// A NaN wins, and -0 is less than +0.
Value *expandExtremum(llvm::IRBuilderBase &b, bool isMaximum, Value *x, Value *y) {
  Value *isLess = b.CreateFCmpOLT(x, y), *isEqual = b.CreateFCmpOEQ(x, y);
  Value *isLower = b.CreateOr(isLess, b.CreateAnd(isEqual, b.createIsFPClass(x, llvm::fcNegZero)));
  Value *chosen = b.CreateSelect(isLower, isMaximum ? y : x, isMaximum ? x : y);
  Value *isUnordered = b.CreateFCmpUNO(x, y);
  return b.CreateSelect(isUnordered, b.CreateFAdd(x, y), chosen);
}

/// Both parts of a `half` are exact in a `float`, and back.
Value *expandModf(llvm::IRBuilderBase &b, llvm::Type *pair, Value *x) {
  Value *wide = b.CreateFPExt(x, x->getType()->getWithNewType(b.getFloatTy()));
  Value *parts = b.CreateIntrinsic(Intrinsic::modf, wide->getType(), wide);
  Value *result = llvm::PoisonValue::get(pair);
  for (const unsigned part : {0U, 1U})
    result = b.CreateInsertValue(
        result, b.CreateFPTrunc(b.CreateExtractValue(parts, part), x->getType()), part);
  return result;
}

/// Null if the code generator can do it.
Value *expand(llvm::CallBase &call) {
  llvm::IRBuilder<> b(&call);
  const Intrinsic::ID id = call.getIntrinsicID();
  Value *x = call.getArgOperand(0);
  if (id == Intrinsic::modf)
    return x->getType()->getScalarType()->isHalfTy() ? expandModf(b, call.getType(), x) : nullptr;
  if (x->getType()->getScalarSizeInBits() <= 64)
    return nullptr;
  return expandExtremum(b, id == Intrinsic::maximum, x, call.getArgOperand(1));
}

} // namespace

bool usesMatrices(const llvm::Module &module) {
  return llvm::any_of(module, [](const llvm::Function &function) {
    return function.isIntrinsic() && function.getName().starts_with("llvm.matrix.");
  });
}

llvm::Error legalizeIntrinsics(llvm::Module &module) {
  for (llvm::Function &function : module) {
    const Intrinsic::ID id = function.getIntrinsicID();
    if (id == Intrinsic::not_intrinsic || function.use_empty())
      continue;
    if (!canCompile(function, module.getTargetTriple()))
      return llvm::createFileError(
          module.getName(),
          llvm::createStringError(
              "'" + llvm::cast<llvm::Instruction>(function.user_back())->getFunction()->getName() +
              "' uses the intrinsic '" + function.getName() + "', for which LLVM has no code on " +
              module.getTargetTriple().getArchName()));
    if (id != Intrinsic::maximum && id != Intrinsic::minimum && id != Intrinsic::modf)
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
      auto *call = llvm::cast<llvm::CallBase>(user);
      if (Value *result = expand(*call)) {
        call->replaceAllUsesWith(result);
        call->eraseFromParent();
      }
    }
  }
  return llvm::Error::success();
}

} // namespace davit
