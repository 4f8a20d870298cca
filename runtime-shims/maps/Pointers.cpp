#include "runtime-shims/maps/Pointers.h"

namespace davit::maps {
namespace {

bool isDescriptor(const Map &map) { return map.contents != nullptr; }

Attachment *attachmentOf(const Table &table, const Map &map) {
  Attachment *found = map.holder.begin ? table.attachmentIn(map.holder) : nullptr;
  return found && found->range == map.holder ? found : nullptr;
}

bool wouldDisturbKernel(const Device &device, const Table &table, const Map &map) {
  const Attachment *known = attachmentOf(table, map);
  if (!known || known->users == 0 || map.has(AttachNever))
    return false;
  if (map.range().size == 0)
    return known->onHost != map.base;
  const Section *section = table.sectionContaining(map.shape);
  const std::optional<Shift> shift =
      section ? section->storage->shift : device.find(map.range().begin);
  return !shift || shifted(map.base, *shift) != known->onDevice;
}

/// The value that the device's pointer should get; empty if it stays as it is.
std::optional<char *> targetOf(const Map &map, const Attachment *known) {
  if (map.has(AttachNever) || (map.has(AttachAuto) && !map.isNew && !map.isHolderNew))
    return std::nullopt;
  if (map.shift)
    return shifted(map.base, *map.shift);
  // The pointee is not mapped. If the host has changed the pointer, say to null, copy that value.
  return known && known->onHost != map.base ? std::optional(map.base) : std::nullopt;
}

void attach(const Device &device, Table &table, const Map &map) {
  const std::optional<Shift> shift = table.locate(device, map.holder);
  if (!shift)
    return;
  Attachment *known = attachmentOf(table, map);
  if (known && known->shift != shift)
    known = nullptr;
  const std::optional<char *> target = targetOf(map, known);
  if (!target && !isDescriptor(map))
    return;

  Attachment &attachment = known ? *known : table.addAttachment(map.holder, *shift);
  if (target || !known) {
    attachment.onHost = map.base;
    attachment.onDevice = target.value_or(map.base);
  }
  char *bytes = allocate<char>(map.holder.size);
  aimHolder(map, bytes, attachment.onDevice);
  if (!known || std::memcmp(bytes, attachment.bytes(), map.holder.size) != 0) {
    std::memcpy(attachment.bytes(), bytes, map.holder.size);
    device.write(shifted(map.holder.begin, *shift), bytes, map.holder.size);
  }
  std::free(bytes);
}

void countUsers(const Table &table, const List &list, int64_t change) {
  for (const Map &map : list)
    if (Attachment *attachment = attachmentOf(table, map))
      attachment->users = std::max<int64_t>(attachment->users + change, 0);
}

} // namespace

void aimHolder(const Map &map, char *bytes, const char *target) {
  if (isDescriptor(map))
    std::memcpy(bytes, map.contents, map.holder.size);
  std::memcpy(bytes + map.pointerOffset, static_cast<const void *>(&target), sizeof(target));
  if (map.typeOnDevice)
    std::memcpy(bytes + map.typeOffset(), static_cast<const void *>(&map.typeOnDevice),
                sizeof(map.typeOnDevice));
}

void awaitPointers(const Device &device, Table &table, const List &list) {
  const auto disturbs = [&](const Map &map) { return wouldDisturbKernel(device, table, map); };
  while (std::ranges::any_of(list, disturbs))
    table.awaitKernel();
}

void attachPointers(const Device &device, Table &table, const List &list) {
  for (const Map &map : list)
    if (map.holder.begin)
      attach(device, table, map);
}

void beginKernel(const Device &device, Table &table, const List &list) {
  // `isNew` is also set for an implicit block that reused a mapped part, so check the whole range.
  const auto hasArrived = [&](const Map &map) {
    return map.isNew && (map.section || device.find(map.range()));
  };
  countUsers(table, list, 1);
  for (Map &map : list) {
    map.isVisitor = map.isListed && map.isBlock() && map.has(HoldsPointers) &&
                    (hasArrived(map) || table.hasVisitorIn(map.range()));
    if (map.isVisitor)
      table.addVisitor(map.span);
  }
}

void endKernel(Table &table, const List &list) {
  countUsers(table, list, -1);
  for (const Map &map : list)
    if (map.isVisitor)
      table.removeVisitor(map.span);
  table.announceKernelEnd();
}

SavedDescriptors::SavedDescriptors(const Device &onDevice, const Table *table, const List &list)
    : device(onDevice) {
  for (const Map &map : list) {
    // Skip a deferred construct's snapshot of a descriptor: the host may be changing the original.
    if (!table || !isDescriptor(map) || map.contents != map.holder.begin ||
        attachmentOf(*table, map) || !device.find(map.holder.begin))
      continue;
    const Saved &added = saved.add({&map, allocate<char>(map.holder.size)});
    std::memcpy(added.bytes, map.holder.begin, map.holder.size);
  }
}

void SavedDescriptors::restore(bool allWereCopied) {
  for (const auto [map, bytes] : saved) {
    const Range holder = map->holder;
    if (std::memcmp(holder.begin, bytes, holder.size) != 0 &&
        (allWereCopied || map->has(Always) || !device.find(holder.begin)))
      std::memcpy(holder.begin, bytes, holder.size);
    std::free(bytes);
  }
}

} // namespace davit::maps
