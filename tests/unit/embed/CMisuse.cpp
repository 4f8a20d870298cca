// Each misuse of the C API gets one diagnostic, and nothing worse.

#include "tests/unit/embed/Host.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>

#include <functional>

namespace {

const std::string incomplete = "the module is incomplete, since a call that built it failed";

/// Calls `misuse` in a function of a new module, which must then no longer verify.
void refused(const std::string &message,
             const std::function<void(Host &, DavitModuleRef)> &misuse) {
  CAPTURE(message);
  Host host;
  DavitValueRef parameter = host.beginFunction();
  misuse(host, host.m);
  host.expect(message);
  host.endFunction(parameter);
  CHECK(!davitLower(host.m, host.module));
  host.expectPart(incomplete);
}
#define REFUSED(message, ...)                                                                      \
  refused(message, []([[maybe_unused]] Host &h, DavitModuleRef m) { __VA_ARGS__; })

DavitOpRef builtOp(DavitModuleRef m, const char *name) {
  DavitOpRef op = davitStartOp(m, name);
  davitBuild(m, op);
  return op;
}

void openAndClose(DavitModuleRef m, DavitOpRef op, const char *region) {
  davitBeginRegion(m, op, region);
  davitEndRegion(m);
}

LLVMValueRef emitNothing(void *, DavitModuleRef, LLVMBuilderRef, const LLVMValueRef *, size_t) {
  return nullptr;
}

/// Calls `misuse` from the callback of a host op. The lowering must fail and leave nothing.
void refusedInCallback(const std::string &message, std::function<void(Host &)> misuse) {
  CAPTURE(message);
  Host host;
  std::function<void()> run = [&] { misuse(host); };
  const auto callback = [](void *data, DavitModuleRef, LLVMBuilderRef, const LLVMValueRef *,
                           size_t) -> LLVMValueRef {
    (*static_cast<std::function<void()> *>(data))();
    return nullptr;
  };
  DavitValueRef parameter = host.beginFunction();
  davitSetLocation(host.m, "user.x", 4, 2);
  DavitOpRef op = davitStartOp(host.m, "host");
  davitSetCallback(host.m, op, callback, &run, 0);
  davitBuild(host.m, op);
  host.endFunction(parameter);
  CHECK(!davitLower(host.m, host.module));
  host.expect("user.x:4:2: " + message);
  CHECK(!LLVMGetNamedFunction(host.module, "run"));
}

} // namespace

TEST_CASE("with no module or context, each call just fails") {
  DavitModuleRef none = davitCreateModule(nullptr);
  CHECK(!none);
  CHECK(!davitSetOption(nullptr, "offload", "cpu"));
  CHECK(!davitParse(none, "", 0, ""));
  CHECK(!davitPrint(none, appendTo, nullptr));
  CHECK(!davitVerify(none));
  CHECK(!davitWriteBitcode(none, nullptr, 0, appendTo, nullptr));
  CHECK(!davitWriteObject(none, nullptr, 0, appendTo, nullptr));
  CHECK(!davitType(none, "i8"));
  CHECK(!davitTypeOf(none, nullptr));
  CHECK(!davitInteger(none, nullptr, 0));
  CHECK(!davitFloat(none, nullptr, 0));
  CHECK(!davitBytes(none, "", 0));
  CHECK(!davitAddress(none, "x"));
  CHECK(!davitConstant(none, nullptr, "0"));
  CHECK(!davitStartOp(none, "add"));
  CHECK(!davitBuild(none, nullptr));
  CHECK(!davitBeginRegion(none, nullptr, "body"));
  CHECK(!davitCreateBlock(none, nullptr, 0));
  CHECK(!davitArgument(none, nullptr, 0));
  CHECK(!davitBoundArgument(none, nullptr, "maps", 0));
  CHECK(!davitLower(none, nullptr));
  CHECK(!davitLinkDeviceCode(nullptr, nullptr));
  CHECK(!davitLowerInPlace(nullptr, nullptr, nullptr, nullptr));
  CHECK(!davitUse(none, nullptr));
  CHECK(!davitUseType(none, nullptr));
  CHECK(!davitCreateSlot(none, nullptr));
  davitSetLocation(none, "", 0, 0);
  davitAddValue(none, nullptr, "", nullptr);
  davitAddType(none, nullptr, "", nullptr);
  davitAddInteger(none, nullptr, "", 0);
  davitAddText(none, nullptr, "", "");
  davitAddSuccessor(none, nullptr, "", nullptr, nullptr, 0);
  davitEndRegion(none);
  davitSetBlock(none, nullptr);
  davitSetCallback(none, nullptr, nullptr, nullptr, 0);
  davitEmitRegion(none, 0, nullptr, 0);
  davitFail(none, "");
  davitDisposeModule(none);
  davitDisposeContext(nullptr);
}

TEST_CASE("a context needs no handler") {
  DavitContextRef context = davitCreateContext(nullptr, nullptr);
  CHECK(!davitSetOption(context, "speed", "high"));
  davitDisposeContext(context);
}

TEST_CASE_FIXTURE(Host, "options") {
  CHECK(!davitSetOption(context, "speed", "high"));
  expectPart("there is no option 'speed'; the options are offload, kernel-mode");
  CHECK(!davitSetOption(context, "offload", "fpga"));
  expect("the option 'offload' takes none, cpu, simt or sm_NN from sm_70 on, not 'fpga'");
  CHECK(!davitSetOption(context, "optimize", "4"));
  expect("the option 'optimize' takes 0, 1, 2 or 3, not '4'");
  CHECK(!davitSetOption(context, "debug-info", "yes"));
  expect("the option 'debug-info' takes on or off, not 'yes'");
  CHECK(!davitSetOption(context, "threads", "-1"));
  expect("the option 'threads' takes a number up to 1024, not '-1'");
  CHECK(!davitSetOption(context, "lld", nullptr));
  expect("the option's name or value is null");
}

TEST_CASE("null pointers") {
  REFUSED("the text is null", davitParse(m, nullptr, 4, "a.dvt"));
  REFUSED("the file name is null", davitParse(m, "", 0, nullptr));
  REFUSED("the file name is null", davitSetLocation(m, nullptr, 1, 1));
  REFUSED("the text is null", davitType(m, nullptr));
  REFUSED("the value is null", davitTypeOf(m, nullptr));
  REFUSED("the type is null", davitInteger(m, nullptr, 1));
  REFUSED("the array of bytes is null", davitBytes(m, nullptr, 1));
  REFUSED("the symbol is null", davitAddress(m, nullptr));
  REFUSED("the op's name is null", davitStartOp(m, nullptr));
  REFUSED("the op is null", davitBuild(m, nullptr));
  REFUSED("the field's name is null", davitAddInteger(m, davitStartOp(m, "load"), nullptr, 1));
  REFUSED("the value is null", davitAddValue(m, davitStartOp(m, "add"), "lhs", nullptr));
  REFUSED("the text is null", davitAddText(m, davitStartOp(m, "func"), "name", nullptr));
  REFUSED("the block is null", davitSetBlock(m, nullptr));
  REFUSED("the array of types is null", davitCreateBlock(m, nullptr, 1));
  REFUSED("the array of arguments is null",
          davitAddSuccessor(m, davitStartOp(m, "br"), "destination", nullptr, nullptr, 1));
  REFUSED("the region's name is null", openAndClose(m, builtOp(m, "omp.single"), nullptr));
  REFUSED("the callback is null", davitSetCallback(m, davitStartOp(m, "host"), nullptr, m, 0));
  REFUSED("the message is null", davitFail(m, nullptr));
}

TEST_CASE("handles of another module or kind") {
  REFUSED("the handle is no value of this module", Host other;
          davitAddValue(m, davitStartOp(m, "add"), "lhs", other.i64(1)));
  REFUSED("the handle is no op of this module", Host other;
          davitBuild(m, davitStartOp(other.m, "omp.barrier")));
  REFUSED("the handle is no value of this module", DavitValueRef gone = Host().i64(1);
          davitTypeOf(m, gone));
  REFUSED("the handle is no type of this module",
          davitInteger(m, reinterpret_cast<DavitTypeRef>(h.i64(1)), 1));
}

TEST_CASE("types and constants") {
  REFUSED("in 'double': expected a type, not 'double'", davitType(m, "double"));
  REFUSED("in 'i8 i8': expected the end of the text, not 'i8'", davitType(m, "i8 i8"));
  REFUSED("an integer constant cannot have type f32", davitInteger(m, davitType(m, "f32"), 1));
  REFUSED("a floating-point constant cannot have type ptr", davitFloat(m, davitType(m, "ptr"), 1));
  REFUSED("256 does not fit i8", davitInteger(m, davitType(m, "i8"), 256));
  REFUSED("an array of bytes has at most 1073741824", davitBytes(m, "", size_t(-1)));
  Host host;
  CHECK(!davitConstant(host.m, davitType(host.m, "ptr"), "1.5"));
  host.expectPart("in '1.5': ");
}

TEST_CASE("ops and fields") {
  REFUSED("there is no op 'omp.for'", DavitOpRef op = davitStartOp(m, "omp.for");
          davitAddInteger(m, op, "nowait", 1); davitBuild(m, op); openAndClose(m, op, "body"));
  REFUSED("'add' has no field 'left'; its fields are lhs, rhs, wrap",
          davitAddValue(m, davitStartOp(m, "add"), "left", h.i64(1)));
  REFUSED("'omp.barrier' has no field 'nowait'",
          davitAddInteger(m, davitStartOp(m, "omp.barrier"), "nowait", 1));
  REFUSED("'numThreads' of 'omp.parallel' is set by davitAddValue, not by davitAddInteger",
          davitAddInteger(m, davitStartOp(m, "omp.parallel"), "numThreads", 4));
  REFUSED("'lhs' of 'add' is no list, and has been set already",
          DavitOpRef op = davitStartOp(m, "add");
          davitAddValue(m, op, "lhs", h.i64(1)); davitAddValue(m, op, "lhs", h.i64(2)));
  REFUSED("'procBind' of 'omp.parallel' has no case 'far'; its cases are primary, close, spread",
          davitAddText(m, davitStartOp(m, "omp.parallel"), "procBind", "far"));
  REFUSED("'wrap' of 'add' has no case 'no'; its cases are nsw, nuw",
          davitAddText(m, davitStartOp(m, "add"), "wrap", "nsw, no"));
  REFUSED("'collapse' of 'omp.loop_nest' must be positive",
          davitAddInteger(m, davitStartOp(m, "omp.loop_nest"), "collapse", 0));
  REFUSED("'nowait' of 'omp.single' is a flag, which takes 0 or 1",
          davitAddInteger(m, davitStartOp(m, "omp.single"), "nowait", 2));
  REFUSED("'type' of 'func' takes a function type, not i8",
          davitAddType(m, davitStartOp(m, "func"), "type", davitType(m, "i8")));
  REFUSED("'value' of 'global' takes a constant",
          davitAddValue(m, davitStartOp(m, "global"), "value",
                        davitBuild(m, davitStartOp(m, "mpi.wtime"))));
  REFUSED("in '1': expected '[', not '1'",
          davitAddText(m, davitStartOp(m, "extractvalue"), "path", "1"));
  REFUSED("this 'omp.barrier' has been built already", davitBuild(m, builtOp(m, "omp.barrier")));
  REFUSED("only a 'host' op has a callback",
          davitSetCallback(m, davitStartOp(m, "call"), emitNothing, nullptr, 0));
  REFUSED("an op has at most 65535 regions",
          davitSetCallback(m, davitStartOp(m, "host"), emitNothing, nullptr, -1U));
  REFUSED("a.x:1:2: no such variable", davitSetLocation(m, "a.x", 1, 2);
          davitFail(m, "no such variable"));
}

TEST_CASE("regions and blocks") {
  REFUSED("this 'omp.task' has not been built yet",
          openAndClose(m, davitStartOp(m, "omp.task"), "body"));
  REFUSED("this 'omp.private' has no region 'body' left to open; it has init, copy, dealloc",
          openAndClose(m, builtOp(m, "omp.private"), "body"));
  REFUSED("this 'omp.task' has no region 'body' left to open",
          DavitOpRef task = builtOp(m, "omp.task");
          openAndClose(m, task, "body"); openAndClose(m, task, "body"));
  REFUSED("there is no argument 2: the block has 0",
          davitArgument(m, davitCreateBlock(m, nullptr, 0), 2));
  REFUSED("the region of this 'omp.task' has not been opened yet",
          davitBoundArgument(m, builtOp(m, "omp.task"), "privateVars", 0));
  REFUSED("there is no argument 0: 'ifExpr' binds 0", DavitOpRef task = builtOp(m, "omp.task");
          openAndClose(m, task, "body"); davitBoundArgument(m, task, "ifExpr", 0));
  REFUSED("the block is not in the region that was opened last",
          DavitBlockRef inner = davitBeginRegion(m, builtOp(m, "omp.task"), "body");
          davitEndRegion(m); davitSetBlock(m, inner));
  REFUSED("a region is still open", davitVerify(m));

  Host host;
  davitEndRegion(host.m);
  host.expect("no region is open");
  builtOp(host.m, "omp.barrier");
  host.expect("'omp.barrier' must stand in a region, and none is open");
  davitCreateBlock(host.m, nullptr, 0);
  host.expect("a block must stand in a region, and none is open");
}

TEST_CASE_FIXTURE(Host, "a value of another function") {
  DavitValueRef foreign = beginFunction("first");
  endFunction(foreign);
  beginFunction();
  endFunction(foreign);
  CHECK(!davitVerify(m));
  expectPart("'value' refers to a value of another top-level op");
}

TEST_CASE_FIXTURE(Host, "bad input to a lowering leaves the module usable") {
  std::string out;
  CHECK(!davitPrint(m, nullptr, nullptr));
  expect("the writer is null");
  CHECK(!davitWriteObject(m, nullptr, 0, nullptr, nullptr));
  expect("the writer is null");
  CHECK(!davitWriteBitcode(m, nullptr, 8, appendTo, &out));
  expect("the host's bitcode is null");
  CHECK(!davitWriteBitcode(m, "define void @f()", 16, appendTo, &out));
  expectPart("cannot read the host's bitcode: ");
  CHECK(!davitLower(m, nullptr));
  expect("the host's module is null");
  CHECK(!davitLinkDeviceCode(context, nullptr));
  expect("the host's module is null");
  CHECK(out == "");
  CHECK(davitWriteObject(m, nullptr, 0, appendTo, &out));
  CHECK(out.starts_with("\177ELF"));
}

TEST_CASE_FIXTURE(Host, "bitcode that no object can be made of") {
  std::string message, out;
  SUBCASE("invalid, with debug info") {
    beginOwnFunction();
    LLVMBuildRetVoid(builder);
    const std::string key = "Debug Info Version";
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, key.data(), key.size(),
                      LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(llvm), 3, 0)));
    message = "cannot read the host's bitcode: Function return type";
  }
  SUBCASE("for another architecture") {
    LLVMSetTarget(module, "unknown-unknown-linux");
    message = "cannot generate code for 'unknown-unknown-linux'";
  }
  SUBCASE("with another layout") {
    LLVMSetDataLayout(module, "E-i64:64");
    message = "the data layout is not that of";
  }
  LLVMMemoryBufferRef bytes = LLVMWriteBitcodeToMemoryBuffer(module);
  CHECK(!davitWriteObject(m, LLVMGetBufferStart(bytes), LLVMGetBufferSize(bytes), appendTo, &out));
  LLVMDisposeMemoryBuffer(bytes);
  expectPart(message);
}

TEST_CASE("calls that belong elsewhere") {
  REFUSED("only a fragment, which davitLowerInPlace makes, can use what is the host's",
          davitUseType(m, h.word));
  REFUSED("davitCreateSlot is for the callback of a 'host' op", davitCreateSlot(m, h.word));
  REFUSED("davitEmitRegion is for the callback of a 'host' op", davitEmitRegion(m, 0, nullptr, 0));
  REFUSED("davitEmitCancellableRegion is for the callback of a 'host' op",
          davitEmitCancellableRegion(m, 0, nullptr, 0));
}

TEST_CASE("inside a callback") {
  const std::string busy = "the module cannot be built or lowered while it is being lowered";
  refusedInCallback(busy, [](Host &h) { davitStartOp(h.m, "add"); });
  refusedInCallback(busy, [](Host &h) { davitLower(h.m, h.module); });
  refusedInCallback("a fragment, or a module that is being lowered, cannot be disposed of",
                    [](Host &h) { davitDisposeModule(h.m); });
  refusedInCallback("a slot needs a type that has a size, in the builder's context",
                    [](Host &h) { CHECK(davitCreateSlot(h.m, LLVMVoidTypeInContext(h.llvm))); });
  refusedInCallback("the array of arguments is null",
                    [](Host &h) { davitEmitRegion(h.m, 0, nullptr, 1); });
  refusedInCallback("the callback asks for region 0 of an op with 0",
                    [](Host &h) { davitEmitRegion(h.m, 0, nullptr, 0); });
  refusedInCallback("no strings on devices",
                    [](Host &h) { davitFail(h.m, "no strings on devices"); });
}

TEST_CASE_FIXTURE(Host, "in place, the host's function stays as it was") {
  const auto nothing = [](void *, DavitModuleRef) {};
  CHECK(!davitLowerInPlace(context, nullptr, nothing, nullptr));
  expect("the host's builder is null");
  CHECK(!davitLowerInPlace(context, builder, nullptr, nullptr));
  expect("the fragment's builder is null");
  CHECK(!davitLowerInPlace(context, builder, nothing, nullptr));
  expectPart("must stand in a function");

  LLVMValueRef parameter = beginOwnFunction();
  CHECK(!inPlace([](DavitModuleRef f) { davitUse(f, nullptr); }));
  expect("the host's value is null\n" + incomplete);
  CHECK(!inPlace([](DavitModuleRef f) { davitUseType(f, nullptr); }));
  expect("the host's type is null\n" + incomplete);
  CHECK(!inPlace([&](DavitModuleRef f) { davitUseType(f, LLVMVoidTypeInContext(llvm)); }));
  expect("void is no type in Davit's IR; leave the field out\n" + incomplete);
  CHECK(!inPlace([](DavitModuleRef f) { davitBeginRegion(f, builtOp(f, "omp.task"), "body"); }));
  expect("a region is still open\n" + incomplete);
  CHECK(!inPlace(davitEndRegion));
  expect("no region is open\n" + incomplete);
  CHECK(!inPlace(davitDisposeModule));
  expectPart("cannot be disposed of");
  inPlace([](DavitModuleRef f) { CHECK(!davitVerify(f)); });
  expect("a fragment is verified and lowered by davitLowerInPlace alone");

  LLVMBuildRet(builder, parameter);
  CHECK(run(7) == 7);
}
