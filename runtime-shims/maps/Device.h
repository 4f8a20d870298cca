// Wraps one libomptarget device. Every call of that library is made here.

#pragma once

#include "runtime-shims/Plan.h"
#include "runtime-shims/maps/Memory.h"

#include <optional>

namespace davit::maps {

/// The arguments of one libomptarget call: a list of maps, as parallel arrays.
class Call {
public:
  /// libomptarget's RETURN_PARAM: on entry, it overwrites the map's base with the device address.
  static constexpr uint64_t returnsAddress = 0x40;
  /// libomptarget's MEMBER_OF field, all ones: the map changes no reference count.
  static constexpr uint64_t isMember = 0xffffULL << 48;

  /// Returns the index of the new map.
  int64_t add(char *base, Range range, uint64_t mapFlags, const char *name = nullptr);
  /// Asks that the last block keep the alignment of its base address, wherever the block starts.
  void alignLast();
  char *baseOf(int64_t index) const { return bases[index]; }
  bool empty() const { return bases.size() == 0; }

private:
  friend class Device;
  Array<char *> bases, begins;
  Array<int64_t> sizes;
  Array<uint64_t> flags;
  Array<const char *> names;
};

struct Kernel {
  void *handle;
  int32_t teams, threads;
  int64_t trips;

  /// Null unless the kernel is a GPU's.
  const device::KernelPlan *plan() const { return *static_cast<device::KernelPlan **>(handle); }
};

/// libomptarget's functions that take a list of maps.
using DataFunction = void(void *where, int64_t device, int32_t count, char **bases, char **begins,
                          int64_t *sizes, uint64_t *flags, const char **names, void **mappers);

class Device {
public:
  /// `where` is the `ident_t` for messages. `number` may be `defaultDevice` or `initialDevice`.
  Device(void *where, int64_t number);
  static int count();
  /// libomptarget's own `omp_target_is_present` and `omp_get_mapped_ptr`, for any device number.
  static bool isPresent(const char *address, int number);
  static char *mappedAddress(const char *address, int number);

  /// False for the host and for an invalid number. Such a device takes only an empty `Call`.
  bool exists() const { return isDevice; }
  int number() const { return id; }

  void begin(Call &call) const;
  void end(Call &call) const;
  void update(Call &call) const;
  bool launch(const Kernel &kernel, Call &call) const;

  /// The shift of a byte, or of a whole range, if libomptarget has mapped it.
  std::optional<Shift> find(const char *address) const;
  std::optional<Shift> find(Range range) const;
  /// Like `find`, but also succeeds if only a later part of the variable at `address` is mapped.
  std::optional<Shift> findVariable(char *address) const;

  /// Maps one byte permanently, with `omp_target_associate_ptr`.
  void associate(const char *address, const void *onDevice) const;
  /// Removes the mapping that libomptarget made for a `declare target` variable of an image.
  void dissociate(const char *address) const;

  char *allocate(int64_t size) const;
  /// Memory for a copy of the range, whose address equals the host's modulo the alignment.
  struct Placed {
    char *memory;
    Shift shift;
  };
  Placed allocateLike(Range range, uint64_t alignment) const;
  void free(char *memory) const;
  void write(char *onDevice, const char *from, int64_t size) const;
  void read(char *to, const char *onDevice, int64_t size) const;

  /// Ends the program with an error at the construct's place in the source.
  [[noreturn]] void fail(const char *message) const;

private:
  void pass(Call &call, DataFunction *function) const;

  void *where;
  int id;
  bool isDevice = 0 <= id && id < count();
};

} // namespace davit::maps
