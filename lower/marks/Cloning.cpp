#include "lower/marks/Cloning.h"

#include "lower/device/Device.h"
#include "lower/marks/Format.h"
#include "lower/marks/Notes.h"
#include "lower/openmp/Team.h"
#include "lower/scalar/Unwinding.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Transforms/Utils/Local.h>

namespace davit::marks {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

llvm::SmallVector<Successor, 2> successorsOf(Op branch) {
  llvm::SmallVector<Successor, 2> successors;
  for (const auto [field, kind] : llvm::enumerate(branch.info().fields)) {
    if (kind.storage == Storage::Successor && kind.isList)
      llvm::append_range(successors, branch.list<Successor>(field));
    else if (kind.storage == Storage::Successor)
      successors.push_back(branch.get<Successor>(field));
  }
  return successors;
}

class Cloner {
public:
  Cloner(FunctionLowering &lowering, Op lifted, const Origin &from, const Origins &table)
      : fn(lowering), op(lifted), origin(from), origins(table),
        source(*llvm::cast<Instruction>(from.source)) {}

  void run() {
    // The op has these for the analyses. The clone keeps the instruction's own.
    fn.takeAll<AlignClause, AtomicClause, EffectsClause, SignatureClause, VolatileClause>(op);
    if (source.getDebugLoc() && fn.function->getSubprogram())
      fn.b.SetCurrentDebugLocation(source.getDebugLoc());
    if (op.has(Trait::Terminator) && isa<llvm::CallBase>(source))
      return leaveCall();

    Instruction *copy = createCopy();
    setOperands(*copy);
    if (auto *call = dyn_cast<llvm::CallInst>(copy); call && origin.isInRegion)
      confine(*call);
    // Without it the unwinder would pass the pad by, and the region, if no clause matched.
    if (auto *pad = dyn_cast<llvm::LandingPadInst>(copy); pad && origin.isInRegion)
      pad->setCleanup(true);
    if (copy->isTerminator())
      setSuccessors(*copy);
    insert(copy);
  }

private:
  Instruction *createCopy() {
    auto *invoke = dyn_cast<llvm::InvokeInst>(&source);
    if (invoke && op.block().back().is<BrOp>())
      return llvm::createCallMatchingInvoke(invoke);
    if (isa<llvm::InvokeInst, llvm::LandingPadInst>(source) && !fn.function->hasPersonalityFn())
      fn.function->setPersonalityFn(source.getFunction()->getPersonalityFn());
    Instruction *copy = source.clone();
    if (copy->hasMetadataOtherThanDebugLoc()) {
      copy->setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
      if (isa<llvm::AllocaInst>(copy))
        copy->setMetadata(declaredKey, nullptr);
    }
    return copy;
  }

  /// The IR does not know the host's names for structs, nor all of its types.
  llvm::Value *asType(llvm::Value *value, llvm::Type *type) {
    if (value->getType() == type)
      return value;
    llvm::AllocaInst *slot = fn.slot(type);
    fn.b.CreateAlignedStore(value, slot, slot->getAlign());
    return fn.load(slot);
  }

  llvm::Value *valueOf(Value operand, bool isCallee) {
    ModuleLowering &module = fn.module;
    if (const Symbol name = operand.symbol(); name && isCallee)
      return module.handlers.calleeFor(module, module.symbols.get(name));
    // The host's code asks for the address of a thread-local variable itself.
    if (const Constant known = operand.constant())
      return module.types.constant(known);
    declareVariable(fn, origins, operand);
    return fn.value(operand);
  }

  void setOperands(Instruction &copy) {
    const auto *call = dyn_cast<llvm::CallBase>(&copy);
    const auto uses = liftedOperandsOf(copy);
    size_t index = 0;
    op.forEachOperand([&](Value operand) {
      if (llvm::Use *use = index < uses.size() ? uses[index++] : nullptr)
        *use = asType(valueOf(operand, call && call->isCallee(use)), use->get()->getType());
    });
  }

  void confine(llvm::CallInst &call) {
    // A private copy may now be on the stack where the host's code had a global.
    if (call.getTailCallKind() == llvm::CallInst::TCK_Tail)
      call.setTailCallKind(llvm::CallInst::TCK_None);
    forbidUnwinding(fn.module, call);
  }

  /// Makes the current block one more predecessor of the successor's.
  llvm::BasicBlock *edgeTo(const Successor &successor, const llvm::BasicBlock &original) {
    llvm::BasicBlock *from = fn.b.GetInsertBlock(), *to = fn.blockFor(successor.block);
    for (auto [phi, argument, model] :
         llvm::zip(to->phis(), successor.arguments, original.phis())) {
      if (phi.getNumIncomingValues() == 0) {
        phi.mutateType(model.getType());
        phi.setName(model.getName());
      }
      // The edges of one terminator must agree.
      llvm::Value *&value = passed[&phi];
      if (!value)
        value = asType(valueOf(argument, false), model.getType());
      phi.addIncoming(value, from);
    }
    return to;
  }

  void setSuccessors(Instruction &copy) {
    const bool isCall = isa<llvm::CallBase>(copy);
    if (!op.has(Trait::Terminator))
      after = fn.block("");
    for (const auto [index, successor] : llvm::enumerate(successorsOf(op.block().back())))
      copy.setSuccessor(index, isCall && index == 0 ? after
                                                    : edgeTo(successor, *copy.getSuccessor(index)));
  }

  /// The terminator after a call stands for the call's first successor.
  void leaveCall() { fn.b.CreateBr(edgeTo(successorsOf(op).front(), *source.getSuccessor(0))); }

  void insert(Instruction *copy) {
    if (!source.getParent()) { // it stands for a constant, and may be one again
      if (llvm::Constant *folded =
              llvm::ConstantFoldInstruction(copy, fn.module.output.getDataLayout())) {
        copy->deleteValue();
        return fn.bind(op.result(), folded);
      }
    }
    auto *slot = dyn_cast<llvm::AllocaInst>(copy);
    if (slot && isa<llvm::Constant>(slot->getArraySize()) &&
        op.block() == op.block().region().entry())
      copy->insertBefore(fn.entry()->getTerminator()->getIterator());
    else
      copy->insertInto(fn.b.GetInsertBlock(), fn.b.GetInsertPoint());
    if (source.hasName())
      copy->setName(source.getName());
    // LLVM wants a location on each call that it might inline.
    if (!fn.function->getSubprogram() || (isa<llvm::CallBase>(copy) && !source.getDebugLoc()))
      copy->setDebugLoc(fn.b.getCurrentDebugLocation());
    if (op.result())
      fn.bind(op.result(), copy);
    if (after)
      fn.continueIn(after);
  }

  FunctionLowering &fn;
  Op op;
  const Origin &origin;
  const Origins &origins;
  Instruction &source;
  /// Where the code goes on after a terminator whose op is none.
  llvm::BasicBlock *after = nullptr;
  llvm::SmallDenseMap<llvm::PHINode *, llvm::Value *, 4> passed;
};

void lowerByOrigin(FunctionLowering &fn, Op op) {
  const auto &handlers = static_cast<const LiftedHandlers &>(fn.module.handlers);
  const Origins &origins = handlers.origins;
  const auto usual = [&] { handlers.usual.lowerOp(fn, op); };
  const auto found = origins.ops.find(op);
  if (found == origins.ops.end())
    return usual();
  const Origin &origin = found->second;
  for (const Note &note : llvm::ArrayRef(origins.notes).slice(origin.firstNote, origin.noteCount))
    emitNote(fn, note);
  switch (origin.role) {
  case Role::Native:
    return usual();
  case Role::Clone:
    return platformOf(fn).lower(fn, op, [&] { Cloner(fn, op, origin, origins).run(); });
  case Role::Constant:
    return fn.bind(op.result(), origin.source);
  case Role::Intercepted:
    return interceptCancellation(fn, usual);
  case Role::Flag:
    return fn.bind(op.result(), isLeaving(fn));
  case Role::Resume:
  case Role::ResumeAny:
    if (!isGpu(fn.module.device)) // where nothing is ever cancelled
      resumeCancellation(fn, origin.role == Role::ResumeAny);
    return;
  case Role::Terminate:
    return emitTermination(fn);
  }
}

} // namespace

LiftedHandlers::LiftedHandlers(const Handlers &others, const Origins &table)
    : Handlers(others), usual(others), origins(table) {
  lowerOp = lowerByOrigin;
  originals = &table.symbols;
}

} // namespace davit::marks
