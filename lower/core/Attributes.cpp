// Lowers the attributes of functions, calls, parameters and results.

#include "lower/core/ModuleLowering.h"

#include <llvm/IR/AttributeMask.h>

namespace davit {
namespace {

bool isAlignment(int64_t bytes) {
  return llvm::isPowerOf2_64(bytes) && uint64_t(bytes) <= llvm::Value::MaximumAlignment;
}

/// Adds the attribute, or returns what is wrong with it.
const char *add(ModuleLowering &module, llvm::AttrBuilder &set, const Attribute &attribute) {
  using Known = llvm::Attribute;
  const Known::AttrKind kind = Known::getAttrKindFromName(attribute.name.str());
  if (kind == Known::None && !attribute.number && !attribute.type) {
    set.addAttribute(attribute.name.str(), attribute.text.str());
  } else if (kind == Known::None) {
    return "is not one of LLVM's, so it can only take a string";
  } else if (Known::isTypeAttrKind(kind)) {
    if (!attribute.type)
      return "needs a type";
    set.addTypeAttr(kind, module.types.get(attribute.type));
  } else if (Known::isIntAttrKind(kind)) {
    if (!attribute.number)
      return "needs a number";
    if ((kind == Known::Alignment || kind == Known::StackAlignment) &&
        !isAlignment(*attribute.number))
      return "needs a power of two";
    set.addRawIntAttr(kind, *attribute.number);
  } else if (Known::isEnumAttrKind(kind)) {
    if (attribute.number || attribute.type || attribute.text)
      return "takes no argument";
    set.addAttribute(kind);
  } else {
    return "is not supported";
  }
  return nullptr;
}

/// `valueType` is that of the parameter or result; null for a function's own attributes.
llvm::AttributeSet lowerSet(ModuleLowering &module, Op op, Attributes set, llvm::Type *valueType) {
  if (!set)
    return {};
  llvm::AttrBuilder lowered(module.context);
  for (const Attribute &attribute : set.list())
    if (const char *problem = add(module, lowered, attribute))
      module.diagnostics.error(op.location(),
                               "attribute '" + attribute.name.str() + "' " + problem);
  const auto result = llvm::AttributeSet::get(module.context, lowered);
  if (valueType && lowered.overlaps(llvm::AttributeFuncs::typeIncompatible(valueType, result)))
    module.diagnostics.error(op.location(), "the attributes '" + result.getAsString() +
                                                "' do not suit the type of their value");
  return result;
}

} // namespace

llvm::AttributeList lowerAttributes(ModuleLowering &module, Op op, llvm::FunctionType *type,
                                    Attributes ofResult, List<Attributes> ofParameters) {
  llvm::SmallVector<llvm::AttributeSet> parameters;
  for (auto [index, parameter] : llvm::enumerate(type->params()))
    parameters.push_back(lowerSet(module, op, ofParameters.lookup(index), parameter));
  return llvm::AttributeList::get(
      module.context, lowerSet(module, op, AttributesClause(op).attributes(), nullptr),
      lowerSet(module, op, ofResult, type->getReturnType()), parameters);
}

} // namespace davit
