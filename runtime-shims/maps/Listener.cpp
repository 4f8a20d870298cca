#include "runtime-shims/maps/Listener.h"

#include "runtime-shims/maps/Lock.h"
#include "runtime-shims/maps/Memory.h"
#include "runtime-shims/maps/Replay.h"

#include <atomic>
#include <pthread.h>
#include <unistd.h>
#include <utility>

namespace davit::maps {

using fortran::Ring;

class Inbox {
public:
  Inbox(Ring *own, Inbox *other) : next(other), ring(*own) { std::memset(own, 0, sizeof(Ring)); }

  /// Runs what has arrived, up to one ring's worth. False if that is nothing.
  bool poll() {
    const Lock lock(mutex);
    const uint64_t first = ring.consumed;
    while (ring.consumed < first + Ring::size && hasArrived(ring.consumed))
      takePacket();
    // So that output shows while a kernel runs, and is not lost if it then crashes.
    replayer.flush();
    __atomic_store_n(&ring.shown, ring.consumed, __ATOMIC_RELEASE);
    return ring.consumed != first;
  }

  /// Runs all that a finished kernel has sent. That may lie behind a packet which another kernel
  /// is still writing.
  void drain() {
    const Lock lock(mutex);
    uint64_t end = ring.consumed + Ring::size;
    while (end > ring.consumed && !hasArrived(end - 1))
      --end;
    while (ring.consumed < end) {
      if (hasArrived(ring.consumed))
        takePacket();
      else
        sched_yield();
    }
  }

  void forgetLock() { mutex = PTHREAD_MUTEX_INITIALIZER; }

  Inbox *const next;

private:
  bool hasArrived(uint64_t ticket) const {
    const uint64_t &stamp = ring.packets[ticket % Ring::size].stamp;
    return __atomic_load_n(&stamp, __ATOMIC_ACQUIRE) == ticket + 1;
  }

  void takePacket() {
    replayer.take(ring.packets[ring.consumed % Ring::size].contents);
    __atomic_store_n(&ring.consumed, ring.consumed + 1, __ATOMIC_RELEASE);
  }

  Ring &ring;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  Replayer replayer;
};

namespace {

constexpr useconds_t pollMicroseconds = 200;
/// The thread goes on polling for this long, so that a series of launches need not wake it.
constexpr int pollsWithoutKernel = 50;

/// Its lock is never held during output: a launch may come from inside a host's `print`.
class Listener {
public:
  Inbox &add(Ring &ring) {
    forgetParent();
    const Lock lock(mutex);
    return *(inboxes = create<Inbox>(&ring, inboxes.load()));
  }

  void beginLaunch() {
    forgetParent();
    const Lock lock(mutex);
    ++launches;
    if (process == 0)
      start();
    pthread_cond_signal(&changes);
  }

  void endLaunch() {
    const Lock lock(mutex);
    --launches;
  }

  /// Waits for the running kernels, and ends the thread. A later launch starts a new one.
  void close() {
    pthread_t closing = {};
    forgetParent();
    {
      const Lock lock(mutex);
      if (process == 0)
        return;
      isClosing = true;
      closing = thread;
      pthread_cond_signal(&changes);
    }
    pthread_join(closing, nullptr);
  }

  void removeAll() {
    close();
    for (Inbox *inbox = inboxes.exchange(nullptr); inbox;)
      destroy(std::exchange(inbox, inbox->next));
  }

private:
  void start();

  /// The child of a `fork` inherits the locks that the thread held, but not the thread.
  void forgetParent() {
    if (const pid_t owner = process; owner == 0 || owner == getpid())
      return;
    mutex = PTHREAD_MUTEX_INITIALIZER;
    changes = PTHREAD_COND_INITIALIZER;
    for (Inbox *inbox = inboxes; inbox; inbox = inbox->next)
      inbox->forgetLock();
    launches = 0;
    process = 0;
  }

  static void *listen(void *self) {
    Listener &listener = *static_cast<Listener *>(self);
    for (int quietPolls = 0; listener.awaitLaunch(quietPolls);) {
      bool isBusy = false;
      for (Inbox *inbox = listener.inboxes; inbox; inbox = inbox->next)
        isBusy |= inbox->poll();
      if (!isBusy)
        usleep(pollMicroseconds);
    }
    return nullptr;
  }

  /// False if the thread is to end.
  bool awaitLaunch(int &quietPolls) {
    const Lock lock(mutex);
    quietPolls = launches > 0 ? 0 : quietPolls + 1;
    while (launches == 0 && !isClosing && quietPolls > pollsWithoutKernel)
      pthread_cond_wait(&changes, &mutex);
    if (launches > 0 || !isClosing)
      return true;
    process = 0;
    return false;
  }

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changes = PTHREAD_COND_INITIALIZER;
  std::atomic<Inbox *> inboxes = nullptr;
  int launches = 0;
  /// The process in which the thread runs, or 0.
  std::atomic<pid_t> process = 0;
  pthread_t thread = {};
  bool isClosing = false;
};

constinit Listener listener;

void Listener::start() {
  process = getpid();
  isClosing = false;
  if (pthread_create(&thread, nullptr, listen, this) != 0) {
    std::fputs("davit: error: cannot start a thread for the output of kernels\n", stderr);
    std::abort();
  }
  std::atexit([] { listener.close(); });
}

} // namespace

Inbox &openInbox(Ring &ring) { return listener.add(ring); }
void closeInboxes() { listener.removeAll(); }

Listening::Listening(Inbox &ofDevice, bool mayPrint) : inbox(ofDevice), prints(mayPrint) {
  listener.beginLaunch();
}

Listening::~Listening() {
  if (prints)
    inbox.drain();
  listener.endLaunch();
}

} // namespace davit::maps
