// Address ranges, allocation and a small vector. The map runtime must not make programs link the
// C++ library, so it cannot use the standard containers.

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <type_traits>

namespace davit::maps {

/// What to add to a host address to get the device's.
using Shift = intptr_t;

/// Unlike pointer arithmetic, this may go from one object to another, and start at null.
inline char *shifted(const char *address, Shift shift) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<char *>(reinterpret_cast<uintptr_t>(address) + shift);
}
inline Shift distance(const void *from, const void *to) {
  return Shift(reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from));
}

struct Range {
  char *begin = nullptr;
  int64_t size = 0;

  static Range between(char *first, const char *end) { return {first, distance(first, end)}; }
  bool operator==(const Range &) const = default;
  char *end() const { return shifted(begin, size); }
  bool contains(Range other) const { return begin <= other.begin && other.end() <= end(); }
  bool overlaps(Range other) const { return begin < other.end() && other.begin < end(); }
  Range intersection(Range other) const {
    return between(std::max(begin, other.begin), std::min(end(), other.end()));
  }
  Range hull(Range other) const {
    return between(std::min(begin, other.begin), std::max(end(), other.end()));
  }
};

/// Ends the program if an allocation has failed.
template <typename T> T *checked(T *memory, const char *side, int64_t bytes) {
  if (memory)
    return memory;
  std::fprintf(stderr, "davit: error: the %s has no %lld bytes left for mapped data\n", side,
               static_cast<long long>(bytes));
  std::abort();
}

template <typename T> T *allocate(int64_t count = 1) {
  const int64_t bytes = count * int64_t(sizeof(T));
  return static_cast<T *>(checked(std::malloc(bytes), "host", bytes));
}

template <typename T, typename... Arguments> T *create(Arguments... arguments) {
  return new (allocate<T>()) T{arguments...};
}

template <typename T> void destroy(T *object) {
  object->~T();
  std::free(object);
}

/// A growing array, whose first `Inline` items need no allocation.
template <typename T, int64_t Inline = 16> class Array {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  Array() = default;
  Array(const Array &) = delete;
  Array &operator=(const Array &) = delete;
  ~Array() { release(); }

  T *begin() const { return items; }
  T *end() const { return items + count; }
  int64_t size() const { return count; }
  T &operator[](int64_t index) const { return items[index]; }

  T &add(T item) {
    if (count == capacity)
      grow();
    return *new (items + count++) T(item);
  }
  /// Removes the item by moving the last one into its place.
  void remove(T *item) { *item = items[--count]; }

private:
  void grow() {
    T *larger = allocate<T>(capacity *= 2);
    std::copy(begin(), end(), larger);
    release();
    items = larger;
  }
  void release() {
    if (static_cast<void *>(items) != first)
      std::free(static_cast<void *>(items));
  }

  alignas(T) char first[sizeof(T[Inline])];
  T *items = reinterpret_cast<T *>(first);
  int64_t count = 0, capacity = Inline;
};

} // namespace davit::maps
