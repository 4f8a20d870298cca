#include "lower/marks/RuntimeNames.h"

namespace davit::marks {

RuntimeNames::RuntimeNames(llvm::Module &host) {
  for (llvm::Function &function : host) {
    if (!function.getName().starts_with("__kmpc_") ||
        !(function.isDeclaration() || function.hasLocalLinkage()))
      continue;
    function.setName(renamed.emplace_back(&function, function.getName()).second + ".local");
  }
}

RuntimeNames::~RuntimeNames() {
  for (const auto &[function, name] : renamed) {
    llvm::Function *declared = function->getParent()->getFunction(name);
    if (declared && function->hasLocalLinkage())
      continue;
    // The host may hold a pointer to its declaration. Each call keeps its own type.
    if (declared) {
      declared->replaceAllUsesWith(function);
      declared->eraseFromParent();
    }
    function->setName(name);
  }
}

} // namespace davit::marks
