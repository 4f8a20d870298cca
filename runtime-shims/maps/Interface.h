// The interface between generated code and the map runtime.
//
// The map runtime stands between a program's target constructs and libomptarget, which knows only
// contiguous blocks and their reference counts. It adds sections with gaps, descriptors, attached
// pointers and mappers. The device link step puts it into each program.
//
// A construct passes its maps as a constant array of `MapInfo` and an array of 64-bit words. Each
// map has these words, in this order:
//
//   base, begin, size     Always. A literal's value is its base.
//   pointer               With `Pointee`: the address of the pointer that holds `base`.
//   descriptor            With a `descriptorSize`: its address. Null leaves the device's alone.
//   contents              With that too: its bytes or a copy of them, among which `pointer` lies.
//   record size           With `DynamicType`.
//   element size          With a `rank`.
//   count, stride         For each of the `rank` dimensions.

#pragma once

#include <bit>
#include <cstdint>

namespace davit::maps {

enum Flag : uint64_t {
  // These have libomptarget's values and meanings.
  To = 0x1,
  From = 0x2,
  Always = 0x4,
  Delete = 0x8,
  Parameter = 0x20,
  Private = 0x80,
  Literal = 0x100,
  Implicit = 0x200,
  Close = 0x400,
  Present = 0x1000,
  Hold = 0x2000,

  /// A member: it shares the storage of its *block*, the nearest earlier map without this flag.
  Member = 1ULL << 32,
  /// In a mapper's list: the map lies inside the element that the mapper is applied to.
  InElement = 1ULL << 33,
  /// The data is reached through a pointer or a descriptor, which is attached to it on the device.
  Pointee = 1ULL << 34,
  AttachAuto = 1ULL << 35,
  AttachNever = 1ULL << 36,
  /// The kernel receives a copy of the pointee's descriptor, ahead of this map's own `Parameter`.
  PassesDescriptor = 1ULL << 37,
  /// The descriptor is not mapped by this construct, though it may lie inside mapped data.
  LooseDescriptor = 1ULL << 38,
  /// The mapped type contains a pointer, which some construct could attach.
  HoldsPointers = 1ULL << 39,
  /// The device can use the host's own memory.
  UnifiedMemory = 1ULL << 40,
  /// An assumed-size array: whatever part of it is already mapped is used in place of this section.
  AssumedSize = 1ULL << 41,
  /// Other blocks of the construct may be parts of the same variable.
  HasSiblings = 1ULL << 42,
  /// A polymorphic Fortran object: its records may be larger than the mapper's type, and flang's
  /// descriptor for them points to their dynamic type.
  DynamicType = 1ULL << 43,
};

inline constexpr uint64_t libomptargetFlags = 0xffffffff;

/// Where the data needs more alignment than libomptarget gives, the flags' top byte holds its
/// logarithm. The device's address then equals the host's, modulo that alignment.
inline constexpr unsigned alignmentShift = 56;
constexpr uint64_t flagsFor(uint64_t alignment) {
  return uint64_t(std::countr_zero(alignment)) << alignmentShift;
}
constexpr uint64_t alignmentIn(uint64_t flags) { return uint64_t(1) << (flags >> alignmentShift); }

/// Special device numbers: OpenMP's `omp_initial_device`, which is the host, and the number passed
/// by a construct that has no `device` clause.
inline constexpr int64_t initialDevice = -1, defaultDevice = INT64_MIN;
/// Device 0, written as a constant: it does not mean the host, even where that has the number 0.
inline constexpr int64_t firstDevice = INT64_MIN + 1;

/// Opaque state that a mapper's `addElement` receives and passes on to `__davit_map_element`.
struct Expansion;

struct Mapper {
  /// Calls `__davit_map_element` with the maps of one element. Null if it has nothing to add.
  void (*addElement)(Expansion *expansion, char *element);
  int64_t elementSize;
  /// The byte offsets of the element's members, including nested ones.
  const int64_t *memberOffsets;
  int32_t memberCount;
  /// Whether the mapper maps every member `tofrom`, so that one transfer can copy all elements.
  int32_t movesWhole;
};

struct MapInfo {
  uint64_t flags;
  /// For libomptarget's messages; may be null.
  const char *name;
  const Mapper *mapper;
  int64_t descriptorSize;
  int64_t rank;
};

/// The maps of a `target data` region, as they were on entry.
struct DataRegion;
struct Dependence;

// `where` is libomp's `ident_t`, a source location.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
using Directive = void(void *where, int64_t device, const MapInfo *maps, int64_t count,
                       const int64_t *words);
Directive __davit_enter_data, __davit_exit_data, __davit_update_data;

DataRegion *__davit_begin_data(void *where, int64_t device, const MapInfo *maps, int64_t count,
                               const int64_t *words);
/// The device address of `base`, found through the mapped part that starts at `begin`, or `base`
/// itself if that is not mapped. Here and below, a null region means that nothing was mapped.
char *__davit_device_address(DataRegion *region, char *base, char *begin);
void __davit_end_data(DataRegion *region);

/// Returns 0 if the kernel has run. Otherwise the caller runs the region on the host.
int32_t __davit_launch(void *where, int64_t device, const MapInfo *maps, int64_t count,
                       const int64_t *words, void *kernel, int32_t teams, int32_t threads,
                       int64_t trips);

/// If the device has the bytes at `address`, copies them from there to `into`.
void __davit_read_if_present(void *where, int64_t device, char *into, const char *address,
                             int64_t size);

void __davit_map_element(Expansion *expansion, const MapInfo *maps, int64_t count,
                         const int64_t *words);

/// For `nowait` on a GPU: creates a task that calls `run` with a copy of the captures. If the
/// device exists, a worker makes that call, so that no thread of the team waits for the device.
void __davit_defer(void *where, int32_t thread, int64_t device, void (*run)(void *),
                   const void *captures, int64_t size, int64_t alignment, int32_t count,
                   Dependence *dependences);

/// Unmaps a `declare target` variable on every device, before its image is unloaded.
void __davit_unmap_variable(char *address, int64_t size);

/// These override libomptarget's routines, which do not know this runtime's sections.
[[gnu::weak, gnu::visibility("protected")]] int omp_target_is_present(char *address, int device);
[[gnu::weak, gnu::visibility("protected")]] char *omp_get_mapped_ptr(char *address, int device);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

} // namespace davit::maps
