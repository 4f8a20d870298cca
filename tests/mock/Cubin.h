// Reads what the driver needs to know from a cubin.

#pragma once

#include "tests/mock/Machine.h"

#include <optional>
#include <string_view>

namespace mock {

struct Kernel {
  std::string name;
  struct Parameter {
    size_t offset, size;
  };
  std::vector<Parameter> parameters;
  int registers = 0, sharedBytes = 0, stackBytes = 0, maxThreads = threadsPerBlock;
};

struct Variable {
  size_t size;
  /// Empty if the variable starts as zero. Addresses in it are not filled in.
  std::string_view initializer;
};

struct Cubin {
  /// 90 for sm_90 and sm_90a.
  int architecture;
  /// The major version of the CUDA whose driver can load it, or 0 for any.
  int release;
  std::map<std::string, Kernel> kernels;
  std::map<std::string, Variable> variables;
};

/// Nothing if `image` is no cubin. The result points into `image`.
std::optional<Cubin> readCubin(const char *image);

} // namespace mock
