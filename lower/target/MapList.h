// The list of entries in which libomptarget takes a construct's maps.

#pragma once

#include "lower/FunctionLowering.h"
#include "lower/target/MapTree.h"

#include <llvm/Frontend/OpenMP/OMPConstants.h>

namespace davit {

using MapFlags = llvm::omp::OpenMPOffloadMappingFlags;

struct MapEntry {
  llvm::Value *base, *begin, *size;
  MapFlags flags;
  /// The map whose name and mapper it has, if any.
  MapInfoOp map{};
  /// Whether it moves a pointer that gets attached. Done again, that would undo the attachment.
  bool isPointer = false;
  /// Whether it is part of a descriptor, without which not even `alloc` data can be used.
  bool isDescriptor = false;
  /// If set, says when the program runs whether to do without the mapper.
  llvm::Value *skipsMapper = nullptr;
};

/// The arrays that the runtime's calls take. They are null if there is nothing to put in them.
struct MapArrays {
  llvm::Value *count, *bases, *begins, *sizes, *flags, *names, *mappers;
};

/// When a list is used. A mapper's serves every time, and lies within a list of the runtime's own.
enum class MapPhase : uint8_t { Enter, Exit, Update, Mapper };

class MapList {
public:
  explicit MapList(FunctionLowering &lowering) : fn(lowering) {}

  /// Emits the addresses and sizes of the maps and adds their entries, in `entryOrder`.
  void add(llvm::ArrayRef<MapNode> nodes, MapPhase phase);
  unsigned add(const MapEntry &entry);
  MapEntry &entryOf(MapInfoOp map) { return list[numbers.at(map)]; }
  llvm::ArrayRef<MapEntry> entries() const { return list; }

  /// Fills arrays with the entries, less the flags `without`, for the time that `use` runs.
  void withArrays(llvm::function_ref<void(const MapArrays &)> use,
                  MapFlags without = MapFlags::OMP_MAP_NONE);

private:
  void addBlock(llvm::ArrayRef<MapNode> nodes, const MapNode &block, MapPhase phase);
  void coverMembers(llvm::ArrayRef<MapNode> nodes, const MapNode &block, unsigned number);
  void addAroundPointers(llvm::ArrayRef<MapNode> nodes, const MapNode &node, unsigned block);
  void addPart(unsigned block, MapEntry part);
  void attach(llvm::Value *pointer, llvm::Value *begin, MapType type);
  llvm::Value *distance(llvm::Value *from, llvm::Value *to);

  FunctionLowering &fn;
  llvm::SmallVector<MapEntry> list;
  llvm::DenseMap<Op, unsigned> numbers;
};

MapFlags flagsOf(const MapNode &node);

/// What the runtime's messages say of a map; null if it has no name.
llvm::Constant *mapName(ModuleLowering &module, MapInfoOp map);

// Mapper.cpp

/// The function that the runtime calls to expand an entry with this mapper, not yet defined.
llvm::Function *mapperFunction(ModuleLowering &module, Symbol mapper);
void defineMapper(ModuleLowering &module, DeclareMapperOp op, llvm::Function *function);
/// Whether some of the record at `begin` is on the device, but not all.
llvm::Value *emitIsPartlyPresent(FunctionLowering &fn, llvm::Type *record, llvm::Value *begin,
                                 llvm::Value *device);

} // namespace davit
