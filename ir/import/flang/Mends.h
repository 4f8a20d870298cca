// The mends of flang 22's last MLIR: corrections of what it writes wrongly or loosely. Import.cpp
// says when each runs. They see IR that is not verified yet, and may move the insertion point.
//
// A *descriptor* is flang's record of an array's or pointer's address, bounds and dynamic type.

#pragma once

#include "ir/DynamicTypes.h"
#include "ir/Queries.h"
#include "ir/import/OpReader.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace davit::importer {

/// Member numbers in a descriptor, and in each of its dimensions.
enum DescriptorMember : uint8_t {
  ElementBytes = 1,
  Version = 2,
  Rank = 3,
  Dimensions = 7,
  DimensionExtent = 1,
  DimensionStride = 2
};

inline Op enclosingConstructOf(Op op) {
  for (op = op.parent(); op && !op.has(Trait::Construct);)
    op = op.parent();
  return op;
}

// Descriptors.cpp
bool isDescriptor(Module &module, Type type);
/// If the map is of a descriptor's data, the `gep` that addresses the data pointer; otherwise null.
GepOp descriptorOf(Module &module, MapInfoOp map);
/// `address`, which lies in a descriptor, or the address of zeros if the variable that holds the
/// descriptor is an absent argument or is not allocated.
Value unlessAbsent(Builder &builder, Value address);
void mendTargetConstructs(Builder &builder, Op function);

// InnerIndices.cpp
void mendInnerIndices(Builder &builder, Op function);

// LoopIndices.cpp
/// Stores the final values of the indices of `loop` constructs. Only the source shows which those
/// are, so the command calls this. `isLastprivate` tells whether the directive at a location is a
/// `loop` without a `private` clause for the index of that name.
void mendLoopIndices(Module &module,
                     llvm::function_ref<bool(Location, StringRef index)> isLastprivate);

// Maps.cpp
void mendMap(Builder &builder, MapInfoOp map);

// Optionals.cpp
void mendOptionals(Builder &builder, Op function, llvm::ArrayRef<Attr> parameterAttributes);

// TargetPrivates.cpp
void copyPrivateOriginals(Builder &builder, TargetOp target);

// TaskCaptures.cpp
void mendTaskCaptures(Builder &builder, Op function);

// TeamsLoops.cpp
/// Mends the `loop` constructs among teams. The command calls this too.
void mendTeamsLoops(Module &module, llvm::function_ref<bool(Location)> isLoopDirective);

// TestedTypes.cpp
void declareTestedTypes(Module &module);

// UnusedMaps.cpp
void unmapPrivatized(Builder &builder, TargetOp target);
/// Removes `from` from the map's type.
void dropCopyBack(Builder &builder, MapInfoOp map);
/// Makes the map's section empty.
void mapNothing(Builder &builder, MapInfoOp map);
/// Whether the privatizer makes its copy without reading the data of the original.
bool ignoresOriginal(PrivateOp recipe);

} // namespace davit::importer
