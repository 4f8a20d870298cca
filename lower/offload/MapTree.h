// The maps of one construct, with their members, arranged by the storage that they lie in.
//
// A variable that is mapped by itself, and whatever a mapped pointer points to, is a block of
// storage with a reference count of its own. Every other member lies within one such block.

#pragma once

#include "ir/Queries.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace davit {

struct MapNode {
  MapInfoOp map;
  /// The op's map type, with what it takes over from other maps of the construct.
  MapType type;
  /// The member indices that lead here from the outermost record, also through pointers.
  llvm::SmallVector<int64_t, 4> path{};
  /// The members that lie in this node's block; empty unless it is one.
  llvm::SmallVector<unsigned, 2> members{};
  /// The nodes whose pointers lie in this one.
  llvm::SmallVector<unsigned, 2> pointees{};
  /// The block that holds this member, or for a pointee the block that holds its pointer.
  std::optional<unsigned> outer{};
  /// For a pointee, the descriptor that holds its pointer.
  std::optional<unsigned> descriptor{};
  bool isBlock = false;
  /// Whether it is marked as a descriptor, and its only members are parts of its data.
  bool isDescriptor = false;
  /// Whether it is a block, and another is cut from the same variable or pointee.
  bool hasSiblings = false;

  /// Whether it is a descriptor that is no member of a mapped record.
  bool isOwnDescriptor() const { return isDescriptor && isBlock; }
};

/// Arranges the maps, each of which may also be a member of another. Members follow their records.
llvm::SmallVector<MapNode, 0> arrangeMaps(llvm::ArrayRef<MapInfoOp> maps);

/// Each block and then its members: the order of their entries in the runtime's list. A descriptor
/// that is no member comes right before its data.
llvm::SmallVector<const MapNode *> entryOrder(llvm::ArrayRef<MapNode> nodes);

/// The address of the object in which the map's variable lies.
inline Value rootAddress(MapInfoOp map) { return objectAt(map.variable()); }

inline auto mapsOf(List<Value> handles) { return llvm::map_to_vector(handles, mapOf); }
inline MapBoundsOp boundsOf(Value handle) { return handle.definingOp().as<MapBoundsOp>(); }

} // namespace davit
