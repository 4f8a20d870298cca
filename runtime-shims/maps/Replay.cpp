#include "runtime-shims/maps/Replay.h"

#include "runtime-shims/FortranProvisions.h"
#include "runtime-shims/maps/Memory.h"

#include <unistd.h>
#include <utility>

namespace davit::maps {
namespace {

using fortran::Item;

constexpr int32_t standardOutput = 6;
constexpr const fortran::HostFunctions &flang = fortran::__davit_fortran_program.functions;

/// An item, with an aligned copy of its bytes that ends in a null character.
struct ReadItem : Item {
  explicit ReadItem(const char *&next) {
    std::memcpy(static_cast<Item *>(this), next, sizeof(Item));
    size = count * elementBytes;
    bytes = allocate<char>(int64_t(size) + 1);
    *std::copy_n(next + sizeof(Item), size, bytes) = 0;
    next += sizeof(Item) + size;
  }
  ReadItem(const ReadItem &) = delete;
  ~ReadItem() { std::free(bytes); }

  char *bytes;
  size_t size;
};

/// The other exit handlers are skipped: libomptarget's would wait for the kernel, which never ends.
void exitAtOnce(int status, void *) {
  std::fflush(nullptr);
  _exit(status);
}

void stop(const ReadItem &item) {
  on_exit(exitAtOnce, nullptr);
  if (item.kind == Item::Stop)
    flang.stop(item.number, item.isErrorStop, item.isQuiet);
  else
    flang.stopWithText(item.bytes, item.size, item.isErrorStop, item.isQuiet);
}

void output(void *cookie, const ReadItem &item) {
  const struct {
    fortran::Descriptor descriptor;
    fortran::Dimension dimension;
  } array = {{.base = item.bytes, .elementBytes = item.elementBytes, .rank = 1, .type = item.type},
             {1, int64_t(item.count), int64_t(item.elementBytes)}};
  flang.output(cookie, array.descriptor);
}

void apply(void *cookie, const ReadItem &item) {
  if (item.kind == Item::Values)
    return output(cookie, item);
  const auto set = item.kind == Item::Advance   ? flang.setAdvance
                   : item.kind == Item::Decimal ? flang.setDecimal
                   : item.kind == Item::Delim   ? flang.setDelim
                   : item.kind == Item::Round   ? flang.setRound
                                                : flang.setSign;
  set(cookie, item.bytes, item.size);
}

/// Returns whether the statement was for standard output.
bool run(const char *next, const char *end) {
  const ReadItem first(next);
  if (first.kind == Item::Stop || first.kind == Item::StopWithText)
    stop(first);
  const ReadItem place(next);
  const int32_t unit = first.number, line = place.number;
  void *cookie =
      first.kind == Item::ListOutput ? flang.beginList(unit, place.bytes, line)
      : first.kind == Item::Flush
          ? flang.beginFlush(unit, place.bytes, line)
          : flang.beginFormatted(first.bytes, first.size, nullptr, unit, place.bytes, line);
  while (next != end)
    apply(cookie, ReadItem(next));
  flang.end(cookie);
  return unit == standardOutput;
}

} // namespace

struct Replayer::Pending {
  Pending(uint32_t number) : statement(number) {}

  uint32_t statement;
  Pending *next = nullptr;
  Array<char, 256> bytes;
};

Replayer::Pending *&Replayer::find(uint32_t statement) {
  Pending **link = &buckets[statement % bucketCount];
  while (*link && (*link)->statement != statement)
    link = &(*link)->next;
  if (!*link)
    *link = create<Pending>(statement);
  return *link;
}

void Replayer::take(const fortran::Packet::Contents &packet) {
  Pending *&pending = find(packet.statement);
  for (uint16_t i = 0; i < packet.size; ++i)
    pending->bytes.add(packet.bytes[i]);
  if (!packet.isLast)
    return;
  hasPrinted |= run(pending->bytes.begin(), pending->bytes.end());
  destroy(std::exchange(pending, pending->next));
}

void Replayer::flush() {
  if (std::exchange(hasPrinted, false))
    flang.end(flang.beginFlush(standardOutput, nullptr, 0));
}

} // namespace davit::maps
