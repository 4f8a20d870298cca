#include "runtime-shims/maps/Constants.h"

#include <link.h>
#include <pthread.h>

#include <iterator>

namespace davit::maps {
namespace {

/// The read-only segments of the executable and of this library; 16 is enough with any linker.
Range readOnly[16];
int readOnlyCount = 0;

/// Skips other shared libraries: one may be unloaded, and its addresses reused for variables.
int noteSegments(dl_phdr_info *object, size_t, void *visited) {
  const auto rangeOf = [&](const ElfW(Phdr) & segment) {
    return Range{shifted(nullptr, Shift(object->dlpi_addr + segment.p_vaddr)),
                 int64_t(segment.p_memsz)};
  };
  const auto *begin = object->dlpi_phdr, *end = begin + object->dlpi_phnum;
  const bool isProgram = (*static_cast<int *>(visited))++ == 0;
  const bool isOwn = std::any_of(begin, end, [&](const auto &segment) {
    return rangeOf(segment).contains({reinterpret_cast<char *>(readOnly), 1});
  });
  for (const auto *segment = begin; segment != end && (isProgram || isOwn); ++segment) {
    const bool isWritable = segment->p_type != PT_LOAD || (segment->p_flags & PF_W) != 0;
    if ((!isWritable || segment->p_type == PT_GNU_RELRO) && readOnlyCount < std::ssize(readOnly))
      readOnly[readOnlyCount++] = rangeOf(*segment);
  }
  return 0;
}

} // namespace

bool isConstant(Range bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    int visited = 0;
    dl_iterate_phdr(noteSegments, &visited);
  });
  return std::any_of(readOnly, readOnly + readOnlyCount,
                     [&](Range segment) { return segment.contains(bytes); });
}

} // namespace davit::maps
