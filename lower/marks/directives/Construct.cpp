#include "lower/marks/directives/Construct.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace davit::marks {
namespace {

struct DirectiveRow {
  StringLiteral name;
  Leaf leaves;
};

struct ClauseRow {
  StringLiteral name;
  ClauseKind kind;
  StringLiteral word;
  /// The clause goes to each leaf in `on`, or if the directive has none of those, in `otherwise`.
  Leaf on, otherwise = Leaf::None;
};

namespace table {
using enum Leaf;
using Kind = ClauseKind;

constexpr DirectiveRow directives[] = {
    {"PARALLEL", Parallel},
    {"LOOP", Loop},
    {"PARALLEL.LOOP", Parallel | Loop},
    {"SINGLE", Single},
    {"CRITICAL", Critical},
    {"ORDERED", Ordered},
    {"BARRIER", Barrier},
    {"TASK", Task},
    {"TASKWAIT", Taskwait},
    {"TEAMS", Teams},
    {"DISTRIBUTE", Distribute},
    {"DISTRIBUTE.PARALLEL.LOOP", Distribute | Parallel | Loop},
    {"TEAMS.DISTRIBUTE", Teams | Distribute},
    {"TEAMS.DISTRIBUTE.PARALLEL.LOOP", Teams | Distribute | Parallel | Loop},
    {"TARGET", Target},
    {"TARGET.TEAMS", Target | Teams},
    {"TARGET.TEAMS.DISTRIBUTE", Target | Teams | Distribute},
    {"TARGET.TEAMS.DISTRIBUTE.PARALLEL.LOOP", Target | Teams | Distribute | Parallel | Loop},
    {"TARGET.DATA", TargetData},
    {"TARGET.ENTER.DATA", EnterData},
    {"TARGET.EXIT.DATA", ExitData},
    {"TARGET.UPDATE", Update},
};

constexpr Leaf ownData = Target | Teams | Parallel | Single | Task;
constexpr Leaf transfers = EnterData | ExitData | Update;
constexpr Leaf offloads = Target | TargetData | transfers;
constexpr Leaf deferred = Target | Task | Taskwait | transfers;

// Each `MAP` may go on with `.STRUCT`.
constexpr ClauseRow clauses[] = {
    {"SHARED", Kind::Shared, "", ownData | Loops},
    {"PRIVATE", Kind::Private, "", ownData | Loops},
    {"FIRSTPRIVATE", Kind::Firstprivate, "firstprivate", ownData, Loops},
    {"LASTPRIVATE", Kind::Lastprivate, "private", Loop, Distribute},
    {"REDUCTION.ADD", Kind::Reduction, "add", Teams | Loop, Parallel},
    {"REDUCTION.SUB", Kind::Reduction, "add", Teams | Loop, Parallel},
    {"REDUCTION.MUL", Kind::Reduction, "multiply", Teams | Loop, Parallel},
    {"LINEAR", Kind::Linear, "", Loop},
    {"COPYIN", Kind::Copyin, "private", Parallel},
    {"COPYPRIVATE", Kind::Copyprivate, "private", Single},
    {"NORMALIZED.IV", Kind::Index, "", Loops},
    {"NORMALIZED.LB", Kind::LowerBound, "", Loops},
    {"NORMALIZED.UB", Kind::UpperBound, "", Loops},
    // Only the body reads the start, to compute the source language's index.
    {"NORMALIZED.START", Kind::Shared, "", Loops},
    {"SCHEDULE.STATIC", Kind::Schedule, "static", Loop},
    {"SCHEDULE.DYNAMIC", Kind::Schedule, "dynamic", Loop},
    {"SCHEDULE.GUIDED", Kind::Schedule, "guided", Loop},
    {"SCHEDULE.RUNTIME", Kind::Schedule, "runtime", Loop},
    {"ORDERED", Kind::Ordered, "ordered", Loop},
    {"NOWAIT", Kind::Nowait, "nowait", Target, Loop | Single | Taskwait | transfers},
    {"IF", Kind::If, "if", offloads | Teams | Parallel | Task},
    {"NUM_THREADS", Kind::NumThreads, "num_threads", Parallel},
    {"NUM_TEAMS", Kind::NumTeams, "num_teams", Teams, Target},
    {"THREAD_LIMIT", Kind::ThreadLimit, "thread_limit", Teams, Target},
    {"DEVICE", Kind::Device, "device", offloads},
    {"DEPEND.IN", Kind::Depend, "in", deferred},
    {"DEPEND.OUT", Kind::Depend, "out", deferred},
    {"DEPEND.INOUT", Kind::Depend, "inout", deferred},
    {"MAP.TO", Kind::Map, "to", offloads},
    {"MAP.FROM", Kind::Map, "from", offloads},
    {"MAP.TOFROM", Kind::Map, "to, from", offloads},
    {"MAP.ALLOC", Kind::Map, "", Target | TargetData | EnterData},
    {"MAP.RELEASE", Kind::Map, "", ExitData},
    {"MAP.DELETE", Kind::Map, "delete", ExitData},
};
} // namespace table

template <typename Row, size_t Size> const Row *findRow(const Row (&rows)[Size], StringRef name) {
  const Row *row = find_if(rows, [&](const Row &each) { return each.name == name; });
  return row == std::end(rows) ? nullptr : row;
}

/// The type of an `alloca` or a global, or null.
Type *declaredType(const Value *address) {
  if (auto *global = dyn_cast<GlobalVariable>(address))
    return global->getValueType();
  auto *slot = dyn_cast<AllocaInst>(address);
  auto *count = slot ? dyn_cast<ConstantInt>(slot->getArraySize()) : nullptr;
  if (!count)
    return nullptr;
  return count->isOne() ? slot->getAllocatedType()
                        : ArrayType::get(slot->getAllocatedType(), count->getLimitedValue());
}

bool takesAddress(ClauseKind kind) { return kind <= ClauseKind::Depend; }
bool needsType(ClauseKind kind) { return kind < ClauseKind::Shared; }

/// Sorts a bundle's operands into the clause: an address, `poison`s that give types, and numbers.
bool readOperands(Clause &clause, ArrayRef<Use> operands) {
  auto takeType = [&]() -> Type * {
    bool found = !operands.empty() && isa<PoisonValue>(operands.front());
    return found ? operands.consume_front()->getType() : nullptr;
  };
  if (!operands.empty() && operands.front()->getType()->isPointerTy()) {
    clause.address = operands.consume_front();
    Type *first = takeType(), *second = takeType(), *declared = declaredType(clause.address);
    if (clause.kind == ClauseKind::MapPointee && !second)
      std::swap(first, second);
    clause.type = first ? first : declared;
    clause.element = second;
  }
  append_range(clause.numbers, operands);
  return all_of(operands, [](const Use &number) { return number->getType()->isIntegerTy(); });
}

bool hasRightOperands(const Clause &clause) {
  size_t count = clause.numbers.size();
  if (clause.element && clause.kind != ClauseKind::MapPointee)
    return false;
  if (clause.kind == ClauseKind::NumTeams || clause.kind == ClauseKind::ThreadLimit)
    return clause.address ? count == 0 && clause.type && clause.type->isIntegerTy() : count == 1;
  if (takesAddress(clause.kind) != (clause.address != nullptr))
    return false;
  switch (clause.kind) {
  case ClauseKind::MapPointee: // the field, and then a range or some ranges with strides
    return count == 3 || (count > 3 && count % 3 == 1);
  case ClauseKind::Ordered:
    return count == 0 || (count == 1 && clause.numbers[0] ==
                                            Constant::getNullValue(clause.numbers[0]->getType()));
  case ClauseKind::Linear:
  case ClauseKind::Schedule:
    return count <= 1;
  case ClauseKind::If:
  case ClauseKind::NumThreads:
  case ClauseKind::Device:
    return count == 1;
  default:
    return count == 0;
  }
}

Error checkTypes(const Clause &clause) {
  auto refuse = [&](const Twine &why) { return createStringError("'" + clause.tag + "' " + why); };
  if (!needsType(clause.kind))
    return Error::success();
  if (!clause.type || !clause.type->isSized())
    return refuse("needs the type of its variable; add a 'poison' of it after the address");
  if (is_contained({ClauseKind::Index, ClauseKind::LowerBound, ClauseKind::UpperBound},
                   clause.kind) &&
      !clause.type->isIntegerTy())
    return refuse("must name an integer variable");
  if (clause.kind != ClauseKind::MapPointee)
    return Error::success();
  auto *record = dyn_cast<StructType>(clause.type);
  auto *field = dyn_cast<ConstantInt>(clause.numbers.front());
  if (!record || !field || field->getValue().uge(record->getNumElements()) ||
      !record->getElementType(field->getZExtValue())->isPointerTy())
    return refuse("must name a record's field that is a pointer");
  if (!clause.element)
    return refuse("needs the type of its elements; add a 'poison' of it before the field");
  return Error::success();
}

Expected<Clause> readClause(const OperandBundleUse &bundle, const Construct &construct) {
  StringRef tag = bundle.getTagName(), name = tag;
  bool isClause = name.consume_front("QUAL.OMP.");
  bool mapsPointee = name.starts_with("MAP.") && name.consume_back(".STRUCT");
  const ClauseRow *row = isClause ? findRow(table::clauses, name) : nullptr;
  if (!row)
    return createStringError("the bundle '" + tag + "' is not a clause that Davit knows");
  Clause clause{mapsPointee ? ClauseKind::MapPointee : row->kind, tag, row->word,
                construct.leaves & (construct.has(row->on) ? row->on : row->otherwise)};
  if (clause.leaves == Leaf::None)
    return createStringError("'" + tag + "' is not allowed on the directive '" + construct.tag +
                             "'");
  if (!readOperands(clause, bundle.Inputs) || !hasRightOperands(clause))
    return createStringError("the bundle '" + tag + "' has the wrong operands");
  if (Error error = checkTypes(clause))
    return error;
  return clause;
}

/// What becomes of two clauses that name one variable. `a` has the earlier kind.
enum class Meeting : uint8_t { Both, First, Second, Conflict };

Meeting meet(const Clause &a, const Clause &b) {
  using enum ClauseKind;
  if (a.tag == b.tag && a.numbers == b.numbers)
    return Meeting::First;
  if (a.kind == Private && b.kind == Copyprivate)
    return Meeting::Conflict;
  if ((a.kind == Private && b.kind < Map) || (a.kind == Map && b.kind == MapPointee) ||
      (a.kind == Firstprivate && b.kind == Lastprivate))
    return Meeting::Second;
  bool copiesOut = a.kind == Lastprivate || a.kind == Reduction || a.kind == Linear;
  return copiesOut && b.kind == Map ? Meeting::Both : Meeting::Conflict;
}

/// Removes the clauses that others overrule.
Error reconcile(Construct &construct) {
  SmallVector<Clause *> sorted(make_pointer_range(construct.clauses));
  sort(sorted, [](const Clause *a, const Clause *b) {
    return std::pair(a->kind, a) < std::pair(b->kind, b);
  });
  DenseMap<Value *, SmallVector<Clause *, 1>> byVariable;
  for (auto [index, clause] : enumerate(sorted)) {
    bool isUnique = !takesAddress(clause->kind) ||
                    (clause->kind >= ClauseKind::Index && clause->kind <= ClauseKind::UpperBound);
    if (isUnique && index > 0 && sorted[index - 1]->kind == clause->kind)
      return createStringError("the clause '" + clause->tag + "' repeats an earlier bundle");
    if (clause->kind > ClauseKind::MapPointee)
      continue;
    SmallVector<Clause *, 1> &earlier = byVariable[clause->address];
    for (Clause *other : earlier) {
      Meeting meeting = meet(*other, *clause);
      if (meeting == Meeting::Conflict)
        return createStringError("one variable cannot be in the bundles '" + other->tag +
                                 "' and '" + clause->tag + "'");
      if (other->kind == ClauseKind::Firstprivate && clause->kind == ClauseKind::Lastprivate)
        clause->word = other->word;
      if (meeting != Meeting::Both)
        (meeting == Meeting::First ? clause : other)->leaves = Leaf::None;
    }
    earlier.push_back(clause);
    erase_if(earlier, [](const Clause *each) { return each->leaves == Leaf::None; });
  }
  erase_if(construct.clauses, [](const Clause &each) { return each.leaves == Leaf::None; });
  return Error::success();
}

} // namespace

Clause *Construct::find(ClauseKind kind) {
  Clause *found = find_if(clauses, [&](const Clause &clause) { return clause.kind == kind; });
  return found == clauses.end() ? nullptr : found;
}

Expected<Construct> readConstruct(const CallBase &entry, const CallBase &exit) {
  // The operands of the directive's own bundle only identify the region for the front end.
  StringRef tag = entry.hasOperandBundles() ? entry.getOperandBundleAt(0).getTagName() : "";
  StringRef name = tag;
  const DirectiveRow *row =
      name.consume_front("DIR.OMP.") ? findRow(table::directives, name) : nullptr;
  if (!row)
    return createStringError("the first bundle, '" + tag + "', is no directive that Davit knows");
  std::string end = ("DIR.OMP.END." + name).str();
  if (exit.getNumOperandBundles() != 1 || exit.getOperandBundleAt(0).getTagName() != end)
    return createStringError("the region's exit must have just the bundle '" + end + "'");

  Construct construct{tag, row->leaves};
  for (unsigned index = 1; index < entry.getNumOperandBundles(); ++index) {
    Expected<Clause> clause = readClause(entry.getOperandBundleAt(index), construct);
    if (!clause)
      return clause.takeError();
    construct.clauses.push_back(std::move(*clause));
  }
  if (Error error = reconcile(construct))
    return error;
  for (ClauseKind kind : {ClauseKind::Index, ClauseKind::LowerBound, ClauseKind::UpperBound})
    if (construct.has(Leaf::Loops) && !construct.find(kind))
      return createStringError("a loop needs the bundles 'NORMALIZED.IV', '.LB' and '.UB'");
  return construct;
}

} // namespace davit::marks
