// The devices that target regions can run on, and what the lowering must know of each.

#pragma once

#include "runtime-shims/simt/Interface.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/TargetParser/Triple.h>

namespace davit {

enum class DeviceKind : uint8_t { None, Cpu, Simt, Nvidia };

/// The device runtime needs the threads of a warp to make progress independently, as from sm_70 on.
inline constexpr unsigned oldestGpu = 70;

/// What a value of `--offload=` names; nothing if it is no device.
inline std::optional<DeviceKind> parseDevice(llvm::StringRef name) {
  if (name.consume_front("sm_")) {
    unsigned number = 0;
    if (name.consumeInteger(10, number) || number < oldestGpu ||
        !llvm::is_contained({"", "a", "f"}, name))
      return std::nullopt;
    return DeviceKind::Nvidia;
  }
  return llvm::StringSwitch<std::optional<DeviceKind>>(name)
      .Case("none", DeviceKind::None)
      .Case("cpu", DeviceKind::Cpu)
      .Case("simt", DeviceKind::Simt)
      .Default(std::nullopt);
}

/// The name is spelled as in `--offload=`, or is empty for the host.
inline bool isGpu(llvm::StringRef name) { return name == "simt" || name.starts_with("sm_"); }

/// The devices `cpu` and `simt` run on the host's processor.
inline llvm::Triple tripleOf(DeviceKind kind, const llvm::Triple &host) {
  return kind == DeviceKind::Nvidia ? llvm::Triple("nvptx64-nvidia-cuda") : host;
}

/// The attributes of a function that say what processor it is for.
inline constexpr llvm::StringLiteral processorSettings[] = {"target-cpu", "target-features",
                                                            "tune-cpu"};

// These hold for every GPU, since `simt` emulates NVIDIA's.
namespace gpu {
using device::maxBlockSize;
using device::warpSize;
/// How many threads libomptarget gives a team unless it is told otherwise.
inline constexpr uint32_t defaultThreads = 128;
/// NVPTX's number for a block's shared memory. On `simt` the device link step gives it meaning.
inline constexpr unsigned teamSharedAddressSpace = 3;
/// A block may have 48 KB of static shared memory, and the device runtime takes up to 15 KB of it.
inline constexpr uint64_t staticSharedBytes = uint64_t{24} * 1024;
} // namespace gpu

} // namespace davit
