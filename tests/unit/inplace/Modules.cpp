// Whole modules go into the host's, among what is there already.

#include "Host.h"

#include <davit/Text.h>

#include <llvm/TargetParser/Host.h>

namespace test {
namespace {

using llvm::GlobalValue;

std::string lowerText(Host &host, llvm::StringRef text) {
  Module module;
  REQUIRE_EQ(parse(module, text, "more.dvt").str(), "");
  return lower(module, *host.module, host.options).str();
}

llvm::Function *declare(Host &host, llvm::StringRef name) {
  llvm::Type *i64 = host.b.getInt64Ty();
  return llvm::cast<llvm::Function>(host.module->getOrInsertFunction(name, i64, i64).getCallee());
}

TEST_CASE("symbols resolve both ways, and the host's pointers to its own stay good") {
  Host host("cpu");
  host.define("twice", [](IRBuilder &b, llvm::Value *x) { return b.CreateAdd(x, x); });
  host.define("local", [](IRBuilder &b, llvm::Value *) { return b.getInt64(1); });
  llvm::Function *weak =
      host.define("weak", [](IRBuilder &b, llvm::Value *) { return b.getInt64(2); });
  weak->setLinkage(GlobalValue::WeakAnyLinkage);
  llvm::Function *entry = declare(host, "entry");
  auto *variable = host.module->getOrInsertGlobal("variable", host.b.getInt64Ty());
  CHECK_EQ(lowerText(host, R"(
    func @twice(i64) -> i64
    global @variable : i64 = 40
    func @local(%x: i64) -> i64 linkage(internal) {
      return 100
    }
    func @weak(%x: i64) -> i64 {
      return 200
    }
    func @entry(%x: i64) -> i64 {
      %slot = alloca i64
      %map = omp.map.info %slot : i64 type(from)
      omp.target map(%map -> %result) values(%x -> %y) {
        %a = call @twice(%y)
        %b = call @local(%y)
        %sum = add %a, %b
        store %sum, %result
      }
      %got = load i64, %slot
      return %got
    })"),
           "");
  llvm::IRBuilder<> &b = host.b;
  b.CreateStore(b.CreateCall(entry, host.n), host.cell(0));
  b.CreateStore(b.CreateCall(weak, host.n), host.cell(1));
  b.CreateStore(b.CreateCall(host.module->getFunction("local"), host.n), host.cell(2));
  b.CreateStore(b.CreateLoad(b.getInt64Ty(), variable), host.cell(3));
  CHECK_EQ(host.run(4), "108 200 1 40");
}

TEST_CASE("a clash is a located error, and leaves the module as it was") {
  Host host("cpu");
  host.options.debugInfo = true;
  declare(host, "function");
  host.global("variable", 1, GlobalValue::ExternalLinkage);
  host.global("own", 1, GlobalValue::ExternalLinkage)->setThreadLocal(true);
  const std::string before = host.text();
  const auto refuse = [&](llvm::StringRef text, const std::string &message) {
    CHECK_EQ(lowerText(host, text), "more.dvt:1:1: error: " + message + " in the LLVM module\n");
    CHECK_EQ(host.text(), before);
  };
  refuse("global @function : i64", "'@function' is a function");
  refuse("func @variable()", "'@variable' is a variable");
  refuse("func @function(i32) -> i64", "'@function' has the type 'i64 (i64)'");
  refuse("global @variable : i64 = 2", "'@variable' is already defined");
  refuse("global @variable : i64 addrspace(1)", "'@variable' is declared in another address space");
  refuse("global @variable : i64 thread_local", "'@variable' is not thread-local");
  refuse("global @own : i64", "'@own' is thread-local");

  // This fails only when much has been emitted.
  const std::string said = lowerText(host, R"(
    func @function(%x: i64) -> i64 {
      mpi.init
      omp.target {
        omp.parallel {
          omp.barrier
        }
      }
      omp.parallel {
        omp.critical {
          intrinsic "llvm.nothing"()
        }
      }
      return %x
    })");
  CHECK(llvm::StringRef(said).contains("LLVM has no intrinsic"));
  CHECK_EQ(host.text(), before);
}

TEST_CASE("a fragment's own definitions stay in the host's module") {
  Host host;
  host.lower([](Ops &o) {
    GlobalOperands global;
    global.name = o.f.module().symbol("answer");
    global.type = o.i64;
    global.value = o.f.i64(42).constant();
    o.f.createGlobal(global);
  });
  llvm::GlobalVariable *answer = host.module->getNamedGlobal("answer");
  REQUIRE(answer);
  host.b.CreateStore(host.b.CreateLoad(host.b.getInt64Ty(), answer), host.cells);
  CHECK_EQ(host.run(), "42");
}

TEST_CASE("the host's target is kept, and a host without one gets this machine's") {
  const auto bytesMapped = [](Host &host) {
    host.options.offload = "cpu";
    host.lower([&](Ops &o) {
      MapInfoOperands map;
      map.variable = o.cells;
      map.type = o.f.type(llvm::StructType::get(host.b.getInt8Ty(), host.b.getInt64Ty()));
      map.mapType = MapType::To;
      TargetUpdateOperands update;
      update.maps = {o.f.createMapInfo(map)};
      o.f.createTargetUpdate(update);
    });
    return host.text();
  };
  Host native;
  CHECK(llvm::StringRef(bytesMapped(native)).contains("i64 16"));
  CHECK_EQ(native.module->getTargetTriple().str(), llvm::sys::getProcessTriple());

  Host chosen;
  chosen.module->setTargetTriple(llvm::Triple("aarch64-unknown-linux-gnu"));
  chosen.module->setDataLayout("e-i64:32");
  CHECK(llvm::StringRef(bytesMapped(chosen)).contains("i64 12"));
  CHECK_EQ(chosen.module->getDataLayoutStr(), "e-i64:32");
  CHECK_EQ(chosen.deviceModules().at(0)->getTargetTriple().str(), "aarch64-unknown-linux-gnu");

  Host().refuse("the module's data layout is malformed",
                [](Ops &o) { o.f.module().setAttribute("data_layout", "nonsense"); });

  Host narrow;
  narrow.module->setTargetTriple(llvm::Triple("i686-unknown-linux-gnu"));
  narrow.refuse("must have 64-bit pointers", [](Ops &) {});
}

} // namespace
} // namespace test
