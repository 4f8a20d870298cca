// The device link step. Code lowered for a device carries its kernels as bitcode; this step merges
// that bitcode into one image and gives back the code that registers the image with libomptarget.

#pragma once

#include <davit/Diagnostics.h>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace davit {

struct DeviceLinkOptions {
  /// How hard the device code is optimized: 0 to 3.
  unsigned optimization = 2;
  /// Bitcode files, or archives of them. Only the definitions that the device code needs are used.
  std::vector<std::string> libraries;
  /// The paths of `ld.lld` (for `cpu` and `simt`) and `ptxas` (for `sm_NN`). Empty: search PATH.
  std::string lld, ptxas;
  /// The path of CUDA's `libdevice.10.bc`. Empty: look beside `ptxas`, then in `$CUDA_HOME`,
  /// `$CUDA_PATH` or the usual folders.
  std::string libdevice;
  /// The folder for the temporary files of those programs. Empty: the system's temporary folder.
  std::string temporaryFolder;
};

/// Links the device code of object files and archives. `object` receives one more object file,
/// which holds the image and registers it; any linker can add it to the program. If the inputs have
/// no device code, that file defines nothing. It is an error if two inputs that the program uses
/// were lowered for different devices, where "none" counts if the input has target constructs.
/// Shared libraries may be passed too, and are used only for that check.
Diagnostics linkDeviceCode(llvm::ArrayRef<llvm::MemoryBufferRef> inputs, std::string &object,
                           const DeviceLinkOptions &options = {});

/// Links the device code of one module and adds the image to that module, which suits a JIT. The
/// module's constructors start libomptarget if it is loaded, even without device code. They
/// register the image, and an `atexit` handler unregisters it. The device also gets the
/// functions that kernels call and that were defined after them. After an error the module is
/// unchanged, but that it may carry those too.
Diagnostics linkDeviceCode(llvm::Module &host, const DeviceLinkOptions &options = {});

} // namespace davit
