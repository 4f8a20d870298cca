#include "lower/api/FragmentBuilder.h"

#include "lower/device/Device.h"
#include "lower/scalar/CallbackNote.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

namespace davit {
namespace {

const llvm::Function *ownerOf(const llvm::Value *value) {
  if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value))
    return instruction->getParent() ? instruction->getFunction() : nullptr;
  const auto *parameter = llvm::dyn_cast<llvm::Argument>(value);
  return parameter ? parameter->getParent() : nullptr;
}

} // namespace

FragmentBuilder::FragmentBuilder(Module &target, const llvm::IRBuilderBase &at,
                                 const RunningCallback *inside, Diagnostics &found)
    : Fragment(target), host(*at.GetInsertBlock()->getParent()), caller(inside),
      diagnostics(found) {
  if (const llvm::DILocation *line = at.getCurrentDebugLocation())
    setLocation(line->getFilename(), line->getLine(), line->getColumn());
  FuncOperands operands;
  // Outlined functions are named after this one, so nested fragments do not repeat the suffix.
  operands.name = target.symbol((host.getName().split("_fragment").first + "_fragment").str());
  operands.type = target.functionType({}, {});
  operands.linkage = Linkage::Internal;
  llvm::SmallVector<Attribute> processor;
  for (const llvm::StringRef setting : processorSettings)
    if (const llvm::Attribute given = host.getFnAttribute(setting); given.isValid())
      processor.push_back(
          {.name = target.name(setting), .text = target.name(given.getValueAsString())});
  operands.attributes = target.attributes(processor);
  function = createFunc(operands);
  setInsertionPointToEnd(appendBlock(function.body()));
}

Value FragmentBuilder::use(llvm::Value *value) {
  if (!value) {
    diagnostics.error(location(), "the host's value is null");
    return {};
  }
  if (const Value known = used.lookup(value))
    return known;
  const Value made = convert(value);
  return used[value] = made;
}

Type FragmentBuilder::type(llvm::Type *of) {
  if (!of) {
    diagnostics.error(location(), "the host's type is null");
    return {};
  }
  const Type made = types.exact(of);
  if (!made && !of->isVoidTy()) {
    diagnostics.error(location(), "the host's type has no counterpart in Davit's IR");
    return module().pointerType();
  }
  if (seenTypes.insert(of).second) {
    for (llvm::Type *part : of->subtypes())
      type(part);
    if (of->isStructTy() || of->isFunctionTy())
      hostTypes.emplace_back(made, of);
  }
  return made;
}

FuncOp FragmentBuilder::close() {
  const Block last = insertionBlock();
  if (last && !(last.back() && last.back().has(Trait::Terminator))) {
    setInsertionPointToEnd(last);
    createReturn();
  }
  llvm::SmallVector<Type> parameters;
  for (const Value parameter : function.body().entry().arguments())
    parameters.push_back(parameter.type());
  FuncOperands operands = function.operands();
  for (const llvm::Value *argument : arguments) {
    llvm::SmallVector<Attribute, 1> known;
    if (const llvm::Align align = alignmentOf(*argument); align > 1)
      known.push_back({.name = module().name("align"), .number = int64_t(align.value())});
    operands.parameterAttributes.push_back(module().attributes(known));
  }
  operands.type = module().functionType({}, parameters);
  update(function, operands.state());
  return function;
}

llvm::Align FragmentBuilder::alignmentOf(const llvm::Value &value) const {
  if (!value.getType()->isPointerTy())
    return {};
  const llvm::DataLayout &layout = host.getDataLayout();
  llvm::APInt offset(layout.getIndexTypeSizeInBits(value.getType()), 0);
  const llvm::Value *object = value.stripAndAccumulateConstantOffsets(layout, offset, true);
  if (llvm::isa<llvm::Constant>(object) && !llvm::isa<llvm::GlobalVariable>(object))
    return {};
  const llvm::Align inherited = caller ? caller->alignmentOf(*object) : llvm::Align();
  return llvm::commonAlignment(std::max(object->getPointerAlignment(layout), inherited),
                               offset.getZExtValue());
}

Value FragmentBuilder::convert(llvm::Value *value) {
  if (&value->getContext() != &host.getContext()) {
    diagnostics.error(location(), "the host's value belongs to another context");
    return {};
  }
  const Type its = type(value->getType());
  if (auto *number = llvm::dyn_cast<llvm::ConstantInt>(value); number && its.is(Type::Integer))
    return constant(module().integer(number->getValue()));
  if (auto *number = llvm::dyn_cast<llvm::ConstantFP>(value); number && its.is(Type::Float))
    return constant(module().floating(number->getValueAPF()));
  if (llvm::isa<llvm::ConstantPointerNull, llvm::ConstantAggregateZero>(value))
    return constant(module().zero(its));
  if (auto *symbol = llvm::dyn_cast<llvm::GlobalValue>(value); symbol && symbol->hasName())
    return declare(*symbol);
  if (const llvm::Function *owner = ownerOf(value); owner && owner != &host)
    diagnostics.error(location(), "the host's value belongs to another function");
  const Value parameter = insertArgument(function.body().entry(), arguments.size(), its);
  arguments.push_back(value);
  return parameter;
}

Value FragmentBuilder::declare(llvm::GlobalValue &symbol) {
  const Symbol name = module().symbol(symbol.getName());
  llvm::Type *contents = symbol.getValueType();
  if (const Op known = module().lookup(name)) {
    if (known == function || LinkageClause(known).linkage() == Linkage::Internal ||
        LinkageClause(known).linkage() == Linkage::Private)
      diagnostics.error(location(),
                        "the fragment has its own '@" + name.str() + "', which hides the host's");
  } else if (contents->isFunctionTy()) {
    FuncOperands operands;
    operands.name = name;
    operands.type = type(contents);
    createFunc(operands);
  } else {
    GlobalOperands operands;
    operands.name = name;
    operands.type = contents->isSized() ? type(contents) : module().structType({});
    operands.addressSpace = symbol.getAddressSpace();
    operands.threadLocal = symbol.isThreadLocal();
    operands.align = int64_t(alignmentOf(symbol).value());
    createGlobal(operands);
  }
  return constant(module().address(name, symbol.getAddressSpace()));
}

} // namespace davit
