#include "lower/cli/LlvmInput.h"

#include "lower/api/HostInput.h"
#include "lower/cli/Toolchain.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Host.h>

namespace davit::cli {
namespace {

using llvm::StringRef;

/// LLVM's lexer refuses a byte order mark, and keeps the CR in a string that spans lines.
std::string withPlainLines(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return llvm::join(llvm::split(text, "\r\n"), "\n");
}

/// The parser takes default alignments from the data layout, so that is settled before it starts.
std::optional<std::string> chooseLayout(StringRef triple, StringRef layout) {
  if (!layout.empty())
    return llvm::UpgradeDataLayoutString(layout, triple);
  return llvm::Triple(triple.empty() ? llvm::sys::getProcessTriple() : triple.str())
      .computeDataLayout();
}

} // namespace

bool LlvmInput::isBitcode() const {
  return file.str().ends_with_insensitive(".bc") ||
         llvm::identify_magic(source.getBuffer()) == llvm::file_magic::bitcode;
}

Location LlvmInput::startOf(std::optional<llvm::FileLocRange> range) const {
  return range ? Location{file, range->Start.Line + 1, range->Start.Col + 1} : Location{file};
}

// The verifier gives no place. But after its first sentence it prints the instruction at fault, if
// there is one.
Location LlvmInput::placeOfFault(const llvm::Module &module, StringRef faults) const {
  const auto broken = llvm::find_if(
      module, [](const llvm::Function &function) { return llvm::verifyFunction(function); });
  if (broken == module.end())
    return {file};
  const StringRef shown = faults.split('\n').second.split('\n').first;
  llvm::ModuleSlotTracker numbers(&module);
  for (const llvm::Instruction &instruction : llvm::instructions(*broken)) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    instruction.print(stream, numbers);
    if (StringRef(text).split('\n').first == shown)
      return (*this)(instruction);
  }
  return startOf(places.getFunctionLocation(&*broken));
}

std::unique_ptr<llvm::Module> LlvmInput::parse(llvm::LLVMContext &context,
                                               Diagnostics &diagnostics) {
  const std::string text = withPlainLines(source.getBuffer());
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  auto module = std::make_unique<llvm::Module>(file.str(), context);
  llvm::SMDiagnostic problem;
  // Upgrading the debug info would abort on an invalid module, so it waits for the verifier.
  if (llvm::LLParser(text, sources, problem, module.get(), nullptr, context, nullptr, &places)
          .Run(/*UpgradeDebugInfo=*/false, chooseLayout)) {
    diagnostics.error(
        {file, uint32_t(std::max(problem.getLineNo(), 0)), uint32_t(problem.getColumnNo() + 1)},
        problem.getMessage());
    return nullptr;
  }
  if (llvm::Error error = verifyHost(*module)) {
    const std::string faults = toString(std::move(error));
    diagnostics.error(placeOfFault(*module, faults), "the LLVM IR is invalid: " + faults);
    return nullptr;
  }
  if (llvm::getDebugMetadataVersionFromModule(*module) != llvm::DEBUG_METADATA_VERSION)
    llvm::UpgradeDebugInfo(*module);
  return module;
}

std::unique_ptr<llvm::Module> LlvmInput::read(llvm::LLVMContext &context,
                                              Diagnostics &diagnostics) {
  if (!isBitcode())
    return parse(context, diagnostics);
  llvm::Expected<std::unique_ptr<llvm::Module>> module = readHostBitcode(source, context);
  if (module)
    return std::move(*module);
  diagnostics.error({file}, "cannot read this bitcode: " + toString(module.takeError()));
  return nullptr;
}

void LlvmInput::addLineTables(llvm::Module &module) const {
  if (isBitcode() || !module.debug_compile_units().empty())
    return;
  llvm::DIBuilder builder(module);
  llvm::DIFile *text = builder.createFile(file.str(), absolutePath("."));
  builder.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C), text, "Davit",
                            /*isOptimized=*/false, "", 0, "", llvm::DICompileUnit::FullDebug);
  llvm::DISubroutineType *type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    const unsigned line = startOf(places.getFunctionLocation(&function)).line;
    llvm::DISubprogram *scope =
        builder.createFunction(text, function.getName(), "", text, line, type, line,
                               llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
    function.setSubprogram(scope);
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      const Location place = (*this)(instruction);
      instruction.setDebugLoc(
          llvm::DILocation::get(module.getContext(), place.line, place.column, scope));
    }
  }
  builder.finalize();
  module.setModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
}

} // namespace davit::cli
