// Each OpenMP construct of the host, made with the builder over the host's values, with host ops
// for its body and its recipes.

#include "Host.h"

namespace test {
namespace {

/// Runs the ops on a team of four threads, with `n` as 10.
std::string onTeam(llvm::function_ref<void(Ops &, Value n)> build) {
  Host host;
  host.lower([&](Ops &o) { o.parallel(4, [&] { build(o, o.f.use(host.n)); }); });
  return host.run(10);
}

/// An addition that loses counts unless the threads take turns.
void addPlainly(Ops &o, Value address, Value amount) {
  o.f.createStore(o.f.createAdd(o.load(address), amount), address);
}

TEST_CASE("parallel: if, num_threads, private, firstprivate and reduction") {
  Host host;
  llvm::GlobalVariable *seed = host.global("seed", 5, llvm::GlobalValue::InternalLinkage);
  for (llvm::Value *isWanted : {host.b.CreateIsNotNull(host.n), host.b.CreateIsNull(host.n)})
    host.lower([&](Ops &o) {
      ParallelOperands parallel;
      parallel.ifExpr = o.f.use(isWanted);
      parallel.numThreads = o.f.use(host.n);
      parallel.privateSyms = {o.copier(), o.copier(false)};
      parallel.privateVars = {o.f.use(seed), o.cell(1)};
      parallel.reductionSyms = {o.sum()};
      parallel.reductionVars = {o.cells};
      o.f.createParallel(parallel, [&](Args own) {
        o.add(own[0], o.f.i64(1));
        o.f.createStore(o.load(own[0]), own[1]);
        o.f.createBarrier();
        o.add(own[2], o.load(own[1]));
      });
    });
  CHECK_EQ(host.run(3), "24");
}

TEST_CASE("wsloop: each schedule, with the host's chunk size") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    for (const ScheduleKind kind : {ScheduleKind::Static, ScheduleKind::Dynamic,
                                    ScheduleKind::Guided, ScheduleKind::Runtime}) {
      WsloopOperands loop;
      loop.schedule = kind;
      loop.chunk = kind == ScheduleKind::Runtime ? Value() : n;
      o.f.createWsloop(loop, [&](Args) {
        o.loop(o.f.i64(100), [&](Value i) { o.add(o.cell(int(kind) - 1), i); });
      });
    }
  });
  CHECK_EQ(cells, "4950 4950 4950 0 4950");
}

TEST_CASE("wsloop: lastprivate, linear and ordered") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    WsloopOperands loop;
    loop.ordered = true;
    loop.lastprivateSyms = {o.copier(false)};
    loop.lastprivateVars = {o.cell(1)};
    loop.linearTypes = {o.i64};
    loop.linearVars = {o.cell(2)};
    loop.linearSteps = {o.f.i64(3)};
    o.f.createWsloop(loop, [&](Args own) {
      o.loop(n, [&](Value i) {
        o.f.createStore(o.load(own[1]), own[0]);
        o.add(own[1], o.f.i64(3));
        o.f.createOrdered({}, [&](Args) { o.append(0, i); });
      });
    });
  });
  CHECK_EQ(cells, "123456789 27 30");
}

TEST_CASE("doacross") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    WsloopOperands loop;
    loop.ordered = true;
    loop.orderedLoops = 1;
    o.f.createWsloop(loop, [&](Args) {
      o.loop(n, [&](Value i) {
        o.f.createDoacross(DoacrossKind::Sink, {o.f.createSub(i, o.f.i64(1))});
        o.append(0, i);
        o.f.createDoacross(DoacrossKind::Source);
      });
    });
  });
  CHECK_EQ(cells, "123456789");
}

TEST_CASE("scan") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    WsloopOperands loop;
    loop.reductionModifier = ReductionModifier::Inscan;
    loop.reductionSyms = {o.sum()};
    loop.reductionVars = {o.cell(10)};
    o.f.createWsloop(loop, [&](Args part) {
      o.loop(n, [&](Value i) {
        o.add(part[0], i);
        ScanOperands scan;
        scan.inclusiveVars = {part[0]};
        o.f.createScan(scan);
        o.add(o.cell(i), o.load(part[0]));
      });
    });
  });
  CHECK_EQ(cells, "0 1 3 6 10 15 21 28 36 45 45");
}

TEST_CASE("simd, loop, and a tiled nest") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    o.f.createWsloop({}, [&](Args) {
      o.f.createSimd({}, [&](Args) { o.loop(n, [&](Value i) { o.add(o.cell(0), i); }); });
    });
    o.f.createLoop({}, [&](Args) { o.loop(n, [&](Value i) { o.add(o.cell(1), i); }); });
    o.f.createWsloop({}, [&](Args) {
      LoopNestOperands nest;
      nest.lowerBounds = {o.f.i64(0), o.f.i64(0)};
      nest.upperBounds = {n, n};
      nest.steps = {o.f.i64(1), o.f.i64(1)};
      nest.tileSizes = {o.f.i64(3), o.f.i64(4)};
      o.f.createLoopNest(nest, [&](Args ij) { o.add(o.cell(2), o.f.createMul(ij[0], ij[1])); });
    });
  });
  CHECK_EQ(cells, "45 45 2025");
}

TEST_CASE("sections, single with copyprivate, scope, master and masked") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    o.f.createSections({}, [&](Args) {
      for (const int amount : {1, 10, 100})
        o.f.createSection({}, [&](Args) { o.add(0, amount); });
    });
    const Value own = o.f.createAlloca(o.i64);
    SingleOperands single;
    single.copyprivateSyms = {o.copier()};
    single.copyprivateVars = {own};
    o.f.createSingle(single, [&](Args) { o.f.createStore(o.load(o.cells), own); });
    o.add(o.cell(1), o.load(own));
    ScopeOperands scope;
    scope.reductionSyms = {o.sum()};
    scope.reductionVars = {o.cell(2)};
    o.f.createScope(scope, [&](Args part) { o.add(part[0], n); });
    o.f.createMaster({}, [&](Args) { o.add(3); });
    MaskedOperands masked;
    masked.filter = o.f.i32(3);
    o.f.createMasked(masked, [&](Args) { o.add(o.cell(4), o.ask("omp_get_thread_num")); });
  });
  CHECK_EQ(cells, "111 444 40 1 3");
}

TEST_CASE("critical, flush and the atomics") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    o.loop(o.f.i64(500), [&](Value) {
      o.f.createCritical({}, [&](Args) { addPlainly(o, o.cell(0), n); });
      AtomicUpdateOperands update;
      update.type = o.i64;
      update.address = o.cell(1);
      const auto plus = [](IRBuilder &b, Operands v) { return b.CreateAdd(v[0], v[1]); };
      o.f.createAtomicUpdate(update, [&](Args old) {
        o.f.createYield(o.compute(o.i64, {old[0], n}, plus, Effects::None));
      });
    });
    o.f.createAtomicWrite(n, o.cell(2));
    o.f.createFlush(Args());
    o.add(o.cell(3), o.f.createAtomicRead(o.i64, o.cell(2)));
    const Value outcome = o.f.createAtomicCompare(o.cell(4), o.f.i64(0), n);
    o.when(o.f.createExtractValue(outcome, o.f.module().path({1})), [&] { o.add(5); });
  });
  CHECK_EQ(cells, "20000 20000 10 40 10 1");
}

TEST_CASE("critical regions of one name exclude each other across fragments") {
  Host host;
  const auto count = [](Ops &o) {
    CriticalOperands critical;
    critical.lockName = o.f.module().name("counter");
    o.f.createCritical(critical, [&](Args) { addPlainly(o, o.cells, o.f.i64(1)); });
  };
  host.lower(count).lower(count);
  CHECK_EQ(llvm::count_if(host.module->globals(),
                          [](auto &global) { return global.getName().contains("counter"); }),
           1);
  CHECK_EQ(host.run(), "2");
}

TEST_CASE("tasks: depend, depobj, firstprivate, taskwait and taskyield") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    o.f.createSingle({}, [&](Args) {
      const Value object = o.f.createAlloca(o.f.module().pointerType());
      o.f.createDepobj(object, DependKind::Inout, o.cells);
      o.loop(n, [&](Value i) {
        o.f.createStore(i, o.cell(1));
        TaskOperands task;
        task.dependKinds = {DependKind::Depobj};
        task.dependVars = {object};
        task.privateSyms = {o.copier()};
        task.privateVars = {o.cell(1)};
        o.f.createTask(task, [&](Args own) {
          o.f.createTaskyield();
          o.append(0, o.load(own[0]));
        });
      });
      o.f.createTaskwait();
      o.f.createDepobj(object);
      o.add(o.cell(2), o.load(o.cells));
    });
  });
  CHECK_EQ(cells, "123456789 9 123456789");
}

TEST_CASE("taskloop and task reductions") {
  const std::string cells = onTeam([](Ops &o, Value n) {
    o.f.createSingle({}, [&](Args) {
      TaskloopOperands loop;
      loop.grainsize = n;
      loop.reductionSyms = {o.sum()};
      loop.reductionVars = {o.cells};
      o.f.createTaskloop(
          loop, [&](Args part) { o.loop(o.f.i64(100), [&](Value i) { o.add(part[0], i); }); });
      TaskgroupOperands group;
      group.taskReductionSyms = {o.sum()};
      group.taskReductionVars = {o.cell(1)};
      o.f.createTaskgroup(group, [&](Args shared) {
        o.loop(n, [&](Value i) {
          TaskOperands task;
          task.inReductionSyms = {o.sum()};
          task.inReductionVars = {shared[0]};
          o.f.createTask(task, [&](Args part) { o.add(part[0], i); });
        });
      });
    });
  });
  CHECK_EQ(cells, "4950 45");
}

TEST_CASE("teams and distribute on the host") {
  Host host;
  host.lower([&](Ops &o) {
    TeamsOperands teams;
    teams.numTeams = o.f.i32(2);
    teams.reductionSyms = {o.sum()};
    teams.reductionVars = {o.cells};
    o.f.createTeams(teams, [&](Args part) {
      o.f.createDistribute(
          {}, [&](Args) { o.loop(o.f.use(host.n), [&](Value i) { o.add(part[0], i); }); });
    });
    o.target([&] { o.add(o.cell(1), o.ask("omp_is_initial_device")); });
  });
  CHECK_EQ(host.run(100), "4950 1");
}

TEST_CASE("threadprivate and copyin of the host's variable") {
  Host host;
  llvm::GlobalVariable *variable = host.global("own", 0, llvm::GlobalValue::InternalLinkage);
  host.staysLoaded = true; // libomp remembers the variable
  host.b.CreateStore(host.n, variable);
  host.lower([&](Ops &o) {
    ParallelOperands parallel;
    parallel.numThreads = o.f.i32(4);
    parallel.copyinSyms = {o.copier()};
    parallel.copyinVars = {o.f.use(variable)};
    o.f.createParallel(parallel, [&](Args) {
      o.add(o.f.createThreadprivate(o.f.use(variable)), o.ask("omp_get_thread_num"));
    });
  });
  host.lower([&](Ops &o) {
    o.parallel(4, [&] {
      const Value own = o.f.createThreadprivate(o.f.use(variable));
      o.add(o.cell(o.ask("omp_get_thread_num")), o.load(own));
    });
  });
  CHECK_EQ(host.run(10), "10 11 12 13");
}

TEST_CASE("an error directive that only warns goes on") {
  Host host;
  llvm::Value *text = host.b.CreateGlobalString("this warning is expected");
  host.lower([&](Ops &o) {
    o.f.createError(ErrorSeverity::Warning, o.f.use(text));
    o.add(0);
  });
  CHECK_EQ(host.run(), "1");
}

} // namespace
} // namespace test
