#include "lower/core/DebugInfo.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>

namespace davit {
namespace {

/// The unit is made in a scratch module, so that `module` lists it only after `commit`.
llvm::DICompileUnit *createCompileUnit(llvm::Module &module, Location location,
                                       const llvm::DICompileUnit *ofHost) {
  llvm::SmallString<128> folder;
  if (ofHost)
    folder = ofHost->getDirectory();
  else if (llvm::sys::fs::current_path(folder))
    folder.clear();
  const llvm::StringRef name = location.file ? location.file.str() : module.getSourceFileName();
  llvm::Module scratch("", module.getContext());
  llvm::DIBuilder builder(scratch);
  llvm::DICompileUnit *unit = builder.createCompileUnit(
      llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C),
      builder.createFile(name.empty() ? "<unknown>" : name, folder), "Davit", /*isOptimized=*/false,
      "", 0, "",
      // GPU assemblers take line directives, but no DWARF beside optimized code.
      module.getTargetTriple().isNVPTX() ? llvm::DICompileUnit::DebugDirectivesOnly
                                         : llvm::DICompileUnit::FullDebug);
  builder.finalize();
  return unit;
}

llvm::DIFile *fileOf(Location location, llvm::DIFile *otherwise) {
  if (!location.file || location.file.str() == otherwise->getFilename())
    return otherwise;
  return llvm::DIFile::get(otherwise->getContext(), location.file.str(), otherwise->getDirectory());
}

llvm::DILocation *lineIn(llvm::DISubprogram *subprogram, llvm::DIFile *file, unsigned line,
                         unsigned column) {
  llvm::LLVMContext &context = subprogram->getContext();
  llvm::DILocalScope *scope = subprogram;
  if (file && file != subprogram->getFile())
    scope = llvm::DILexicalBlockFile::get(context, subprogram, file, 0);
  return llvm::DILocation::get(context, line, column, scope);
}

/// Changes the instruction's location, and the locations in its loop metadata.
void relocate(llvm::Instruction &instruction,
              llvm::function_ref<llvm::DILocation *(llvm::DILocation *)> change) {
  if (const llvm::DebugLoc &at = instruction.getDebugLoc())
    instruction.setDebugLoc(change(at));
  const llvm::MDNode *loop = instruction.getMetadata(llvm::LLVMContext::MD_loop);
  if (!loop || llvm::none_of(loop->operands(), [](const llvm::MDOperand &part) {
        return llvm::isa_and_nonnull<llvm::DILocation>(part.get());
      }))
    return;
  llvm::updateLoopMetadataDebugLocations(instruction, [&](llvm::Metadata *part) {
    auto *at = llvm::dyn_cast<llvm::DILocation>(part);
    return at ? change(at) : part;
  });
}

class ScopeMover {
public:
  explicit ScopeMover(llvm::DISubprogram &subprogram)
      : own(subprogram), context(subprogram.getContext()) {}

  llvm::DILocation *move(llvm::DILocation *at) {
    if (at->getInlinedAtScope()->getSubprogram() == &own)
      return at;
    return llvm::DebugLoc::replaceInlinedAtSubprogram(at, own, context, moved);
  }

  void move(llvm::DbgRecord &record) {
    llvm::DILocation *at = record.getDebugLoc();
    record.setDebugLoc(move(at));
    if (at->getInlinedAt() || record.getDebugLoc().get() == at)
      return; // its variable belongs to an inlined function, or to this one already
    if (auto *variable = llvm::dyn_cast<llvm::DbgVariableRecord>(&record))
      return variable->setVariable(move(*variable->getVariable()));
    auto &marker = llvm::cast<llvm::DbgLabelRecord>(record);
    const llvm::DILabel &label = *marker.getLabel();
    marker.setLabel(llvm::DILabel::get(context, move(*label.getScope()), label.getName(),
                                       label.getFile(), label.getLine(), label.getColumn(),
                                       label.isArtificial(), label.getCoroSuspendIdx()));
  }

private:
  llvm::DILocalScope *move(llvm::DILocalScope &scope) {
    return llvm::DILocalScope::cloneScopeForSubprogram(scope, own, context, moved);
  }

  /// A parameter of the host's function is a plain variable here.
  llvm::DILocalVariable *move(const llvm::DILocalVariable &variable) {
    return llvm::DILocalVariable::get(context, move(*variable.getScope()), variable.getName(),
                                      variable.getFile(), variable.getLine(), variable.getType(),
                                      /*Arg=*/0, variable.getFlags(), variable.getAlignInBits(),
                                      variable.getAnnotations());
  }

  llvm::DISubprogram &own;
  llvm::LLVMContext &context;
  llvm::DenseMap<const llvm::MDNode *, llvm::MDNode *> moved;
};

} // namespace

void LineTables::describe(llvm::Function *function, Location location, llvm::DISubprogram *outer) {
  if (!outer && !isAsked)
    return;
  if (!outer && !compileUnit) {
    compileUnit = createCompileUnit(output, location, hostsCompileUnit);
    ownsCompileUnit = true;
  }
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

void LineTables::commit() {
  if (!ownsCompileUnit)
    return;
  output.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(compileUnit);
  if (!output.getModuleFlag("Debug Info Version"))
    output.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
}

llvm::DILocation *debugLocation(Location location, llvm::DISubprogram *subprogram,
                                llvm::DILocation *current) {
  if (current && current->getLine() == location.line && current->getColumn() == location.column &&
      current->getFilename() == location.file.str())
    return current;
  return lineIn(subprogram, fileOf(location, subprogram->getFile()), location.line,
                location.column);
}

void moveScopesIntoOwnSubprogram(llvm::Function &function) {
  if (!function.getSubprogram())
    return;
  ScopeMover mover(*function.getSubprogram());
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    relocate(instruction, [&](llvm::DILocation *at) { return mover.move(at); });
    for (llvm::DbgRecord &record : instruction.getDbgRecordRange())
      mover.move(record);
  }
}

void reduceToLineTable(llvm::Function &function) {
  llvm::DISubprogram *own = function.getSubprogram();
  if (!own) {
    llvm::stripDebugInfo(function);
    return;
  }
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    relocate(instruction, [&](llvm::DILocation *at) {
      return lineIn(own, at->getFile(), at->getLine(), at->getColumn());
    });
    instruction.dropDbgRecords();
    instruction.setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
    instruction.setMetadata("heapallocsite", nullptr);
    // LLVM wants a location on each call that it might inline.
    if (llvm::isa<llvm::CallBase>(instruction) && !instruction.getDebugLoc())
      instruction.setDebugLoc(lineIn(own, nullptr, 0, 0));
  }
}

} // namespace davit
