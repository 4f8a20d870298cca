#include "lower/mpi/Datatypes.h"

namespace davit::mpi {
namespace {

unsigned integerBits(Type type) { return type.is(Type::Integer) ? type.bits() : 0; }

/// MPI's word for the C type; empty if it has none.
std::string floatName(Type type) {
  if (!type.is(Type::Float))
    return "";
  const FloatKind kind = type.floatKind();
  return kind == FloatKind::Single   ? "FLOAT"
         : kind == FloatKind::Double ? "DOUBLE"
         : kind == FloatKind::X87    ? "LONG_DOUBLE"
                                     : "";
}

/// A complex number, or a value with its index for `minloc` and `maxloc`.
Datatype structDatatype(Type type) {
  const Type first = type.member(0), second = type.member(1);
  const std::string real = floatName(first);
  if (!real.empty() && first == second)
    return {"C_" + real + "_COMPLEX", Datatype::Complex};
  if (integerBits(second) != 32)
    return {"BYTE", Datatype::Invalid};
  if (!real.empty())
    return {real + "_INT", Datatype::Pair};
  const unsigned bits = integerBits(first);
  if (bits == 16 || bits == 32 || bits == 64)
    return {bits == 16 ? "SHORT_INT" : bits == 32 ? "2INT" : "LONG_INT", Datatype::Pair};
  return {"BYTE", Datatype::Invalid};
}

Datatype classify(Type type, bool isUnsigned, bool isBytes) {
  const unsigned bits = integerBits(type);
  if (isBytes)
    return {"BYTE", bits == 8 && !isUnsigned ? Datatype::Byte : Datatype::Invalid};
  if (bits == 8 || bits == 16 || bits == 32 || bits == 64)
    return {(isUnsigned ? "UINT" : "INT") + std::to_string(bits) + "_T", Datatype::Integer};
  if (isUnsigned)
    return {"BYTE", Datatype::Invalid};
  if (bits == 1)
    return {"C_BOOL", Datatype::Logical};
  if (!floatName(type).empty())
    return {floatName(type), Datatype::Float};
  if (type.is(Type::Struct) && type.size() == 2 && !type.isPacked())
    return structDatatype(type);
  return {"BYTE", Datatype::Invalid};
}

} // namespace

Datatype datatypeOf(FunctionLowering &fn, Op op) {
  return classify(op.get<Type>(*op.info().findField("type")),
                  fn.take<MpiUnsignedClause>(op).isUnsigned(), fn.take<MpiBytesClause>(op).bytes());
}

bool allows(const Datatype &datatype, MpiReduction reduction) {
  // An invalid datatype has been reported already, so it gets no second error.
  const auto isOneOf = [&](auto... groups) {
    return llvm::is_contained({Datatype::Invalid, groups...}, datatype.group);
  };
  switch (reduction) {
  case MpiReduction::Sum:
  case MpiReduction::Prod:
    return isOneOf(Datatype::Integer, Datatype::Float, Datatype::Complex);
  case MpiReduction::Max:
  case MpiReduction::Min:
    return isOneOf(Datatype::Integer, Datatype::Float);
  case MpiReduction::Land:
  case MpiReduction::Lor:
  case MpiReduction::Lxor:
    return isOneOf(Datatype::Integer, Datatype::Logical);
  case MpiReduction::Band:
  case MpiReduction::Bor:
  case MpiReduction::Bxor:
    return isOneOf(Datatype::Integer, Datatype::Byte);
  case MpiReduction::Minloc:
  case MpiReduction::Maxloc:
    return isOneOf(Datatype::Pair);
  case MpiReduction::None:
    break;
  }
  return false;
}

} // namespace davit::mpi
