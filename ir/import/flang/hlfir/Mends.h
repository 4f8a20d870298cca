// The faults of flang 22 that its last MLIR no longer shows. They are mended in its first MLIR
// (HLFIR) or in the preprocessed source, and the command then runs flang on the result. Each fault
// has a file, which opens with the cause. A `may...` function tells from the HLFIR whether a mend
// needs the source, since getting that costs a run of flang's preprocessor.

#pragma once

#include "ir/import/flang/hlfir/FirBuilder.h"
#include "ir/import/flang/hlfir/Prescanned.h"

#include <davit/Diagnostics.h>

namespace davit::hlfir {

// Mends.cpp
/// Tries every rewrite of the source, for a program that flang has refused without leaving HLFIR.
/// Returns whether flang must be told to privatize on `target`.
bool mendRefusedSource(Prescanned &source, StringRef refusal);
/// Runs all mends of HLFIR. If any edits it, `mended` gets the new text and `hlfir` refers to that.
void mendHlfir(std::optional<Hlfir> &hlfir, std::string &mended,
               llvm::function_ref<Prescanned &()> source, bool isForGpu, Diagnostics &diagnostics);

// Absent.cpp
void mendAbsentArguments(Hlfir &hlfir);

// AbsentInIntrinsics.cpp
void mendAbsentInIntrinsics(Hlfir &hlfir);

// AllMemory.cpp
void refuseAllMemory(Hlfir &hlfir, Diagnostics &diagnostics);

// Associations.cpp
void mendAssociations(Hlfir &hlfir);

// CommonBlocks.cpp
bool mayListCommonBlocks(const Hlfir &hlfir);
void mendCommonBlocks(Prescanned &source);

// Components.cpp
bool mayMoveWholeRecords(const Hlfir &hlfir);
void moveOnlyComponents(Hlfir &hlfir, Prescanned &source);

// Conflicts.cpp
/// Tells whether `refusal` has called for a rewrite.
bool hideOtherClauses(Prescanned &source, StringRef refusal);

// DeclaredMappers.cpp
bool mayDropMappers(const Hlfir &hlfir);
void associateMappedItems(Hlfir &hlfir, Prescanned &source);
void addMappersToUpdates(Hlfir &hlfir);

// DeepCopies.cpp
void mapAllocatableComponents(Hlfir &hlfir);

// Equivalences.cpp
void mendEquivalences(Hlfir &hlfir);

// Finalization.cpp
/// Calls the final subroutines for a contiguous variable without allocatable components.
void callFinalSubroutines(const Hlfir &hlfir, FirBuilder &builder, FirValue variable);

// LoopDirectives.cpp
bool mayHaveLoopDirectives(Hlfir &hlfir);
/// The `loop` directives, whose indices are mended once the MLIR has been imported.
std::map<SourceLine, Directive> findLoopDirectives(Prescanned &source);

// MapOrder.cpp
void mapRecordsFirst(Prescanned &source, StringRef refusal);

// Polymorphic.cpp
void keepDynamicTypeOfPrivates(Hlfir &hlfir);
void mapDynamicTypes(Hlfir &hlfir);

// Records.cpp
void mendPrivateRecords(Hlfir &hlfir, bool isForGpu);

// Reductions.cpp
bool declaresReductions(const Hlfir &hlfir);
void renameReductions(Prescanned &source);
void chooseReductions(Hlfir &hlfir, Diagnostics &diagnostics);

// TargetPrivates.cpp
/// Whether flang must be told to privatize on `target`; if so, rewrites the source for that.
bool prepareTargetPrivates(Prescanned &source);
void mendDeferredPrivates(Hlfir &hlfir, Diagnostics &diagnostics);

// TaskCopies.cpp
struct TaskVariables {
  const FirOp *task;
  llvm::SmallVector<const FirOp *, 4> declarations;
};
/// Outer tasks must come first.
void copyForTasks(Hlfir &hlfir, llvm::ArrayRef<TaskVariables> tasks);

// TaskVariables.cpp
bool mayShareWithTasks(const Hlfir &hlfir);
void privatizeInTasks(Hlfir &hlfir, Prescanned &source);

// Updates.cpp
void associateUpdatedItems(Prescanned &source);

// Workshare.cpp
void mendWorkshare(Hlfir &hlfir);

} // namespace davit::hlfir
