// A section with gaps uses one of libomptarget's blocks if that contains all of it, as when the
// whole array is mapped. Otherwise it gets a `Storage` with the host's layout, which also has room
// for sections that interleave with it. So do blocks of one construct that partly overlap (say, two
// arguments that are sections of one array) or are parts of one variable, and a block that needs
// more alignment than libomptarget gives.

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
void shrinkToContiguousPart(const Device &device, Map &block) {
  if (block.has(UnifiedMemory) || !device.findVariable(block.range().begin))
    return;
  Range part;
  block.shape.forEachRun([&](Range run) {
    const Range first{run.begin, 1};
    if (!part.begin && device.find(first))
      part = first;
  });
  if (!part.begin)
    return;
  shrinkTo(block, {part});
  block.flags &= ~(To | From);
}

Range spanOf(const List &list, const Map &block) {
  Range span = block.range();
  if (block.has(HasSiblings))
    for (const Map &other : list)
      if (block.isSiblingOf(other) && other.range().size > 0)
        span = span.size > 0 ? span.hull(other.range()) : other.range();
  return span;
}

/// Orders blocks by address, then larger before smaller, then by position in the list.
bool comesBefore(const Map *lhs, const Map *rhs) {
  const auto key = [](const Map *map) {
    return std::tuple(map->range().begin, -map->range().size, map);
  };
  return key(lhs) < key(rhs);
}

/// Whether libomptarget handles `block`, which lies inside `first`, correctly. It allocates and
/// copies only for the first map of some memory, so a later one must ask for no further copies.
bool isServedBy(const Map &block, const Map &first) {
  return &first < &block && !block.hasMembers && (block.flags & ~first.flags & (To | From)) == 0;
}

/// The block's span, widened to whole strides of its outermost dimension, so that sections of the
/// same array that interleave with it fit in the same storage.
Range roomFor(const Map &block) {
  const Range own = block.span;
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
  return Table::createStorage(device, room, alignmentIn(block.flags));
}

uint64_t withoutTransfers(const Map &block) {
  return block.flags & (Delete | Implicit | Close | Present | Hold);
}

} // namespace

void findOverlaps(const List &list) {
  Array<Map *> blocks;
  for (Map &map : list) {
    map.span = map.isListed ? spanOf(list, map) : map.range();
    if (map.isListed && map.isBlock() && map.range().size > 0)
      blocks.add(&map);
  }
  std::sort(blocks.begin(), blocks.end(), comesBefore);

  for (Map **first = blocks.begin(), **end = first; first != blocks.end(); first = end) {
    Map &widest = **first;
    Range hull = widest.span;
    for (end = first + 1; end != blocks.end() && (*end)->range().overlaps(hull); ++end)
      hull = hull.hull((*end)->span);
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
        shrinkToContiguousPart(device, block);
    }
    if (block.section)
      block.shift = block.section->storage->shift;
    block.isScattered = block.section || block.isIrregular();
  }
}

void refuseExtensions(const Device &device, const Table &table, const List &list) {
  for (const Map &block : list)
    if (block.isBlock() && !block.shift && !block.isScattered && table.sectionWithin(block.shape))
      device.fail("this construct maps an array of which only a section is on the device; map the "
                  "array first, or unmap the section");
}

void refuseSplitVariables(const Device &device, const List &list) {
  const auto isPassed = [](const Map &map) { return map.has(Parameter | PassesDescriptor); };
  for (const Map &block : list) {
    if (!block.spansSiblings() || block.range().size == 0 || isPassed(block))
      continue;
    for (const Map &other : list)
      if (block.isSiblingOf(other) && block.shift != other.shift &&
          (isPassed(other) || other.holder.begin))
        device.fail("this region needs sections of one array that were mapped apart; map them in "
                    "one construct, or as one section");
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
      Storage *storage = table.storageContaining(block.span);
      block.section = table.addSection(block.shape, block.base,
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
