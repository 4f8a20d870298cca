// Reads `.ll` and `.bc` files, and remembers where each instruction of a text stands.

#pragma once

#include <davit/IR.h>

#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace davit::cli {

class LlvmInput {
public:
  /// `names` interns the file's name for locations.
  LlvmInput(llvm::MemoryBufferRef source, const Module &names)
      : source(source), file(names.name(source.getBufferIdentifier())) {}

  /// Gives a valid module, or null after an error.
  std::unique_ptr<llvm::Module> read(llvm::LLVMContext &context, Diagnostics &diagnostics);

  /// Gives a text without debug info line tables that point into that text.
  void addLineTables(llvm::Module &module) const;

  /// The place of an instruction in the text. This makes the object an `InstructionLocator`.
  Location operator()(const llvm::Instruction &instruction) const {
    return startOf(places.getInstructionLocation(&instruction));
  }

private:
  bool isBitcode() const;
  std::unique_ptr<llvm::Module> parse(llvm::LLVMContext &context, Diagnostics &diagnostics);
  Location startOf(std::optional<llvm::FileLocRange> range) const;
  Location placeOfFault(const llvm::Module &module, llvm::StringRef faults) const;

  llvm::MemoryBufferRef source;
  Name file;
  llvm::AsmParserContext places;
};

} // namespace davit::cli
