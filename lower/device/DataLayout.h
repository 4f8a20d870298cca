// Maps copy bytes, so a device must lay out every type as the host does.

#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/TargetParser/Triple.h>

namespace davit {

/// The layout of `device`, with the host's alignments of numbers, vectors and aggregates. NVPTX's
/// own would align integers of more than 128 bits to 32 bytes, where x86-64 has 16.
inline llvm::DataLayout deviceLayout(const llvm::Triple &device, const llvm::DataLayout &host) {
  const std::string own = device.computeDataLayout();
  if (!device.isNVPTX())
    return llvm::DataLayout(own);
  const auto alignsTypes = [](llvm::StringRef part) { return part.find_first_of("ifva") == 0; };
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::copy_if(llvm::split(own, '-'), std::back_inserter(parts), std::not_fn(alignsTypes));
  llvm::copy_if(llvm::split(host.getStringRepresentation(), '-'), std::back_inserter(parts),
                alignsTypes);
  return llvm::DataLayout(llvm::join(parts, "-"));
}

} // namespace davit
