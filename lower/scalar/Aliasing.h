// What the lowering tells LLVM's alias analysis.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// The TBAA tag for an access with these alias types; null if there is none.
llvm::MDNode *aliasTag(ModuleLowering &module, List<Symbol> aliasTypes);

/// Whether the pointer is that of a whole object which overlaps no other such object: a slot, a
/// `noalias` parameter, or a pointer that has been marked.
bool isDistinctObject(FunctionLowering &fn, const llvm::Value *pointer);
void markDistinctObject(FunctionLowering &fn, llvm::Value *pointer);

/// Outlining turns distinct objects into plain pointers. This gives the accesses through the marked
/// pointers alias scopes, which tell the optimizer again that they do not overlap.
void keepObjectsApart(FunctionLowering &fn);

/// LLVM moves accesses through a `noalias` parameter across any call, even a barrier or a lock. So
/// in a function that may synchronize, such parameters are only kept apart from each other.
void weakenNoAlias(FunctionLowering &fn, FuncOp source);

// The steps of the same for the host's own functions, which HostFunctions.h takes for a module.

/// Takes `noalias` from the parameters, and notes which had it.
void suspendNoAlias(llvm::Function &function);
void restoreNoAlias(llvm::Function &function);
/// Makes the suspension final, and keeps those parameters apart from each other.
void replaceNoAliasByScopes(llvm::Function &function);

} // namespace davit
