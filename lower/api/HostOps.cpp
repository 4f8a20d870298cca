// Lowers `host` ops by calling back into the embedding compiler, and checks what that emits.

#include "analysis/Constructs.h"
#include "lower/device/Device.h"
#include "lower/openmp/Team.h"
#include "lower/scalar/CallbackNote.h"
#include "lower/scalar/HostCode.h"
#include "lower/scalar/Site.h"

namespace davit {
namespace {

/// Whether code has appeared where the fragment's will go. Slots may, in an entry block.
bool hasGained(const Site &site) {
  const llvm::BasicBlock *block = site.point.getBlock();
  llvm::BasicBlock::const_iterator at = site.point.getPoint();
  if (!block)
    return false;
  if (at != block->end() && at->getParent() != block)
    return true;
  while (at != block->begin() && &*--at != site.before)
    if (!llvm::isa<llvm::AllocaInst>(*at))
      return true;
  return false;
}

/// Whether a cancellation in the op's regions may leave a construct other than the parallel region.
bool cancelsInnermost(HostOp op) {
  return anyOpIn(op, [&](Op inner) {
    return isAnyOf<CancelOp, CancellationPointOp>(inner) &&
           inner.get<CancelKind>(0) != CancelKind::Parallel &&
           enclosingConstruct(inner) == enclosingConstruct(op);
  });
}

class Call final : public HostCall {
public:
  Call(FunctionLowering &lowering, HostOp host)
      : fn(lowering), op(host), arguments(fn.values(op.arguments())), hostsTurn(fn.module.output),
        running(fn, op) {}

  llvm::Value *run() {
    llvm::BasicBlock *first = fn.b.GetInsertBlock();
    llvm::Instruction *before = first->empty() ? nullptr : &first->back();
    const llvm::IRBuilderBase::FastMathFlagGuard keepFlags(fn.b);
    fn.b.setFastMathFlags(fn.module.part<Site>().fastMath);
    fn.b.setDefaultFPMathTag(fn.module.part<Site>().precision);
    const llvm::DebugLoc location = fn.b.getCurrentDebugLocation();

    llvm::Value *result = (*fn.module.ir.callback(op.callback()))(*this);
    endHostsTurn();
    fn.b.SetCurrentDebugLocation(location);

    // The result gets a temporary use, so that it is checked like the callback's other operands.
    llvm::Instruction *use = nullptr;
    if (op.result() && suits(op.type(), result))
      use = llvm::cast<llvm::Instruction>(fn.b.CreateFreeze(result));
    else if (op.result() && !hasFailed)
      error("the callback must return a value of type " + op.type().str());
    checkHostCode(fn, op, arguments, first, before);
    result = use ? use->getOperand(0) : nullptr;
    if (use)
      use->eraseFromParent();
    if (stopsCancelledThreads)
      resumeCancellation(fn, cancelsInnermost(op));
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
    // The fast-math flags that the callback has set must not apply to the region's ops.
    const llvm::IRBuilderBase::FastMathFlagGuard keepFlags(fn.b);
    fn.b.clearFastMathFlags();
    fn.b.setDefaultFPMathTag(nullptr);
    fn.lowerRegion(op.region(index), given);
    hostsTurn = ModuleMark(fn.module.output);
  }

  llvm::Value *emitCancellableRegion(unsigned index, llvm::ArrayRef<llvm::Value *> given) override {
    if (isGpu(fn.module.device)) { // nothing is cancelled there
      emitRegion(index, given);
      return fn.b.getFalse();
    }
    stopsCancelledThreads = true;
    interceptCancellation(fn, [&] { emitRegion(index, given); });
    return isLeaving(fn);
  }

  bool suits(Type type, const llvm::Value *value) const {
    return value && haveSameStructure(value->getType(), fn.type(type));
  }

  void endHostsTurn() {
    llvm::SmallPtrSet<llvm::Value *, 8> ofFragments;
    for (llvm::Value *added : std::exchange(running.ofFragments, {}))
      if (added && ofFragments.insert(added).second)
        fn.module.changes.adopt(llvm::cast<llvm::GlobalValue>(added), op.location());
    for (llvm::GlobalValue *added : hostsTurn.additions())
      if (!ofFragments.contains(added))
        fn.module.changes.leaveToHost(added);
    if (Site &site = fn.module.part<Site>(); hasGained(site)) {
      error("the callback has emitted code with the builder that was given to 'lowerInPlace'; it "
            "must use the builder of its call");
      site.point = {};
    }
    llvm::BasicBlock *block = fn.b.GetInsertBlock();
    if (block && block->getParent() == fn.function && !block->getTerminator() &&
        fn.b.GetInsertPoint() == block->end())
      return;
    error("the callback must leave the builder at the end of a block without a terminator");
    fn.b.SetInsertPoint(llvm::BasicBlock::Create(fn.module.context, "", fn.function));
  }

  FunctionLowering &fn;
  HostOp op;
  llvm::SmallVector<llvm::Value *> arguments;
  ModuleMark hostsTurn; ///< Set when the callback last got control.
  RunningCallback running;
  bool hasFailed = false, stopsCancelledThreads = false;
};

} // namespace

void lowerOp(FunctionLowering &fn, HostOp op) {
  fn.takeAll<EffectsClause, RegionArgumentsClause>(op);
  if (llvm::Value *result = Call(fn, op).run())
    fn.bind(op.result(), result);
  else
    fn.poison(op);
}

} // namespace davit
