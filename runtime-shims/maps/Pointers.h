// Attaches pointers and descriptors on the device to the data that a construct maps.
//
// libomptarget can attach pointers too, but must not be told of these. It cannot set one back to
// null or forget one. And every `from` map of any part of a record, even one that copies nothing,
// resets the host's pointers in the record to the values that they had when they were attached.

#pragma once

#include "runtime-shims/maps/List.h"

namespace davit::maps {

/// Fills `bytes` with a copy of the map's pointer or descriptor that points to `target`.
void aimHolder(const Map &map, char *bytes, const char *target);

/// Waits until no running kernel uses an attached pointer that the construct would change.
void awaitPointers(const Device &device, Table &table, const List &list);
void attachPointers(const Device &device, Table &table, const List &list);
/// Marks the list's attached pointers as in use by a kernel, and adds its visitors to the table.
void beginKernel(const Device &device, Table &table, const List &list);
void endKernel(Table &table, const List &list);

/// Saves the host's bytes of the list's unattached descriptors. libomptarget overwrites such a
/// descriptor when it copies the enclosing record back, but the host's value must survive.
class SavedDescriptors {
public:
  SavedDescriptors(const Device &onDevice, const Table *table, const List &list);
  /// Frees the saved bytes, after restoring each descriptor that a copy from the device changed.
  void restore(bool allWereCopied);

private:
  struct Saved {
    const Map *map;
    char *bytes;
  };

  const Device &device;
  Array<Saved> saved;
};

} // namespace davit::maps
