// The two steps of `lowerMarks`, for the command, which may stop after the first.

#pragma once

#include "lower/offload/DeviceBitcode.h"

#include <davit/Marks.h>

namespace llvm {
class Instruction;
} // namespace llvm

namespace davit {

namespace marks {
class Origins;
class RewrittenDirectives;
} // namespace marks

/// Where an instruction stands in the input's text; the line is 0 if that is unknown. It serves
/// instructions that have no debug location.
using InstructionLocator = llvm::function_ref<Location(const llvm::Instruction &)>;

/// Whether the module has marks in either spelling, or their declarations.
bool hasMarks(const llvm::Module &module);

/// A marked LLVM module as Davit's IR. The LLVM module must be valid, must outlive this object, and
/// is as it was once this object is gone, unless `lower` has succeeded.
class LiftedModule {
public:
  /// Adds the lifted ops to `into`, which may hold recipes already. After an error, do not lower.
  LiftedModule(llvm::Module &marked, Module &into, Diagnostics &diagnostics,
               InstructionLocator locate = {});
  ~LiftedModule();

  /// Replaces the marks in the LLVM module. May be called once.
  Diagnostics lower(const LowerOptions &options, DeviceWriter write = writeDeviceBitcode);

private:
  llvm::Module &host;
  Module &module;
  std::unique_ptr<marks::RewrittenDirectives> directives;
  std::unique_ptr<marks::Origins> origins;
};

/// Both steps.
Diagnostics liftAndLower(llvm::Module &module, const LowerOptions &options, DeviceWriter write);

} // namespace davit
