// OpenMPIRBuilder calls any function that has the name of one of libomp's, whatever its type and
// linkage. So the host's own functions of such names step aside while its marks are lowered.

#pragma once

#include <llvm/IR/Module.h>

namespace davit::marks {

class RuntimeNames {
public:
  explicit RuntimeNames(llvm::Module &host);
  RuntimeNames(const RuntimeNames &) = delete;
  /// Gives each function its name back, but for an internal one whose name the runtime's now has.
  ~RuntimeNames();

private:
  std::vector<std::pair<llvm::Function *, std::string>> renamed;
};

} // namespace davit::marks
