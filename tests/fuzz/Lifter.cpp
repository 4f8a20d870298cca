// Fuzzes `lowerMarks`: each seed takes one marked function of the given files and changes it step
// by step. It prints the module that breaks a promise or crashes.

#include "lower/api/Marks.h"
#include "lower/marks/Format.h"
#include "tests/fuzz/Fuzz.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace davit;
using namespace davit::fuzz;

namespace {

struct Start {
  std::string bitcode, function;
};

std::string bitcodeOf(const llvm::Module &module) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  return bytes;
}

std::string printed(const llvm::Module &module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

bool isMark(const llvm::Instruction &instruction) {
  return marks::kindOf(instruction) != marks::Kind::None;
}

/// A module for each marked function. It keeps the callees' bodies and no others, to stay quick.
void addStarts(const llvm::Module &whole, std::vector<Start> &starts) {
  for (const llvm::Function &function : whole) {
    if (llvm::none_of(llvm::instructions(function), isMark))
      continue;
    llvm::SmallPtrSet<const llvm::Value *, 16> kept{&function};
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      kept.insert_range(instruction.operand_values());
    llvm::ValueToValueMapTy copies;
    const auto part = llvm::CloneModule(whole, copies, [&](const llvm::GlobalValue *global) {
      return llvm::isa<llvm::GlobalVariable>(global) || kept.contains(global);
    });
    llvm::cast<llvm::Function>(copies[&function])->setLinkage(llvm::Function::ExternalLinkage);
    for (llvm::Function &other : llvm::make_early_inc_range(*part))
      if (other.isDeclaration() && other.use_empty() && other.getName().starts_with("_Z"))
        other.eraseFromParent();
    starts.push_back({bitcodeOf(*part), function.getName().str()});
  }
}

/// Lowers a valid module, and ends the process if a promise is broken. Returns whether it was
/// lowered.
bool exerciseMarks(llvm::Module &module, unsigned seed, const LowerOptions &options) {
  const std::string before = printed(module);
  const llvm::PrettyStackTraceFormat note("seed %u, with --offload=%s, on this module:\n%s", seed,
                                          options.offload.c_str(), before.c_str());
  const Diagnostics found = lowerMarks(module, options);
  for (const Diagnostic &diagnostic : found) {
    require(!diagnostic.file.empty() || diagnostic.severity != Severity::Error,
            "errors are located\n" + found.str());
    require(!llvm::StringRef(diagnostic.message).starts_with("LLVM rejects"),
            "Davit's own code is valid\n" + found.str());
  }
  require(!llvm::verifyModule(module, &llvm::errs()), "the module is valid\n" + found.str());
  if (found.failed()) {
    require(printed(module) == before, "an error leaves the module as it was\n" + found.str());
    return false;
  }
  require(!hasMarks(module), "no mark is left");
  checkDeviceCode(module);
  return true;
}

} // namespace

int main(int argc, char **argv) {
  const llvm::InitLLVM init(argc, argv);
  unsigned first = 0, count = 0, tried = 0, lowered = 0;
  if (argc < 4 || !llvm::to_integer(argv[1], first) || !llvm::to_integer(argv[2], count)) {
    llvm::errs() << "usage: fuzz-marks FIRST COUNT FILE...\n";
    return 2;
  }
  std::vector<Start> starts;
  for (const char *path : llvm::ArrayRef(argv, argc).drop_front(3)) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    const std::unique_ptr<llvm::Module> whole = llvm::parseIRFile(path, problem, context);
    require(whole != nullptr, "the file can be read: " + problem.getMessage());
    addStarts(*whole, starts);
  }
  require(!starts.empty(), "the files have marks");

  constexpr unsigned steps = 8;
  for (unsigned seed = first; seed < first + count; ++seed) {
    Random random(seed);
    Start start = starts[random.below(starts.size())];
    for (unsigned step = 0; step < steps; ++step) {
      llvm::LLVMContext context;
      const auto module = llvm::cantFail(llvm::parseBitcodeFile({start.bitcode, ""}, context));
      do
        mutateMarks(*module->getFunction(start.function), random);
      while (!llvm::verifyModule(*module) && random.oneIn(4));
      if (llvm::verifyModule(*module))
        continue;
      ++tried;
      // The next step builds on a change that Davit accepts, and so gets further.
      std::string changed = bitcodeOf(*module);
      if (exerciseMarks(*module, seed, optionsFor(random.below(1 << 16)))) {
        start.bitcode = std::move(changed);
        ++lowered;
      }
    }
  }
  llvm::outs() << lowered << " of " << tried << " modules were lowered\n";
  // Otherwise the mutator has stopped reaching the lowering, or the refusals.
  return lowered * 10 > tried && lowered * 10 < tried * 9 ? 0 : 1;
}
