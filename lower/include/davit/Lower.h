// Turns Davit's IR into LLVM IR, in the embedding compiler's own module.
//
// Both entry points verify first. After an error the LLVM module is as it was, apart from functions
// and variables that the host's own callbacks have added. See docs/embedding.md.

#pragma once

#include <davit/Builder.h>

namespace llvm {
class AllocaInst;
class IRBuilderBase;
class Module;
class Type;
} // namespace llvm

namespace davit {

struct LowerOptions {
  /// Threads for the passes over the IR. 1 keeps all on the calling thread; 0 is one for each core.
  unsigned threads = 1;
  /// Emits line tables. In place, the host's function decides: its debug info is continued.
  bool debugInfo = false;
  /// Leaves every loop schedule to the OpenMP runtime, so that tools that observe it see them.
  bool runtimeSchedules = false;
  /// Where target regions run: "none" (in place), "cpu", "simt" or "sm_NN". With a device, the LLVM
  /// module also carries that device's code, for <davit/DeviceLink.h>.
  std::string offload = "none";
  /// Runs every GPU kernel in Generic mode, which changes its speed only.
  bool genericKernels = false;
  /// Is shown the IR after each pass that succeeds: "verify", then "finalize-maps".
  std::function<void(llvm::StringRef pass, const Module &)> afterPass{};
};

/// Emits all of `module` into `host`, where declarations resolve to what is there already.
Diagnostics lower(Module &module, llvm::Module &host, const LowerOptions &options = {});

/// Builds constructs over the values of a function that the host is in the middle of emitting.
class Fragment : public Builder {
public:
  /// The IR's handle for a value, global or function of the host.
  virtual Value use(llvm::Value *value) = 0;
  /// The IR's counterpart of one of LLVM's types.
  virtual Type type(llvm::Type *type) = 0;

protected:
  using Builder::Builder;
  ~Fragment() = default;
};

/// Emits the ops that `build` makes at the insertion point of `host`, and leaves it after them.
/// `build` may also add top-level ops, such as recipes, to the fragment's module. The callback of a
/// `host` op may call this in turn; an error there fails the outer lowering too.
Diagnostics lowerInPlace(llvm::IRBuilderBase &host, llvm::function_ref<void(Fragment &)> build,
                         const LowerOptions &options = {});

/// What the callback of a `host` op works with. Its code may end up in another function or module
/// than the host's own, so it reaches the host's local values only through the op's operands.
class HostCall {
public:
  /// Stands at the end of a block that has no terminator, and must be left at such a place.
  virtual llvm::IRBuilderBase &builder() = 0;
  virtual llvm::ArrayRef<llvm::Value *> operands() const = 0;
  /// A stack slot that belongs to the thread or task that runs this code.
  virtual llvm::AllocaInst *createSlot(llvm::Type *type) = 0;
  /// Emits one of the op's regions at the builder's insertion point.
  virtual void emitRegion(unsigned index, llvm::ArrayRef<llvm::Value *> arguments = {}) = 0;
  /// Makes the lowering fail with this message, at the op's location.
  virtual void error(const llvm::Twine &message) = 0;

protected:
  ~HostCall() = default;
};

} // namespace davit
