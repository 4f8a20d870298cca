// Decides where each block lies on the device: in one of libomptarget's blocks, or in a `Section`.

#pragma once

#include "runtime-shims/maps/List.h"

namespace davit::maps {

/// Sets `span` and `isEntangled` for each block.
void findOverlaps(const List &list);

/// Sets `shift` and `section` for the blocks that are already mapped, and `isScattered` for all.
void survey(const Device &device, const Table &table, List &list);

/// Aborts if a new block would contain a mapped section, whose values on the device it would miss.
void refuseExtensions(const Device &device, const Table &table, const List &list);
/// Aborts if the parts of one variable lie in separate device storage, since a kernel receives only
/// one address for the variable.
void refuseSplitVariables(const Device &device, const List &list);

/// Increments the reference count of each scattered block, creating its section if need be. Call it
/// after libomptarget has mapped the construct's other blocks.
void enterScattered(const Device &device, Table &table, List &list);

/// Decrements those reference counts. For the ones that libomptarget keeps, adds a map to `call`.
void leaveScattered(List &list, Call &call);

} // namespace davit::maps
