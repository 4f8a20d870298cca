// What is written, what is inferred, and that both survive printing and parsing.

#include "tests/unit/text/Text.h"

#include <davit/Builder.h>

using namespace davit;

TEST_CASE("constructs, recipes and symbols that come later") {
  checkCanonical(R"(
func @sum(%n: i64, %sum: ptr [noalias, align(8)]) -> i32 [noundef] linkage(internal) {
  %seed = alloca i32
  omp.parallel num_threads(4) private(@copy_i32 %seed -> %seed) {
    omp.wsloop schedule(monotonic: dynamic, 16) reduction(@add_f64 %sum -> %part) nowait {
      omp.loop_nest %i : i64 = 0 to %n step 1, %j : i8 = 9 to 0 step -1 {
        omp.atomic.update f64, %part -> %old memory_order(relaxed) {
          %0 = fadd %old, 1.5 fastmath(nnan, contract)
          yield %0
        }
        call @printf("a\n\00", 1, i8 2, 3.0, f32 4.0, null, @sum)
      }
    }
  }
  return -1
}

func @printf([3 x i8], i16, ...) -> i32
omp.private @copy_i32 : i32 firstprivate

omp.declare_reduction @add_f64 : f64 init(%original, %own) {
  yield 0.0
} combiner(%a, %b) {
  %c = fadd %a, %b
  yield %c
}
)");
}

TEST_CASE("blocks in any order") {
  checkCanonical(R"(
func @f(%c: i1) -> i8 {
  br ^first
^second:
  omp.loop_nest %i : i8 = 1 to %x step 1 {
    %z = add %i, 3
  }
  %y = add 1, %x
  switch %y, ^done(0) [1: ^done(7), -2: ^second]
^first:
  %x = select %c, i8 1, 2
  br ^second
^done(%r: i8):
  return %r
}
)");
}

TEST_CASE("constants") {
  checkCanonical(R"(
type !pair = {i32, ptr}

global @a : [2 x !pair] = [[1, @"odd name"], zero] constant
global @"odd name" : <{f16, bf16, f32, f64, f80, f128}> = [0.099975586, -inf, bits(0x7FA00001), 1e+300, -0.0, nan]
global @s : [6 x i8] = "\"\\é\t\7F" addrspace(3)
global @t : {[1 x i8], i128, <2 x i1>, ptr<3>} = ["\FF", -18446744073709551617, [true, undef], @s]
)");
}

TEST_CASE("every bit of a floating-point value survives") {
  uint64_t seed = 1;
  for (const FloatKind kind : {FloatKind::Half, FloatKind::BFloat, FloatKind::Single,
                               FloatKind::Double, FloatKind::X87, FloatKind::Quad}) {
    Module made, read;
    const Type type = made.floatType(kind);
    std::vector<Constant> values;
    for (int i = 0; i < 400; ++i) {
      uint64_t words[2];
      for (uint64_t &word : words)
        word = seed = seed * 6364136223846793005U + 1442695040888963407U;
      llvm::APInt bits = llvm::APInt(128, words).lshr(128 - type.bits());
      if (i % 4 == 0) // denormals and NaNs
        bits = i % 8 ? bits.lshr(16) : ~bits.lshr(16);
      values.push_back(made.floating({type.floatSemantics(), bits.trunc(type.bits())}));
    }
    const Type array = made.arrayType(type, values.size());
    GlobalOperands global;
    global.name = made.symbol("g");
    global.type = array;
    global.value = made.aggregate(array, values);
    Builder(made).createGlobal(global);
    REQUIRE_EQ(parse(read, printed(made), "a.dvt").str(), "");
    const Constant back = read.lookup("g").as<GlobalOp>().value();
    for (size_t i = 0; i < values.size(); ++i)
      CHECK(back.element(i).integer() == values[i].integer());
  }
}

TEST_CASE("what is inferred is left out") {
  CHECK_EQ(reprinted("func @f(%x: i8) { %7 = add %x, i8 255  %8 = add i32 1, i32 2 "
                     "omp.taskwait depend(in: null) depend(out: null) return }"),
           R"(davit 1

func @f(%x: i8) {
  add %x, -1
  add 1, 2
  omp.taskwait depend(in: null, out: null)
}
)");
}

TEST_CASE("a type that doubles at each level prints in linear space") {
  Module module;
  GlobalOperands global;
  global.name = module.symbol("g");
  global.type = module.integerType(8);
  for (int i = 0; i < 60; ++i)
    global.type = module.structType({global.type, global.type});
  Builder(module).createGlobal(global);
  const std::string text = printed(module);
  CHECK_LT(text.size(), 4000);
  CHECK_EQ(reprinted(text), text);
}

TEST_CASE("names that would be confused get a suffix") {
  Module module;
  Builder b(module);
  FuncOperands function;
  function.name = module.symbol("f");
  function.type = module.functionType({}, {module.integerType(32)});
  const Name x = module.name("x");
  Value outer;
  const auto inner = [&](llvm::ArrayRef<Value>) {
    b.setName(b.createAdd(outer, outer), x);
    b.setName(b.createMul(outer, outer), x);
  };
  b.createFunc(function, [&](llvm::ArrayRef<Value> arguments) {
    b.setName(outer = arguments[0], x);
    b.createParallel({}, inner);
  });
  CHECK_EQ(reprinted(printed(module)), R"(davit 1

func @f(%x.1: i32) {
  omp.parallel {
    %x = add %x.1, %x.1
    %x.2 = mul %x.1, %x.1
  }
}
)");
}

TEST_CASE("locations are places in the file unless they are written") {
  CHECK_EQ(
      reprinted("module triple = \"x\"\nfunc @f() {\n  omp.barrier loc(\"b.f90\":7:2)\n}", {true}),
      R"(davit 1
module triple = "x"

func @f() loc("a.dvt":2:1) {
  omp.barrier loc("b.f90":7:2)
  return loc("a.dvt":4:1)
}
)");
}
