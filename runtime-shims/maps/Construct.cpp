// libomptarget does all the mapping and copying that it gets right. The rest needs the device's
// `Table`, which a construct locks while it maps or unmaps, but not while its kernel runs.
// Constructs that do not need the table hold no lock, so their transfers can overlap.

#include "runtime-shims/maps/Construct.h"

#include "runtime-shims/maps/FallBack.h"
#include "runtime-shims/maps/FortranLaunch.h"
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

void passAddress(Call &call, char *address) {
  call.add(address, {address, 8}, Literal | Parameter);
}

/// Whether the map must be passed to libomptarget.
bool concernsRuntime(const Map &map, const Map &block) {
  if (!map.isData() || block.isScattered)
    return false;
  return map.isBlock() ||
         (!block.isPart && map.range().size > 0 && !map.shape.hasGaps() && map.has(To | From));
}

/// Whether the map is copied with `Transfer`, because it has gaps or its block is scattered.
bool isSpread(const Map &map, const Map &block) {
  return map.isData() && map.range().size > 0 && (block.isScattered || map.shape.hasGaps()) &&
         (map.isBlock() || !block.isPart);
}

bool wouldOverwritePointers(const Table *table, const Map &map) {
  return table && map.isData() && map.has(Always) && table->attachmentIn(map.range());
}

/// Adds member maps for the bytes between the attached pointers in `map`. libomptarget copies those
/// back if their block loses its last reference, and leaves the pointers alone.
void addBytesBetweenPointers(Call &call, const Table &table, const Map &map) {
  const uint64_t flags = (flagsForRuntime(map) & (From | Always | Delete | Hold)) | Call::isMember;
  char *next = map.range().begin;
  const auto addUpTo = [&](const char *end) {
    if (next < end)
      call.add(map.base, Range::between(next, end), flags, map.name);
  };
  table.forEachAttachmentIn(map.range(), [&](const Attachment &attachment) {
    addUpTo(attachment.range.begin);
    next = attachment.range.end();
  });
  addUpTo(map.range().end());
}

} // namespace

/// Holds the lock of the device's table, if the construct needs the table.
class Construct::TableLock {
public:
  explicit TableLock(const Construct &construct, bool isNeeded = false) {
    if (!construct.device.exists())
      return;
    isNeeded = isNeeded || construct.needsTable();
    table = &Table::of(construct.device);
    table->lock();
    const auto isConcerned = [&](const Map &map) {
      return (map.isBlock() &&
              table->concerns({map.span.begin, std::max<int64_t>(map.span.size, 1)})) ||
             (map.holder.begin && table->concerns(map.holder));
    };
    if (!isNeeded && std::ranges::none_of(construct.list, isConcerned))
      std::exchange(table, nullptr)->unlock();
  }
  TableLock(const TableLock &) = delete;
  TableLock &operator=(const TableLock &) = delete;
  ~TableLock() {
    if (table)
      table->unlock();
  }

  /// Null if the construct does not need the table, and then no lock is held.
  Table *table = nullptr;
};

Construct::Construct(void *where, int64_t deviceNumber, const MapInfo *maps, int64_t count,
                     const int64_t *words)
    : device(where, deviceNumber) {
  reportMissingGpu(device, deviceNumber);
  if (device.exists())
    list.add(maps, count, words);
  findOverlaps(list);
}

// Records need the table's lock. libomptarget copies a member only if its block's reference count
// is 1, so if two constructs mapped the block at once, neither would copy it. Also, another
// construct might attach a pointer in a record just before the record is copied back.
bool Construct::needsTable() const {
  const auto isMapped = [&](Range holder) {
    return device.find(holder.begin) || std::ranges::any_of(list, [&](const Map &map) {
             return map.isBlock() && map.range().contains(holder);
           });
  };
  return std::ranges::any_of(list, [&](const Map &map) {
    return map.isIrregular() || map.has(Member | HoldsPointers) ||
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
  Table &table = Table::of(device);
  const std::lock_guard lock(table);
  return table.locateVariable(device, address);
}

void Construct::enter() { enterWith(TableLock(*this).table); }

void Construct::enterWith(Table *table) {
  if (table) {
    awaitPointers(device, *table, list);
    survey(device, *table, list);
    refuseExtensions(device, *table, list);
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

  // A zero-length block takes the shift of whatever is mapped at its address or for its siblings.
  // This comes last because the construct itself may just have mapped that.
  for (Map &block : list)
    if (block.isBlock() && block.range().size == 0 && (!block.shift || block.spansSiblings()))
      block.shift =
          table ? table->locate(device, {block.span.begin, 1}) : device.find(block.span.begin);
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
    // If nothing is mapped at a zero-length block, libomptarget returns the host address.
    const bool isMapped = block->range().size > 0 || (shift != 0 && call.baseOf(index));
    block->shift = isMapped ? std::optional(shift) : std::nullopt;
  }
}

void Construct::exit() { exitWith(TableLock(*this).table, Ending::Directive); }

void Construct::endRegion() {
  dropFlags(Present);
  exitWith(TableLock(*this).table, Ending::Region);
}

// Whether this runtime, and not libomptarget, copies the map back. libomptarget reveals that a
// reference was the last only once the data is gone, so `exitWith` fetches into a buffer first and
// discards the buffer if the block stays mapped.
//
// libomptarget must never copy attached pointers back, since other threads may be reading the
// host's values. A record that is likely to stay mapped is passed to it as the pieces between the
// pointers, which cost no transfer unless the record does leave the device.
bool Construct::fetchesItself(const Table &table, const Map &map, Ending ending) const {
  const Map &block = list.blockOf(map);
  if (!map.isData() || !map.has(From) || !block.shift)
    return false;
  const bool isLikelyDue = map.has(Always) || block.isNew || ending == Ending::Directive;
  if (isSpread(map, block))
    return isLikelyDue || block.section || ending == Ending::Region;
  return isLikelyDue && concernsRuntime(map, block) && table.attachmentIn(map.range());
}

void Construct::exitWith(Table *table, Ending ending) {
  if (table)
    survey(device, *table, list);
  Call call;
  for (const Map &map : list) {
    if (!concernsRuntime(map, list.blockOf(map)))
      continue;
    const bool skipsPointers = table && map.has(From) && table->attachmentIn(map.range());
    call.add(map.base, map.range(), flagsForRuntime(map) & (skipsPointers ? ~From : ~0ULL),
             map.name);
    if (skipsPointers && !fetchesItself(*table, map, ending))
      addBytesBetweenPointers(call, *table, map);
  }
  if (!table)
    return device.end(call);
  // libomptarget unmaps in reverse order and copies only for the map that drops the last reference.
  // The references of scattered blocks copy nothing, so they are added last and dropped first.
  leaveScattered(list, call);

  struct Fetched {
    const Map *map;
    char *packed;
  };
  Array<Fetched> fetched;
  SavedDescriptors saved(device, table, list);
  for (const Map &map : list) {
    if (!fetchesItself(*table, map, ending))
      continue;
    const Map &block = list.blockOf(map);
    const Transfer transfer(device, *table, map.shape, *block.shift);
    if (map.has(Always) || (block.section && block.section->isUnused()))
      transfer.fetch();
    else if (!block.section)
      fetched.add({&map, transfer.fetchPacked()});
  }
  device.end(call);
  for (const auto [map, packed] : fetched) {
    if (!device.find(map->range().begin))
      Transfer(device, *table, map->shape, 0).unpack(packed);
    std::free(packed);
  }
  saved.restore(/*allWereCopied=*/false);

  table->removeUnusedSections(device);
  for (const Map &block : list)
    if (block.isBlock() && table->attachmentIn(block.range()) && !device.find(block.range().begin))
      table->removeStaleAttachments(device, block.range());
}

void Construct::update() {
  const TableLock lock(*this);
  Call call;
  SavedDescriptors saved(device, lock.table, list);
  for (const Map &map : list)
    if (map.has(To | From) && map.range().size > 0)
      updateOne(lock.table, map, call);
  device.update(call);
  saved.restore(/*allWereCopied=*/true);
}

/// An update changes no reference counts, so each map is handled without regard to its block.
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
    // The section's runs may lie in different blocks, or be unmapped: update them one by one.
    Map part = map;
    map.shape.forEachRun([&](Range run) {
      part.shape = {run};
      updateOne(table, part, call);
    });
  }
}

/// Whether one libomptarget call can map, launch and unmap, which saves two waits for a GPU.
bool Construct::isPlain() const {
  const auto isSpecial = [](const Map &map) {
    return !map.isListed || map.spansSiblings() || map.isIrregular() || map.isOveraligned() ||
           map.has(Member | Pointee | HoldsPointers);
  };
  return std::ranges::none_of(list, isSpecial) &&
         (std::ranges::none_of(list, std::mem_fn(&Map::isData)) || !TableLock(*this).table);
}

bool Construct::launch(const Kernel &kernel) {
  if (isPlain()) {
    Call call;
    for (const Map &map : list)
      call.add(map.base, map.range(), map.flags & libomptargetFlags, map.name);
    return run(kernel, call);
  }

  bool isCounted = false;
  {
    const TableLock lock(*this);
    enterWith(lock.table);
    if ((isCounted = lock.table)) {
      refuseSplitVariables(device, list);
      beginKernel(device, *lock.table, list);
    }
  }
  const bool hasRun = launchMapped(kernel);
  dropFlags(hasRun ? Present : Present | From);
  const TableLock lock(*this, isCounted);
  if (isCounted)
    endKernel(*lock.table, list);
  exitWith(lock.table, Ending::Kernel);
  return hasRun;
}

/// Adds a GPU kernel's last argument, and runs it.
bool Construct::run(const Kernel &kernel, Call &call) const {
  const device::KernelPlan *plan = kernel.plan();
  if (plan && !plan->has(device::KernelPlan::Emulated) && device.exists())
    Table::of(device).provider.selectContext(device);
  Provider *provider = plan && plan->has(device::KernelPlan::TakesProvisions) && device.exists()
                           ? &Table::of(device).provider
                           : nullptr;
  char *provisions = provider ? provider->acquire(device, kernel) : nullptr;
  std::optional<FortranLaunch> fortran;
  if (provider && plan->usesFortran())
    provisions = fortran.emplace(device, *plan, provisions).provisions();
  if (plan)
    passAddress(call, provisions);
  const bool hasRun = device.launch(kernel, call);
  if (provider)
    provider->release(device);
  return hasRun;
}

/// Launches the kernel once its data is mapped, passing device addresses as literals.
bool Construct::launchMapped(const Kernel &kernel) const {
  Call call;
  Array<char *> descriptors, alignedCopies;
  for (const Map &map : list) {
    const std::optional<Shift> shift = list.blockOf(map).shift;
    if (map.has(PassesDescriptor) && map.contents) {
      char *copy = descriptors.add(allocate<char>(map.holder.size));
      aimHolder(map, copy, shifted(map.base, shift.value_or(0)));
      call.add(copy, {copy, map.holder.size}, Private | To | Parameter);
    } else if (map.has(PassesDescriptor)) {
      passAddress(call, nullptr);
    }
    if (map.has(Private) && map.isOveraligned() && device.exists()) {
      const auto [memory, placed] = device.allocateLike(map.range(), alignmentIn(map.flags));
      alignedCopies.add(memory);
      device.write(shifted(map.range().begin, placed), map.range().begin, map.range().size);
      passAddress(call, shifted(map.base, placed));
    } else if (!map.isData()) {
      call.add(map.base, map.range(), map.flags & libomptargetFlags, map.name);
    } else if (map.has(Parameter)) {
      passAddress(call, shifted(map.base, shift.value_or(0)));
    }
  }
  const bool hasRun = run(kernel, call);
  for (char *copy : descriptors)
    std::free(copy);
  for (char *memory : alignedCopies)
    device.free(memory);
  return hasRun;
}

} // namespace davit::maps
