// The device's half of one lowering. It makes a second LLVM module with the kernels and what they
// reach, and embeds that in the host's module, with the offload entries that pair the two.
//
// The device's module is emitted first, because the host's maps depend on which variables it uses.

#pragma once

#include "lower/device/Device.h"
#include "lower/offload/DeviceBitcode.h"
#include "lower/offload/DeviceVariables.h"
#include "lower/offload/Mapper.h"

namespace davit {

class Offloading {
public:
  /// Emits the device's module, if the options ask for one, and then becomes `offloadingOf(host)`.
  explicit Offloading(ModuleLowering &host, DeviceWriter write = writeDeviceBitcode);
  Offloading(const Offloading &) = delete;

  /// Does what the host's own `finish` does, and on success adds the device's code to its module.
  bool finish();

  DeviceKind device() const { return kind; }
  /// Whether the program requires that the device can use the host's memory.
  bool hasUnifiedMemory() const { return isMemoryUnified; }
  /// The host address by which the runtime knows the op's kernel.
  llvm::Constant *handleOf(TargetOp op);
  /// The pointer through which the device reaches a global, or null if it has no need of one.
  llvm::Constant *referenceTo(Symbol global) const { return variables.referenceTo(global); }

  /// The mappers that the host uses.
  llvm::MapVector<Op, MapperState> mappers;

private:
  void emitDeviceModule(DeviceWriter write);
  llvm::Function *emitKernel(ModuleLowering &device, TargetOp op, llvm::StringRef name);
  void addEntries();
  void embed();

  ModuleLowering &host;
  DeviceKind kind;
  bool isMemoryUnified = false;
  /// Outlives the host's callbacks, so that one that uses its symbols gets an error, not a crash.
  std::optional<llvm::Module> deviceModule;
  ModuleTag tag{};
  llvm::MapVector<Op, std::string> kernelNames;
  llvm::MapVector<Op, llvm::Constant *> handles;
  DeviceVariables variables;
  std::string bitcode;
  /// Held back until `finish`, which drops those that the host's lowering has also reported.
  Diagnostics deviceDiagnostics;
};

/// Null in a device's lowering, or if there is no device. Target regions then run in place.
inline Offloading *offloadingOf(ModuleLowering &module) { return module.part<Offloading *>(); }

inline bool launchesOnGpu(ModuleLowering &module) {
  return offloadingOf(module) && isGpu(module.options.offload);
}

/// Makes `module` a lowering for the device of that name.
void lowerForDevice(ModuleLowering &module, llvm::StringRef device);

} // namespace davit
