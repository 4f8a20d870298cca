#include "lower/marks/TypeLifter.h"

#include "ir/Limits.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DerivedTypes.h>

namespace davit::marks {

Type TypeLifter::convert(llvm::Type *type, unsigned depth) {
  if (const auto found = known.find(type); found != known.end())
    return found->second;
  const Type made = depth < limits::typeDepth ? convertParts(type, depth) : Type();
  sources.try_emplace(made.word(), type);
  return known[type] = made;
}

Type TypeLifter::convertParts(llvm::Type *type, unsigned depth) {
  if (type->isIntegerTy() && type->getIntegerBitWidth() <= limits::integerBits)
    return module.integerType(type->getIntegerBitWidth());
  if (type->isFloatingPointTy() && !type->isPPC_FP128Ty())
    return module.floating(llvm::APFloat::getZero(type->getFltSemantics())).type();
  if (type->isPointerTy())
    return module.pointerType(type->getPointerAddressSpace());

  const auto parts = llvm::map_to_vector(
      type->subtypes(), [&](llvm::Type *part) { return convert(part, depth + 1); });
  auto *function = llvm::dyn_cast<llvm::FunctionType>(type);
  const bool givesNothing = function && function->getReturnType()->isVoidTy();
  if (llvm::is_contained(llvm::drop_begin(parts, givesNothing ? 1 : 0), Type()))
    return {};
  if (function)
    return module.functionType(parts[0], llvm::ArrayRef(parts).drop_front(), function->isVarArg());
  if (type->isArrayTy())
    return module.arrayType(parts[0], type->getArrayNumElements());
  if (auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return module.vectorType(parts[0], vector->getNumElements());
  auto *record = llvm::dyn_cast<llvm::StructType>(type);
  return record && !record->isOpaque() ? module.structType(parts, record->isPacked()) : Type();
}

} // namespace davit::marks
