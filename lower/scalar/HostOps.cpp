// Lowers `host` ops by calling back into the embedding compiler, and holds it to its side.

#include "lower/FunctionLowering.h"

namespace davit {
namespace {

class Call final : public HostCall {
public:
  Call(FunctionLowering &lowering, HostOp host)
      : fn(lowering), op(host), arguments(lowering.values(host.arguments())) {}

  llvm::IRBuilderBase &builder() override { return fn.b; }
  llvm::ArrayRef<llvm::Value *> operands() const override { return arguments; }
  llvm::AllocaInst *createSlot(llvm::Type *type) override { return fn.slot(type); }

  void emitRegion(unsigned index, llvm::ArrayRef<llvm::Value *> given) override {
    const auto suits = [&](Type type, llvm::Value *value) {
      return value && value->getType() == fn.type(type);
    };
    if (index >= op.regionCount())
      return fn.error(op, "the callback asks for region " + llvm::Twine(index) + " of an op with " +
                              llvm::Twine(op.regionCount()));
    if (!llvm::equal(op.regionArguments(), given, suits))
      return fn.error(op, "the callback's values do not match the op's 'region_arguments'");
    checkBuilder();
    fn.lowerRegion(op.region(index), given);
  }

  void checkBuilder() {
    llvm::BasicBlock *block = fn.b.GetInsertBlock();
    if (block && block->getParent() == fn.function && !block->getTerminator() &&
        fn.b.GetInsertPoint() == block->end())
      return;
    fn.error(op, "the callback must leave the builder at the end of a block without a terminator");
    fn.b.SetInsertPoint(llvm::BasicBlock::Create(fn.module.context, "", fn.function));
  }

private:
  FunctionLowering &fn;
  HostOp op;
  llvm::SmallVector<llvm::Value *> arguments;
};

} // namespace

void lowerOp(FunctionLowering &fn, HostOp op) {
  fn.take<EffectsClause>(op); // read by the analyses
  fn.take<RegionArgumentsClause>(op);
  fn.poison(op);
  const HostCallback *callback = fn.module.ir.callback(op.callback());

  Call call(fn, op);
  const llvm::DebugLoc location = fn.b.getCurrentDebugLocation();
  llvm::Value *result = nullptr;
  {
    const llvm::IRBuilderBase::FastMathFlagGuard keepFlags(fn.b);
    result = (*callback)(call);
  }
  call.checkBuilder();
  fn.b.SetCurrentDebugLocation(location);
  if (!op.result())
    return;
  if (result && result->getType() == fn.type(op.type()))
    fn.bind(op.result(), result);
  else
    fn.error(op, "the callback must return a value of type " + op.type().str());
}

} // namespace davit
