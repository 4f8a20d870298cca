// The ways in which a GPU can run a target region. docs/kernel-modes.md describes them.

#pragma once

#include <cstdint>

namespace davit {

/// The values are those of libomptarget's kernel environment.
enum class KernelMode : uint8_t { Generic = 1, Spmd = 2, GenericSpmd = 3 };

} // namespace davit
