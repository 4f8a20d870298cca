// What the analysis says that code may do, and which op it names as the witness.

#include "analysis/ModuleAnalysis.h"
#include "analysis/Reductions.h"

#include <davit/Builder.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <doctest/doctest.h>

using namespace davit;
using enum Effect;

namespace {

/// Each op of the text has a line of its own, by which a test names a witness.
struct Analysed {
  explicit Analysed(llvm::StringRef text) {
    REQUIRE_EQ(parse(module, text, "a.dvt").str(), "");
    REQUIRE_EQ(verify(module).str(), "");
    analysis.emplace(module);
  }
  const EffectSummary &inside(llvm::StringRef name) {
    return analysis->effects().inside(module.lookup(name));
  }
  /// The line of the witness; 0 if there is none.
  unsigned shows(llvm::StringRef name, EffectSet wanted) {
    return inside(name).shows(wanted).location().line;
  }
  unsigned may(llvm::StringRef name, EffectSet wanted) {
    return inside(name).may(wanted).location().line;
  }

  Module module;
  std::optional<ModuleAnalysis> analysis;
};

} // namespace

TEST_CASE("effects pass through recursion, to each member of the cycle and to its callers") {
  Analysed it(R"(func @a() { call @b() }
    func @b() { call @c()
      omp.barrier }
    func @c() { call @a()  call @leaf() }
    func @leaf() { omp.task { yield } }
    func @top() { call @c() }
    func @self() { call @self() })");
  for (const llvm::StringRef name : {"a", "b", "c", "top"}) {
    CHECK_EQ(it.shows(name, NeedsTeam), 3);
    CHECK_EQ(it.shows(name, MakesTasks), 5);
    CHECK_EQ(it.may(name, Forks), 0);
  }
  CHECK_EQ(it.may("leaf", NeedsTeam), 0);
  CHECK(it.inside("self").effects().empty());
}

TEST_CASE("a long cycle of calls needs no deep stack") {
  constexpr int count = 50000;
  std::string text = "func @f0() { omp.flush  call @f1() }\n";
  for (int i = 1; i < count; ++i)
    text +=
        "func @f" + std::to_string(i) + "() { call @f" + std::to_string((i + 1) % count) + "() }\n";
  CHECK_EQ(Analysed(text).shows("f1", Fences), 1);
}

TEST_CASE("a callee that is weak, in another file or behind a pointer may do anything") {
  Analysed it(R"(func @elsewhere()
    func @weak() linkage(weak) { }
    func @once() linkage(linkonce) { }
    func @same() linkage(weak_odr) { }
    func @a() { call @elsewhere() }
    func @b() { call @weak() }
    func @c() { call @once() }
    func @d(%p: ptr) { call %p() signature(()) }
    func @e() { call @same() }
    func @top() { call @b() })");
  unsigned line = 5;
  for (const llvm::StringRef name : {"a", "b", "c", "d"}) {
    CHECK_EQ(it.shows(name, Forks), 0);
    CHECK_EQ(it.may(name, Forks), line);
    CHECK_EQ(it.shows(name, CallsUnknown), line++);
  }
  CHECK_EQ(it.may("top", MakesTasks), 6);
  CHECK(it.inside("e").effects().empty());
  CHECK(it.inside("weak").effects().empty());
}

TEST_CASE("library functions are known by name, unless the module defines that name") {
  Analysed it(R"(func @sin(f64) -> f64
    func @malloc(i64) -> ptr
    func @omp_get_thread_num() -> i32
    func @omp_set_lock(ptr)
    func @cos(%x: f64) -> f64 { omp.barrier  return %x }
    func @pure() { call @sin(1.0) }
    func @allocates() { call @malloc(8) }
    func @asks() { call @omp_get_thread_num() }
    func @locks(%p: ptr) { call @omp_set_lock(%p) }
    func @own() { call @cos(1.0) })");
  CHECK(it.inside("pure").effects().empty());
  CHECK(it.inside("allocates").effects() == memoryEffects);
  CHECK(it.inside("asks").effects() == CallsRuntime);
  CHECK_EQ(it.shows("locks", Synchronizes), 9);
  CHECK_EQ(it.shows("own", NeedsTeam), 5);
}

TEST_CASE("accesses to the code's own slots do not count") {
  Analysed it(
      R"(func @own() { %s = alloca [2 x i32]  %e = gep i32, %s[1]  store i32 1, %e  load i32, %s }
    func @reads(%p: ptr) { load i32, %p }
    func @writes(%p: ptr) { store i32 1, %p }
    func @atomic(%p: ptr) { omp.atomic.read i32, %p })");
  CHECK(it.inside("own").effects().empty());
  CHECK(it.inside("reads").effects() == Reads);
  CHECK(it.inside("writes").effects() == Writes);
  CHECK_EQ(it.shows("atomic", Synchronizes), 4);
}

TEST_CASE("a parallel region hides what its own team does, and dead code does not count") {
  Analysed it(R"(func @f() { omp.parallel {
      omp.barrier
      omp.task { yield } } }
    func @dead() { return ^never: omp.barrier return })");
  CHECK_EQ(it.shows("f", Forks), 1);
  CHECK_EQ(it.may("f", {NeedsTeam, MakesTasks}), 0);
  const EffectSummary &team = it.analysis->effects().inside(it.analysis->constructs().front());
  CHECK_EQ(team.shows(NeedsTeam).location().line, 2);
  CHECK_EQ(team.shows(MakesTasks).location().line, 3);
  CHECK(it.inside("dead").effects().empty());
}

TEST_CASE("a construct has the effects of the recipes that it names") {
  Analysed it(R"(func @elsewhere()
    func @forks() { omp.parallel { yield } }
    omp.private @plain : i8
    omp.private @forking : i8 init(%a, %b) { call @forks() }
    omp.declare_reduction @sum : i32 init(%o, %n) { yield i32 0 } combiner(%a, %b) {
      call @elsewhere()
      yield %a }
    func @a(%p: ptr) { omp.scope private(@plain %p -> %q) { yield } }
    func @b(%p: ptr) { omp.scope private(@forking %p -> %q) { yield } }
    func @c(%p: ptr) { omp.scope reduction(@sum %p -> %q) { yield } })");
  CHECK_EQ(it.may("a", Forks), 0);
  CHECK_EQ(it.shows("b", Forks), 2);
  CHECK_EQ(it.shows("c", Forks), 0);
  CHECK_EQ(it.may("c", Forks), 6);
}

TEST_CASE("what a reduction's recipe does with the original, also through calls") {
  Analysed it(R"(func @look(%p: ptr) -> i32 { %x = load i32, %p  return %x }
    func @add(%to: ptr, %from: ptr) { %x = load i32, %from  store %x, %to }
    omp.declare_reduction @zero : i32 init(%o, %n) { yield i32 0 } combiner(%a, %b) { yield %a }
    omp.declare_reduction @copy : i32 by_ref init(%o, %n) { %x = call @look(%o)  store %x, %n }
      combiner(%a, %b) { call @add(%a, %b) }
    omp.declare_reduction @box : ptr by_ref init(%o, %n) { %d = load ptr, %o  store %d, %n }
      combiner(%a, %b) { %d = load ptr, %a  call @add(%d, %b) })");
  const auto recipe = [&](llvm::StringRef name) {
    return it.module.lookup(name).as<DeclareReductionOp>();
  };
  CHECK_FALSE(startsFromOriginal(*it.analysis, recipe("zero")));
  CHECK(startsFromOriginal(*it.analysis, recipe("copy")));
  CHECK_FALSE(isDescriptor(*it.analysis, recipe("copy")));
  CHECK(isDescriptor(*it.analysis, recipe("box")));
  CHECK_FALSE(startsFromOriginal(*it.analysis, recipe("box")));
}

TEST_CASE("the uses of an address are found through a long chain of gep ops and calls") {
  constexpr int count = 50000;
  std::string text =
      "func @add(%p: ptr) { atomicrmw add %p, i32 1 relaxed }\n"
      "func @f() { omp.target { %other = alloca i32  load i32, %other  %p0 = alloca i32\n";
  for (int i = 0; i < count; ++i)
    text += "%p" + std::to_string(i + 1) + " = gep i32, %p" + std::to_string(i) + "[0]\n";
  Analysed it(text + "call @add(%p" + std::to_string(count) + ") } }");
  const Op other = it.analysis->constructs().front().region(0).entry().front();
  const AddressUses &uses = it.analysis->addressUses();
  CHECK(uses.of(other.result()) == AddressUse::Read);
  CHECK(uses.of(other.next().next().result()).hasAny(AddressUse::Atomic));
}

TEST_CASE("a host op has the effects that it declares, and those of its regions") {
  const auto effectsOf = [](Effects declared, bool holdsBarrier) {
    Module module;
    REQUIRE(parse(module, "func @f() { }", "").empty());
    Builder b(module);
    b.setInsertionPointBefore(module.lookup("f").region(0).entry().back());
    HostOperands operands;
    operands.effects = declared;
    const auto createBarrier = [&](llvm::ArrayRef<Value>) { b.createBarrier(); };
    const BodyBuilder barrier = createBarrier;
    b.createHost(
        operands, [](HostCall &) { return nullptr; },
        llvm::ArrayRef(&barrier, holdsBarrier ? 1 : 0));
    REQUIRE_EQ(verify(module).str(), "");
    ModuleAnalysis analysis(module);
    const EffectSummary &inside = analysis.effects().inside(module.lookup("f"));
    CHECK_EQ(inside.may(MakesTasks).is<HostOp>(), declared == Effects::Any);
    return inside.effects();
  };
  CHECK(mayHave(effectsOf(Effects::Any, false), NeedsTeam));
  CHECK(effectsOf(Effects::Read, false).hasAny(Reads));
  CHECK_FALSE(mayHave(effectsOf(Effects::Read, false), {Writes, Synchronizes}));
  CHECK_FALSE(mayHave(effectsOf(Effects::None, false), memoryEffects));
  CHECK(effectsOf(Effects::None, true).hasAny(NeedsTeam));
}
