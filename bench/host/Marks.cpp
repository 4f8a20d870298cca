// A host that marks a program of a given shape and size, and times `lowerMarks` on it.
//
//   davit-bench-marks SHAPE COUNT [-g] [-O2]
//
// It prints the seconds that `lowerMarks` takes and, with -O2, those of LLVM's optimizer after it.

#include "lower/codegen/Codegen.h"

#include <davit/Marks.h>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Timer.h>
#include <llvm/Target/TargetMachine.h>

namespace {

using llvm::Value;

/// Keeps each variable in a slot of the entry block, as a front end does.
class Generator {
public:
  Generator(llvm::Module &target, bool withDebugInfo)
      : module(target), ir(target.getContext()), debug(target) {
    if (!withDebugInfo)
      return;
    unit = debug.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C),
                                   debug.createFile("input.c", "/"), "", false, "", 0);
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  }

  void finish() { debug.finalize(); }

  void functions(unsigned count) {
    for (unsigned i = 0; i < count; ++i)
      regions(1);
  }

  void regions(unsigned count) {
    beginFunction();
    for (unsigned i = 0; i < count; ++i)
      loop();
    ir.CreateRetVoid();
  }

  void shared(unsigned count) { capture(count, "omp.parallel"); }
  void inTask(unsigned count) { capture(count, "omp.task"); }
  void inKernel(unsigned count) { capture(count, "omp.target"); }

private:
  /// Starts `void work(double *x, double *y, long n)`.
  void beginFunction() {
    auto *type = llvm::FunctionType::get(ir.getVoidTy(),
                                         {ir.getPtrTy(), ir.getPtrTy(), ir.getInt64Ty()}, false);
    function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "work", module);
    ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "entry", function));
    if (unit) {
      ++line;
      function->setSubprogram(
          debug.createFunction(unit, function->getName(), "", unit->getFile(), line,
                               debug.createSubroutineType(debug.getOrCreateTypeArray({})), line,
                               llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
      // The compile unit grows with the program.
      debug.createGlobalVariableExpression(unit, function->getName(), "", unit->getFile(), line,
                                           wordType(), /*IsLocalToUnit=*/true);
    }
    x = variable(function->getArg(0));
    y = variable(function->getArg(1));
    n = variable(function->getArg(2));
  }

  llvm::DIType *wordType() { return debug.createBasicType("word", 64, llvm::dwarf::DW_ATE_signed); }

  llvm::AllocaInst *variable(Value *initial) {
    llvm::BasicBlock &entry = function->getEntryBlock();
    llvm::AllocaInst *slot =
        llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(initial->getType());
    if (llvm::DISubprogram *scope = function->getSubprogram()) {
      ir.SetCurrentDebugLocation(llvm::DILocation::get(ir.getContext(), ++line, 1, scope));
      debug.insertDeclare(
          slot, debug.createAutoVariable(scope, "v", unit->getFile(), line, wordType()),
          debug.createExpression(), ir.getCurrentDebugLocation(), ir.GetInsertBlock());
    }
    ir.CreateStore(initial, slot);
    return slot;
  }

  Value *read(llvm::AllocaInst *slot) { return ir.CreateLoad(slot->getAllocatedType(), slot); }

  /// `y[i] += 2 * x[i]; sum += y[i]` for each i below n, and then `x[0] = sum`.
  void loop() {
    llvm::Type *f64 = ir.getDoubleTy();
    llvm::AllocaInst *sum = variable(llvm::ConstantFP::getZero(f64));
    const davit::MarkedRegion region = davit::beginParallelLoop(
        ir, ir.getInt64(0), read(n), ir.getInt64(1), {.reduction = {{davit::Reducer::Add, sum}}});
    llvm::AllocaInst *i = variable(region.index());
    const auto at = [&](llvm::AllocaInst *array) {
      return ir.CreateGEP(f64, read(array), read(i));
    };
    Value *term = ir.CreateFMul(llvm::ConstantFP::get(f64, 2), ir.CreateLoad(f64, at(x)));
    Value *element = ir.CreateFAdd(ir.CreateLoad(f64, at(y)), term);
    ir.CreateStore(element, at(y));
    ir.CreateStore(ir.CreateFAdd(read(sum), element), sum);
    region.end(ir);
    Value *total = read(sum);
    ir.CreateStore(total, read(x));
  }

  /// One region that adds to each of so many variables.
  void capture(unsigned count, const char *construct) {
    beginFunction();
    std::vector<llvm::AllocaInst *> variables;
    while (variables.size() < count)
      variables.push_back(variable(read(n)));
    const davit::MarkedRegion region = davit::beginRegion(ir, {construct});
    for (llvm::AllocaInst *slot : variables)
      ir.CreateStore(ir.CreateAdd(read(slot), ir.getInt64(1)), slot);
    region.end(ir);
    ir.CreateRetVoid();
  }

  llvm::Module &module;
  llvm::IRBuilder<> ir;
  llvm::DIBuilder debug;
  llvm::DICompileUnit *unit = nullptr;
  llvm::Function *function = nullptr;
  llvm::AllocaInst *x = nullptr, *y = nullptr, *n = nullptr;
  unsigned line = 0;
};

void printTime(llvm::function_ref<void()> step) {
  const double start = llvm::TimeRecord::getCurrentTime().getProcessTime();
  step();
  llvm::outs() << llvm::TimeRecord::getCurrentTime().getProcessTime() - start << "\n";
}

} // namespace

int main(int argc, char **argv) {
  const llvm::SmallVector<llvm::StringRef> words(argv, argv + argc);
  const auto shape = llvm::StringSwitch<void (Generator::*)(unsigned)>(argc > 2 ? words[1] : "")
                         .Case("functions", &Generator::functions)
                         .Case("regions", &Generator::regions)
                         .Case("shared", &Generator::shared)
                         .Case("task", &Generator::inTask)
                         .Case("kernel", &Generator::inKernel)
                         .Default(nullptr);
  unsigned count = 0;
  if (!shape || words[2].getAsInteger(10, count)) {
    llvm::errs()
        << "usage: davit-bench-marks functions|regions|shared|task|kernel COUNT [-g] [-O2]\n";
    return 2;
  }
  llvm::LLVMContext context;
  llvm::Module module("host", context);
  Generator generator(module, llvm::is_contained(words, "-g"));
  (generator.*shape)(count);
  generator.finish();

  const llvm::ExitOnError check("davit-bench-marks: ");
  printTime([&] {
    const davit::Diagnostics found =
        davit::lowerMarks(module, {.offload = words[1] == "kernel" ? "cpu" : "none"});
    if (found.failed())
      check(llvm::createStringError(found.str()));
  });
  if (llvm::is_contained(words, "-O2")) {
    const auto machine = check(davit::createTargetMachine(module, 2));
    printTime([&] { check(davit::optimize(module, *machine)); });
  }
}
