// Marks through the C API.

#include "tests/unit/embed/Host.h"

#include <functional>

namespace {

std::string printed(LLVMModuleRef module) {
  char *text = LLVMPrintModuleToString(module);
  std::string result = text;
  LLVMDisposeMessage(text);
  return result;
}

LLVMValueRef slotWith(Host &h, uint64_t value) {
  LLVMValueRef slot = LLVMBuildAlloca(h.builder, h.word, "");
  LLVMBuildStore(h.builder, LLVMConstInt(h.word, value, 0), slot);
  return slot;
}

/// Builds `run(n)`, which reduces the squares below n with the recipe `@sum`.
void buildSumOfSquares(Host &h) {
  LLVMValueRef count = h.beginOwnFunction(), total = slotWith(h, 0);
  LLVMValueRef index = davitPlaceholder(h.m, h.builder, h.word);
  const LLVMValueRef arguments[] = {total, index, count};
  LLVMValueRef loop = davitBeginMark(h.m, h.builder,
                                     "omp.parallel num_threads(3) omp.wsloop reduction(@sum %0) "
                                     "omp.loop_nest %1 = 0 to %2 step 1",
                                     arguments, 3);
  LLVMValueRef square = LLVMBuildMul(h.builder, index, index, "");
  LLVMValueRef old = LLVMBuildLoad2(h.builder, h.word, total, "");
  LLVMBuildStore(h.builder, LLVMBuildAdd(h.builder, old, square, ""), total);
  davitEndMark(h.m, h.builder, loop, nullptr, nullptr);
  LLVMBuildRet(h.builder, davitMark(h.m, h.builder, "omp.atomic.read i64, %0", &total, 1, h.word));
}

constexpr const char *sumRecipe = R"(
  omp.declare_reduction @sum : i64 init(%original, %own) { yield i64 0 }
      combiner(%a, %b) { %c = add %a, %b  yield %c })";

/// Calls `misuse` in a function of the host, whose marks must then not be lowered.
void refused(const std::string &message, const std::function<void(Host &)> &misuse) {
  CAPTURE(message);
  Host h;
  LLVMValueRef parameter = h.beginOwnFunction();
  LLVMBasicBlockRef entry = LLVMGetInsertBlock(h.builder);
  misuse(h);
  h.expect(message);
  LLVMPositionBuilderAtEnd(h.builder, entry);
  LLVMBuildRet(h.builder, parameter);
  CHECK(!davitLowerMarks(h.m, h.module));
  h.expectPart("the module is incomplete");
}
#define REFUSED(message, ...) refused(message, [](Host &h) { __VA_ARGS__; })

LLVMValueRef beginParallel(Host &h) {
  return davitBeginMark(h.m, h.builder, "omp.parallel", nullptr, 0);
}

} // namespace

TEST_CASE("marks use a recipe that the host's module declares") {
  Host h;
  buildSumOfSquares(h);
  davitDeclareForMarks(h.m, h.module, sumRecipe);
  REQUIRE(davitLowerMarks(h.m, h.module));
  CHECK(h.said == "");
  CHECK(h.run(1000) == 332833500);
}

TEST_CASE("after an error the marks are lowered again, with a recipe of Davit's module") {
  Host h;
  buildSumOfSquares(h);
  const std::string before = printed(h.module);
  CHECK(!davitLowerMarks(h.m, h.module));
  h.expectPart("@sum");
  CHECK(printed(h.module) == before);

  REQUIRE(h.parse(sumRecipe));
  const std::string recipes = h.text();
  REQUIRE(davitLowerMarks(h.m, h.module));
  CHECK(h.text() == recipes);
  CHECK(h.run(10) == 285);
}

TEST_CASE("an end mark yields a value and gives the construct's result") {
  Host h;
  LLVMValueRef factor = h.beginOwnFunction(), cell = slotWith(h, 7);
  const LLVMValueRef arguments[] = {cell, davitPlaceholder(h.m, h.builder, h.word)};
  LLVMValueRef update =
      davitBeginMark(h.m, h.builder, "omp.atomic.update i64, %0 -> %1", arguments, 2);
  LLVMValueRef product = LLVMBuildMul(h.builder, arguments[1], factor, "");
  LLVMValueRef old = davitEndMark(h.m, h.builder, update, h.word, product);
  LLVMBuildRet(h.builder,
               LLVMBuildAdd(h.builder, old, LLVMBuildLoad2(h.builder, h.word, cell, ""), ""));
  REQUIRE(davitLowerMarks(h.m, h.module));
  CHECK(h.run(100) == 707);
}

TEST_CASE("a mark calls a function of Davit's module that has a host op") {
  Host h;
  const auto negate = [](void *, DavitModuleRef, LLVMBuilderRef builder,
                         const LLVMValueRef *arguments,
                         size_t) { return LLVMBuildNeg(builder, arguments[0], ""); };
  DavitValueRef number = h.beginFunction("negated");
  DavitOpRef op = davitStartOp(h.m, "host");
  davitAddValue(h.m, op, "arguments", number);
  davitAddType(h.m, op, "type", davitType(h.m, "i64"));
  davitSetCallback(h.m, op, negate, nullptr, 0);
  h.endFunction(davitBuild(h.m, op));

  LLVMValueRef given = h.beginOwnFunction();
  LLVMBuildRet(h.builder, davitMark(h.m, h.builder, "call @negated(%0)", &given, 1, h.word));
  CHECK(davitLowerMarks(h.m, h.module));
  REQUIRE(h.said == "");
  CHECK(h.run(5) == -5);
}

TEST_CASE("a misused mark fails the lowering") {
  const std::string misplaced = "a mark needs a builder that stands in a function of a module";
  const std::string unsized =
      "a mark's arguments and result need types with a size, in the builder's context";
  const std::string unpaired = "davitEndMark takes what davitBeginMark gave in the same function";
  REFUSED("the host's builder is null", davitMark(h.m, nullptr, "", nullptr, 0, nullptr));
  REFUSED(misplaced, LLVMClearInsertionPosition(h.builder), beginParallel(h));
  REFUSED("the array of arguments is null", davitMark(h.m, h.builder, "", nullptr, 1, nullptr));
  REFUSED("the mark's argument is null", LLVMValueRef none = nullptr;
          davitBeginMark(h.m, h.builder, "omp.parallel", &none, 1));
  REFUSED(unsized, LLVMValueRef label = LLVMBasicBlockAsValue(LLVMGetInsertBlock(h.builder));
          davitMark(h.m, h.builder, "omp.barrier", &label, 1, nullptr));
  REFUSED(unsized, CHECK(!davitPlaceholder(h.m, h.builder, LLVMVoidTypeInContext(h.llvm))));
  REFUSED(unsized, Host other; davitMark(h.m, h.builder, "omp.barrier", nullptr, 0, other.word));
  REFUSED("the host's type is null", davitPlaceholder(h.m, h.builder, nullptr));
  REFUSED("the begin mark is null", davitEndMark(h.m, h.builder, nullptr, nullptr, nullptr));
  REFUSED(unpaired, davitEndMark(h.m, h.builder, slotWith(h, 0), nullptr, nullptr));
  REFUSED(unpaired, Host other; other.beginOwnFunction();
          davitEndMark(h.m, h.builder, beginParallel(other), nullptr, nullptr));
  REFUSED("the host's module is null", davitDeclareForMarks(h.m, nullptr, ""));
  REFUSED("the text is null", davitDeclareForMarks(h.m, h.module, nullptr));
  // The end of a region that failed to begin adds no message.
  REFUSED("the text is null",
          LLVMValueRef begin = davitBeginMark(h.m, h.builder, nullptr, nullptr, 0);
          CHECK(LLVMIsPoison(davitEndMark(h.m, h.builder, begin, h.word, nullptr))));
}

TEST_CASE("marks are lowered only in a finished module") {
  Host h;
  h.beginOwnFunction();
  CHECK(!davitBeginMark(nullptr, h.builder, "omp.parallel", nullptr, 0));
  CHECK(!davitLowerMarks(nullptr, h.module));
  CHECK(!davitLowerMarks(h.m, nullptr));
  h.expect("the host's module is null");
  CHECK(!davitLowerMarks(h.m, h.module));
  h.expectPart("the marked module is not valid LLVM IR");
}
