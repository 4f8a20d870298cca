// What `davit explain` says of each kernel's memory on a GPU.

#pragma once

#include "lower/link/MemoryUse.h"

#include <llvm/Support/JSON.h>

namespace davit::cli {

class MemoryReports {
public:
  /// An error says why the file's device code does not build.
  explicit MemoryReports(llvm::Expected<llvm::StringMap<MemoryUse>> found);

  /// Kernels go by their names.
  std::string describe(llvm::StringRef kernel) const;
  llvm::json::Object toJson(llvm::StringRef kernel) const;

private:
  llvm::StringMap<MemoryUse> uses;
  std::string problem;
};

} // namespace davit::cli
