// Temporaries that grow: array constructors whose size is not known in advance, and the lists in
// which `forall` and `where` save values and addresses before they assign any.

#include "runtime-shims/gpu/fortran/Records.h"

namespace davit::fortran {
namespace {

/// Moves the used bytes of a block into a larger one.
template <class T> void enlarge(T *&block, size_t usedBytes, size_t bytes) {
  T *larger = allocate<T>(bytes);
  copyBytes(larger, block, usedBytes);
  release(block);
  block = larger;
}

/// Lives in 80 bytes that the compiled code provides.
struct Constructor {
  /// Makes room for more elements, and returns the first one's address.
  char *extend(size_t added) {
    Descriptor &vector = *result;
    const size_t first = count, step = vector.elementBytes;
    count += added;
    if (!vector.base || count > capacity) {
      // Before the first allocation, the extent is the final size if flang knows that.
      const size_t wanted = vector.base ? 2 * capacity : vector.size();
      capacity = count > wanted ? count : wanted;
      enlarge(vector.base, first * step, capacity * step);
    }
    if (count > vector.size())
      setBounds(vector[0], 1, static_cast<int64_t>(count));
    layOut(vector);
    return vector.base + first * step;
  }

  Descriptor *result;
  size_t count, capacity;
  /// The length of the strings is that of the first one.
  bool takesLength;
};

struct List {
  void add(Descriptor *item) {
    if (count == capacity)
      enlarge(items, count * sizeof(*items), (capacity = 2 * capacity + 8) * sizeof(*items));
    items[count++] = item;
  }

  template <class Free> void destroy(Free free) {
    for (size_t i = 0; i < count; ++i)
      free(items[i]);
    release(items);
    release(this);
  }

  Descriptor **items;
  size_t count, capacity;
};

List *createList() { return &(*allocate<List>() = {}); }

} // namespace

extern "C" {

void _FortranAInitArrayConstructorVector(Constructor &constructor, Descriptor &result,
                                         bool takesLength, const char *, int32_t) {
  constructor = {&result, 0, result.base ? result.size() : 0, takesLength};
}

void _FortranAPushArrayConstructorValue(Constructor &constructor, const Descriptor &values) {
  Descriptor &result = *constructor.result;
  if (constructor.takesLength && !result.base && result.characterBytes())
    result.elementBytes = values.elementBytes;
  const size_t count = values.size();
  char *to = constructor.extend(count);
  const Copier copy(result, values);
  for (size_t i = 0; i < count; ++i, to += result.elementBytes)
    copy(to, element(values, i));
}

void _FortranAPushArrayConstructorSimpleScalar(Constructor &constructor, const char *value) {
  copyBytes(constructor.extend(1), value, constructor.result->elementBytes);
}

List *_FortranACreateValueStack(const char *, int32_t) { return createList(); }
void _FortranAPushValue(List &list, const Descriptor &value) { list.add(duplicate(value)); }
void _FortranAValueAt(const List &list, uint64_t index, Descriptor &result) {
  copyDescriptor(result, *list.items[index]);
}
void _FortranADestroyValueStack(List &list) { list.destroy(discard); }

List *_FortranACreateDescriptorStack(const char *, int32_t) { return createList(); }
void _FortranAPushDescriptor(List &list, const Descriptor &variable) {
  list.add(duplicateDescriptor(variable));
}
void _FortranADescriptorAt(const List &list, uint64_t index, Descriptor &result) {
  copyDescriptor(result, *list.items[index]);
}
void _FortranADestroyDescriptorStack(List &list) { list.destroy(release); }

} // extern "C"
} // namespace davit::fortran
