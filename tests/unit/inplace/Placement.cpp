// A fragment can go wherever the host's builder stands.

#include "Host.h"

#include <llvm/IR/InstIterator.h>

namespace test {
namespace {

/// Adds 0 + 1 + ... + (count - 1) to cell 0, in code of several blocks.
void addRange(Host &host, llvm::Value *count) {
  host.lower([&](Ops &o) {
    o.when(o.f.i1(true),
           [&] { o.parallelSum(o.f.use(count), [&](Value i, Value part) { o.add(part, i); }); });
  });
}

bool hasOnlyStaticSlots(llvm::Function &function) {
  return llvm::all_of(llvm::instructions(function), [](llvm::Instruction &instruction) {
    auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    return !slot || slot->isStaticAlloca();
  });
}

TEST_CASE("a parallel loop with a reduction goes into a half-built function") {
  Host host;
  llvm::IRBuilder<> &b = host.b;
  llvm::Value *total = b.CreateAlloca(b.getInt64Ty());
  b.CreateStore(b.getInt64(1000000), total);
  int calls = 0;
  host.lower([&](Ops &o) {
    o.cells = o.f.use(total);
    o.parallelSum(o.f.use(host.n), [&](Value i, Value part) {
      o.code({i, part}, [&](IRBuilder &body, Operands v) {
        ++calls;
        llvm::Value *old = body.CreateLoad(body.getInt64Ty(), v[1]);
        body.CreateStore(body.CreateAdd(old, body.CreateMul(v[0], v[0])), v[1]);
      });
    });
  });
  b.CreateStore(b.CreateLoad(b.getInt64Ty(), total), host.cells);
  CHECK_EQ(calls, 1);
  CHECK_EQ(host.run(100), "1328350");
}

TEST_CASE("in the middle of a finished block, code stays in order") {
  Host host;
  llvm::IRBuilder<> &b = host.b;
  b.CreateStore(b.getInt64(100), host.cells);
  llvm::LoadInst *after = b.CreateLoad(b.getInt64Ty(), host.cells);
  b.CreateStore(after, host.cell(1));
  b.CreateRetVoid();
  b.SetInsertPoint(after);
  addRange(host, host.n);
  CHECK_EQ(&*b.GetInsertPoint(), after);
  addRange(host, host.n);
  CHECK_EQ(host.run(5), "120 120");
}

TEST_CASE("at the start of the entry block, the host's slots stay in that block") {
  Host host;
  llvm::IRBuilder<> &b = host.b;
  llvm::AllocaInst *first = b.CreateAlloca(b.getInt64Ty());
  b.CreateStore(b.getInt64(7), first);
  llvm::AllocaInst *second = b.CreateAlloca(b.getInt64Ty());
  b.CreateStore(b.CreateLoad(b.getInt64Ty(), first), second);
  b.CreateStore(b.CreateLoad(b.getInt64Ty(), second), host.cell(1));
  b.CreateRetVoid();
  b.SetInsertPoint(first);
  addRange(host, host.n);
  CHECK(hasOnlyStaticSlots(*host.function));
  CHECK_EQ(host.run(5), "10 7");
}

TEST_CASE("in a loop, phis follow their edges and the stack does not grow") {
  Host host;
  llvm::IRBuilder<> &b = host.b;
  llvm::BasicBlock *entry = b.GetInsertBlock(), *loop = host.block(), *end = host.block();
  b.CreateBr(loop);
  b.SetInsertPoint(loop);
  llvm::PHINode *round = b.CreatePHI(b.getInt64Ty(), 2);
  auto *next = llvm::cast<llvm::Instruction>(b.CreateAdd(round, b.getInt64(1)));
  b.CreateCondBr(b.CreateICmpSLT(next, host.n), loop, end);
  round->addIncoming(b.getInt64(0), entry);
  round->addIncoming(next, loop);
  b.SetInsertPoint(end);
  llvm::PHINode *rounds = b.CreatePHI(b.getInt64Ty(), 1);
  rounds->addIncoming(next, loop);
  b.CreateStore(rounds, host.cell(1));
  b.CreateRetVoid();

  b.SetInsertPoint(round);
  host.refuse("after its block's phis", [](Ops &) {});
  b.SetInsertPoint(loop);
  host.refuse("not after a terminator", [](Ops &) {});
  b.SetInsertPoint(next);
  addRange(host, round);
  CHECK(hasOnlyStaticSlots(*host.function));
  CHECK_EQ(host.run(6), "20 6");
}

TEST_CASE("many fragments add only their own code, and straight ones split no block") {
  Host host("cpu");
  host.b.SetInsertPoint(host.b.CreateRetVoid());
  const auto addSome = [&] {
    const size_t before = host.module->getInstructionCount();
    for (int i = 0; i < 20; ++i)
      host.lower([](Ops &o) { o.parallel(2, [&] { o.add(0); }); });
    return host.module->getInstructionCount() - before;
  };
  addSome(); // the first brings the helpers that all share
  const size_t first = addSome();
  CHECK_EQ(addSome(), first);
  CHECK_EQ(host.function->size(), 1);
  CHECK(host.deviceModules().empty());
  CHECK_EQ(host.run(), "120");
}

TEST_CASE("a fragment may be empty, or have blocks of its own") {
  Host host;
  host.lower([](Ops &) {});
  CHECK(host.function->front().empty());
  host.lower([&](Ops &o) {
    const Block yes = o.f.createBlock(), end = o.f.createBlock();
    o.f.createCondBr(o.f.createICmp(IntPredicate::Sgt, o.f.use(host.n), o.f.i64(2)), {yes}, {end});
    o.f.setInsertionPointToEnd(yes);
    o.add(0, 5);
    o.f.createReturn();
    o.f.setInsertionPointToEnd(end);
    o.add(0, 9);
  });
  host.b.CreateStore(host.n, host.cell(1));
  CHECK_EQ(host.run(3), "5 3");
}

TEST_CASE("the host's values keep their types, whatever those are") {
  Host host;
  llvm::IRBuilder<> &b = host.b;
  auto *point = llvm::StructType::create({b.getInt8Ty(), b.getInt64Ty()}, "point");
  auto *twin = llvm::StructType::create({b.getInt8Ty(), b.getInt64Ty()}, "twin");
  const llvm::SmallVector<llvm::Value *> values{
      b.CreateInsertValue(llvm::PoisonValue::get(point), host.n, 1),
      b.CreateInsertValue(llvm::PoisonValue::get(twin), host.n, 1),
      b.CreateVectorSplat(4, host.n),
      b.CreateSIToFP(host.n, b.getFloatTy()),
      b.CreateIsNotNull(host.n),
      b.CreateGlobalString("abc")};
  host.lower([&](Ops &o) {
    llvm::SmallVector<Value> operands{o.cells};
    for (llvm::Value *value : values)
      operands.push_back(o.f.use(value));
    const auto body = [&] {
      o.code(operands, [&](IRBuilder &inner, Operands v) {
        CHECK_EQ(v[1]->getType(), point);
        CHECK_EQ(v[2]->getType(), twin);
        llvm::Type *i64 = inner.getInt64Ty();
        llvm::Value *total = inner.CreateLoad(i64, v[0]);
        for (llvm::Value *part :
             {inner.CreateExtractValue(v[1], 1), inner.CreateExtractValue(v[2], 1),
              inner.CreateExtractElement(v[3], 3), inner.CreateFPToSI(v[4], i64),
              inner.CreateZExt(v[5], i64),
              inner.CreateZExt(inner.CreateLoad(inner.getInt8Ty(), v[6]), i64)})
          total = inner.CreateAdd(total, part);
        inner.CreateStore(total, v[0]);
      });
    };
    o.parallel(1, body);
    o.f.createTask({}, [&](Args) { body(); });
    o.f.createTaskwait();
  });
  CHECK_EQ(host.run(1000), std::to_string(2 * (4001 + 'a')));
}

} // namespace
} // namespace test
