// A transfer costs some ten microseconds on a GPU, however small it is. So many short runs are
// packed end to end on one side, cross in one transfer, and are unpacked on the other.

#include "runtime-shims/maps/Transfer.h"

/// Launches the kernel of MoveRuns.dvt. Null if the host can address the device's memory itself.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] void __davit_move_runs(int32_t device, char *spread, char *packed,
                                                const davit::maps::Dimension *dimensions,
                                                int32_t unpacks);

namespace davit::maps {
namespace {

/// Packing costs about as much as this many transfers.
constexpr int64_t fewRuns = 4;
/// A run of this size takes longer to pack than a transfer takes to start.
constexpr int64_t longRun = 64 << 10;
/// A large section is copied in slices of this size through one buffer, since allocating a buffer
/// for all of it would cost more than the copying does.
constexpr int64_t sliceSize = 4 << 20;
/// How many dimensions one launch of the packing kernel covers, besides the one within a run.
constexpr int64_t kernelRank = 3;

/// Copies `count` runs of `size` bytes, each side with a stride of its own.
[[gnu::always_inline]] inline void copyEach(char *to, int64_t toStride, const char *from,
                                            int64_t fromStride, int64_t count, int64_t size) {
  for (; count > 0; --count, to += toStride, from += fromStride)
    std::memcpy(to, from, size);
}

/// Passes the common element sizes as constants, so that their `memcpy` is inlined.
void copyRuns(char *to, int64_t toStride, const char *from, int64_t fromStride, int64_t count,
              int64_t size) {
  switch (size) {
  case 4:
    return copyEach(to, toStride, from, fromStride, count, 4);
  case 8:
    return copyEach(to, toStride, from, fromStride, count, 8);
  case 16:
    return copyEach(to, toStride, from, fromStride, count, 16);
  default:
    return copyEach(to, toStride, from, fromStride, count, size);
  }
}

} // namespace

/// A packing buffer on each side. The first slice, which is the largest, sets the size.
struct Transfer::Buffers {
  ~Buffers() {
    std::free(hostMemory);
    if (deviceMemory)
      device.free(deviceMemory);
  }
  char *onHost(int64_t size) { return hostMemory ? hostMemory : hostMemory = allocate<char>(size); }
  char *onDevice(int64_t size) {
    return deviceMemory ? deviceMemory : deviceMemory = device.allocate(size);
  }

  const Device &device;
  char *hostMemory = nullptr, *deviceMemory = nullptr;
};

bool Transfer::goesRunByRun() const {
  return shape.runCount() <= fewRuns || shape.runSize >= longRun;
}

void Transfer::send() const {
  if (goesDirectly())
    return shape.forEachRun(
        [&](Range run) { device.write(shifted(run.begin, shift), run.begin, run.size); });
  Buffers buffers{device};
  shape.forEachSlice(sliceSize, [&](const Shape &slice) { of(slice).sendThrough(buffers); });
}

void Transfer::sendThrough(Buffers &buffers) const {
  char *packed = buffers.onHost(packedSize());
  moveOnHost(Step::Pack, packed);
  overlayAttachments(packed, Side::Device);
  if (goesRunByRun())
    return shape.forEachRun([&](Range run) {
      device.write(shifted(run.begin, shift), packed, run.size);
      packed += run.size;
    });
  char *arrived = buffers.onDevice(packedSize());
  device.write(arrived, packed, packedSize());
  moveOnDevice(Step::Unpack, arrived);
}

void Transfer::fetch() const {
  if (goesDirectly())
    return shape.forEachRun(
        [&](Range run) { device.read(run.begin, shifted(run.begin, shift), run.size); });
  Buffers buffers{device};
  shape.forEachSlice(sliceSize, [&](const Shape &slice) {
    const Transfer part = of(slice);
    char *packed = buffers.onHost(part.packedSize());
    part.fetchInto(packed, buffers);
    part.unpack(packed);
  });
}

char *Transfer::fetchPacked() const {
  Buffers buffers{device};
  char *packed = allocate<char>(packedSize());
  fetchInto(packed, buffers);
  return packed;
}

void Transfer::fetchInto(char *packed, Buffers &buffers) const {
  if (goesRunByRun())
    return shape.forEachRun([&](Range run) {
      device.read(packed, shifted(run.begin, shift), run.size);
      packed += run.size;
    });
  char *leaving = buffers.onDevice(packedSize());
  moveOnDevice(Step::Pack, leaving);
  device.read(packed, leaving, packedSize());
}

void Transfer::unpack(char *packed) const {
  overlayAttachments(packed, Side::Host);
  moveOnHost(Step::Unpack, packed);
}

/// Overwrites each attached pointer in the packed runs with the value that it has on `side`.
void Transfer::overlayAttachments(char *packed, Side side) const {
  if (!table.attachmentIn(shape.range))
    return;
  shape.forEachRun([&](Range run) {
    table.forEachAttachmentIn(run, [&](Attachment &attachment) {
      const Range common = run.intersection(attachment.range);
      const char *bytes = side == Side::Host ? attachment.range.begin : attachment.bytes();
      std::memcpy(packed + distance(run.begin, common.begin),
                  bytes + distance(attachment.range.begin, common.begin), common.size);
    });
    packed += run.size;
  });
}

void Transfer::moveOnHost(Step step, char *packed, Shift by) const {
  const int64_t size = shape.runSize, inner = std::min<int64_t>(shape.rank, 1);
  const Dimension line = inner ? shape.dimensions[0] : Dimension{1, 0};
  shape.outer(inner).forEachRun([&](Range start) {
    char *spread = shifted(start.begin, by);
    if (step == Step::Pack)
      copyRuns(packed, size, spread, line.stride, line.count, size);
    else
      copyRuns(spread, line.stride, packed, size, line.count, size);
    packed += line.count * size;
  });
}

void Transfer::moveOnDevice(Step step, char *packed) const {
  if (!__davit_move_runs)
    return moveOnHost(step, packed, shift);

  // Each of the kernel's threads moves the widest unit to which everything is aligned.
  int64_t offsets = 8 | distance(nullptr, shifted(shape.range.begin, shift)) | shape.runSize;
  for (int64_t i = 0; i < shape.rank; ++i)
    offsets |= shape.dimensions[i].stride;
  const int64_t unit = offsets & -offsets;

  const int64_t inner = std::min(shape.rank, kernelRank);
  Dimension dimensions[1 + kernelRank] = {{shape.runSize / unit, unit}, {1, 0}, {1, 0}, {1, 0}};
  std::copy_n(shape.dimensions, inner, dimensions + 1);
  const Shape launches = shape.outer(inner);
  const int64_t sizeOfEach = packedSize() / launches.runCount();
  launches.forEachRun([&](Range each) {
    __davit_move_runs(device.number(), shifted(each.begin, shift), packed, dimensions,
                      step == Step::Unpack);
    packed += sizeOfEach;
  });
}

} // namespace davit::maps
