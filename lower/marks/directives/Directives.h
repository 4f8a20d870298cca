// The second spelling of marks: `llvm.directive.region.entry` and `.exit` with OpenMP's bundles
// (docs/pyomp.md). They are rewritten into ordinary marks, which the lifter then reads.

#pragma once

#include "lower/marks/directives/UndoLog.h"

namespace davit::marks {

class Terms;

bool hasDirectives(const llvm::Module &module);

/// Rewrites the module's directives for as long as it lives, or for good with `keep`.
class RewrittenDirectives {
public:
  explicit RewrittenDirectives(Terms &terms);
  void keep();

private:
  llvm::Module &module;
  UndoLog log;
};

} // namespace davit::marks
