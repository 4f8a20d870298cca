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
bool hideOtherClauses(Prescanned &source, StringRef refusal);
/// Rewrites the source of a program that flang has accepted, if its HLFIR shows a fault.
void mendAcceptedSource(const Hlfir &hlfir, LazySource source);
void associateMappedItems(Hlfir &hlfir, LazySource source);
/// Runs all mends of HLFIR. If any edits it, `mended` gets the new text and `hlfir` refers to that.
void mendHlfir(std::optional<Hlfir> &hlfir, std::string &mended, LazySource source, bool isForGpu,
               Diagnostics &diagnostics);
bool mayHaveLoopDirectives(Hlfir &hlfir);
/// The `loop` directives, whose indices are mended once the MLIR has been imported.
std::map<SourceLine, Directive> findLoopDirectives(Prescanned &source);

// Rewrites of the source.

bool mayListCommonBlocks(const Hlfir &hlfir);
void mendCommonBlocks(Prescanned &source);
void mapRecordsFirst(Prescanned &source, StringRef refusal);
bool declaresReductions(const Hlfir &hlfir);
void renameReductions(Prescanned &source);
void associateUpdatedItems(Prescanned &source);
/// Whether flang must be told to privatize on `target`; if so, rewrites the source for that.
bool prepareTargetPrivates(Prescanned &source);

// Edits of the HLFIR.

void mendAbsentArguments(Hlfir &hlfir);
void mendAbsentInIntrinsics(Hlfir &hlfir);
void refuseAllMemory(Hlfir &hlfir, Diagnostics &diagnostics);
void mendAssociations(Hlfir &hlfir);
void moveOnlyComponents(Hlfir &hlfir, LazySource source);
void addMappersToUpdates(Hlfir &hlfir);
void mapAllocatableComponents(Hlfir &hlfir, bool isForGpu);
void mendEquivalences(Hlfir &hlfir);
void keepDynamicTypeOfPrivates(Hlfir &hlfir);
void mapDynamicTypes(Hlfir &hlfir);
void mendPrivateRecords(Hlfir &hlfir);
void refuseOnGpu(Hlfir &hlfir, Diagnostics &diagnostics);
void chooseReductions(Hlfir &hlfir, Diagnostics &diagnostics);
void mendDeferredPrivates(Hlfir &hlfir, Diagnostics &diagnostics);
void privatizeInTasks(Hlfir &hlfir, LazySource source);
void mendWorkshare(Hlfir &hlfir);

// Parts of those edits that have files of their own.

/// Whether a private copy's recipe follows the original's allocatable components.
bool readsComponents(const FirOp &recipe);
/// Frees the allocatable components of a variable, at any depth, and finalizes nothing.
void freeAllComponents(const Hlfir &hlfir, FirBuilder &builder, FirValue variable);
/// A task, and the declarations of the variables that it gets copies of.
using TaskVariables = std::pair<const FirOp *, llvm::SmallVector<const FirOp *, 4>>;
/// Outer tasks must come first.
void copyForTasks(Hlfir &hlfir, llvm::ArrayRef<TaskVariables> tasks);

} // namespace davit::hlfir
