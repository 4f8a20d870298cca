// The maps of one construct, decoded and with their mappers expanded.

#pragma once

#include "runtime-shims/maps/Interface.h"
#include "runtime-shims/maps/Table.h"

namespace davit::maps {

/// A data map that is no `Member` is a *block*: it has storage and a reference count of its own.
struct Map {
  char *base;
  Shape shape;
  uint64_t flags;
  const char *name;
  /// The index of the map whose storage this one shares. A map that is no member is its own block.
  int64_t block;
  /// Whether the map is written on the construct, as opposed to added by a mapper.
  bool isListed;
  /// Whether it overlaps another block of the construct in a way that libomptarget gets wrong.
  bool isEntangled = false;
  bool hasMembers = false;
  /// For a block: the range that covers it and its siblings (see `isSiblingOf`).
  Range span{};

  /// For a pointee: the host range of its pointer or descriptor, the pointer's offset in that
  /// range, and the descriptor's bytes (null for a plain pointer).
  Range holder{};
  int64_t pointerOffset = 0;
  const char *contents = nullptr;

  /// With `DynamicType`: the size of a record, and the device address of its type info, if any.
  int64_t recordSize = 0;
  char *typeOnDevice = nullptr;

  // The remaining fields are filled in while a block is mapped or unmapped.

  /// Whether this runtime copies the block: it `isIrregular` or lies in a `Section`.
  bool isScattered = false;
  /// Whether this implicit map was shrunk to the part that is already on the device.
  bool isPart = false;
  Section *section = nullptr;
  /// Empty if the block is not on the device.
  std::optional<Shift> shift{};
  /// Whether this construct is the first to map the block, and likewise its `holder`.
  bool isNew = false, isHolderNew = false;
  /// Whether the construct has called `Table::addVisitor` for the block.
  bool isVisitor = false;

  bool has(uint64_t any) const { return (flags & any) != 0; }
  Range range() const { return shape.range; }
  /// The offset of the type info's address in flang's descriptor: the last word but one.
  int64_t typeOffset() const { return holder.size - 2 * int64_t(sizeof(void *)); }
  /// False for a kernel argument that is passed by copy, and so is never mapped.
  bool isData() const { return !has(Literal | Private); }
  bool isBlock() const { return isData() && !has(Member); }
  bool isIrregular() const {
    return shape.hasGaps() || isEntangled || (isBlock() && isOveraligned());
  }
  bool isOveraligned() const { return alignmentIn(flags) > 1; }
  bool spansSiblings() const { return span.size != range().size; }
  /// Whether both are parts of one variable, as `a(1:2)` and `a(7:8)` are.
  bool isSiblingOf(const Map &other) const {
    return has(HasSiblings) && other.has(HasSiblings) && base == other.base &&
           holder == other.holder;
  }
};

class List {
public:
  explicit List(const Device &target) : device(target) {}
  List(const List &) = delete;
  ~List();

  /// Adds the maps of a construct or, if `user` is given, a mapper's maps for one element.
  void add(const MapInfo *infos, int64_t count, const int64_t *words,
           const Expansion *user = nullptr);

  Map *begin() const { return maps.begin(); }
  Map *end() const { return maps.end(); }
  Map &blockOf(const Map &map) const { return maps[map.block]; }

private:
  void takeMappedPart(Map &map) const;
  void findType(Map &map) const;
  void expand(int64_t index, const Mapper &mapper, bool isMovedByOuter);
  void addExtension(const Map &map, Range extension);
  bool makesDoWithoutMapper(const Map &map, const Mapper &mapper) const;
  bool isPartlyPresent(const Map &map, const Mapper &mapper) const;

  const Device &device;
  Array<Map> maps;
};

} // namespace davit::maps
