// Lowered code is loaded and unloaded again and again, and lowered on several threads at once.

#include "Host.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include <filesystem>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace test {
namespace {

void lowerMixture(Host &host, int64_t amount) {
  llvm::GlobalVariable *variable = host.global("variable", 0, llvm::GlobalValue::ExternalLinkage);
  host.b.CreateStore(host.b.getInt64(amount), variable);
  host.lower([&](Ops &o) {
    TargetUpdateOperands update;
    update.maps = {o.map(o.f.use(variable), 1, MapType::To)};
    o.f.createTargetUpdate(update);
    o.target([&] {
      o.parallelSum(o.f.i64(10),
                    [&](Value, Value part) { o.add(part, o.load(o.f.use(variable))); });
    });
    o.parallel(3, [&] {
      o.f.createCritical({}, [&](Args) { o.add(1, amount); });
      o.f.createTask({}, [&](Args) { o.add(2, amount); });
    });
  });
}

TEST_CASE("one JIT loads and unloads modules whose symbols and kernels have the same names") {
  const std::unique_ptr<llvm::orc::LLJIT> jit = createJit();
  int64_t amount = 0;
  for (const char *device : {"cpu", "cpu", "none", "simt", "cpu", "simt"}) {
    Host host(device);
    lowerMixture(host, ++amount);
    CHECK_EQ(host.run(0, jit.get()), show({10 * amount, 3 * amount, 3 * amount}));
  }
}

TEST_CASE("a GPU's heap outlives the module that made it, and grows for the next") {
  for (const int64_t bytes : {100'000, 3'000'000, 200'000}) {
    Host host("simt");
    host.parse("define void @fill(ptr %cell) { %own = alloca [" + std::to_string(bytes) + R"( x i8]
                  %index = load atomic i64, ptr %cell monotonic, align 8
                  %at = getelementptr i8, ptr %own, i64 %index
                  store volatile i64 5, ptr %at, align 1
                  %value = load volatile i64, ptr %at, align 1
                  atomicrmw add ptr %cell, i64 %value monotonic
                  ret void })");
    host.lower([&](Ops &o) {
      o.target([&] {
        o.parallel(3, [&] {
          o.code({o.cells}, [&](IRBuilder &b, Operands cells) { host.call(b, "fill", cells); });
        });
      });
    });
    CHECK_EQ(host.run(), "15");
  }
}

TEST_CASE("modules come and go beside one that stays") {
  Host resident("cpu");
  resident.staysLoaded = true;
  lowerMixture(resident, 1);
  CHECK_EQ(resident.run(), "10 3 3");
  for (int64_t amount = 2; amount <= 4; ++amount) {
    Host host("cpu");
    llvm::GlobalVariable *mapped =
        host.global("mapped", amount, llvm::GlobalValue::InternalLinkage);
    host.lower([&](Ops &o) {
      TargetDataOperands data;
      data.maps = {o.map(o.f.use(mapped), 1)};
      o.f.createTargetData(
          data, [&](Args) { o.target([&] { o.add(o.cells, o.load(o.f.use(mapped))); }); });
    });
    CHECK_EQ(host.run(), show({amount}));
  }
}

TEST_CASE("the threads that run a module's deferred regions go with it") {
  const auto countThreadsAfterModule = [] {
    Host host("simt");
    host.lower([&](Ops &o) {
      o.target([&] { o.add(0, 5); }, /*nowait=*/true);
      o.f.createTaskwait({});
    });
    CHECK_EQ(host.run(), "5");
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  constexpr int workers = 8; // one that has been joined may still be listed
  const auto before = countThreadsAfterModule();
  for (int round = 0; round < 3; ++round)
    CHECK_LE(countThreadsAfterModule(), before + workers);

  const pid_t child = fork(); // their handlers for this have gone too
  if (child == 0)
    _exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK_EQ(status, 0);
}

TEST_CASE("threadprivate copies do not pass to a module that is loaded at the same address") {
  for (const bool isThreadLocal : {false, true}) {
    for (int64_t start = 1; start <= 6; ++start) {
      Host host;
      llvm::GlobalVariable *own = host.global("own", start,
                                              start % 2 ? llvm::GlobalValue::InternalLinkage
                                                        : llvm::GlobalValue::ExternalLinkage);
      own->setThreadLocal(isThreadLocal);
      host.lower([&](Ops &o) {
        o.parallel(4, [&] {
          const Value copy = o.f.createThreadprivate(o.f.use(own));
          o.add(o.cells, o.load(copy));
          o.add(copy, o.f.i64(100));
        });
        o.add(o.cell(1), o.load(o.f.use(own))); // the initial thread's copy is the original
      });
      CHECK_EQ(host.run(), show({4 * start, start + 100}));
    }
  }
}

TEST_CASE("independent modules are lowered on several threads at once") {
  const auto lowered = [](const char *device) {
    Host host(device);
    for (int64_t amount = 1; amount <= 5; ++amount)
      lowerMixture(host, amount);
    return host.text();
  };
  const char *devices[] = {"none", "cpu", "simt", "sm_90"};
  std::string texts[std::size(devices)];
  std::vector<std::thread> threads;
  for (auto [device, text] : llvm::zip(devices, texts))
    threads.emplace_back([&, name = device, result = &text] { *result = lowered(name); });
  for (std::thread &thread : threads)
    thread.join();
  for (auto [device, text] : llvm::zip(devices, texts))
    CHECK(text == lowered(device));
}

} // namespace
} // namespace test
