// What a marked target region takes from outside without a clause.

#include "Marked.h"

namespace test {
namespace {

constexpr llvm::StringLiteral mapCells =
    "%b = omp.map.bounds 0 to 63  %m = omp.map.info %0 : i64 type(to, from) bounds(%b)";

void checkOnAllDevices(const std::string &source, llvm::StringRef expected, int64_t n = 0) {
  for (const char *device : {"none", "cpu", "simt"}) {
    CAPTURE(std::string(device));
    CHECK_EQ(Marked(source, device).lower().run(n), expected.str());
  }
}

TEST_CASE("numbers are copied, and other variables are mapped") {
  checkOnAllDevices(inBody(R"(
      %scalar = alloca i64
      %array = alloca [2 x i64]
      %sized = alloca i64, i64 %n
      store i64 1, ptr %scalar
      store i64 2, ptr %array
      store i64 3, ptr @number
      store i64 4, ptr @table
      %lastSized = getelementptr i64, ptr %sized, i64 4
      store i64 6, ptr %lastSized
      %real = sitofp i64 %n to double
      %pair = insertvalue %Pair zeroinitializer, i64 %n, 1
      begin r `)" + mapCells.str() +
                               R"( omp.target map(%m)` ptr %cells
      call void @report(ptr %cells, i64 0, ptr %scalar)
      call void @report(ptr %cells, i64 1, ptr %array)
      call void @report(ptr %cells, i64 2, ptr @number)
      call void @report(ptr %cells, i64 3, ptr @table)
      %element = getelementptr i64, ptr %sized, i64 4
      call void @report(ptr %cells, i64 4, ptr %element)
      %five = fptosi double %real to i64
      %again = extractvalue %Pair %pair, 1
      %ten = add i64 %five, %again
      add 5, %ten
      end r
      call void @report(ptr %cells, i64 6, ptr %scalar)
      call void @report(ptr %cells, i64 7, ptr %array)
      call void @report(ptr %cells, i64 8, ptr @number)
      call void @report(ptr %cells, i64 9, ptr @table)
      call void @report(ptr %cells, i64 10, ptr %lastSized))",
                           R"(
      @number = internal global i64 0
      @table = global [2 x i64] zeroinitializer
      define internal void @report(ptr %cells, i64 %cell, ptr %variable) {
        %value = load i64, ptr %variable
        add %cell, %value
        store i64 -1, ptr %variable
        ret void
      })")
                        .insert(0, "%Pair = type {i32, i64}\n"),
                    "1 2 3 4 6 10 1 -1 3 -1 -1", 5);
}

TEST_CASE("pointers point to the device's data") {
  checkOnAllDevices(inBody(R"(
      %holder = alloca ptr
      %second = getelementptr i64, ptr %cells, i64 1
      store ptr %second, ptr %holder
      begin data `)" + mapCells.str() +
                           R"( omp.target_data map(%m)` ptr %cells
      begin r `omp.target`
      store i64 7, ptr %cells
      %pointer = load ptr, ptr %holder
      store i64 8, ptr %pointer
      store ptr null, ptr %holder
      end r
      end data
      %kept = load ptr, ptr %holder
      atomicrmw add ptr %kept, i64 1 monotonic)"),
                    "7 9");
}

TEST_CASE("a combined construct maps its results, and its kernel calls functions with marks") {
  checkOnAllDevices(inBody(R"(
      %sum = alloca i64
      store i64 100, ptr %sum
      %i = value i64
      begin r `omp.target omp.teams reduction(@add %0) omp.parallel omp.distribute omp.wsloop reduction(@add %0) omp.loop_nest %1 = 0 to %2 step 1` ptr %sum, i64 %i, i64 %n
      call void @later(ptr %sum, i64 %i)
      end r
      %total = load i64, ptr %sum
      add 0, %total)",
                           R"(
      @factor = constant i64 2
      @offset = global i64 1
      declarations `global @offset : i8 declare_target(enter)`
      define internal void @later(ptr %sum, i64 %i) {
        %factor = load i64, ptr @factor
        %offset = load i64, ptr @offset
        %scaled = mul i64 %i, %factor
        %amount = add i64 %scaled, %offset
        mark `omp.atomic.update i64, %0 -> %old { %new = add %old, %1  yield %new }` ptr %sum, i64 %amount
        ret void
      })"),
                    "10100", 100);
}

TEST_CASE("implicit maps leave the explicit clauses their arguments") {
  checkOnAllDevices(
      inBody(
          R"(
      %first = alloca [2 x i64]
      %scalar = alloca i64
      store i64 3, ptr %first
      store i64 4, ptr %scalar
      %twice = add i64 %n, %n
      begin r `)" +
          mapCells.str() +
          R"( omp.target map(%m) values(%2) private(@firstprivate %1)` ptr %cells, ptr %first, i64 %n
      %three = load i64, ptr %first
      %four = load i64, ptr %scalar
      add 0, %three
      add 1, %four
      add 2, %n
      add 3, %twice
      store i64 0, ptr %first
      end r
      %still = load i64, ptr %first
      add 4, %still)"),
      "3 4 5 10 3", 5);
}

TEST_CASE("what a device cannot run is refused where it stands") {
  Marked(inBody("begin r `omp.target`\ncall void @helper()\nend r",
                "define void @helper() {\nmark `mpi.init`\nret void\n}"),
         "simt")
      .refuse("@helper:1: error: 'mpi.init' cannot run on a GPU");
  Marked(inBody("begin r `omp.target`\n%to = load ptr, ptr @labels\nindirectbr ptr %to, [label "
                "%on]\non:\nend r",
                "@labels = constant ptr blockaddress(@body, %on)"),
         "cpu")
      .refuse("a device cannot use a table of the addresses of blocks");
}

} // namespace
} // namespace test
