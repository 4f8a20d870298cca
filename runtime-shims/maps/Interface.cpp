#include "runtime-shims/maps/Construct.h"

namespace davit::maps {

struct DataRegion {
  Construct construct;
};

void __davit_enter_data(void *where, int64_t device, const MapInfo *maps, int64_t count,
                        const int64_t *words) {
  Construct(where, device, maps, count, words).enter();
}

void __davit_exit_data(void *where, int64_t device, const MapInfo *maps, int64_t count,
                       const int64_t *words) {
  Construct(where, device, maps, count, words).exit();
}

void __davit_update_data(void *where, int64_t device, const MapInfo *maps, int64_t count,
                         const int64_t *words) {
  Construct(where, device, maps, count, words).update();
}

// The region keeps its list, since its body may change the default device, and the pointers that
// mappers follow.
DataRegion *__davit_begin_data(void *where, int64_t device, const MapInfo *maps, int64_t count,
                               const int64_t *words) {
  auto *region = new (allocate<DataRegion>()) DataRegion{{where, device, maps, count, words}};
  region->construct.enter();
  return region;
}

char *__davit_device_address(DataRegion *region, char *base, char *begin) {
  return region ? shifted(base, region->construct.locate(begin).value_or(0)) : base;
}

void __davit_end_data(DataRegion *region) {
  if (!region)
    return;
  region->construct.endRegion();
  destroy(region);
}

int32_t __davit_launch(void *where, int64_t device, const MapInfo *maps, int64_t count,
                       const int64_t *words, void *kernel, int32_t teams, int32_t threads,
                       int64_t trips) {
  return !Construct(where, device, maps, count, words).launch({kernel, teams, threads, trips});
}

void __davit_unmap_variable(char *address, int64_t size) {
  for (int number = 0; number < Device::count(); ++number) {
    const Device device(nullptr, number);
    device.dissociate(address);
    if (Table *table = Table::find(device)) {
      table->lock();
      table->removeStaleAttachments(device, {address, size});
      table->unlock();
    }
  }
}

} // namespace davit::maps
