#include "lower/runtime/RuntimeFunction.h"

#include <llvm/IR/Module.h>

namespace davit {

llvm::FunctionType *RuntimeFunction::type(llvm::LLVMContext &context) const {
  llvm::SmallVector<llvm::Type *, 12> types;
  for (const uint8_t width : llvm::ArrayRef(widths.data(), count))
    if (width == pointer)
      types.push_back(llvm::PointerType::get(context, 0));
    else
      types.push_back(width == none ? llvm::Type::getVoidTy(context)
                                    : llvm::IntegerType::get(context, width));
  return llvm::FunctionType::get(types[0], llvm::ArrayRef(types).drop_front(), entry->isVariadic);
}

llvm::FunctionCallee RuntimeFunction::declareIn(llvm::Module &module) const {
  return module.getOrInsertFunction(name(), type(module.getContext()));
}

bool RuntimeFunction::accepts(llvm::ArrayRef<llvm::Value *> arguments) const {
  const auto parameters = llvm::ArrayRef(widths.data(), count).drop_front();
  return llvm::equal(parameters,
                     entry->isVariadic ? arguments.take_front(parameters.size()) : arguments,
                     [](uint8_t width, const llvm::Value *argument) {
                       return width == pointer ? argument->getType()->isPointerTy()
                                               : argument->getType()->isIntegerTy(width);
                     });
}

// Without asserts, LLVM's verifier finds the mismatch, since the call has the table's type.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &b, RuntimeFunction function,
                            llvm::ArrayRef<llvm::Value *> arguments, llvm::Value *callee) {
  assert(function.accepts(arguments) && "the arguments suit the runtime function's signature");
  llvm::SmallVector<llvm::Value *, 12> passed(arguments);
  for (llvm::Value *&argument : passed)
    if (argument->getType()->isPointerTy())
      argument = b.CreateAddrSpaceCast(argument, b.getPtrTy());
  if (callee)
    return b.CreateCall(function.type(b.getContext()), callee, passed);
  return b.CreateCall(function.declareIn(*b.GetInsertBlock()->getModule()), passed);
}

} // namespace davit
