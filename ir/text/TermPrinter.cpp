#include "ir/text/TermPrinter.h"

#include "ir/Limits.h"
#include "ir/Storage.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <charconv>

namespace davit::text {
namespace {

// A type whose text is longer gets an alias. Structs get one sooner, as they repeat their members.
constexpr size_t longestStruct = 40, longestType = 200;

/// An alias for `i64` would stand for every `i64`, so only these types are written by an alias.
bool isCompound(Type type) {
  return type.is(Type::Struct) || type.is(Type::Array) || type.is(Type::Function);
}

template <typename Float> std::string shortestDecimal(Float value) {
  char buffer[32];
  return {buffer, std::to_chars(buffer, std::end(buffer), value).ptr};
}

std::string decimal(const llvm::APFloat &value, FloatKind kind) {
  if (kind == FloatKind::Double)
    return shortestDecimal(value.convertToDouble());
  if (kind != FloatKind::X87 && kind != FloatKind::Quad)
    return shortestDecimal(value.convertToFloat());
  llvm::SmallString<48> text;
  value.toString(text);
  return text.str().lower();
}

void printFloat(std::string &out, Constant constant) {
  const llvm::APFloat value = constant.floating();
  if (value.isInfinity()) {
    out += value.isNegative() ? "-inf" : "inf";
  } else if (value.bitwiseIsEqual(llvm::APFloat::getQNaN(value.getSemantics()))) {
    out += "nan";
  } else if (value.isNaN()) {
    out += "bits(0x" + llvm::toString(constant.integer(), 16, /*Signed=*/false) + ")";
  } else {
    const std::string text = decimal(value, constant.type().floatKind());
    out += text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  }
}

} // namespace

void printString(std::string &out, llvm::StringRef text) {
  const bool isUnicode = llvm::json::isUTF8(text);
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\')
      out += {'\\', c};
    else if (c == '\n' || c == '\t')
      out += c == '\n' ? "\\n" : "\\t";
    else if (llvm::isPrint(c) || (isUnicode && !llvm::isASCII(c)))
      out += c;
    else
      out += {'\\', llvm::hexdigit(uint8_t(c) >> 4), llvm::hexdigit(c & 15)};
  }
  out += '"';
}

void printName(std::string &out, char sigil, llvm::StringRef name) {
  out += sigil;
  if (!name.empty() && llvm::all_of(name, isNameCharacter))
    out += name;
  else
    printString(out, name);
}

void printKey(std::string &out, llvm::StringRef key) {
  if (!key.empty() && llvm::isAlpha(key.front()) && llvm::all_of(key, isWordCharacter))
    out += key;
  else
    printString(out, key);
}

void printPath(std::string &out, Path path) {
  out += "[" + llvm::join(llvm::map_range(path.indices(), llvm::itostr), ", ") + "]";
}

LiteralShape shapeOf(Constant constant) {
  switch (constant.kind()) {
  case Constant::Integer:
    return {constant.type().bits() == 1 ? LiteralShape::Boolean : LiteralShape::Integer};
  case Constant::Float:
    return {LiteralShape::Float};
  case Constant::Zero:
    return {constant.type().is(Type::Pointer) ? LiteralShape::Null : LiteralShape::Other};
  case Constant::Address:
    return {LiteralShape::Address, constant.symbol()};
  case Constant::Bytes:
    return {LiteralShape::Bytes, {}, constant.bytes().size()};
  default:
    return {LiteralShape::Other};
  }
}

TermPrinter::TermPrinter(const Module &module) {
  for (auto [name, type] : module.typeAliases()) {
    reserved.insert(name.str());
    if (isCompound(type))
      wishes.try_emplace(type.word(), name);
  }
  for (auto [name, type] : module.typeAliases()) {
    const llvm::StringRef text = spell(type);
    if (type && wishes.lookup(type.word()) != name)
      define(name.str(), text);
  }
}

/// Defines an alias for `text`, named `wish` if that is valid and free, and returns its spelling.
std::string TermPrinter::define(llvm::StringRef wish, llvm::StringRef text) {
  std::string stem = wish.str();
  std::ranges::replace(stem, '.', '_');
  std::string name = stem;
  while (name.empty() || (name != wish && reserved.contains(name)) || !taken.insert(name).second)
    name = (stem.empty() ? "t" : stem + "_") + std::to_string(nextNumber++);
  std::string alias;
  printName(alias, '!', name);
  definitions += "type " + alias + " = " + text.str() + "\n";
  return alias;
}

llvm::StringRef TermPrinter::spell(Type type) {
  if (const llvm::StringRef known = spellings.lookup(type.word()); !known.empty())
    return known;
  if (depth > limits::typeDepth + 1) // a function type may hold the deepest type
    return tooDeep;
  const llvm::SaveAndRestore inside(depth, depth + 1);
  std::string text;
  detail::spellType(type, text, [&](Type part) { text += spell(part); });
  const Name wish = wishes.lookup(type.word());
  if (wish || (abbreviates && isCompound(type) &&
               text.size() > (type.is(Type::Struct) ? longestStruct : longestType)))
    text = define(wish.str(), text);
  return spellings[type.word()] = texts.emplace_back(std::move(text));
}

void TermPrinter::printLiteral(std::string &out, Constant constant) {
  if (depth > limits::typeDepth) {
    out += tooDeep;
    return;
  }
  const llvm::SaveAndRestore inside(depth, depth + 1);
  switch (constant.kind()) {
  case Constant::Integer:
    if (constant.type().bits() == 1)
      out += constant.integer().isOne() ? "true" : "false";
    else
      out += llvm::toString(constant.integer(), 10, /*Signed=*/true);
    return;
  case Constant::Float:
    return printFloat(out, constant);
  case Constant::Zero:
    out += constant.type().is(Type::Pointer) ? "null" : "zero";
    return;
  case Constant::Undef:
    out += "undef";
    return;
  case Constant::Poison:
    out += "poison";
    return;
  case Constant::Address:
    return printName(out, '@', constant.symbol().str());
  case Constant::Bytes:
    return printString(out, constant.bytes());
  case Constant::Aggregate:
    out += '[';
    for (uint64_t i = 0; i < constant.size(); ++i)
      printLiteral(out += i ? ", " : "", constant.element(i));
    out += ']';
    return;
  }
}

void TermPrinter::printAttributes(std::string &out, Attributes attributes) {
  out += '[';
  llvm::ListSeparator comma;
  for (const Attribute &attribute : attributes.list()) {
    printKey(out += llvm::StringRef(comma), attribute.name.str());
    if (!attribute.number && !attribute.type && !attribute.text)
      continue;
    out += '(';
    if (attribute.number)
      out += std::to_string(*attribute.number);
    else if (attribute.type)
      out += spell(attribute.type);
    else
      printString(out, attribute.text.str());
    out += ')';
  }
  out += ']';
}

} // namespace davit::text
