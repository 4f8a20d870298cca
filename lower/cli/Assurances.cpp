#include "lower/cli/Assurances.h"

#include "lower/runtime/Assurances.h"

#include <llvm/Object/ObjectFile.h>

namespace davit::cli {
namespace {

/// What the symbols of one object show.
struct Uses {
  bool asksLevels = false, isDavits = false, makesQueues = false, loadsCode = false;
  /// The device link's object is exempt: it calls `dlopen` only on libraries that are already
  /// loaded, and creates tasks only when another object asks it to.
  bool isDeviceLink = false;
};

/// Returns nothing for a library, since that may bring any code into the program.
std::optional<Uses> findUses(llvm::StringRef path) {
  auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(path));
  if (!file || !file->getBinary()->isRelocatableObject())
    return std::nullopt;
  Uses uses;
  for (const llvm::object::SymbolRef symbol : file->getBinary()->symbols()) {
    const llvm::StringRef name = llvm::expectedToOptional(symbol.getName()).value_or("").rtrim('_');
    uses.asksLevels |= llvm::is_contained(assurance::levelRoutines, name);
    uses.isDavits |= name.starts_with("__davit_");
    uses.makesQueues |= llvm::is_contained(assurance::queueRoutines, name);
    uses.loadsCode |= name == "dlopen";
    uses.isDeviceLink |= name == "__tgt_register_lib";
  }
  return uses;
}

/// Defines the symbol as the first byte of the executable's ELF header, which is never zero.
std::string assure(llvm::StringRef name) {
  return ("-Wl,--defsym=" + name + "=__ehdr_start").str();
}

} // namespace

std::vector<std::string> findAssurances(const Options &options, llvm::ArrayRef<std::string> files) {
  if (llvm::any_of(options.libraries, [](llvm::StringRef name) { return name != "m"; }))
    return {};
  bool hasOwnLevels = true, hasNoQueues = true;
  for (const std::string &path : files) {
    const std::optional<Uses> uses = findUses(path);
    if (!uses || (uses->loadsCode && !uses->isDeviceLink))
      return {};
    hasOwnLevels &= !uses->asksLevels || uses->isDavits;
    hasNoQueues &= !uses->makesQueues || uses->isDeviceLink;
  }
  std::vector<std::string> words;
  if (hasOwnLevels)
    words.push_back(assure(assurance::ownLevels));
  if (hasNoQueues)
    words.push_back(assure(assurance::noLoneQueues));
  return words;
}

} // namespace davit::cli
