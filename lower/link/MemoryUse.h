// The memory that each kernel of one file would use on a GPU, for `davit explain`.

#pragma once

#include "runtime-shims/Plan.h"

#include <davit/DeviceLink.h>

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

namespace davit {

struct MemoryUse {
  device::KernelPlan plan;
  uint64_t sharedBytes;
  /// Whether the kernel calls into other files, whose needs are not counted.
  bool isPartial;
};

/// Links and optimizes the device code that `host` carries, as far as one file allows, and reads
/// off the result by kernel name.
llvm::Expected<llvm::StringMap<MemoryUse>> findMemoryUse(llvm::Module &host,
                                                         const DeviceLinkOptions &options);

} // namespace davit
