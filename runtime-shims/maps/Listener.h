// The host's end of the channel that runtime-shims/FortranOutput.h describes. One thread reads the
// rings of all devices for as long as any kernel that may print or stop is running.

#pragma once

#include "runtime-shims/FortranOutput.h"

namespace davit::maps {

/// A ring, and what has been read from it.
class Inbox;

/// Starts to read a ring whose memory is new.
Inbox &openInbox(fortran::Ring &ring);
/// Stops reading all rings. No launch may be in progress.
void closeInboxes();

/// Lives for the time of one launch.
class Listening {
public:
  Listening(Inbox &inbox, bool prints);
  Listening(const Listening &) = delete;
  /// Runs what the kernel has left in the ring, so that the host's own output comes after it.
  ~Listening();

private:
  Inbox &inbox;
  bool prints;
};

} // namespace davit::maps
