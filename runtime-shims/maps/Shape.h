// The bytes of an array section, as contiguous runs at regular distances.

#pragma once

#include "runtime-shims/maps/Memory.h"

namespace davit::maps {

struct Dimension {
  int64_t count, stride;
  bool operator==(const Dimension &) const = default;
};

/// Copies of a shape share the `dimensions` array. The caller of `of` or `clone` must `release` it.
struct Shape {
  /// From the first byte to the last.
  Range range;
  int64_t runSize = range.size;
  /// Sorted by rising stride. Each has a count of at least 2; the first stride exceeds `runSize`.
  Dimension *dimensions = nullptr;
  int64_t rank = 0;

  /// The shape of elements in `range`, given in any order of dimensions and with any strides.
  static Shape of(Range range, int64_t elementSize, const Dimension *given, int64_t rank);
  Shape clone() const;
  void release() const { std::free(dimensions); }

  bool hasGaps() const { return rank > 0; }
  int64_t runCount() const;
  /// Drops the innermost dimensions. The result's runs are empty, and mark where each part starts.
  Shape outer(int64_t dropped) const { return {range, 0, dimensions + dropped, rank - dropped}; }
  /// Whether the bytes lie within one run.
  bool contains(Range bytes) const;
  bool contains(const Shape &other) const;

  /// Calls `visit` with the range of each run, the first dimension varying fastest.
  template <typename Visit> void forEachRun(const Visit &visit) const {
    visitRuns(range.begin, rank, visit);
  }

  /// Splits the outermost dimension into slices of about `limit` bytes, not counting gaps, and
  /// calls `visit` with each. No slice is larger than the first. A slice's `range` is not trimmed:
  /// it ends where this shape's does.
  template <typename Visit> void forEachSlice(int64_t limit, const Visit &visit) const {
    const int64_t size = runSize * runCount();
    if (!hasGaps() || size <= limit)
      return visit(*this);
    const auto [count, stride] = dimensions[rank - 1];
    const int64_t step = std::max<int64_t>(limit / (size / count), 1);
    Shape slice = clone();
    for (int64_t first = 0; first < count; first += step) {
      slice.range = Range::between(shifted(range.begin, first * stride), range.end());
      slice.dimensions[rank - 1].count = std::min(step, count - first);
      visit(slice);
    }
    slice.release();
  }

private:
  template <typename Visit> void visitRuns(char *at, int64_t depth, const Visit &visit) const {
    if (depth == 0)
      return visit(Range{at, runSize});
    const auto [count, stride] = dimensions[depth - 1];
    for (int64_t i = 0; i < count; ++i, at = shifted(at, stride))
      depth == 1 ? visit(Range{at, runSize}) : visitRuns(at, depth - 1, visit);
  }
};

} // namespace davit::maps
