// A small embedding compiler. It is in the middle of `void test(i64 *cells, i64 n)`, lowers
// fragments there, and runs the function under ORC.

#pragma once

#include <davit/Lower.h>

#include <doctest/doctest.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace test {

using namespace davit;
using Args = llvm::ArrayRef<Value>;
using Operands = llvm::ArrayRef<llvm::Value *>;
using IRBuilder = llvm::IRBuilderBase;
using Emit = llvm::function_ref<void()>;
using Each = llvm::function_ref<void(Value)>;

constexpr int cellCount = 64;

/// Shorthands over a fragment. All that they compute is done by host ops.
class Ops {
public:
  Ops(Fragment &fragment, llvm::Value *hostCells);

  Fragment &f;
  Type i64;
  /// The array of results: inside `target`, the device's.
  Value cells;

  /// A host op that gives a value of type `result`, or with `code`, none.
  Value compute(Type result, Args operands,
                std::function<llvm::Value *(IRBuilder &, Operands)> emit,
                Effects effects = Effects::Any);
  void code(Args operands, std::function<void(IRBuilder &, Operands)> emit);
  /// The host's own `if`, round a region.
  void when(Value condition, Emit then);

  Value cell(int index) { return cell(f.i64(index)); }
  Value cell(Value index) { return f.createGep(i64, cells, {index}); }
  Value load(Value address);
  /// Adds atomically.
  void add(Value address, Value amount);
  void add(int index, int64_t amount = 1) { add(cell(index), f.i64(amount)); }
  /// Appends a decimal digit to the cell, which shows in what order things have run.
  void append(int index, Value digit);
  /// Calls a function such as `omp_get_thread_num`.
  Value ask(const char *routine);
  Value isThread(int64_t number);

  Symbol sum();
  Symbol copier(bool isFirstprivate = true);
  void parallel(int threads, Emit body);
  void loop(Value count, Each body);
  /// `parallel` and `wsloop`, with a sum into cell 0 whose private copy the body gets.
  void parallelSum(Value count, llvm::function_ref<void(Value index, Value part)> body);
  Value map(Value address, uint64_t count, MapType type = MapType::To | MapType::From);
  /// Maps the cells.
  void target(Emit body, bool nowait = false);
};

using Build = llvm::function_ref<void(Ops &)>;
/// Lowers at any builder, such as a callback's. Returns the diagnostics.
std::string lowerAt(IRBuilder &b, llvm::Value *cells, Build build,
                    const LowerOptions &options = {});

/// The cells without the zeros at their end, as "1 2 3".
std::string show(llvm::ArrayRef<int64_t> cells);
std::unique_ptr<llvm::orc::LLJIT> createJit();

class Host {
public:
  explicit Host(std::string offload = "none");

  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  llvm::IRBuilder<> b, elsewhere;
  llvm::Function *function;
  llvm::Value *cells, *n;
  LowerOptions options;
  bool staysLoaded = false;

  std::string tryLower(Build build) { return lowerAt(b, cells, build, options); }
  Host &lower(Build build);
  /// Checks that lowering fails with this in its message, and leaves the module as it was.
  void refuse(llvm::StringRef message, Build build);

  llvm::Value *cell(int index) { return b.CreateConstGEP1_64(b.getInt64Ty(), cells, index); }
  llvm::BasicBlock *block() { return llvm::BasicBlock::Create(*context, "", function); }
  llvm::GlobalVariable *global(llvm::StringRef name, int64_t value,
                               llvm::GlobalValue::LinkageTypes linkage);
  /// Defines an internal `i64 name(i64)`.
  llvm::Function *define(llvm::StringRef name,
                         llvm::function_ref<llvm::Value *(IRBuilder &, llvm::Value *)> body);

  /// Adds functions and globals in LLVM's syntax.
  void parse(llvm::StringRef assembly);
  /// A builder before the last instruction of the function's entry block.
  llvm::IRBuilder<> &into(llvm::StringRef name);
  /// Calls a function of the module by its name.
  void call(IRBuilder &at, llvm::StringRef name, Operands arguments) const;
  /// Finishes, and runs LLVM's own `-O2`.
  void optimize();

  std::string text() const;
  /// Ends the function, and has LLVM verify the module.
  void finish();
  /// The modules that the host's module carries for its device.
  std::vector<std::unique_ptr<llvm::Module>> deviceModules();
  /// Finishes, and where CUDA is installed checks that its assembler takes the kernels.
  void assembleIfPossible();
  /// Loads the module into a JIT (by default a new one), runs it and unloads it. Shows the cells.
  std::string run(int64_t argument = 0, llvm::orc::LLJIT *jit = nullptr);
  /// Runs it in another process. Gives that one's standard error if it aborts, and else "survived".
  std::string runToAbort();
};

} // namespace test
