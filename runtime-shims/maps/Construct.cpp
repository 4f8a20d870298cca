// libomptarget maps and copies all that it can get right. The rest needs the device's table, which
// a construct keeps locked while it maps or unmaps, but not while its kernel runs. Constructs that
// have no business with the table take no lock, so their transfers can overlap.

#include "runtime-shims/maps/Construct.h"

#include "runtime-shims/maps/Placement.h"
#include "runtime-shims/maps/Pointers.h"
#include "runtime-shims/maps/Transfer.h"

#include <functional>
#include <utility>

namespace davit::maps {
namespace {

uint64_t flagsForRuntime(const Map &map) {
  return (map.flags & libomptargetFlags & ~Parameter) | (map.has(Member) ? Call::isMember : 0);
}

/// Whether libomptarget has anything to do for the map.
bool concernsRuntime(const Map &map, const Map &block) {
  if (!map.isData() || block.isScattered)
    return false;
  return map.isBlock() ||
         (!block.isPart && map.range().size > 0 && !map.shape.hasGaps() && map.has(To | From));
}

/// Whether the map has bytes that libomptarget cannot copy.
bool isSpread(const Map &map, const Map &block) {
  return map.isData() && map.range().size > 0 && (block.isScattered || map.shape.hasGaps()) &&
         (map.isBlock() || !block.isPart);
}

bool wouldOverwritePointers(const Table *table, const Map &map) {
  return table && map.isData() && map.has(Always) && table->attachmentIn(map.range());
}

} // namespace

/// Locks the device's table if the construct has anything to do with it.
class Construct::TableLock {
public:
  explicit TableLock(const Construct &construct) {
    const bool isNeeded = construct.needsTable();
    table = isNeeded ? &Table::findOrCreate(construct.device) : Table::find(construct.device);
    if (!table)
      return;
    table->lock();
    const auto isConcerned = [&](const Map &map) {
      return (map.isBlock() &&
              table->concerns({map.range().begin, std::max<int64_t>(map.range().size, 1)})) ||
             (map.holder.begin && table->concerns(map.holder));
    };
    if (!isNeeded && std::none_of(construct.list.begin(), construct.list.end(), isConcerned))
      std::exchange(table, nullptr)->unlock();
  }
  TableLock(const TableLock &) = delete;
  TableLock &operator=(const TableLock &) = delete;
  ~TableLock() {
    if (table)
      table->unlock();
  }

  /// Null if it has not.
  Table *table;
};

Construct::Construct(void *where, int64_t deviceNumber, const MapInfo *maps, int64_t count,
                     const int64_t *words)
    : device(where, deviceNumber) {
  if (device.exists())
    list.add(maps, count, words);
  findOverlaps(list);
}

bool Construct::needsTable() const {
  const auto isMapped = [&](Range holder) {
    return device.find(holder.begin) || std::any_of(list.begin(), list.end(), [&](const Map &map) {
             return map.isBlock() && map.range().contains(holder);
           });
  };
  return std::any_of(list.begin(), list.end(), [&](const Map &map) {
    return map.isIrregular() ||
           (map.holder.begin && (!map.has(LooseDescriptor) || isMapped(map.holder)));
  });
}

void Construct::dropFlags(uint64_t flags) {
  for (Map &map : list)
    map.flags &= ~flags;
}

std::optional<Shift> Construct::locate(char *address) const {
  if (!device.exists())
    return std::nullopt;
  std::optional<Shift> shift;
  if (Table *table = Table::find(device)) {
    table->lock();
    shift = table->locate(device, {address, 1});
    if (const Section *section = shift ? nullptr : table->sectionOf(address))
      shift = section->storage->shift;
    table->unlock();
  }
  return shift ? shift : device.findVariable(address);
}

void Construct::enter() { enterWith(TableLock(*this).table); }

void Construct::enterWith(Table *table) {
  if (table) {
    awaitPointers(device, *table, list);
    survey(device, *table, list);
    for (Map &map : list) {
      map.isNew = !map.shift;
      map.isHolderNew = map.has(AttachAuto) && !table->locate(device, map.holder);
      if (map.isBlock() && map.isNew)
        table->removeStaleAttachments(device, map.range());
    }
  }
  enterContiguous(table);
  if (table)
    enterScattered(device, *table, list);

  // An empty block stands for whatever is mapped at its address, also by this construct.
  for (Map &block : list)
    if (block.isBlock() && block.range().size == 0 && !block.shift)
      block.shift = table ? table->locate(device, {block.range().begin, 1})
                          : device.find(block.range().begin);
  if (!table)
    return;

  for (const Map &map : list) {
    const Map &block = list.blockOf(map);
    const bool isDue = map.has(To) && (map.has(Always) || block.isNew);
    if (isDue && block.shift.value_or(0) != 0 &&
        (isSpread(map, block) || wouldOverwritePointers(table, map)))
      Transfer(device, *table, map.shape, *block.shift).send();
  }
  attachPointers(device, *table, list);
}

void Construct::enterContiguous(const Table *table) {
  struct Question {
    Map *block;
    int64_t index;
  };
  Call call;
  Array<Question> questions;
  for (Map &map : list) {
    if (!concernsRuntime(map, list.blockOf(map)))
      continue;
    const uint64_t flags =
        flagsForRuntime(map) & (wouldOverwritePointers(table, map) ? ~To : ~0ULL);
    if (!map.isBlock()) {
      call.add(map.base, map.range(), flags, map.name);
      continue;
    }
    questions.add({&map, call.add(map.base, map.range(), flags | Call::returnsAddress, map.name)});
    if (map.hasMembers && map.base != map.range().begin)
      call.alignLast();
  }
  device.begin(call);

  for (const auto [block, index] : questions) {
    const Shift shift = distance(block->base, call.baseOf(index));
    // For an empty block, the host's own address means that nothing is mapped there.
    const bool isMapped = block->range().size > 0 || (shift != 0 && call.baseOf(index));
    block->shift = isMapped ? std::optional(shift) : std::nullopt;
  }
}

void Construct::exit() { exitWith(TableLock(*this).table, /*ofKernel=*/false); }

void Construct::endRegion() {
  dropFlags(Present);
  exit();
}

void Construct::exitWith(Table *table, bool ofKernel) {
  if (table)
    survey(device, *table, list);
  Call call;
  SavedPointers saved;
  for (const Map &map : list) {
    if (table)
      saved.saveDescriptor(device, map);
    if (!concernsRuntime(map, list.blockOf(map)))
      continue;
    call.add(map.base, map.range(), flagsForRuntime(map), map.name);
    if (table && map.has(From))
      saved.saveWithin(*table, map);
  }
  if (!table)
    return device.end(call);
  // libomptarget unmaps in reverse, and copies for the map that drops the last reference.
  leaveScattered(list, call);

  // libomptarget does not tell whether a reference is the last until the data has gone. So a
  // section in one of its blocks is fetched beforehand, unless it has been there all along.
  struct Fetched {
    const Map *map;
    char *packed;
  };
  Array<Fetched> fetched;
  for (const Map &map : list) {
    const Map &block = list.blockOf(map);
    if (!map.has(From) || !isSpread(map, block) || !block.shift)
      continue;
    const Transfer transfer(device, *table, map.shape, *block.shift);
    if (map.has(Always) || (block.section && block.section->isUnused()))
      transfer.fetch();
    else if (!block.section && (!ofKernel || block.isNew))
      fetched.add({&map, transfer.fetchPacked()});
  }
  device.end(call);
  saved.restore(device);
  for (const auto [map, packed] : fetched) {
    if (!device.find(map->range().begin))
      Transfer(device, *table, map->shape, 0).unpack(packed);
    std::free(packed);
  }

  table->removeUnusedSections(device);
  for (const Map &block : list)
    if (block.isBlock() && table->attachmentIn(block.range()) && !device.find(block.range().begin))
      table->removeStaleAttachments(device, block.range());
}

void Construct::update() {
  const TableLock lock(*this);
  Call call;
  SavedPointers saved;
  for (const Map &map : list) {
    if (lock.table)
      saved.saveDescriptor(device, map);
    if (map.has(To | From) && map.range().size > 0)
      updateOne(lock.table, map, call);
  }
  device.update(call);
  saved.restore(device, /*allWereCopied=*/true);
}

/// An update counts no references, so each map stands alone.
void Construct::updateOne(const Table *table, const Map &map, Call &call) const {
  const Section *section = table ? table->sectionContaining(map.shape) : nullptr;
  std::optional<Shift> shift;
  if (section)
    shift = section->storage->shift;
  else if (table && (map.shape.hasGaps() || table->attachmentIn(map.range())))
    shift = device.find(map.range());

  if (shift) {
    const Transfer transfer(device, *table, map.shape, *shift);
    if (map.has(To))
      transfer.send();
    if (map.has(From))
      transfer.fetch();
  } else if (!map.shape.hasGaps()) {
    call.add(map.base, map.range(), map.flags & (To | From | Present), map.name);
  } else if (!map.has(UnifiedMemory)) {
    // Its runs may lie in different blocks, or in none.
    Map part = map;
    map.shape.forEachRun([&](Range run) {
      part.shape = {run};
      updateOne(table, part, call);
    });
  }
}

/// Whether libomptarget can do all in one call, which saves a GPU two waits.
bool Construct::isPlain() const {
  const auto isSpecial = [](const Map &map) {
    return !map.isListed || map.isIrregular() || map.has(Member | Pointee | HoldsPointers);
  };
  return std::none_of(list.begin(), list.end(), isSpecial) &&
         (std::none_of(list.begin(), list.end(), std::mem_fn(&Map::isData)) ||
          !TableLock(*this).table);
}

bool Construct::launch(const Kernel &kernel) {
  if (isPlain()) {
    Call call;
    for (const Map &map : list)
      call.add(map.base, map.range(), map.flags & libomptargetFlags, map.name);
    return device.launch(kernel, call);
  }

  bool isCounted = false;
  {
    const TableLock lock(*this);
    enterWith(lock.table);
    if ((isCounted = lock.table))
      countUsers(*lock.table, list, 1);
  }
  const bool hasRun = launchMapped(kernel);
  dropFlags(hasRun ? Present : Present | From);
  const TableLock lock(*this);
  if (lock.table && isCounted) {
    countUsers(*lock.table, list, -1);
    lock.table->announceKernelEnd();
  }
  exitWith(lock.table, /*ofKernel=*/true);
  return hasRun;
}

/// Launches with the addresses that the data has on the device.
bool Construct::launchMapped(const Kernel &kernel) const {
  Call call;
  Array<char *> descriptors;
  const auto pass = [&](char *address) { call.add(address, {address, 8}, Literal | Parameter); };
  for (const Map &map : list) {
    const std::optional<Shift> shift = list.blockOf(map).shift;
    if (map.has(PassesDescriptor) && map.contents) {
      char *copy = descriptors.add(allocate<char>(map.holder.size));
      aimHolder(map, copy, shifted(map.base, shift.value_or(0)));
      call.add(copy, {copy, map.holder.size}, Private | To | Parameter);
    } else if (map.has(PassesDescriptor)) {
      pass(nullptr);
    }
    if (!map.isData())
      call.add(map.base, map.range(), map.flags & libomptargetFlags, map.name);
    else if (map.has(Parameter))
      pass(shifted(map.base, shift.value_or(0)));
  }
  const bool hasRun = device.launch(kernel, call);
  for (char *copy : descriptors)
    std::free(copy);
  return hasRun;
}

} // namespace davit::maps
