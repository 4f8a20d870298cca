// Reads the tables through handles.

#include "ir/Storage.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace davit {

using namespace detail;

namespace {

// A null handle has no tables; it reads a blank row like the one that each table starts with.
template <typename Id, typename Record, typename Self>
const Record &row(const Handle<Self> &handle, Table<Id, Record> Unit::*table) {
  static constexpr Record blank{};
  return handle ? (handle.tables()->*table)[Id(handle.id())] : blank;
}
const OpRecord &record(const Op &op) { return row(op, &Unit::ops); }
const ValueRecord &record(const Value &value) { return row(value, &Unit::values); }
const BlockRecord &record(const Block &block) { return row(block, &Unit::blocks); }
const RegionRecord &record(const Region &region) { return row(region, &Unit::regions); }

/// Where a present field's word is in the pool: after those of the present fields before it.
uint32_t offsetOf(Op op, unsigned field) {
  const OpRecord &row = record(op);
  return row.firstWord + std::popcount(row.present & ((1U << field) - 1));
}

/// Visits the word of each present field of that storage, or of each element if it is a list.
template <typename Visit> void forEachWord(Op op, Storage storage, Visit visit) {
  const OpInfo &info = op.info();
  for (uint32_t rest = record(op).present; rest; rest &= rest - 1) {
    const unsigned field = std::countr_zero(rest);
    if (info.fields[field].storage != storage)
      continue;
    if (!info.fields[field].isList)
      visit(op.word(field));
    else
      for (const Word word : op.list<Word>(field))
        visit(word);
  }
}

// A successor is a list of its block and then its arguments.
List<Word> successorWords(const Unit *unit, Word word) {
  return {unit, uint32_t(word), uint32_t(word >> 32)};
}

/// The first op inside `owner`, from `block` of its region number `index` on.
Op firstOpFrom(Op owner, unsigned index, Block block) {
  while (index < owner.regionCount()) {
    for (; block; block = block.next())
      if (block.front())
        return block.front();
    block = ++index < owner.regionCount() ? owner.region(index).entry() : Block();
  }
  return {};
}

} // namespace

Word detail::pooled(const Unit *unit, uint32_t index) {
  assert(index < unit->pool.size() && "the list lies outside the pool");
  return unit->pool[index];
}

Type Value::type() const {
  const ValueRecord &value = record(*this);
  return value.origin == ValueRecord::Literal ? constant().type()
                                              : Type::fromWord(value.typeOrConstant);
}
Constant Value::constant() const {
  const ValueRecord &value = record(*this);
  return Constant::fromWord(value.origin == ValueRecord::Literal ? value.typeOrConstant : 0);
}
Op Value::definingOp() const {
  const ValueRecord &value = record(*this);
  return {unit, value.origin == ValueRecord::Result ? value.owner : 0};
}
Block Value::block() const {
  const ValueRecord &value = record(*this);
  return value.origin == ValueRecord::Argument ? Block(unit, value.owner) : definingOp().block();
}
Name Value::name() const { return unit ? unit->valueNames.lookup(number) : Name(); }
Symbol Value::symbol() const { return constant().symbol(); }
std::optional<int64_t> Value::integer() const {
  const Constant value = constant();
  return value.kind() == Constant::Integer ? value.integer().trySExtValue() : std::nullopt;
}

OpCode Op::code() const { return record(*this).code; }
Location Op::location() const { return unit ? unit->locations[OpId(number)] : Location(); }
Value Op::result() const { return {unit, uint32_t(record(*this).result)}; }
const Module &Op::module() const {
  assert(unit && "a null op has no module");
  return unit->module;
}
Op Op::topLevel() const { return {unit, unit ? 1U : 0U}; }
Op Op::parent() const { return block().region().owner(); }
Block Op::block() const { return {unit, uint32_t(record(*this).block)}; }
Op Op::next() const { return {unit, uint32_t(record(*this).next)}; }
Op Op::previous() const { return {unit, uint32_t(record(*this).previous)}; }
unsigned Op::regionCount() const { return record(*this).regionCount; }

Symbol Op::symbol() const {
  const OpInfo &kind = info();
  const bool named = kind.has(Trait::TopLevel) && !kind.fields.empty() &&
                     kind.fields[0].storage == Storage::Symbol;
  return named ? get<Symbol>(0) : Symbol();
}

Region Op::region(unsigned index) const {
  assert((!*this || index < regionCount()) && "the op has no such region");
  return {unit, *this ? uint32_t(record(*this).firstRegion) + index : 0};
}

bool Op::isPresent(unsigned field) const {
  assert((!*this || field < info().fields.size()) && "the op has no such field");
  return ((record(*this).present >> field) & 1U) != 0;
}

bool Op::isPresent(const ClauseInfo &clause) const {
  return ((record(*this).present >> clause.firstField) & ((1U << clause.fieldCount) - 1)) != 0;
}

List<Word> detail::wordsOf(Op op, unsigned field) {
  if (!op.isPresent(field) || op.info().fields[field].isList)
    return op.list<Word>(field);
  return {op.tables(), offsetOf(op, field), 1};
}

Word Op::word(unsigned field) const {
  return isPresent(field) ? pooled(unit, offsetOf(*this, field)) : 0;
}

List<Value> Op::boundArguments(unsigned field) const {
  if (!isPresent(field) || regionCount() == 0)
    return {};
  size_t first = 0, count = 0;
  for (unsigned i = 0; i <= field; ++i) {
    const FieldInfo &kind = info().fields[i];
    first += count;
    count = kind.binds.kind == TypeRule::None ? 0 : kind.isList ? list<Word>(i).size() : 1;
  }
  return region(0).entry().arguments().slice(first, count);
}

void Op::forEachOperand(llvm::function_ref<void(Value)> visit) const {
  forEachWord(*this, Storage::Operand, [&](Word id) { visit(Value(unit, id)); });
  if (!has(Trait::Terminator))
    return;
  forEachWord(*this, Storage::Successor, [&](Word successor) {
    for (const Word id : successorWords(unit, successor).slice(1, SIZE_MAX))
      visit(Value(unit, id));
  });
}

void Op::forEachSuccessor(llvm::function_ref<void(Block)> visit) const {
  forEachWord(*this, Storage::Successor,
              [&](Word successor) { visit(Block(unit, successorWords(unit, successor)[0])); });
}

// Follows the links and keeps no stack, so that it is safe at any depth.
void Op::walk(llvm::function_ref<void(Op)> visit) const {
  for (Op op = *this; op;) {
    visit(op);
    Op following = op.regionCount() ? firstOpFrom(op, 0, op.region(0).entry()) : Op();
    for (; !following && op != *this; op = op.parent()) {
      const Op owner = op.parent();
      const unsigned index = op.block().region().id() - owner.region(0).id();
      following = op.next() ? op.next() : firstOpFrom(owner, index, op.block().next());
    }
    op = following;
  }
}

List<Value> Block::arguments() const {
  const Word span = record(*this).arguments;
  return {unit, uint32_t(span), uint32_t(span >> 32)};
}
Op Block::front() const { return {unit, uint32_t(record(*this).first)}; }
Op Block::back() const { return {unit, uint32_t(record(*this).last)}; }
Region Block::region() const { return {unit, uint32_t(record(*this).region)}; }
Block Block::next() const { return {unit, uint32_t(record(*this).next)}; }
Name Block::name() const { return unit ? unit->blockNames.lookup(number) : Name(); }

Block Region::entry() const { return {unit, uint32_t(record(*this).first)}; }
Op Region::owner() const { return {unit, uint32_t(record(*this).owner)}; }

// Reverse post-order. Later successors are explored first, so that earlier ones come out first.
llvm::SmallVector<Block, 8> Region::reachableBlocks() const {
  llvm::SmallVector<Block, 8> order;
  if (empty())
    return order;
  if (!entry().next())
    return {entry()};
  llvm::SmallDenseSet<uint32_t, 16> seen;
  llvm::SmallVector<std::pair<Block, bool>, 16> stack{{entry(), false}};
  while (!stack.empty()) {
    auto [block, finished] = stack.pop_back_val();
    if (finished) {
      order.push_back(block);
    } else if (block.region() == *this && seen.insert(block.id()).second) {
      stack.emplace_back(block, true);
      block.back().forEachSuccessor([&](Block next) { stack.emplace_back(next, false); });
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

Successor Successor::decode(const Unit *unit, Word word) {
  const List<Word> words = successorWords(unit, word);
  Successor successor{Block(unit, words[0]), {}};
  for (const Word id : words.slice(1, SIZE_MAX))
    successor.arguments.emplace_back(unit, id);
  return successor;
}

ClauseView::ClauseView(Op owner, ClauseCode code) {
  const ClauseInfo *clause = owner.info().findClause(code);
  if (clause && owner.isPresent(*clause)) {
    op = owner;
    first = clause->firstField;
  }
}

OpState::OpState(Op op) : opCode(op.code()) {
  for (auto [field, kind] : llvm::enumerate(op.info().fields)) {
    for (const Word word : wordsOf(op, field)) {
      if (kind.storage == Storage::Successor)
        add(field, Successor::decode(op.tables(), word));
      else if (kind.storage == Storage::Operand)
        add(field, Value(op.tables(), word));
      else
        add(field, word);
    }
  }
}

void OpState::clear(unsigned field) {
  llvm::erase_if(entries, [&](const Entry &entry) { return entry.field == field; });
}

} // namespace davit
