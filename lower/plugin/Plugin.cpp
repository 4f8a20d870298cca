// The pass plugin, which lowers marks inside `opt` and `clang`. Its options are the C API's.

#include "lower/api/Marks.h"
#include "lower/api/c/Session.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

namespace davit {
namespace {

// A pass that a default pipeline runs has no parameters, so it gets its options from here.
llvm::cl::list<std::string> commandLine("davit", llvm::cl::value_desc("name=value"),
                                        llvm::cl::desc("Set an option of Davit's pass"));

/// Each error or warning becomes one of LLVM's. Its notes go with it, since `opt` may stop there.
void report(llvm::LLVMContext &context, const Diagnostics &diagnostics) {
  for (auto first = diagnostics.begin(), next = first; first != diagnostics.end(); first = next) {
    const bool isError = first->severity == Severity::Error;
    // LLVM puts the severity in front.
    const std::string line = first->str();
    const auto [place, message] = llvm::StringRef(line).split(isError ? "error: " : "warning: ");
    std::string text = (place + message).str();
    while (++next != diagnostics.end() && next->severity == Severity::Note)
      text += "\n" + next->str();
    context.diagnose(
        llvm::DiagnosticInfoGeneric(text, isError ? llvm::DS_Error : llvm::DS_Warning));
  }
}

class LowerMarksPass : public llvm::PassInfoMixin<LowerMarksPass> {
public:
  /// `parameters` is "name=value;name=value", and overrides the command line.
  explicit LowerMarksPass(llvm::StringRef parameters = "") : parameters(parameters) {}
  /// Otherwise `-opt-bisect-limit` and the like could skip the pass.
  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) const {
    if (!hasMarks(module))
      return llvm::PreservedAnalyses::all();
    report(module.getContext(), lowerAndLink(module));
    return llvm::PreservedAnalyses::none();
  }

  void printPipeline(llvm::raw_ostream &out,
                     llvm::function_ref<llvm::StringRef(llvm::StringRef)>) const {
    out << "davit<" << parameters << ">";
  }

private:
  Diagnostics lowerAndLink(llvm::Module &module) const {
    llvm::SmallVector<llvm::StringRef> options(commandLine.begin(), commandLine.end());
    llvm::SplitString(parameters, options, ";");
    // A compiler's output is one object of many, which share one device link.
    c::Settings settings{.linksDevices = false};
    Diagnostics diagnostics;
    for (const llvm::StringRef option : options) {
      const auto [name, value] = option.split('=');
      if (llvm::Error error = settings.set(name, value))
        diagnostics.error({}, toString(std::move(error)));
    }
    if (Module lifted; !diagnostics.failed())
      diagnostics = settings.lowerMarks(module, lifted);
    if (!diagnostics.failed() && settings.linksDevices)
      diagnostics.append(linkDeviceCode(module, settings.link));
    return diagnostics;
  }

  std::string parameters;
};

void registerPass(llvm::PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(LowerMarksPass());
      });
  builder.registerPipelineParsingCallback([](llvm::StringRef name, llvm::ModulePassManager &passes,
                                             llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    if (!llvm::PassBuilder::checkParametrizedPassName(name, "davit"))
      return false;
    passes.addPass(LowerMarksPass(name.split('<').second.drop_back(name.contains('<') ? 1 : 0)));
    return true;
  });
}

} // namespace
} // namespace davit

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Davit", DAVIT_VERSION, davit::registerPass};
}
