#include "ir/verify/Terms.h"

#include "ir/Limits.h"
#include "ir/TypeRules.h"

#include <llvm/Support/MathExtras.h>

namespace davit::verifier {
namespace {

std::string checkVector(Type vector) {
  const Type element = vector.element();
  if (!isNumber(element) && !element.is(Type::Pointer))
    return "a vector cannot have elements of type " + element.str();
  if (vector.size() == 0 || vector.size() > limits::vectorElements)
    return "a vector has from 1 to " + std::to_string(limits::vectorElements) + " elements";
  return "";
}

} // namespace

// The opaque types that exist are those that some op takes or gives.
TermChecker::TermChecker(const Module &checked) : module(checked) {
  for (const OpInfo &op : allOps()) {
    opaqueNames.insert(op.result.opaque);
    for (const FieldInfo &field : op.fields)
      if (field.type.kind == TypeRule::Opaque)
        opaqueNames.insert(field.type.opaque);
  }
  opaqueNames.erase("");
}

std::string TermChecker::checkLeaf(Type type) const {
  switch (type.kind()) {
  case Type::Void:
    return "a type is missing";
  case Type::Function:
    return "a function type is not the type of a value; use ptr";
  case Type::Integer:
    if (type.bits() == 0 || type.bits() > limits::integerBits)
      return "an integer type has from 1 to " + std::to_string(limits::integerBits) + " bits";
    return "";
  case Type::Pointer:
    if (type.addressSpace() > limits::addressSpace)
      return "an address space is at most " + std::to_string(limits::addressSpace);
    return "";
  case Type::Opaque:
    if (!opaqueNames.contains(type.opaqueName()))
      return "unknown type " + type.str();
    if (type.opaqueName().starts_with("omp."))
      return type.str() + " can only go straight from its op to a clause that takes it";
    return "";
  default:
    return "";
  }
}

std::string TermChecker::measure(Type type, unsigned depthLeft, Extent &extent) {
  if (!isAggregate(type)) {
    extent = {isNumber(type) ? llvm::divideCeil(type.bits(), 8) : sizeof(uint64_t), 0};
    return checkLeaf(type);
  }
  extent = soundTypes.lookup(type.word());
  if (std::max(extent.depth, 1U) > depthLeft)
    return "types and constants nest at most " + std::to_string(limits::typeDepth) + " deep";
  if (extent.depth != 0)
    return "";
  std::string problem = measureMembers(type, depthLeft - 1, extent);
  if (problem.empty())
    soundTypes[type.word()] = extent;
  return problem;
}

std::string TermChecker::measureMembers(Type type, unsigned depthLeft, Extent &extent) {
  const bool isStruct = type.is(Type::Struct);
  extent = {0, 1};
  for (uint64_t i = 0; i < (isStruct ? type.size() : 1); ++i) {
    Extent inner;
    std::string problem = measure(isStruct ? type.member(i) : type.element(), depthLeft, inner);
    if (!problem.empty())
      return problem;
    extent.bytes =
        llvm::SaturatingMultiplyAdd(inner.bytes, isStruct ? 1 : type.size(), extent.bytes);
    extent.depth = std::max(extent.depth, inner.depth + 1);
    extent.parts += inner.parts;
  }
  if (extent.parts > limits::typeParts)
    return "the type has more than " + std::to_string(limits::typeParts) + " parts";
  if (std::max(extent.bytes, type.size()) > limits::typeBytes)
    return type.str() + " is too large";
  return type.is(Type::Vector) ? checkVector(type) : "";
}

std::string TermChecker::checkType(Type type) {
  if (!isAggregate(type))
    return checkLeaf(type);
  const std::scoped_lock lock(mutex);
  auto [verdict, isNew] = verdicts.try_emplace(type.word());
  if (Extent extent; isNew)
    verdict->second = measure(type, limits::typeDepth, extent);
  return verdict->second;
}

std::string TermChecker::checkSignature(Type type) {
  if (!type.is(Type::Function))
    return "expected a function type, not " + type.str();
  std::string problem = type.result() ? checkType(type.result()) : "";
  for (uint64_t i = 0; i < type.size() && problem.empty(); ++i)
    problem = checkType(type.member(i));
  return problem;
}

std::string TermChecker::checkAddress(Constant address) const {
  const Op target = module.lookup(address.symbol());
  const auto name = [&] { return "'@" + address.symbol().str().str() + "'"; };
  if (!target)
    return name() + " is not defined";
  if (!target.is<FuncOp>() && !target.is<GlobalOp>())
    return name() + " is an '" + target.mnemonic().str() + "', which has no address";
  if (const int64_t space = target.as<GlobalOp>().addressSpace();
      space != address.type().addressSpace())
    return name() + " is in address space " + std::to_string(space) + ", so its address is no " +
           address.type().str();
  return "";
}

// The type is sound, so the recursion is no deeper than the limit on types.
std::string TermChecker::checkElements(Constant constant) {
  if (constant.kind() == Constant::Address)
    return checkAddress(constant);
  if (constant.kind() != Constant::Aggregate)
    return "";
  if (const auto known = verdicts.find(constant.word()); known != verdicts.end())
    return known->second;
  const Type type = constant.type();
  std::string problem;
  if (!isAggregate(type) || constant.size() != type.size())
    problem = "a constant of type " + type.str() + " cannot have " +
              std::to_string(constant.size()) + " elements";
  for (uint64_t i = 0; i < constant.size() && problem.empty(); ++i) {
    const Constant element = constant.element(i);
    problem = element.type() == type.member(i)
                  ? checkElements(element)
                  : "element " + std::to_string(i) + " of this constant must have type " +
                        type.member(i).str() + ", not " + element.type().str();
  }
  return verdicts[constant.word()] = problem;
}

std::string TermChecker::checkConstant(Constant constant) {
  if (std::string problem = checkType(constant.type()); !problem.empty())
    return problem;
  std::unique_lock lock(mutex, std::defer_lock);
  if (constant.kind() == Constant::Aggregate)
    lock.lock();
  return checkElements(constant);
}

std::string TermChecker::checkAttributes(Attributes attributes) {
  for (const Attribute &attribute : attributes.list()) {
    if (attribute.name.str().empty())
      return "an attribute needs a name";
    if (int(attribute.number.has_value()) + int(bool(attribute.type)) + int(bool(attribute.text)) >
        1)
      return "the attribute '" + attribute.name.str().str() + "' has more than one argument";
    if (std::string problem = attribute.type ? checkType(attribute.type) : ""; !problem.empty())
      return problem;
  }
  return "";
}

} // namespace davit::verifier
