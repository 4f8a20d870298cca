// How the global variables that a device uses correspond to the host's.
//
// Most have a copy in the image, which the runtime treats as always mapped. The others are
// reached through a pointer that a map attaches: `link` variables, all under unified shared memory,
// and those that are not declared for the device but that the module maps.

#pragma once

#include "lower/offload/HostDefinitions.h"
#include "lower/offload/KernelNames.h"
#include "lower/offload/TypeDescriptions.h"

namespace davit {

class DeviceVariables {
public:
  /// A variable of the host and the name of its counterpart in the image.
  struct Pair {
    llvm::WeakTrackingVH onHost;
    std::string name;
    uint64_t size;
    bool isReference;
  };

  /// Decides for each variable of the finished device module, and changes both modules to suit.
  void bind(ModuleLowering &host, ModuleLowering &device, const HostCopies &copies,
            const BindingVariables &ofBindings, const ModuleTag &tag, bool hasUnifiedMemory);

  /// Notes on the host's variables what later fragments must know, once nothing can fail.
  void commit();

  llvm::ArrayRef<Pair> pairs() const { return list; }
  llvm::Constant *referenceTo(Symbol global) const { return references.lookup(global.word()); }

private:
  struct Variable;
  void noteMaps(ModuleLowering &host, ModuleLowering &device);
  void noteCopy(ModuleLowering &device, const Variable &variable);
  void addCopy(const Variable &variable);
  llvm::Constant *addReference(ModuleLowering &host, ModuleLowering &device,
                               const Variable &variable);

  llvm::SmallVector<Pair, 0> list;
  llvm::DenseMap<detail::Word, llvm::Constant *> references;
  /// Variables of the host, each with the key of the metadata that it gets.
  llvm::SmallVector<std::pair<llvm::WeakTrackingVH, llvm::StringRef>, 0> notes;
};

} // namespace davit
