// Exceptions in the host's code, and what outlined code keeps of the host's function.

#include "Host.h"

#include <llvm/IR/ValueSymbolTable.h>

namespace test {
namespace {

constexpr llvm::StringLiteral thrower = R"(
@_ZTIl = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
define void @boom() uwtable {
  %e = call ptr @__cxa_allocate_exception(i64 8)
  call void @__cxa_throw(ptr %e, ptr @_ZTIl, ptr null)
  unreachable
}
define void @work(ptr %cells) uwtable {
  ret void
})";

/// Has the test's function call `work`, and catch all that comes out of it.
void catchWork(Host &host) {
  host.module->getOrInsertFunction("__cxa_begin_catch", host.b.getPtrTy(), host.b.getPtrTy());
  host.module->getOrInsertFunction("__cxa_end_catch", host.b.getVoidTy());
  host.parse(R"(
declare i32 @__gxx_personality_v0(...)
define void @guard(ptr %cells) uwtable personality ptr @__gxx_personality_v0 {
  invoke void @work(ptr %cells) to label %end unwind label %pad
pad:
  %caught = landingpad {ptr, i32} catch ptr null
  %exception = extractvalue {ptr, i32} %caught, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  store i64 1, ptr %cells
  br label %end
end:
  ret void
})");
  host.call(host.b, "guard", host.cells);
}

void lowerInWork(Host &host, Build build) {
  CHECK_EQ(lowerAt(host.into("work"), host.module->getFunction("work")->getArg(0), build), "");
}

/// Invokes `boom` with a pad for its type. Leaves the builder there, and returns the pad.
llvm::LandingPadInst *invokeBoom(Host &host, IRBuilder &b) {
  llvm::Function *function = b.GetInsertBlock()->getParent();
  auto *never = llvm::BasicBlock::Create(b.getContext(), "", function);
  auto *caught = llvm::BasicBlock::Create(b.getContext(), "", function);
  b.CreateInvoke(host.module->getFunction("boom"), never, caught);
  llvm::IRBuilder<>(never).CreateUnreachable();
  b.SetInsertPoint(caught);
  llvm::LandingPadInst *pad =
      b.CreateLandingPad(llvm::StructType::get(b.getPtrTy(), b.getInt32Ty()), 1);
  pad->addClause(host.module->getNamedGlobal("_ZTIl"));
  return pad;
}

void useCxxPersonality(Host &host) {
  host.parse("declare i32 @__gxx_personality_v0(...)");
  host.function->setPersonalityFn(host.module->getFunction("__gxx_personality_v0"));
}

} // namespace

TEST_CASE("an exception that would leave a construct ends the program") {
  for (const llvm::StringRef construct : {"critical", "parallel", "task", "call op"}) {
    for (const bool isKnownToBeCxx : {true, false}) {
      CAPTURE(construct.str());
      Host host;
      host.parse(thrower);
      if (isKnownToBeCxx)
        catchWork(host);
      lowerInWork(host, [&](Ops &o) {
        const auto body = [&](Args) {
          o.code({}, [&](IRBuilder &b, Operands) { host.call(b, "boom", {}); });
        };
        CallOperands call;
        call.callee = o.f.use(host.module->getFunction("boom"));
        if (construct == "critical")
          o.f.createCritical({}, body);
        else if (construct == "parallel")
          o.parallel(1, [&] { body({}); });
        else if (construct == "task")
          o.f.createTask({}, body);
        else
          o.f.createCritical({}, [&](Args) { o.f.createCall(call); });
      });
      if (!isKnownToBeCxx) { // the choice of a personality is still the host's
        CHECK_FALSE(host.module->getFunction("work")->hasPersonalityFn());
        catchWork(host);
      }
      CHECK_EQ(host.runToAbort(),
               isKnownToBeCxx ? "terminate called after throwing an instance of 'long'\n" : "");
    }
  }
}

TEST_CASE("an exception leaves a callback's code that is in no construct") {
  Host host;
  host.parse(thrower);
  catchWork(host);
  lowerInWork(host, [&](Ops &o) {
    o.f.createBarrier();
    o.code({}, [&](IRBuilder &b, Operands) { host.call(b, "boom", {}); });
  });
  CHECK_EQ(host.run(), "1");
}

TEST_CASE("a callback's 'resume' in a construct ends the program") {
  Host host;
  host.parse(thrower);
  catchWork(host);
  host.module->getFunction("work")->setPersonalityFn(
      host.module->getFunction("__gxx_personality_v0"));
  lowerInWork(host, [&](Ops &o) {
    o.f.createCritical({}, [&](Args) {
      o.code({}, [&](IRBuilder &b, Operands) {
        b.CreateResume(invokeBoom(host, b));
        b.SetInsertPoint(
            llvm::BasicBlock::Create(b.getContext(), "", b.GetInsertBlock()->getParent()));
      });
    });
  });
  CHECK(llvm::StringRef(host.runToAbort()).starts_with("terminate called"));
}

TEST_CASE("a callback catches an exception by its type in a parallel region") {
  Host host;
  host.parse(thrower);
  useCxxPersonality(host);
  host.parse("declare ptr @__cxa_begin_catch(ptr)\ndeclare void @__cxa_end_catch()");
  const auto tryAndCatch = [&](IRBuilder &b, Operands) {
    llvm::LandingPadInst *pad = invokeBoom(host, b);
    host.call(b, "__cxa_begin_catch", b.CreateExtractValue(pad, 0));
    host.call(b, "__cxa_end_catch", {});
    llvm::Value *wanted =
        b.CreateIntrinsic(llvm::Intrinsic::eh_typeid_for, b.getPtrTy(), pad->getClause(0));
    return b.CreateZExt(b.CreateICmpEQ(b.CreateExtractValue(pad, 1), wanted), b.getInt64Ty());
  };
  host.lower(
      [&](Ops &o) { o.parallel(3, [&] { o.add(o.cells, o.compute(o.i64, {}, tryAndCatch)); }); });
  CHECK_EQ(host.run(), "3");
}

TEST_CASE("a kernel calls functions that have landing pads") {
  for (const char *device : {"cpu", "simt"}) {
    Host host(device);
    useCxxPersonality(host);
    host.parse(R"(
define void @bump(ptr %cells) {
  store i64 5, ptr %cells
  ret void
}
define void @work(ptr %cells) {
  ret void
})");
    lowerInWork(host, [&](Ops &o) {
      o.f.createCritical({}, [&](Args) {
        o.code({o.cells}, [&](IRBuilder &b, Operands v) { host.call(b, "bump", v); });
      });
    });
    host.lower([&](Ops &o) {
      o.target(
          [&] { o.code({o.cells}, [&](IRBuilder &b, Operands v) { host.call(b, "work", v); }); });
    });
    CHECK_EQ(host.run(), "5");
  }
}

TEST_CASE("a callback in a kernel lowers a construct that calls the host's function") {
  for (const char *device : {"cpu", "simt"}) {
    for (const bool hasPersonality : {true, false}) {
      Host host(device);
      if (hasPersonality)
        useCxxPersonality(host);
      host.parse("define void @bump(ptr %cells) {\n store i64 5, ptr %cells\n ret void\n}");
      const auto inner = [&](Ops &in) {
        in.parallel(2, [&] {
          in.f.createCritical({}, [&](Args) {
            in.code({in.cells}, [&](IRBuilder &b, Operands v) { host.call(b, "bump", v); });
          });
        });
      };
      host.lower([&](Ops &o) {
        o.target(
            [&] { o.code({o.cells}, [&](IRBuilder &b, Operands v) { lowerAt(b, v[0], inner); }); });
      });
      CHECK_EQ(host.run(), "5");
    }
  }
}

TEST_CASE("outlined code is compiled as the host's function is") {
  using Kind = llvm::Attribute;
  static constexpr Kind::AttrKind kinds[] = {Kind::NullPointerIsValid, Kind::NoRedZone,
                                             Kind::NoImplicitFloat, Kind::SpeculativeLoadHardening};
  Host host("cpu");
  useCxxPersonality(host);
  for (const Kind::AttrKind kind : kinds)
    host.function->addFnAttr(kind);
  host.function->setGC("statepoint-example");
  host.b.setFastMathFlags(llvm::FastMathFlags::getFast());
  host.lower([&](Ops &o) {
    const auto body = [&](Args) {
      o.code({o.cells}, [](IRBuilder &b, Operands v) {
        llvm::Value *zero = b.CreateLoad(b.getDoubleTy(), v[0]);
        b.CreateStore(b.CreateFAdd(zero, zero, "marked"), v[0]);
      });
    };
    o.parallel(1, [&] { body({}); });
    o.f.createTask({}, body);
    o.f.createTeams({}, body);
    o.target([&] { o.parallel(1, [&] { body({}); }); });
  });
  host.finish();
  unsigned found = 0;
  const auto check = [&](llvm::Module &module) {
    for (llvm::Function &function : module) {
      const auto *sum =
          llvm::cast_or_null<llvm::Instruction>(function.getValueSymbolTable()->lookup("marked"));
      if (!sum)
        continue;
      ++found;
      CHECK(sum->isFast());
      for (const Kind::AttrKind kind : kinds)
        CHECK(function.hasFnAttribute(kind));
      CHECK((function.hasGC() && function.getGC() == "statepoint-example"));
      CHECK((function.hasPersonalityFn() &&
             function.getPersonalityFn() == module.getFunction("__gxx_personality_v0")));
    }
  };
  check(*host.module);
  check(*host.deviceModules().front());
  CHECK_EQ(found, 5);
  CHECK_EQ(host.run(), "");
}

} // namespace test
