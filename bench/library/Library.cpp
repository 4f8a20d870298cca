// Times each phase of the library alone, and counts the heap that the IR takes.
//
//   davit-bench [Google Benchmark's options] HOST.mlir OFFLOAD.mlir
//
// Map finalization works on the second file. Building makes loops of its own, and every other phase
// works on the first file. Each benchmark reports the ops that one iteration handles, as `ops`.

#include "analysis/ModuleAnalysis.h"
#include "analysis/Nesting.h"
#include "lower/prepare/FinalizeMaps.h"

#include <davit/Import.h>
#include <davit/Lower.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <benchmark/benchmark.h>
#include <malloc.h>

namespace {

using namespace davit;
using benchmark::State;
using llvm::StringRef;
using Arguments = llvm::ArrayRef<Value>;

void require(const Diagnostics &found) {
  if (found.failed())
    llvm::reportFatalUsageError(StringRef(found.str()));
}

std::unique_ptr<Module> imported(StringRef mlir) {
  auto module = std::make_unique<Module>();
  require(importMlir(*module, mlir, "input"));
  return module;
}

size_t countOps(const Module &module) {
  size_t count = 0;
  for (const Op op : module.ops())
    op.walk([&](Op) { ++count; });
  return count;
}

size_t heapInUse() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// Times a phase that makes a module, and weighs the module.
void timeMaking(State &state, llvm::function_ref<void(Module &)> make) {
  for ([[maybe_unused]] auto iteration : state) {
    Module module;
    make(module);
  }
  const size_t before = heapInUse();
  Module module;
  make(module);
  state.counters["bytes"] = double(heapInUse() - before);
  state.counters["ops"] = double(countOps(module));
}

/// Times a phase that can be repeated on one module.
void timeReading(State &state, StringRef mlir, llvm::function_ref<void(Module &)> read) {
  const std::unique_ptr<Module> module = imported(mlir);
  for ([[maybe_unused]] auto iteration : state)
    read(*module);
  state.counters["ops"] = double(countOps(*module));
}

/// y[i] += 2 x[i], for i below n.
void buildLoop(Builder &b, Value x, Value y, Value n) {
  const Type f64 = b.module().floatType(FloatKind::Double);
  LoopNestOperands nest;
  nest.lowerBounds = {b.i64(0)};
  nest.upperBounds = {n};
  nest.steps = {b.i64(1)};
  const auto body = [&](Arguments i) {
    const Value to = b.createGep(f64, y, i);
    const Value term = b.createFMul(b.f64(2), b.createLoad(f64, b.createGep(f64, x, i)));
    b.createStore(b.createFAdd(b.createLoad(f64, to), term), to);
  };
  const auto loop = [&](Arguments) { b.createLoopNest(nest, body); };
  b.createParallel({}, [&](Arguments) { b.createWsloop({}, loop); });
}

void buildFunctions(Module &module) {
  constexpr unsigned functions = 100, loops = 4;
  Builder b(module);
  const Type pointer = module.pointerType();
  const auto body = [&](Arguments parameters) {
    for (unsigned i = 0; i < loops; ++i)
      buildLoop(b, parameters[0], parameters[1], parameters[2]);
  };
  for (unsigned i = 0; i < functions; ++i) {
    b.setLocation("input.c", i + 1);
    FuncOperands function;
    function.name = module.symbol("f" + std::to_string(i));
    function.type = module.functionType({}, {pointer, pointer, module.integerType(64)});
    b.createFunc(function, body);
  }
}

void timeBuild(State &state) {
  timeMaking(state, buildFunctions);
  Module module;
  buildFunctions(module);
  require(verify(module));
}

void timeImport(State &state, StringRef mlir) {
  timeMaking(state, [&](Module &module) { require(importMlir(module, mlir, "input")); });
}

void timeParse(State &state, StringRef mlir) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  print(*imported(mlir), stream);
  timeMaking(state, [&](Module &module) { require(parse(module, text, "input")); });
}

void timeWalk(State &state, StringRef mlir) {
  timeReading(state, mlir, [](Module &module) { benchmark::DoNotOptimize(countOps(module)); });
}

void timeVerify(State &state, StringRef mlir) {
  timeReading(state, mlir, [](Module &module) { require(verify(module)); });
}

void timePrint(State &state, StringRef mlir) {
  llvm::raw_null_ostream nowhere;
  nowhere.SetBufferSize(size_t(1) << 16);
  timeReading(state, mlir, [&](Module &module) { print(module, nowhere); });
}

void timeAnalyse(State &state, StringRef mlir) {
  timeReading(state, mlir, [](Module &module) {
    ModuleAnalysis analysis(module);
    require(checkNesting(analysis.graph()));
    benchmark::DoNotOptimize(&analysis.effects());
    for (const Op op : module.ops())
      benchmark::DoNotOptimize(Captures(op));
  });
}

void timeFinalizeMaps(State &state, StringRef mlir) {
  std::unique_ptr<Module> module;
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    module = imported(mlir);
    state.ResumeTiming();
    require(finalizeMaps(*module, 1));
  }
  state.counters["ops"] = double(countOps(*imported(mlir)));
}

void timeLower(State &state, StringRef mlir) {
  timeReading(state, mlir, [](Module &module) {
    llvm::LLVMContext context;
    llvm::Module host("output", context);
    require(lower(module, host));
  });
}

std::string readFile(StringRef path) {
  const llvm::ExitOnError check(("cannot read '" + path + "': ").str());
  return check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)))->getBuffer().str();
}

} // namespace

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 3) {
    llvm::errs() << "usage: davit-bench [OPTIONS] HOST.mlir OFFLOAD.mlir\n";
    return 2;
  }
  const std::string host = readFile(argv[1]), offload = readFile(argv[2]);
  benchmark::RegisterBenchmark("build", timeBuild);
  benchmark::RegisterBenchmark("walk", timeWalk, StringRef(host));
  benchmark::RegisterBenchmark("verify", timeVerify, StringRef(host));
  benchmark::RegisterBenchmark("parse", timeParse, StringRef(host));
  benchmark::RegisterBenchmark("print", timePrint, StringRef(host));
  benchmark::RegisterBenchmark("import", timeImport, StringRef(host));
  benchmark::RegisterBenchmark("analyse", timeAnalyse, StringRef(host));
  // Each iteration needs a fresh module, which takes far longer to make than to finalize.
  benchmark::RegisterBenchmark("finalize maps", timeFinalizeMaps, StringRef(offload))
      ->Iterations(10);
  benchmark::RegisterBenchmark("lower", timeLower, StringRef(host));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
