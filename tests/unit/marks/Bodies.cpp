// What the host's code between two marks may hold.

#include "Marked.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

namespace test {
namespace {

constexpr llvm::StringLiteral exceptions = R"(
  @_ZTIl = external constant ptr
  @_ZTIi = external constant ptr
  declare ptr @__cxa_allocate_exception(i64)
  declare void @__cxa_throw(ptr, ptr, ptr)
  declare ptr @__cxa_begin_catch(ptr) nounwind
  declare void @__cxa_end_catch() nounwind
  declare i32 @__gxx_personality_v0(...)
  define i64 @halve(i64 %x) uwtable {
    %odd = trunc i64 %x to i1
    br i1 %odd, label %throw, label %even
  throw:
    %e = call ptr @__cxa_allocate_exception(i64 8)
    store i64 %x, ptr %e
    call void @__cxa_throw(ptr %e, ptr @_ZTIl, ptr null)
    unreachable
  even:
    %half = sdiv i64 %x, 2
    ret i64 %half
  }
)";

constexpr llvm::StringLiteral debugInfo = R"(
  !llvm.dbg.cu = !{!0}
  !llvm.module.flags = !{!2}
  !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
  !1 = !DIFile(filename: "sum.c", directory: "/")
  !2 = !{i32 2, !"Debug Info Version", i32 3}
  !3 = distinct !DISubprogram(name: "body", scope: !1, file: !1, line: 1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
  !4 = !DISubroutineType(types: !{null})
  !5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
  !6 = !DILocalVariable(name: "sum", scope: !3, file: !1, line: 2, type: !5)
  !7 = !DILocalVariable(name: "part", scope: !3, file: !1, line: 4, type: !5)
  !8 = !DILocation(line: 2, scope: !3)
  !9 = !DILocation(line: 4, scope: !3)
)";

std::string withPersonality(llvm::StringRef instructions) {
  return ("define void @body(ptr %cells, i64 %n) uwtable personality ptr @__gxx_personality_v0 "
          "{\n" +
          instructions + "\n}\n" + exceptions)
      .str();
}

TEST_CASE("a parallel loop with a reduction, an invoke, a critical region and debug records") {
  for (const bool optimizes : {false, true}) {
    Marked host(R"(
      define void @body(ptr %cells, i64 %n) personality ptr @__gxx_personality_v0 !dbg !3 {
        %sum = alloca i64
        %exception = alloca ptr
          #dbg_declare(ptr %sum, !6, !DIExpression(), !8)
        store i64 0, ptr %sum
        %i = value i64
        begin loop `omp.parallel num_threads(4) omp.wsloop reduction(@add %0) omp.loop_nest %1 = 0 to %2 step 1` ptr %sum, i64 %i, i64 %n
        %half = invoke i64 @halve(i64 %i) to label %join unwind label %pad, !dbg !9
      pad:
        %caught = landingpad {ptr, i32} catch ptr @_ZTIl
        %pointer = extractvalue {ptr, i32} %caught, 0
        store ptr %pointer, ptr %exception
        %selector = extractvalue {ptr, i32} %caught, 1
        %long = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIl)
        %matches = icmp eq i32 %selector, %long
        br i1 %matches, label %handler, label %resume
      handler:
        %again = load ptr, ptr %exception
        %object = call ptr @__cxa_begin_catch(ptr %again)
        %thrown = load i64, ptr %object
        begin lock `omp.critical`
        %old = load i64, ptr %cells
        %new = add i64 %old, %thrown
        store i64 %new, ptr %cells
        end lock
        call void @__cxa_end_catch()
        br label %join
      resume:
        resume {ptr, i32} %caught
      join:
        %part = phi i64 [%half, %0], [0, %handler]
          #dbg_value(i64 %part, !7, !DIExpression(), !9)
        %before = load i64, ptr %sum, !dbg !9
        %after = add i64 %before, %part
        store i64 %after, ptr %sum
        end loop
        %total = load i64, ptr %sum
        add 1, %total
        ret void
      })" + exceptions.str() +
                debugInfo.str());
    host.lower();
    std::set<std::string> inOutlined;
    for (llvm::Instruction &each : llvm::instructions(host.module->getFunction("body_parallel")))
      for (const llvm::DbgVariableRecord &record : llvm::filterDbgVars(each.getDbgRecordRange()))
        if (!record.isKillLocation())
          inOutlined.insert(record.getVariable()->getName().str());
    CHECK(inOutlined == std::set<std::string>{"part", "sum"});
    if (optimizes)
      host.optimize();
    CHECK_EQ(host.run(1000), "250000 124750");
  }
}

TEST_CASE("an exception that would leave a region ends the program") {
  const auto outerHandler = [](llvm::StringRef construct, llvm::StringRef call) {
    return withPersonality(("invoke i64 @halve(i64 2) to label %start unwind label %pad\nstart:\n"
                            "begin r `" +
                            construct + "`\n" + call + R"(
        br label %done
      done:
        end r
        br label %after
      inner:
        %wrong = landingpad {ptr, i32} catch ptr @_ZTIi
        %selector = extractvalue {ptr, i32} %wrong, 1
        %int = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
        %matches = icmp eq i32 %selector, %int
        br i1 %matches, label %done, label %after
      own:
        landingpad {ptr, i32} catch ptr null
        br label %after
      pad:
        landingpad {ptr, i32} catch ptr null
        br label %after
      after:
        ret void)")
                               .str());
  };
  for (const char *construct : {"omp.critical", "omp.parallel num_threads(1)", "omp.task"}) {
    for (const char *call :
         {"call i64 @halve(i64 3)", "invoke i64 @halve(i64 3) to label %on unwind label %pad\non:",
          "invoke i64 @halve(i64 3) to label %on unwind label %own\non:",
          "invoke i64 @halve(i64 3) to label %on unwind label %inner\non:"}) {
      CAPTURE(std::string(construct) + ": " + call);
      CHECK_NE(Marked(outerHandler(construct, call)).lower().runToAbort(), "survived");
    }
  }
}

TEST_CASE("marks may be invokes") {
  Marked host(withPersonality(R"(
      %slot = alloca i32
      %id = load i32, ptr %slot
      invoke void (...) @__davit_v1_begin(i32 %id, ptr @parallel) to label %inside unwind label %pad
    inside:
      add 0, 1
      invoke void (...) @__davit_v1_mark(ptr @barrier) to label %later unwind label %pad
    later:
      %seen = load i64, ptr %cells
      add 1, %seen
      invoke void (...) @__davit_v1_end(i32 %id) to label %after unwind label %pad
    after:
      %seven = phi i64 [7, %later]
      add 2, %seven
      ret void
    pad:
      %e = landingpad {ptr, i32} cleanup
      resume {ptr, i32} %e)") +
              "@parallel = private constant [27 x i8] c\"omp.parallel num_threads(3)\"\n"
              "@barrier = private constant [11 x i8] c\"omp.barrier\"\n");
  CHECK_EQ(host.lower().run(), "3 9 7");
}

TEST_CASE("regions share a block that ends the program") {
  const std::string source = inBody(R"(
      %bad = icmp eq i64 %n, 1
      begin first `omp.parallel num_threads(2)`
      br i1 %bad, label %fail, label %one
    one:
      add 0, 1
      end first
      %worse = icmp eq i64 %n, 2
      br i1 %worse, label %fail, label %between
    between:
      begin second `omp.task`
      br i1 %bad, label %fail, label %two
    fail:
      %why = phi i64 [1, %0], [2, %one], [3, %between]
      store volatile i64 %why, ptr %cells
      call void @abort()
      unreachable
    two:
      add 1, 1
      end second
      mark `omp.taskwait`)",
                                    "declare void @abort()");
  CHECK_EQ(Marked(source).lower().run(), "2 1");
}

TEST_CASE("a region whose end is never reached") {
  Marked host(inBody(R"(
      begin r `omp.masked filter(5)`
      call void @abort()
      unreachable
    dead:
      end r
      add 0, 4)",
                     "declare void @abort()"));
  CHECK_EQ(host.lower().run(), "4");
}

TEST_CASE("control flow, assembly and types that the IR does not have") {
  Marked host(inBody(R"(
      %named = insertvalue %Pair zeroinitializer, i64 20, 1
      begin r `omp.parallel num_threads(2)`
      %place = getelementptr ptr, ptr @labels, i64 %n
      %label = load ptr, ptr %place
      indirectbr ptr %label, [label %zero, label %one]
    zero:
      br label %join
    one:
      %isOne = icmp eq ptr %label, blockaddress(@body, %one)
      %flag = zext i1 %isOne to i64
      add 0, %flag
      switch i64 %n, label %zero [i64 1, label %join
                                  i64 2, label %join]
    join:
      %pair = phi %Pair [zeroinitializer, %zero], [%named, %one], [%named, %one]
      %twenty = extractvalue %Pair %pair, 1
      %same = call i64 asm "", "=r,0"(i64 %twenty)
      callbr void asm "", "!i"() to label %straight [label %jumped]
    jumped:
      br label %straight
    straight:
      %way = phi i64 [%same, %join], [-1, %jumped]
      add 1, %way
      %lanes = insertelement <2 x i64> <i64 5, i64 6>, i64 %n, i32 0
      %swapped = shufflevector <2 x i64> %lanes, <2 x i64> poison, <2 x i32> <i32 1, i32 0>
      %six = extractelement <2 x i64> %swapped, i32 0
      add 2, %six
      %wide = zext i64 %six to i8192
      %shifted = shl i8192 %wide, 1
      %twelve = trunc i8192 %shifted to i64
      add 3, %twelve
      end r)",
                     "@labels = constant [2 x ptr] [ptr blockaddress(@body, %zero), "
                     "ptr blockaddress(@body, %one)]")
                  .insert(0, "%Pair = type {i32, i64}\n"));
  CHECK_EQ(host.lower().run(1), "2 40 12 24");
}

TEST_CASE("instructions keep their flags, attributes and metadata") {
  Marked host(inBody(R"(
      begin r `omp.parallel`
      %x = load double, ptr %cells, align 32, !nontemporal !0, !mine !0
      %y = fadd nnan contract double %x, %x
      call void @use(double noundef %y) cold ["deopt"(i64 %n)]
      end r)",
                     "declare void @use(double) nounwind\n!0 = !{i32 1}"));
  const std::string lowered = host.lower().text();
  for (const char *part : {"align 32, !nontemporal !", ", !mine !", "%y = fadd nnan contract",
                           "@use(double noundef %y) #", "[ \"deopt\"(i64 %"})
    CHECK_MESSAGE(llvm::StringRef(lowered).contains(part), part);
}

TEST_CASE("a cancelled thread runs the host's cleanups on its way out") {
  // Cell 0 counts objects made, and cell 1 objects destroyed.
  const auto with = [](llvm::StringRef construct, llvm::StringRef cancel) {
    return inBody(("%i = value i64\nbegin team `omp.parallel num_threads(3)`\nbegin r `" +
                   construct + "` i64 %i\nadd 0, 1\n%stop = mark i32 `" + cancel + R"(`
        %leaves = icmp ne i32 %stop, 0
        br i1 %leaves, label %cleanup, label %rest
      rest:
        add 2, 1
        br label %cleanup
      cleanup:
        add 1, 1
        end r
        add 3, 1
        end team)")
                      .str());
  };
  CHECK_EQ(Marked(with("omp.wsloop omp.loop_nest %0 = 0 to 300 step 1", "omp.cancel loop"))
               .lower()
               .run(),
           "3 3 0 3");
  CHECK_EQ(Marked(with("omp.wsloop omp.loop_nest %0 = 0 to 30 step 1", "omp.cancel loop if(false)"))
               .lower()
               .run(),
           "30 30 30 3");
}

TEST_CASE("a cancellation passes through the end marks of the regions that it leaves") {
  const auto with =
      [](llvm::StringRef innerEnd) {
        return inBody((R"(
        begin team `omp.parallel num_threads(3)`
        %thread = call i32 @omp_get_thread_num()
        %isOne = icmp eq i32 %thread, 1
        %cancelled = mark i1 `omp.cancel parallel if(%0)` i1 %isOne
        br i1 %cancelled, label %cleanup, label %group
      group:
        begin r `omp.taskgroup`
        %atBarrier = mark i1 `omp.barrier`
        br i1 %atBarrier, label %inner, label %rest
      rest:
        add 1, 1
        br label %inner
      inner:
        )" + innerEnd + R"(
      more:
        add 1, 1
        br label %cleanup
      cleanup:
        add 0, 1
        end team)")
                          .str(),
                      "declare i32 @omp_get_thread_num()");
      };
  CHECK_EQ(Marked(with("%left = end r i1\nbr i1 %left, label %cleanup, label %more")).lower().run(),
           "3");
  // Without the flag a thread leaves from there, unless it has left before.
  const std::string cleanups = Marked(with("end r\nbr label %more")).lower().run();
  CHECK((cleanups == "1" || cleanups == "2" || cleanups == "3"));
}

} // namespace
} // namespace test
