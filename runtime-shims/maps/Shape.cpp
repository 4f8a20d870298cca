#include "runtime-shims/maps/Shape.h"

namespace davit::maps {

Shape Shape::of(Range range, int64_t elementSize, const Dimension *given, int64_t rank) {
  if (range.size == 0)
    return {range};
  Array<Dimension> sorted;
  for (int64_t i = 0; i < rank; ++i) {
    if (given[i].count < 2)
      continue;
    Dimension *added = &sorted.add({given[i].count, std::abs(given[i].stride)});
    for (; added != sorted.begin() && added[-1].stride > added->stride; --added)
      std::swap(added[-1], *added);
  }

  // Merge the innermost dimensions into the run for as long as they leave no gap.
  Shape shape{range, elementSize, sorted.begin(), sorted.size()};
  for (; shape.rank > 0 && shape.dimensions->stride <= shape.runSize; ++shape.dimensions) {
    shape.runSize += (shape.dimensions->count - 1) * shape.dimensions->stride;
    --shape.rank;
  }
  return shape.clone();
}

Shape Shape::clone() const {
  Shape copy{range, runSize, hasGaps() ? allocate<Dimension>(rank) : nullptr, rank};
  std::copy_n(dimensions, rank, copy.dimensions);
  return copy;
}

int64_t Shape::runCount() const {
  int64_t count = 1;
  for (int64_t i = 0; i < rank; ++i)
    count *= dimensions[i].count;
  return count;
}

bool Shape::contains(Range bytes) const {
  if (!range.contains(bytes))
    return false;
  int64_t offset = distance(range.begin, bytes.begin);
  for (int64_t i = rank - 1; i >= 0; --i) {
    const auto [count, stride] = dimensions[i];
    offset -= std::min(offset / stride, count - 1) * stride;
  }
  return offset + bytes.size <= runSize;
}

bool Shape::contains(const Shape &other) const {
  if (!range.contains(other.range) || !contains(Range{other.range.begin, other.runSize}))
    return false;
  if (range.begin == other.range.begin && rank == other.rank &&
      std::equal(dimensions, dimensions + rank, other.dimensions))
    return true;
  bool all = true;
  other.forEachRun([&](Range run) { all = all && contains(run); });
  return all;
}

} // namespace davit::maps
