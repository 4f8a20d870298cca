// Runs a program of the device's tool chain on files that exist only during the call.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace davit {

/// The program at `given`, or else the first of `names` that is on PATH.
llvm::Expected<std::string> findTool(llvm::StringRef given, llvm::ArrayRef<llvm::StringRef> names);

struct ToolInput {
  llvm::StringRef name, bytes;
};

/// What follows a tool's `-o`: the path of a file, or `-` for its standard output.
enum class ToolOutput : uint8_t { File, Stream };

/// Runs `program arguments... inputs... -o OUTPUT` and returns the bytes of OUTPUT. `arguments`
/// starts with the name that the program is to see as its own.
llvm::Expected<std::string> runTool(llvm::StringRef program,
                                    llvm::ArrayRef<llvm::StringRef> arguments,
                                    llvm::ArrayRef<ToolInput> inputs, ToolOutput output,
                                    llvm::StringRef temporaryFolder);

} // namespace davit
