// Recursion here follows the type, whose depth the type reader has limited.
#include "ir/import/ConstantReader.h"

#include "ir/TypeRules.h"

#include <llvm/Support/Error.h>

namespace davit::importer {
namespace {

// Repeated elements that a file may ask for beyond those that it spells. Each takes 8 bytes.
constexpr uint64_t mostRepeats = 1U << 25;

bool isZero(Constant constant) {
  return isNumber(constant.type()) && constant.kind() <= Constant::Float
             ? constant.integer().isZero()
             : constant.kind() == Constant::Zero;
}

} // namespace

ConstantReader::ConstantReader(Source &source, Module &module)
    : source(source), module(module), elementsLeft(mostRepeats + source.contents().size()) {}

bool ConstantReader::afford(uint64_t count, StringRef at) {
  if (count > elementsLeft)
    source.fail(at, "the file's constants repeat more than " + Twine(mostRepeats) + " elements");
  else
    elementsLeft -= count;
  return !source.failed();
}

Constant ConstantReader::mismatch(StringRef at, Type type) {
  source.fail(at, "'" + excerpt(at) + "' is not a constant of type " + type.str());
  return module.poison(type);
}

Constant ConstantReader::read(Attr value, Type type) {
  if (!isNumber(type))
    return parse(value, type);
  Constant &known = scalars[{value.spelling(), type.word()}];
  if (!known)
    known = parse(value, type);
  return known;
}

Constant ConstantReader::parse(Attr value, Type type) {
  const StringRef text = value.spelling();
  if (text == "#llvm.zero")
    return module.zero(type);
  if (text == "#llvm.undef")
    return module.undef(type);
  if (text == "#llvm.poison")
    return module.poison(type);
  if (isNumber(type))
    return number(text.split(':').first.rtrim(), type);
  if (text.starts_with('@') && type.is(Type::Pointer))
    return module.address(module.symbol(value.symbol()), type.addressSpace());
  if (text.starts_with('"')) {
    const Constant bytes = module.bytes(value.string());
    return bytes.type() == type && afford(type.size(), text) ? bytes : mismatch(text, type);
  }
  if (!isAggregate(type))
    return mismatch(text, type);
  if (text.starts_with("dense<"))
    return dense(text, type);
  if (!text.starts_with('['))
    return mismatch(text, type);

  const llvm::SmallVector<Attr, 4> spelled = value.elements();
  if (spelled.size() != type.size() || !afford(spelled.size(), text))
    return mismatch(text, type);
  llvm::SmallVector<Constant> elements;
  for (const auto [index, element] : llvm::enumerate(spelled))
    elements.push_back(read(element, type.member(index)));
  return aggregate(type, elements);
}

Constant ConstantReader::number(StringRef literal, Type type) {
  if (literal.size() > limits::numberLength)
    return mismatch(literal, type);
  return type.is(Type::Float) ? floating(literal, type) : integer(literal, type);
}

Constant ConstantReader::integer(StringRef literal, Type type) {
  if (literal == "true" || literal == "false")
    return module.integer(llvm::APInt(type.bits(), literal == "true" ? 1 : 0));
  StringRef digits = literal;
  const bool negative = digits.consume_front("-");
  const unsigned radix = digits.consume_front("0x") ? 16 : 10;
  llvm::APInt value;
  if (digits.getAsInteger(radix, value) || value.getActiveBits() > type.bits())
    return mismatch(literal, type);
  value = value.zextOrTrunc(type.bits());
  if (negative && !value.isZero() && !(-value).isNegative())
    return mismatch(literal, type);
  return module.integer(negative ? -value : value);
}

Constant ConstantReader::floating(StringRef literal, Type type) {
  if (literal.starts_with("0x")) {
    llvm::APInt bits;
    if (literal.drop_front(2).getAsInteger(16, bits) || bits.getActiveBits() > type.bits())
      return mismatch(literal, type);
    return fromBits(bits, type);
  }
  llvm::APFloat value(type.floatSemantics());
  if (literal.find_first_not_of("0123456789+-.eE") != StringRef::npos ||
      llvm::errorToBool(
          value.convertFromString(literal, llvm::APFloat::rmNearestTiesToEven).takeError()))
    return mismatch(literal, type);
  return module.floating(value);
}

Constant ConstantReader::fromBits(const llvm::APInt &bits, Type type) {
  const llvm::APInt exact = bits.zextOrTrunc(type.bits());
  return type.is(Type::Float) ? module.floating(llvm::APFloat(type.floatSemantics(), exact))
                              : module.integer(exact);
}

Constant ConstantReader::dense(StringRef spelling, Type type) {
  Numbers numbers{spelling, type};
  while (isAggregate(numbers.type) && numbers.type.size() != 0)
    numbers.type = numbers.type.member(0);
  if (isAggregate(numbers.type))
    return module.zero(type);
  if (!isNumber(numbers.type))
    return mismatch(spelling, type);

  Cursor outer(source, spelling.drop_front(StringRef("dense").size()));
  Cursor cursor(source, outer.enclosed('<'));
  const bool listed = cursor.peek() == '[';
  if (cursor.peek() == '"')
    readHexadecimal(cursor.quoted(), numbers);
  else
    readLiterals(cursor, numbers);
  const size_t numbersPerElement = outer.rest().contains("complex<") ? 2 : 1;
  numbers.isSplat = !listed && numbers.list.size() == numbersPerElement;
  if (source.failed() || numbers.list.empty())
    return mismatch(spelling, type);
  if (numbers.isSplat && llvm::all_of(numbers.list, isZero))
    return module.zero(type);
  const Constant constant = fill(type, numbers);
  return numbers.isSplat || numbers.next == numbers.list.size() ? constant
                                                                : mismatch(spelling, type);
}

void ConstantReader::readHexadecimal(StringRef digits, Numbers &numbers) {
  const unsigned width = numbers.type.bits() / 8;
  std::string bytes;
  if (!digits.consume_front("0x") || !llvm::tryGetFromHex(digits, bytes) ||
      numbers.type.bits() % 8 != 0 || bytes.size() % width != 0) {
    mismatch(numbers.spelling, numbers.type);
    return;
  }
  for (size_t start = 0; start < bytes.size(); start += width) {
    llvm::APInt bits(width * 8, 0);
    for (unsigned i = 0; i < width; ++i)
      bits.insertBits(static_cast<uint8_t>(bytes[start + i]), i * 8, 8);
    numbers.list.push_back(fromBits(bits, numbers.type));
  }
}

// The brackets only restate the shape, so they are skipped and the numbers counted.
void ConstantReader::readLiterals(Cursor &cursor, Numbers &numbers) {
  while (!cursor.atEnd())
    if (!cursor.consume(',') && !cursor.consume('[') && !cursor.consume(']') &&
        !cursor.consume('(') && !cursor.consume(')'))
      numbers.list.push_back(number(cursor.item(), numbers.type));
}

Constant ConstantReader::fill(Type type, Numbers &numbers) {
  if (!isAggregate(type)) {
    if (numbers.isSplat)
      numbers.next %= numbers.list.size();
    return type == numbers.type && numbers.next < numbers.list.size()
               ? numbers.list[numbers.next++]
               : mismatch(numbers.spelling, type);
  }
  if (!afford(type.size(), numbers.spelling))
    return module.poison(type);
  llvm::SmallVector<Constant> elements;
  while (elements.size() < type.size() && !source.failed()) {
    elements.push_back(fill(type.member(elements.size()), numbers));
    if (numbers.isSplat && isSequence(type) && numbers.next == numbers.list.size() &&
        elements.size() == 1)
      elements.resize(type.size(), elements.front());
  }
  return source.failed() ? module.poison(type) : aggregate(type, elements);
}

Constant ConstantReader::aggregate(Type type, llvm::ArrayRef<Constant> elements) {
  if (llvm::all_of(elements, isZero))
    return module.zero(type);
  const auto isInteger = [](Constant element) { return element.kind() == Constant::Integer; };
  if (!type.is(Type::Array) || !llvm::all_of(elements, isInteger) || type.element().bits() != 8)
    return module.aggregate(type, elements);
  std::string bytes;
  for (const Constant element : elements)
    bytes += static_cast<char>(element.integer().getZExtValue());
  return module.bytes(bytes);
}

} // namespace davit::importer
