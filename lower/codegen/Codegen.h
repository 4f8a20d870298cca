// LLVM's optimizer and code generator, set up the same way for the command, the shared library and
// the device link. It is a library of its own so that a host that only lowers does not link them.

#pragma once

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace davit {

/// Collects the errors that a context reports while this object lives.
class ErrorCollector {
public:
  explicit ErrorCollector(llvm::LLVMContext &watched);
  ~ErrorCollector() { context.setDiagnosticHandler(std::move(previous)); }

  llvm::Error takeError();

private:
  llvm::LLVMContext &context;
  std::unique_ptr<llvm::DiagnosticHandler> previous;
  std::string messages;
};

/// A generator of position-independent code for this machine's architecture or for NVPTX.
/// `level` is 0 to 3. An empty `cpu` means the architecture's baseline.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const llvm::Triple &triple, unsigned level, llvm::StringRef cpu = "",
                    llvm::StringRef features = "");

/// The same for a host's module, whose data layout must suit its triple.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createTargetMachine(const llvm::Module &host,
                                                                         unsigned level);

/// Runs LLVM's standard pipeline, at the level that `machine` was created with.
llvm::Error optimize(llvm::Module &module, llvm::TargetMachine &machine);

/// The bytes of an object file for `module`.
llvm::Expected<std::string> emitObject(llvm::Module &module, llvm::TargetMachine &machine);

/// Assembly text for `module`, which for NVPTX is PTX.
llvm::Expected<std::string> emitAssembly(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace davit
