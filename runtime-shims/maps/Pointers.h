// Attaches pointers and descriptors on the device to the data that a construct maps.
//
// libomptarget has attachments too. But it cannot make a pointer null again, and whenever a record
// comes back it resets the host's pointers to what they were when they were attached.

#pragma once

#include "runtime-shims/maps/List.h"

namespace davit::maps {

/// Fills `bytes` with the map's pointer or descriptor, aimed at `target`.
void aimHolder(const Map &map, char *bytes, const char *target);

/// Waits until no running kernel relies on a pointer that the construct would aim elsewhere.
void awaitPointers(const Device &device, Table &table, const List &list);
void attachPointers(const Device &device, Table &table, const List &list);
/// Counts a kernel that starts (1) or ends (-1) among the users of the list's pointers.
void countUsers(const Table &table, const List &list, int64_t change);

/// The host's values of the pointers that libomptarget may overwrite when it copies from a device.
class SavedPointers {
public:
  /// Saves those that are attached in the range of a map.
  void saveWithin(const Table &table, const Map &map);
  /// Saves the map's descriptor, which is the host's to change even if it was never attached.
  void saveDescriptor(const Device &device, const Map &map);
  /// Puts back and forgets those that were overwritten, as is all that has left the device.
  void restore(const Device &device, bool allWereCopied = false);

private:
  struct Saved {
    Range range;
    char *bytes;
    bool isAlwaysCopied;
  };
  void save(Range range, const Map &map);

  Array<Saved> saved;
};

} // namespace davit::maps
