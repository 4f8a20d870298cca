// Mistakes that a front end can make with the builder, and that text cannot express.

#include "tests/unit/ir/Fixture.h"

using namespace davit;
using Arguments = llvm::ArrayRef<Value>;

// Each subcase starts with a new fixture.
#define MISUSE(message, ...)                                                                       \
  SUBCASE(#__VA_ARGS__) {                                                                          \
    __VA_ARGS__;                                                                                   \
    checkReported(message);                                                                        \
  }                                                                                                \
  static_assert(true, "a semicolon follows")

TEST_CASE_FIXTURE(Fixture, "null handles and types") {
  MISUSE("'rhs' of 'add' is missing", b.createAdd(number, {}));
  MISUSE("'lhs' of 'add' is missing", b.createAdd(b.createLoad({}, pointer), number));
  MISUSE("'type' of 'alloca' is missing", b.createAlloca(Type()));
  MISUSE("a type is missing", b.createAlloca(m.structType({i32, {}})));
  MISUSE("a type is missing", b.createStore(b.constant(m.zero({})), pointer));
  MISUSE("a type is missing", b.createBlock({Type()}));
  MISUSE("'name' of 'global' is missing", b.createGlobal({}));
  MISUSE("'destination' of 'br' is missing", b.createBr(Successor()));
  MISUSE("argument 0 of the block has type i32, not void",
         b.createBr({b.createBlock({i32}), {{}}}));
  MISUSE("an element of 'indices' of 'gep' is missing", b.createGep(i32, pointer, {Value()}));
  MISUSE("'omp.parallel' needs its 'body' region", b.createParallel({}));
  MISUSE("an integer constant cannot have type void", b.integer({}, 1));
  MISUSE("a floating-point constant cannot have type i32", b.floating(i32, 1));
  MISUSE("'omp.barrier' was built outside any region", b.setInsertionPointToEnd({}),
         b.createBarrier());
  MISUSE("a block was built outside any region", b.appendBlock({}));
  MISUSE("only a block of the module that is not an entry", b.moveToEnd({}));
  MISUSE("only a block of the module can be given an argument", b.insertArgument({}, 0, i32));
  MISUSE("there is no such argument to erase", b.eraseArgument({}, 0));
  MISUSE("only an op of the module can be updated", b.update({}, OpState(OpCode::Add)));
  MISUSE("only an op of the module can have its operands", b.replaceOperands({}, std::identity()));
  MISUSE("only an op that stands in a block", b.erase({}));
  MISUSE("an op can only be moved within its top-level op", b.move({}));
}

TEST_CASE_FIXTURE(Fixture, "things of another module") {
  Fixture other;
  const char *given = "the builder was given a name, type or constant of another module";
  MISUSE("'lhs' refers to a value of another module", b.createAdd(other.number, number));
  MISUSE("'destination' refers to a block of another module", b.createBr({other.entry}));
  MISUSE("'type' was given the wrong kind of thing, or one of another", b.createAlloca(other.i32));
  MISUSE("a type, constant or attribute was made of another", m.arrayType(other.i32, 2));
  MISUSE("a type, constant or attribute was made of another", m.address(other.m.symbol("f")));
  MISUSE("a type alias was made of another module's", m.addTypeAlias(m.name("t"), other.i32));
  MISUSE(given, b.constant(other.m.zero(other.i32)));
  MISUSE(given, b.createBlock({other.i32}));
  MISUSE(given, b.setName(number, other.m.name("x")));
  MISUSE(given, b.setLocation(Location{other.m.name("a.c"), 1, 1}), b.createBarrier());
  MISUSE("'omp.barrier' was built in a block of another module",
         b.setInsertionPointToEnd(other.entry), b.createBarrier());
  MISUSE("'type' was given the wrong kind of thing", const Type gone = Module().integerType(7);
         b.createAlloca(gone));
  CHECK_EQ(other.finish(), "");
}

TEST_CASE_FIXTURE(Fixture, "values out of place") {
  Value inner;
  const auto define = [&](Arguments) { inner = b.createAdd(number, number); };
  const auto use = [&](Arguments) { b.createAdd(number, number); };
  const auto leave = [&](Arguments) { b.createBr({entry}); };
  const auto swallow = [&](Arguments) { b.move(entry.back()); };
  FuncOperands second;
  second.name = m.symbol("g");
  second.type = m.functionType({}, {});
  MISUSE("an operand is used outside the region that defines it", b.createMaster({}, define),
         b.createAdd(inner, inner));
  MISUSE("'lhs' refers to a value of another top-level op", b.createFunc(second, use));
  MISUSE("an operand has lost its definition", define({}), b.createAdd(inner, inner),
         b.erase(inner.definingOp()));
  MISUSE("a branch cannot leave its region", b.createMaster({}, leave));
  MISUSE("an op cannot be moved into itself", b.createMaster({}, swallow));
  MISUSE("the 'body' region of 'func' must have 2 argument(s), not 1", b.eraseArgument(entry, 1));
  MISUSE("the result of 'add' must have type i32, not ptr", define({}),
         b.setType(inner, pointer.type()));
  MISUSE("'omp.barrier' was given too many regions", b.create(OpState(OpCode::Barrier), {use}));
}

TEST_CASE_FIXTURE(Fixture, "fields that do not fit") {
  WsloopOperands loop;
  OpState state(OpCode::Alloca);
  GlobalOperands global;
  global.name = m.symbol("g");
  global.type = m.arrayType(i32, 1);
  CallOperands call;
  call.callee = b.address("f");
  call.arguments = {number, pointer};
  MISUSE("'privateSyms' of 'private' has 0 elements for 1 rows", loop.privateVars = {pointer},
         b.createWsloop(loop));
  MISUSE("'schedule' of 'schedule' is missing", loop.chunk = number, b.createWsloop(loop));
  MISUSE("'ordered' of 'ordered' is missing", loop.orderedLoops = 1, b.createWsloop(loop));
  MISUSE("'orderedLoops' of 'ordered' must be positive", loop.orderedLoops = -1,
         b.createWsloop(loop));
  MISUSE("'schedule' of 'schedule' has an unknown value", loop.schedule = ScheduleKind(99),
         b.createWsloop(loop));
  MISUSE("a nest has from 1 to 64 loops", b.createLoopNest({}, [](Arguments) {}));
  MISUSE("'type' was given the wrong kind of thing", state.add(0, 32), b.create(state));
  MISUSE("'type' was given the wrong kind of thing", state.add(0, m.name("i32")), b.create(state));
  MISUSE("'type' was given the wrong kind of thing", state.add(0, number), b.create(state));
  MISUSE("'count' was given the wrong kind of thing", state.add(1, 4), b.create(state));
  MISUSE("'alloca' has no field number 9", state.add(9, 1), b.create(state));
  MISUSE("an integer type has from 1 to 4096 bits", b.createAlloca(m.integerType(0)));
  MISUSE("an address space is at most", b.createAlloca(m.pointerType(1 << 24)));
  MISUSE("a constant of type [1 x i32] cannot have 0 elements",
         global.value = m.aggregate(global.type, {}), b.createGlobal(global));
  MISUSE("element 0 of this constant must have type i32, not void",
         global.value = m.aggregate(global.type, {Constant()}), b.createGlobal(global));
  MISUSE("the attribute 'a' has more than one argument",
         call.attributes = m.attributes({{m.name("a"), 1, i32}}), b.createCall(call));
  MISUSE("there are attributes for more parameters", FuncOperands fields = function.operands();
         fields.parameterAttributes.assign(3, m.attributes({{m.name("noundef")}}));
         b.update(function, fields.state()));
  MISUSE("the module is incomplete, since this file has errors",
         CHECK(parse(m, "func @g() { ? }", "a.dvt").failed()));
}

TEST_CASE_FIXTURE(Fixture, "nesting past the limits") {
  constexpr int depth = 100000;
  Type type = i32;
  Constant constant = m.zero(i32);
  MISUSE("types and constants nest at most 256 deep",
         for (int i = 0; i < depth; ++i) constant =
             m.aggregate(type = m.structType({type}), {constant});
         b.createStore(b.constant(constant), pointer));
  MISUSE("regions nest at most 256 deep", for (int i = 0; i < depth; ++i) b.setInsertionPointToEnd(
                                              b.appendBlock(b.createMaster({}).body())));
}
