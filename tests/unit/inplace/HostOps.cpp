// What a callback may do, and what it is told when it does something else.

#include "Host.h"

#include <llvm/IR/InstIterator.h>

namespace test {
namespace {

/// A host op without a result, with a region if there is a `body`.
void hostOp(Ops &o, Args operands, std::function<void(HostCall &)> emit, Emit body = {}) {
  HostOperands host;
  host.arguments.assign(operands.begin(), operands.end());
  const auto callback = [emit = std::move(emit)](HostCall &call) { return emit(call), nullptr; };
  if (body)
    o.f.createHost(host, callback, {[&](Args) { body(); }});
  else
    o.f.createHost(host, callback);
}

llvm::BasicBlock *newBlock(IRBuilder &b) {
  return llvm::BasicBlock::Create(b.getContext(), "", b.GetInsertBlock()->getParent());
}

/// How most compilers make a slot, knowing nothing of Davit.
llvm::Value *entrySlot(IRBuilder &b) {
  llvm::BasicBlock &entry = b.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(b.getInt64Ty());
}

TEST_CASE("each thread has slots of its own, however the callback makes them") {
  Host host;
  host.lower([](Ops &o) {
    const Type pointer = o.f.module().pointerType();
    const auto usual = [](IRBuilder &b, Operands) { return entrySlot(b); };
    PrivateOperands recipe;
    recipe.name = o.f.module().symbol("elsewhere");
    recipe.type = o.i64;
    o.f.createPrivate(recipe, [&](Args) { o.f.createYield(o.compute(pointer, {}, usual)); });
    ParallelOperands parallel;
    parallel.numThreads = o.f.i32(4);
    parallel.privateSyms = {recipe.name};
    parallel.privateVars = {o.cells};
    o.f.createParallel(parallel, [&](Args own) {
      HostOperands asked;
      asked.type = pointer;
      const Value slots[] = {own[0], o.compute(pointer, {}, usual),
                             o.f.createHost(asked, [](HostCall &call) {
                               return call.createSlot(call.builder().getInt64Ty());
                             })};
      for (const Value slot : slots)
        o.f.createStore(o.f.createShl(o.f.i64(1), o.ask("omp_get_thread_num")), slot);
      o.f.createBarrier();
      for (auto [index, slot] : llvm::enumerate(slots))
        o.add(o.cell(int(index)), o.load(slot));
    });
  });
  CHECK_EQ(host.run(), "15 15 15");
}

TEST_CASE("lanes are not called independent while they share a callback's slot") {
  Host host;
  host.lower([&](Ops &o) {
    o.f.createSimd({}, [&](Args) {
      o.loop(o.f.use(host.n), [&](Value i) {
        o.code({o.cell(i), i}, [](IRBuilder &b, Operands v) {
          llvm::Value *slot = entrySlot(b);
          b.CreateStore(v[1], slot);
          b.CreateStore(b.CreateLoad(b.getInt64Ty(), slot), v[0]);
        });
      });
    });
  });
  for (llvm::Instruction &instruction : llvm::instructions(*host.function))
    if (const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction))
      CHECK_NE(instruction.hasMetadata(llvm::LLVMContext::MD_access_group),
               llvm::isa<llvm::AllocaInst>(address));
  CHECK_EQ(host.run(4), "0 1 2 3");
}

TEST_CASE("recipes manage memory through callbacks") {
  Host host;
  llvm::GlobalVariable *released = host.global("released", 0, llvm::GlobalValue::InternalLinkage);
  host.lower([&](Ops &o) {
    const auto allocate = [](IRBuilder &b, Operands) {
      return b.CreateMalloc(b.getInt64Ty(), b.getInt64Ty(), b.getInt64(8), nullptr);
    };
    PrivateOperands onHeap;
    onHeap.name = o.f.module().symbol("on_heap");
    onHeap.type = o.i64;
    onHeap.firstprivate = true;
    o.f.createPrivate(
        onHeap, [&](Args) { o.f.createYield(o.compute(o.cells.type(), {}, allocate)); },
        [&](Args fromTo) { o.f.createStore(o.load(fromTo[0]), fromTo[1]); },
        [&](Args own) {
          o.add(o.f.use(released), o.load(own[0]));
          o.code(own, [](IRBuilder &b, Operands v) { b.CreateFree(v[0]); });
        });
    DeclareReductionOperands largest;
    largest.name = o.f.module().symbol("largest");
    largest.type = o.i64;
    largest.byRef = true;
    o.f.createDeclareReduction(
        largest, [&](Args own) { o.f.createStore(o.f.i64(0), own[1]); },
        [&](Args both) {
          const Value isLess = o.f.createICmp(IntPredicate::Slt, o.load(both[0]), o.load(both[1]));
          o.when(isLess, [&] { o.f.createStore(o.load(both[1]), both[0]); });
        });
    o.f.createStore(o.f.use(host.n), o.cell(1));
    ParallelOperands parallel;
    parallel.numThreads = o.f.i32(4);
    parallel.privateSyms = {onHeap.name};
    parallel.privateVars = {o.cell(1)};
    parallel.reductionSyms = {largest.name};
    parallel.reductionVars = {o.cells};
    o.f.createParallel(parallel, [&](Args own) {
      o.add(own[0], o.ask("omp_get_thread_num"));
      o.add(own[1], o.load(own[0]));
    });
  });
  host.b.CreateStore(host.b.CreateLoad(host.b.getInt64Ty(), released), host.cell(2));
  CHECK_EQ(host.run(10), "13 10 46");
}

TEST_CASE("a barrier stands under the host's own if") {
  Host host;
  host.lower([&](Ops &o) {
    o.parallel(4, [&] {
      o.add(0);
      o.when(o.f.createICmp(IntPredicate::Ne, o.f.use(host.n), o.f.i64(0)), [&] {
        o.f.createBarrier();
        o.add(o.cell(1), o.load(o.cells));
      });
    });
  });
  CHECK_EQ(host.run(1), "4 16");
}

TEST_CASE("a region is emitted never, twice, or in the host's own loop") {
  for (const std::string device : {"none", "cpu", "simt"}) {
    CAPTURE(device);
    Host host(device);
    host.lower([&](Ops &o) {
      const auto count = [&](int index) {
        WsloopOperands loop;
        loop.schedule = ScheduleKind::Dynamic;
        o.f.createWsloop(loop, [&](Args) { o.loop(o.f.i64(10), [&](Value) { o.add(index); }); });
      };
      const auto kernel = [&](int index) {
        o.target([&] { o.parallel(4, [&] { count(index); }); });
      };
      hostOp(o, {}, [](HostCall &) {}, [&] { kernel(0); });
      const auto twice = [](HostCall &call) { call.emitRegion(0), call.emitRegion(0); };
      hostOp(o, {}, twice, [&] { kernel(1); });

      HostOperands repeat;
      repeat.regionArguments = {o.i64};
      const auto threeTimes = [](HostCall &call) {
        IRBuilder &b = call.builder();
        llvm::BasicBlock *before = b.GetInsertBlock(), *loop = newBlock(b), *end = newBlock(b);
        b.CreateBr(loop);
        b.SetInsertPoint(loop);
        llvm::PHINode *round = b.CreatePHI(b.getInt64Ty(), 2);
        call.emitRegion(0, {round});
        llvm::Value *next = b.CreateAdd(round, b.getInt64(1));
        round->addIncoming(b.getInt64(0), before);
        round->addIncoming(next, b.GetInsertBlock());
        b.CreateCondBr(b.CreateICmpSLT(next, b.getInt64(3)), loop, end);
        b.SetInsertPoint(end);
        return nullptr;
      };
      o.parallel(4, [&] {
        o.f.createHost(repeat, threeTimes, {[&](Args round) {
                         count(2);
                         o.add(o.cell(3), round[0]);
                       }});
      });
    });
    CHECK_EQ(host.run(), "0 20 30 12");
  }
}

TEST_CASE("cancellation leaves through a host op") {
  Host host;
  host.lower([](Ops &o) {
    o.add(o.cell(0), o.ask("omp_get_cancellation"));
    o.parallel(4, [&] {
      o.when(o.isThread(2), [&] { o.f.createCancel(CancelKind::Parallel); });
      o.when(o.f.i1(true), [&] { o.f.createBarrier(); });
      o.add(1);
    });
    o.parallel(1, [&] {
      o.f.createWsloop({}, [&](Args) {
        o.loop(o.f.i64(10), [&](Value i) {
          o.when(o.f.createICmp(IntPredicate::Eq, i, o.f.i64(4)),
                 [&] { o.f.createCancel(CancelKind::Loop); });
          o.f.createCancellationPoint(CancelKind::Loop);
          o.add(2);
        });
      });
    });
  });
  CHECK_EQ(host.run(), "1 0 4");
}

TEST_CASE("a slot that a callback is given is not taken for a fixed one") {
  Host host;
  host.lower([](Ops &o) {
    const Value slot = o.f.createAlloca(o.i64);
    o.f.createStore(o.f.i64(0), slot);
    o.parallel(4, [&] {
      o.add(slot, o.f.i64(1));
      o.f.createBarrier();
      o.add(o.cells, o.f.createLoad(o.i64, slot));
    });
  });
  CHECK_EQ(host.run(), "16");
}

/// A code generator that knows only its builder, and calls itself for each nested statement.
void generate(IRBuilder &b, llvm::Value *cells, llvm::StringRef statements) {
  const auto rest = [&](Ops &o) {
    o.code({o.cells},
           [&](IRBuilder &inner, Operands v) { generate(inner, v[0], statements.drop_front()); });
  };
  const std::string said = lowerAt(b, cells, [&](Ops &o) {
    if (statements.empty())
      o.add(0);
    else if (statements[0] == 'p')
      o.parallel(3, [&] { rest(o); });
    else if (statements[0] == 'w')
      o.f.createWsloop({}, [&](Args) { o.loop(o.f.i64(10), [&](Value) { rest(o); }); });
    else if (statements[0] == 't')
      o.f.createTask({}, [&](Args) { rest(o); });
    else if (statements[0] == 'c')
      o.f.createCritical({}, [&](Args) { rest(o); });
    else
      o.f.createSingle({}, [&](Args) { rest(o); });
  });
  CHECK_EQ(said, "");
}

TEST_CASE("a callback lowers constructs in its turn") {
  for (auto [statements, count] :
       {std::pair("p", "3"), {"pw", "10"}, {"pwtc", "10"}, {"pstt", "1"}, {"pwpw", "100"}}) {
    CAPTURE(statements);
    Host host;
    generate(host.b, host.cells, statements);
    CHECK_EQ(host.module->named_metadata_size(), 0);
    CHECK_EQ(host.run(), count);
  }
}

TEST_CASE("a callback may lower a barrier in a team that can be cancelled") {
  Host host;
  host.lower([&](Ops &o) {
    o.parallel(4, [&] {
      CancelOperands cancel;
      cancel.kind = CancelKind::Parallel;
      cancel.ifExpr = o.isThread(4);
      o.add(0);
      o.f.createCancel(cancel);
      o.code({o.cells}, [](IRBuilder &b, Operands v) {
        CHECK_EQ(lowerAt(b, v[0], [](Ops &in) { in.f.createBarrier(); }), "");
      });
      o.add(o.cell(1), o.load(o.cells));
    });
  });
  CHECK_EQ(host.run(), "4 16");
}

TEST_CASE("a loop that a callback lowers directly in a league loses no iteration") {
  Host host;
  host.lower([&](Ops &o) {
    TeamsOperands teams;
    teams.threadLimit = o.f.i32(2);
    teams.numTeamsLower = teams.numTeams = o.f.i32(2);
    o.f.createTeams(teams, [&](Args) {
      o.code({o.cells}, [](IRBuilder &b, Operands v) {
        const auto loop = [](Ops &in) {
          in.f.createWsloop({}, [&](Args) { in.loop(in.f.i64(10), [&](Value) { in.add(0); }); });
        };
        CHECK_EQ(lowerAt(b, v[0], loop), "");
      });
    });
  });
  CHECK_EQ(host.run(), "20");
}

TEST_CASE("what a callback cannot lower in its turn fails the outer lowering too") {
  Host host;
  const auto barrier = [](IRBuilder &b, Operands v) {
    lowerAt(b, v[0], [](Ops &in) { in.f.createBarrier(); });
    return nullptr;
  };
  host.refuse("a callback that lowers constructs has side effects",
              [&](Ops &o) { o.compute({}, {o.cells}, barrier, Effects::Read); });
  host.refuse("the host's value belongs to another function",
              [&](Ops &o) { o.code({}, [&](IRBuilder &b, Operands) { barrier(b, host.cells); }); });
  CHECK_EQ(host.lower([](Ops &o) { o.add(0); }).run(), "1");
}

TEST_CASE("a callback that breaks the rules gets an error, in any construct") {
  Host host("cpu");
  llvm::BasicBlock *outside = host.b.GetInsertBlock();
  std::vector<std::unique_ptr<llvm::BasicBlock>> strays;
  const auto refuse = [&](const char *message, const std::function<void(HostCall &)> &emit) {
    CAPTURE(message);
    const auto bad = [&](Ops &o) { hostOp(o, {o.cells}, emit); };
    host.refuse(message, bad);
    host.refuse(message, [&](Ops &o) { o.parallelSum(o.f.i64(4), [&](Value, Value) { bad(o); }); });
    host.refuse(message, [&](Ops &o) { o.target([&] { o.parallel(2, [&] { bad(o); }); }); });
    host.refuse(message, [&](Ops &o) { o.f.createTask({}, [&](Args) { bad(o); }); });
  };
  refuse("the callback uses 'n' of another function; it must take that as an operand",
         [&](HostCall &call) { call.builder().CreateStore(host.n, call.operands()[0]); });
  refuse("returns, or branches out of the op", [&](HostCall &call) {
    call.builder().CreateBr(outside);
    call.builder().SetInsertPoint(newBlock(call.builder()));
  });
  refuse("returns, or branches out of the op", [&](HostCall &call) {
    call.builder().CreateRetVoid();
    call.builder().SetInsertPoint(newBlock(call.builder()));
  });
  refuse("leaves a block without a terminator",
         [&](HostCall &call) { call.builder().SetInsertPoint(newBlock(call.builder())); });
  refuse("must leave the builder at the end",
         [&](HostCall &call) { call.builder().CreateUnreachable(); });
  refuse("must leave the builder at the end",
         [&](HostCall &call) { call.builder().SetInsertPoint(outside); });
  refuse("asks for region 1 of an op with 0", [&](HostCall &call) { call.emitRegion(1); });
  refuse("no such variable", [&](HostCall &call) { call.error("no such variable"); });
  refuse("LLVM rejects the code", [&](HostCall &call) {
    call.builder()
        .CreateLoad(call.builder().getInt1Ty(), call.operands()[0])
        ->setAtomic(llvm::AtomicOrdering::Monotonic);
  });

  refuse("LLVM rejects the code", [&](HostCall &call) { // a value that only one path defines
    IRBuilder &b = call.builder();
    llvm::BasicBlock *yes = newBlock(b), *end = newBlock(b);
    b.CreateCondBr(b.CreateIsNull(call.operands()[0]), yes, end);
    b.SetInsertPoint(yes);
    llvm::Value *loaded = b.CreateLoad(b.getInt64Ty(), call.operands()[0]);
    b.CreateBr(end);
    b.SetInsertPoint(end);
    b.CreatePHI(b.getInt64Ty(), 0);
    b.CreateStore(loaded, call.operands()[0]);
  });
  refuse("returns, or branches out of the op", [&](HostCall &call) { // to a block of no function
    const std::unique_ptr<llvm::BasicBlock> &unplaced =
        strays.emplace_back(llvm::BasicBlock::Create(call.builder().getContext()));
    call.builder().CreateBr(unplaced.get());
    call.builder().SetInsertPoint(newBlock(call.builder()));
  });

  host.refuse("do not match the op's 'region_arguments'", [&](Ops &o) {
    hostOp(o, {o.cells}, [](HostCall &call) { call.emitRegion(0, call.operands()); }, [] {});
  });
  host.refuse("must return a value of type i64", [&](Ops &o) {
    o.compute(o.i64, {}, [](IRBuilder &b, Operands) { return b.getInt32(0); });
  });
  host.refuse("uses 'n' of another function", [&](Ops &o) {
    o.parallel(2, [&] {
      o.add(o.cells, o.compute(o.i64, {}, [&](IRBuilder &, Operands) { return host.n; }));
    });
  });
  host.refuse("'store' is a side effect, which the op's 'effects' rule out", [&](Ops &o) {
    const auto writes = [](IRBuilder &b, Operands v) { return b.CreateStore(v[0], v[0]); };
    o.compute({}, {o.cells}, writes, Effects::Read);
  });
  CHECK_EQ(host.lower([](Ops &o) { o.target([&] { o.add(0); }); }).run(), "1");
}

TEST_CASE("code may end in unreachable, in a callback or in its region") {
  Host host("simt");
  host.lower([&](Ops &o) {
    const auto check = [&] {
      o.when(o.f.createICmp(IntPredicate::Slt, o.load(o.cells), o.f.i64(0)),
             [&] { o.f.createUnreachable(); });
      o.code({o.cells}, [](IRBuilder &b, Operands v) {
        llvm::BasicBlock *bad = newBlock(b), *good = newBlock(b);
        b.CreateCondBr(b.CreateIsNull(v[0]), bad, good);
        b.SetInsertPoint(bad);
        b.CreateUnreachable();
        b.SetInsertPoint(good);
      });
      o.add(1);
    };
    check();
    o.parallel(2, [&] { o.f.createCritical({}, [&](Args) { check(); }); });
    o.target([&] { o.parallel(2, check); });
  });
  CHECK_EQ(host.run(), "0 5");
}

TEST_CASE("after an error, what a callback has added to the module is still there") {
  Host host;
  llvm::Function *helper = nullptr;
  const std::string said = host.tryLower([&](Ops &o) {
    o.parallel(2, [&] {
      hostOp(o, {}, [&](HostCall &call) {
        helper = host.define("helper", [](IRBuilder &, llvm::Value *x) { return x; });
        call.error("stop");
      });
    });
  });
  CHECK_EQ(said, "error: stop\n");
  CHECK_EQ(host.module->size(), 2);
  host.b.CreateStore(host.b.CreateCall(helper, host.n), host.cells);
  CHECK_EQ(host.run(7), "7");
}

TEST_CASE("values and types that a fragment cannot have are refused") {
  Host host;
  host.refuse("the host's value is null", [](Ops &o) { o.f.use(nullptr); });
  host.refuse("the host's type is null", [](Ops &o) { o.f.type(nullptr); });
  host.refuse("has no counterpart in Davit's IR",
              [&](Ops &o) { o.f.type(llvm::ScalableVectorType::get(host.b.getInt64Ty(), 2)); });
  const Host other;
  host.refuse("belongs to another context", [&](Ops &o) { o.f.use(other.n); });
  llvm::GlobalVariable *named = host.global("test_fragment", 0, llvm::GlobalValue::InternalLinkage);
  host.refuse("which hides the host's", [&](Ops &o) { o.f.use(named); });
}

} // namespace
} // namespace test
