// The faults of flang 22 that its last MLIR no longer shows. They are mended in its first MLIR
// (HLFIR) or in the preprocessed source, and the command then runs flang on the result. Each fault
// has a file, which opens with the cause. Mends.cpp gives the order in which they run.

#pragma once

#include "ir/import/flang/hlfir/FirBuilder.h"

namespace davit::hlfir {

/// Gives the preprocessed source. The first call runs flang's preprocessor, so a mend calls it only
/// after the HLFIR has shown that the fault may be there.
using LazySource = llvm::function_ref<Prescanned &()>;

// What the command calls.

/// Tries every rewrite of the source, for a program that flang has refused without leaving HLFIR.
/// Returns whether flang must be told to privatize on `target`.
bool mendRefusedSource(Prescanned &source, StringRef refusal);
/// Puts `block` statements around the regions that `refusal` names; false if there are none.
bool hideOtherClauses(Prescanned &source, StringRef refusal); // Conflicts.cpp
/// Rewrites the source of a program that flang has accepted, if its HLFIR shows a fault.
void mendAcceptedSource(const Hlfir &hlfir, LazySource source);
void associateMappedItems(Hlfir &hlfir, LazySource source); // DeclaredMappers.cpp
/// Runs all mends of HLFIR. If any edits it, `mended` gets the new text and `hlfir` refers to that.
void mendHlfir(std::optional<Hlfir> &hlfir, std::string &mended, LazySource source, bool isForGpu,
               Diagnostics &diagnostics);
bool mayHaveLoopDirectives(Hlfir &hlfir); // LoopDirectives.cpp
/// The `loop` directives, whose indices are mended once the MLIR has been imported.
std::map<SourceLine, Directive> findLoopDirectives(Prescanned &source);

// Rewrites of the source.

bool mayListCommonBlocks(const Hlfir &hlfir);                // CommonBlocks.cpp
void mendCommonBlocks(Prescanned &source);                   // CommonBlocks.cpp
void mapRecordsFirst(Prescanned &source, StringRef refusal); // MapOrder.cpp
bool declaresReductions(const Hlfir &hlfir);                 // Reductions.cpp
void renameReductions(Prescanned &source);                   // Reductions.cpp
void associateUpdatedItems(Prescanned &source);              // Updates.cpp
/// Whether flang must be told to privatize on `target`; if so, rewrites the source for that.
bool prepareTargetPrivates(Prescanned &source); // TargetPrivates.cpp

// Edits of the HLFIR.

void mendAbsentArguments(Hlfir &hlfir);                            // Absent.cpp
void mendAbsentInIntrinsics(Hlfir &hlfir);                         // AbsentInIntrinsics.cpp
void refuseAllMemory(Hlfir &hlfir, Diagnostics &diagnostics);      // AllMemory.cpp
void mendAssociations(Hlfir &hlfir);                               // Associations.cpp
void moveOnlyComponents(Hlfir &hlfir, LazySource source);          // Components.cpp
void addMappersToUpdates(Hlfir &hlfir);                            // DeclaredMappers.cpp
void mapAllocatableComponents(Hlfir &hlfir);                       // DeepCopies.cpp
void mendEquivalences(Hlfir &hlfir);                               // Equivalences.cpp
void keepDynamicTypeOfPrivates(Hlfir &hlfir);                      // Polymorphic.cpp
void mapDynamicTypes(Hlfir &hlfir);                                // Polymorphic.cpp
void mendPrivateRecords(Hlfir &hlfir, bool isForGpu);              // Records.cpp
void chooseReductions(Hlfir &hlfir, Diagnostics &diagnostics);     // Reductions.cpp
void mendDeferredPrivates(Hlfir &hlfir, Diagnostics &diagnostics); // TargetPrivates.cpp
void privatizeInTasks(Hlfir &hlfir, LazySource source);            // TaskVariables.cpp
void mendWorkshare(Hlfir &hlfir);                                  // Workshare.cpp

// Parts of those edits, in Finalization.cpp and TaskCopies.cpp.

/// Calls the final subroutines for a contiguous variable without allocatable components.
void callFinalSubroutines(const Hlfir &hlfir, FirBuilder &builder, FirValue variable);
/// A task, and the declarations of the variables that it gets copies of.
using TaskVariables = std::pair<const FirOp *, llvm::SmallVector<const FirOp *, 4>>;
/// Outer tasks must come first.
void copyForTasks(Hlfir &hlfir, llvm::ArrayRef<TaskVariables> tasks);

} // namespace davit::hlfir
