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
  /// Emits line tables. `lowerInPlace` ignores this, and extends the host function's debug info.
  bool debugInfo = false;
  /// Calls libomp for every loop schedule, so that tools that observe the runtime see each loop.
  bool runtimeSchedules = false;
  /// Where target regions run: "none" (in place), "cpu", "simt" or "sm_NN". With a device, the LLVM
  /// module also carries that device's code, for <davit/DeviceLink.h>.
  std::string offload = "none";
  /// Runs every GPU kernel in Generic mode, which changes its speed only.
  bool genericKernels = false;
  /// Called with the IR after each pass that succeeds: "verify", then "finalize-maps".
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

/// The context of a `host` op's callback. The code that it emits may land in an outlined function
/// or a device's module, so it must reach the host's local values only through the op's operands.
class HostCall {
public:
  /// Positioned at the end of a block without a terminator. The callback must leave it so too.
  virtual llvm::IRBuilderBase &builder() = 0;
  virtual llvm::ArrayRef<llvm::Value *> operands() const = 0;
  /// Creates an alloca that is private to the thread or task that runs this code.
  virtual llvm::AllocaInst *createSlot(llvm::Type *type) = 0;
  /// Emits one of the op's regions at the builder's insertion point.
  virtual void emitRegion(unsigned index, llvm::ArrayRef<llvm::Value *> arguments = {}) = 0;
  /// Like `emitRegion`, but a thread that a cancellation takes out of the region goes on after it.
  /// Returns an `i1` that is true for such a thread, which must then run only the host's cleanups
  /// on its way to the end of the callback's code. From there it leaves the construct.
  virtual llvm::Value *emitCancellableRegion(unsigned index,
                                             llvm::ArrayRef<llvm::Value *> arguments = {}) = 0;
  /// Makes the lowering fail with this message, at the op's location.
  virtual void error(const llvm::Twine &message) = 0;

protected:
  ~HostCall() = default;
};

} // namespace davit
