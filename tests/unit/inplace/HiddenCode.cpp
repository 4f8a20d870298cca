// Code that a fragment's ops do not show: that of callbacks, of other fragments and of the host.

#include "Host.h"

namespace test {
namespace {

/// Lowers `inner` from a callback.
void nest(Ops &o, const std::function<void(Ops &)> &inner) {
  o.code({o.cells}, [inner](IRBuilder &b, Operands v) { lowerAt(b, v[0], inner); });
}

void critical(Ops &o, llvm::StringRef name, Emit body) {
  CriticalOperands operands;
  operands.lockName = o.f.module().name(name);
  o.f.createCritical(operands, [&](Args) { body(); });
}

void touch(Ops &o, llvm::Value *variable) {
  o.code({o.cells}, [variable](IRBuilder &b, Operands v) {
    b.CreateStore(b.CreateLoad(b.getInt64Ty(), variable), v[0]);
  });
}

/// Gives cell 0 the result of `later`, from a kernel.
void callFromKernel(Host &host) {
  host.lower([&](Ops &o) {
    o.f.setLocation("kernel.src", 4, 2);
    o.target([&] {
      o.code({o.cells}, [&](IRBuilder &b, Operands v) {
        b.CreateStore(b.CreateCall(host.module->getFunction("later")), v[0]);
      });
    });
  });
}

void mapInKernel(Ops &o, llvm::Value *variable, MapType type = MapType::To | MapType::From) {
  TargetOperands target;
  target.maps = {o.map(o.f.use(variable), 1, type)};
  o.f.createTarget(target, [&](Args mapped) { o.f.createStore(o.f.i64(42), mapped[0]); });
}

} // namespace

TEST_CASE("the nesting rules hold across nested lowerings") {
  Host host;
  const auto barrier = [](Ops &in) { in.f.createBarrier(); };
  const auto inLoop = [](Ops &o, Emit body) {
    o.parallel(2, [&] {
      o.f.createWsloop({}, [&](Args) { o.loop(o.f.i64(5), [&](Value) { body(); }); });
    });
  };
  host.refuse("'omp.barrier' cannot be closely nested in 'omp.wsloop'",
              [&](Ops &o) { inLoop(o, [&] { nest(o, barrier); }); });
  host.refuse("'omp.barrier' cannot be closely nested in 'omp.wsloop'",
              [&](Ops &o) { inLoop(o, [&] { nest(o, [&](Ops &in) { nest(in, barrier); }); }); });
  host.refuse("would deadlock inside an 'omp.critical' of the same name", [&](Ops &o) {
    critical(o, "a", [&] { nest(o, [](Ops &in) { critical(in, "a", [] {}); }); });
  });
  host.lower([&](Ops &o) {
    inLoop(o, [&] {
      nest(o, [&](Ops &in) { in.parallel(1, [&] { nest(in, barrier); }); });
      critical(o, "a", [&] { nest(o, [](Ops &in) { critical(in, "b", [&] { in.add(0); }); }); });
    });
  });
  CHECK_EQ(host.run(), "5");
}

TEST_CASE("a callback runs its cleanups when a cancellation leaves its region") {
  // Each counts in cell 0 the statements after its region, and in cell 1 its cleanups.
  const auto withCleanup = [](Ops &o, Emit body) {
    HostOperands host;
    host.arguments = {o.cell(0), o.cell(1)};
    const auto emit = [](HostCall &call) {
      IRBuilder &b = call.builder();
      const auto add = [&](llvm::Value *cell, llvm::Value *amount) {
        b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, cell, amount, {},
                          llvm::AtomicOrdering::Monotonic);
      };
      llvm::Value *isLeaving = call.emitCancellableRegion(0);
      add(call.operands()[0], b.CreateZExt(b.CreateNot(isLeaving), b.getInt64Ty()));
      add(call.operands()[1], b.getInt64(1));
      return nullptr;
    };
    o.f.createHost(host, emit, {[&](Args) { body(); }});
  };
  Host host("simt");
  SUBCASE("of a team, by 'cancel' and at a barrier, through two callbacks") {
    host.lower([&](Ops &o) {
      o.parallel(3, [&] {
        withCleanup(o, [&] {
          withCleanup(o, [&] {
            o.when(o.isThread(1), [&] { o.f.createCancel(CancelKind::Parallel); });
            o.f.createBarrier();
          });
          o.add(2);
        });
        o.add(2);
      });
    });
    CHECK_EQ(host.run(), "0 6");
  }
  SUBCASE("of a loop") {
    host.lower([&](Ops &o) {
      o.parallel(1, [&] {
        o.f.createWsloop({}, [&](Args) {
          o.loop(o.f.i64(9), [&](Value i) {
            withCleanup(o, [&] {
              o.when(o.f.createICmp(IntPredicate::Eq, i, o.f.i64(3)),
                     [&] { o.f.createCancel(CancelKind::Loop); });
            });
          });
        });
        withCleanup(o, [&] { o.add(2); });
      });
    });
    CHECK_EQ(host.run(), "4 5 1");
  }
  SUBCASE("on a GPU, where none does") {
    host.lower([&](Ops &o) {
      o.target([&] {
        o.parallel(2, [&] { withCleanup(o, [&] { o.f.createCancel(CancelKind::Parallel); }); });
      });
    });
    CHECK_EQ(host.run(), "2 2");
  }
}

TEST_CASE("a callback must not emit with the builder of the host") {
  Host host;
  const std::string said = host.tryLower([&](Ops &o) {
    o.parallel(4, [&] {
      o.code({}, [&](IRBuilder &, Operands) { host.b.CreateStore(host.n, host.cells); });
    });
  });
  CHECK_EQ(said, "error: the callback has emitted code with the builder that was given to "
                 "'lowerInPlace'; it must use the builder of its call\n");
}

TEST_CASE("a callback may move the builder of the host to its own place") {
  Host host;
  host.lower([&](Ops &o) {
    o.parallel(4, [&] {
      o.code({o.cells}, [&](IRBuilder &b, Operands v) {
        host.b.restoreIP(b.saveIP());
        host.b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, v[0], b.getInt64(1), {},
                               llvm::AtomicOrdering::Monotonic);
      });
    });
  });
  host.b.CreateStore(host.b.getInt64(9), host.cell(1));
  CHECK_EQ(host.run(), "4 9");
}

TEST_CASE("a conditional lastprivate sees the writes of the host's code") {
  for (const llvm::StringRef way : {"slot", "shared slot", "put", "forward"}) {
    for (const ScheduleKind schedule : {ScheduleKind::None, ScheduleKind::Static}) {
      if (way == "shared slot" && schedule == ScheduleKind::Static)
        continue; // that gets a warning
      CAPTURE(way.str());
      Host host;
      host.parse(R"(
define void @put(ptr %p, i64 %v) {
  %p.addr = alloca ptr
  store ptr %p, ptr %p.addr
  %again = load ptr, ptr %p.addr
  store i64 %v, ptr %again
  ret void
}
define void @forward(ptr %p, i64 %v) {
  call void @put(ptr %p, i64 %v)
  ret void
})");
      const auto write = [&](IRBuilder &b, Operands v) {
        if (!way.ends_with("slot"))
          return host.call(b, way, v);
        llvm::BasicBlock &entry = b.GetInsertBlock()->getParent()->getEntryBlock();
        llvm::Value *slot = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(b.getPtrTy());
        if (way == "shared slot")
          b.CreateStore(llvm::ConstantPointerNull::get(b.getPtrTy()), slot);
        b.CreateStore(v[0], slot);
        b.CreateStore(v[1], b.CreateLoad(b.getPtrTy(), slot));
      };
      // Thread 0 has the iterations 0 and 2. Its second write changes nothing, and is the last.
      host.lower([&](Ops &o) {
        WsloopOperands loop;
        loop.lastprivateSyms = {o.copier(false)};
        loop.lastprivateVars = {o.cells};
        loop.lastprivateConditional = {true};
        loop.schedule = schedule;
        loop.chunk = schedule == ScheduleKind::Static ? o.f.i64(1) : Value();
        const auto body = [&](Value own, Value i) {
          o.when(o.f.createICmp(IntPredicate::Slt, i, o.f.i64(3)), [&] {
            o.code({own, o.f.createAdd(o.f.createAnd(i, o.f.i64(1)), o.f.i64(6))}, write);
          });
        };
        o.parallel(2, [&] {
          o.f.createWsloop(
              loop, [&](Args own) { o.loop(o.f.i64(8), [&](Value i) { body(own[0], i); }); });
        });
      });
      CHECK_EQ(host.run(), "6");
    }
  }
}

TEST_CASE("copies of the host's variable keep its alignment, also in a nested lowering") {
  Host host("cpu");
  llvm::AllocaInst *variable = host.b.CreateAlloca(host.b.getInt64Ty());
  variable->setAlignment(llvm::Align(1024));
  host.b.CreateStore(host.b.getInt64(0), variable);
  const auto count = [](Ops &o, Value address) {
    o.add(o.cells, o.compute(o.i64, {address}, [](IRBuilder &b, Operands v) {
      llvm::Value *rest = b.CreateAnd(b.CreatePtrToInt(v[0], b.getInt64Ty()), 1023);
      return b.CreateZExt(b.CreateIsNull(rest), b.getInt64Ty());
    }));
  };
  const auto inTask = [&](Ops &o, Value original) {
    TaskOperands task;
    task.privateSyms = {o.copier()};
    task.privateVars = {original};
    o.f.createTask(task, [&](Args own) { count(o, own[0]); });
  };
  host.lower([&](Ops &o) {
    ParallelOperands parallel;
    parallel.numThreads = o.f.i32(2);
    parallel.privateSyms = {o.copier()};
    parallel.privateVars = {o.f.use(variable)};
    o.f.createParallel(parallel, [&](Args own) {
      count(o, own[0]);
      inTask(o, own[0]);
      o.code({o.cells, own[0]}, [&](IRBuilder &b, Operands v) {
        CHECK_EQ(lowerAt(b, v[0], [&](Ops &in) { inTask(in, in.f.use(v[1])); }), "");
      });
    });
  });
  CHECK_EQ(host.run(), "6");
}

TEST_CASE("a kernel calls a function that is defined after it") {
  for (const char *device : {"cpu", "simt"}) {
    for (const auto linkage : {llvm::Function::ExternalLinkage, llvm::Function::InternalLinkage}) {
      Host host(device);
      host.parse("declare i64 @later()\ndeclare i32 @omp_is_initial_device()");
      callFromKernel(host);
      llvm::Function *later = host.module->getFunction("later");
      later->setLinkage(linkage);
      llvm::IRBuilder<> b(llvm::BasicBlock::Create(*host.context, "", later));
      llvm::Value *isHost = b.CreateCall(host.module->getFunction("omp_is_initial_device"));
      b.CreateRet(b.CreateSelect(b.CreateIsNull(isHost), b.getInt64(42), b.getInt64(7)));
      CHECK_EQ(host.run(), "42");
    }
  }
}

TEST_CASE("a kernel's call of a function that nobody defines is a located error") {
  Host host("simt");
  host.parse("declare i64 @later()");
  callFromKernel(host);
  CHECK(llvm::StringRef(host.run()).starts_with("kernel.src:4:2: error: "));
}

TEST_CASE("one fragment maps a global, and the kernel of another only names it") {
  Host host("cpu");
  llvm::GlobalVariable *g = host.global("g", 7, llvm::GlobalValue::ExternalLinkage);
  const auto name = [&](Ops &o) { o.target([&] { touch(o, g); }); };
  const auto map = [&](Ops &o) { mapInKernel(o, g); };
  SUBCASE("the map comes first") {
    host.lower(map).refuse("device code uses '@g' without a map, so the map in another fragment "
                           "would transfer nothing; map it in every fragment whose kernels use it, "
                           "or else transfer it with 'always' or 'omp.target_update'",
                           name);
  }
  SUBCASE("the map comes second") {
    host.lower(name).refuse("this map would transfer nothing, since a kernel of another fragment "
                            "has given '@g' a lasting copy on the device",
                            map);
  }
  SUBCASE("the name is in a function that is defined later") {
    host.parse("declare i64 @later()");
    callFromKernel(host.lower(map));
    llvm::IRBuilder<> b(
        llvm::BasicBlock::Create(*host.context, "", host.module->getFunction("later")));
    b.CreateRet(b.CreateLoad(b.getInt64Ty(), g));
    CHECK(llvm::StringRef(host.run()).starts_with("kernel.src:4:2: error: device code uses '@g'"));
  }
  SUBCASE("the map has 'always'") {
    host.lower([&](Ops &o) { mapInKernel(o, g, MapType::From | MapType::Always); }).lower(name);
    host.b.CreateStore(host.b.CreateLoad(host.b.getInt64Ty(), g), host.cell(1));
    CHECK_EQ(host.run(), "42 42");
  }
}

} // namespace test
