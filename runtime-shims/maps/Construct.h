// Carries out the maps of one target construct: on entry, exit, update and kernel launch.

#pragma once

#include "runtime-shims/maps/List.h"

namespace davit::maps {

class Construct {
public:
  Construct(void *where, int64_t deviceNumber, const MapInfo *maps, int64_t count,
            const int64_t *words);

  void enter();
  void exit();
  void update();
  /// Maps the data, runs the kernel and unmaps. Returns false if the kernel did not run.
  bool launch(const Kernel &kernel);

  /// Unmaps at the end of `target data`. Ignores `present`, as the body may have deleted the data.
  void endRegion();
  /// The shift to the device's copy of the variable that `address` points into, if it is mapped.
  std::optional<Shift> locate(char *address) const;

private:
  class TableLock;
  bool needsTable() const;
  bool isPlain() const;

  void enterWith(Table *table);
  void enterContiguous(const Table *table);
  /// What ends the maps: `target exit data`, or the end of `target data` or of `target`.
  enum class Ending : uint8_t { Directive, Region, Kernel };
  void exitWith(Table *table, Ending ending);
  bool fetchesItself(const Table &table, const Map &map, Ending ending) const;
  void updateOne(const Table *table, const Map &map, Call &call) const;
  bool run(const Kernel &kernel, Call &call) const;
  bool launchMapped(const Kernel &kernel) const;
  void dropFlags(uint64_t flags);

  Device device;
  List list{device};
};

} // namespace davit::maps
