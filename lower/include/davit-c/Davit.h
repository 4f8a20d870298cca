// Davit for C and for foreign-function interfaces. docs/c-api.md is the manual.
//
// No LLVM type appears here, and the shared library exports only these functions. A call that fails
// reports why to the context's handler, and returns false or null. Once a call that builds IR has
// failed, the module no longer verifies, so it is enough to check the last call.

#ifndef DAVIT_C_DAVIT_H
#define DAVIT_C_DAVIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DavitOpaqueContext *DavitContextRef;
typedef struct DavitOpaqueModule *DavitModuleRef;
// These belong to a module, and last as long as it does.
typedef struct DavitOpaqueType *DavitTypeRef;
typedef struct DavitOpaqueValue *DavitValueRef;
typedef struct DavitOpaqueOp *DavitOpRef;
typedef struct DavitOpaqueBlock *DavitBlockRef;

typedef enum { DavitError, DavitWarning, DavitNote } DavitSeverity;

/// Receives a diagnostic. Unknown parts of the location are "" or 0. The strings last for the call.
typedef void (*DavitHandler)(void *data, DavitSeverity severity, const char *file, unsigned line,
                             unsigned column, const char *message);
/// Receives a complete output in one call. The bytes are valid only during the call.
typedef void (*DavitWriter)(void *data, const char *bytes, size_t size);

// Contexts hold a handler, which may be null, and options.

DavitContextRef davitCreateContext(DavitHandler handler, void *data);
/// The context's modules stay usable.
void davitDisposeContext(DavitContextRef context);
/// Sets an option, such as "offload" to "cpu", for all the context's modules.
bool davitSetOption(DavitContextRef context, const char *name, const char *value);

// Modules.

DavitModuleRef davitCreateModule(DavitContextRef context);
void davitDisposeModule(DavitModuleRef module);
/// Adds the top-level ops of `.dvt` text.
bool davitParse(DavitModuleRef module, const char *text, size_t size, const char *fileName);
bool davitPrint(DavitModuleRef module, DavitWriter write, void *data);
bool davitVerify(DavitModuleRef module);

/// Lowers the module into the host's bitcode, which may be from an older LLVM, or absent (null and
/// 0). Also lowers the marks in that bitcode, which may use the module's recipes and attributes.
/// Writes the combined module as unoptimized bitcode.
bool davitWriteBitcode(DavitModuleRef module, const char *hostBitcode, size_t size,
                       DavitWriter write, void *data);
/// Like `davitWriteBitcode`, but links the device code, optimizes, and writes an object file.
bool davitWriteObject(DavitModuleRef module, const char *hostBitcode, size_t size,
                      DavitWriter write, void *data);

// Types and constants.

/// A type as `.dvt` spells it: "i64", "{ptr, [4 x f32]}", "(ptr) -> i32", "!mpi.comm".
DavitTypeRef davitType(DavitModuleRef module, const char *text);
DavitTypeRef davitTypeOf(DavitModuleRef module, DavitValueRef value);
DavitValueRef davitInteger(DavitModuleRef module, DavitTypeRef type, int64_t value);
DavitValueRef davitFloat(DavitModuleRef module, DavitTypeRef type, double value);
/// An array of `i8`.
DavitValueRef davitBytes(DavitModuleRef module, const char *bytes, size_t size);
/// The address of a function or global.
DavitValueRef davitAddress(DavitModuleRef module, const char *symbol);
/// Any constant as `.dvt` spells it: "null", "zero", "inf", "[1, 2.5]".
DavitValueRef davitConstant(DavitModuleRef module, DavitTypeRef type, const char *text);

// Ops. Start one by its name, give it fields by their names, then build it. docs/ops.md lists the
// names. A field that is a list takes one call for each element.

/// The source location of the ops that are built from now on.
void davitSetLocation(DavitModuleRef module, const char *file, unsigned line, unsigned column);
DavitOpRef davitStartOp(DavitModuleRef module, const char *name);
/// For an operand, or the constant that initializes a global.
void davitAddValue(DavitModuleRef module, DavitOpRef op, const char *field, DavitValueRef value);
void davitAddType(DavitModuleRef module, DavitOpRef op, const char *field, DavitTypeRef type);
/// For a number, or a flag: 1 or 0.
void davitAddInteger(DavitModuleRef module, DavitOpRef op, const char *field, int64_t value);
/// For a string; a symbol, without its `@`; an enum, "dynamic" or "to, from"; a path, "[0, 1]"; or
/// LLVM's attributes, "[noalias, align(8)]".
void davitAddText(DavitModuleRef module, DavitOpRef op, const char *field, const char *text);
void davitAddSuccessor(DavitModuleRef module, DavitOpRef op, const char *field, DavitBlockRef block,
                       const DavitValueRef *arguments, size_t count);
/// Puts the op at the end of the current block or, if it is a top-level op, of the module. Returns
/// its result, or null if it has none.
DavitValueRef davitBuild(DavitModuleRef module, DavitOpRef op);

// Regions and blocks.

/// Opens a region of a built op, usually "body". Returns its entry, now the current block.
DavitBlockRef davitBeginRegion(DavitModuleRef module, DavitOpRef op, const char *name);
/// Closes the region. If the current block has no terminator, adds an empty `yield` or `return`.
/// Restores the block and the location that were current when the region was opened.
void davitEndRegion(DavitModuleRef module);
/// Adds a block to the open region.
DavitBlockRef davitCreateBlock(DavitModuleRef module, const DavitTypeRef *arguments, size_t count);
/// Makes a block of the open region the current one.
void davitSetBlock(DavitModuleRef module, DavitBlockRef block);
DavitValueRef davitArgument(DavitModuleRef module, DavitBlockRef block, size_t index);
/// The block argument that an op's region binds to element `index` of a field. For "privateVars",
/// that is the private copy.
DavitValueRef davitBoundArgument(DavitModuleRef module, DavitOpRef op, const char *field,
                                 size_t index);

#ifdef __cplusplus
}
#endif

#endif
