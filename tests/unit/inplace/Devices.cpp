// Target regions in place: callbacks on devices, and the host's functions and variables there.

#include "Host.h"

namespace test {
namespace {

using llvm::GlobalValue;

void onEachDevice(llvm::function_ref<void(Host &)> check) {
  for (const std::string device : {"cpu", "simt"}) {
    CAPTURE(device);
    Host host(device);
    check(host);
  }
}

void teams(Ops &o, int count, Emit body) {
  TeamsOperands operands;
  operands.numTeams = o.f.i32(count);
  operands.threadLimit = o.f.i32(4);
  o.f.createTeams(operands, [&](Args) { body(); });
}

void distribute(Ops &o, int count, Each body) {
  teams(o, 2, [&] { o.f.createDistribute({}, [&](Args) { o.loop(o.f.i64(count), body); }); });
}

/// Kernels that end up in the three modes. Each counts how often its team-level code has run.
void lowerEveryMode(Host &host) {
  host.lower([](Ops &o) {
    const auto addRange = [&](Value count) {
      o.parallelSum(count, [&](Value i, Value part) { o.add(part, i); });
    };
    o.target([&] { addRange(o.load(o.cell(4))); });
    o.target([&] {
      distribute(o, 6, [&](Value) {
        o.add(1);
        o.when(o.f.i1(true),
               [&] { o.parallel(4, [&] { o.when(o.isThread(0), [&] { o.add(2); }); }); });
      });
    });
    o.target([&] {
      o.add(3);
      addRange(o.f.i64(5));
    });
  });
}

TEST_CASE("a callback runs once for the host and once for the device") {
  onEachDevice([](Host &host) {
    llvm::SmallVector<bool> wasInHost;
    host.lower([&](Ops &o) {
      o.target([&] {
        o.code({o.cells}, [&](IRBuilder &b, Operands v) {
          wasInHost.push_back(b.GetInsertBlock()->getModule() == host.module.get());
          b.CreateStore(b.getInt64(wasInHost.back() ? 1 : 2), v[0]);
        });
        o.add(o.cell(1), o.ask("omp_is_initial_device"));
      });
    });
    CHECK_EQ(wasInHost.size(), 2);
    CHECK_EQ(llvm::count(wasInHost, true), 1);
    CHECK_EQ(host.run(), "2");
  });
}

TEST_CASE("side effects of team-level host ops happen once in every kernel mode") {
  onEachDevice([](Host &host) {
    host.b.CreateStore(host.n, host.cell(4));
    lowerEveryMode(host);
    CHECK_EQ(host.run(100), "4960 6 6 1 100");
  });
}

TEST_CASE("host ops give valid code for an NVIDIA GPU") {
  Host host("sm_90");
  lowerEveryMode(host);
  const auto modules = host.deviceModules();
  REQUIRE_EQ(modules.size(), 1);
  CHECK(modules[0]->getTargetTriple().isNVPTX());
  CHECK_EQ(
      llvm::count_if(*modules[0], [](llvm::Function &each) { return each.hasKernelCallingConv(); }),
      3);
  host.assembleIfPossible();
}

TEST_CASE("team-level code of a callback is guarded, unless that would not be safe") {
  const auto isGuarded = [](const std::function<void(IRBuilder &, Operands)> &teamLevel) {
    Host host("sm_90");
    host.lower([&](Ops &o) {
      o.target([&] {
        distribute(o, 4, [&](Value) {
          o.code({o.cells}, teamLevel);
          o.parallel(4, [&] { o.add(0); });
        });
      });
    });
    return host.deviceModules().at(0)->getFunction("__davit_enter_guard") != nullptr;
  };
  CHECK(isGuarded([](IRBuilder &b, Operands v) { b.CreateStore(b.getInt64(1), v[0]); }));
  CHECK_FALSE(
      isGuarded([](IRBuilder &b, Operands) { b.CreateFence(llvm::AtomicOrdering::Acquire); }));
  CHECK_FALSE(isGuarded([](IRBuilder &b, Operands) {
    b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction("may_fork", b.getVoidTy()));
  }));
}

TEST_CASE("outlined bodies and cpu kernels are compiled for the processor of the host's function") {
  Host host("cpu");
  host.function->addFnAttr("target-features", "+avx2");
  host.function->addFnAttr(llvm::Attribute::NoReturn);
  int bodies = 0;
  host.lower([&](Ops &o) {
    o.target([&] {
      o.parallel(2, [&] {
        o.code({}, [&](IRBuilder &b, Operands) {
          const llvm::Function &body = *b.GetInsertBlock()->getParent();
          bodies += body.getFnAttribute("target-features").getValueAsString() == "+avx2" &&
                    !body.doesNotReturn();
        });
      });
    });
  });
  CHECK_EQ(bodies, 2);
}

TEST_CASE("a team-level slot of a callback is shared with the team") {
  onEachDevice([](Host &host) {
    host.lower([](Ops &o) {
      o.target([&] {
        distribute(o, 4, [&](Value i) {
          HostOperands withSlot;
          withSlot.arguments = {i};
          withSlot.type = o.f.module().pointerType();
          const Value slot = o.f.createHost(withSlot, [](HostCall &call) {
            llvm::Value *made = call.createSlot(call.builder().getInt64Ty());
            call.builder().CreateStore(call.operands()[0], made);
            return made;
          });
          o.parallel(4, [&] {
            o.f.createWsloop(
                {}, [&](Args) { o.loop(o.f.i64(10), [&](Value) { o.add(slot, o.f.i64(1)); }); });
          });
          o.add(o.cell(i), o.load(slot));
        });
      });
    });
    CHECK_EQ(host.run(), "10 11 12 13");
  });
}

TEST_CASE("a kernel may call a function whose constructs have been lowered for the host") {
  onEachDevice([](Host &host) {
    llvm::Function *shared = host.define("shared", [](IRBuilder &b, llvm::Value *address) {
      llvm::Value *cells = b.CreateIntToPtr(address, b.getPtrTy());
      const auto work = [](Ops &in) {
        in.f.createWsloop({}, [&](Args) {
          in.loop(in.f.i64(10), [&](Value index) { in.add(in.cells, index); });
        });
        in.add(in.cell(1), in.ask("omp_get_level"));
      };
      CHECK_EQ(lowerAt(b, cells, work), "");
      return address;
    });
    host.lower([&](Ops &o) {
      o.target([&] {
        o.parallel(2, [&] {
          o.code({o.cells}, [&](IRBuilder &b, Operands v) {
            b.CreateCall(shared, b.CreatePtrToInt(v[0], b.getInt64Ty()));
          });
        });
      });
    });
    CHECK_EQ(host.run(), "45 2");
  });
}

TEST_CASE("the host's functions are copied to the device with all that they reach") {
  onEachDevice([](Host &host) {
    llvm::GlobalVariable *offset = host.global("offset", 1000, GlobalValue::PrivateLinkage);
    offset->setConstant(true);
    llvm::Function *inner = host.define("inner", [&](IRBuilder &b, llvm::Value *x) {
      return b.CreateAdd(x, b.CreateLoad(b.getInt64Ty(), offset));
    });
    auto *table = new llvm::GlobalVariable(*host.module, inner->getType(), true,
                                           GlobalValue::InternalLinkage, inner, "table");
    llvm::Function *outer = host.define("outer", [&](IRBuilder &b, llvm::Value *x) {
      llvm::Value *callee = b.CreateLoad(b.getPtrTy(), table);
      return b.CreateCall(inner->getFunctionType(), callee, b.CreateMul(x, x));
    });
    outer->setLinkage(GlobalValue::ExternalLinkage);
    inner =
        host.define("fast", [&](IRBuilder &b, llvm::Value *x) { return b.CreateCall(outer, x); });
    inner->setCallingConv(llvm::CallingConv::Fast);

    // By the IR's `call`, by the host's pointer in a callback, and by name in a callback.
    host.lower([&](Ops &o) {
      o.target([&] { o.add(o.cell(0), o.f.createCall(o.f.use(inner), {o.f.i64(2)})); });
    });
    host.lower([&](Ops &o) {
      const auto direct = [&](IRBuilder &b, Operands) {
        return b.CreateCall(outer, b.getInt64(3));
      };
      o.target([&] { o.add(o.cell(1), o.compute(o.i64, {}, direct)); });
    });
    host.lower([&](Ops &o) {
      const auto named = [&](IRBuilder &b, Operands) {
        llvm::Module &module = *b.GetInsertBlock()->getModule();
        return b.CreateCall(module.getOrInsertFunction("inner", outer->getFunctionType()),
                            b.getInt64(4));
      };
      o.target([&] { o.add(o.cell(2), o.compute(o.i64, {}, named)); });
    });
    CHECK_EQ(host.deviceModules().size(), 3);
    for (const auto &module : host.deviceModules())
      CHECK_FALSE(module->getFunction("inner")->isDeclaration());
    CHECK_EQ(host.run(), "1004 1009 1004");
  });
}

/// A kernel whose digit only its callback knows, and then the same again for the smaller digits.
void countDown(IRBuilder &at, llvm::Value *cells, int64_t digit, const LowerOptions &options) {
  const auto build = [&](Ops &o) {
    const auto hidden = [digit](IRBuilder &b, Operands) { return b.getInt64(digit); };
    o.target([&] { o.append(0, o.compute(o.i64, {}, hidden)); });
    o.code({o.cells}, [&](IRBuilder &b, Operands v) { countDown(b, v[0], digit - 1, options); });
  };
  if (digit > 0)
    CHECK_EQ(lowerAt(at, cells, build, options), "");
}

TEST_CASE("fragments that look alike have kernels of their own") {
  onEachDevice([](Host &host) {
    countDown(host.b, host.cells, 3, host.options);
    countDown(host.b, host.cells, 2, host.options);
    CHECK_EQ(host.run(), "32121");
  });
}

TEST_CASE("a variable of the host has one copy on the device, for all fragments") {
  for (const auto linkage : {GlobalValue::InternalLinkage, GlobalValue::ExternalLinkage})
    onEachDevice([&](Host &host) {
      llvm::GlobalVariable *counter = host.global("counter", 5, linkage);
      llvm::Function *bump = host.define("bump", [&](IRBuilder &b, llvm::Value *x) {
        llvm::Value *old = b.CreateLoad(b.getInt64Ty(), counter);
        b.CreateStore(b.CreateAdd(old, x), counter);
        return old;
      });
      const auto report = [&](int index) {
        host.b.CreateStore(host.b.CreateLoad(host.b.getInt64Ty(), counter), host.cell(index));
      };
      host.lower([&](Ops &o) { o.target([&] { o.f.createCall(o.f.use(bump), {o.f.i64(10)}); }); });
      host.lower([&](Ops &o) { o.target([&] { o.add(o.f.use(counter), o.f.i64(100)); }); });
      report(0);
      host.lower([&](Ops &o) {
        TargetUpdateOperands update;
        update.maps = {o.map(o.f.use(counter), 1, MapType::From)};
        o.f.createTargetUpdate(update);
      });
      report(1);
      CHECK_EQ(host.run(), "5 115");
    });
}

TEST_CASE("a variable of the host that is mapped travels with its map") {
  onEachDevice([](Host &host) {
    llvm::GlobalVariable *variable = host.global("variable", 0, GlobalValue::InternalLinkage);
    host.b.CreateStore(host.n, variable);
    host.lower([&](Ops &o) {
      TargetOperands target;
      target.maps = {o.map(o.f.use(variable), 1)};
      o.f.createTarget(target, [&](Args mapped) {
        o.add(mapped[0], o.f.i64(1));
        o.add(o.f.use(variable), o.f.i64(10));
      });
    });
    host.b.CreateStore(host.b.CreateLoad(host.b.getInt64Ty(), variable), host.cells);
    CHECK_EQ(host.run(100), "111");
  });
}

TEST_CASE("data constructs in one fragment serve the kernels of others") {
  onEachDevice([](Host &host) {
    host.lower([](Ops &o) {
      TargetEnterDataOperands enter;
      enter.maps = {o.map(o.cells, cellCount, MapType::To)};
      o.f.createTargetEnterData(enter);
    });
    host.lower([&](Ops &o) { o.target([&] { o.add(0, 2); }); });
    llvm::Value *onHost = host.b.CreateLoad(host.b.getInt64Ty(), host.cells);
    host.lower([](Ops &o) {
      TargetExitDataOperands exit;
      exit.maps = {o.map(o.cells, cellCount, MapType::From)};
      o.f.createTargetExitData(exit);
    });
    host.b.CreateStore(onHost, host.cell(1));
    host.lower([&](Ops &o) {
      TargetDataOperands data;
      data.maps = {o.map(o.cells, cellCount)};
      o.f.createTargetData(data, [&](Args) {
        o.code({o.cells}, [&](IRBuilder &b, Operands v) {
          lowerAt(b, v[0], [](Ops &in) { in.target([&] { in.add(2, 7); }); }, host.options);
        });
      });
    });
    CHECK_EQ(host.run(), "2 0 7");
  });
}

TEST_CASE("a callback in a kernel lowers its own constructs for the device") {
  onEachDevice([](Host &host) {
    host.lower([&](Ops &o) {
      o.target([&] {
        distribute(o, 4, [&](Value i) {
          o.code({o.cell(i)}, [&](IRBuilder &b, Operands v) {
            const auto addRange = [](Ops &in) {
              in.add(0, 100);
              in.parallelSum(in.f.i64(10), [&](Value j, Value part) { in.add(part, j); });
            };
            lowerAt(b, v[0], addRange, host.options);
          });
        });
      });
    });
    CHECK_EQ(host.run(), "145 145 145 145");
  });
}

TEST_CASE("what cannot go to a device is refused") {
  Host host("simt");
  host.refuse("'test', which the host has not finished emitting", [&](Ops &o) {
    o.target([&] { o.f.createCall(o.f.use(host.function), {o.cells, o.f.i64(0)}); });
  });
  host.define("helper", [](IRBuilder &, llvm::Value *x) { return x; });
  host.refuse("'helper' has another type in the LLVM module", [&](Ops &o) {
    o.target([&] {
      o.code({}, [](IRBuilder &b, Operands) {
        b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction("helper", b.getVoidTy()));
      });
    });
  });
  host.refuse("cannot run on a GPU", [&](Ops &o) {
    o.target([&] {
      o.code({o.cells}, [](IRBuilder &b, Operands v) {
        lowerAt(b, v[0], [](Ops &in) { in.f.createMpiWtime(); });
      });
    });
  });
  // The device's module comes first, so a host that remembers what it made there goes wrong.
  llvm::Value *remembered = nullptr;
  host.refuse("of another module", [&](Ops &o) {
    o.target([&] {
      o.code({o.cells}, [&](IRBuilder &b, Operands v) {
        remembered = remembered ? remembered : b.CreateGlobalString("text");
        b.CreateStore(remembered, v[0]);
      });
    });
  });
  host.options.offload = "gpu";
  host.refuse("'gpu' is no device", [](Ops &) {});
}

} // namespace
} // namespace test
