// Lowers the ops of a lifted module by their origins.

#pragma once

#include "lower/core/ModuleLowering.h"
#include "lower/marks/Origins.h"

namespace davit::marks {

/// The usual handlers, but an op that has an origin is lowered as that says.
struct LiftedHandlers : Handlers {
  LiftedHandlers(const Handlers &others, const Origins &table);

  const Handlers &usual;
  const Origins &origins;
};

} // namespace davit::marks
