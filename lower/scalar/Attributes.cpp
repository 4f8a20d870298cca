// Lowers the facts that are carried for the optimizer: attributes and alias types.

#include "lower/ModuleLowering.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/MDBuilder.h>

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
    set.addTypeAttr(kind, module.type(attribute.type));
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

} // namespace

llvm::AttributeSet ModuleLowering::attributes(Op op, Attributes set, llvm::Type *valueType) {
  if (!set)
    return {};
  llvm::AttrBuilder lowered(context);
  for (const Attribute &attribute : set.list())
    if (const char *problem = add(*this, lowered, attribute))
      diagnostics.error(op.location(), "attribute '" + attribute.name.str() + "' " + problem);
  const auto result = llvm::AttributeSet::get(context, lowered);
  if (valueType && lowered.overlaps(llvm::AttributeFuncs::typeIncompatible(valueType, result)))
    diagnostics.error(op.location(), "the attributes '" + result.getAsString() +
                                         "' do not suit the type of their value");
  return result;
}

llvm::MDNode *ModuleLowering::aliasNode(Symbol aliasType) {
  llvm::SmallVector<AliasTypeOp> unknown;
  llvm::MDNode *node = nullptr;
  for (Symbol at = aliasType; at && !(node = aliasNodes.lookup(at.word()));
       at = unknown.back().within())
    unknown.push_back(ir.lookup(at).as<AliasTypeOp>());
  llvm::MDBuilder metadata(context);
  for (const AliasTypeOp op : llvm::reverse(unknown))
    aliasNodes[op.name().word()] = node =
        node ? metadata.createTBAAScalarTypeNode(op.label().str(), node)
             : metadata.createTBAARoot(op.label().str());
  return node;
}

// LLVM has room for one tag, and a root is no type to access. Leaving a tag out is always safe.
llvm::MDNode *ModuleLowering::aliasTag(List<Symbol> aliasTypes) {
  if (aliasTypes.size() != 1)
    return nullptr;
  llvm::MDNode *node = aliasNode(aliasTypes[0]);
  if (node->getNumOperands() == 1)
    return nullptr;
  return llvm::MDBuilder(context).createTBAAStructTagNode(node, node, 0);
}

} // namespace davit
