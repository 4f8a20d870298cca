// Folds the body of a global into a constant.
//
// Producers build an initializer with one `insertvalue` for each element. Folding those one at a
// time would copy the whole aggregate at each step, so a chain of them is only recorded, and turned
// into a constant when its last link is used.
#include "ir/import/Readers.h"

namespace davit::importer {
namespace {

/// The value of one op: the constant `whole`, or else `previous` with `element` inserted at `path`.
struct Link {
  Type type;
  Constant whole{};
  size_t previous = 0;
  Path path{};
  Constant element{};
};

class Folder {
public:
  explicit Folder(Importer &importer)
      : importer(importer), module(importer.module), op(importer.source) {}
  Constant fold(StringRef body);

private:
  std::optional<Link> evaluate();
  std::optional<Link> insert();
  Constant cast(Constant value, Type type) const;
  Constant arithmetic(Constant lhs, Constant rhs) const;
  Constant operand(size_t index);
  Constant apply(Constant base, llvm::MutableArrayRef<const Link *> changes, size_t level);
  Constant elementOf(Constant whole, uint64_t index) const;

  Importer &importer;
  Module &module;
  GenericOp op;
  std::vector<Link> links;
  llvm::DenseMap<StringRef, size_t> names;
};

Constant Folder::fold(StringRef body) {
  Cursor cursor(importer.source, body);
  while (!cursor.atEnd() && cursor.peek() != '^') {
    op.read(cursor);
    const auto isKnown = [&](GenericOp::ValueName value) {
      return value.number == 0 && names.contains(value.name);
    };
    if (importer.source.failed() || !llvm::all_of(op.operands, isKnown) || !op.regions.empty() ||
        !op.successors.empty())
      return {};
    if (op.name == "llvm.return")
      return op.operands.size() == 1 && cursor.atEnd() ? operand(0) : Constant();
    const std::optional<Link> link =
        op.results.size() == 1 && op.resultTypes.size() == 1 ? evaluate() : std::nullopt;
    if (!link || !names.try_emplace(op.results[0].name, links.size()).second)
      return {};
    op.rejectUnread();
    links.push_back(*link);
  }
  return {};
}

std::optional<Link> Folder::evaluate() {
  if (op.name == "llvm.insertvalue" && op.operands.size() == 2)
    return insert();
  Constant value;
  if (op.operands.empty() &&
      llvm::is_contained({"llvm.mlir.constant", "llvm.mlir.addressof", "llvm.mlir.zero",
                          "llvm.mlir.undef", "llvm.mlir.poison"},
                         op.name))
    value = constantOf(importer, op);
  else if (op.operands.size() == 1)
    value = cast(operand(0), importer.types.read(op.resultTypes[0]));
  else if (op.operands.size() == 2)
    value = arithmetic(operand(0), operand(1));
  op.properties.ignore({"overflowFlags", "nonNeg"});
  return value ? std::optional(Link{value.type(), value}) : std::nullopt;
}

std::optional<Link> Folder::insert() {
  Link link{.type = {},
            .previous = names.lookup(op.operands[0].name),
            .path = module.path(op.properties.take("position").integers()),
            .element = operand(1)};
  link.type = links[link.previous].type;
  if (link.path.indices().empty() || link.type.member(link.path) != link.element.type())
    return std::nullopt;
  return link;
}

Constant Folder::cast(Constant value, Type type) const {
  if (op.name == "llvm.bitcast" && value.type() == type)
    return value;
  if (value.kind() != Constant::Integer)
    return {};
  const llvm::APInt number = value.integer();
  if (op.name == "llvm.inttoptr" && type.is(Type::Pointer) && number.isZero())
    return module.zero(type);
  if (!type.is(Type::Integer))
    return {};
  if (type.bits() < number.getBitWidth())
    return op.name == "llvm.trunc" ? module.integer(number.trunc(type.bits())) : Constant();
  return op.name == "llvm.zext"   ? module.integer(number.zext(type.bits()))
         : op.name == "llvm.sext" ? module.integer(number.sext(type.bits()))
                                  : Constant();
}

Constant Folder::arithmetic(Constant lhs, Constant rhs) const {
  if (lhs.kind() != Constant::Integer || rhs.kind() != Constant::Integer ||
      lhs.type() != rhs.type())
    return {};
  return op.name == "llvm.mul"   ? module.integer(lhs.integer() * rhs.integer())
         : op.name == "llvm.add" ? module.integer(lhs.integer() + rhs.integer())
         : op.name == "llvm.sub" ? module.integer(lhs.integer() - rhs.integer())
                                 : Constant();
}

Constant Folder::operand(size_t index) {
  Link &last = links[names.lookup(op.operands[index].name)];
  llvm::SmallVector<const Link *> changes;
  const Link *first = &last;
  for (; !first->whole; first = &links[first->previous])
    changes.push_back(first);
  std::reverse(changes.begin(), changes.end());
  return last.whole = apply(first->whole, changes, 0);
}

/// Applies insertions, given oldest first, to `base`. The first `level` indices of each path lead
/// to `base`. An insertion that replaces all of `base` makes the earlier ones irrelevant.
Constant Folder::apply(Constant base, llvm::MutableArrayRef<const Link *> changes, size_t level) {
  for (size_t i = changes.size(); i-- > 0;) {
    if (changes[i]->path.indices().size() == level) {
      base = changes[i]->element;
      changes = changes.drop_front(i + 1);
      break;
    }
  }
  const Type type = base.type();
  if (changes.empty() || !importer.constants.afford(type.size(), op.name) ||
      !importer.constants.afford(changes.size() / 2, op.name))
    return base;
  llvm::sort(changes, [&](const Link *lhs, const Link *rhs) {
    return std::pair(lhs->path.indices()[level], lhs) < std::pair(rhs->path.indices()[level], rhs);
  });
  llvm::SmallVector<Constant> elements;
  for (uint64_t index = 0; index < type.size(); ++index) {
    size_t count = 0;
    while (count < changes.size() && uint64_t(changes[count]->path.indices()[level]) == index)
      ++count;
    elements.push_back(apply(elementOf(base, index), changes.take_front(count), level + 1));
    changes = changes.drop_front(count);
  }
  return importer.constants.aggregate(type, elements);
}

Constant Folder::elementOf(Constant whole, uint64_t index) const {
  const Type type = whole.type().member(index);
  switch (whole.kind()) {
  case Constant::Aggregate:
    return whole.element(index);
  case Constant::Bytes:
    return module.integer(llvm::APInt(8, static_cast<uint8_t>(whole.bytes()[index])));
  case Constant::Zero:
    return module.zero(type);
  case Constant::Undef:
    return module.undef(type);
  default:
    return module.poison(type);
  }
}

} // namespace

Constant foldInitializer(Importer &importer, StringRef body) { return Folder(importer).fold(body); }

} // namespace davit::importer
