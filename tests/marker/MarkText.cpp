#include "tests/marker/MarkText.h"

#include "analysis/Constructs.h"
#include "ir/text/Printer.h"

#include <llvm/ADT/StringExtras.h>

namespace davit::marker {
namespace {

/// The name of a region's argument that needs none. It goes from the text together with its arrow.
constexpr llvm::StringLiteral unnamed = "%<unnamed>";

void replaceAll(std::string &text, const std::string &old, llvm::StringRef fresh) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
}

std::string localName(Value value) { return "%v" + std::to_string(value.id()); }

bool isDefinedIn(Value value, Op owner) {
  return findOutward(value.block().region().owner(), [&](Op op) { return op == owner; }) != Op();
}

} // namespace

void Coverage::add(Op op) {
  insert(op.mnemonic().str());
  for (const ClauseInfo &clause : op.info().clauses)
    if (op.isPresent(clause))
      insert((op.mnemonic() + " " + clause.keyword).str());
}

std::string MarkText::pass(llvm::Value *argument) {
  if (!llvm::is_contained(directive.arguments, argument))
    directive.arguments.push_back(argument);
  return "%" +
         std::to_string(llvm::find(directive.arguments, argument) - directive.arguments.begin());
}

void MarkText::nameOperand(Op user, Value operand) {
  if (names.contains(operand))
    return;
  if (const Op source = operand.definingOp(); isDescription(source)) {
    append(source, localName(operand));
    names[operand] = localName(operand);
    return;
  }
  if (operand.constant()) {
    // The address of a thread's variable is no constant to LLVM.
    const auto *global = llvm::dyn_cast<llvm::GlobalValue>(frame.homeOf(operand));
    if (!frame.style.has(user, Habit::Constants) || (global && global->isThreadLocal()) ||
        operand.type().is(Type::Opaque))
      return;
  }
  llvm::Value *&value = loaded[frame.homeOf(operand)];
  if (!value)
    value = frame.read(operand);
  if (!user.has(Trait::Mpi) || !operand.type().is(Type::Opaque)) {
    names[operand] = pass(value);
  } else if (value->getType()->isIntOrPtrTy()) {
    llvm::Type *word = fn.b.getInt64Ty();
    names[operand] = pass(value->getType()->isPointerTy() ? fn.b.CreatePtrToInt(value, word)
                                                          : fn.b.CreateSExt(value, word));
  } else { // a status is no number, so the text reads it from memory
    llvm::AllocaInst *slot = frame.variable(value->getType());
    fn.b.CreateStore(value, slot);
    names[operand] = localName(operand);
    directive.text += localName(operand) + " = load !mpi.status, " + pass(slot) + "  ";
  }
}

void MarkText::append(Op op, llvm::StringRef result, llvm::StringRef firstprivates) {
  op.forEachOperand([&](Value operand) { nameOperand(op, operand); });
  std::string text = text::printHeader(op, [&](Value value) {
    return op.regionCount() != 0 && value.block() == op.region(0).entry() && !names.contains(value)
               ? unnamed.str()
               : names.lookup(value);
  });
  replaceAll(text, (" -> " + unnamed).str(), "");
  if (!firstprivates.empty() && PrivateClause(op))
    replaceAll(text, " private(", (" private(" + firstprivates + ", ").str());
  else if (!firstprivates.empty())
    text += (" private(" + firstprivates + ")").str();
  directive.text += (result + (result.empty() ? "" : " = ") + text + "  ").str();
  fn.module.part<Coverage>().add(op);
}

MarkText::Homes MarkText::usedInside(Op op) {
  Homes used;
  op.walk([&](Op user) {
    if (user != op && !isDescription(user))
      forEachInput(user, [&](Value input) {
        if (!isDefinedIn(input, op))
          used.insert(frame.homeOf(input));
      });
  });
  for (size_t i = 0; i < used.size(); ++i)
    if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(used[i]))
      used.insert_range(llvm::cast<llvm::User>(used[i])->operand_values());
  return used;
}

/// Whether the region can know its copy by the name of the original.
bool MarkText::mayRebind(Op op, Value variable, const Homes &used) {
  llvm::Value *home = frame.homeOf(variable);
  if (used.contains(home))
    return false;
  if (frame.slotOf(variable)) // as with a reference, the region gets its own copy of the slot
    return variable.type().is(Type::Pointer);
  if (llvm::isa<llvm::Constant>(home)) {
    const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(home);
    return global && !global->isThreadLocal();
  }
  // Davit would also rebind the slot that the address was loaded from, and the same address where
  // the region computes it again.
  llvm::Value *root = home;
  bool needsRoot = false;
  while (llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::CastInst>(root)) {
    root = llvm::cast<llvm::Instruction>(root)->getOperand(0);
    needsRoot |= used.contains(root);
    forEachInput(op, [&](Value input) { needsRoot |= frame.homeOf(input) == root; });
  }
  return !needsRoot || !variable.type().is(Type::Pointer);
}

void MarkText::bindArguments(Op op, const Homes &used) {
  Homes rebound;
  for (const auto [field, kind] : llvm::enumerate(op.info().fields)) {
    if (kind.binds.kind == TypeRule::None)
      continue;
    for (const auto [row, argument] : llvm::enumerate(op.boundArguments(field))) {
      const Value operand = kind.isList ? op.list<Value>(field)[row] : op.get<Value>(field);
      const MapInfoOp map = mapOf(operand);
      const Value variable = map ? map.variable() : operand;
      const bool isNew = isAnyOf<LoopNestOp, AtomicUpdateOp>(op);
      llvm::Type *type = fn.type(argument.type());
      if (isNew && frame.style.has(op, Habit::Variables)) {
        frame.keepIn(argument, frame.variable(type));
        names[argument] = pass(frame.slotOf(argument));
      } else if (isNew || map.pointerAddress() || !mayRebind(op, variable, used) ||
                 !rebound.insert(frame.homeOf(variable))) {
        fn.bind(argument, createPlaceholder(fn.b, type));
        names[argument] = pass(fn.value(argument));
      } else {
        if (variable.constant()) // only an argument can be rebound
          names[variable] = pass(frame.homeOf(variable));
        nameOperand(op, variable);
        frame.alias(argument, variable);
        if (frame.style.has(op, Habit::Arrows))
          names[argument] = std::string(names[variable]);
      }
    }
  }
}

/// A task takes a value as it is when the task is made, so it needs a copy of the value's slot.
std::string MarkText::firstprivatesOf(Op task, const Homes &used) {
  llvm::SmallVector<std::string> rows;
  Homes copied;
  task.walk([&](Op user) {
    forEachInput(user, [&](Value input) {
      llvm::AllocaInst *slot = frame.slotOf(input);
      if (!used.contains(slot) || !copied.insert(slot))
        return;
      const bool isTaken = task.module().lookup("firstprivate") != Op();
      rows.push_back(
          (isTaken ? "@\"firstprivate." + input.type().str() + "\" " : "@firstprivate ") +
          pass(slot));
    });
  });
  return llvm::join(rows, ", ");
}

void MarkText::add(Op op) {
  if (op.regionCount() == 0)
    return append(op);
  // An outer op's map may have a literal for the variable that this op rebinds, so it is repeated.
  op.forEachOperand([&](Value operand) {
    if (mapOf(operand))
      names.erase(operand);
  });
  const Homes used = usedInside(op);
  bindArguments(op, used);
  append(op, "", isTask(op) ? firstprivatesOf(op, used) : "");
}

void MarkText::addWithBody(Op op) {
  const Block body = op.region(0).entry();
  for (const Value argument : body.arguments())
    names[argument] = localName(argument);
  append(op);
  directive.text += "{ ";
  for (const Op inner : body.ops()) {
    append(inner, inner.result() ? localName(inner.result()) : "");
    if (inner.result())
      names[inner.result()] = localName(inner.result());
  }
  directive.text += "}";
}

} // namespace davit::marker
