// Lowers calls of functions and of LLVM's intrinsics.

#include "ir/TypeRules.h"
#include "lower/scalar/Flags.h"
#include "lower/scalar/Site.h"
#include "lower/scalar/Unwinding.h"

namespace davit {
namespace {

void describeCall(FunctionLowering &fn, Op op, llvm::CallInst *call) {
  const auto own = fn.take<AttributesClause>(op);
  const auto result = fn.take<ResultAttributesClause>(op);
  const auto each = fn.take<ArgumentAttributesClause>(op);
  if (own || result || each) {
    const llvm::SmallVector<llvm::Value *> arguments(call->args());
    auto *type = llvm::FunctionType::get(call->getType(), typesOf(arguments), false);
    call->setAttributes(
        lowerAttributes(fn.module, op, type, result.resultAttributes(), each.argumentAttributes()));
  }
  const llvm::FastMathFlags fastMath = takeFastMath(fn, op);
  if (llvm::isa<llvm::FPMathOperator>(call))
    call->setFastMathFlags(fastMath);
  takeAliasTypes(fn, op, call);
  if (op.result())
    fn.bind(op.result(), call);
}

/// Whether the intrinsic is for another processor. LLVM's code generator would end the process.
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
  // Only an embedding compiler has exceptions.
  if ((fn.module.part<Site>().host || fn.module.ir.callback(1)) && isInConstruct(fn.module))
    forbidUnwinding(fn.module, *call);
}

void lowerOp(FunctionLowering &fn, IntrinsicOp op) {
  const auto refuse = [&](const llvm::Twine &message) {
    fn.error(op, message);
    fn.poison(op);
  };
  const llvm::StringRef name = op.intrinsic().str();
  const llvm::Intrinsic::ID id = name.starts_with("llvm.")
                                     ? llvm::Intrinsic::lookupIntrinsicID(name)
                                     : llvm::Intrinsic::not_intrinsic;
  if (id == llvm::Intrinsic::not_intrinsic)
    return refuse("LLVM has no intrinsic '" + name + "'");
  if (const llvm::Triple &triple = fn.module.output.getTargetTriple(); isForeign(id, triple))
    return refuse("intrinsic '" + name + "' is for another processor than " + triple.getArchName());
  const llvm::SmallVector<llvm::Value *> arguments = fn.values(op.arguments());
  auto *type = llvm::FunctionType::get(fn.type(op.type()), typesOf(arguments), false);
  llvm::SmallVector<llvm::Type *> overloads;
  if (!llvm::Intrinsic::getIntrinsicSignature(id, type, overloads))
    return refuse("intrinsic '" + name + "' does not have these argument and result types");
  auto *overload = llvm::Intrinsic::getOrInsertDeclaration(&fn.module.output, id, overloads);
  describeCall(fn, op, fn.b.CreateCall(overload, arguments));
}

} // namespace davit
