// Lowers calls of functions and of LLVM's intrinsics.

#include "ir/TypeRules.h"
#include "lower/scalar/Flags.h"

#include <llvm/IR/Intrinsics.h>

namespace davit {
namespace {

void describeCall(FunctionLowering &fn, Op op, llvm::CallInst *call) {
  const auto own = fn.take<AttributesClause>(op);
  const auto result = fn.take<ResultAttributesClause>(op);
  const auto each = fn.take<ArgumentAttributesClause>(op);
  if (own || result || each) {
    llvm::SmallVector<llvm::AttributeSet> arguments;
    for (auto [index, argument] : llvm::enumerate(call->args()))
      arguments.push_back(lowerAttributes(fn.module, op, each.argumentAttributes().lookup(index),
                                          argument->getType()));
    call->setAttributes(llvm::AttributeList::get(
        fn.module.context, lowerAttributes(fn.module, op, own.attributes(), nullptr),
        lowerAttributes(fn.module, op, result.resultAttributes(), call->getType()), arguments));
  }
  const llvm::FastMathFlags fastMath = takeFastMath(fn, op);
  if (llvm::isa<llvm::FPMathOperator>(call))
    call->setFastMathFlags(fastMath);
  takeAliasTypes(fn, op, call);
  if (op.result())
    fn.bind(op.result(), call);
}

/// The overload of the intrinsic that has this type, or null.
llvm::Function *findOverload(llvm::Module &module, llvm::Intrinsic::ID id,
                             llvm::FunctionType *type) {
  llvm::SmallVector<llvm::Type *> overloads;
  if (!llvm::Intrinsic::getIntrinsicSignature(id, type, overloads))
    return nullptr;
  return llvm::Intrinsic::getOrInsertDeclaration(&module, id, overloads);
}

/// Whether the intrinsic is one of another kind of processor, on which LLVM would end the process.
bool isForeign(llvm::Intrinsic::ID id, const llvm::Triple &triple) {
  const llvm::StringRef own = llvm::Triple::getArchTypePrefix(triple.getArch());
  return llvm::Intrinsic::isTargetIntrinsic(id) && !own.empty() &&
         !llvm::Intrinsic::getBaseName(id).starts_with(("llvm." + own + ".").str());
}

} // namespace

void lowerOp(FunctionLowering &fn, CallOp op) {
  static constexpr llvm::CallInst::TailCallKind tails[] = {
      llvm::CallInst::TCK_None, llvm::CallInst::TCK_Tail, llvm::CallInst::TCK_MustTail,
      llvm::CallInst::TCK_NoTail};
  fn.take<SignatureClause>(op);
  const Symbol name = op.callee().symbol();
  llvm::Value *callee = name ? fn.module.handlers.calleeFor(fn.module, fn.module.symbols.get(name))
                             : fn.value(op.callee());
  llvm::CallInst *call = fn.b.CreateCall(fn.module.types.function(calleeSignature(op)), callee,
                                         fn.values(op.arguments()));
  if (const auto convention = fn.take<CallingConventionClause>(op))
    call->setCallingConv(convention.callingConvention());
  else if (auto *direct = llvm::dyn_cast<llvm::Function>(callee))
    call->setCallingConv(direct->getCallingConv());
  call->setTailCallKind(tails[unsigned(fn.take<TailClause>(op).tail())]);
  describeCall(fn, op, call);
}

void lowerOp(FunctionLowering &fn, IntrinsicOp op) {
  const llvm::StringRef name = op.intrinsic().str();
  const llvm::Intrinsic::ID id = name.starts_with("llvm.")
                                     ? llvm::Intrinsic::lookupIntrinsicID(name)
                                     : llvm::Intrinsic::not_intrinsic;
  if (id == llvm::Intrinsic::not_intrinsic) {
    fn.error(op, "LLVM has no intrinsic '" + name + "'");
    return fn.poison(op);
  }
  if (const llvm::Triple &triple = fn.module.output.getTargetTriple(); isForeign(id, triple)) {
    fn.error(op, "intrinsic '" + name + "' is for another processor than " + triple.getArchName());
    return fn.poison(op);
  }
  const llvm::SmallVector<llvm::Value *> arguments = fn.values(op.arguments());
  llvm::Function *overload = findOverload(
      fn.module.output, id, llvm::FunctionType::get(fn.type(op.type()), typesOf(arguments), false));
  if (!overload) {
    fn.error(op, "intrinsic '" + name + "' does not have these argument and result types");
    return fn.poison(op);
  }
  describeCall(fn, op, fn.b.CreateCall(overload, arguments));
}

} // namespace davit
