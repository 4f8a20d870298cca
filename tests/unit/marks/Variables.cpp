// Which variables a region shares, and what its clauses bind.

#include "Marked.h"

namespace test {
namespace {

/// Each of four threads writes to `%x`, and then one of them does again. The result is how many
/// threads see that last store.
std::string exchange(llvm::StringRef before, llvm::StringRef inside, llvm::StringRef rest = "") {
  return inBody((before + "\nbegin r `omp.parallel num_threads(4)`\n" + inside + R"(
      %thread = call i32 @omp_get_thread_num()
      %number = zext i32 %thread to i64
      begin turn `omp.critical`
      store i64 %number, ptr %x
      end turn
      mark `omp.barrier`
      begin last `omp.single`
      store i64 100, ptr %x
      end last
      %found = load i64, ptr %x
      %isSet = icmp eq i64 %found, 100
      %count = zext i1 %isSet to i64
      add 0, %count
      end r)")
                    .str(),
                ("declare i32 @omp_get_thread_num()\n" + rest).str());
}

TEST_CASE("a slot belongs to the region that declares it") {
  const auto run = [](llvm::StringRef before, llvm::StringRef inside, llvm::StringRef rest = "") {
    return Marked(exchange(before, inside, rest)).lower().run();
  };
  const char *hoisted = "%x = alloca i64";
  CHECK_EQ(run("", "%x = alloca i64"), "1");
  CHECK_EQ(run(hoisted, "slots ptr %x"), "1");
  CHECK_EQ(run(hoisted, "call void @llvm.lifetime.start.p0(ptr %x)"), "1");
  CHECK_EQ(run(hoisted, "", "declarations `module \"slots\" = \"private\"`"), "1");
  CHECK_EQ(run(hoisted, "", "declarations `module \"slots\" = \"shared\"`"), "4");
  CHECK_EQ(run("%x = alloca i64\nslots ptr %x", ""), "4");
  CHECK_EQ(run("%x = alloca i64\ncall void @llvm.lifetime.start.p0(ptr %x)", ""), "4");
  CHECK_EQ(run("%x = alloca i64\nstore i64 0, ptr %x", "",
               "declarations `module \"slots\" = \"private\"`"),
           "4");
  Marked(exchange(hoisted, ""))
      .refuse("only this region uses '%x', which may be private to it or shared; name it in "
              "'__davit_v1_slots' or 'llvm.lifetime.start' where it is declared");
  Marked(exchange(hoisted, "", "declarations `module \"slots\" = \"mine\"`"))
      .refuse("\"slots\" must be \"private\", \"shared\" or");
  Marked(exchange("%x = alloca i64\nstore i64 0, ptr %x", "slots ptr %x"))
      .refuse("'%x' is private to a region, but is used outside it; to share it, declare it before "
              "the begin mark\n@body:8: note: it is declared here");
}

TEST_CASE("a slot that is declared in a region of one thread may be used after it") {
  Marked host(inBody(R"(
      begin r `omp.critical`
      %x = alloca i64
      slots ptr %x
      store i64 5, ptr %x
      end r
      %five = load i64, ptr %x
      add 0, %five)"));
  CHECK_EQ(host.lower().run(), "5");
}

TEST_CASE("each region has its own scratch slots") {
  Marked host(inBody(R"(
      %scratch = alloca i64
      store i64 7, ptr %scratch
      %seven = load i64, ptr %scratch
      %i = value i64
      begin r `omp.parallel num_threads(4) omp.wsloop omp.loop_nest %0 = 0 to 400 step 1` i64 %i
      store i64 %i, ptr %scratch
      br label %delay
    delay:
      %turn = phi i32 [0, %0], [%next, %delay]
      %next = add i32 %turn, 1
      %goesOn = icmp ult i32 %next, 50000
      br i1 %goesOn, label %delay, label %later
    later:
      %same = load i64, ptr %scratch
      add 0, %same
      end r
      add 1, %seven)"));
  CHECK_EQ(host.lower().run(), "79800 7");
}

TEST_CASE("a slot that threads write under the host's own lock is no scratch slot") {
  Marked host(inBody(R"(
      %winner = alloca i32
      slots ptr %winner
      begin r `omp.parallel num_threads(4)`
      %me = call i32 @omp_get_thread_num()
      call i32 @pthread_mutex_lock(ptr @mutex)
      store i32 %me, ptr %winner
      call i32 @pthread_mutex_unlock(ptr @mutex)
      call void @wait()
      %last = load i32, ptr %winner
      %won = icmp eq i32 %last, %me
      %count = zext i1 %won to i64
      add 0, %count
      end r)",
                     R"(
      @mutex = global [8 x i64] zeroinitializer
      declare i32 @omp_get_thread_num()
      declare i32 @pthread_mutex_lock(ptr)
      declare i32 @pthread_mutex_unlock(ptr)
      define void @wait() {
        mark `omp.barrier`
        ret void
      })"));
  CHECK_EQ(host.lower().run(), "1");
}

TEST_CASE("an array is reduced element by element") {
  Marked host(inBody(R"(
      %table = alloca [2 x [2 x i64]]
      store [2 x [2 x i64]] [[2 x i64] [i64 1, i64 2], [2 x i64] [i64 3, i64 4]], ptr %table
      %i = value i64
      begin r `omp.parallel num_threads(3) omp.wsloop reduction(@multiply %0) omp.loop_nest %1 = 0 to 9 step 1` ptr %table, i64 %i
      %column = and i64 %i, 3
      %at = getelementptr i64, ptr %table, i64 %column
      %old = load i64, ptr %at
      %new = mul i64 %old, 2
      store i64 %new, ptr %at
      end r
      call void @llvm.memcpy(ptr %cells, ptr %table, i64 32, i1 false))"));
  CHECK_EQ(host.lower().run(), "8 8 12 16");
}

TEST_CASE("a clause rebinds a variable however the region reaches it") {
  const auto run = [](llvm::StringRef before, llvm::StringRef argument, llvm::StringRef inside) {
    return Marked(
               inBody((before + "\nbegin r `omp.parallel num_threads(3) reduction(@add.i64 %0)` " +
                       argument + "\n" + inside + R"(
        %start = load i64, ptr %own
        add 1, %start
        store i64 2, ptr %own
        end r)")
                          .str(),
                      "@global = global [2 x i64] [i64 9, i64 9]"))
        .lower()
        .run();
  };
  const char *set = "store i64 10, ptr %cells\n";
  CHECK_EQ(run(std::string(set) + "%own = bitcast ptr %cells to ptr", "ptr %cells", ""), "16");
  CHECK_EQ(run(std::string(set) + "%reference = alloca ptr\nstore ptr %cells, ptr %reference\n"
                                  "%address = load ptr, ptr %reference",
               "ptr %address", "%own = load ptr, ptr %reference"),
           "16");
  CHECK_EQ(run("%third = getelementptr i64, ptr %cells, i64 2\nstore i64 10, ptr %third",
               "ptr %third", "%own = getelementptr i64, ptr %cells, i64 2"),
           "0 0 16");
  CHECK_EQ(run("", "ptr getelementptr (i8, ptr @global, i64 8)",
               "%own = getelementptr i8, ptr getelementptr (i8, ptr @global, i64 8), i64 0"),
           "");
}

TEST_CASE("a first element is also accessed through the pointer itself") {
  const auto with =
      [](llvm::StringRef argument, llvm::StringRef inside) {
        return inBody((R"(
        store i64 10, ptr %cells
        %p = alloca ptr
        store ptr %cells, ptr %p
        %base = load ptr, ptr %p
        %first = getelementptr i64, ptr %base, i64 0
        begin r `omp.parallel num_threads(3) reduction(@add.i64 %0)` ptr )" +
                       argument + R"(
        %own = load ptr, ptr %p
        %start = load i64, ptr %own
        add 1, %start
        store i64 2, ptr %own
        )" + inside + "\nend r")
                          .str());
      };
  CHECK_EQ(Marked(with("%first", "")).lower().run(), "16");
  Marked(with("%base", "store ptr null, ptr %p"))
      .refuse("a clause names what this pointer points to, so the region cannot assign to");
}

TEST_CASE("a task keeps what a reference was bound to") {
  // The tasks wait for an event, so they run once the slot has been bound for the last time.
  Marked host(inBody(R"(
      %reference = alloca ptr
      %event = alloca i64
      begin team `omp.parallel num_threads(2) omp.single`
      begin gate `omp.task detach(%0) depend(out: %0)` ptr %event
      end gate
      br label %loop
    loop:
      %i = phi i64 [0, %0], [%next, %loop]
      %element = getelementptr i64, ptr %cells, i64 %i
      store ptr %element, ptr %reference
      begin outer `omp.task depend(in: %0)` ptr %event
      begin inner `omp.task`
      %bound = load ptr, ptr %reference
      atomicrmw add ptr %bound, i64 1 monotonic
      end inner
      end outer
      %next = add i64 %i, 1
      %goesOn = icmp ult i64 %next, 3
      br i1 %goesOn, label %loop, label %done
    done:
      %handle = load i64, ptr %event
      call void @omp_fulfill_event(i64 %handle)
      end team)",
                     "declare void @omp_fulfill_event(i64)\n"
                     "declarations `module \"slots\" = \"shared\"`"));
  CHECK_EQ(host.lower().run(), "1 1 1");
}

TEST_CASE("constants that are made of a private global point to the copy") {
  Marked host(inBody(R"(
      begin r `omp.parallel num_threads(2) private(@firstprivate %0)` ptr @0
      %second = load i64, ptr getelementptr (i64, ptr @0, i64 1)
      add 0, %second
      %start = extractvalue {ptr, i32} {ptr @0, i32 1}, 0
      store i64 0, ptr %start
      store i64 0, ptr getelementptr (i64, ptr @0, i64 1)
      end r
      %both = load <2 x i64>, ptr @0, align 8
      %sum = call i64 @llvm.vector.reduce.add(<2 x i64> %both)
      add 1, %sum)")
                  .insert(0, "@0 = internal global [2 x i64] [i64 3, i64 4]\n"));
  CHECK_FALSE(llvm::StringRef(host.lower().text()).contains("unnamed."));
  CHECK_EQ(host.run(), "8 7");
}

TEST_CASE("a loop variable in memory") {
  Marked host(inBody(R"(
      %i = alloca i32
      %j = alloca i16
      store i32 -1, ptr %i
      store i16 -1, ptr %j
      begin r `omp.parallel num_threads(3) omp.wsloop lastprivate(@private %1) omp.loop_nest %0 = 0 to %2 step 1, %1 = 9 to 0 step -3` ptr %i, ptr %j, i64 %n
      %row = load i32, ptr %i
      %column = load i16, ptr %j
      %wide = sext i16 %column to i32
      %product = mul i32 %row, %wide
      %amount = sext i32 %product to i64
      add 0, %amount
      end r
      %untouched = load i32, ptr %i
      %last = load i16, ptr %j
      %a = sext i32 %untouched to i64
      %b = sext i16 %last to i64
      add 1, %a
      add 2, %b)"));
  CHECK_EQ(host.lower().run(5), "180 -1 3");
}

TEST_CASE("atomics, in the text and in the host's code") {
  Marked host(inBody(R"(
      %second = getelementptr i64, ptr %cells, i64 1
      %third = getelementptr i64, ptr %cells, i64 2
      store i64 1, ptr %third
      begin r `omp.parallel num_threads(4)`
      %ticket = mark i32 `omp.atomic.update i64, %0 -> %old { %new = add %old, %1  yield %new }` ptr %cells, i64 1
      %wide = sext i32 %ticket to i64
      %old = value i64
      begin byValue `omp.atomic.update i64, %0 -> %1 capture_new` ptr %second, i64 %old
      %sum = add i64 %old, %wide
      %ignored = end byValue i64, i64 %sum
      begin inPlace `omp.atomic.update i64, %0` ptr %third
      %x = load i64, ptr %third
      %tripled = mul i64 %x, 3
      store i64 %tripled, ptr %third
      %was = end inPlace i64
      add 3, %was
      end r)"));
  CHECK_EQ(host.lower().run(), "4 6 81 40");
}

TEST_CASE("sections, with slots and a reference between their marks") {
  Marked host(inBody(R"(
      %reference = alloca ptr
      %temporary = alloca i64
      store ptr %cells, ptr %reference
      %address = load ptr, ptr %reference
      begin r `omp.parallel num_threads(2) omp.sections reduction(@add.i64 %0)` ptr %address
      slots ptr %temporary
      br label %first
    first:
      begin one `omp.section`
      store volatile i64 3, ptr %temporary
      %three = load i64, ptr %temporary
      %own = load ptr, ptr %reference
      %old = load i64, ptr %own
      %new = add i64 %old, %three
      store i64 %new, ptr %own
      %never = end one i1
      begin two `omp.section`
      %mine = load ptr, ptr %reference
      atomicrmw add ptr %mine, i64 4 monotonic
      end two
      end r)"));
  CHECK_EQ(host.lower().run(), "7");
}

TEST_CASE("declared recipes call the host's functions, whatever their names") {
  Marked host(inBody(R"(
      %object = alloca ptr
      %largest = alloca i64
      store ptr %cells, ptr %object
      store i64 0, ptr %largest
      begin r `omp.parallel num_threads(3) private(@object %0, @"private.!pair" %2) reduction(@max %1)` ptr %object, ptr %largest, ptr %cells
      %five = call i64 @max(i64 5)
      store i64 %five, ptr %largest
      end r
      %result = load i64, ptr %largest
      add 2, %result)",
                     R"(
      declarations `type !pair = {i64, i64}`
      declarations `omp.private @object : ptr firstprivate copy(%from, %to) { call @copy(%to, %from) } dealloc(%own) { call @destroy(%own) }`
      define internal i64 @max(i64 %x) {
        ret i64 %x
      }
      define internal void @copy(ptr %to, ptr %from) {
        %cells = load ptr, ptr %from
        store ptr %cells, ptr %to
        add 0, 1
        ret void
      }
      define internal void @destroy(ptr %own) {
        %cells = load ptr, ptr %own
        add 1, 1
        ret void
      })"));
  CHECK_EQ(host.lower().run(), "3 3 5");
}

TEST_CASE("threads that exclude each other see each other's stores through noalias parameters") {
  Marked host(inBody(R"(
      %i = value i64
      begin r `omp.parallel num_threads(4) omp.wsloop omp.loop_nest %0 = 0 to 40000 step 1` i64 %i
      call void @twice(ptr %cells)
      end r)",
                     R"(
      define void @wait() noinline {
        mark `omp.flush`
        ret void
      }
      define void @caller(ptr noalias %p) {
        call void @wait()
        ret void
      }
      define void @serial(ptr noalias %p) {
        call void @elsewhere()
        ret void
      }
      define void @elsewhere() {
        ret void
      }
      define void @twice(ptr noalias %p) noinline {
        begin one `omp.critical`
        %a = load i64, ptr %p
        %b = add i64 %a, 1
        store i64 %b, ptr %p
        end one
        begin two `omp.critical`
        %c = load i64, ptr %p
        %d = add i64 %c, 1
        store i64 %d, ptr %p
        end two
        ret void
      })"));
  host.lower();
  CHECK_FALSE(host.module->getFunction("caller")->getArg(0)->hasNoAliasAttr());
  CHECK(host.module->getFunction("serial")->getArg(0)->hasNoAliasAttr());
  host.optimize();
  CHECK_EQ(host.run(), "80000");
}

} // namespace
} // namespace test
