// The devices that target regions can run on.

#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <optional>

namespace davit {

enum class DeviceKind : uint8_t { None, Cpu, Simt, Nvidia };

/// The device runtime needs the threads of a warp to make progress independently.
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

} // namespace davit
