#include "ir/text/Grammar.h"

namespace davit::text {

Format takeGroup(Format &rest) {
  size_t length = 0;
  for (unsigned open = 1; open != 0; ++length) {
    const FormatToken::Kind kind = rest[length].kind;
    if (kind == FormatToken::BeginOptional || kind == FormatToken::BeginRows)
      ++open;
    else if (kind == FormatToken::EndOptional || kind == FormatToken::EndRows)
      --open;
  }
  const Format group = rest.take_front(length);
  rest = rest.drop_front(length);
  return group;
}

size_t countRows(Op op, Format group, unsigned firstField) {
  size_t rows = 0;
  for (const FormatToken &token : group)
    if (token.kind == FormatToken::Field)
      rows = std::max(rows, op.list<detail::Word>(firstField + token.field).size());
  return rows;
}

TypeSource typeSource(TypeRule::Kind rule) {
  switch (rule) {
  case TypeRule::Any:
  case TypeRule::AnyInt:
  case TypeRule::Pointer:
  case TypeRule::Condition:
    return TypeSource::Spelling;
  case TypeRule::Same:
  case TypeRule::Row:
    return TypeSource::Peers;
  default:
    return TypeSource::Rule;
  }
}

Type defaultType(const Module &module, TypeRule::Kind rule, LiteralShape shape) {
  switch (shape.kind) {
  case LiteralShape::Integer:
    return module.integerType(rule == TypeRule::AnyInt ? 64 : 32);
  case LiteralShape::Float:
    return module.floatType(FloatKind::Double);
  case LiteralShape::Boolean:
    return module.integerType(1);
  case LiteralShape::Null:
    return module.pointerType();
  case LiteralShape::Address:
    return module.pointerType(module.lookup(shape.symbol).as<GlobalOp>().addressSpace());
  case LiteralShape::Bytes:
    return module.arrayType(module.integerType(8), shape.bytes);
  case LiteralShape::Other:
    break;
  }
  return rule == TypeRule::Pointer ? module.pointerType() : Type();
}

} // namespace davit::text
