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

/// Builds ops in `fragment`, a module that has a current block and lasts until it is lowered.
typedef void (*DavitFragmentBuilder)(void *data, DavitModuleRef fragment);
/// Emits the ops that `build` makes where `host` stands, and leaves `host` after them.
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
/// Gives a "host" op, before it is built, its callback and so many regions, each named "body".
void davitSetCallback(DavitModuleRef module, DavitOpRef op, DavitHostCallback callback, void *data,
                      unsigned regions);
/// In a callback: a stack slot that belongs to the thread or task that runs the code.
LLVMValueRef davitCreateSlot(DavitModuleRef module, LLVMTypeRef type);
/// In a callback: emits one of the op's regions where the builder stands.
void davitEmitRegion(DavitModuleRef module, unsigned index, const LLVMValueRef *arguments,
                     size_t count);
/// Reports an error of the host's own, at the op if a callback is running. Lowering will fail.
void davitFail(DavitModuleRef module, const char *message);

#ifdef __cplusplus
}
#endif

#endif
