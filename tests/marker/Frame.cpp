// With `Slots::Recorded` the marks come from <davit/Marks.h>. Otherwise they are written here, as
// by a compiler that does not link Davit, with a declaration for each signature.

#include "tests/marker/Frame.h"

#include "lower/marks/Format.h"

#include <llvm/Transforms/Utils/Local.h>

namespace davit::marker {
namespace {

using marks::Kind;

struct MarkFunctions : llvm::DenseMap<std::pair<Kind, llvm::Type *>, llvm::Function *> {};

llvm::CallInst *callMark(FunctionLowering &fn, Kind kind, llvm::Type *result,
                         llvm::ArrayRef<llvm::Value *> arguments) {
  auto *type =
      llvm::FunctionType::get(result ? result : fn.b.getVoidTy(), typesOf(arguments), false);
  auto &known = fn.module.part<MarkFunctions>();
  llvm::Function *&callee = known[{kind, type}];
  if (!callee)
    callee = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage,
                                    marks::nameOf(kind) + "_" + llvm::Twine(known.size()),
                                    fn.module.output);
  return fn.b.CreateCall(callee, arguments);
}

llvm::SmallVector<llvm::Value *> argumentsOf(FunctionLowering &fn, const Directive &directive) {
  llvm::SmallVector<llvm::Value *> arguments{fn.module.createString(directive.text, "text")};
  arguments.append(directive.arguments);
  return arguments;
}

} // namespace

void forEachInput(Op op, llvm::function_ref<void(Value)> visit) {
  op.forEachOperand([&](Value operand) {
    isDescription(operand.definingOp()) ? forEachInput(operand.definingOp(), visit)
                                        : visit(operand);
  });
}

Frame::Frame(FunctionLowering &lowering) : fn(lowering), style(fn.module.part<Style>()) {}

// Marks.

llvm::Value *Frame::mark(const Directive &directive, llvm::Type *result) {
  if (style.slots == Slots::Recorded)
    return createMark(fn.b, directive, result);
  return callMark(fn, Kind::Mark, result, argumentsOf(fn, directive));
}

void Frame::begin(const Directive &directive, Op innermost) {
  if (style.slots == Slots::Recorded)
    return regions.push_back({innermost, beginRegion(fn.b, directive).beginMark()});
  llvm::AllocaInst *id = fn.slot(fn.b.getInt32Ty(), "region");
  llvm::SmallVector<llvm::Value *> arguments{fn.load(id)};
  arguments.append(argumentsOf(fn, directive));
  regions.push_back({innermost, callMark(fn, Kind::Begin, nullptr, arguments), id});
}

llvm::Value *Frame::end(llvm::Type *result, llvm::Value *yielded) {
  const OpenRegion region = regions.pop_back_val();
  if (region.exit)
    fn.continueIn(region.exit);
  // A task may use the region's slots until a later barrier.
  if (!region.alive.empty() && !fn.module.analysis.effects().of(region.op).may(Effect::MakesTasks))
    for (llvm::AllocaInst *slot : llvm::reverse(region.alive))
      fn.b.CreateLifetimeEnd(slot);
  if (style.slots == Slots::Recorded)
    return MarkedRegion(region.begin).end(fn.b, result, yielded);
  llvm::SmallVector<llvm::Value *> arguments{fn.load(region.id)};
  if (yielded)
    arguments.push_back(yielded);
  return callMark(fn, Kind::End, result, arguments);
}

void Frame::leaveIf(llvm::Value *flag) {
  llvm::BasicBlock *&exit = regions.back().exit, *next = fn.block("not.cancelled");
  if (!exit)
    exit = fn.block("leave");
  fn.b.CreateCondBr(fn.b.CreateIsNotNull(flag), exit, next);
  fn.continueIn(next);
}

// Slots.

bool Frame::isUsedInOwnRegion(Value value) {
  if (!usedInOwnRegion) {
    usedInOwnRegion.emplace();
    value.definingOp().topLevel().walk([&](Op user) {
      if (!isDescription(user))
        forEachInput(user, [&](Value input) {
          if (input.block().region() == user.block().region())
            usedInOwnRegion->insert(input);
        });
    });
  }
  return usedInOwnRegion->contains(value);
}

void Frame::declare(llvm::AllocaInst *slot, bool isUsedHere) {
  if (style.slots == Slots::Default && !isUsedHere)
    callMark(fn, Kind::Slots, nullptr, {slot});
  if (style.slots != Slots::Lifetime)
    return;
  fn.b.CreateLifetimeStart(slot);
  if (isInRegion())
    regions.back().alive.push_back(slot);
}

void Frame::place(AllocaOp op) {
  auto *slot = llvm::cast<llvm::AllocaInst>(fn.value(op.result()));
  if (slot->getParent() != fn.entry()) // each execution gives new memory
    return;
  if (style.slots == Slots::InPlace && isInRegion())
    slot->moveBefore(*fn.b.GetInsertBlock(), fn.b.GetInsertPoint());
  declare(slot, isUsedInOwnRegion(op.result()));
}

llvm::AllocaInst *Frame::variable(llvm::Type *type) {
  llvm::AllocaInst *slot = fn.slot(type, "variable");
  if (style.slots == Slots::InPlace && isInRegion())
    slot->moveAfter(regions.back().begin);
  declare(slot, /*isUsedHere=*/true);
  return slot;
}

// Values.

void Frame::keep(Value value) {
  llvm::Value *made = fn.value(value);
  llvm::Type *type = made->getType();
  const auto *call = llvm::dyn_cast<llvm::CallInst>(made);
  if (!style.has(value.block().region().owner(), Habit::Spill) ||
      llvm::isa<llvm::Constant, llvm::AllocaInst>(made) || (call && call->isMustTailCall()) ||
      !(type->isIntOrPtrTy() || type->isFloatingPointTy()))
    return;
  // Of four values, two are named variables, and one passes through the scratch slot of its type.
  // To size a launch, the host follows a kernel's first values only through slots with one store.
  const uint64_t lot = (value.name() ? style.draw(value.name().str()) : value.id()) % 4;
  if (lot < 2) {
    keepIn(value, variable(type));
    fn.b.CreateStore(made, slotOf(value));
  } else if (lot == 2 && !value.block().region().owner().is<TargetOp>()) {
    const auto suits = [&](llvm::AllocaInst *slot) { return slot->getAllocatedType() == type; };
    if (llvm::none_of(scratch, suits))
      scratch.push_back(new llvm::AllocaInst(
          type, 0, nullptr, fn.module.output.getDataLayout().getPrefTypeAlign(type), "scratch"));
    llvm::AllocaInst *slot = *llvm::find_if(scratch, suits);
    fn.b.CreateStore(made, slot);
    fn.bind(value, fn.load(slot));
  }
}

llvm::Value *Frame::homeOf(Value value) {
  if (const Constant constant = value.constant())
    return fn.module.types.constant(constant);
  return slotOf(value) ? slotOf(value) : fn.value(value);
}

void Frame::keepIn(Value value, llvm::AllocaInst *slot) {
  homes[value] = slot;
  fn.bind(value, llvm::PoisonValue::get(slot->getAllocatedType())); // each use reads it anew
}

void Frame::alias(Value value, Value original) {
  slotOf(original) ? keepIn(value, slotOf(original)) : fn.bind(value, homeOf(original));
}

llvm::Value *Frame::read(Value value) {
  return slotOf(value) ? fn.load(slotOf(value)) : fn.value(value);
}

void Frame::finish(FuncOp source) {
  for (llvm::AllocaInst *slot : scratch)
    slot->insertBefore(fn.entry()->begin());
  if (style.has(source, Habit::Spill))
    for (llvm::BasicBlock &block : *fn.function)
      for (llvm::PHINode &phi : llvm::make_early_inc_range(block.phis()))
        llvm::DemotePHIToStack(&phi);
}

} // namespace davit::marker
