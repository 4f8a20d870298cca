// Holds a mutex for the rest of a scope.

#pragma once

#include <pthread.h>

namespace davit::maps {

class Lock {
public:
  explicit Lock(pthread_mutex_t &locked) : mutex(locked) { pthread_mutex_lock(&mutex); }
  Lock(const Lock &) = delete;
  ~Lock() { pthread_mutex_unlock(&mutex); }

private:
  pthread_mutex_t &mutex;
};

} // namespace davit::maps
