// Copies that libomptarget cannot make: they skip the gaps of a section, and attached pointers.

#pragma once

#include "runtime-shims/maps/Table.h"

namespace davit::maps {

class Transfer {
public:
  Transfer(const Device &onDevice, const Table &known, const Shape &bytes, Shift toDevice)
      : device(onDevice), table(known), shape(bytes), shift(toDevice) {}

  void send() const;
  void fetch() const;

  /// `fetch` in two steps. `fetchPacked` returns the runs end to end, in memory the caller frees.
  char *fetchPacked() const;
  void unpack(char *packed) const;

private:
  struct Buffers;
  Transfer of(const Shape &slice) const { return {device, table, slice, shift}; }
  void sendThrough(Buffers &buffers) const;
  void fetchInto(char *packed, Buffers &buffers) const;

  int64_t packedSize() const { return shape.runSize * shape.runCount(); }
  bool goesRunByRun() const;
  bool goesDirectly() const { return goesRunByRun() && !table.attachmentIn(shape.range); }
  enum class Side : uint8_t { Host, Device };
  void overlayAttachments(char *packed, Side side) const;
  enum class Step : uint8_t { Pack, Unpack };
  void moveOnHost(Step step, char *packed, Shift by = 0) const;
  void moveOnDevice(Step step, char *packed) const;

  const Device &device;
  const Table &table;
  const Shape &shape;
  Shift shift;
};

} // namespace davit::maps
