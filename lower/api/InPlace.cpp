// Lowers constructs in the middle of the host's own function.
//
// The fragment is an ordinary function of a module of its own, whose parameters are the host's
// values. It is lowered into a carrier, which is spliced in only once all has gone well.

#include "lower/FunctionLowering.h"
#include "lower/api/Pipeline.h"
#include "lower/openmp/Platform.h"
#include "lower/target/Offloading.h"

namespace davit {
namespace {

class FragmentBuilder final : public Fragment {
public:
  FragmentBuilder(Module &target, llvm::Function &hostFunction, Diagnostics &found)
      : Fragment(target), host(hostFunction), diagnostics(found) {
    FuncOperands operands;
    operands.name = target.symbol((host.getName() + "_fragment").str());
    operands.type = target.functionType({}, {});
    operands.linkage = Linkage::Internal;
    function = createFunc(operands);
    setInsertionPointToEnd(appendBlock(function.body()));
  }

  Value use(llvm::Value *value) override {
    if (!value) {
      diagnostics.error(location(), "the host's value is null");
      return {};
    }
    if (const Value known = used.lookup(value))
      return known;
    const Value made = convert(value);
    return used[value] = made;
  }

  Type type(llvm::Type *of) override {
    Module &ir = module();
    if (of->isVoidTy())
      return {};
    if (of->isIntegerTy())
      return ir.integerType(of->getIntegerBitWidth());
    if (of->isFloatingPointTy() && !of->isPPC_FP128Ty())
      return ir.floating(llvm::APFloat::getZero(of->getFltSemantics())).type();
    if (of->isPointerTy())
      return ir.pointerType(of->getPointerAddressSpace());
    if (of->isArrayTy())
      return ir.arrayType(type(of->getArrayElementType()), of->getArrayNumElements());
    if (auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(of))
      return ir.vectorType(type(vector->getElementType()), vector->getNumElements());
    if (auto *record = llvm::dyn_cast<llvm::StructType>(of))
      return structs.emplace_back(ir.structType(types(record->elements()), record->isPacked()), of)
          .first;
    if (auto *callee = llvm::dyn_cast<llvm::FunctionType>(of))
      return ir.functionType(type(callee->getReturnType()), types(callee->params()),
                             callee->isVarArg());
    diagnostics.error(location(), "the host's type has no counterpart in Davit's IR");
    return ir.pointerType();
  }

  /// Ends the fragment's function, now that its parameters are known.
  FuncOp close() {
    if (!insertionBlock().back() || !insertionBlock().back().has(Trait::Terminator))
      createReturn();
    llvm::SmallVector<Type> parameters;
    for (const Value parameter : function.body().entry().arguments())
      parameters.push_back(parameter.type());
    FuncOperands operands = function.operands();
    operands.type = module().functionType({}, parameters);
    update(function, operands.state());
    return function;
  }

  llvm::SmallVector<llvm::Value *> arguments;
  /// The IR's structs have no names, but the host expects to see its own types again.
  llvm::SmallVector<std::pair<Type, llvm::Type *>> structs;

private:
  llvm::SmallVector<Type> types(llvm::ArrayRef<llvm::Type *> of) {
    return llvm::to_vector(llvm::map_range(of, [&](llvm::Type *each) { return type(each); }));
  }

  Value convert(llvm::Value *value) {
    if (auto *number = llvm::dyn_cast<llvm::ConstantInt>(value);
        number && value->getType()->isIntegerTy())
      return constant(module().integer(number->getValue()));
    if (auto *number = llvm::dyn_cast<llvm::ConstantFP>(value);
        number && value->getType()->isFloatingPointTy())
      return constant(module().floating(number->getValueAPF()));
    if (llvm::isa<llvm::ConstantPointerNull>(value))
      return constant(module().zero(type(value->getType())));
    if (auto *object = llvm::dyn_cast<llvm::GlobalObject>(value); object && object->hasName())
      return declare(*object);
    if (const llvm::Function *owner = ownerOf(value); owner && owner != &host)
      diagnostics.error(location(), "the host's value belongs to another function");
    arguments.push_back(value);
    return insertArgument(function.body().entry(), arguments.size(), type(value->getType()));
  }

  static const llvm::Function *ownerOf(const llvm::Value *value) {
    if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value))
      return instruction->getParent() ? instruction->getFunction() : nullptr;
    const auto *parameter = llvm::dyn_cast<llvm::Argument>(value);
    return parameter ? parameter->getParent() : nullptr;
  }

  Value declare(llvm::GlobalObject &object) {
    const Symbol name = module().symbol(object.getName());
    if (!module().lookup(name) && llvm::isa<llvm::Function>(object)) {
      FuncOperands operands;
      operands.name = name;
      operands.type = type(object.getValueType());
      createFunc(operands);
    } else if (!module().lookup(name)) {
      GlobalOperands operands;
      operands.name = name;
      operands.type = type(object.getValueType());
      operands.addressSpace = object.getAddressSpace();
      operands.threadLocal = object.isThreadLocal();
      createGlobal(operands);
    }
    return constant(module().address(name, object.getAddressSpace()));
  }

  llvm::Function &host;
  Diagnostics &diagnostics;
  FuncOp function;
  llvm::DenseMap<llvm::Value *, Value> used;
};

/// Lowers the fragment's function as part of the host's: with its attributes and debug info.
llvm::Function *lowerCarrier(ModuleLowering &module, FuncOp fragment,
                             llvm::ArrayRef<llvm::Value *> arguments, llvm::IRBuilderBase &host) {
  const llvm::Function &outer = *host.GetInsertBlock()->getParent();
  llvm::SmallVector<llvm::Type *> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  auto *carrier = llvm::Function::Create(llvm::FunctionType::get(host.getVoidTy(), types, false),
                                         llvm::GlobalValue::InternalLinkage, fragment.name().str(),
                                         module.output);
  carrier->addFnAttrs(llvm::AttrBuilder(module.context, outer.getAttributes().getFnAttrs()));
  carrier->setSubprogram(outer.getSubprogram());
  module.adopt(carrier, fragment.location());

  FunctionLowering fn(module, carrier, fragment);
  if (host.getCurrentDebugLocation())
    fn.b.SetCurrentDebugLocation(host.getCurrentDebugLocation());
  llvm::SmallVector<llvm::Value *> parameters;
  for (auto [parameter, argument] : llvm::zip(carrier->args(), arguments)) {
    parameters.push_back(&parameter);
    if (llvm::isa<llvm::AllocaInst>(argument))
      fn.distinctObjects.insert(&parameter);
  }
  fn.lowerRegion(fragment.body(), parameters);
  fn.finish();
  return carrier;
}

} // namespace

Diagnostics lowerInPlace(llvm::IRBuilderBase &host, llvm::function_ref<void(Fragment &)> build,
                         const LowerOptions &options) {
  Diagnostics diagnostics;
  llvm::BasicBlock *block = host.GetInsertBlock();
  if (!block || !block->getParent() || !block->getModule() ||
      (block->getTerminator() && host.GetInsertPoint() == block->end())) {
    diagnostics.error({},
                      "the host's builder must stand in a function, and not after a terminator");
    return diagnostics;
  }
  llvm::Function &function = *block->getParent();

  Module module;
  FragmentBuilder builder(module, function, diagnostics);
  build(builder);
  const FuncOp fragment = builder.close();
  diagnostics.append(prepareForLowering(module, *function.getParent(), options));
  if (diagnostics.failed())
    return diagnostics;

  Platform libomp;
  ModuleLowering lowering(module, *function.getParent(), options, libomp, diagnostics);
  for (auto [source, named] : builder.structs)
    lowering.useHostType(source, named);
  Offloading offloading(lowering);
  llvm::Function *carrier = lowerCarrier(lowering, fragment, builder.arguments, host);
  if (offloading.finish())
    spliceFunction(carrier, builder.arguments, host, &function.getEntryBlock());
  return diagnostics;
}

} // namespace davit
