// The same MLIR with and without flang's signature: only flang's is mended.

#include <davit/Import.h>
#include <davit/Text.h>

#include <doctest/doctest.h>
#include <llvm/Support/raw_ostream.h>

using namespace davit;

namespace {

std::string imported(const std::string &ops, const std::string &attributes) {
  Module module;
  const std::string text = R"("builtin.module"() ({)" + ops + "}) {" + attributes + "} : () -> ()";
  REQUIRE_EQ(importMlir(module, text, "a.mlir").str(), "");
  std::string result;
  llvm::raw_string_ostream stream(result);
  print(module, stream, {});
  return result;
}

/// Other producers get `written` and not `mended`, and flang the reverse. Either may be null.
void checkMend(const std::string &ops, const char *written, const char *mended) {
  const std::string faithful = imported(ops, "");
  const std::string ofFlang = imported(ops, R"(llvm.ident = "Debian flang version 22.1.8")");
  CHECK_EQ(imported(ops, R"(llvm.ident = "clang version 22.1.8")"), faithful);
  CHECK_EQ(imported(ops, R"(fir.defaultkind = "a1c4d8i4l4r4")"), ofFlang);
  INFO(faithful, ofFlang);
  CHECK((!written || faithful.find(written) != std::string::npos));
  CHECK((!written || ofFlang.find(written) == std::string::npos));
  CHECK((!mended || faithful.find(mended) == std::string::npos));
  CHECK((!mended || ofFlang.find(mended) != std::string::npos));
}

/// A function of a pointer `%p` and an integer `%n`. `properties` ends in a comma.
std::string function(const std::string &body, const std::string &properties = "") {
  return R"("llvm.func"() <{)" + properties +
         R"(function_type = !llvm.func<void (ptr, i64)>, sym_name = "f"}> ({
            ^entry(%p: !llvm.ptr, %n: i64):)" +
         body + R"("llvm.return"() : () -> () }) : () -> ())";
}

std::string implicitMap(const std::string &type, const std::string &capture, const char *flags) {
  return function(R"(%m = "omp.map.info"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>,
                          map_capture_type = #omp<variable_capture_kind()" +
                  capture + ")>, map_type = #omp<clause_map_flags " + flags +
                  "implicit>, var_type = " + type + "}> : (!llvm.ptr) -> !llvm.ptr");
}

} // namespace

TEST_CASE("attributes that flang gets wrong") {
  checkMend(function("", "arg_attrs = [{llvm.nocapture}, {}],"), "captures(0)", nullptr);
  checkMend(function("", "omp.declare_target = #omp.declaretarget<device_type = (nohost), "
                         "capture_clause = (to)>,"),
            "nohost", nullptr);
  checkMend(function(R"("llvm.call"(%p, %n) <{callee = @f, fastmathFlags = #llvm.fastmath<nnan>}>
                          : (!llvm.ptr, i64) -> ())"),
            "fastmath(nnan)", nullptr);
}

TEST_CASE("clauses that flang leaves behind") {
  checkMend(function(R"("omp.wsloop"() <{ordered = 2 : i64}> ({
                          "omp.loop_nest"(%n, %n, %n) ({ ^body(%i: i64): "omp.yield"() : () -> () })
                            : (i64, i64, i64) -> ()
                        }) : () -> ())"),
            "ordered(2)", nullptr);
  checkMend(function(R"("omp.single"(%p) <{copyprivate_syms = [@_workshare_copy_i32], nowait,
                                           operandSegmentSizes = array<i32: 0, 0, 1, 0>}> ({
                          "omp.terminator"() : () -> ()
                        }) : (!llvm.ptr) -> ())"),
            "copyprivate", nullptr);
}

TEST_CASE("maps") {
  checkMend(implicitMap("!llvm.array<4 x i8>", "ByCopy", ""), "by_copy", "to, from");
  checkMend(implicitMap("i128", "ByRef", "to|"), nullptr, "by_copy");
  checkMend(implicitMap("!llvm.struct<(ptr, i64, i32, i8, i8, i8, i8)>", "ByRef", "to|from|"),
            "from", "is_descriptor");
}

TEST_CASE("a task's threadprivate copy") {
  checkMend(function(R"(%own = "omp.threadprivate"(%p) : (!llvm.ptr) -> !llvm.ptr
                        "omp.task"() ({
                          "llvm.store"(%n, %own) : (i64, !llvm.ptr) -> ()
                          "omp.terminator"() : () -> ()
                        }) : () -> ())"),
            "omp.task {\n    store", "omp.task {\n    %2 = omp.threadprivate");
}

TEST_CASE("a private copy of an absent argument") {
  checkMend(R"("omp.private"() <{sym_name = "copy", type = i64,
                 data_sharing_type = #omp<data_sharing_type{type = firstprivate}>}> ({}, {}, {})
                 : () -> ())" +
                function(R"("omp.parallel"(%p) <{private_syms = [@copy],
                                operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>}> ({
                            ^body(%own: !llvm.ptr): "omp.terminator"() : () -> ()
                            }) : (!llvm.ptr) -> ())",
                         "arg_attrs = [{fir.optional}, {}],"),
            nullptr, "select");
}

TEST_CASE("the description of a type that device code tests for") {
  checkMend(
      R"("llvm.mlir.global"() <{sym_name = "_QMmEXdtXt", global_type = i8}> ({}) : () -> ())" +
          function(R"(%type = "llvm.mlir.addressof"() <{global_name = @_QMmEXdtXt}>
                              : () -> !llvm.ptr
                            %number = "llvm.ptrtoint"(%type) : (!llvm.ptr) -> i64)",
                   "omp.declare_target = #omp.declaretarget<device_type = (any)>,"),
      nullptr, "@_QMmEXdtXt : i8 declare_target");
}
