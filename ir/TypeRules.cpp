#include "ir/TypeRules.h"

#include <llvm/ADT/STLExtras.h>

namespace davit {
namespace {

Type operandType(Op op, unsigned field, size_t index) {
  const bool isList = op.info().fields[field].isList;
  return (isList ? op.list<Value>(field).lookup(index) : op.get<Value>(field)).type();
}

/// An op that is not verified may have any type where a function type belongs.
Type functionTypeOrNull(Type type) { return type.is(Type::Function) ? type : Type(); }

Type memberType(Op op) {
  const Type whole = typeVariable(op);
  if (auto extract = op.as<ExtractValueOp>())
    return whole.member(extract.path());
  if (auto insert = op.as<InsertValueOp>())
    return whole.member(insert.path());
  if (!whole.is(Type::Vector))
    return {};
  if (auto shuffle = op.as<ShuffleVectorOp>())
    return op.module().vectorType(whole.element(), shuffle.mask().indices().size());
  return whole.element();
}

Type conditionType(Op op) {
  const Type compared = typeVariable(op);
  const Type i1 = op.module().integerType(1);
  // One condition may select between whole vectors.
  if (!compared.is(Type::Vector) || op.as<SelectOp>().condition().type() == i1)
    return i1;
  return op.module().vectorType(i1, compared.size());
}

/// The rules that mean the same for operands, results and arguments.
Type applyRule(Op op, TypeRule rule) {
  const Module &module = op.module();
  switch (rule.kind) {
  case TypeRule::Pointer:
    return module.pointerType();
  case TypeRule::I1:
    return module.integerType(1);
  case TypeRule::I32:
    return module.integerType(32);
  case TypeRule::I64:
    return module.integerType(64);
  case TypeRule::F64:
    return module.floatType(FloatKind::Double);
  case TypeRule::Opaque:
    return module.opaqueType(rule.opaque);
  case TypeRule::Same:
    return typeVariable(op);
  case TypeRule::SameOrPointer:
    return recipeOperandType(op);
  case TypeRule::Condition:
    return conditionType(op);
  case TypeRule::Member:
    return memberType(op);
  case TypeRule::Pair:
    return typeVariable(op) ? module.structType({typeVariable(op), module.integerType(1)}) : Type();
  case TypeRule::Parent:
    return yieldedType(op.block().region());
  default:
    return {};
  }
}

} // namespace

Type typeVariable(Op op) {
  const std::span<const FieldInfo> fields = op.info().fields;
  for (unsigned field = 0; field < fields.size(); ++field) {
    if (fields[field].storage == Storage::Type && fields[field].name == "type")
      return op.get<Type>(field);
    if (fields[field].type.kind == TypeRule::Same)
      return operandType(op, field, 0);
  }
  return {};
}

Type calleeSignature(CallOp call) {
  if (call.signature())
    return functionTypeOrNull(call.signature());
  return functionTypeOrNull(call.module().lookup(call.callee().symbol()).as<FuncOp>().type());
}

Type recipeOperandType(Op recipe) {
  if (auto privatizer = recipe.as<PrivateOp>())
    return privatizer.byValue() ? privatizer.type() : recipe.module().pointerType();
  if (auto reduction = recipe.as<DeclareReductionOp>())
    return reduction.byRef() ? recipe.module().pointerType() : reduction.type();
  return {};
}

Type yieldedType(Region region) {
  const Op owner = region.owner();
  if (auto function = owner.as<FuncOp>())
    return functionTypeOrNull(function.type()).result();
  if (owner.is<GlobalOp>() || owner.is<AtomicUpdateOp>())
    return typeVariable(owner);
  if (auto privatizer = owner.as<PrivateOp>())
    return region == privatizer.dealloc() ? Type() : recipeOperandType(owner);
  const auto reduction = owner.as<DeclareReductionOp>();
  if (reduction && region == reduction.key())
    return owner.module().pointerType();
  return region == reduction.init() || region == reduction.combiner() ? recipeOperandType(reduction)
                                                                      : Type();
}

Type expectedOperandType(Op op, unsigned field, size_t index) {
  const TypeRule rule = op.info().fields[field].type;
  switch (rule.kind) {
  case TypeRule::Row: // the op's own lists make up the rows
    return operandType(op, 0, index);
  case TypeRule::Callee:
    return calleeSignature(op.as<CallOp>()).member(index);
  case TypeRule::Recipe: // the list of recipes comes just before
    return recipeOperandType(op.module().lookup(op.list<Symbol>(field - 1).lookup(index)));
  default:
    return applyRule(op, rule);
  }
}

Type inferResultType(Op op) {
  if (auto call = op.as<CallOp>())
    return calleeSignature(call).result();
  if (auto gep = op.as<GepOp>(); gep.base().type().is(Type::Pointer))
    return gep.base().type();
  return applyRule(op, op.info().result);
}

llvm::SmallVector<Type, 4> regionArgumentTypes(Op op, unsigned index) {
  assert(index < op.regionCount() && "the op has no such region");
  llvm::SmallVector<Type, 4> types;
  if (auto host = op.as<HostOp>())
    return llvm::to_vector<4>(host.regionArguments());
  if (const Type signature = functionTypeOrNull(op.as<FuncOp>().type()))
    for (uint64_t i = 0; i < signature.size(); ++i)
      types.push_back(signature.member(i));
  for (auto [field, kind] : llvm::enumerate(op.info().fields)) {
    if (kind.binds.kind == TypeRule::None)
      continue;
    for (size_t i = 0, count = kind.isList ? op.list<Value>(field).size() : 1; i < count; ++i)
      types.push_back(kind.binds.kind == TypeRule::OfOperand ? operandType(op, field, i)
                                                             : applyRule(op, kind.binds));
  }
  for (const TypeRule rule : op.info().regions[index].arguments)
    types.push_back(applyRule(op, rule));
  return types;
}

} // namespace davit
