#include "lower/core/Types.h"

#include "ir/Limits.h"
#include "lower/core/ModuleLowering.h"

namespace davit {
namespace {

llvm::SmallVector<llvm::Type *> members(ModuleLowering &module, Type type) {
  llvm::SmallVector<llvm::Type *> lowered;
  for (uint64_t i = 0; i < type.size(); ++i)
    lowered.push_back(module.types.get(type.member(i)));
  return lowered;
}

llvm::Type *convert(ModuleLowering &module, Type type) {
  llvm::LLVMContext &context = module.context;
  switch (type.kind()) {
  case Type::Void:
    return llvm::Type::getVoidTy(context);
  case Type::Integer:
    return llvm::IntegerType::get(context, type.bits());
  case Type::Float:
    return llvm::Type::getFloatingPointTy(context, type.floatSemantics());
  case Type::Pointer:
    return llvm::PointerType::get(context, type.addressSpace());
  case Type::Array:
    return llvm::ArrayType::get(module.types.get(type.element()), type.size());
  case Type::Vector:
    return llvm::FixedVectorType::get(module.types.get(type.element()), type.size());
  case Type::Struct:
    return llvm::StructType::get(context, members(module, type), type.isPacked());
  case Type::Function:
    return llvm::FunctionType::get(module.types.get(type.result()), members(module, type),
                                   type.isVariadic());
  case Type::Opaque:
    if (llvm::Type *known = module.handlers.opaqueType(module, type))
      return known;
    module.diagnostics.error(module.openOps.empty() ? Location()
                                                    : module.openOps.back().first.location(),
                             "values of type " + type.str() + " have no representation");
    return llvm::PointerType::get(context, 0);
  }
  llvm_unreachable("every kind of type is handled");
}

llvm::Constant *convertAggregate(ModuleLowering &module, Constant value) {
  llvm::SmallVector<llvm::Constant *> elements;
  for (uint64_t i = 0; i < value.size(); ++i)
    elements.push_back(module.types.constant(value.element(i)));
  llvm::Type *type = module.types.get(value.type());
  if (auto *array = llvm::dyn_cast<llvm::ArrayType>(type))
    return llvm::ConstantArray::get(array, elements);
  if (auto *record = llvm::dyn_cast<llvm::StructType>(type))
    return llvm::ConstantStruct::get(record, elements);
  return llvm::ConstantVector::get(elements);
}

llvm::Constant *convert(ModuleLowering &module, Constant value) {
  llvm::Type *type = module.types.get(value.type());
  switch (value.kind()) {
  case Constant::Integer:
    return llvm::ConstantInt::get(module.context, value.integer());
  case Constant::Float:
    return llvm::ConstantFP::get(module.context, value.floating());
  case Constant::Zero:
    return llvm::Constant::getNullValue(type);
  case Constant::Undef:
    return llvm::UndefValue::get(type);
  case Constant::Poison:
    return llvm::PoisonValue::get(type);
  case Constant::Address:
    return llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(
        module.handlers.addressFor(module, module.symbols.get(value.symbol())), type);
  case Constant::Bytes:
    return llvm::ConstantDataArray::getString(module.context, value.bytes(), /*AddNull=*/false);
  case Constant::Aggregate:
    return convertAggregate(module, value);
  }
  llvm_unreachable("every kind of constant is handled");
}

} // namespace

bool haveSameStructure(llvm::Type *lhs, llvm::Type *rhs) {
  if (lhs == rhs || lhs->getTypeID() != rhs->getTypeID())
    return lhs == rhs;
  bool areAlike = false;
  if (auto *record = llvm::dyn_cast<llvm::StructType>(lhs))
    areAlike = record->isPacked() == llvm::cast<llvm::StructType>(rhs)->isPacked();
  else if (lhs->isArrayTy())
    areAlike = lhs->getArrayNumElements() == rhs->getArrayNumElements();
  else if (lhs->isFunctionTy())
    areAlike = lhs->isFunctionVarArg() == rhs->isFunctionVarArg();
  return areAlike && llvm::equal(lhs->subtypes(), rhs->subtypes(), haveSameStructure);
}

bool isOvergrownConstant(const llvm::Value *value) {
  llvm::SmallVector<const llvm::Value *> pending{value};
  for (unsigned operations = 0; !pending.empty();) {
    const llvm::Value *next = pending.pop_back_val();
    if (llvm::isa<llvm::ConstantExpr>(next) && ++operations > limits::operationsInConstant)
      return true;
    if (llvm::isa<llvm::ConstantExpr, llvm::ConstantVector>(next))
      llvm::append_range(pending, llvm::cast<llvm::User>(next)->operand_values());
  }
  return false;
}

llvm::Type *TypeTable::get(Type source) {
  if (llvm::Type *known = types.lookup(source.word()))
    return known;
  llvm::Type *lowered = convert(module, source);
  return types[source.word()] = lowered;
}

llvm::Constant *TypeTable::constant(Constant value) {
  if (llvm::Constant *known = constants.lookup(value.word()))
    return known;
  llvm::Constant *lowered = convert(module, value);
  return constants[value.word()] = lowered;
}

} // namespace davit
