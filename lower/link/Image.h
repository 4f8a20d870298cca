// An image is the file that libomptarget loads onto a device.

#pragma once

#include "lower/codegen/Codegen.h"
#include "lower/link/DeviceProgram.h"
#include "lower/link/memory/Plans.h"

#include <davit/DeviceLink.h>

namespace davit {

struct Image {
  std::string bytes;
  /// The host functions that the image calls. The registration code puts their addresses into
  /// `bytes`, in this order, starting at `importOffset`.
  std::vector<std::string> imports;
  size_t importOffset = 0;

  /// One for each kernel of a GPU.
  gpu::Plans plans;
  /// The descriptions of Fortran's types that a GPU has, in its own order.
  std::vector<std::string> fortranTypes;

  /// Only a cubin has these. runtime-shims/maps/GpuCode.h describes them.
  std::string target, ptx;
  int32_t driverVersion = 0;
};

struct FinishedCode {
  std::unique_ptr<llvm::TargetMachine> machine;
  gpu::Plans plans;
  std::vector<std::string> fortranTypes;
};

/// Adds libraries and runtimes to the program, and optimizes it. `host` is the module that has
/// carried the program, if it is at hand.
llvm::Expected<FinishedCode> finishDeviceCode(DeviceProgram &program,
                                              const DeviceLinkOptions &options,
                                              llvm::Module *host = nullptr);

/// Compiles `module` to a shared object for libomptarget's host plugin.
llvm::Expected<Image> buildSharedObject(llvm::Module &module, llvm::TargetMachine &machine,
                                        const DeviceLinkOptions &options);

/// Gives NVPTX's `machine` the data layout of `module`, which follows the host's.
void adoptLayout(llvm::TargetMachine &machine, const llvm::Module &module);

/// Compiles `module` to a cubin for libomptarget's CUDA plugin.
llvm::Expected<Image> buildCubin(llvm::Module &module, llvm::TargetMachine &machine,
                                 const DeviceLinkOptions &options);

/// Defines the OpenMP routines whose answers on the `cpu` device differ from libomp's.
void defineCpuDeviceRoutines(llvm::Module &module);

/// Adds a constructor that starts libomptarget, if the process has loaded it.
void startOffloadRuntime(llvm::Module &host);

/// Adds `image` to `host`, with a constructor that registers it for the entries in [begin, end).
/// `files` are the program's.
void registerImage(llvm::Module &host, const Image &image, llvm::Constant *begin,
                   llvm::Constant *end, llvm::ArrayRef<InputFile> files);

/// Like `registerImage`, for a JIT's module, which may be unloaded while the process goes on.
void registerUnloadableImage(llvm::Module &host, const Image &image,
                             llvm::ArrayRef<llvm::Constant *> entries);

} // namespace davit
