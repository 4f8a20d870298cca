// The only code that writes to a unit's tables.

#include "ir/Limits.h"
#include "ir/Storage.h"
#include "ir/TypeRules.h"

#include <davit/Builder.h>

#include <llvm/ADT/STLExtras.h>

namespace davit {

using namespace detail;

namespace {

// Handles are read-only so that analysis and lowering cannot change the IR; a builder has the
// mutable module and so may.
template <typename Self> Unit &unitOf(const Handle<Self> &handle) {
  assert(handle && "a null handle has no tables");
  return const_cast<Unit &>(*handle.tables());
}

Word pool(Unit &unit, llvm::ArrayRef<Word> words) {
  const size_t offset = unit.pool.size();
  llvm::append_range(unit.pool, words);
  return listWord(offset, words.size());
}

ValueId literal(Unit &unit, Constant constant) {
  ValueId &id = unit.constants[constant.word()];
  if (id == ValueId{})
    id = unit.values.add({constant.word(), 0, ValueRecord::Literal});
  return id;
}

/// Links row `id` into its parent's list of children, before `next` or else last.
template <typename Id, typename Record, typename Parent>
void link(Table<Id, Record> &table, Parent &parent, Id id, Id next) {
  const Id previous = next == Id{} ? parent.last : table[next].previous;
  table[id].previous = previous;
  table[id].next = next;
  (previous == Id{} ? parent.first : table[previous].next) = id;
  (next == Id{} ? parent.last : table[next].previous) = id;
}

template <typename Id, typename Record, typename Parent>
void unlink(Table<Id, Record> &table, Parent &parent, Id id) {
  const Id previous = table[id].previous, next = table[id].next;
  (previous == Id{} ? parent.first : table[previous].next) = next;
  (next == Id{} ? parent.last : table[next].previous) = previous;
}

void place(Op op, Block block, Op before) {
  assert(!op.block() && op.tables() == block.tables() && "a detached op of the block's unit");
  Unit &unit = unitOf(op);
  unit.ops[OpId(op.id())].block = BlockId(block.id());
  // Another builder may have taken `before` out of the block.
  link(unit.ops, unit.blocks[BlockId(block.id())], OpId(op.id()),
       OpId(before.block() == block ? before.id() : 0));
}

void addResult(Op op, Type type) {
  Unit &unit = unitOf(op);
  if (type)
    unit.ops[OpId(op.id())].result = unit.values.add({type.word(), op.id(), ValueRecord::Result});
}

llvm::SmallVector<Word> argumentWords(Block block) {
  llvm::SmallVector<Word> words;
  for (const Value argument : block.arguments())
    words.push_back(argument.id());
  return words;
}

void setArguments(Unit &unit, BlockRecord &block, llvm::ArrayRef<Word> words, size_t spare = 0) {
  block.arguments = pool(unit, words);
  block.spareArguments = spare;
  unit.pool.resize(unit.pool.size() + spare);
}

void report(const Module &module, Location at, const llvm::Twine &message) {
  const bool known = canHold(module, Storage::String, at.file.word());
  const std::scoped_lock lock(module.storage().mutex);
  module.storage().misuse.error(known ? at : Location(), message);
}

/// Returns `thing` if this module has interned it. Otherwise reports misuse and returns null.
template <typename T> T own(const Module &module, Location at, T thing) {
  constexpr Storage storage = std::is_same_v<T, Type>   ? Storage::Type
                              : std::is_same_v<T, Name> ? Storage::String
                                                        : Storage::Constant;
  if (canHold(module, storage, thing.word()))
    return thing;
  report(module, at, "the builder was given a name, type or constant of another module");
  return {};
}

template <typename Self> bool belongs(const Module &module, const Handle<Self> &handle) {
  return handle && &handle.tables()->module == &module;
}

} // namespace

void Builder::misuse(const llvm::Twine &message) { report(ir, here, message); }

Value Builder::constant(Constant value) {
  if (!own(ir, here, value))
    return {};
  Unit &unit = belongs(ir, current) ? unitOf(current) : *ir.storage().looseConstants;
  return {&unit, uint32_t(literal(unit, value))};
}

Value Builder::integer(Type type, int64_t value) {
  if (type.is(Type::Integer) && type.bits() != 0 && type.bits() <= limits::integerBits)
    return constant(ir.integer(llvm::APInt(64, value).sextOrTrunc(type.bits())));
  misuse("an integer constant cannot have type " + type.str());
  return {};
}

Value Builder::floating(Type type, double value) {
  if (!type.is(Type::Float)) {
    misuse("a floating-point constant cannot have type " + type.str());
    return {};
  }
  llvm::APFloat number(value);
  bool rounded = false;
  number.convert(type.floatSemantics(), llvm::APFloat::rmNearestTiesToEven, &rounded);
  return constant(ir.floating(number));
}

/// The entry's word for storing in `unit`. Only constants may come from another unit.
Word Builder::localWord(Unit &unit, const OpState::Entry &entry, const FieldInfo &field) {
  const bool isValue = field.storage == Storage::Operand || entry.passedToSuccessor;
  if (entry.unit ? !isValue && field.storage != Storage::Successor
                 : !canHold(ir, field.storage, entry.word)) {
    misuse("'" + llvm::StringRef(field.name) +
           "' was given the wrong kind of thing, or one of another module");
    return 0;
  }
  if (!entry.unit)
    return entry.word;
  if (entry.unit == &unit)
    return entry.word < (isValue ? unit.values.size() : unit.blocks.size()) ? entry.word : 0;
  if (isValue && &entry.unit->module == &ir)
    if (const Constant constant = Value(entry.unit, entry.word).constant())
      return Word(literal(unit, constant));
  misuse("'" + llvm::StringRef(field.name) + "' refers to a " + (isValue ? "value" : "block") +
         " of another " + (&entry.unit->module == &ir ? "top-level op" : "module"));
  return 0;
}

void Builder::storeFields(Op op, const OpState &state) {
  Unit &unit = unitOf(op);
  const std::span<const FieldInfo> fields = op.info().fields;
  llvm::ArrayRef<OpState::Entry> rest = state.entries;
  const auto byField = [](const auto &lhs, const auto &rhs) { return lhs.field < rhs.field; };
  llvm::SmallVector<OpState::Entry, 0> sorted;
  if (!llvm::is_sorted(rest, byField)) {
    for (unsigned field = 0; sorted.size() < rest.size(); ++field)
      llvm::copy_if(rest, std::back_inserter(sorted),
                    [&](const OpState::Entry &entry) { return entry.field == field; });
    rest = sorted;
  }

  uint32_t present = 0;
  llvm::SmallVector<Word, 8> words, elements, successor;
  while (!rest.empty() && rest.front().field < fields.size()) {
    const unsigned number = rest.front().field;
    const FieldInfo &field = fields[number];
    for (elements.clear(); !rest.empty() && rest.front().field == number;) {
      Word word = localWord(unit, rest.consume_front(), field);
      for (successor = {word}; !rest.empty() && rest.front().passedToSuccessor;)
        successor.push_back(localWord(unit, rest.consume_front(), field));
      elements.push_back(field.storage == Storage::Successor && word ? pool(unit, successor)
                                                                     : word);
    }
    // A list whose elements are all absent is dropped, unless its length sets the number of rows.
    const bool makesRows = field.storage == Storage::Operand || field.storage == Storage::Integer;
    if (field.isList && !makesRows && llvm::all_of(elements, std::logical_not()))
      continue;
    if (const Word word = field.isList ? pool(unit, elements) : elements.back()) {
      present |= 1U << number;
      words.push_back(word);
    }
  }
  if (!rest.empty())
    misuse("'" + op.mnemonic() + "' has no field number " +
           llvm::Twine(unsigned(rest.front().field)));
  OpRecord &record = unit.ops[OpId(op.id())];
  record.present = present;
  record.firstWord = uint32_t(pool(unit, words));
}

Op Builder::create(const OpState &state, llvm::ArrayRef<BodyBuilder> bodies, Type resultType) {
  const OpInfo &info = opInfo(state.code());
  const bool topLevel = info.has(Trait::TopLevel);
  if (!topLevel && !belongs(ir, current)) {
    misuse("'" + llvm::StringRef(info.name) + "' was built " +
           (current ? "in a block of another module" : "outside any region"));
    return {};
  }
  const size_t regions = info.has(Trait::ManyRegions) ? bodies.size() : info.regions.size();
  if (bodies.size() > regions || regions > UINT16_MAX) {
    misuse("'" + llvm::StringRef(info.name) + "' was given too many regions");
    return {};
  }

  ModuleStorage &storage = ir.storage();
  Unit &unit = topLevel ? storage.units.emplace_back(ir) : unitOf(current);
  const OpId id = unit.ops.add({.code = info.code,
                                .regionCount = uint16_t(regions),
                                .firstRegion = RegionId(unit.regions.size())});
  if (here.file != unit.locations[OpId(uint32_t(id) - 1)].file)
    here.file = own(ir, {}, here.file);
  unit.locations.add(here);
  for (size_t i = 0; i < regions; ++i)
    unit.regions.add({.owner = id});
  const Op op(&unit, uint32_t(id));
  storeFields(op, state);

  if (topLevel) {
    storage.topLevel.push_back(op);
    if (op.symbol())
      storage.symbols.try_emplace(op.symbol().word(), op);
  } else {
    place(op, current, before);
  }
  if (info.result.kind != TypeRule::None)
    addResult(op, own(ir, here, resultType) ? resultType : inferResultType(op));
  for (auto [index, body] : llvm::enumerate(bodies))
    if (body)
      fill(op.region(index), index, body);
  return op;
}

Value Builder::createHost(HostOperands operands, HostCallback callback,
                          llvm::ArrayRef<BodyBuilder> bodies) {
  operands.callback = ir.addCallback(std::move(callback));
  return create(operands.state(), bodies).result();
}

void Builder::fill(Region region, unsigned index, BodyBuilder body) {
  const Block outerBlock = current;
  const Op outerBefore = before, owner = region.owner();
  const Location outerLocation = here;
  setInsertionPointToEnd(appendBlock(region, regionArgumentTypes(owner, index)));
  body(llvm::to_vector(current.arguments()));
  if (current.region() == region && !(current.back() && current.back().has(Trait::Terminator))) {
    before = {};
    create(OpState(owner.is<FuncOp>() ? OpCode::Return : OpCode::Yield));
  }
  current = outerBlock;
  before = outerBefore;
  here = outerLocation;
}

Block Builder::createBlock(llvm::ArrayRef<Type> argumentTypes) {
  return appendBlock(current.region(), argumentTypes);
}

Block Builder::appendBlock(Region region, llvm::ArrayRef<Type> argumentTypes) {
  if (!belongs(ir, region)) {
    misuse("a block was built outside any region of the module");
    return {};
  }
  Unit &unit = unitOf(region);
  const BlockId id = unit.blocks.add({.region = RegionId(region.id())});
  link(unit.blocks, unit.regions[RegionId(region.id())], id, BlockId{});
  llvm::SmallVector<Word> arguments;
  for (const Type type : argumentTypes)
    arguments.push_back(
        Word(unit.values.add({own(ir, here, type).word(), uint32_t(id), ValueRecord::Argument})));
  unit.blocks[id].arguments = pool(unit, arguments);
  return {&unit, uint32_t(id)};
}

void Builder::moveToEnd(Block block) {
  if (!belongs(ir, block) || (block == block.region().entry() && block.next()))
    return misuse("only a block of the module that is not an entry can be moved");
  Unit &unit = unitOf(block);
  RegionRecord &region = unit.regions[RegionId(block.region().id())];
  unlink(unit.blocks, region, BlockId(block.id()));
  link(unit.blocks, region, BlockId(block.id()), BlockId{});
}

Value Builder::insertArgument(Block block, size_t index, Type type) {
  if (!belongs(ir, block)) {
    misuse("only a block of the module can be given an argument");
    return {};
  }
  Unit &unit = unitOf(block);
  const ValueId id =
      unit.values.add({own(ir, here, type).word(), block.id(), ValueRecord::Argument});
  BlockRecord &record = unit.blocks[BlockId(block.id())];
  const size_t offset = uint32_t(record.arguments), count = block.arguments().size();
  if (index >= count && record.spareArguments != 0) {
    unit.pool[offset + count] = Word(id);
    record.arguments = listWord(offset, count + 1);
    --record.spareArguments;
  } else {
    llvm::SmallVector<Word> words = argumentWords(block);
    words.insert(words.begin() + std::min(index, count), Word(id));
    // Doubling the room keeps it linear to append arguments one by one.
    setArguments(unit, record, words, index >= count ? count : 0);
  }
  return {&unit, uint32_t(id)};
}

void Builder::eraseArgument(Block block, size_t index) {
  if (!belongs(ir, block) || index >= block.arguments().size())
    return misuse("there is no such argument to erase");
  Unit &unit = unitOf(block);
  llvm::SmallVector<Word> words = argumentWords(block);
  unit.values[ValueId(words[index])].owner = 0;
  words.erase(words.begin() + index);
  setArguments(unit, unit.blocks[BlockId(block.id())], words);
}

void Builder::update(Op op, const OpState &state) {
  if (!belongs(ir, op) || state.code() != op.code())
    return misuse("only an op of the module can be updated, and with fields of its own kind");
  const Symbol symbol = op.symbol();
  storeFields(op, state);
  if (op.symbol() != symbol) {
    if (ir.lookup(symbol) == op)
      ir.storage().symbols.erase(symbol.word());
    if (op.symbol())
      ir.storage().symbols.try_emplace(op.symbol().word(), op);
  }
  if (!op.result() && op.info().result.kind != TypeRule::None)
    addResult(op, inferResultType(op));
}

void Builder::replaceOperands(Op op, llvm::function_ref<Value(Value)> replacement) {
  if (!belongs(ir, op))
    return misuse("only an op of the module can have its operands replaced");
  OpState state(op);
  bool changed = false;
  for (OpState::Entry &entry : state.entries) {
    if (op.info().fields[entry.field].storage != Storage::Operand && !entry.passedToSuccessor)
      continue;
    const Value old(entry.unit, entry.word), fresh = replacement(old);
    changed |= fresh != old;
    entry.word = fresh.id();
    entry.unit = fresh.tables();
  }
  if (changed)
    storeFields(op, state);
}

void Builder::move(Op op) {
  if (!belongs(ir, op) || !op.block() || op.tables() != current.tables())
    return misuse("an op can only be moved within its top-level op");
  for (Op outer = current.region().owner(); outer; outer = outer.parent())
    if (outer == op)
      return misuse("an op cannot be moved into itself");
  if (op == before)
    return;
  erase(op);
  place(op, current, before);
}

void Builder::erase(Op op) {
  if (!belongs(ir, op) || !op.block())
    return misuse("only an op that stands in a block of the module can be erased");
  if (op == before)
    before = op.next();
  Unit &unit = unitOf(op);
  unlink(unit.ops, unit.blocks[BlockId(op.block().id())], OpId(op.id()));
  unit.ops[OpId(op.id())].block = {};
}

void Builder::setLocation(Op op, Location location) {
  location.file = own(ir, here, location.file);
  if (belongs(ir, op))
    unitOf(op).locations[OpId(op.id())] = location;
}

void Builder::setType(Value value, Type type) {
  if (belongs(ir, value) && !value.constant())
    unitOf(value).values[ValueId(value.id())].typeOrConstant = own(ir, here, type).word();
}

void Builder::setName(Value value, Name name) {
  if (belongs(ir, value))
    unitOf(value).valueNames[value.id()] = own(ir, here, name);
}

void Builder::setName(Block block, Name name) {
  if (belongs(ir, block))
    unitOf(block).blockNames[block.id()] = own(ir, here, name);
}

} // namespace davit
