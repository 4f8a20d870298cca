// Checks types and constants. They are shared by the whole module, so each is checked once and the
// verdict is kept for all threads.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

#include <mutex>

namespace davit::verifier {

/// Each check returns an error message, or an empty string if all is well.
class TermChecker {
public:
  explicit TermChecker(const Module &checked);

  /// Checks that values of the type can be stored and passed.
  std::string checkType(Type type);
  std::string checkSignature(Type type);
  std::string checkConstant(Constant constant);
  std::string checkAttributes(Attributes attributes);

private:
  struct Extent {
    uint64_t bytes = 0; ///< Without padding.
    unsigned depth = 0;
    uint64_t parts = 1;
  };
  std::string measure(Type type, unsigned depthLeft, Extent &extent);
  std::string measureMembers(Type type, unsigned depthLeft, Extent &extent);
  std::string checkLeaf(Type type) const;
  std::string checkAddress(Constant address) const;
  std::string checkElements(Constant constant);

  const Module &module;
  llvm::StringSet<> opaqueNames;
  std::mutex mutex; // guards what follows
  llvm::DenseMap<detail::Word, Extent> soundTypes;
  llvm::DenseMap<detail::Word, std::string> verdicts;
};

} // namespace davit::verifier
