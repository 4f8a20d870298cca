// The device's end of the channel that runtime-shims/FortranOutput.h describes.

#pragma once

#include "runtime-shims/FortranProvisions.h"
#include "runtime-shims/gpu/fortran/Arrays.h"

namespace davit::fortran {

/// What flang calls a cookie. It points to nothing: its value is the statement's number.
struct Statement;

Statement *beginStatement(Channel &channel);

/// Sends a part of a statement. No state outlives it, so a statement needs no memory of its own.
class Sender {
public:
  explicit Sender(Statement *statement, Channel &channel = *__davit_output_channel())
      : channel(channel) {
    next.statement = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(statement));
  }
  Sender(const Sender &) = delete;
  ~Sender() { flush(); }

  /// The item's bytes must follow.
  void add(const Item &item) { add(&item, sizeof(item)); }
  void add(const void *bytes, size_t size);
  void add(const Item &item, const void *bytes) {
    add(item);
    add(bytes, item.count * item.elementBytes);
  }
  /// The host runs the statement once it has this part.
  void endStatement() { next.isLast = true; }

private:
  void flush();

  Channel &channel;
  alignas(uint64_t) Packet::Contents next = {};
};

} // namespace davit::fortran
