// Lowers `host` ops by calling back into the embedding compiler, and checks what that emits.
//
// A callback may call `lowerInPlace`, which is given nothing but a builder. So while a callback
// runs, a note in the LLVM module's metadata leads back to it.

#include "lower/scalar/HostOps.h"

namespace davit {
namespace {

constexpr llvm::StringLiteral noteName = "davit.running_callback";

void setRunningCallback(llvm::Module &module, const RunningCallback *callback) {
  llvm::NamedMDNode *note = module.getOrInsertNamedMetadata(noteName);
  if (!callback)
    return module.eraseNamedMetadata(note);
  llvm::LLVMContext &context = module.getContext();
  llvm::Constant *address = llvm::ConstantInt::get(llvm::Type::getInt64Ty(context),
                                                   reinterpret_cast<uintptr_t>(callback));
  note->clearOperands();
  note->addOperand(llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(address)));
}

class Call final : public HostCall, RunningCallback {
public:
  Call(FunctionLowering &lowering, HostOp host)
      : RunningCallback{lowering, host, runningCallback(lowering.module.output)},
        arguments(lowering.values(host.arguments())), hostsTurn(lowering.module.output) {}

  llvm::Value *run() {
    llvm::BasicBlock *first = fn.b.GetInsertBlock();
    llvm::Instruction *before = first->empty() ? nullptr : &first->back();
    const llvm::IRBuilderBase::FastMathFlagGuard keepFlags(fn.b);
    const llvm::DebugLoc location = fn.b.getCurrentDebugLocation();

    setRunningCallback(fn.module.output, this);
    llvm::Value *result = (*fn.module.ir.callback(op.callback()))(*this);
    setRunningCallback(fn.module.output, outer);
    endHostsTurn();
    fn.b.SetCurrentDebugLocation(location);

    // As an operand, the result is checked like all the rest.
    llvm::Instruction *use = nullptr;
    if (op.result() && suits(op.type(), result))
      use = llvm::cast<llvm::Instruction>(fn.b.CreateFreeze(result));
    else if (op.result() && !hasFailed)
      error("the callback must return a value of type " + op.type().str());
    checkHostCode(*this, arguments, first, before);
    if (!use)
      return nullptr;
    result = use->getOperand(0);
    use->eraseFromParent();
    return result;
  }

private:
  llvm::IRBuilderBase &builder() override { return fn.b; }
  llvm::ArrayRef<llvm::Value *> operands() const override { return arguments; }
  llvm::AllocaInst *createSlot(llvm::Type *type) override { return fn.slot(type); }

  void error(const llvm::Twine &message) override {
    fn.error(op, message);
    hasFailed = true;
  }

  void emitRegion(unsigned index, llvm::ArrayRef<llvm::Value *> given) override {
    if (index >= op.regionCount())
      return error("the callback asks for region " + llvm::Twine(index) + " of an op with " +
                   llvm::Twine(op.regionCount()));
    if (!llvm::equal(op.regionArguments(), given,
                     [&](Type type, llvm::Value *value) { return suits(type, value); }))
      return error("the callback's values do not match the op's 'region_arguments'");
    endHostsTurn();
    // The host's flags are for its own code.
    const llvm::IRBuilderBase::FastMathFlagGuard keepFlags(fn.b);
    fn.b.clearFastMathFlags();
    fn.lowerRegion(op.region(index), given);
    hostsTurn = ModuleMark(fn.module.output);
  }

  bool suits(Type type, const llvm::Value *value) const {
    return value && haveSameStructure(value->getType(), fn.type(type));
  }

  void endHostsTurn() {
    fn.module.ofCallbacks.insert_range(hostsTurn.additions());
    llvm::BasicBlock *block = fn.b.GetInsertBlock();
    if (block && block->getParent() == fn.function && !block->getTerminator() &&
        fn.b.GetInsertPoint() == block->end())
      return;
    error("the callback must leave the builder at the end of a block without a terminator");
    fn.b.SetInsertPoint(llvm::BasicBlock::Create(fn.module.context, "", fn.function));
  }

  llvm::SmallVector<llvm::Value *> arguments;
  ModuleMark hostsTurn;
  bool hasFailed = false;
};

} // namespace

const RunningCallback *runningCallback(const llvm::Module &module) {
  const llvm::NamedMDNode *note = module.getNamedMetadata(noteName);
  if (!note)
    return nullptr;
  const auto *address =
      llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(0)->getOperand(0));
  return reinterpret_cast<const RunningCallback *>(address->getZExtValue());
}

void lowerOp(FunctionLowering &fn, HostOp op) {
  fn.take<EffectsClause>(op); // read by the analyses
  fn.take<RegionArgumentsClause>(op);
  if (llvm::Value *result = Call(fn, op).run())
    fn.bind(op.result(), result);
  else
    fn.poison(op);
}

} // namespace davit
