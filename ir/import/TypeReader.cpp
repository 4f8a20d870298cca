// Signedness is dropped, `index` is `i64`, and a named struct is its members plus a type alias.
#include "ir/import/TypeReader.h"

#include "ir/FloatNames.h"
#include "ir/TypeRules.h"
#include "ir/import/GenericOp.h"

#include <llvm/Support/MathExtras.h>

namespace davit::importer {
namespace {

bool leaveNoGaps(llvm::ArrayRef<int64_t> strides, llvm::ArrayRef<int64_t> shape) {
  int64_t expected = 1;
  for (const auto [size, stride] : llvm::zip(llvm::reverse(shape), llvm::reverse(strides))) {
    if (size == 1)
      continue;
    if (stride == MemRefType::dynamic || stride != expected)
      return false;
    if (size == MemRefType::dynamic || llvm::MulOverflow(expected, size, expected))
      expected = MemRefType::dynamic;
  }
  return true;
}

/// Reads `strided<[...], offset: ...>` into a type that has its shape.
void readLayout(Source &source, StringRef layout, MemRefType &type) {
  Cursor cursor(source, source.resolve(layout));
  if (!cursor.consume("strided<"))
    return source.fail(layout,
                       "a memref can have a 'strided' layout, but not '" + excerpt(layout) + "'");
  const auto number = [](Attr item) {
    return item.spelling() == "?" ? MemRefType::dynamic : item.integer();
  };
  for (const Attr stride : Attr(source, cursor.item()).elements())
    type.strides.push_back(number(stride));
  if (cursor.consume(',')) {
    cursor.expect("offset");
    cursor.expect(':');
    type.offset = number(Attr(source, cursor.item()));
  }
  cursor.expect('>');
  if (type.strides.size() != type.shape.size())
    source.fail(layout, "expected as many strides as dimensions");
  if (source.failed() || leaveNoGaps(type.strides, type.shape))
    type.strides.clear();
}

} // namespace

TypeReader::TypeReader(Source &source, Module &module) : source(source), module(module) {
  for (const auto &[name, type] : module.typeAliases())
    structNames.insert(name.str());
}

Type TypeReader::read(StringRef spelling) {
  const Type type = readAny(spelling);
  if (type && !type.is(Type::Function))
    return type;
  source.fail(spelling, "expected the type of a value");
  return module.integerType(8);
}

Type TypeReader::readFunction(StringRef spelling) {
  const Type type = readAny(spelling);
  if (type.is(Type::Function))
    return type;
  source.fail(spelling, "expected a function type");
  return module.functionType({}, {});
}

MemRefType TypeReader::readMemRef(StringRef spelling) {
  MemRefType type;
  Cursor cursor(source, source.resolve(spelling));
  cursor.expect("memref<");
  while (cursor.peek() == '?' || llvm::isDigit(cursor.peek())) {
    type.shape.push_back(cursor.consume('?')
                             ? MemRefType::dynamic
                             : int64_t(std::min<uint64_t>(cursor.natural(), INT64_MAX)));
    cursor.expect('x');
  }
  const StringRef element = cursor.item();
  type.element = read(element);
  type.isUnsigned = source.resolve(element).starts_with("ui");
  if (cursor.consume(','))
    readLayout(source, cursor.item(), type);
  cursor.expect('>');
  return type;
}

Type TypeReader::readAny(StringRef spelling) {
  if (const auto found = known.find(spelling); found != known.end())
    return found->second;
  const NestingGuard guard(source, depth, spelling, "types");
  if (source.failed())
    return {};
  const Type type = parse(source.resolve(spelling));
  measure(type, spelling);
  return known[spelling] = type;
}

Type TypeReader::parse(StringRef spelling) {
  Cursor cursor(source, spelling);
  if (cursor.peek() == '(')
    return parseBuiltinFunction(cursor);
  cursor.consume('!');
  StringRef name = cursor.word();
  name.consume_front("llvm.");
  Type type;
  if (name == "ptr") {
    const Attr space = cursor.peek() == '<' ? Attr(source, cursor.enclosed('<')) : Attr();
    type = module.pointerType(space.natural(limits::addressSpace));
  } else if (name == "array" || name == "vector") {
    type = parseSequence(cursor, name == "vector");
  } else if (name == "struct") {
    type = parseStruct(cursor);
  } else if (name == "complex") {
    const Type part = read(cursor.enclosed('<'));
    type = module.structType({part, part});
  } else if (name == "memref") {
    cursor.enclosed('<');
    llvm::SmallVector<Type> members{module.pointerType()};
    const MemRefType memref = readMemRef(spelling);
    members.append(llvm::count(memref.shape, MemRefType::dynamic) +
                       llvm::count(memref.strides, MemRefType::dynamic),
                   module.integerType(64));
    type = module.structType(members);
  } else if (name == "func") {
    type = parseFunction(cursor);
  } else if (name != "void" && !(type = parseScalar(name))) {
    source.fail(spelling, "unsupported type '" + excerpt(spelling) + "'");
  }
  cursor.expectEnd();
  return type;
}

Type TypeReader::parseScalar(StringRef name) {
  if (const std::optional<FloatKind> kind = floatKindNamed(name))
    return module.floatType(*kind);
  if (name == "index")
    return module.integerType(64);
  if (name == "omp.map_bounds_ty")
    return module.opaqueType("omp.bounds");
  if (name == "mpi.retval")
    return module.integerType(32);
  if (name == "omp.cli" || name == "mpi.comm" || name == "mpi.request" || name == "mpi.status")
    return module.opaqueType(name);
  unsigned bits = 0;
  if ((name.consume_front("i") || name.consume_front("si") || name.consume_front("ui")) &&
      !name.getAsInteger(10, bits) && bits != 0 && bits <= limits::integerBits)
    return module.integerType(bits);
  return {};
}

Type TypeReader::parseSequence(Cursor &cursor, bool isVector) {
  cursor.expect('<');
  const uint64_t size = cursor.natural();
  cursor.expect('x');
  const Type element = read(cursor.item());
  cursor.expect('>');
  return isVector ? module.vectorType(element, size) : module.arrayType(element, size);
}

Type TypeReader::parseStruct(Cursor &cursor) {
  cursor.expect('<');
  std::string name;
  if (cursor.peek() == '"') {
    name = cursor.string();
    cursor.expect(',');
  }
  llvm::SmallVector<Type, 16> members;
  const bool packed = cursor.consume("packed");
  if (!cursor.consume("opaque")) {
    cursor.expect('(');
    for (bool first = true; cursor.nextItem(first, ')');)
      members.push_back(read(cursor.item()));
  }
  cursor.expect('>');
  const Type type = module.structType(members, packed);
  // Structs are equal by their members, so the alias of a small one would name unrelated ones too.
  if (members.size() > 2 && !name.empty() && !extents.contains(type.word()) &&
      structNames.insert(name).second)
    module.addTypeAlias(module.name(name), type);
  return type;
}

Type TypeReader::parseFunction(Cursor &cursor) {
  cursor.expect('<');
  const StringRef spelling = cursor.type();
  const Type result = readAny(spelling) ? read(spelling) : Type();
  llvm::SmallVector<Type, 16> parameters;
  bool variadic = false;
  cursor.expect('(');
  for (bool first = true; !variadic && cursor.nextItem(first, ')');) {
    variadic = cursor.consume("...");
    if (variadic)
      cursor.expect(')');
    else
      parameters.push_back(read(cursor.item()));
  }
  cursor.expect('>');
  return module.functionType(result, parameters, variadic);
}

Type TypeReader::parseBuiltinFunction(Cursor &cursor) {
  llvm::SmallVector<StringRef> inputs, results;
  readSignature(cursor, inputs, results);
  if (results.size() > 1)
    source.fail(results[1], "a function can have only one result");
  cursor.expectEnd();
  const auto parameters = llvm::map_to_vector(inputs, [&](StringRef input) { return read(input); });
  return module.functionType(results.empty() ? Type() : read(results[0]), parameters);
}

void TypeReader::measure(Type type, StringRef spelling) {
  Extent extent;
  const bool listsMembers = type.is(Type::Struct) || type.is(Type::Function);
  const uint64_t members = listsMembers ? type.size() : isSequence(type) ? 1 : 0;
  for (uint64_t i = 0; i < members; ++i) {
    const Extent member = extents.lookup((listsMembers ? type.member(i) : type.element()).word());
    extent.depth = std::max(extent.depth, member.depth + 1);
    extent.parts += member.parts;
  }
  extents[type.word()] = extent;
  if (extent.depth > deepestNesting)
    source.fail(spelling, "types nest more than " + Twine(deepestNesting) + " deep");
  if (extent.parts > limits::typeParts)
    source.fail(spelling, "the type has more than " + Twine(limits::typeParts) + " parts");
}

} // namespace davit::importer
