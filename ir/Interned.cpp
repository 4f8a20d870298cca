// Names, types, constants and attribute sets: how each is laid out in a node, made and read.

#include "ir/FloatNames.h"
#include "ir/Storage.h"
#include "ir/TypeRules.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

namespace davit {

using detail::Node;
using detail::Word;

namespace {

// The low byte of a node's tag is its kind within the family.
enum Family : uint16_t {
  Text = 0x100,
  Indices = 0x200,
  Types = 0x300,
  Values = 0x400,
  Set = 0x500
};
constexpr uint32_t familyMask = 0xFF00;
constexpr uint32_t tagOf(Type::Kind kind) { return uint32_t(Types) | kind; }
constexpr uint32_t tagOf(Constant::Kind kind) { return uint32_t(Values) | kind; }

constexpr size_t wordsPerAttribute = 5;

Word firstWord(const Node *node) { return node ? node->words[0] : 0; }

/// The node at that address if this module owns it, or else null. The caller holds the mutex.
const Node *ownNode(detail::ModuleStorage &storage, Word word) {
  const auto *node = reinterpret_cast<const Node *>(word);
  return storage.arena.identifyObject(node) ? node : nullptr;
}

/// Whether word number `index` of a node with that tag points to another node.
bool isReference(uint32_t tag, size_t index) {
  if (tag == Set)
    return index % wordsPerAttribute != 1 && index % wordsPerAttribute != 2;
  if (tag == tagOf(Constant::Integer) || tag == tagOf(Constant::Float))
    return index == 0;
  return (tag & familyMask) == Values || ((tag & familyMask) == Types && index != 0);
}

bool refersToOwnNodes(detail::ModuleStorage &storage, const Node &node) {
  for (auto [index, word] : llvm::enumerate(node.words))
    if (word != 0 && isReference(node.tag, index) && !ownNode(storage, word))
      return false;
  return true;
}

template <typename T>
T intern(const Module &module, uint32_t tag, llvm::ArrayRef<Word> words,
         llvm::StringRef text = {}) {
  const Node key{tag, uint32_t(llvm::hash_combine(tag, words, text)), words, text};
  detail::ModuleStorage &storage = module.storage();
  const std::scoped_lock lock(storage.mutex);
  auto found = storage.nodes.find(&key);
  if (found == storage.nodes.end()) {
    if (!refersToOwnNodes(storage, key)) {
      storage.misuse.error({}, "a type, constant or attribute was made of another module's");
      return {};
    }
    const Node kept{tag, key.hash, words.copy(storage.arena), text.copy(storage.arena)};
    found = storage.nodes.insert(new (storage.arena) Node(kept)).first;
  }
  return T::fromWord(reinterpret_cast<uintptr_t>(*found));
}

template <typename T>
llvm::SmallVector<Word> concat(std::initializer_list<Word> head, llvm::ArrayRef<T> tail) {
  llvm::SmallVector<Word> words(head);
  for (const T item : tail)
    words.push_back(item.word());
  return words;
}

Constant internBits(const Module &module, Constant::Kind kind, Type type, const llvm::APInt &bits) {
  llvm::SmallVector<Word> words{type.word()};
  words.append(bits.getRawData(), bits.getRawData() + bits.getNumWords());
  return intern<Constant>(module, tagOf(kind), words);
}

constexpr llvm::APFloat::Semantics floatFormats[] = {
    llvm::APFloat::S_IEEEhalf,          llvm::APFloat::S_BFloat,
    llvm::APFloat::S_IEEEsingle,        llvm::APFloat::S_IEEEdouble,
    llvm::APFloat::S_x87DoubleExtended, llvm::APFloat::S_IEEEquad};

} // namespace

void detail::spellType(Type type, std::string &out, llvm::function_ref<void(Type)> spellPart,
                       size_t limit) {
  const auto spellMembers = [&] {
    for (uint64_t i = 0; i < type.size() && out.size() <= limit; ++i) {
      out += i ? ", " : "";
      spellPart(type.member(i));
    }
  };
  switch (type.kind()) {
  case Type::Void:
    out += "void";
    return;
  case Type::Integer:
    out += "i" + std::to_string(type.bits());
    return;
  case Type::Float:
    out += floatNames[unsigned(type.floatKind())];
    return;
  case Type::Pointer:
    out += type.addressSpace() ? "ptr<" + std::to_string(type.addressSpace()) + ">" : "ptr";
    return;
  case Type::Array:
  case Type::Vector:
    out += (type.is(Type::Array) ? "[" : "<") + std::to_string(type.size()) + " x ";
    spellPart(type.element());
    out += type.is(Type::Array) ? "]" : ">";
    return;
  case Type::Struct:
    out += type.isPacked() ? "<{" : "{";
    spellMembers();
    out += type.isPacked() ? "}>" : "}";
    return;
  case Type::Function:
    out += "(";
    spellMembers();
    out += !type.isVariadic() ? ")" : type.size() ? ", ...)" : "...)";
    out += type.result() ? " -> " : "";
    if (type.result())
      spellPart(type.result());
    return;
  case Type::Opaque:
    out += "!" + type.opaqueName().str();
    return;
  }
}

bool detail::NodeHash::isEqual(const Node *lhs, const Node *rhs) {
  if (lhs == rhs)
    return true;
  for (const Node *special : {getEmptyKey(), getTombstoneKey()})
    if (lhs == special || rhs == special)
      return false;
  return lhs->hash == rhs->hash && lhs->tag == rhs->tag && lhs->words == rhs->words &&
         lhs->text == rhs->text;
}

bool detail::canHold(const Module &module, Storage storage, Word word) {
  Family family = Types;
  if (storage == Storage::String || storage == Storage::Symbol)
    family = Text;
  else if (storage == Storage::Path)
    family = Indices;
  else if (storage == Storage::Constant)
    family = Values;
  else if (storage == Storage::Attributes)
    family = Set;
  else if (storage != Storage::Type && storage != Storage::Signature)
    return word == 0 || (storage != Storage::Operand && storage != Storage::Successor);
  if (word == 0)
    return true;
  const std::scoped_lock lock(module.storage().mutex);
  const Node *node = ownNode(module.storage(), word);
  return node && (node->tag & familyMask) == family;
}

Name Module::name(llvm::StringRef text) const { return intern<Name>(*this, Text, {}, text); }
llvm::StringRef Name::str() const { return node ? node->text : ""; }

Symbol Module::symbol(llvm::StringRef text) const { return intern<Symbol>(*this, Text, {}, text); }
llvm::StringRef Symbol::str() const { return node ? node->text : ""; }

Path Module::path(llvm::ArrayRef<int64_t> indices) const {
  return intern<Path>(*this, Indices, llvm::SmallVector<Word>(indices));
}
llvm::ArrayRef<int64_t> Path::indices() const {
  if (!node)
    return {};
  return {reinterpret_cast<const int64_t *>(node->words.data()), node->words.size()};
}

Attributes Module::attributes(llvm::ArrayRef<Attribute> list) const {
  llvm::SmallVector<Word, 4 * wordsPerAttribute> words;
  for (const Attribute &item : list)
    words.append({item.name.word(), Word(item.number.has_value()), Word(item.number.value_or(0)),
                  item.type.word(), item.text.word()});
  return list.empty() ? Attributes() : intern<Attributes>(*this, Set, words);
}
llvm::SmallVector<Attribute, 4> Attributes::list() const {
  llvm::SmallVector<Attribute, 4> items;
  for (auto words = node ? node->words : llvm::ArrayRef<Word>(); !words.empty();
       words = words.drop_front(wordsPerAttribute))
    items.push_back({Name::fromWord(words[0]),
                     words[1] ? std::optional(int64_t(words[2])) : std::nullopt,
                     Type::fromWord(words[3]), Name::fromWord(words[4])});
  return items;
}
std::optional<Attribute> Attributes::find(llvm::StringRef name) const {
  for (const Attribute &item : list())
    if (item.name.str() == name)
      return item;
  return std::nullopt;
}

// A type's first word is its number or flag; the types it is made of follow.

Type Module::integerType(unsigned bits) const {
  const Type common = bits == 1    ? data->i1
                      : bits == 32 ? data->i32
                      : bits == 64 ? data->i64
                                   : Type();
  return common ? common : intern<Type>(*this, tagOf(Type::Integer), {bits});
}
Type Module::floatType(FloatKind kind) const {
  return kind <= FloatKind::Quad ? intern<Type>(*this, tagOf(Type::Float), {Word(kind)}) : Type();
}
Type Module::pointerType(unsigned addressSpace) const {
  if (addressSpace == 0 && data->pointer)
    return data->pointer;
  return intern<Type>(*this, tagOf(Type::Pointer), {addressSpace});
}
Type Module::arrayType(Type element, uint64_t size) const {
  return intern<Type>(*this, tagOf(Type::Array), {size, element.word()});
}
Type Module::vectorType(Type element, uint64_t size) const {
  return intern<Type>(*this, tagOf(Type::Vector), {size, element.word()});
}
Type Module::structType(llvm::ArrayRef<Type> members, bool packed) const {
  return intern<Type>(*this, tagOf(Type::Struct), concat({Word(packed)}, members));
}
Type Module::functionType(Type result, llvm::ArrayRef<Type> parameters, bool variadic) const {
  llvm::SmallVector<Word> words = concat({Word(variadic)}, parameters);
  words.push_back(result.word());
  return intern<Type>(*this, tagOf(Type::Function), words);
}
Type Module::opaqueType(llvm::StringRef dialectName) const {
  return intern<Type>(*this, tagOf(Type::Opaque), {0}, dialectName);
}

Type::Kind Type::kind() const { return node ? Kind(node->tag) : Void; }
unsigned Type::bits() const {
  assert((!node || isNumber(*this)) && "not an integer or floating-point type");
  return is(Float) ? llvm::APFloat::getSizeInBits(floatSemantics()) : firstWord(node);
}
FloatKind Type::floatKind() const {
  assert((!node || is(Float)) && "not a floating-point type");
  return node ? FloatKind(node->words[0]) : FloatKind::Double;
}
const llvm::fltSemantics &Type::floatSemantics() const {
  return llvm::APFloat::EnumToSemantics(floatFormats[unsigned(floatKind())]);
}
unsigned Type::addressSpace() const {
  assert((!node || is(Pointer)) && "not a pointer type");
  return firstWord(node);
}
Type Type::element() const {
  assert((!node || isSequence(*this)) && "not an array or vector type");
  return node ? fromWord(node->words[1]) : Type();
}
uint64_t Type::size() const {
  if (is(Struct) || is(Function))
    return node->words.size() - (is(Struct) ? 1 : 2);
  assert((!node || isSequence(*this)) && "the type has no elements, members or parameters");
  return firstWord(node);
}
Type Type::member(uint64_t index) const {
  if (!(isAggregate(*this) || is(Function)) || index >= size())
    return {};
  return isSequence(*this) ? element() : fromWord(node->words[1 + index]);
}
Type Type::member(Path path) const {
  Type type = *this;
  for (const int64_t index : path.indices())
    type = type.is(Struct) || type.is(Array) ? type.member(uint64_t(index)) : Type();
  return type;
}
bool Type::isPacked() const {
  assert((!node || is(Struct)) && "not a struct type");
  return firstWord(node) != 0;
}
Type Type::result() const {
  assert((!node || is(Function)) && "not a function type");
  return node ? fromWord(node->words.back()) : Type();
}
bool Type::isVariadic() const {
  assert((!node || is(Function)) && "not a function type");
  return firstWord(node) != 0;
}
llvm::StringRef Type::opaqueName() const {
  assert((!node || is(Opaque)) && "not an opaque type");
  return node ? node->text : "";
}
std::string Type::str() const {
  // Types can nest and share members, so the whole text may be exponentially long.
  constexpr size_t longest = 200;
  std::string text;
  const std::function<void(Type)> append = [&](Type type) {
    if (text.size() <= longest)
      detail::spellType(type, text, append, longest);
  };
  append(*this);
  return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

// A constant's first word is its type.

Constant Module::integer(const llvm::APInt &value) const {
  return internBits(*this, Constant::Integer, integerType(value.getBitWidth()), value);
}
Constant Module::floating(const llvm::APFloat &value) const {
  const auto *format =
      llvm::find(floatFormats, llvm::APFloat::SemanticsToEnum(value.getSemantics()));
  if (format == std::end(floatFormats))
    return {};
  return internBits(*this, Constant::Float, floatType(FloatKind(format - floatFormats)),
                    value.bitcastToAPInt());
}
Constant Module::zero(Type type) const {
  if (type.is(Type::Integer))
    return integer(llvm::APInt::getZero(type.bits()));
  if (type.is(Type::Float))
    return floating(llvm::APFloat::getZero(type.floatSemantics()));
  return intern<Constant>(*this, tagOf(Constant::Zero), {type.word()});
}
Constant Module::undef(Type type) const {
  return intern<Constant>(*this, tagOf(Constant::Undef), {type.word()});
}
Constant Module::poison(Type type) const {
  return intern<Constant>(*this, tagOf(Constant::Poison), {type.word()});
}
Constant Module::address(Symbol target, unsigned addressSpace) const {
  return intern<Constant>(*this, tagOf(Constant::Address),
                          {pointerType(addressSpace).word(), target.word()});
}
Constant Module::bytes(llvm::StringRef text) const {
  return intern<Constant>(*this, tagOf(Constant::Bytes),
                          {arrayType(integerType(8), text.size()).word()}, text);
}
Constant Module::aggregate(Type type, llvm::ArrayRef<Constant> elements) const {
  return intern<Constant>(*this, tagOf(Constant::Aggregate), concat({type.word()}, elements));
}

Constant::Kind Constant::kind() const { return node ? Kind(node->tag) : Poison; }
Type Constant::type() const { return Type::fromWord(firstWord(node)); }
llvm::APInt Constant::integer() const {
  assert((kind() == Integer || kind() == Float) && "not a number");
  return {type().bits(), node->words.drop_front()};
}
llvm::APFloat Constant::floating() const { return {type().floatSemantics(), integer()}; }
Symbol Constant::symbol() const {
  return kind() == Address ? Symbol::fromWord(node->words[1]) : Symbol();
}
llvm::StringRef Constant::bytes() const {
  assert((!node || kind() == Bytes) && "not a constant of bytes");
  return node ? node->text : "";
}
uint64_t Constant::size() const {
  assert((!node || kind() == Aggregate) && "not an aggregate constant");
  return node ? node->words.size() - 1 : 0;
}
Constant Constant::element(uint64_t index) const {
  assert((!node || index < size()) && "the aggregate has no such element");
  return node ? fromWord(node->words[1 + index]) : Constant();
}

} // namespace davit
