// A section with gaps lies in one of libomptarget's blocks if that holds all of it, as when its
// whole array is mapped. Otherwise it gets storage with the host's layout, in which the sections
// that interleave with it find room too. So do the blocks of a construct that overlap in part, as
// two arguments may that are sections of one array.

#include "runtime-shims/maps/Placement.h"

#include <tuple>

namespace davit::maps {
namespace {

void shrinkTo(Map &block, const Shape &part) {
  block.shape.release();
  block.shape = part.clone();
  block.isPart = true;
}

/// Looks for a contiguous part of a section with gaps among libomptarget's blocks.
void shrinkToContiguousPart(const Device &device, const Table &table, Map &block) {
  if (block.has(UnifiedMemory) || !device.findVariable(block.range().begin))
    return;
  Range part;
  block.shape.forEachRun([&](Range run) {
    const Range first{run.begin, 1};
    if (!part.begin && device.find(first) && !table.sectionContaining({first}))
      part = first;
  });
  if (!part.begin)
    return;
  shrinkTo(block, {part});
  block.flags &= ~(To | From);
}

/// Whether a section starts in the block and goes on outside it. libomptarget would take that first
/// byte for a part of the block.
bool crossesSection(const Table &table, const Map &block) {
  return table.sectionStartingIn(block.range()) && !table.sectionWithin(block.shape);
}

/// By address, and where that is the same, the larger and then the earlier first.
int compareBlocks(const void *lhs, const void *rhs) {
  const Map *a = *static_cast<Map *const *>(lhs), *b = *static_cast<Map *const *>(rhs);
  const auto key = [](const Map *map) {
    return std::tuple(map->range().begin, -map->range().size, map);
  };
  return key(a) < key(b) ? -1 : 1;
}

/// libomptarget allocates and copies only for the first map of some memory. That will do for a
/// later one which asks for no more.
bool isServedBy(const Map &block, const Map &first) {
  return &first < &block && !block.hasMembers && (block.flags & ~first.flags & (To | From)) == 0;
}

/// The block's range, widened to whole steps of its slowest dimension. That is where the other
/// sections of the same array lie.
Range roomFor(const Map &block) {
  const Range own = block.range();
  if (!block.shape.hasGaps())
    return own;
  const int64_t step = block.shape.dimensions[block.shape.rank - 1].stride;
  const auto pastStep = [&](int64_t offset) { return (offset % step + step) % step; };
  return Range::between(shifted(own.begin, -pastStep(distance(block.base, own.begin))),
                        shifted(own.end(), pastStep(distance(own.end(), block.base))));
}

/// A kernel has one address for a variable, so a construct's overlapping ranges share storage.
Storage *createStorageFor(const Device &device, const List &list, const Map &block) {
  Range room = roomFor(block);
  for (int64_t before = 0; block.isListed && before != room.size;) {
    before = room.size;
    for (const Map &other : list)
      if (other.isScattered && other.isListed && !other.shift && other.range().overlaps(room))
        room = room.hull(roomFor(other));
  }
  return Table::createStorage(device, room);
}

uint64_t withoutTransfers(const Map &block) {
  return block.flags & (Delete | Implicit | Close | Present | Hold);
}

} // namespace

void findOverlaps(const List &list) {
  Array<Map *> blocks;
  for (Map &map : list)
    if (map.isListed && map.isBlock() && map.range().size > 0)
      blocks.add(&map);
  std::qsort(static_cast<void *>(blocks.begin()), blocks.size(), sizeof(Map *), compareBlocks);

  for (Map **first = blocks.begin(), **end = first; first != blocks.end(); first = end) {
    Map &widest = **first;
    Range hull = widest.range();
    for (end = first + 1; end != blocks.end() && (*end)->range().overlaps(hull); ++end)
      hull = hull.hull((*end)->range());
    const bool holdsAll = !widest.shape.hasGaps() && widest.range().contains(hull);
    widest.isEntangled = !holdsAll;
    for (Map **other = first + 1; other != end; ++other)
      (*other)->isEntangled = !holdsAll || !isServedBy(**other, widest);
  }
}

void survey(const Device &device, const Table &table, List &list) {
  for (Map &block : list) {
    if (!block.isBlock() || block.range().size == 0)
      continue;
    block.section = table.sectionContaining(block.shape);
    block.shift = block.section ? block.section->storage->shift : device.find(block.range());
    if (!block.shift && block.has(Implicit)) {
      if ((block.section = table.sectionWithin(block.shape)))
        shrinkTo(block, block.section->shape);
      else if (block.shape.hasGaps())
        shrinkToContiguousPart(device, table, block);
    }
    if (block.section)
      block.shift = block.section->storage->shift;
    block.isScattered =
        block.section || block.isIrregular() || (!block.shift && crossesSection(table, block));
  }
}

void enterScattered(const Device &device, Table &table, List &list) {
  Call call;
  for (Map &block : list) {
    if (!block.isScattered)
      continue;
    if (!block.section)
      block.section = table.sectionContaining(block.shape);
    if (!block.section) {
      const bool staysOnHost = block.has(UnifiedMemory) && !block.has(Close);
      block.shift = device.find(block.range());
      // libomptarget reports a block that should have been present.
      if (block.shift || (block.has(Present) && !staysOnHost))
        call.add(block.base, block.range(), withoutTransfers(block), block.name);
      else if (staysOnHost)
        block.shift = 0;
      if (block.shift || block.has(Present))
        continue;
      Storage *storage = table.storageContaining(block.range());
      block.section = table.addSection(device, block.shape, block.base,
                                       storage ? storage : createStorageFor(device, list, block));
    }
    block.shift = block.section->storage->shift;
    ++(block.has(Hold) ? block.section->holds : block.section->references);
  }
  device.begin(call);
}

void leaveScattered(List &list, Call &call) {
  for (const Map &block : list) {
    if (block.section) {
      int64_t &count = block.has(Hold) ? block.section->holds : block.section->references;
      count = block.has(Delete) ? 0 : std::max<int64_t>(count - 1, 0);
    } else if (block.isScattered && (block.shift || block.has(Present))) {
      call.add(block.base, block.range(), withoutTransfers(block), block.name);
    }
  }
}

} // namespace davit::maps
