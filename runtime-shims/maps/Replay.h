// Puts a kernel's Fortran statements together from their packets, and runs them on the host.

#pragma once

#include "runtime-shims/FortranOutput.h"

namespace davit::maps {

class Replayer {
public:
  /// Runs the packet's statement if it is now whole. A `stop` ends the process.
  void take(const fortran::Packet::Contents &packet);
  /// Has flang's runtime write out the standard output that it holds back, if a kernel added to it.
  void flush();

private:
  struct Pending;
  Pending *&find(uint32_t statement);

  /// A hash table. Each of a GPU's threads may be within a statement.
  static constexpr uint32_t bucketCount = 1 << 14;
  Pending *buckets[bucketCount] = {};
  bool hasPrinted = false;
};

} // namespace davit::maps
