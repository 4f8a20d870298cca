// Equal things are equal pointers, and read back as they were made.

#include <davit/IR.h>

#include <doctest/doctest.h>

#include <thread>

using namespace davit;

TEST_CASE("types") {
  const Module m;
  const Type i8 = m.integerType(8), f32 = m.floatType(FloatKind::Single);
  CHECK(m.structType({i8, f32}) == m.structType({m.integerType(8), f32}));
  CHECK(m.structType({i8, f32}) != m.structType({i8, f32}, /*packed=*/true));
  CHECK(m.arrayType(i8, 4) != m.vectorType(i8, 4));
  CHECK(m.functionType(i8, {}) != m.functionType({}, {i8}));
  CHECK(m.pointerType() != m.pointerType(3));

  const Type nested = m.structType({i8, m.arrayType(f32, 3)});
  CHECK(nested.member(m.path({1, 2})) == f32);
  CHECK_FALSE(nested.member(m.path({1, 3})));
  CHECK_FALSE(nested.member(m.path({-1})));
  CHECK_EQ(m.functionType(nested, {m.pointerType(1)}, /*variadic=*/true).str(),
           "(ptr<1>, ...) -> {i8, [3 x f32]}");
  CHECK_EQ(m.floatType(FloatKind::X87).bits(), 80);
  CHECK_EQ(Type().str(), "void");
}

TEST_CASE("constants") {
  const Module m;
  const Type f64 = m.floatType(FloatKind::Double);
  CHECK(m.zero(m.integerType(200)) == m.integer(llvm::APInt(200, 0)));
  CHECK(m.zero(f64) == m.floating(llvm::APFloat(0.0)));
  CHECK(m.zero(f64) != m.floating(llvm::APFloat(-0.0)));
  CHECK(m.undef(f64) != m.poison(f64));
  CHECK(m.integer(llvm::APInt::getAllOnes(200)).integer().isAllOnes());
  const llvm::StringRef bytes("a\0b", 3);
  CHECK(m.bytes(bytes).bytes() == bytes);
  CHECK(m.bytes(bytes).type() == m.arrayType(m.integerType(8), 3));
  const Constant address = m.address(m.symbol("g"));
  CHECK(m.aggregate(m.structType({m.pointerType()}), {address}).element(0).symbol() ==
        m.symbol("g"));
}

TEST_CASE("attributes") {
  Module m;
  const Attributes set = m.attributes({{m.name("align"), 0}, {m.name("noalias")}});
  CHECK(set.find("align")->number == 0);
  CHECK_FALSE(set.find("noalias")->number);
  CHECK_FALSE(set.find("other"));
  CHECK_FALSE(m.attributes({}));
  m.setAttribute("triple", "old");
  m.setAttribute("triple", "new");
  CHECK_EQ(m.attributes().list().size(), 1);
  CHECK(m.attributes().find("triple")->text == m.name("new"));
}

TEST_CASE("threads get the same nodes") {
  const Module m;
  std::vector<Type> first, second;
  const auto make = [&](std::vector<Type> *types) {
    for (unsigned i = 0; i < 5000; ++i)
      types->push_back(m.arrayType(m.integerType(1 + i % 50), i));
  };
  std::thread other(make, &first);
  make(&second);
  other.join();
  CHECK(first == second);
}
