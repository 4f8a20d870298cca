// The device's side of a whole program: the bitcode of every input, merged into one module.

#pragma once

#include "lower/codegen/Codegen.h"
#include "lower/link/InputFiles.h"

#include <llvm/Object/OffloadBinary.h>

namespace davit {

class DeviceProgram {
public:
  /// Determines the program's device from the files, and merges their code for that device.
  llvm::Error addFiles(llvm::ArrayRef<InputFile> files);
  /// Merges the device code in an offload container that a host module carries.
  llvm::Error addContainer(llvm::MemoryBufferRef container);
  /// Notes what that module defines, so that device code cannot get the host's version.
  void noteHostSymbols(const llvm::Module &carrier);
  /// Takes from bitcode files, and archives of them, the definitions that the program lacks.
  llvm::Error addLibraries(llvm::ArrayRef<std::string> paths);
  /// Links in the missing definitions from `library`, which must be in the program's LLVM context.
  llvm::Error addLibrary(std::unique_ptr<llvm::Module> library);

  /// Internalizes all that libomptarget does not look up by name, and drops dead code. Fails if the
  /// rest uses an undefined variable, or a function that an input defines for the host only.
  llvm::Error seal();
  /// Why device code cannot use `object`, judging by the inputs; empty if it can.
  std::string problemWith(const llvm::GlobalObject &object) const;

  bool empty() const { return !merged; }
  llvm::Module &module() { return *merged; }
  /// `cpu`, `simt` or `sm_NN`.
  llvm::StringRef device() const { return deviceName; }
  const llvm::Triple &hostTriple() const { return host; }

private:
  /// As in a linker, an archive's definition yields to an object's, or to an earlier archive's.
  enum class Origin { Object, Archive };

  llvm::Error addObject(const InputFile &file);
  llvm::Error addCode(const llvm::object::OffloadBinary &code, llvm::StringRef name, Origin origin);
  void noteHostSymbols(const InputFile &file, llvm::StringRef device);
  llvm::Error collectLibrary(llvm::MemoryBufferRef file, llvm::Module &all);
  llvm::Error link(llvm::Module &into, std::unique_ptr<llvm::Module> from, unsigned flags = 0);

  llvm::LLVMContext context;
  ErrorCollector linkerErrors{context};
  std::unique_ptr<llvm::Module> merged;
  std::string deviceName, firstInput;
  llvm::Triple host;
  /// The host symbols of the inputs that have device code, each with why the device may lack it.
  llvm::StringMap<std::string> hostSymbols;
};

} // namespace davit
