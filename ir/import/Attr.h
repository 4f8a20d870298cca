// MLIR attributes, read on demand from their spelling.
#pragma once

#include "ir/import/Source.h"

namespace davit::importer {

class Dictionary;

/// The spelling of one attribute, with its alias resolved. A missing attribute is false, and each
/// reader gives its default for it: zero, false or empty. A malformed one fails the source.
class Attr {
public:
  Attr() = default;
  Attr(Source &source, StringRef spelling) : source(&source), text(source.resolve(spelling)) {}

  explicit operator bool() const { return source != nullptr; }
  StringRef spelling() const { return text; }
  void fail(const Twine &message) const { source->fail(text, message); }
  void failUnsupported() const { fail("unsupported value '" + excerpt(text) + "'"); }

  /// `12` or `12 : i32`.
  int64_t integer() const;
  /// The same, for one that must lie between zero and `maximum`.
  uint32_t natural(uint32_t maximum = UINT32_MAX) const;
  /// `true`, `false`, or a unit attribute, which is true.
  bool flag() const;
  std::string string() const;
  /// The last name in `@name` or `@outer::@name`.
  std::string symbol() const;
  /// The elements of `[a, b]` or `array<i32: a, b>`.
  llvm::SmallVector<Attr, 4> elements() const;
  llvm::SmallVector<int64_t> integers() const;
  /// The cases that an enumeration or flag set names, in any of its spellings: `#llvm.x<a, b>`,
  /// `#omp<kind a|b>`, `#omp<kind(a)>`, `#omp<kind{type = a}>` or `(a)`.
  llvm::SmallVector<StringRef> keywords() const;
  /// The entries of `{a = 1, b}` or `#dialect.name<a = 1, b = 2>`.
  Dictionary fields() const;

private:
  Source *source = nullptr;
  StringRef text;
};

/// Named attributes. It records which ones were read, so that the others can be reported.
class Dictionary {
public:
  struct Entry {
    StringRef name;
    /// Empty for a unit attribute.
    StringRef value;
    bool taken = false;
  };

  Dictionary() = default;
  explicit Dictionary(Source &source) : source(&source) {}

  /// Adds the entries up to `closer`; the opening bracket has been read.
  void read(Cursor &cursor, char closer);
  void clear() { list.clear(); }
  llvm::MutableArrayRef<Entry> entries() { return list; }

  Attr take(StringRef name);
  /// Reads an attribute and leaves it to be taken later.
  Attr peek(StringRef name) const;
  /// Takes attributes that do not affect meaning.
  void ignore(llvm::ArrayRef<StringRef> names);
  /// Fails at the first entry that was not taken: "unsupported <what> 'name' on '<owner>'".
  void rejectRest(StringRef what, StringRef owner) const;

private:
  Source *source = nullptr;
  llvm::SmallVector<Entry, 8> list;
};

} // namespace davit::importer
