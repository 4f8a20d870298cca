// Line tables: a subprogram for each function, and a location for each instruction.

#include "lower/FunctionLowering.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/Support/FileSystem.h>

namespace davit {
namespace {

llvm::DICompileUnit *createCompileUnit(llvm::Module &module, Location location) {
  llvm::SmallString<128> folder;
  if (llvm::sys::fs::current_path(folder))
    folder.clear();
  const llvm::StringRef name = location.file ? location.file.str() : module.getSourceFileName();
  llvm::DIBuilder builder(module);
  llvm::DICompileUnit *unit = builder.createCompileUnit(
      llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C),
      builder.createFile(name.empty() ? "<unknown>" : name, folder), "Davit", /*isOptimized=*/false,
      "", 0, "",
      // GPU assemblers take line directives, but no DWARF beside optimized code.
      module.getTargetTriple().isNVPTX() ? llvm::DICompileUnit::DebugDirectivesOnly
                                         : llvm::DICompileUnit::FullDebug);
  builder.finalize();
  if (!module.getModuleFlag("Debug Info Version"))
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  return unit;
}

llvm::DIFile *fileOf(Location location, llvm::DIFile *otherwise) {
  if (!location.file || location.file.str() == otherwise->getFilename())
    return otherwise;
  return llvm::DIFile::get(otherwise->getContext(), location.file.str(), otherwise->getDirectory());
}

} // namespace

void ModuleLowering::describe(llvm::Function *function, Location location,
                              llvm::DISubprogram *outer) {
  if (!outer && !options.debugInfo)
    return;
  if (!outer && !compileUnit)
    compileUnit = createCompileUnit(output, location);
  llvm::DICompileUnit *unit = outer ? outer->getUnit() : compileUnit;
  llvm::DIFile *file = fileOf(location, outer ? outer->getFile() : unit->getFile());
  llvm::DIBuilder builder(output, /*AllowUnresolved=*/false, unit);
  function->setSubprogram(builder.createFunction(
      file, function->getName(), "", file, location.line,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), location.line,
      llvm::DINode::FlagZero,
      llvm::DISubprogram::toSPFlags(function->hasLocalLinkage(), /*IsDefinition=*/true,
                                    /*IsOptimized=*/false)));
  builder.finalizeSubprogram(function->getSubprogram());
}

llvm::DILocation *debugLocation(Location location, llvm::DISubprogram *subprogram) {
  llvm::LLVMContext &context = subprogram->getContext();
  llvm::DILocalScope *scope = subprogram;
  if (llvm::DIFile *file = fileOf(location, subprogram->getFile()); file != subprogram->getFile())
    scope = llvm::DILexicalBlockFile::get(context, subprogram, file, 0);
  return llvm::DILocation::get(context, location.line, location.column, scope);
}

} // namespace davit
