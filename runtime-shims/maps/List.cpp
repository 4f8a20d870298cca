#include "runtime-shims/maps/List.h"

#include "runtime-shims/maps/Constants.h"

#include <utility>

namespace davit::maps {

struct Expansion {
  List &list;
  /// The flags and the block of the map that uses the mapper.
  uint64_t flags;
  int64_t block;
  /// Whether the elements are copied as a whole, so that their members need no copies of their own.
  bool movesWhole;
};

namespace {

constexpr uint64_t directions = To | From;

char *takeAddress(const int64_t *&words) { return shifted(nullptr, *words++); }

/// Reads one map, and steps over its words.
Map decode(const MapInfo &info, const int64_t *&words) {
  Map map{};
  map.flags = info.flags;
  map.name = info.name;
  map.base = takeAddress(words);
  char *begin = takeAddress(words);
  map.shape = {{begin, *words++}};
  if (map.has(Pointee))
    map.holder = {takeAddress(words), sizeof(void *)};
  if (info.descriptorSize > 0) {
    const char *pointer = map.holder.begin;
    map.holder = {takeAddress(words), info.descriptorSize};
    map.contents = takeAddress(words);
    map.pointerOffset = distance(map.contents, pointer);
  }
  if (map.has(DynamicType))
    map.recordSize = *words++;
  if (info.rank > 0) {
    map.shape =
        Shape::of(map.range(), words[0], reinterpret_cast<const Dimension *>(words + 1), info.rank);
    words += 1 + 2 * info.rank;
  }
  return map;
}

/// OpenMP's map-type decay: a map in a mapper keeps only the directions that the map which uses the
/// mapper also has, and inherits that map's modifiers.
uint64_t decay(uint64_t own, uint64_t user) {
  return (own & (user | ~directions)) | (user & (Always | Delete | Close | Hold | Implicit));
}

/// Grows the block to cover a member: for members of several array elements, flang maps only the
/// first element.
void widenToHold(Map &block, Range member) {
  if (block.has(Pointee) && !block.shape.hasGaps() && member.size > 0)
    block.shape = {block.range().hull(member)};
}

} // namespace

List::~List() {
  for (const Map &map : maps)
    map.shape.release();
}

void List::add(const MapInfo *infos, int64_t count, const int64_t *words, const Expansion *user) {
  int64_t block = 0;
  for (const MapInfo *info = infos; info != infos + count; ++info) {
    Map map = decode(*info, words);
    if (!map.has(Member))
      block = maps.size();
    map.block = map.has(InElement) ? user->block : block;
    map.isListed = !user;
    if (map.has(From) && isConstant(map.range()))
      map.flags &= ~From;
    if (user)
      map.flags = decay(map.flags, user->flags);
    if (map.has(Member))
      blockOf(map).hasMembers = true;
    // The members of an absent record have addresses near null.
    if (map.has(Member) && blockOf(map).range().size == 0) {
      map.shape.release();
      map.shape = {blockOf(map).range()};
    }
    if (map.has(Member) && map.isListed)
      widenToHold(blockOf(map), map.range());
    if (map.has(AssumedSize) && map.range().size > 0)
      takeMappedPart(map);
    if (map.has(DynamicType) && map.contents && map.typeOffset() > 0)
      findType(map);
    // An empty array or an absent argument has never been mapped.
    if (map.range().size == 0)
      map.flags &= ~Present;
    maps.add(map);
    if (info->mapper && map.range().size > 0)
      expand(maps.size() - 1, *info->mapper, map.has(InElement) && user->movesWhole);
  }
}

/// Replaces an assumed-size section by the part of its array that is on the device, if any is.
void List::takeMappedPart(Map &map) const {
  Table &table = Table::of(device);
  const std::lock_guard lock(table);
  std::optional<Shape> part;
  if (const Section *section = table.sectionOf(map.base))
    part = section->shape.clone();
  else if (table.locateVariable(device, map.base))
    part = Shape{{map.base, 0}}; // A zero-length map resolves to whatever is mapped there.
  if (part)
    std::exchange(map.shape, *part).release();
}

void List::findType(Map &map) const {
  char *type = nullptr;
  std::memcpy(static_cast<void *>(&type), map.contents + map.typeOffset(), sizeof(type));
  if (const std::optional<Shift> shift = type ? device.find(type) : std::nullopt)
    map.typeOnDevice = shifted(type, *shift);
}

/// Maps the components that an extended type adds, which its parent type's mapper does not know.
void List::addExtension(const Map &map, Range extension) {
  maps.add({.base = map.base,
            .shape = {extension},
            .flags = (map.flags & libomptargetFlags & ~Parameter) | Member,
            .name = map.name,
            .block = map.block,
            .isListed = false});
  blockOf(map).hasMembers = true;
}

void List::expand(int64_t index, const Mapper &mapper, bool isMovedByOuter) {
  const Map map = maps[index];
  if (map.isListed && map.has(Implicit) && makesDoWithoutMapper(map, mapper))
    return;
  if (!mapper.movesWhole || isMovedByOuter)
    maps[index].flags &= ~directions;
  const int64_t size = std::max(mapper.elementSize, map.recordSize);
  const bool addsExtensions = !mapper.movesWhole && size > mapper.elementSize;
  if (!mapper.addElement && !addsExtensions)
    return;
  Expansion expansion{*this, map.flags, map.block, mapper.movesWhole != 0};
  map.shape.forEachRun([&](Range run) {
    for (char *element = run.begin; element < run.end(); element += size) {
      if (mapper.addElement)
        mapper.addElement(&expansion, element);
      if (addsExtensions)
        addExtension(map, {element + mapper.elementSize, size - mapper.elementSize});
    }
  });
}

/// Whether an implicit map skips its mapper. It does if part of the record is already mapped, since
/// the mapper would give the rest separate storage. With `AttachAuto` it also does if the whole
/// record is mapped, unless as a visitor, whose components are unmapped when another kernel ends.
bool List::makesDoWithoutMapper(const Map &map, const Mapper &mapper) const {
  if (!mapper.addElement && !map.has(AttachAuto))
    return false;
  Table &table = Table::of(device);
  const std::lock_guard lock(table);
  return isPartlyPresent(map, mapper) || (map.has(AttachAuto) && !table.hasVisitorIn(map.range()) &&
                                          table.locateVariable(device, map.range().begin));
}

/// libomptarget can be asked only about single addresses, so this probes the start of each member.
bool List::isPartlyPresent(const Map &map, const Mapper &mapper) const {
  if (map.range().size != std::max(mapper.elementSize, map.recordSize) || device.find(map.range()))
    return false;
  const int64_t *offsets = mapper.memberOffsets, *end = offsets + mapper.memberCount;
  const auto isPresent = [&](int64_t offset) {
    return bool(device.find(map.range().begin + offset));
  };
  return std::any_of(offsets, end, isPresent) && !std::all_of(offsets, end, isPresent);
}

void __davit_map_element(Expansion *expansion, const MapInfo *maps, int64_t count,
                         const int64_t *words) {
  expansion->list.add(maps, count, words, expansion);
}

} // namespace davit::maps
