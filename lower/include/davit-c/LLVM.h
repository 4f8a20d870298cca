// The part of the C API that shares modules, builders and values with the host. The host must use
// the LLVM that Davit was built with, so the shared library leaves this part out.

#ifndef DAVIT_C_LLVM_H
#define DAVIT_C_LLVM_H

#include <davit-c/Davit.h>

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Emits all of `module` into `host`. After an error `host` is still valid.
bool davitLower(DavitModuleRef module, LLVMModuleRef host);
/// Links the device code that lowering left in `host`, and adds the image to `host`.
bool davitLinkDeviceCode(DavitContextRef context, LLVMModuleRef host);

// Marks (docs/marks.md). `module` may be empty; it remembers a failed call for `davitLowerMarks`.
// After a failure, a call that was given a type returns poison of that type.

/// Begins a region at the insertion point. In `text`, `%0`, `%1` and so on are the arguments.
/// Returns the mark, for `davitEndMark`.
LLVMValueRef davitBeginMark(DavitModuleRef module, LLVMBuilderRef builder, const char *text,
                            const LLVMValueRef *arguments, size_t count);
/// Ends a region. With a type, returns the construct's result or, if it has none, whether the
/// thread has been cancelled. `yielded` is for "omp.atomic.update". Both may be null.
LLVMValueRef davitEndMark(DavitModuleRef module, LLVMBuilderRef builder, LLVMValueRef begin,
                          LLVMTypeRef result, LLVMValueRef yielded);
/// Marks ops that have no body in the host's code. `result` is as for `davitEndMark`.
LLVMValueRef davitMark(DavitModuleRef module, LLVMBuilderRef builder, const char *text,
                       const LLVMValueRef *arguments, size_t count, LLVMTypeRef result);
/// Stands for a value that a region will define, such as a loop's index. Pass it to the begin mark.
LLVMValueRef davitPlaceholder(DavitModuleRef module, LLVMBuilderRef builder, LLVMTypeRef type);
/// Adds recipes, mappers, `declare_target` declarations and module attributes to `host`, as text.
void davitDeclareForMarks(DavitModuleRef module, LLVMModuleRef host, const char *text);
/// Replaces the marks in `host`, which must be finished and not yet optimized. Also emits all of
/// `module`, whose recipes and attributes the marks may use. After an error `host` is as it was.
bool davitLowerMarks(DavitModuleRef module, LLVMModuleRef host);

// Lowering in the middle of one of the host's functions.

/// Builds ops in `fragment`, a temporary module with a current block. It is freed after lowering.
typedef void (*DavitFragmentBuilder)(void *data, DavitModuleRef fragment);
/// Emits the ops that `build` makes at the insertion point of `host`, and moves that past them.
bool davitLowerInPlace(DavitContextRef context, LLVMBuilderRef host, DavitFragmentBuilder build,
                       void *data);
/// The fragment's handle for a value, global or function of the host.
DavitValueRef davitUse(DavitModuleRef fragment, LLVMValueRef value);
DavitTypeRef davitUseType(DavitModuleRef fragment, LLVMTypeRef type);

// Host ops, whose code the host emits itself while the module is lowered.

/// Emits an op's code from the values of its "arguments", and returns its result or null. Must
/// leave `builder` at the end of a block that has no terminator.
typedef LLVMValueRef (*DavitHostCallback)(void *data, DavitModuleRef module, LLVMBuilderRef builder,
                                          const LLVMValueRef *arguments, size_t count);
/// Sets the callback of a "host" op that is not built yet, and its number of "body" regions.
void davitSetCallback(DavitModuleRef module, DavitOpRef op, DavitHostCallback callback, void *data,
                      unsigned regions);
/// In a callback: creates an alloca that is private to the thread or task that runs the code.
LLVMValueRef davitCreateSlot(DavitModuleRef module, LLVMTypeRef type);
/// In a callback: emits one of the op's regions at the builder's insertion point.
void davitEmitRegion(DavitModuleRef module, unsigned index, const LLVMValueRef *arguments,
                     size_t count);
/// The same, but a thread that a cancellation takes out of the region goes on after it. Returns an
/// i1 that is true for such a thread, which must then run only the host's cleanups.
LLVMValueRef davitEmitCancellableRegion(DavitModuleRef module, unsigned index,
                                        const LLVMValueRef *arguments, size_t count);
/// Reports an error that the host has found, at the op if a callback is running. Lowering fails.
void davitFail(DavitModuleRef module, const char *message);

#ifdef __cplusplus
}
#endif

#endif
