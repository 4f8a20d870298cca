#include "runtime-shims/maps/Table.h"

#include <search.h>

#include <atomic>
#include <iterator>

namespace davit::maps {
namespace {

/// Each shared library and JIT module has its own copy of this code, with no symbol in common. To
/// share one table, they store its address in libomptarget, as the mapping of this impossible host
/// address. The last digit is a version: raise it when the layout of `Table` changes.
const char *tableKey() { return shifted(nullptr, 0x7a71'7ab1'e000'0002); }

/// A storage's device addresses keep the alignment of the host's, up to this many bytes at least.
constexpr uint64_t storageAlignment = 256;

/// For `tsearch`: overlapping ranges are equal. An `Attachment`'s first member is its range.
int compareRanges(const void *lhs, const void *rhs) {
  const Range &a = *static_cast<const Range *>(lhs), &b = *static_cast<const Range *>(rhs);
  return a.overlaps(b) ? 0 : a.begin < b.begin ? -1 : 1;
}

template <typename Test> Section *firstOf(const Array<Section *> &sections, const Test &test) {
  for (Section *section : sections)
    if (test(*section))
      return section;
  return nullptr;
}

Table *findOrCreate(const Device &device) {
  static pthread_mutex_t creation = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&creation);
  if (!device.find(tableKey()))
    device.associate(tableKey(), create<Table>());
  pthread_mutex_unlock(&creation);
  return reinterpret_cast<Table *>(Device::mappedAddress(tableKey(), device.number()));
}

} // namespace

// Cached, because asking libomptarget each time would make a launch a tenth slower.
Table &Table::of(const Device &device) {
  static std::atomic<Table *> known[64];
  if (device.number() >= std::ssize(known))
    return *findOrCreate(device);
  std::atomic<Table *> &table = known[device.number()];
  if (!table)
    table = findOrCreate(device);
  return *table;
}

bool Table::concerns(Range range) const {
  return attachmentIn(range) ||
         firstOf(sections, [&](const Section &each) { return each.shape.range.overlaps(range); });
}

Section *Table::sectionContaining(const Shape &shape) const {
  Section *smallest = nullptr;
  for (Section *each : sections)
    if (each->shape.contains(shape) && (!smallest || smallest->shape.contains(each->shape)))
      smallest = each;
  return smallest;
}

Section *Table::sectionWithin(const Shape &shape) const {
  return firstOf(sections, [&](const Section &each) { return shape.contains(each.shape); });
}

Section *Table::sectionOf(const char *array) const {
  return firstOf(sections, [&](const Section &each) { return each.base == array; });
}

Storage *Table::storageContaining(Range range) const {
  const Section *section =
      firstOf(sections, [&](const Section &each) { return each.storage->range.contains(range); });
  return section ? section->storage : nullptr;
}

Storage *Table::createStorage(const Device &device, Range range, uint64_t alignment) {
  const auto [memory, shift] = device.allocateLike(range, std::max(alignment, storageAlignment));
  return create<Storage>(range, memory, shift);
}

Section *Table::addSection(const Shape &shape, const char *base, Storage *storage) {
  ++storage->sections;
  return sections.add(create<Section>(shape.clone(), base, storage));
}

void Table::removeUnusedSections(const Device &device) {
  for (int64_t i = sections.size() - 1; i >= 0; --i) {
    Section *section = sections[i];
    if (!section->isUnused())
      continue;
    sections.remove(&sections[i]);
    removeStaleAttachments(device, section->shape.range);
    if (--section->storage->sections == 0) {
      device.free(section->storage->allocation);
      destroy(section->storage);
    }
    section->shape.release();
    destroy(section);
  }
}

std::optional<Shift> Table::locate(const Device &device, Range range) const {
  if (const Section *section = sectionContaining({range}))
    return section->storage->shift;
  return device.find(range);
}

std::optional<Shift> Table::locateVariable(const Device &device, char *address) const {
  if (const std::optional<Shift> shift = locate(device, {address, 1}))
    return shift;
  const Section *section = sectionOf(address);
  return section ? section->storage->shift : device.findVariable(address);
}

bool Table::hasVisitorIn(Range range) const {
  return std::ranges::any_of(visitors, [&](Range each) { return each.overlaps(range); });
}

Attachment *Table::attachmentIn(Range range) const {
  void *node = range.size > 0 ? tfind(&range, &attachments, compareRanges) : nullptr;
  return node ? *static_cast<Attachment **>(node) : nullptr;
}

Attachment &Table::addAttachment(Range range, Shift shift) {
  forEachAttachmentIn(range, [&](Attachment &old) { remove(old); });
  auto *added =
      new (allocate<char>(int64_t(sizeof(Attachment)) + range.size)) Attachment{range, shift};
  checked(tsearch(added, &attachments, compareRanges), "host", sizeof(Attachment));
  return *added;
}

void Table::removeStaleAttachments(const Device &device, Range range) {
  forEachAttachmentIn(range, [&](Attachment &attachment) {
    if (locate(device, attachment.range) != attachment.shift)
      remove(attachment);
  });
}

void Table::remove(Attachment &attachment) {
  tdelete(&attachment, &attachments, compareRanges);
  destroy(&attachment);
}

} // namespace davit::maps
