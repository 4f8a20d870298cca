// The new bodies of the host's functions. Each is emitted into a staging function, and takes the
// place of the old one only when nothing can fail any more.

#pragma once

#include "lower/core/ModuleLowering.h"
#include "lower/marks/Origins.h"

namespace davit::marks {

class NewBodies {
public:
  NewBodies(ModuleLowering &host, const Origins &table);
  /// The old bodies are erased, so no origin may be used afterwards.
  void install();

private:
  ModuleLowering &module;
  const Origins &origins;
  /// Each of the host's functions with its staging function.
  std::vector<std::pair<llvm::Function *, llvm::Function *>> bodies;
};

} // namespace davit::marks
