// A section with gaps lies in one of libomptarget's blocks if that holds all of it, as when its
// whole array is mapped. Otherwise it gets storage with the host's layout, in which the sections
// that interleave with it find room too.

#include "runtime-shims/maps/Placement.h"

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

/// Whether a contiguous block must stay out of libomptarget's table for the sake of a section.
bool liesAmongSections(const Table &table, const List &list, const Map &block) {
  if (table.sectionStartingIn(block.range()) && !table.sectionWithin(block.shape))
    return true;
  const auto surrounds = [&](const Map &other) {
    return other.isListed && other.isBlock() && other.shape.hasGaps() &&
           other.range().contains(block.range()) && other.range().size > block.range().size;
  };
  return block.isListed && std::any_of(list.begin(), list.end(), surrounds);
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
    block.isScattered = block.section || block.shape.hasGaps() ||
                        (!block.shift && liesAmongSections(table, list, block));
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
      block.section = table.addSection(device, block.shape,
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
