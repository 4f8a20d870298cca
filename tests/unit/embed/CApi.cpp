// What the C API builds, printed and run.

#include "tests/unit/embed/Host.h"

#include <davit/OpInfo.h>

#include <llvm-c/BitReader.h>

#include <thread>
#include <vector>

namespace {

DavitValueRef binary(DavitModuleRef m, const char *name, DavitValueRef lhs, DavitValueRef rhs) {
  DavitOpRef op = davitStartOp(m, name);
  davitAddValue(m, op, "lhs", lhs);
  davitAddValue(m, op, "rhs", rhs);
  return davitBuild(m, op);
}

DavitOpRef beginParallel(DavitModuleRef m, int threads) {
  DavitOpRef team = davitStartOp(m, "omp.parallel");
  davitAddValue(m, team, "numThreads", davitInteger(m, davitType(m, "i32"), threads));
  davitBuild(m, team);
  davitBeginRegion(m, team, "body");
  return team;
}

void addAtomically(DavitModuleRef m, DavitValueRef address, DavitValueRef value) {
  DavitOpRef add = davitStartOp(m, "atomicrmw");
  davitAddText(m, add, "kind", "add");
  davitAddValue(m, add, "address", address);
  davitAddValue(m, add, "value", value);
  davitAddText(m, add, "order", "relaxed");
  davitBuild(m, add);
}

/// Runs its two regions with 10 and 100 times its argument, by way of a slot; gives the argument.
LLVMValueRef emitTwice(void *, DavitModuleRef m, LLVMBuilderRef b, const LLVMValueRef *arguments,
                       size_t count) {
  CHECK(count == 1);
  LLVMTypeRef word = LLVMTypeOf(arguments[0]);
  LLVMValueRef slot = davitCreateSlot(m, word);
  LLVMBuildStore(b, arguments[0], slot);
  for (unsigned region : {0, 1}) {
    LLVMValueRef value =
        LLVMBuildMul(b, LLVMBuildLoad2(b, word, slot, ""), LLVMConstInt(word, 10, 0), "");
    LLVMBuildStore(b, value, slot);
    if (region == 0)
      davitEmitRegion(m, region, &value, 1);
    else
      CHECK(LLVMGetIntTypeWidth(LLVMTypeOf(davitEmitCancellableRegion(m, region, &value, 1))) == 1);
  }
  return arguments[0];
}

} // namespace

TEST_CASE_FIXTURE(Host, "blocks, successors and enums make a loop that runs") {
  DavitValueRef n = beginFunction();
  const DavitTypeRef types[] = {davitTypeOf(m, n), davitTypeOf(m, n)};
  DavitBlockRef loop = davitCreateBlock(m, types, 2), done = davitCreateBlock(m, nullptr, 0);
  const DavitValueRef start[] = {i64(1), i64(1)};
  DavitOpRef enter = davitStartOp(m, "br");
  davitAddSuccessor(m, enter, "destination", loop, start, 2);
  davitBuild(m, enter);

  davitSetBlock(m, loop);
  DavitValueRef i = davitArgument(m, loop, 0);
  const DavitValueRef next[] = {binary(m, "add", i, i64(1)),
                                binary(m, "mul", i, davitArgument(m, loop, 1))};
  DavitOpRef compare = davitStartOp(m, "icmp"), branch = davitStartOp(m, "cond_br");
  davitAddText(m, compare, "predicate", "slt");
  davitAddValue(m, compare, "lhs", i);
  davitAddValue(m, compare, "rhs", n);
  davitAddValue(m, branch, "condition", davitBuild(m, compare));
  davitAddSuccessor(m, branch, "ifFalse", done, nullptr, 0);
  davitAddSuccessor(m, branch, "ifTrue", loop, next, 2);
  davitBuild(m, branch);
  davitSetBlock(m, done);
  endFunction(next[1]);

  CHECK(davitVerify(m));
  REQUIRE(davitLower(m, module));
  CHECK(run(10) == 3628800);
  CHECK(said == "");
}

TEST_CASE_FIXTURE(Host, "every kind of field and constant prints as its text") {
  DavitOpRef table = davitStartOp(m, "global");
  DavitTypeRef pair = davitType(m, "{i32, f64}");
  davitAddText(m, table, "name", "table");
  davitAddType(m, table, "type", pair);
  davitAddValue(m, table, "value", davitConstant(m, pair, "[7, 2.5]"));
  davitAddInteger(m, table, "constant", 1);
  davitAddInteger(m, table, "align", 16);
  davitAddText(m, table, "section", "my data");
  CHECK(!davitBuild(m, table));

  DavitOpRef word = davitStartOp(m, "global");
  DavitValueRef bytes = davitBytes(m, "a\0b", 3);
  davitAddText(m, word, "name", "word");
  davitAddType(m, word, "type", davitTypeOf(m, bytes));
  davitAddValue(m, word, "value", bytes);
  davitBuild(m, word);

  DavitOpRef function = davitStartOp(m, "func");
  davitAddText(m, function, "name", "f");
  davitAddType(m, function, "type", davitType(m, "({i32, f32}, ptr)"));
  davitAddText(m, function, "parameterAttributes", "[]");
  davitAddText(m, function, "parameterAttributes", "[noalias, align(8)]");
  davitBuild(m, function);
  DavitBlockRef entry = davitBeginRegion(m, function, "body");
  DavitOpRef insert = davitStartOp(m, "insertvalue"), map = davitStartOp(m, "omp.map.info");
  davitAddValue(m, insert, "aggregate", davitArgument(m, entry, 0));
  davitAddText(m, insert, "path", "[1]");
  davitAddValue(m, insert, "value", davitFloat(m, davitType(m, "f32"), 0.5));
  davitBuild(m, insert);
  davitAddValue(m, map, "variable", davitAddress(m, "table"));
  davitAddType(m, map, "type", pair);
  davitAddText(m, map, "mapType", "to, always");
  davitBuild(m, map);
  davitEndRegion(m);
  CHECK(davitVerify(m));

  Host parsed;
  parsed.parse(R"(
    global @table : {i32, f64} = [7, 2.5] constant section("my data") align(16)
    global @word : [3 x i8] = "a\00b"
    func @f(%0: {i32, f32}, %1: ptr [noalias, align(8)]) {
      insertvalue %0[1], 0.5
      omp.map.info @table : {i32, f64} type(to, always)
    })");
  CHECK(text() == parsed.text());
  CHECK(said + parsed.said == "");
}

TEST_CASE_FIXTURE(Host, "each field of each op can be set, and the result verified and printed") {
  using davit::Storage;
  DavitValueRef parameter = beginFunction();
  DavitBlockRef block = davitCreateBlock(m, nullptr, 0);
  for (const davit::OpInfo &info : davit::allOps()) {
    DavitOpRef op = davitStartOp(m, std::string(info.name).c_str());
    for (const davit::FieldInfo &field : info.fields) {
      const std::string name(field.name);
      const Storage kind = field.storage;
      if (kind == Storage::Operand || kind == Storage::Constant)
        davitAddValue(m, op, name.c_str(), kind == Storage::Operand ? parameter : i64(1));
      else if (kind == Storage::Successor)
        davitAddSuccessor(m, op, name.c_str(), block, nullptr, 0);
      else if (kind == Storage::Flag || kind == Storage::Integer || kind == Storage::Positive)
        davitAddInteger(m, op, name.c_str(), 1);
      else if (kind == Storage::Type || kind == Storage::Signature)
        davitAddType(m, op, name.c_str(), davitType(m, kind == Storage::Type ? "i8" : "(i8)"));
      else if (kind == Storage::Enum || kind == Storage::Bits)
        davitAddText(m, op, name.c_str(), std::string(field.cases.back()).c_str());
      else
        davitAddText(m, op, name.c_str(), kind == Storage::Attributes ? "[cold]" : "[0]");
    }
    davitBuild(m, op);
    for (const davit::RegionInfo &region : info.regions) {
      CHECK(davitBeginRegion(m, op, std::string(region.name).c_str()));
      davitEndRegion(m);
    }
  }
  endFunction(parameter);
  CHECK(said == "");
  CHECK(!davitVerify(m));
  CHECK(said.find("incomplete") == std::string::npos);
  const std::string printed = text();
  for (const davit::OpInfo &info : davit::allOps())
    CHECK(printed.find(info.name) != std::string::npos);
}

TEST_CASE("each op without its fields gets a verdict, and what verifies can be lowered") {
  for (const davit::OpInfo &info : davit::allOps()) {
    CAPTURE(std::string(info.name));
    Host host;
    DavitValueRef parameter = host.beginFunction();
    DavitOpRef op = davitStartOp(host.m, std::string(info.name).c_str());
    davitBuild(host.m, op);
    for (const davit::RegionInfo &region : info.regions) {
      davitBeginRegion(host.m, op, std::string(region.name).c_str());
      davitEndRegion(host.m);
    }
    host.endFunction(parameter);
    CHECK(host.said == "");
    const bool isValid = davitVerify(host.m);
    CHECK(host.said.empty() == isValid);
    CHECK(davitLower(host.m, host.module) == isValid);
  }
}

TEST_CASE_FIXTURE(Host, "a recipe is built region by region, and its copies are found by field") {
  DavitOpRef recipe = davitStartOp(m, "omp.declare_reduction");
  davitAddText(m, recipe, "name", "times");
  davitAddType(m, recipe, "type", davitType(m, "i64"));
  davitBuild(m, recipe);
  for (const std::string region : {"combiner", "init"}) {
    DavitBlockRef entry = davitBeginRegion(m, recipe, region.c_str());
    DavitOpRef yield = davitStartOp(m, "yield");
    davitAddValue(m, yield, "value",
                  region == "init"
                      ? i64(1)
                      : binary(m, "mul", davitArgument(m, entry, 0), davitArgument(m, entry, 1)));
    davitBuild(m, yield);
    davitEndRegion(m);
  }
  parse("global @product : i64 = 2  omp.private @same : i64 firstprivate by_value");

  DavitValueRef n = beginFunction();
  DavitOpRef team = davitStartOp(m, "omp.parallel");
  davitAddText(m, team, "reductionSyms", "times");
  davitAddValue(m, team, "reductionVars", davitAddress(m, "product"));
  davitAddText(m, team, "privateSyms", "same");
  davitAddValue(m, team, "privateVars", n);
  davitAddValue(m, team, "numThreads", i64(3));
  davitBuild(m, team);
  davitBeginRegion(m, team, "body");
  DavitOpRef store = davitStartOp(m, "store"), load = davitStartOp(m, "load");
  davitAddValue(m, store, "value", davitBoundArgument(m, team, "privateVars", 0));
  davitAddValue(m, store, "address", davitBoundArgument(m, team, "reductionVars", 0));
  davitBuild(m, store);
  davitEndRegion(m);
  davitAddType(m, load, "type", davitTypeOf(m, n));
  davitAddValue(m, load, "address", davitAddress(m, "product"));
  endFunction(davitBuild(m, load));

  std::string bitcode;
  REQUIRE(davitWriteBitcode(m, nullptr, 0, appendTo, &bitcode));
  LLVMMemoryBufferRef bytes =
      LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.data(), bitcode.size(), "");
  LLVMModuleRef read = nullptr;
  REQUIRE(!LLVMParseBitcodeInContext2(LLVMContextCreate(), bytes, &read));
  LLVMDisposeMemoryBuffer(bytes);
  CHECK(runAndDispose(read, 5) == 2 * 5 * 5 * 5);
  CHECK(said == "");
}

TEST_CASE_FIXTURE(Host, "a host op in place has a slot, regions and a result") {
  LLVMValueRef n = beginOwnFunction(), total = LLVMBuildAlloca(builder, word, "");
  LLVMBuildStore(builder, LLVMConstNull(word), total);
  REQUIRE(inPlace([&](DavitModuleRef f) {
    beginParallel(f, 3);
    DavitOpRef own = davitStartOp(f, "host");
    davitAddValue(f, own, "arguments", davitUse(f, n));
    davitAddType(f, own, "type", davitUseType(f, word));
    davitAddType(f, own, "regionArguments", davitUseType(f, word));
    davitSetCallback(f, own, emitTwice, nullptr, 2);
    DavitValueRef result = davitBuild(f, own);
    for (int region = 0; region < 2; ++region) {
      addAtomically(f, davitUse(f, total), davitArgument(f, davitBeginRegion(f, own, "body"), 0));
      davitEndRegion(f);
    }
    addAtomically(f, davitUse(f, total), result);
    davitEndRegion(f);
  }));
  LLVMBuildRet(builder, LLVMBuildLoad2(builder, word, total, ""));
  CHECK(run(2) == 3 * 222);
  CHECK(said == "");
}

TEST_CASE_FIXTURE(Host, "a callback lowers further constructs in place") {
  const auto emitCritical = [](void *context, DavitModuleRef, LLVMBuilderRef b,
                               const LLVMValueRef *arguments, size_t) -> LLVMValueRef {
    const auto build = [](void *total, DavitModuleRef f) {
      DavitOpRef critical = davitStartOp(f, "omp.critical");
      davitBuild(f, critical);
      davitBeginRegion(f, critical, "body");
      addAtomically(f, davitUse(f, static_cast<LLVMValueRef>(total)),
                    davitInteger(f, davitType(f, "i64"), 5));
      davitEndRegion(f);
    };
    CHECK(davitLowerInPlace(static_cast<DavitContextRef>(context), b, build, arguments[0]));
    return nullptr;
  };
  LLVMValueRef start = beginOwnFunction(), total = LLVMBuildAlloca(builder, word, "");
  LLVMBuildStore(builder, start, total);
  REQUIRE(inPlace([&](DavitModuleRef f) {
    beginParallel(f, 3);
    DavitOpRef own = davitStartOp(f, "host");
    davitAddValue(f, own, "arguments", davitUse(f, total));
    davitSetCallback(f, own, emitCritical, context, 0);
    davitBuild(f, own);
    davitEndRegion(f);
  }));
  LLVMBuildRet(builder, LLVMBuildLoad2(builder, word, total, ""));
  CHECK(run(100) == 115);
  CHECK(said == "");
}

TEST_CASE_FIXTURE(Host, "modules of one context compile on several threads") {
  std::string objects[4];
  std::vector<std::thread> threads;
  for (std::string &object : objects)
    threads.emplace_back([&] {
      const std::string_view text = "func @f() { omp.parallel { omp.single { mpi.init } } }";
      DavitModuleRef own = davitCreateModule(context);
      davitParse(own, text.data(), text.size(), "f.dvt");
      davitWriteObject(own, nullptr, 0, appendTo, &object);
      davitDisposeModule(own);
    });
  for (std::thread &thread : threads)
    thread.join();
  CHECK(objects[0].find("MPI_Init") != std::string::npos);
  for (const std::string &object : objects)
    CHECK(bool(object == objects[0]));
}

TEST_CASE_FIXTURE(Host, "diagnostics have their places and severities") {
  parse("func @f() {}\nfunc @f() {}\n");
  CHECK(!davitVerify(m));
  CHECK(said.starts_with("test.dvt:2:1: '@f' is"));
  expectPart("\ntest.dvt:1:1: note: ");

  Host other;
  other.parse("module \"MPI:Implementation\" = \"Mine\"\nfunc @f() { mpi.init }");
  CHECK(davitLower(other.m, other.module));
  other.expectPart("warning: ");
}

TEST_CASE_FIXTURE(Host, "verifying includes the nesting rules, at the location that was set") {
  DavitValueRef n = beginFunction();
  DavitOpRef single = davitStartOp(m, "omp.single");
  davitBuild(m, single);
  davitBeginRegion(m, single, "body");
  davitSetLocation(m, "user.x", 12, 3);
  davitBuild(m, davitStartOp(m, "omp.barrier"));
  davitEndRegion(m);
  endFunction(n);
  CHECK(!davitVerify(m));
  expectPart("user.x:12:3: ");
}

TEST_CASE_FIXTURE(Host, "a module outlives its context, and follows its options") {
  parse("func @f() { omp.target {} }");
  CHECK(davitSetOption(context, "offload", "cpu"));
  CHECK(davitSetOption(context, "debug-info", "on"));
  REQUIRE(davitLower(m, module));
  CHECK(!LLVMGetNamedFunction(module, "__tgt_register_lib"));
  CHECK(davitLinkDeviceCode(context, module));
  CHECK(LLVMGetNamedFunction(module, "__tgt_register_lib"));
  davitDisposeContext(std::exchange(context, nullptr));
  CHECK(text().find("loc(\"test.dvt\":1") != std::string::npos);
  CHECK(said == "");
}
