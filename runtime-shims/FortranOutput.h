// How a kernel's output and `stop` statements reach the host, which runs them with flang's runtime.
//
// A statement is a series of `Item`s, each followed by its bytes. The device cuts these into
// packets, which travel through a ring in pinned host memory. So the host can read them while the
// kernel runs, without a call of the driver. A GPU's atomics are not atomic with the CPU's, so each
// word of the ring has one writer at a time, and the counters that threads compete for are in
// device memory.

#pragma once

#include "runtime-shims/FortranDescriptor.h"

namespace davit::fortran {

struct Item {
  enum Kind : uint8_t {
    // A statement starts with one of these. `number` is the unit, or the code of a `stop`.
    ListOutput,
    FormattedOutput, ///< The bytes are the format.
    Flush,
    Stop,
    StopWithText,
    /// The second item of any but a `stop`: the bytes are the file's name, and `number` the line.
    Place,
    // The specifiers. The bytes are the value.
    Advance,
    Decimal,
    Delim,
    Round,
    Sign,
    /// An array of one intrinsic type.
    Values,
  };

  Kind kind;
  TypeCode type = TypeCode::None;
  bool isErrorStop = false, isQuiet = false;
  int32_t number = 0;
  uint64_t count = 0, elementBytes = 1;
};

struct Packet {
  struct Contents {
    /// Packets of several statements interleave.
    uint32_t statement;
    uint16_t size;
    uint16_t isLast;
    char bytes[48];
  };

  /// The packet's ticket plus one. The device writes this last.
  uint64_t stamp;
  Contents contents;
};
static_assert(sizeof(Packet) == 64);

/// In pinned host memory. The packet with the ticket `t` has the place `t % size`.
struct Ring {
  static constexpr uint64_t size = 4096;

  Packet packets[size];
  /// How many packets the host has read, and how many of those it has written out.
  uint64_t consumed, shown;
};

/// In device memory.
struct Channel {
  Ring *ring;
  uint64_t nextTicket;
  /// A recent value of the ring's `consumed`, which is slow to read.
  uint64_t consumed;
  uint32_t nextStatement;
};

/// The functions of flang's runtime that the host needs. The device link step fills this table only
/// for a program whose kernels print or stop, so no other program depends on that runtime.
#define DAVIT_FORTRAN_FUNCTIONS(FUNCTION)                                                          \
  FUNCTION(beginList, "_FortranAioBeginExternalListOutput", void *, int32_t, const char *,         \
           int32_t)                                                                                \
  FUNCTION(beginFormatted, "_FortranAioBeginExternalFormattedOutput", void *, const char *,        \
           size_t, const Descriptor *, int32_t, const char *, int32_t)                             \
  FUNCTION(beginFlush, "_FortranAioBeginFlush", void *, int32_t, const char *, int32_t)            \
  FUNCTION(setAdvance, "_FortranAioSetAdvance", bool, void *, const char *, size_t)                \
  FUNCTION(setDecimal, "_FortranAioSetDecimal", bool, void *, const char *, size_t)                \
  FUNCTION(setDelim, "_FortranAioSetDelim", bool, void *, const char *, size_t)                    \
  FUNCTION(setRound, "_FortranAioSetRound", bool, void *, const char *, size_t)                    \
  FUNCTION(setSign, "_FortranAioSetSign", bool, void *, const char *, size_t)                      \
  FUNCTION(output, "_FortranAioOutputDescriptor", bool, void *, const Descriptor &)                \
  FUNCTION(end, "_FortranAioEndIoStatement", int32_t, void *)                                      \
  FUNCTION(stop, "_FortranAStopStatement", void, int32_t, bool, bool)                              \
  FUNCTION(stopWithText, "_FortranAStopStatementText", void, const char *, size_t, bool, bool)

struct HostFunctions {
#define DAVIT_MEMBER(member, name, Result, ...) Result (*member)(__VA_ARGS__);
  DAVIT_FORTRAN_FUNCTIONS(DAVIT_MEMBER)
#undef DAVIT_MEMBER
};

} // namespace davit::fortran
