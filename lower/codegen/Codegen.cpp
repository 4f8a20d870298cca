// Runs LLVM's pipelines. An LLVM context prints its diagnostics and exits on an error unless it has
// a handler, so each pipeline runs under an `ErrorCollector`.

#include "lower/codegen/Codegen.h"

#include "lower/codegen/Bounds.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>

namespace davit {
namespace {

void keepError(const llvm::DiagnosticInfo *info, void *messages) {
  if (info->getSeverity() != llvm::DS_Error)
    return;
  llvm::raw_string_ostream stream(*static_cast<std::string *>(messages));
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
  stream << '\n';
}

/// Works round a miscompilation: LLVM 22 drops a store before a call that `initializes` the
/// variable through one argument, even if the callee first reads it through another. LLVM's option
/// for this is process-wide, so this pass strips the attribute from each callee
/// before its callers are simplified.
struct ForgetInitializes : llvm::PassInfoMixin<ForgetInitializes> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &) {
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (llvm::Function *callee = call->getCalledFunction())
          for (llvm::Argument &parameter : callee->args())
            if (parameter.hasAttribute(llvm::Attribute::Initializes))
              parameter.removeAttr(llvm::Attribute::Initializes);
    return llvm::PreservedAnalyses::all();
  }
};

bool registerTargets() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  return true;
}

llvm::OptimizationLevel pipelineLevel(const llvm::TargetMachine &machine) {
  using Level = llvm::OptimizationLevel;
  const Level levels[] = {Level::O0, Level::O1, Level::O2, Level::O3};
  return levels[static_cast<unsigned>(machine.getOptLevel())];
}

llvm::Expected<std::string> emit(llvm::Module &module, llvm::TargetMachine &machine,
                                 llvm::CodeGenFileType type) {
  ErrorCollector errors(module.getContext());
  if (!machine.getTargetTriple().isNVPTX()) // ptxas allocates the registers
    spillFarValues(module);
  splitLongBlocks(module);
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  {
    // Assembly text is complete only once the passes are destroyed.
    llvm::legacy::PassManager passes;
    passes.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
    if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
      return llvm::createStringError("LLVM cannot write this kind of file for " +
                                     machine.getTargetTriple().str());
    passes.run(module);
  }
  if (llvm::Error error = errors.takeError())
    return error;
  return std::string(bytes);
}

} // namespace

ErrorCollector::ErrorCollector(llvm::LLVMContext &watched)
    : context(watched), previous(context.getDiagnosticHandler()) {
  context.setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>());
  context.setDiagnosticHandlerCallBack(keepError, &messages);
}

llvm::Error ErrorCollector::takeError() {
  if (messages.empty())
    return llvm::Error::success();
  return llvm::createStringError(llvm::StringRef(std::exchange(messages, {})).rtrim());
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createTargetMachine(const llvm::Triple &triple,
                                                                         unsigned level,
                                                                         llvm::StringRef cpu,
                                                                         llvm::StringRef features) {
  // Register once, under the static's guard: LLVM's target registry is not thread-safe.
  [[maybe_unused]] static const bool registered = registerTargets();

  std::string message;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, message);
  if (!target)
    return llvm::createStringError("cannot generate code for '" + triple.str() + "'");
  std::optional<llvm::CodeGenOptLevel> codegenLevel = llvm::CodeGenOpt::getLevel(level);
  if (!codegenLevel)
    return llvm::createStringError("the optimization level must be 0 to 3");
  if (cpu.empty() && triple.getArch() == llvm::Triple::x86_64)
    cpu = "x86-64";
  // Check the name here: for an unknown processor LLVM would print a warning and use another.
  const std::unique_ptr<llvm::MCSubtargetInfo> baseline(
      target->createMCSubtargetInfo(triple, "", ""));
  if (!cpu.empty() && !baseline->isCPUStringValid(cpu))
    return llvm::createStringError("LLVM knows no processor named '" + cpu + "'");

  llvm::TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, cpu, features, options, llvm::Reloc::PIC_, std::nullopt, *codegenLevel));
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createTargetMachine(const llvm::Module &host,
                                                                         unsigned level) {
  auto machine = createTargetMachine(host.getTargetTriple(), level);
  if (machine && !(*machine)->isCompatibleDataLayout(host.getDataLayout()))
    return llvm::createStringError("the data layout is not that of '" +
                                   host.getTargetTriple().str() + "'");
  return machine;
}

llvm::Error optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  ErrorCollector errors(module.getContext());
  llvm::OptimizationLevel level = pipelineLevel(machine);
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = level.getSpeedupLevel() >= 2;

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  if (level != llvm::OptimizationLevel::O0) {
    boundInlining(module, modules);
    boundPasses(callbacks);
  }
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerPeepholeEPCallback(
      [](llvm::FunctionPassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(ForgetInitializes());
      });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildPerModuleDefaultPipeline(level).run(module, modules);
  return errors.takeError();
}

llvm::Expected<std::string> emitObject(llvm::Module &module, llvm::TargetMachine &machine) {
  return emit(module, machine, llvm::CodeGenFileType::ObjectFile);
}

llvm::Expected<std::string> emitAssembly(llvm::Module &module, llvm::TargetMachine &machine) {
  return emit(module, machine, llvm::CodeGenFileType::AssemblyFile);
}

} // namespace davit
