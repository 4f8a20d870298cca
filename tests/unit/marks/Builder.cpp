// The C++ calls that emit marks.

#include "Marked.h"

namespace test {
namespace {

enum class Hoisting : uint8_t { ToStart, AfterFirstSlots, ToEnd, None };

/// A code generator with variables in stack slots.
struct Generator : Host {
  explicit Generator(Hoisting way, std::string offload = "none")
      : Host(std::move(offload)), hoisting(way) {}

  llvm::Value *variable(llvm::Value *initial) {
    llvm::BasicBlock &entry = function->getEntryBlock();
    if (hoisting == Hoisting::ToStart)
      elsewhere.SetInsertPoint(&entry, entry.begin());
    else if (hoisting == Hoisting::AfterFirstSlots)
      elsewhere.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    else if (entry.getTerminator())
      elsewhere.SetInsertPoint(entry.getTerminator());
    else
      elsewhere.SetInsertPoint(&entry);
    llvm::Value *slot = (hoisting == Hoisting::None ? b : elsewhere).CreateAlloca(b.getInt64Ty());
    b.CreateStore(initial, slot);
    return slot;
  }
  llvm::Value *load(llvm::Value *slot) { return b.CreateLoad(b.getInt64Ty(), slot); }
  void add(llvm::Value *address, llvm::Value *amount) {
    b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, address, amount, {},
                      llvm::AtomicOrdering::Monotonic);
  }
  void nextBlock() {
    llvm::BasicBlock *next = block();
    b.CreateBr(next);
    b.SetInsertPoint(next);
  }
  std::string lowerAndRun(int64_t argument = 0) {
    finish();
    b.ClearInsertionPoint();
    const std::string said = lowerMarks(*module, options).str();
    return said.empty() ? run(argument) : said;
  }

  Hoisting hoisting;
};

TEST_CASE("slots are declared where they were made, wherever the host has hoisted them") {
  for (const Hoisting hoisting :
       {Hoisting::ToStart, Hoisting::AfterFirstSlots, Hoisting::ToEnd, Hoisting::None}) {
    Generator host(hoisting);
    IRBuilder &b = host.b;
    for (int parameter = 0; parameter < 2; ++parameter) // these are not hoisted
      b.CreateStore(host.n, b.CreateAlloca(b.getInt64Ty()));
    for (int round = 0; round < 2; ++round) {
      llvm::Value *shared = host.variable(b.getInt64(0));
      const MarkedRegion team = beginRegion(b, {"omp.parallel num_threads(%0)", {host.n}});
      host.nextBlock();
      llvm::Value *own = host.variable(b.getInt64(0));
      host.add(own, b.getInt64(1));
      host.add(shared, b.getInt64(1));
      createMark(b, {"omp.barrier"});
      host.add(host.cell(0), host.load(own));
      host.add(host.cell(1), host.load(shared));
      team.end(b);
    }
    CHECK_EQ(host.lowerAndRun(3), "6 18");
  }
}

TEST_CASE("a parallel loop with each of the usual clauses") {
  Generator host(Hoisting::ToStart);
  IRBuilder &b = host.b;
  llvm::Value *sum = host.variable(b.getInt64(1000)), *most = host.variable(b.getInt64(0));
  llvm::Value *first = host.variable(b.getInt64(2)), *own = host.variable(b.getInt64(5));
  llvm::Value *last = host.variable(b.getInt64(0)), *both = host.variable(b.getInt64(3));
  const MarkedRegion loop =
      beginParallelLoop(b, b.getInt64(1), host.n, b.getInt64(2),
                        {.reduction = {{Reducer::Add, sum}, {Reducer::Max, most}},
                         .privates = {own},
                         .firstprivates = {first, both},
                         .lastprivates = {last, both},
                         .schedule = ScheduleKind::Dynamic,
                         .chunk = b.getInt32(2),
                         .numThreads = b.getInt32(3),
                         .ifExpr = host.n});
  b.CreateStore(b.CreateMul(loop.index(), host.load(first)), own);
  host.add(sum, host.load(own));
  b.CreateStore(b.CreateBinaryIntrinsic(llvm::Intrinsic::smax, host.load(most), loop.index()),
                most);
  b.CreateStore(b.CreateMul(loop.index(), host.load(both)), last);
  CHECK_EQ(loop.index(1), nullptr);
  loop.end(b);
  for (const auto [index, slot] : llvm::enumerate(std::array{sum, most, own, last, both}))
    b.CreateStore(host.load(slot), host.cell(int(index)));
  CHECK_EQ(host.lowerAndRun(20), "1200 19 5 57 3");
}

TEST_CASE("a clause of a parallel loop uses the index of an outer one") {
  Generator host(Hoisting::ToStart);
  IRBuilder &b = host.b;
  llvm::Value *one = b.getInt64(1);
  const MarkedRegion outer = beginParallelLoop(b, one, b.getInt64(3), one);
  const MarkedRegion inner = beginParallelLoop(b, one, host.n, one, {.chunk = outer.index()});
  host.add(host.cell(0), inner.index());
  inner.end(b);
  outer.end(b);
  CHECK_EQ(host.lowerAndRun(10), "90");
}

TEST_CASE("a directive spells values and types, and declarations reach the marks") {
  for (const char *device : {"none", "simt"}) {
    Generator host(Hoisting::ToStart, device);
    IRBuilder &b = host.b;
    llvm::Value *counter = host.global("counter", 40, llvm::GlobalValue::InternalLinkage);
    declareForMarks(*host.module, "global @counter : i64 declare_target(enter)");
    Directive kernel;
    kernel << "%m = omp.map.info " << host.cells << " : " << llvm::ArrayType::get(b.getInt64Ty(), 2)
           << " type(to, from) omp.target map(%m) values(" << host.n << ") if(" << host.n << ")";
    CHECK_EQ(
        kernel.text,
        "%m = omp.map.info %0 : [2 x i64] type(to, from) omp.target map(%m) values(%1) if(%1)");
    const MarkedRegion region = beginRegion(b, kernel);
    const MarkedRegion update = beginRegion(
        b, {"omp.atomic.update i64, %0 -> %1", {counter, createPlaceholder(b, b.getInt64Ty())}});
    llvm::Value *old = update.end(b, b.getInt64Ty(), b.CreateAdd(update.index(), host.n));
    b.CreateStore(old, host.cell(0));
    b.CreateStore(createMark(b, {"omp.atomic.read i64, @counter"}, b.getInt64Ty()), host.cell(1));
    region.end(b);
    CHECK_EQ(host.lowerAndRun(2), "40 42");
  }
}

TEST_CASE("a module without marks is left alone") {
  Host host;
  host.finish();
  const std::string before = host.text();
  CHECK_EQ(lowerMarks(*host.module).str(), "");
  CHECK_EQ(host.text(), before);
}

} // namespace
} // namespace test
