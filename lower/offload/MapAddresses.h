// The addresses that a construct's maps start from.
//
// A deferred construct may run after its descriptors have changed or their frame has gone. So it
// *takes* them: it loads their contents when it is reached, and its task reads those copies.

#pragma once

#include "lower/core/FunctionLowering.h"
#include "lower/offload/MapTree.h"

namespace davit {

class MapAddresses {
public:
  /// Loads the descriptors that `construct` must take with it: none unless it is deferred.
  static llvm::SmallVector<llvm::Value *> takeDescriptors(FunctionLowering &fn, Op construct,
                                                          llvm::ArrayRef<MapNode> nodes);

  /// `taken` is the result of `takeDescriptors`, as values of the function that `lowering` emits.
  MapAddresses(FunctionLowering &lowering, llvm::ArrayRef<MapNode> maps,
               llvm::ArrayRef<llvm::Value *> taken = {});

  /// The variable's address, or for a pointee the pointer's value. Null if the variable is absent,
  /// or the record that holds the pointer. For a descriptor that was taken, the copy's address.
  llvm::Value *base(const MapNode &node) const;
  /// Where a pointee's pointer can be read.
  llvm::Value *pointer(const MapNode &pointee) const;
  bool isTaken(const MapNode &descriptor) const { return copies.contains(descriptor.map); }

  FunctionLowering &fn;
  const llvm::ArrayRef<MapNode> nodes;

private:
  llvm::SmallDenseMap<Op, llvm::Value *> copies;
};

} // namespace davit
