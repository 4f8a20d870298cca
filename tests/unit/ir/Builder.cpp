// Building, reading and changing IR.

#include "ir/PassRunner.h"
#include "ir/Storage.h"
#include "tests/unit/ir/Fixture.h"

using namespace davit;
using Arguments = llvm::ArrayRef<Value>;

TEST_CASE_FIXTURE(Fixture, "operand structs and bodies") {
  PrivateOperands recipe;
  recipe.name = m.symbol("own");
  recipe.type = i32;
  b.createPrivate(recipe);

  ParallelOperands operands;
  operands.numThreads = b.i32(4);
  operands.privateSyms = {recipe.name};
  operands.privateVars = {pointer};
  b.setLocation("a.c", 7, 3);
  const ParallelOp parallel = b.createParallel(operands, [&](Arguments own) {
    b.setLocation("a.c", 8);
    b.createStore(b.createAdd(number, b.i32(1)), own[0]);
  });

  CHECK_EQ(b.location().line, 7);
  CHECK_EQ(parallel.location().column, 3);
  CHECK(parallel.parent() == function);
  CHECK(parallel.numThreads().integer() == 4);
  CHECK(PrivateClause(parallel).privateVarsArguments()[0] ==
        parallel.body().entry().arguments()[0]);
  CHECK_FALSE(ReductionClause(parallel));
  CHECK_FALSE(ScheduleClause(parallel).chunk());
  CHECK(parallel.operands().privateVars == operands.privateVars);
  CHECK_EQ(finish(), "");
  CHECK_EQ(printed(m), R"(davit 1

func @f(%0: i32, %1: ptr) {
  omp.parallel num_threads(i32 4) private(@own %1 -> %2) {
    %3 = add %0, 1
    store %3, %2
  }
}

omp.private @own : i32
)");
}

TEST_CASE_FIXTURE(Fixture, "changing ops") {
  const Value sum = b.createAdd(number, number), product = b.createMul(number, number);
  const Op store = b.createStore(sum, pointer);
  b.replaceOperands(store, [&](Value value) { return value == sum ? product : value; });
  b.erase(sum.definingOp());
  StoreOperands fields = store.as<StoreOp>().operands();
  fields.isVolatile = true;
  b.update(store, fields.state());
  const Op barrier = b.createBarrier();
  b.setInsertionPointBefore(store);
  b.move(barrier);
  FuncOperands renamed = function.operands();
  renamed.name = m.symbol("g");
  b.update(function, renamed.state());

  CHECK(m.lookup("g") == function);
  CHECK_FALSE(m.lookup("f"));
  CHECK_EQ(finish(), "");
  CHECK_EQ(printed(m), R"(davit 1

func @g(%0: i32, %1: ptr) {
  %2 = mul %0, %0
  omp.barrier
  store %2, %1 volatile
}
)");
}

TEST_CASE("arguments that are appended between ops take linear memory") {
  Fixture f;
  std::vector<Value> expected{f.number, f.pointer};
  for (int i = 0; i < 1000; ++i) {
    expected.push_back(f.b.insertArgument(f.entry, expected.size(), f.i32));
    f.b.createStore(expected.back(), f.pointer);
    if (i % 400 == 0) {
      f.b.eraseArgument(f.entry, 0);
      expected[0] = f.b.insertArgument(f.entry, 0, f.i32);
    }
  }
  CHECK(llvm::equal(f.entry.arguments(), expected));
  CHECK_LT(f.function.tables()->pool.size(), 20 * expected.size());
}

TEST_CASE("walks and block orders") {
  Module m;
  REQUIRE(
      parse(m, "func @f() { br ^b ^a: return ^dead: br ^a ^b: omp.task { omp.flush } br ^a }", "")
          .empty());
  std::string seen;
  m.ops()[0].walk([&](Op op) { seen += op.mnemonic().str() + " "; });
  CHECK_EQ(seen, "func br return br omp.task omp.flush yield br ");
  seen.clear();
  for (const Block block : m.ops()[0].region(0).reachableBlocks())
    seen += "^" + block.name().str().str();
  CHECK_EQ(seen, "^^b^a");
}

TEST_CASE("the pass runner visits every kind of top-level op and keeps their order") {
  std::string text, expected;
  for (int i = 0; i < 90; ++i) {
    const std::string name = "s" + std::to_string(i);
    text += i % 3 ? (i % 3 == 1 ? "global @" : "omp.private @") + name + " : i8\n"
                  : "func @" + name + "()\n";
    expected += "warning: " + name + "\n";
  }
  Module m;
  REQUIRE(parse(m, text, "").empty());
  const auto pass = [](Op op, Diagnostics &found) { found.warning({}, op.symbol().str()); };
  for (const unsigned threads : {1, 4})
    CHECK_EQ(runOnTopLevelOps(m, threads, pass).str(), expected);
}
