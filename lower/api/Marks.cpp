// Lowers the marks in the host's LLVM module.

#include "lower/api/Marks.h"

#include "lower/api/Pipeline.h"
#include "lower/marks/Cloning.h"
#include "lower/marks/Format.h"
#include "lower/marks/Lift.h"
#include "lower/marks/NewBodies.h"
#include "lower/marks/RuntimeNames.h"
#include "lower/marks/directives/Directives.h"
#include "lower/offload/Offloading.h"
#include "lower/scalar/HostFunctions.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Verifier.h>

namespace davit {
namespace {

/// Debug info may be incomplete: the host need not have finalized it yet.
void checkValid(const llvm::Module &host, marks::Terms &terms) {
  bool hasBrokenDebugInfo = false;
  if (!llvm::verifyModule(host, nullptr, &hasBrokenDebugInfo))
    return;
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  llvm::verifyModule(host, &stream, &hasBrokenDebugInfo);
  const auto culprit = llvm::find_if(host, [](const llvm::Function &function) {
    return !function.empty() && llvm::verifyFunction(function);
  });
  terms.diagnostics.error(
      {culprit == host.end() ? Name() : terms.module.name(("@" + culprit->getName()).str())},
      "the marked module is not valid LLVM IR: " + llvm::StringRef(complaint).split('\n').first);
}

/// The compile unit of the first function that gets a new body and has one.
llvm::DICompileUnit *findCompileUnit(const marks::Origins &origins) {
  for (const FuncOp op : origins.rewritten)
    if (const llvm::DISubprogram *subprogram =
            llvm::cast<llvm::Function>(origins.symbols.at(op.name().word()))->getSubprogram())
      return subprogram->getUnit();
  return nullptr;
}

} // namespace

bool hasMarks(const llvm::Module &module) {
  const auto isMark = [](const llvm::Function &function) {
    return marks::kindOf(function) != marks::Kind::None;
  };
  return llvm::any_of(module, isMark) || llvm::any_of(module.globals(), marks::isDeclarations) ||
         marks::hasDirectives(module);
}

LiftedModule::LiftedModule(llvm::Module &marked, Module &into, Diagnostics &diagnostics,
                           InstructionLocator locate)
    : host(marked), module(into), origins(std::make_unique<marks::Origins>()) {
  Diagnostics found;
  marks::Terms terms(host, module, *origins, found, locate);
  checkValid(host, terms);
  if (!found.failed())
    directives = std::make_unique<marks::RewrittenDirectives>(terms);
  if (!found.failed())
    marks::liftModule(terms);
  diagnostics.append(found);
}

LiftedModule::~LiftedModule() = default;

Diagnostics LiftedModule::lower(const LowerOptions &given, DeviceWriter write) {
  assert(origins && "the module has not been lowered yet");
  Diagnostics diagnostics;
  TargetChoice target(module, host, diagnostics);
  const auto analysis = prepareForLowering(module, host, given, diagnostics);
  if (!analysis)
    return diagnostics;

  llvm::DICompileUnit *unit = findCompileUnit(*origins);
  LowerOptions options = given;
  options.debugInfo = unit != nullptr;
  const std::vector<llvm::WeakVH> texts = marks::findTexts(host);
  const marks::RuntimeNames asideWhileLowering(host);
  const marks::LiftedHandlers handlers(allHandlers(), *origins);
  ModuleLowering lowering(*analysis, host, options, handlers, diagnostics);
  lowering.lines.useHostUnit(unit);
  if (!lowering.checkSymbols())
    return diagnostics;
  lowering.symbols.requestHostDefinitions();
  Offloading offloading(lowering, write);
  marks::NewBodies bodies(lowering, *origins);
  if (!offloading.finish())
    return diagnostics;

  target.keep();
  bodies.install();
  origins.reset();
  directives->keep();
  marks::eraseMarks(host, texts);
  protectAllFunctions(host);
  return diagnostics;
}

Diagnostics liftAndLower(llvm::Module &module, const LowerOptions &options, DeviceWriter write) {
  Diagnostics diagnostics;
  if (!hasMarks(module)) {
    if (awaitsProtection(module))
      protectAllFunctions(module);
    return diagnostics;
  }
  Module lifted;
  LiftedModule marked(module, lifted, diagnostics);
  if (!diagnostics.failed())
    diagnostics.append(marked.lower(options, write));
  return diagnostics;
}

Diagnostics lowerMarks(llvm::Module &module) { return liftAndLower(module, {}, nullptr); }

} // namespace davit
