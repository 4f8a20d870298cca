// Readers for the few shapes that MLIR's attributes take.
#include "ir/import/Attr.h"

namespace davit::importer {

int64_t Attr::integer() const {
  if (!*this)
    return 0;
  StringRef rest = text;
  int64_t value = 0;
  if (rest.consumeInteger(rest.starts_with("0x") ? 0 : 10, value) ||
      !(rest.empty() || rest.ltrim().starts_with(':'))) {
    fail("expected an integer of at most 64 bits");
    return 0;
  }
  return value;
}

uint32_t Attr::natural(uint32_t maximum) const {
  const int64_t value = integer();
  if (value >= 0 && value <= maximum)
    return static_cast<uint32_t>(value);
  fail("expected an integer from 0 to " + Twine(maximum));
  return 0;
}

bool Attr::flag() const {
  if (!*this || text == "false")
    return false;
  if (!text.empty() && text != "true" && text != "unit")
    fail("expected 'true' or 'false'");
  return true;
}

std::string Attr::string() const {
  if (!*this)
    return {};
  Cursor cursor(*source, text);
  std::string value = cursor.string();
  cursor.expectEnd();
  return value;
}

std::string Attr::symbol() const {
  if (!*this)
    return {};
  Cursor cursor(*source, text);
  std::string name;
  for (bool more = true; more; more = cursor.consume("::")) {
    cursor.expect('@');
    name = cursor.peek() == '"' ? cursor.string() : cursor.word().str();
  }
  if (name.empty())
    fail("expected the name of a symbol");
  cursor.expectEnd();
  return name;
}

llvm::SmallVector<Attr, 4> Attr::elements() const {
  llvm::SmallVector<Attr, 4> elements;
  if (!*this)
    return elements;
  Cursor cursor(*source, text);
  const bool dense = cursor.consume("array<");
  if (dense) {
    cursor.word();
    cursor.consume(':');
  } else {
    cursor.expect('[');
  }
  for (bool first = true; cursor.nextItem(first, dense ? '>' : ']');)
    elements.emplace_back(*source, cursor.item());
  cursor.expectEnd();
  return elements;
}

llvm::SmallVector<int64_t> Attr::integers() const {
  return llvm::map_to_vector(elements(), [](Attr element) { return element.integer(); });
}

llvm::SmallVector<StringRef> Attr::keywords() const {
  llvm::SmallVector<StringRef> keywords;
  if (!*this)
    return keywords;
  Cursor cursor(*source, text);
  if (cursor.consume('#')) {
    const bool namesKind = cursor.word().contains('.');
    cursor.expect('<');
    if (!namesKind)
      cursor.word();
  }
  if (cursor.consume('{')) {
    cursor.word();
    cursor.expect('=');
  }
  cursor.consume('(');
  for (bool more = true; more; more = cursor.consume(',') || cursor.consume('|'))
    keywords.push_back(cursor.word());
  if (cursor.rest().find_first_not_of(")}> ") != StringRef::npos || keywords.back().empty())
    cursor.fail("expected a keyword");
  return keywords;
}

Dictionary Attr::fields() const {
  if (!*this)
    return {};
  Dictionary fields(*source);
  Cursor cursor(*source, text);
  const bool braces = cursor.consume('{');
  if (!braces) {
    if (cursor.consume('#'))
      cursor.word();
    cursor.expect('<');
  }
  fields.read(cursor, braces ? '}' : '>');
  cursor.expectEnd();
  return fields;
}

void Dictionary::read(Cursor &cursor, char closer) {
  for (bool first = true; cursor.nextItem(first, closer);) {
    // The keys of a data layout may be types.
    const char start = cursor.peek();
    const StringRef name = start == '"'   ? cursor.quoted()
                           : start == '!' ? cursor.type()
                                          : cursor.word();
    if (name.empty())
      cursor.fail("expected the name of an attribute");
    list.push_back({name, cursor.consume('=') ? cursor.item() : name.take_back(0)});
  }
}

Attr Dictionary::take(StringRef name) {
  auto *entry = llvm::find_if(list, [&](const Entry &entry) { return entry.name == name; });
  if (entry == list.end())
    return {};
  entry->taken = true;
  return {*source, entry->value};
}

Attr Dictionary::peek(StringRef name) const {
  const auto *entry = llvm::find_if(list, [&](const Entry &entry) { return entry.name == name; });
  return entry == list.end() ? Attr() : Attr(*source, entry->value);
}

void Dictionary::ignore(llvm::ArrayRef<StringRef> names) {
  for (Entry &entry : list)
    entry.taken = entry.taken || llvm::is_contained(names, entry.name);
}

void Dictionary::rejectRest(StringRef what, StringRef owner) const {
  const auto *rest = llvm::find_if(list, [](const Entry &entry) { return !entry.taken; });
  if (rest == list.end())
    return;
  const bool repeated =
      std::any_of(list.begin(), rest, [&](const Entry &entry) { return entry.name == rest->name; });
  source->fail(rest->name, (repeated ? "repeated " : "unsupported ") + what + " '" +
                               excerpt(rest->name) + "' on '" + owner + "'");
}

} // namespace davit::importer
