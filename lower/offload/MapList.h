// A construct's maps, as the map runtime takes them. runtime-shims/maps/Interface.h has the format.

#pragma once

#include "lower/offload/MapAddresses.h"
#include "lower/runtime/Runtime.h"
#include "runtime-shims/maps/Interface.h"

namespace davit {

struct MapEntry {
  llvm::Value *base, *begin, *size;
  /// Of `maps::Flag`.
  uint64_t flags;
  /// The map whose name and mapper it has, if any.
  MapInfoOp map{};
  /// The words that follow the first three.
  llvm::SmallVector<llvm::Value *, 0> details{};
  uint64_t descriptorSize = 0, rank = 0;
  /// The size less the gaps.
  llvm::Value *ownSize = size;
};

/// Who passes a list. That decides what becomes of a descriptor that is no member of a record.
enum class MapUser : uint8_t {
  Kernel,        ///< It gets a copy, and the descriptor needs no storage on the device.
  DataConstruct, ///< The descriptor is mapped, unless it is `partial`.
  Mapper,        ///< The descriptor is mapped.
};

class MapList {
public:
  explicit MapList(FunctionLowering &lowering) : fn(lowering) {}

  /// Emits the addresses and sizes of the maps and adds their entries, in `entryOrder`.
  void add(const MapAddresses &addresses, MapUser user);
  void add(const MapEntry &entry) { entries.push_back(entry); }
  MapEntry &entryOf(MapInfoOp map) { return entries[numbers.at(map)]; }

  /// Calls a function of the map runtime with the arguments `before`, the list, and those `after`.
  llvm::Value *pass(RuntimeFunction function, llvm::ArrayRef<llvm::Value *> before,
                    llvm::ArrayRef<llvm::Value *> after = {});

  llvm::SmallVector<MapEntry, 0> entries;

private:
  MapEntry &addSection(const MapAddresses &addresses, const MapNode &node);
  void addPointer(const MapAddresses &addresses, const MapNode &block, MapEntry &entry);
  void addBlock(const MapAddresses &addresses, const MapNode &block);
  void coverMembers(const MapAddresses &addresses, const MapNode &block, unsigned number);
  bool needsStorage(const MapNode &descriptor, MapUser user) const;
  llvm::Constant *referenceTo(const MapNode &block) const;
  llvm::Constant *describe(const MapEntry &entry);

  FunctionLowering &fn;
  llvm::DenseMap<Op, unsigned> numbers;
};

} // namespace davit
