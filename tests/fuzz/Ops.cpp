// Grows programs from the op tables, so that new ops and clauses are fuzzed with no change here.
// It keeps to the type rules and leaves the rest to luck: a change that does not verify is
// thrown away and another is tried.

#include "ir/TypeRules.h"
#include "tests/fuzz/Fuzz.h"

#include <davit/Builder.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/raw_ostream.h>

namespace davit::fuzz {
namespace {

using detail::Word;

constexpr int64_t integers[] = {0,  1,   1,  2,  2,         3,         4,        8,
                                16, 100, -1, -3, INT32_MAX, INT64_MAX, INT64_MIN};
constexpr const char *strings[] = {"a",
                                   "b",
                                   "",
                                   "llvm.sqrt",
                                   "llvm.smax",
                                   "llvm.memcpy",
                                   "llvm.trap",
                                   "llvm.stacksave",
                                   "llvm.stackrestore",
                                   "llvm.lifetime.start",
                                   "llvm.va_start"};
/// Names that mean something to LLVM, to a runtime or to the lowering.
constexpr const char *takenNames[] = {"main",
                                      "malloc",
                                      "free",
                                      "llvm.used",
                                      "llvm.global_ctors",
                                      "llvm.compiler.used",
                                      "llvm.umin.i64",
                                      "__kmpc_barrier",
                                      "__kmpc_fork_call",
                                      "__kmpc_global_thread_num",
                                      "__kmpc_critical",
                                      "__kmpc_omp_task_alloc",
                                      "__davit_push_team_frame",
                                      "__tgt_target_kernel",
                                      "__davit_start_region",
                                      "omp_get_thread_num",
                                      ".gomp_critical_user_a.var",
                                      "MPI_Send",
                                      "ompi_mpi_comm_world"};
constexpr const char *attributeNames[] = {"noalias",      "align",        "byval",
                                          "sret",         "zeroext",      "noinline",
                                          "alwaysinline", "unroll.count", "memory"};

/// The values that an op may use, as far as its enclosing blocks show.
llvm::SmallVector<Value> valuesBefore(Op op) {
  llvm::SmallVector<Value> values;
  for (; op.block(); op = op.parent()) {
    for (Op earlier = op.previous(); earlier; earlier = earlier.previous())
      if (earlier.result())
        values.push_back(earlier.result());
    llvm::append_range(values, op.block().arguments());
    if (op.parent().has(Trait::Isolated))
      break;
  }
  return values;
}

class Mutator {
public:
  Mutator(Module &target, Random &dice) : module(target), builder(target), random(dice) {}
  void mutate();

private:
  template <typename Test> const OpInfo &pickOp(Test test);
  Op create(const OpInfo &info, Op before);
  void fillFields(Op op, unsigned first, unsigned count, bool inClause);
  void fillRegion(Op op, unsigned index);
  void addClause(Op op);
  void wrap(Op first);
  void split(Op op);
  Word makeWord(const FieldInfo &field, Op op);
  Symbol makeSymbol(const FieldInfo &field);
  Type makeInteger();
  Type makeType();
  Constant makeConstant(Type type);
  Value makeValue(Type type, Op user);
  Value makeOperand(Op op, unsigned field, size_t row);

  Module &module;
  Builder builder;
  Random &random;
  unsigned depth = 0; // of the ops that are made for the sake of others
};

template <typename Test> const OpInfo &Mutator::pickOp(Test test) {
  for (int attempt = 0; attempt < 5000; ++attempt)
    if (const OpInfo &info = allOps()[random.below(allOps().size())]; test(info))
      return info;
  return opInfo(OpCode::Alloca);
}

Type Mutator::makeInteger() {
  return module.integerType(random.pick(std::array{32, 32, 32, 64, 64, 64, 1, 8, 16, 37, 128}));
}

Type Mutator::makeType() {
  switch (random.below(12)) {
  case 0:
  case 1:
    return module.floatType(FloatKind(random.below(6)));
  case 2:
    return module.pointerType(random.oneIn(8) ? 3 : 0);
  case 3:
    return module.arrayType(makeType(), random.below(4));
  case 4:
    return module.vectorType(makeType().scalar(), 1 + random.below(4));
  case 5:
    return random.oneIn(6) ? module.structType({})
                           : module.structType({makeType(), makeType()}, random.oneIn(5));
  default:
    return makeInteger();
  }
}

Constant Mutator::makeConstant(Type type) {
  if (random.oneIn(20))
    return random.oneIn(2) ? module.undef(type) : module.poison(type);
  if (type.is(Type::Integer))
    return builder.integer(type, random.pick(integers)).constant();
  if (type.is(Type::Float))
    return builder.floating(type, double(random.pick(integers))).constant();
  const Op target = random.pick(module.ops());
  if (type.is(Type::Pointer) && (target.is<GlobalOp>() || target.is<FuncOp>()))
    return module.address(target.symbol());
  return module.zero(type);
}

Value Mutator::makeValue(Type type, Op user) {
  llvm::SmallVector<Value> values = valuesBefore(user);
  llvm::erase_if(values, [&](Value value) { return value.type() != type; });
  if (!values.empty() && !random.oneIn(4))
    return random.pick(values);
  while (user.parent().has(Trait::LoopWrapper))
    user = user.parent();
  builder.setInsertionPointBefore(user);
  if (type == module.pointerType() && !random.oneIn(4))
    return builder.createAlloca(makeType());
  const auto gives = [&](const OpInfo &info) {
    return llvm::StringRef(info.result.opaque) == type.opaqueName();
  };
  if (type.is(Type::Opaque) && depth < 3)
    return create(pickOp(gives), user).result();
  const Value constant = builder.constant(makeConstant(type));
  return random.oneIn(3) ? builder.createFreeze(constant) : constant;
}

Value Mutator::makeOperand(Op op, unsigned field, size_t row) {
  const TypeRule::Kind rule = op.info().fields[field].type.kind;
  Type type = expectedOperandType(op, field, row);
  if (!type)
    type = rule == TypeRule::AnyInt || rule == TypeRule::Row ? makeInteger() : makeType();
  return makeValue(type, op);
}

Symbol Mutator::makeSymbol(const FieldInfo &field) {
  if (field.detail.empty())
    return module.symbol(random.oneIn(3) ? random.pick(takenNames)
                                         : "s" + std::to_string(random.below(1000)));
  const llvm::StringRef kind = random.pick(llvm::to_vector(llvm::split(field.detail, ' ')));
  llvm::SmallVector<Op> fitting(module.ops());
  llvm::erase_if(fitting, [&](Op op) { return op.mnemonic() != kind; });
  if (!fitting.empty() && !random.oneIn(4))
    return random.pick(fitting).symbol();
  return depth < 3 ? create(*findOp(kind), {}).symbol() : Symbol();
}

Word Mutator::makeWord(const FieldInfo &field, Op op) {
  switch (field.storage) {
  case Storage::Flag:
    return 1;
  case Storage::Integer:
    return random.pick(integers);
  case Storage::Positive:
    return Word(1) << random.below(random.oneIn(8) ? 63 : 4);
  case Storage::Enum:
    return random.below(field.cases.size());
  case Storage::Bits:
    return random.below(4) | (Word(1) << random.below(field.cases.size()));
  case Storage::String:
    return module.name(random.pick(strings)).word();
  case Storage::Symbol:
    return makeSymbol(field).word();
  case Storage::Signature:
    return module
        .functionType(random.oneIn(2) ? makeType() : Type(), {module.pointerType(), makeType()})
        .word();
  case Storage::Type:
    return makeType().word();
  case Storage::Constant:
    return makeConstant(typeVariable(op)).word();
  case Storage::Attributes: {
    Attribute attribute{module.name(random.pick(attributeNames))};
    if (random.oneIn(3))
      attribute.number = random.pick(integers);
    else if (random.oneIn(3))
      attribute.type = makeType();
    return module.attributes({attribute}).word();
  }
  case Storage::Path:
    return module.path({int64_t(random.below(2))}).word();
  default:
    return 0;
  }
}

// One field at a time, since the type rules read those before.
void Mutator::fillFields(Op op, unsigned first, unsigned count, bool inClause) {
  const size_t rows = 1 + random.below(2);
  for (unsigned number = first; number < first + count; ++number) {
    const FieldInfo &field = op.info().fields[number];
    const bool wanted = field.isList
                            ? field.storage != Storage::Attributes && field.storage != Storage::Flag
                            : field.required || (inClause && number == first);
    if (!wanted && !random.oneIn(3))
      continue;
    OpState state(op);
    for (size_t row = 0; row < (field.isList ? rows : 1); ++row) {
      if (field.storage == Storage::Operand)
        state.add(number, makeOperand(op, number, row));
      else
        state.add(number, makeWord(field, op));
    }
    builder.update(op, state);
  }
}

void Mutator::fillRegion(Op op, unsigned index) {
  const Region region = op.region(index);
  builder.setInsertionPointToEnd(builder.appendBlock(region, regionArgumentTypes(op, index)));
  const Op exit = builder.create(OpState(op.is<FuncOp>() ? OpCode::Return : OpCode::Yield));
  if (yieldedType(region))
    fillFields(exit, 0, 1, /*inClause=*/true);
  const auto isWrapper = [](const OpInfo &info) { return info.has(Trait::LoopWrapper); };
  if (op.has(Trait::LoopWrapper))
    create(random.oneIn(4) ? pickOp(isWrapper) : opInfo(OpCode::LoopNest), exit);
  else if (op.is<SectionsOp>() || op.is<DeclareMapperOp>())
    create(opInfo(op.is<SectionsOp>() ? OpCode::Section : OpCode::DeclareMapperInfo), exit);
}

Op Mutator::create(const OpInfo &info, Op before) {
  const llvm::SaveAndRestore inside(depth, depth + 1);
  builder.setInsertionPointBefore(before);
  const Op op = builder.create(OpState(info.code));
  fillFields(op, 0, info.clauses.empty() ? info.fields.size() : info.clauses[0].firstField, false);
  builder.setType(op.result(), inferResultType(op));
  for (size_t i = random.below(4); i != 0; --i)
    addClause(op);
  for (unsigned i = 0; i < op.regionCount(); ++i)
    if (!info.regions[i].optional || (!op.is<GlobalOp>() && !random.oneIn(3)))
      fillRegion(op, i);
  return op;
}

void Mutator::addClause(Op op) {
  if (!op || op.info().clauses.empty())
    return;
  const ClauseInfo clause = random.pick(op.info().clauses);
  if (op.isPresent(clause))
    return;
  fillFields(op, clause.firstField, clause.fieldCount, /*inClause=*/true);
  const Block entry = op.regionCount() ? op.region(0).entry() : Block();
  if (!entry)
    return;
  size_t place = 0;
  for (unsigned field = 0; field < clause.firstField; ++field)
    if (op.info().fields[field].binds.kind != TypeRule::None)
      place += op.boundArguments(field).size();
  for (const auto types = regionArgumentTypes(op, 0); entry.arguments().size() < types.size();
       ++place)
    builder.insertArgument(entry, place, types[place]);
}

/// Moves some ops into a new construct.
void Mutator::wrap(Op first) {
  const auto holdsCode = [](const OpInfo &info) {
    return !info.regions.empty() && !info.has(Trait::TopLevel);
  };
  Op innermost;
  create(pickOp(holdsCode), first).walk([&](Op op) {
    innermost = op.has(Trait::Terminator) && !innermost ? op : innermost;
  });
  builder.setInsertionPointBefore(innermost);
  for (size_t count = 1 + random.below(4); count != 0 && !first.has(Trait::Terminator); --count)
    builder.move(std::exchange(first, first.next()));
}

/// Puts a branch before the op, whose other way is a detour, a dead end or an endless loop.
void Mutator::split(Op op) {
  const Block head = op.block();
  const Value condition = makeValue(module.integerType(1), op);
  const Block side = builder.appendBlock(head.region()), rest = builder.appendBlock(head.region());
  builder.setInsertionPointToEnd(rest);
  while (op)
    builder.move(std::exchange(op, op.next()));
  builder.setInsertionPointToEnd(side);
  if (random.oneIn(4))
    builder.createUnreachable();
  else
    builder.createBr({random.oneIn(4) ? side : rest});
  builder.setInsertionPointToEnd(head);
  if (random.oneIn(8))
    builder.createBr({side});
  else
    builder.createCondBr(condition, {rest}, {side});
}

void Mutator::mutate() {
  // Functions get most of the changes, since anything else is lowered only if they use it.
  const bool anywhere = random.oneIn(5);
  llvm::SmallVector<Op> ops;
  for (const Op topLevel : module.ops())
    if (anywhere || topLevel.is<FuncOp>())
      topLevel.walk([&](Op op) { ops.push_back(op); });
  const Op op = ops.empty() ? Op() : random.pick(ops);
  if (op && random.oneIn(4))
    return addClause(op.info().clauses.empty() ? op.parent() : op);
  if (!op.block()) {
    if (op && !random.oneIn(4))
      return mutate();
    create(op ? pickOp([](const OpInfo &info) { return info.has(Trait::TopLevel); })
              : opInfo(OpCode::Func),
           {});
    return;
  }
  const bool dialect = !random.oneIn(3);
  const auto fits = [&](const OpInfo &info) {
    return !info.has(Trait::TopLevel) && !info.has(Trait::Terminator) &&
           llvm::StringRef(info.name).contains('.') == dialect;
  };
  switch (random.below(10)) {
  case 0:
    return builder.erase(op);
  case 1:
    return builder.replaceOperands(
        op, [&](Value old) { return random.oneIn(2) ? makeValue(old.type(), op) : old; });
  case 2:
    builder.setInsertionPointBefore(random.pick(ops));
    return builder.move(op);
  case 3:
    return split(op);
  case 4:
  case 5:
    return wrap(op);
  default:
    create(pickOp(fits), op);
  }
}

} // namespace

std::string mutateOps(llvm::StringRef text, Random &random) {
  std::string changed;
  for (int attempt = 0; attempt < 12 && changed.empty(); ++attempt) {
    Module module;
    if (parse(module, text, "").failed() || (attempt == 0 && verify(module).failed()))
      break;
    Mutator(module, random).mutate();
    if (llvm::raw_string_ostream os(changed); !verify(module).failed() || random.oneIn(40))
      print(module, os);
  }
  return changed;
}

} // namespace davit::fuzz
