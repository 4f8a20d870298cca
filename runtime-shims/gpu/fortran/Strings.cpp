// Comparison of strings, and the intrinsics on them that flang does not compile inline.

#include "runtime-shims/gpu/fortran/Arrays.h"

namespace davit::fortran {
namespace {

/// A string of characters of any kind.
struct Text {
  const char *bytes;
  size_t length;
  int kind;

  static Text at(const Descriptor &strings, size_t index) {
    const int kind = strings.characterBytes();
    return {element(strings, index), strings.elementBytes / kind, kind};
  }

  /// Beyond its end a string has blanks.
  uint32_t operator[](size_t index) const {
    if (index >= length)
      return ' ';
    uint32_t code = 0;
    for (int i = kind; i-- > 0;)
      code = code << 8 | static_cast<unsigned char>(bytes[index * kind + i]);
    return code;
  }
};

/// The 1-based position of the first or last index below `count` that matches; 0 if none does.
template <class Test> size_t findPosition(size_t count, bool fromBack, Test matches) {
  for (size_t i = 0; i < count; ++i)
    if (size_t at = fromBack ? count - 1 - i : i; matches(at))
      return at + 1;
  return 0;
}

size_t findPart(Text text, Text part, bool fromBack) {
  const size_t starts = part.length > text.length ? 0 : text.length - part.length + 1;
  return findPosition(starts, fromBack, [&](size_t at) {
    return !findPosition(part.length, false, [&](size_t i) { return text[at + i] != part[i]; });
  });
}

/// Finds a character that is in the set, or one that is not.
size_t findMember(Text text, Text set, bool isMember, bool fromBack) {
  return findPosition(text.length, fromBack, [&](size_t at) {
    return isMember ==
           !!findPosition(set.length, false, [&](size_t i) { return set[i] == text[at]; });
  });
}

/// The number of bytes that blanks take at one end.
size_t blankBytes(Text text, bool atBack) {
  const size_t position =
      findPosition(text.length, atBack, [&](size_t i) { return text[i] != ' '; });
  return text.kind * (position == 0 ? text.length : atBack ? text.length - position : position - 1);
}

void allocateString(Descriptor &result, size_t bytes) {
  result.elementBytes = bytes;
  allocateElements(result);
}

/// flang applies these to one element at a time.
void adjust(Descriptor &result, const Descriptor &string, bool toRight) {
  const Text text = Text::at(string, 0);
  const size_t bytes = string.elementBytes, blanks = blankBytes(text, toRight);
  allocateString(result, bytes);
  fillWithBlanks(result.base, 0, bytes, text.kind);
  copyBytes(result.base + (toRight ? blanks : 0), text.bytes + (toRight ? 0 : blanks),
            bytes - blanks);
}

} // namespace

int compareStrings(const char *a, size_t aLength, const char *b, size_t bLength, int kind) {
  const Text left{a, aLength, kind}, right{b, bLength, kind};
  for (size_t i = 0; i < aLength || i < bLength; ++i)
    if (left[i] != right[i])
      return left[i] < right[i] ? -1 : 1;
  return 0;
}

extern "C" {

#define DAVIT_STRINGS_OF_KIND(kind)                                                                \
  int32_t _FortranACharacterCompareScalar##kind(const char *a, const char *b, size_t aLength,      \
                                                size_t bLength) {                                  \
    return compareStrings(a, aLength, b, bLength, kind);                                           \
  }                                                                                                \
  size_t _FortranAIndex##kind(const char *text, size_t length, const char *part,                   \
                              size_t partLength, bool back) {                                      \
    return findPart({text, length, kind}, {part, partLength, kind}, back);                         \
  }                                                                                                \
  size_t _FortranAScan##kind(const char *text, size_t length, const char *set, size_t setLength,   \
                             bool back) {                                                          \
    return findMember({text, length, kind}, {set, setLength, kind}, true, back);                   \
  }                                                                                                \
  size_t _FortranAVerify##kind(const char *text, size_t length, const char *set, size_t setLength, \
                               bool back) {                                                        \
    return findMember({text, length, kind}, {set, setLength, kind}, false, back);                  \
  }
DAVIT_STRINGS_OF_KIND(1)
DAVIT_STRINGS_OF_KIND(2)
DAVIT_STRINGS_OF_KIND(4)

void _FortranATrim(Descriptor &result, const Descriptor &string, const char *, int32_t) {
  allocateString(result, string.elementBytes - blankBytes(Text::at(string, 0), true));
  copyBytes(result.base, string.base, result.elementBytes);
}

void _FortranAAdjustl(Descriptor &result, const Descriptor &string, const char *, int32_t) {
  adjust(result, string, false);
}

void _FortranAAdjustr(Descriptor &result, const Descriptor &string, const char *, int32_t) {
  adjust(result, string, true);
}

void _FortranARepeat(Descriptor &result, const Descriptor &string, int64_t copies, const char *,
                     int32_t) {
  if (copies < 0)
    hardware::fail("'repeat' is asked for a negative number of copies");
  allocateString(result, copies * string.elementBytes);
  for (size_t at = 0; at < result.elementBytes; at += string.elementBytes)
    copyBytes(result.base + at, string.base, string.elementBytes);
}

} // extern "C"
} // namespace davit::fortran
