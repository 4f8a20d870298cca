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
/// Reports an error that the host has found, at the op if a callback is running. Lowering fails.
void davitFail(DavitModuleRef module, const char *message);

#ifdef __cplusplus
}
#endif

#endif
