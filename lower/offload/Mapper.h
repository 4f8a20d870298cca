// Lowers `omp.declare_mapper` to the record by which the map runtime runs it.

#pragma once

#include "lower/core/ModuleLowering.h"

namespace davit {

/// What is known of a mapper that the host uses.
struct MapperState {
  /// Its `maps::Mapper`.
  llvm::GlobalVariable *record = nullptr;
  bool isStarted = false;
  /// Whether it maps every member of an element `to` and `from`, and with no modifier.
  bool movesWhole = false;
  /// Whether it does anything else, and so must run for each element.
  bool hasMapsOfItsOwn = true;
  /// How many mappers are waiting for this one to be defined.
  unsigned depth = 0;
};

/// The mapper's record, which `defineMapper` fills.
llvm::GlobalVariable *mapperRecord(ModuleLowering &module, Symbol mapper);
void defineMapper(ModuleLowering &module, DeclareMapperOp op);

} // namespace davit
