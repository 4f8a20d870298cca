// The device state that libomptarget does not track: sections with gaps, and attached pointers.

#pragma once

#include "runtime-shims/maps/Device.h"
#include "runtime-shims/maps/Provider.h"
#include "runtime-shims/maps/Shape.h"

#include <pthread.h>

#include <mutex>

namespace davit::maps {

/// Device memory that mirrors the layout of a host range, of which only some sections are mapped.
/// It cannot be a libomptarget block, since the bytes in the gaps would then count as mapped too.
struct Storage {
  Range range;
  char *allocation;
  Shift shift;
  int64_t sections = 0;
};

struct Section {
  Shape shape;
  /// The address of the array that the section belongs to.
  const char *base;
  Storage *storage;
  int64_t references = 0, holds = 0;

  bool isUnused() const { return references == 0 && holds == 0; }
};

/// An attached pointer, or a descriptor that contains one. Its bytes differ between host and
/// device, and a transfer of the enclosing data must not change them on either side.
struct Attachment {
  Range range;
  Shift shift;
  char *onHost = nullptr, *onDevice = nullptr; ///< The pointer's values when it was attached.
  /// The number of running kernels that use the pointer.
  int64_t users = 0;

  /// A copy of the bytes on the device, which is allocated right after this struct.
  char *bytes() { return reinterpret_cast<char *>(this + 1); }
};

/// All of a process's copies of the map runtime share one table for each device.
class Table {
public:
  /// The device must exist.
  static Table &of(const Device &device);

  void lock() { pthread_mutex_lock(&mutex); }
  void unlock() { pthread_mutex_unlock(&mutex); }
  /// Gives up the lock until some kernel has ended.
  void awaitKernel() { pthread_cond_wait(&kernelEnded, &mutex); }
  void announceKernelEnd() { pthread_cond_broadcast(&kernelEnded); }

  /// Whether any section or attachment reaches into the range.
  bool concerns(Range range) const;

  /// Picks the smallest such section, so that a map finds the same one on exit as on entry.
  Section *sectionContaining(const Shape &shape) const;
  Section *sectionWithin(const Shape &shape) const;
  /// Any section of the array that starts at this address.
  Section *sectionOf(const char *array) const;
  Storage *storageContaining(Range range) const;
  static Storage *createStorage(const Device &device, Range range, uint64_t alignment);
  Section *addSection(const Shape &shape, const char *base, Storage *storage);
  /// Removes the sections that have no references left, and frees a storage with its last section.
  void removeUnusedSections(const Device &device);

  /// Where the bytes are on the device, in a section or in one of libomptarget's blocks.
  std::optional<Shift> locate(const Device &device, Range range) const;
  /// Like `locate`, but also succeeds if only a later part of the variable is mapped.
  std::optional<Shift> locateVariable(const Device &device, char *address) const;

  /// A *visitor* is a record that may be mapped only because of running kernels, and so may be
  /// unmapped when they end. Each such kernel adds it at its start and removes it at its end.
  bool hasVisitorIn(Range range) const;
  void addVisitor(Range range) { visitors.add(range); }
  void removeVisitor(Range range) { visitors.remove(std::ranges::find(visitors, range)); }

  /// Any one attachment that overlaps the range, or null.
  Attachment *attachmentIn(Range range) const;
  /// Goes by rising address. `visit` may remove the attachment that it is given.
  template <typename Visit> void forEachAttachmentIn(Range range, const Visit &visit) const {
    Attachment *found = attachmentIn(range);
    if (!found)
      return;
    const Range own = found->range;
    forEachAttachmentIn(Range::between(range.begin, own.begin), visit);
    visit(*found);
    forEachAttachmentIn(Range::between(own.end(), range.end()), visit);
  }
  /// Replaces the attachments that overlap the range.
  Attachment &addAttachment(Range range, Shift shift);
  /// Removes the attachments in the range whose enclosing data is no longer mapped where it was.
  void removeStaleAttachments(const Device &device, Range range);

  /// It has a lock of its own.
  Provider provider;

private:
  void remove(Attachment &attachment);

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t kernelEnded = PTHREAD_COND_INITIALIZER;
  Array<Section *> sections;
  Array<Range> visitors;
  /// A tree of the C library's `tsearch`.
  void *attachments = nullptr;
};

} // namespace davit::maps
