// Fuzzes without libFuzzer: grows a program for each seed, from one of the given files or from
// nearly nothing, and exercises every step. It prints the program that breaks a promise or crashes.

#include "tests/fuzz/Fuzz.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/raw_ostream.h>

using namespace davit::fuzz;

constexpr const char *beginnings[] = {
    "func @f(%p: ptr, %n: i64) { }", "func @f(%p: ptr, %n: i64) { omp.parallel { store %n, %p } }",
    "func @f(%p: ptr, %n: i64) { omp.target values(%p -> %q, %n -> %m) { store %m, %q } }",
    R"(func @f(%p: ptr) { omp.target values(%p -> %q) { omp.teams { omp.distribute {
         omp.loop_nest %i = 0 to 9 step 1 { omp.parallel { store %i, %q } } } } } })"};

int main(int argc, char **argv) {
  const llvm::InitLLVM init(argc, argv);
  unsigned first = 0, count = 0, tried = 0, lowered = 0;
  if (argc < 3 || !llvm::to_integer(argv[1], first) || !llvm::to_integer(argv[2], count)) {
    llvm::errs() << "usage: fuzz-grow FIRST COUNT [FILE...]\n";
    return 2;
  }
  std::vector<std::string> starts(std::begin(beginnings), std::end(beginnings));
  const llvm::ExitOnError check("fuzz-grow: ");
  for (const char *path : llvm::ArrayRef(argv, argc).drop_front(3))
    starts.emplace_back(
        check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)))->getBuffer());

  constexpr unsigned steps = 25;
  for (unsigned seed = first; seed < first + count; ++seed) {
    Random random(seed);
    std::string program = random.pick(starts);
    for (unsigned step = 0; step < steps; ++step, ++tried) {
      const std::string next =
          random.oneIn(6) ? mutateTokens(program, program, random) : mutateOps(program, random);
      const llvm::PrettyStackTraceFormat note("seed %u, on this program:\n%s", seed, next.c_str());
      if (!next.empty() && exercise(next, Language::Dvt)) {
        program = next;
        ++lowered;
      }
    }
  }
  llvm::outs() << lowered << " of " << tried << " programs were lowered\n";
  return lowered * 4 > tried ? 0 : 1; // with fewer, the mutator has stopped reaching the lowering
}
