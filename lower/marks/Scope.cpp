#include "lower/marks/Scope.h"

#include "analysis/Constructs.h"
#include "lower/marks/Format.h"
#include "lower/marks/Mirrors.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/SaveAndRestore.h>

namespace davit::marks {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

/// No front end takes more steps to the member or the element that a clause names.
constexpr unsigned longestAddress = 16;

bool isAddressStep(const llvm::Value *value) {
  if (const auto *call = dyn_cast<llvm::IntrinsicInst>(value))
    return call->getIntrinsicID() == llvm::Intrinsic::threadlocal_address;
  return isa<llvm::GetElementPtrInst, llvm::LoadInst, llvm::CastInst, llvm::BinaryOperator>(value);
}

llvm::Value *rootOf(llvm::Value *address) {
  for (unsigned i = 0; i < longestAddress && isAddressStep(address); ++i)
    address = llvm::cast<Instruction>(address)->getOperand(0);
  return address;
}

using IsChanged = llvm::function_ref<bool(const llvm::Value *address)>;

bool isComputedAlike(const llvm::Value *lhs, const llvm::Value *rhs, IsChanged isChanged,
                     unsigned depth = 0) {
  if (lhs == rhs || depth == longestAddress || !isAddressStep(lhs) || !isAddressStep(rhs))
    return lhs == rhs;
  const auto &first = *llvm::cast<Instruction>(lhs), &second = *llvm::cast<Instruction>(rhs);
  return first.isSameOperationAs(&second) &&
         !(isa<llvm::LoadInst>(first) && isChanged(first.getOperand(0))) &&
         llvm::equal(first.operand_values(), second.operand_values(), [&](auto *one, auto *other) {
           return isComputedAlike(one, other, isChanged, depth + 1);
         });
}

bool isFirstPartOf(Type whole, Type part) {
  while (whole.is(Type::Array) || whole.is(Type::Struct)) {
    whole = whole.member(0);
    if (whole && whole == part)
      return true;
  }
  return false;
}

bool staysWithin(const llvm::GetElementPtrInst &step, llvm::Type *object,
                 const llvm::DataLayout &layout) {
  llvm::APInt offset(layout.getIndexTypeSizeInBits(step.getType()), 0);
  return step.accumulateConstantOffset(layout, offset)
             ? offset.ult(layout.getTypeAllocSize(object))
             : step.getSourceElementType() == object && step.getNumIndices() > 1;
}

} // namespace

void Scope::nest(bool isOutlined, llvm::DILocalScope *debugScope, llvm::function_ref<void()> lift) {
  const size_t firstHidden = hidden.size(), firstRoot = computedRoots.size();
  const llvm::SaveAndRestore restore(scopeOfCopies, isOutlined ? nullptr : debugScope);
  ++depth;
  outlined += isOutlined ? 1 : 0;
  lift();
  outlined -= isOutlined ? 1 : 0;
  --depth;
  for (; hidden.size() > firstHidden; hidden.pop_back())
    meanings[hidden.back().first] = hidden.back().second;
  for (; computedRoots.size() > firstRoot; computedRoots.pop_back())
    computed[computedRoots.back()].pop_back();
}

void Scope::define(llvm::Value *host, Value meaning) {
  const Meaning outer = std::exchange(meanings[host], {meaning, outlined});
  if (depth != 0)
    hidden.emplace_back(host, outer);
  if (!isa<llvm::AllocaInst>(host) || !host->isUsedByMetadata())
    return;
  const auto declarations = llvm::findDVRDeclares(host);
  if (declarations.empty())
    return;
  llvm::DbgVariableRecord *record = terms.origins.variables[meaning] = declarations.front();
  if (outer.value && scopeOfCopies && scopeOfCopies != record->getVariable()->getScope() &&
      !record->getDebugLoc().getInlinedAt())
    terms.origins.scopesOfCopies[meaning] = scopeOfCopies;
}

void Scope::redefineAddress(llvm::Value *host, Value meaning) {
  define(host, meaning);
  if (isAddressStep(host))
    computed[computedRoots.emplace_back(rootOf(host))].push_back({host, clock});
  // `*p` is `p[0]`, and a front end may load a first member from the record's own address.
  auto *part = dyn_cast<llvm::GetElementPtrInst>(host);
  for (auto *step = part; step && step->hasAllZeroIndices();
       step = dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand()))
    computed[computedRoots.emplace_back(rootOf(step->getPointerOperand()))].push_back(
        {.address = step->getPointerOperand(), .redefinedAt = clock, .part = part});
}

Value Scope::createVariable(llvm::Value *address, Value contents) {
  const Value slot = b.createAlloca(contents.type());
  b.createStore(contents, slot);
  redefineAddress(address, slot);
  return slot;
}

Value Scope::lookup(llvm::Value *host) const {
  return meanings.lookup(withoutIdleCasts(host)).value;
}

Value Scope::valueOf(llvm::Value *host, const Instruction &user) {
  host = withoutIdleCasts(host);
  const Meaning meaning = meanings.lookup(host);
  llvm::Type *type = host->getType();
  if (meaning.value && meaning.outlined != outlined && (!type->isSized() || type->isScalableTy()))
    terms.error(user, describe(*host, "an operand") +
                          " has a type of no fixed size, so it cannot be passed into this region");
  if (meaning.value)
    return meaning.value;
  if (auto *constant = dyn_cast<llvm::Constant>(host))
    return constantOf(*constant, user);
  const auto *definition = dyn_cast<Instruction>(host);
  if (definition && kindOf(*definition) == Kind::Value) {
    terms.error(user, describe(*host, "an operand") +
                          " is a placeholder, and no region round this use has defined it");
  } else {
    terms.error(user, describe(*host, "an operand") +
                          " is used after the end of its region; pass it out through a variable");
    if (definition)
      terms.note(*definition, "it is defined here");
  }
  return b.constant(terms.module.poison(terms.type(type)));
}

Value Scope::constantOf(llvm::Constant &constant, const Instruction &user) {
  const Module &module = terms.module;
  const Type type = terms.type(constant.getType());
  if (auto *number = dyn_cast<llvm::ConstantInt>(&constant); number && type.is(Type::Integer))
    return b.constant(module.integer(number->getValue()));
  if (auto *number = dyn_cast<llvm::ConstantFP>(&constant); number && type.is(Type::Float))
    return b.constant(module.floating(number->getValueAPF()));
  if (isa<llvm::ConstantPointerNull>(constant))
    return b.constant(module.zero(type));
  if (auto *alias = dyn_cast<llvm::GlobalAlias>(&constant); alias && !alias->isInterposable())
    return valueOf(alias->getAliasee(), user);
  if (isa<llvm::GlobalVariable>(constant) ||
      (isa<llvm::Function>(constant) && type.addressSpace() == 0)) {
    auto &object = llvm::cast<llvm::GlobalObject>(constant);
    const auto *call = dyn_cast<llvm::CallBase>(&user);
    const bool isCalled =
        call && (call->getCalledOperand()->stripPointerCastsAndAliases() == &object ||
                 kindOf(user) != Kind::None);
    return b.constant(module.address(isCalled ? terms.callee(object) : terms.symbol(object),
                                     type.addressSpace()));
  }
  if (isa<llvm::ConstantExpr, llvm::ConstantAggregate>(constant) && needsExpansion(constant))
    return expand(constant, user);
  // A pure op stands for any other constant, which the IR need not be able to spell.
  const Value standIn = b.createFreeze(b.constant(module.poison(type)));
  llvm::Constant *label = terms.origins.labels.lookup(&constant);
  setOrigin(standIn.definingOp(), Role::Constant, label ? label : &constant);
  return standIn;
}

/// Whether the constant has a part that may mean something else in a region, or in the new body.
bool Scope::needsExpansion(llvm::Constant &constant) {
  if (const auto *variable = dyn_cast<llvm::GlobalVariable>(&constant))
    return !variable->isConstant();
  if (!isa<llvm::ConstantExpr, llvm::ConstantAggregate>(constant))
    return isa<llvm::BlockAddress>(constant);
  if (const auto known = expandable.find(&constant); known != expandable.end())
    return known->second;
  const bool needs = llvm::any_of(constant.operand_values(), [&](llvm::Value *part) {
    return needsExpansion(*llvm::cast<llvm::Constant>(part));
  });
  return expandable[&constant] = needs;
}

Value Scope::expand(llvm::Constant &constant, const Instruction &user) {
  Value result;
  const auto add = [&](Instruction *step) {
    terms.origins.expansions.emplace_back(step);
    result = lift(*step, user);
    return step;
  };
  if (auto *expression = dyn_cast<llvm::ConstantExpr>(&constant))
    return add(expression->getAsInstruction()), result;
  llvm::Value *whole = llvm::PoisonValue::get(constant.getType());
  for (const auto [index, part] : llvm::enumerate(constant.operand_values())) {
    llvm::Value *lane = llvm::ConstantInt::get(constant.getContext(), llvm::APInt(32, index));
    whole = constant.getType()->isVectorTy()
                ? add(llvm::InsertElementInst::Create(whole, part, lane))
                : add(llvm::InsertValueInst::Create(whole, part, unsigned(index)));
  }
  return result;
}

bool Scope::isComputedAgain(const Computed &known, const Instruction &instruction) const {
  return isComputedAlike(known.address, &instruction, [&](const llvm::Value *variable) {
    return lastStores.lookup(variable) > known.redefinedAt;
  });
}

void Scope::checkLoop(unsigned start) {
  for (llvm::Value *root : llvm::SetVector<llvm::Value *>(llvm::from_range, computedRoots))
    for (Computed &known : computed[root])
      if (known.recognizedAt > start && !isComputedAgain(known, *known.recognized)) {
        terms.error(*known.recognized,
                    "a clause names this address, but a loop changes what it is computed from; "
                    "give the clause a pointer variable, and use that");
        known.recognizedAt = 0;
      }
}

void Scope::countStore(llvm::Value *address) {
  lastStores[address] = ++clock;
  // A member that holds a pointer is reached by other instructions each time.
  for (const Computed &known : computed.lookup(rootOf(address))) {
    llvm::Value *step = known.address;
    for (unsigned i = 0; i < longestAddress && isAddressStep(step); ++i)
      if (step = llvm::cast<Instruction>(step)->getOperand(0);
          isComputedAlike(step, address, [](const llvm::Value *) { return false; }))
        lastStores[step] = clock;
  }
}

Value Scope::firstPartAt(const Instruction &access) {
  llvm::Value *address = withoutIdleCasts(access.getOperand(isa<llvm::StoreInst>(access) ? 1 : 0));
  const auto *step = dyn_cast<Instruction>(address);
  for (Computed &known : llvm::reverse(computed[rootOf(address)])) {
    if (!known.part || known.part->getResultElementType() != llvm::getLoadStoreType(&access) ||
        !(step ? isComputedAgain(known, *step) : address == known.address))
      continue;
    known.recognized = step;
    known.recognizedAt = step ? ++clock : 0;
    return lookup(known.part);
  }
  return {};
}

/// A kernel has its own copy of a pointer in any case. Elsewhere the assignment would be lost.
void Scope::checkAssignment(const Instruction &store, Value address) {
  const Value referent = referents.lookup(address);
  if (referent && !referent.definingOp() && !referent.constant() &&
      !isTargetConstruct(referent.block().region().owner()))
    terms.error(store, "a clause names what this pointer points to, so the region cannot assign to "
                       "the pointer");
}

Value Scope::lift(Instruction &instruction, const Instruction &user) {
  if (!computedRoots.empty() && isAddressStep(&instruction) &&
      instruction.getType()->isPointerTy()) {
    for (Computed &known : computed[rootOf(&instruction)]) {
      if (known.part || !isComputedAgain(known, instruction))
        continue;
      known.recognized = &instruction;
      known.recognizedAt = ++clock;
      return define(&instruction, lookup(known.address)), lookup(known.address);
    }
  }
  if (const auto *store = dyn_cast<llvm::StoreInst>(&instruction); store && !computedRoots.empty())
    countStore(withoutIdleCasts(store->getOperand(1)));
  auto operands = llvm::map_to_vector<4>(
      liftedOperandsOf(instruction), [&](llvm::Use *operand) { return valueOf(*operand, user); });
  if (!computedRoots.empty() && isa<llvm::LoadInst, llvm::StoreInst>(instruction))
    if (const Value part = firstPartAt(instruction))
      operands.back() = part;
  if (isa<llvm::StoreInst>(instruction))
    checkAssignment(instruction, operands.back());
  if (const auto *step = dyn_cast<llvm::GetElementPtrInst>(&instruction))
    if (const auto part = firstParts.find(operands[0]);
        part != firstParts.end() &&
        !staysWithin(*step, part->second.type, terms.host.getDataLayout()))
      operands[0] = part->second.whole;
  const Op op = createMirror(b, terms, instruction, operands);
  setOrigin(op, Role::Clone, &instruction);
  if (op.result())
    define(&instruction, op.result());
  return op.result();
}

void Scope::addNote(decltype(Note::source) source) {
  Note note{source, {}};
  if (auto *marker = source.dyn_cast<Instruction *>())
    note.values.push_back(lookup(marker->getOperand(0)));
  else if (auto *variable = dyn_cast<llvm::DbgVariableRecord>(cast<llvm::DbgRecord *>(source)))
    for (llvm::Value *location : variable->location_ops())
      note.values.push_back(location ? lookup(location) : Value());
  terms.origins.notes.push_back(std::move(note));
}

void Scope::setOrigin(Op op, Role role, llvm::Value *source) {
  Origin &origin = terms.origins.ops[op];
  if (origin.noteCount == 0) {
    origin.firstNote = std::exchange(firstPendingNote, terms.origins.notes.size());
    origin.noteCount = firstPendingNote - origin.firstNote;
  }
  origin.source = source;
  origin.role = role;
  origin.isInRegion = depth != 0;
}

Type Scope::variableAt(Value address) const {
  if (const auto slot = address.definingOp().as<AllocaOp>()) {
    const std::optional<int64_t> count = slot.count() ? slot.count().integer() : 1;
    return count == 1                ? slot.type()
           : count.value_or(-1) >= 0 ? terms.module.arrayType(slot.type(), *count)
                                     : Type();
  }
  if (const Symbol name = address.symbol())
    return terms.module.lookup(name).as<GlobalOp>().type();
  return variables.lookup(address);
}

void Scope::addCopy(Value copy, Value original, Type type) {
  const Type whole = variableAt(original);
  const bool isPart = isFirstPartOf(whole, type);
  variables[copy] = isPart ? type : whole;
  if (const FirstPart outer = firstParts.lookup(original); isPart || outer.whole)
    firstParts[copy] = isPart ? FirstPart{original, terms.types.sourceOf(type)} : outer;
}

Value Scope::createSlot(const Builder &near, Type type) const {
  return builderAtStartOf(near.insertionBlock().region().entry()).createAlloca(type);
}

Builder Scope::builderAtStartOf(Block block) const {
  Builder there = b;
  block.front() ? there.setInsertionPointBefore(block.front())
                : there.setInsertionPointToEnd(block);
  return there;
}

Builder Scope::builderBefore(Op op) const {
  Builder there = b;
  there.setInsertionPointBefore(op);
  return there;
}

} // namespace davit::marks
