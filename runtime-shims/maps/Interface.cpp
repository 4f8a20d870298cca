#include "runtime-shims/maps/Construct.h"

namespace davit::maps {

struct DataRegion {
  Construct construct;
};

namespace {

/// The device's address for a byte of a section; null if it lies in none.
char *findInSection(char *address, int number) {
  if (number < 0 || number >= Device::count())
    return nullptr;
  Table &table = Table::of(Device(nullptr, number));
  const std::lock_guard lock(table);
  const Section *section = table.sectionContaining({{address, 1}});
  return section ? shifted(address, section->storage->shift) : nullptr;
}

} // namespace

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

// The region keeps its decoded maps for the exit, since its body may change the default device or
// the pointers that mappers follow.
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

void __davit_read_if_present(void *where, int64_t number, char *into, const char *address,
                             int64_t size) {
  const Device device(where, number);
  if (const char *copy =
          device.exists() ? Device::mappedAddress(address, device.number()) : nullptr)
    device.read(into, copy, size);
}

void __davit_unmap_variable(char *address, int64_t size) {
  for (int number = 0; number < Device::count(); ++number) {
    const Device device(nullptr, number);
    device.dissociate(address);
    Table &table = Table::of(device);
    const std::lock_guard lock(table);
    table.removeStaleAttachments(device, {address, size});
  }
}

int omp_target_is_present(char *address, int device) {
  return Device::isPresent(address, device) || findInSection(address, device);
}

char *omp_get_mapped_ptr(char *address, int device) {
  char *inSection = findInSection(address, device);
  return inSection ? inSection : Device::mappedAddress(address, device);
}

} // namespace davit::maps
