// The recipes and ops of <davit/Shorthand.h>, run on three threads.

#include "tests/unit/embed/Host.h"

#include <davit/Shorthand.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/Support/raw_ostream.h>

using namespace davit;
using Values = llvm::ArrayRef<Value>;

namespace {

/// Lowers and runs `i64 run(i64)`, whose result `body` builds.
int64_t run(llvm::function_ref<Value(Builder &)> body) {
  Module module;
  Builder b(module);
  FuncOperands function;
  function.name = module.symbol("run");
  function.type = module.functionType(module.integerType(64), {module.integerType(64)});
  b.createFunc(function, [&](Values) { b.createReturn(body(b)); });
  Host host;
  REQUIRE(lower(module, *reinterpret_cast<llvm::Module *>(host.module)).str() == "");
  return host.run(0);
}

/// Reduces into `start` one share that is `share`, and two that stay the identity.
int64_t reduce(Reducer reducer, bool isFloat, int start, int share) {
  return run([&](Builder &b) {
    const Type i64 = b.module().integerType(64);
    const Type type =
        isFloat ? b.module().floatType(FloatKind::Single) : b.module().integerType(16);
    const auto number = [&](int n) { return isFloat ? b.floating(type, n) : b.integer(type, n); };
    const Value variable = b.createAlloca(type);
    b.createStore(number(start), variable);
    ParallelOperands team;
    team.numThreads = b.i32(3);
    team.reductionSyms = {declareReduction(b, reducer, type)};
    team.reductionVars = {variable};
    b.createParallel(team, [&](Values own) {
      b.createMaster({}, [&](Values) { b.createStore(number(share), own[0]); });
    });
    const Value result = b.createLoad(type, variable);
    return isFloat ? b.createFPToSI(result, i64) : b.createSExt(result, i64);
  });
}

} // namespace

TEST_CASE("each reducer has its identity and its operation") {
  for (const bool isFloat : {false, true}) {
    CHECK(reduce(Reducer::Add, isFloat, 5, -7) == -2);
    CHECK(reduce(Reducer::Multiply, isFloat, 5, -7) == -35);
    CHECK(reduce(Reducer::Min, isFloat, 32767, 32766) == 32766);
    CHECK(reduce(Reducer::Min, isFloat, -1, 1) == -1);
    CHECK(reduce(Reducer::Max, isFloat, -32768, -32767) == -32767);
    CHECK(reduce(Reducer::Max, isFloat, 1, -1) == 1);
  }
  CHECK(reduce(Reducer::UnsignedMin, false, -1, -2) == -2);
  CHECK(reduce(Reducer::UnsignedMin, false, -1, 1) == 1);
  CHECK(reduce(Reducer::UnsignedMax, false, 0, 1) == 1);
  CHECK(reduce(Reducer::UnsignedMax, false, 1, -1) == -1);
  CHECK(reduce(Reducer::And, false, -4, -3) == -4);
  CHECK(reduce(Reducer::Or, false, 12, 10) == 14);
  CHECK(reduce(Reducer::Xor, false, 12, 10) == 6);
}

TEST_CASE("privates start as they should, and a counted loop leaves out its end") {
  CHECK(run([](Builder &b) {
          const Type i64 = b.module().integerType(64);
          const Value seed = b.createAlloca(i64), last = b.createAlloca(i64);
          b.createStore(b.i64(100), seed);
          WsloopOperands loop;
          loop.privateSyms = {declareFirstprivate(b, i64)};
          loop.privateVars = {seed};
          loop.lastprivateSyms = {declarePrivate(b, i64)};
          loop.lastprivateVars = {last};
          b.createParallel({}, [&](Values) {
            b.createWsloop(loop, [&](Values own) {
              createCountedLoop(b, b.i64(3), b.i64(10), [&](Value i) {
                b.createStore(b.createAdd(b.createLoad(i64, own[0]), i), own[1]);
              });
            });
          });
          return b.createLoad(i64, last);
        }) == 109);
}

TEST_CASE("a recipe is made once for each type, however long its name") {
  Module module;
  Builder b(module);
  llvm::SmallVector<Type> members(100, module.integerType(32));
  const Type first = module.structType(members);
  members.back() = module.pointerType();
  const Type second = module.structType(members);
  const Symbol recipe = declarePrivate(b, first);
  CHECK(declarePrivate(b, second) != recipe);
  CHECK(declareFirstprivate(b, first) != recipe);
  CHECK(declarePrivate(b, first) == recipe);
  CHECK(declarePrivate(b, second) == declarePrivate(b, second));
  CHECK(module.ops().size() == 3);
  CHECK(verify(module).str() == "");
}

TEST_CASE("a reduction of the wrong type is an error") {
  Module module;
  Builder b(module);
  b.setLocation("user.x", 3);
  declareReduction(b, Reducer::Xor, module.floatType(FloatKind::Double));
  declareReduction(b, Reducer::Min, module.pointerType());
  CHECK(verify(module).str() == "user.x:3: error: there is no 'xor' reduction of f64\n"
                                "user.x:3: error: there is no 'min' reduction of ptr\n");
}

TEST_CASE("a map counts whole elements, also where they are arrays") {
  Module module;
  Builder b(module);
  FuncOperands function;
  function.name = module.symbol("f");
  function.type = module.functionType({}, {module.pointerType(), module.integerType(32)});
  b.createFunc(function, [&](Values given) {
    createMap(b, MapType::To, module.arrayType(module.integerType(8), 3), given[0], given[1]);
  });
  CHECK(verify(module).str() == "");
  std::string text;
  llvm::raw_string_ostream stream(text);
  print(module, stream);
  CAPTURE(text);
  CHECK(text.find(": {[3 x i8]} type(to) bounds(") != std::string::npos);
}
