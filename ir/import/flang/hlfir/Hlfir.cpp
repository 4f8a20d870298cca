#include "ir/import/flang/hlfir/Hlfir.h"

namespace davit::hlfir {
namespace {

using importer::Cursor;
using importer::GenericOp;

/// If `type` is `wrapper<T>`, makes it `T`.
bool unwrap(StringRef &type, StringRef wrapper) {
  if (!type.starts_with(wrapper) || !type.drop_front(wrapper.size()).starts_with("<"))
    return false;
  type = type.drop_front(wrapper.size() + 1).drop_back();
  type.consume_back(", volatile");
  return true;
}

/// An operand as it is spelled, with the number of the result.
StringRef spelling(GenericOp::ValueName operand) {
  const char *end = operand.name.end();
  while (*end == '#' || llvm::isDigit(*end))
    ++end;
  return {operand.name.begin(), size_t(end - operand.name.begin())};
}

} // namespace

FirType::FirType(StringRef type) : isReference(unwrap(type, "!fir.ref")) {
  if (const StringRef whole = type; unwrap(type, "!fir.box") || unwrap(type, "!fir.class")) {
    box = whole;
    dataAddress = type;
  }
  if (!unwrap(type, "!fir.heap"))
    unwrap(type, "!fir.ptr");
  data = type;
  if (unwrap(type, "!fir.array")) {
    while (llvm::isDigit(type.front()) || type.front() == '?') {
      extents.push_back(type.split('x').first);
      type = type.split('x').second;
    }
  }
  element = type;
}

StringRef FirType::recordName() const {
  StringRef text = element;
  return text.consume_front("!fir.type<") ? text.take_front(text.find_first_of("{(,<>")) : "";
}

llvm::SmallVector<StringRef> FirType::components() const {
  llvm::SmallVector<StringRef> types;
  importer::Source source(element);
  Cursor cursor(source, element.substr(element.find('{')).drop_front(element.contains('{')));
  while (!cursor.atEnd() && (types.empty() || cursor.consume(',')))
    types.push_back(cursor.item().split(':').second);
  return types;
}

llvm::ArrayRef<FirValue> mapArguments(const FirOp &target) {
  return llvm::ArrayRef(target.regions[0].arguments)
      .drop_back(target.segment(TargetPrivates).size())
      .take_back(target.segment(TargetMaps).size());
}

bool isMapArgument(const FirOp &op, FirValue value) {
  return op.name == "omp.target" &&
         llvm::any_of(mapArguments(op), [&](FirValue each) { return each.name == value.name; });
}

StringRef FirOp::property(StringRef key) const { return properties.peek(key).spelling().trim('"'); }

llvm::ArrayRef<FirValue> FirOp::segment(unsigned index) const {
  const llvm::SmallVector<int64_t> sizes = properties.peek("operandSegmentSizes").integers();
  assert(index < sizes.size() && "the op has no such group of operands");
  llvm::ArrayRef<FirValue> rest = operands;
  for (const int64_t size : llvm::ArrayRef(sizes).take_front(index))
    rest = rest.drop_front(size);
  return rest.take_front(sizes[index]);
}

bool FirOp::callsRuntime(llvm::ArrayRef<StringRef> families) const {
  StringRef callee = property("callee");
  return callee.consume_front("@_FortranA") && startsWithAny(callee, families);
}

const FirOp *FirOp::enclosing(llvm::ArrayRef<StringRef> names) const {
  const FirOp *op = parent;
  while (op && !op->is(names))
    op = op->parent;
  return op;
}

void FirOp::walk(llvm::function_ref<void(const FirOp &)> visit) const {
  for (const FirRegion &region : regions) {
    for (const FirOp *op : region.ops) {
      visit(*op);
      op->walk(visit);
    }
  }
}

Hlfir::Hlfir(StringRef text, unsigned newValueCount) : newValueCount(newValueCount), source(text) {
  importer::readFile(source, [&](const GenericOp &op, StringRef) {
    if (!op.regions.empty())
      moduleBody = op.regions[0];
  });
  GenericOp syntax(source);
  for (Cursor cursor(source, moduleBody); !cursor.atEnd();) {
    FirOp &op = add(syntax, syntax.read(cursor), nullptr);
    symbols[op.property("sym_name")] = &op;
    if (op.name == "fir.global" || !op.text.contains("\"omp."))
      continue;
    for (FirRegion &region : op.regions)
      readRegion(region, op);
    if (op.name == "func.func")
      findVariables(op);
  }
  if (source.failed()) {
    ops.clear();
    symbols.clear();
    allVariables.clear();
  }
}

FirOp &Hlfir::add(const GenericOp &syntax, StringRef text, const FirOp *parent) {
  FirOp &op = ops.emplace_back();
  op.name = syntax.name;
  op.text = text;
  op.location = syntax.location;
  op.properties = syntax.properties;
  op.parent = parent;
  for (const auto [operand, type] : llvm::zip(syntax.operands, syntax.operandTypes)) {
    users[spelling(operand)].push_back({&op, unsigned(op.operands.size())});
    op.operands.push_back({spelling(operand), source.resolve(type)});
  }
  if (source.failed())
    return op;
  for (const GenericOp::ValueName &group : syntax.results) {
    for (uint64_t index = 0; index < group.number; ++index) {
      const StringRef name =
          group.number == 1 ? group.name : strings.save(group.name + "#" + Twine(index));
      op.results.push_back({name, source.resolve(syntax.resultTypes[op.results.size()])});
      definitions[name] = &op;
    }
  }
  for (const StringRef region : syntax.regions)
    op.regions.emplace_back().text = region;
  return op;
}

void Hlfir::readRegion(FirRegion &region, const FirOp &owner) {
  GenericOp syntax(source);
  FirOp *previous = nullptr;
  for (Cursor cursor(source, region.text); !cursor.atEnd();) {
    if (cursor.peek() == '^') {
      llvm::SmallVector<importer::BlockArgument> arguments;
      importer::readBlockLabel(cursor, arguments);
      region.hasSeveralBlocks = previous != nullptr;
      for (const importer::BlockArgument &argument : arguments) {
        binders[argument.name] = &owner;
        if (!previous)
          region.arguments.push_back({argument.name, source.resolve(argument.type)});
      }
      continue;
    }
    FirOp &op = add(syntax, syntax.read(cursor), &owner);
    region.ops.push_back(&op);
    if (previous)
      previous->next = &op;
    previous = &op;
    for (FirRegion &inner : op.regions)
      readRegion(inner, op);
  }
}

void Hlfir::findVariables(const FirOp &function) {
  llvm::DenseMap<StringRef, size_t> indices;
  function.walk([&](const FirOp &op) {
    // Skip temporaries. Their names are not unique, and lack the prefix of the program's variables.
    if (op.name != "hlfir.declare" || !op.property("uniq_name").starts_with("_Q"))
      return;
    const auto [entry, isNew] = indices.try_emplace(op.property("uniq_name"), allVariables.size());
    if (isNew)
      allVariables.emplace_back();
    allVariables[entry->second].declarations.push_back(&op);
  });
}

llvm::ArrayRef<FirUse> Hlfir::uses(FirValue value) const {
  const auto found = users.find(value.name);
  return found == users.end() ? llvm::ArrayRef<FirUse>() : found->second;
}

llvm::SmallVector<FirUse> Hlfir::uses(const FirOp &op) const {
  llvm::SmallVector<FirUse> all;
  for (const FirValue result : op.results)
    llvm::append_range(all, uses(result));
  return all;
}

void Hlfir::replace(StringRef slice, const Twine &replacement) {
  assert(slice.begin() >= source.contents().begin() && slice.end() <= source.contents().end() &&
         "not a slice of the text");
  edits.emplace(std::pair(slice.begin(), slice.end()), strings.save(replacement));
}

std::string Hlfir::edited() {
  std::string text;
  const char *copied = source.contents().begin();
  for (const auto &[slice, replacement] : edits) {
    assert(copied <= slice.first && "edits overlap");
    text.append(copied, slice.first).append(replacement);
    copied = slice.second;
  }
  return text.append(copied, source.contents().end());
}

} // namespace davit::hlfir
