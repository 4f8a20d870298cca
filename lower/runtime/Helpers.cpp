#include "lower/runtime/Helpers.h"

namespace davit {
namespace {

constexpr llvm::StringLiteral replacementKey = "davit-on-gpu";

} // namespace

std::string helperName(const llvm::Twine &name) { return ("__davit_" + name).str(); }

llvm::Function *helper(ModuleLowering &module, const llvm::Twine &name, llvm::FunctionType *type,
                       HelperBody body) {
  const std::string fullName = helperName(name);
  llvm::Function *known = module.output.getFunction(fullName);
  if (known && known->hasLocalLinkage() && known->getFunctionType() == type)
    return known;
  auto *made =
      llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, fullName, module.output);
  made->addFnAttr(llvm::Attribute::NoInline);
  made->setDoesNotThrow();
  made->setUWTableKind(llvm::UWTableKind::Default);
  module.changes.adopt(made);
  FunctionLowering fn(module, made, {});
  fn.finish(body(fn, made->arg_begin()));
  return made;
}

llvm::CallInst *callHelper(FunctionLowering &fn, const llvm::Twine &name, llvm::Type *result,
                           llvm::ArrayRef<llvm::Value *> arguments, HelperBody body) {
  auto *type =
      llvm::FunctionType::get(result ? result : fn.b.getVoidTy(), typesOf(arguments), false);
  return fn.b.CreateCall(helper(fn.module, name, type, body), arguments);
}

llvm::Function *emitProcedure(FunctionLowering &outer, Op op, llvm::StringRef suffix,
                              unsigned count, ProcedureBody body) {
  const llvm::SmallVector<llvm::Type *, 2> pointers(count, outer.b.getPtrTy());
  FunctionLowering fn(outer, suffix, llvm::FunctionType::get(outer.b.getVoidTy(), pointers, false),
                      op);
  body(fn, fn.function->arg_begin());
  fn.finish();
  return fn.function;
}

llvm::Value *isAssured(FunctionLowering &fn, llvm::StringRef assurance) {
  llvm::Type *byte = fn.b.getInt8Ty();
  return fn.b.CreateIsNotNull(fn.b.CreateLoad(byte, fn.module.commonGlobal(byte, assurance)));
}

void replaceOnGpu(llvm::Function &helper, llvm::StringRef routine) {
  helper.addFnAttr(replacementKey, routine);
}

bool emitGpuReplacement(const llvm::Function &original, llvm::Function &copy) {
  if (!original.hasFnAttribute(replacementKey))
    return false;
  const llvm::StringRef routine = original.getFnAttribute(replacementKey).getValueAsString();
  llvm::IRBuilder<> b(llvm::BasicBlock::Create(copy.getContext(), "", &copy));
  llvm::Value *result = nullptr;
  if (!routine.empty())
    result = b.CreateCall(copy.getParent()->getOrInsertFunction(routine, copy.getFunctionType()),
                          llvm::to_vector_of<llvm::Value *>(llvm::make_pointer_range(copy.args())));
  if (copy.getReturnType()->isVoidTy())
    b.CreateRetVoid();
  else
    b.CreateRet(result ? result : llvm::Constant::getNullValue(copy.getReturnType()));
  copy.setLinkage(llvm::GlobalValue::InternalLinkage);
  return true;
}

} // namespace davit
