// LLVM IR that comes from outside Davit, and so may be invalid.

#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace davit {

/// The error holds the faults that LLVM's verifier finds, in its words.
llvm::Error verifyHost(const llvm::Module &host);

/// Reads and verifies bitcode, which may be from an older LLVM.
llvm::Expected<std::unique_ptr<llvm::Module>> readHostBitcode(llvm::MemoryBufferRef bitcode,
                                                              llvm::LLVMContext &context);

} // namespace davit
