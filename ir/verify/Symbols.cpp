// Functions, globals and alias types: their names, linkage and initializers.

#include "ir/Limits.h"
#include "ir/verify/OpCheck.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/MathExtras.h>

namespace davit::verifier {
namespace {

void checkLinkage(OpCheck &check, bool isDefinition) {
  const Op op = check.op;
  const Linkage linkage = LinkageClause(op).linkage();
  if (isDefinition)
    check.require(linkage != Linkage::ExternWeak, "a definition cannot be 'extern_weak'");
  else
    check.require(linkage == Linkage::External || linkage == Linkage::ExternWeak,
                  "a declaration's linkage is 'external' or 'extern_weak'");
  check.require(!ComdatClause(op) || (isDefinition && linkage != Linkage::AvailableExternally &&
                                      linkage != Linkage::Common),
                "a comdat takes only definitions that are neither 'common' nor "
                "'available_externally'");
  check.require(!VisibilityClause(op) ||
                    (linkage != Linkage::Internal && linkage != Linkage::Private),
                "a local symbol has no visibility");
}

void checkFunction(OpCheck &check, FuncOp function) {
  const Type type = function.type();
  checkLinkage(check, !function.body().empty());
  check.require(function.linkage() != Linkage::Common && function.linkage() != Linkage::Appending,
                "only a global can be 'common' or 'appending'");
  check.require(function.declareTarget() != DeclareTargetKind::Link,
                "only a global can be 'declare_target(link)'");
  check.require(function.parameterAttributes().size() <= type.size(),
                "there are attributes for more parameters than the function has");
  check.require(!function.resultAttributes() || type.result(),
                "there are attributes for a result, but no result");
  if (!function.constructor() && !function.destructor())
    return;
  check.require(type.size() == 0 && !type.result(),
                "a constructor or destructor has no parameters and no result");
  check.require(llvm::isUInt<16>(function.constructorPriority()) &&
                    llvm::isUInt<16>(function.destructorPriority()),
                "a priority is a number from 0 to 65535");
}

/// Whether a linker can apply the op to an address. LLVM often folds `icmp` and `select` away.
bool isRelocatable(Op op) {
  using enum OpCode;
  return llvm::is_contained({Gep, PtrToInt, IntToPtr, BitCast, AddrSpaceCast, Trunc, Add, Sub,
                             InsertValue, InsertElement, ICmp, Select},
                            op.code());
}

void checkInitializer(OpCheck &check, Block body) {
  if (body.next())
    return check.error("the body of a global is one block");
  llvm::DenseSet<uint32_t> addresses; // scalars that only the linker will know
  for (const Op op : body.ops()) {
    bool onAddress = false;
    op.forEachOperand(
        [&](Value value) { onAddress |= value.symbol() || addresses.contains(value.id()); });
    if (op.is<YieldOp>())
      continue;
    if (!op.has(Trait::Pure) || op.result().type().is(Type::Opaque) ||
        (onAddress && !isRelocatable(op))) {
      check.error("the body of this global does not fold to a constant");
      return check.note(op, "because of this '" + op.mnemonic() + "'");
    }
    if (onAddress && (op.is<GepOp>() || op.is<PtrToIntOp>()))
      addresses.insert(op.result().id());
  }
}

void checkGlobal(OpCheck &check, GlobalOp global) {
  const Constant value = global.value();
  checkLinkage(check, value || !global.body().empty());
  check.require(uint64_t(global.addressSpace()) <= limits::addressSpace,
                "an address space is at most " + llvm::Twine(limits::addressSpace));
  if (value && value.type() != global.type())
    check.error("the initializer must have type " + global.type().str() + ", not " +
                value.type().str());
  if (global.linkage() == Linkage::Common)
    check.require(!global.constant() && (!value || value == global.module().zero(global.type())),
                  "a 'common' global is zero and not constant");
  if (global.linkage() == Linkage::Appending)
    check.require(global.type().is(Type::Array), "an 'appending' global is an array");
  if (global.body().empty())
    return;
  check.require(!value, "a global has a value or a body, not both");
  checkInitializer(check, global.body().entry());
}

void checkAliasType(OpCheck &check, AliasTypeOp type) {
  for (unsigned depth = 0; type && depth < limits::aliasTypeDepth; ++depth)
    type = check.op.module().lookup(type.within()).as<AliasTypeOp>();
  check.require(!type, "this alias type lies within a cycle, or more than " +
                           llvm::Twine(limits::aliasTypeDepth) + " deep");
}

} // namespace

void checkSymbolOp(OpCheck &check) {
  const Op op = check.op;
  if (op.symbol() && op.module().lookup(op.symbol()) != op) {
    check.error("'@" + op.symbol().str() + "' is defined twice");
    check.note(op.module().lookup(op.symbol()), "the first definition is here");
  }
  if (const auto function = op.as<FuncOp>())
    checkFunction(check, function);
  else if (const auto global = op.as<GlobalOp>())
    checkGlobal(check, global);
  else if (const auto type = op.as<AliasTypeOp>())
    checkAliasType(check, type);
}

} // namespace davit::verifier
