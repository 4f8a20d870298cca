// Line tables, and the debug info of callbacks. A callback uses the scopes of the host's function
// even where its code lands in an outlined one, so those scopes are moved afterwards.

#pragma once

#include <davit/Types.h>

namespace llvm {
class DICompileUnit;
class DILocation;
class DISubprogram;
class Function;
class Module;
} // namespace llvm

namespace davit {

class LineTables {
public:
  LineTables(llvm::Module &module, bool asked) : output(module), isAsked(asked) {}

  /// Gives the function a line table if the options ask for them, or if `outer` has one.
  void describe(llvm::Function *function, Location location, llvm::DISubprogram *outer = nullptr);
  /// Puts the line tables into a compile unit of the host's.
  void useHostUnit(llvm::DICompileUnit *unit) { compileUnit = unit; }
  bool isInHostsUnit() const { return compileUnit && !ownsCompileUnit; }
  /// Has a device's compile unit name the same folder as the host's.
  void useFolderOf(const LineTables &host) { hostsCompileUnit = host.compileUnit; }
  /// Lists the compile unit in the module, once the lowering has succeeded.
  void commit();

private:
  llvm::Module &output;
  llvm::DICompileUnit *compileUnit = nullptr, *hostsCompileUnit = nullptr;
  bool isAsked, ownsCompileUnit = false;
};

/// The debug location of `location` in code that `subprogram` describes. If `current` has the same
/// file, line and column, it is returned, so that its scope is kept.
llvm::DILocation *debugLocation(Location location, llvm::DISubprogram *subprogram,
                                llvm::DILocation *current = nullptr);

/// Moves the locations, variables and labels of other subprograms into the function's own.
void moveScopesIntoOwnSubprogram(llvm::Function &function);

/// Keeps only files, lines and columns, so that the function refers to no other compile unit.
void reduceToLineTable(llvm::Function &function);

} // namespace davit
