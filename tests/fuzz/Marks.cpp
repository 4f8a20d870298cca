// Changes marked LLVM IR as a faulty host or an optimizer might. Each change may break dominance,
// which one repair step then restores.

#include "lower/marks/Format.h"
#include "tests/fuzz/Fuzz.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace davit::fuzz {
namespace {

using llvm::BasicBlock;
using llvm::CallInst;
using llvm::Instruction;

constexpr const char *texts[] = {
    "omp.parallel",
    "omp.parallel private(@private %0) num_threads(%1)",
    "omp.parallel reduction(@max %0) omp.single nowait",
    "omp.teams omp.distribute omp.loop_nest %0 : i32 = 0 to 9 step 1",
    "omp.wsloop lastprivate(@private %0) omp.simd if(%2) omp.loop_nest %1 : i64 = 0 to %2 step 1",
    "omp.wsloop ordered omp.loop_nest %0 : i32 = 0 to 9 step 1",
    "omp.wsloop linear(%0 = 1) omp.loop_nest %1 : i32 = 0 to 9 step 1",
    "omp.taskloop private(@firstprivate %0) omp.loop_nest %1 : i32 = 0 to 9 step 1",
    "omp.task private(@firstprivate %0) depend(out: %1)",
    "omp.taskgroup task_reduction(@add %0)",
    "omp.single copyprivate(@private %0)",
    "omp.sections",
    "omp.section",
    "omp.ordered",
    "omp.masked",
    "omp.critical \"name\"",
    "omp.target",
    "omp.target omp.teams omp.parallel",
    "%m = omp.map.info %0 : i32 type(to, from)  omp.target map(%m) nowait",
    "%m = omp.map.info %0 : i32 type(to)  omp.target_data map(%m)",
    "omp.atomic.update i32, %0 -> %1",
    "omp.atomic.read i64, %0",
    "omp.threadprivate %0",
    "omp.barrier",
    "omp.cancel parallel",
    "omp.cancellation_point loop",
    "omp.scan inclusive(%0)",
    "omp.parallel { omp.barrier }",
    "%world = mpi.comm_world  mpi.comm_rank %world",
    "mpi.comm_size %0",
    "call @main()",
    "return",
    ""};

class Mutator {
public:
  Mutator(llvm::Function &function, Random &random)
      : function(function), module(*function.getParent()), random(random) {
    for (Instruction &instruction : llvm::instructions(function)) {
      if (auto *call = llvm::dyn_cast<CallInst>(&instruction);
          call && marks::kindOf(*call) != marks::Kind::None)
        calls.push_back(call);
      if (!llvm::isa<llvm::PHINode>(instruction) && !instruction.isEHPad())
        places.push_back(&instruction);
      if (instruction.getType()->isSized())
        values.push_back(&instruction);
    }
    llvm::IRBuilder<> ir(function.getContext());
    llvm::append_range(values, llvm::make_pointer_range(function.args()));
    for (llvm::GlobalVariable &global : module.globals())
      if (!global.hasAppendingLinkage() && random.oneIn(3))
        values.push_back(&global);
    llvm::append_values(values, ir.getInt32(3), ir.getTrue(), ir.getIntN(128, 1), &function,
                        llvm::Constant::getNullValue(ir.getPtrTy()),
                        llvm::PoisonValue::get(ir.getPtrTy()),
                        llvm::ConstantFP::get(ir.getDoubleTy(), 1));
  }

  void mutate() {
    using Change = void (Mutator::*)();
    static constexpr Change changes[] = {&Mutator::drop,           &Mutator::move,
                                         &Mutator::duplicate,      &Mutator::redirect,
                                         &Mutator::leave,          &Mutator::changeArguments,
                                         &Mutator::changeCallee,   &Mutator::changeText,
                                         &Mutator::changeText,     &Mutator::wrapInRegion,
                                         &Mutator::wrapInRegion,   &Mutator::moveCode,
                                         &Mutator::replaceOperand, &Mutator::promoteSlot,
                                         &Mutator::makeInvoke,     &Mutator::changeDeclaration};
    if (!calls.empty())
      (this->*random.pick(changes))();
    repair();
  }

private:
  BasicBlock::iterator place() { return random.pick(places)->getIterator(); }

  llvm::Value *string(llvm::StringRef text) {
    return llvm::IRBuilder<>(module.getContext()).CreateGlobalString(text, "", 0, &module);
  }

  /// Declares a function for just this call.
  CallInst *emit(marks::Kind kind, llvm::Type *result, llvm::ArrayRef<llvm::Value *> arguments,
                 BasicBlock::iterator at) {
    llvm::SmallVector<llvm::Type *> types;
    for (llvm::Value *argument : arguments)
      types.push_back(argument->getType());
    auto *callee =
        llvm::Function::Create(llvm::FunctionType::get(result, types, false),
                               llvm::Function::ExternalLinkage, marks::nameOf(kind) + ".x", module);
    return llvm::IRBuilder<>(at->getParent(), at).CreateCall(callee, arguments);
  }

  static void replace(CallInst *old, llvm::Value *with) {
    if (!old->use_empty())
      old->replaceAllUsesWith(with && with->getType() == old->getType()
                                  ? with
                                  : llvm::Constant::getNullValue(old->getType()));
    old->eraseFromParent();
  }

  void drop() { replace(random.pick(calls), nullptr); }
  void move() { moveSomewhere(random.pick(calls)); }
  void duplicate() { random.pick(calls)->clone()->insertBefore(place()); }
  void moveCode() { moveSomewhere(random.pick(places)); }

  void moveSomewhere(Instruction *moved) {
    if (const BasicBlock::iterator at = place(); !moved->isTerminator() && &*at != moved)
      moved->moveBefore(at);
  }

  /// Splits a block, and lets a condition lead from there to `target`.
  void branchTo(BasicBlock *target) {
    const BasicBlock::iterator at = place();
    BasicBlock *head = at->getParent(), *tail = head->splitBasicBlock(at);
    llvm::ReplaceInstWithInst(
        head->getTerminator(),
        llvm::BranchInst::Create(target, tail, llvm::ConstantInt::getFalse(module.getContext())));
    for (llvm::PHINode &phi : target->phis())
      phi.addIncoming(llvm::Constant::getNullValue(phi.getType()), head);
  }

  void redirect() {
    const BasicBlock::iterator at = place();
    BasicBlock *target = at->getParent()->splitBasicBlock(at);
    auto *branch = llvm::dyn_cast<llvm::BranchInst>(place()->getParent()->getTerminator());
    if (!branch || random.oneIn(2))
      return branchTo(target);
    const unsigned index = random.below(branch->getNumSuccessors());
    branch->getSuccessor(index)->removePredecessor(branch->getParent(), true);
    branch->setSuccessor(index, target);
  }

  void leave() {
    llvm::IRBuilder<> ir(BasicBlock::Create(module.getContext(), "", &function));
    if (random.oneIn(2))
      ir.CreateUnreachable();
    else if (function.getReturnType()->isVoidTy())
      ir.CreateRetVoid();
    else
      ir.CreateRet(llvm::Constant::getNullValue(function.getReturnType()));
    branchTo(ir.GetInsertBlock());
  }

  void changeArguments() {
    CallInst *call = random.pick(calls);
    llvm::SmallVector<llvm::Value *> arguments(call->args());
    const size_t index = random.below(arguments.size() + 1);
    if (index == arguments.size())
      arguments.push_back(random.pick(values));
    else if (random.oneIn(3))
      arguments.erase(arguments.begin() + index);
    else
      arguments[index] = random.pick(values);
    replace(call, emit(marks::kindOf(*call), call->getType(), arguments, call->getIterator()));
  }

  void changeCallee() {
    using enum marks::Kind;
    static constexpr marks::Kind kinds[] = {Begin, End, Mark, Value, Slots};
    CallInst *call = random.pick(calls);
    const bool keepsKind = random.oneIn(2);
    replace(call, emit(keepsKind ? marks::kindOf(*call) : random.pick(kinds),
                       keepsKind ? random.pick(values)->getType() : call->getType(),
                       llvm::SmallVector<llvm::Value *>(call->args()), call->getIterator()));
  }

  std::string changed(const std::string &text) {
    const std::string other = random.pick(texts);
    const std::string choices[] = {other, other + " " + text, text + " " + other,
                                   mutateTokens(text, other, random),
                                   mutateTokens(text, text, random)};
    return random.pick(choices);
  }

  void changeText() {
    for (llvm::Use &argument : random.pick(calls)->args())
      if (llvm::StringRef text; llvm::getConstantStringInfo(argument, text))
        return argument.set(string(changed(text.str())));
  }

  void changeDeclaration() {
    for (llvm::GlobalVariable &global : module.globals())
      if (llvm::StringRef text; global.getSection() == marks::declarationSection &&
                                random.oneIn(2) && llvm::getConstantStringInfo(&global, text))
        return global.replaceInitializer(
            llvm::ConstantDataArray::getString(module.getContext(), changed(text.str())));
  }

  /// Marks a stretch of code. Most often that is straight, and has no marks.
  void wrapInRegion() {
    const BasicBlock::iterator first = place();
    BasicBlock::iterator last = first;
    while (!last->isTerminator() && marks::kindOf(*last) == marks::Kind::None && !random.oneIn(12))
      ++last;
    if (random.oneIn(5))
      last = place();
    llvm::SmallPtrSet<const llvm::Value *, 8> ids;
    for (const CallInst *call : calls)
      ids.insert(marks::idSlotOf(*call));
    llvm::IRBuilder<> ir(&function.getEntryBlock().front());
    llvm::Value *id = ir.CreateLoad(ir.getInt32Ty(), ir.CreateAlloca(ir.getInt32Ty()));
    llvm::SmallVector<llvm::Value *> arguments{id, string(random.pick(texts))};
    for (llvm::Value *value : values)
      if (llvm::isa<llvm::AllocaInst>(value) && !ids.contains(value) && !random.oneIn(3))
        arguments.push_back(value);
    emit(marks::Kind::Begin, ir.getVoidTy(), arguments, first);
    emit(marks::Kind::End, ir.getVoidTy(), id, last);
  }

  void replaceOperand() {
    for (llvm::Use &operand : random.pick(places)->operands())
      for (llvm::Value *value : values)
        if (llvm::isa<Instruction>(operand) && value->getType() == operand->getType() &&
            random.oneIn(8))
          return operand.set(value);
  }

  void promoteSlot() {
    llvm::DominatorTree dominators(function);
    for (llvm::Value *value : values)
      if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(value);
          slot && llvm::isAllocaPromotable(slot) && random.oneIn(4))
        return llvm::PromoteMemToReg(slot, dominators);
  }

  void makeInvoke() {
    for (BasicBlock &block : function)
      if (block.isLandingPad() && block.phis().empty() && random.oneIn(3))
        return (void)llvm::changeToInvokeAndSplitBasicBlock(random.pick(calls), &block);
  }

  /// A value that no longer reaches its use is loaded again, or else becomes zero.
  void repair() {
    const llvm::DominatorTree dominators(function);
    for (Instruction &user : llvm::instructions(function))
      for (llvm::Use &operand : user.operands()) {
        if (dominators.dominates(operand.get(), operand))
          continue;
        auto *load = llvm::dyn_cast<llvm::LoadInst>(operand);
        if (load && !llvm::isa<llvm::PHINode>(user) &&
            dominators.dominates(load->getPointerOperand(), &user)) {
          Instruction *again = load->clone();
          again->insertBefore(user.getIterator());
          operand.set(again);
        } else {
          operand.set(llvm::Constant::getNullValue(operand->getType()));
        }
      }
  }

  llvm::Function &function;
  llvm::Module &module;
  Random &random;
  std::vector<CallInst *> calls;
  std::vector<Instruction *> places;
  std::vector<llvm::Value *> values;
};

} // namespace

void mutateMarks(llvm::Function &function, Random &random) { Mutator(function, random).mutate(); }

} // namespace davit::fuzz
