#include "ir/text/BodyParser.h"

#include "ir/Limits.h"
#include "ir/TypeRules.h"

#include <llvm/ADT/STLExtras.h>

namespace davit::text {
namespace {

using Item = Draft::Item;
constexpr uint32_t none = UINT32_MAX;

/// What a name stands for. A `Use` item's word is the index of one.
struct Binding {
  Value value{};
  uint32_t waitsFor = none; ///< The waiting op that will give the value or its type.
  uint32_t sameAs = none;   ///< For a use before the definition: the definition's binding.
  uint32_t hides = none;    ///< The binding of the same name in an outer region.
  uint32_t depth = 0;
  llvm::StringRef name{};
  llvm::StringRef variable{}; ///< For a map of a named variable, that name.
};

struct WaitingOp {
  enum Progress : uint8_t { Untouched, Started, Finished };
  Op op;
  Draft draft;
  uint32_t result = none;
  Progress progress = Untouched;
};

class BodyParser {
public:
  BodyParser(Builder &target, TermParser &termParser) : builder(target), terms(termParser) {}

  void parseRegions(Op op, const Draft &draft, uint32_t waitsFor);
  void parseInline(InlineText &owner);
  void finishWaitingOps();

private:
  void openRegion(Region region, llvm::ArrayRef<Type> types,
                  llvm::ArrayRef<Draft::Argument> arguments, uint32_t waitsFor);
  void rebind(const Token &operand, Value argument);
  void parseRegion(Op op, unsigned index, llvm::ArrayRef<Draft::Argument> named, uint32_t waitsFor);
  void parseBlocks(Region region);
  void parseBlockHeader(Region region);
  void defineLabel(const Token &label, Block block);
  /// `owner` is null in braces.
  void parseOp(InlineText *owner = nullptr);

  uint32_t define(const Token &name, Value value, uint32_t waitsFor);
  void closeScope(size_t firstDefinition, size_t firstEarlyUse);
  bool bindNames(Draft &draft);
  const Binding &bindingOf(const Item &use) const;
  Block blockOf(const Item &label, Region region);

  void typeLiterals(Draft &draft, Region region);
  void typeLiteralsByPeers(Draft &draft, TypeRule::Kind rule);
  bool typeLiteralsByRule(Draft &draft, Op op);
  void typeLiteral(Item &item, Type type, TypeRule::Kind rule);
  Value valueOf(const Item &item);
  OpState stateOf(const Draft &draft, Region region);
  void finish(WaitingOp &waiter);
  void checkResult(Op op, const Draft &draft);
  void name(Value value, llvm::StringRef text);

  Builder &builder;
  TermParser &terms;
  Module &module = terms.module;
  Lexer &lexer = terms.lexer;

  std::vector<Binding> bindings;
  llvm::DenseMap<llvm::StringRef, uint32_t> visible;
  std::vector<uint32_t> definitions; // of the open regions
  std::vector<std::pair<uint32_t, Token>> earlyUses;
  llvm::DenseMap<std::pair<uint32_t, llvm::StringRef>, Block> labels; // by region and name
  std::deque<WaitingOp> waiting;
  uint32_t depth = 0;
};

// Regions and blocks.

void BodyParser::parseRegions(Op op, const Draft &draft, uint32_t waitsFor) {
  unsigned count = 0;
  while (const std::optional<unsigned> found = regionAt(lexer, op.info())) {
    const unsigned index = op.has(Trait::ManyRegions) ? count++ : *found;
    if (index >= op.regionCount() || !op.region(index).empty())
      return lexer.fail(lexer.token(), "this region of '" + op.mnemonic() + "' is given twice");
    parseRegion(op, index,
                index == 0 ? llvm::ArrayRef(draft.arguments) : llvm::ArrayRef<Draft::Argument>(),
                waitsFor);
  }
  if (lexer.token().is("{"))
    lexer.fail(lexer.token(), "'" + op.mnemonic() + "' has no body");
}

void BodyParser::parseRegion(Op op, unsigned index, llvm::ArrayRef<Draft::Argument> named,
                             uint32_t waitsFor) {
  const Token start = lexer.token();
  if (depth == limits::regionDepth)
    return lexer.fail(start, "regions nest at most " + llvm::Twine(limits::regionDepth) + " deep");
  const llvm::SmallVector<Type, 4> types = regionArgumentTypes(op, index);
  llvm::SmallVector<Draft::Argument, 2> arguments(named);
  if (!start.is("{") && (lexer.take(), lexer.accept("("))) {
    for (bool first = true; lexer.nextItem(first, ")");)
      arguments.push_back({0, lexer.expect(Token::Value, "a name such as '%x'")});
    if (arguments.size() != types.size())
      lexer.fail(start, "the region '" + start.text + "' has " +
                            llvm::Twine(types.size() - named.size()) + " argument(s)");
  }
  lexer.expect("{");
  if (lexer.failed())
    return;

  const Block outer = builder.insertionBlock();
  const size_t firstDefinition = definitions.size(), firstEarlyUse = earlyUses.size();
  openRegion(op.region(index), types, arguments, waitsFor);
  parseBlocks(op.region(index));
  closeScope(firstDefinition, firstEarlyUse);
  --depth;
  builder.setInsertionPointToEnd(outer);
}

void BodyParser::openRegion(Region region, llvm::ArrayRef<Type> types,
                            llvm::ArrayRef<Draft::Argument> arguments, uint32_t waitsFor) {
  ++depth;
  llvm::SmallVector<Type, 4> chosen(types);
  for (auto [type, argument] : llvm::zip(chosen, arguments))
    type = argument.type ? argument.type : type;
  const Block entry = builder.appendBlock(region, chosen);
  for (auto [value, argument] : llvm::zip(entry.arguments(), arguments)) {
    if (argument.isImplied)
      rebind(argument.name, value);
    else if (argument.name.is(Token::Value))
      define(argument.name, value, waitsFor);
  }
  builder.setInsertionPointToEnd(entry);
}

void BodyParser::parseInline(InlineText &owner) {
  std::vector<std::string> names;
  for (size_t i = 0; i < owner.arguments.size(); ++i)
    names.push_back(std::to_string(i));
  for (auto [text, value] : llvm::zip_equal(names, owner.arguments)) {
    if (value) {
      visible[text] = bindings.size();
      bindings.push_back({.value = value, .name = text});
    }
  }
  depth = 1;
  while (!lexer.token().is(Token::End))
    parseOp(&owner);
  const Block last = builder.insertionBlock();
  finishWaitingOps();
  builder.setInsertionPointToEnd(last);
  for (auto [text, value] : llvm::zip_equal(names, owner.arguments))
    if (const uint32_t binding = visible.lookup_or(text, none); binding != none)
      value = bindings[binding].value;
}

void BodyParser::parseBlocks(Region region) {
  if (lexer.token().is(Token::Label)) {
    defineLabel(lexer.take(), region.entry());
    if (lexer.token().is("("))
      lexer.fail(lexer.token(), "the arguments of a region's first block are named by its op");
    lexer.expect(":");
  }
  while (!lexer.token().is("}") && !lexer.failed())
    lexer.token().is(Token::Label) ? parseBlockHeader(region) : parseOp();
  builder.setLocation(lexer.location(lexer.take()));
  if (const Op last = builder.insertionBlock().back(); !last || !last.has(Trait::Terminator))
    builder.create(OpState(region.owner().is<FuncOp>() ? OpCode::Return : OpCode::Yield));
}

void BodyParser::parseBlockHeader(Region region) {
  const Token label = lexer.take();
  llvm::SmallVector<Token, 4> names;
  llvm::SmallVector<Type, 4> types;
  if (lexer.accept("(")) {
    for (bool first = true; lexer.nextItem(first, ")");) {
      names.push_back(lexer.expect(Token::Value, "a name such as '%x'"));
      lexer.expect(":");
      types.push_back(terms.parseType());
    }
  }
  lexer.expect(":");
  const Block block = builder.appendBlock(region, types);
  defineLabel(label, block);
  for (auto [value, argument] : llvm::zip(block.arguments(), names))
    define(argument, value, none);
  builder.setInsertionPointToEnd(block);
}

void BodyParser::defineLabel(const Token &label, Block block) {
  const llvm::StringRef text = lexer.contents(label);
  if (!labels.try_emplace({block.region().id(), text}, block).second)
    lexer.fail(label, "'" + label.text + "' is defined twice in this region");
  if (!isNumbering(text))
    builder.setName(block, module.name(text));
}

void BodyParser::parseOp(InlineText *owner) {
  Draft draft = parseDraft(terms, /*mayOmitArguments=*/owner != nullptr);
  if (lexer.failed())
    return;
  if (draft.info->has(Trait::TopLevel))
    return lexer.fail(draft.start,
                      "'" + llvm::StringRef(draft.info->name) + "' cannot stand inside a region");
  llvm::SmallVector<BodyBuilder, 2> regions;
  if (draft.info->has(Trait::ManyRegions)) {
    const Token first = lexer.token();
    regions.resize(skipRegions(lexer, *draft.info));
    if (regions.size() > UINT16_MAX)
      lexer.fail(first, "an op has at most " + llvm::Twine(UINT16_MAX) + " regions");
    lexer.seek(first);
  }

  const Region region = builder.insertionBlock().region();
  const bool ready = bindNames(draft);
  if (owner && (draft.info->has(Trait::Terminator) || draft.info->code == OpCode::Host))
    return lexer.fail(draft.start, "'" + llvm::StringRef(draft.info->name) + "' cannot be marked");
  if (owner && !ready) // only in braces may a definition follow its use
    return finishWaitingOps();
  if (owner)
    owner->prepare(draft);
  if (ready)
    typeLiterals(draft, region);
  if (lexer.failed())
    return;
  builder.setLocation(draft.location);
  const Op op = builder.create(stateOf(draft, region), regions);
  const uint32_t waitsFor = ready ? none : waiting.size();
  if (!ready) {
    waiting.push_back({op, draft});
  } else {
    if (typeLiteralsByRule(draft, op))
      builder.update(op, stateOf(draft, region));
    if (owner)
      owner->complete(op, draft);
    checkResult(op, draft);
  }
  if (owner && owner->opensBodies && op.regionCount() != 0 && !lexer.token().is("{")) {
    openRegion(op.region(0), regionArgumentTypes(op, 0), draft.arguments, none);
    return owner->open(op);
  }
  parseRegions(op, draft, waitsFor);
  if (!draft.result.is(Token::Value))
    return;
  const uint32_t result = define(draft.result, ready ? op.result() : Value(), waitsFor);
  if (!ready)
    waiting[waitsFor].result = result;
  if (op.is<MapInfoOp>() && !PointeeClause(op) && draft.items.front().kind == Item::Use)
    bindings[result].variable = bindings[draft.items.front().word].name;
}

void BodyParser::checkResult(Op op, const Draft &draft) {
  if (!draft.result.is(Token::Value) || op.result().type())
    return;
  const auto call = op.as<CallOp>();
  if (const Symbol callee = call.callee().symbol(); callee && !module.lookup(callee))
    lexer.fail(draft.start, "'@" + callee.str() + "' is not defined");
  else if (call && !calleeSignature(call))
    lexer.fail(draft.start, "a call of anything but a function needs a 'signature'");
  else if (op.info().result.kind == TypeRule::Member)
    lexer.fail(draft.start, typeVariable(op).str() + " has no such member");
  else
    lexer.fail(draft.start, "this '" + op.mnemonic() + "' gives no value");
}

// Names.

void BodyParser::name(Value value, llvm::StringRef text) {
  if (value && !isNumbering(text))
    builder.setName(value, module.name(text));
}

uint32_t BodyParser::define(const Token &token, Value value, uint32_t waitsFor) {
  const llvm::StringRef text = lexer.contents(token);
  uint32_t &current = visible.try_emplace(text, none).first->second;
  if (current != none && bindings[current].depth == depth)
    lexer.fail(token, "'" + token.text + "' is defined twice in this region");
  bindings.push_back({value, waitsFor, none, current, depth, text});
  current = bindings.size() - 1;
  definitions.push_back(current);
  name(value, text);
  return current;
}

/// Gives the operand's name to the argument that it binds. A map passes on that of its variable.
void BodyParser::rebind(const Token &operand, Value argument) {
  llvm::StringRef text = lexer.contents(operand);
  if (const Binding &map = bindings[visible.at(text)]; map.value.definingOp().is<MapInfoOp>())
    text = map.variable;
  if (text.empty())
    return;
  uint32_t &current = visible[text];
  bindings.push_back({argument, none, none, current, depth, text});
  definitions.push_back(current = bindings.size() - 1);
}

/// Resolves the uses that came before their definition in this region, and forgets its names.
void BodyParser::closeScope(size_t firstDefinition, size_t firstEarlyUse) {
  size_t kept = firstEarlyUse;
  for (size_t i = firstEarlyUse; i < earlyUses.size(); ++i) {
    Binding &use = bindings[earlyUses[i].first];
    use.sameAs = visible.lookup_or(use.name, none);
    if (use.sameAs == none)
      earlyUses[kept++] = earlyUses[i];
  }
  earlyUses.resize(kept);
  for (; definitions.size() > firstDefinition; definitions.pop_back())
    visible[bindings[definitions.back()].name] = bindings[definitions.back()].hides;
}

/// Returns whether everything that the draft names is known by now.
bool BodyParser::bindNames(Draft &draft) {
  bool ready = true;
  for (Item &item : draft.items) {
    if (item.kind == Item::Label)
      ready &= bool(blockOf(item, builder.insertionBlock().region()));
    if (item.kind != Item::Use)
      continue;
    const llvm::StringRef text = lexer.contents(item.token);
    item.word = visible.lookup_or(text, none);
    if (item.word == none) {
      item.word = bindings.size();
      earlyUses.emplace_back(item.word, item.token);
      bindings.push_back({.name = text});
    }
    ready &= bindings[item.word].value && bindings[item.word].waitsFor == none;
  }
  return ready;
}

const Binding &BodyParser::bindingOf(const Item &use) const {
  const Binding &binding = bindings[use.word];
  return binding.sameAs == none ? binding : bindings[binding.sameAs];
}

Block BodyParser::blockOf(const Item &label, Region region) {
  return labels.lookup({region.id(), lexer.contents(label.token)});
}

// Literals.

void BodyParser::typeLiteral(Item &item, Type type, TypeRule::Kind rule) {
  if (!type)
    type = defaultType(module, rule, terms.shapeOf(item.token));
  if (!type)
    return lexer.fail(item.token, "this constant needs a type before it");
  const Token resume = lexer.token();
  lexer.seek(item.token);
  item.word = terms.parseLiteral(type).word();
  item.kind = Item::Constant;
  lexer.seek(resume);
}

/// Types all the literals that do not need the finished op for it.
void BodyParser::typeLiterals(Draft &draft, Region region) {
  Block successor;
  for (Item &item : draft.items) {
    if (item.kind == Item::Label)
      successor = blockOf(item, region);
    if (item.kind != Item::Literal)
      continue;
    const TypeRule::Kind rule = draft.info->fields[item.field].type.kind;
    if (item.passedToSuccessor)
      typeLiteral(item, successor.arguments().lookup(item.index).type(), TypeRule::Any);
    else if (typeSource(rule) == TypeSource::Spelling)
      typeLiteral(item, {}, rule);
    else if (typeSource(rule) == TypeSource::Peers && !lexer.failed())
      typeLiteralsByPeers(draft, rule);
  }
}

// Operands that share a type take it from the first of these that exists: a declared type, a named
// value, a typed literal, the default type of the first literal.
void BodyParser::typeLiteralsByPeers(Draft &draft, TypeRule::Kind rule) {
  const auto isPeer = [&](const Item &item) {
    return !item.passedToSuccessor && draft.info->fields[item.field].type.kind == rule;
  };
  llvm::SmallDenseMap<uint32_t, Type, 4> types; // by row
  const auto typeOfRow = [&](uint32_t row) -> Type & {
    return types[rule == TypeRule::Row ? row : 0];
  };
  if (rule == TypeRule::Same)
    types[0] = draft.typeField();
  else
    for (auto [row, argument] : llvm::enumerate(draft.arguments))
      types[row] = argument.type;
  for (const Item::Kind kind : {Item::Use, Item::Constant, Item::Literal}) {
    for (Item &item : llvm::make_filter_range(draft.items, isPeer)) {
      if (item.kind != kind)
        continue;
      Type &type = typeOfRow(item.index);
      if (kind == Item::Literal)
        typeLiteral(item, type, rule);
      type = type ? type : valueOf(item).type();
    }
  }
}

/// Types the remaining literals, and returns whether there were any.
bool BodyParser::typeLiteralsByRule(Draft &draft, Op op) {
  bool any = false;
  for (Item &item : draft.items) {
    if (item.kind != Item::Literal)
      continue;
    typeLiteral(item, expectedOperandType(op, item.field, item.index), TypeRule::Any);
    any = true;
  }
  return any;
}

// Building.

Value BodyParser::valueOf(const Item &item) {
  if (item.kind == Item::Constant)
    return builder.constant(Constant::fromWord(item.word));
  return item.kind == Item::Use ? bindingOf(item).value : Value();
}

/// What is not known yet is left absent.
OpState BodyParser::stateOf(const Draft &draft, Region region) {
  OpState state(draft.info->code);
  for (llvm::ArrayRef<Item> rest = draft.items; !rest.empty();) {
    const Item &item = rest.consume_front();
    if (item.kind == Item::Plain) {
      state.add(item.field, item.word);
    } else if (item.kind == Item::Label) {
      Successor successor{blockOf(item, region)};
      while (!rest.empty() && rest.front().passedToSuccessor)
        successor.arguments.push_back(valueOf(rest.consume_front()));
      state.add(item.field, successor);
    } else {
      state.add(item.field, valueOf(item));
    }
  }
  return state;
}

void BodyParser::finish(WaitingOp &waiter) {
  const Op op = waiter.op;
  Draft &draft = waiter.draft;
  const Region region = op.block().region();
  for (const Item &item : draft.items)
    if (item.kind == Item::Label && !blockOf(item, region))
      lexer.fail(item.token, "'" + item.token.text + "' is not a block of this region");
  builder.setInsertionPointToEnd(op.block());
  typeLiterals(draft, region);
  builder.update(op, stateOf(draft, region));
  if (typeLiteralsByRule(draft, op))
    builder.update(op, stateOf(draft, region));

  builder.setType(op.result(), inferResultType(op));
  checkResult(op, draft);
  if (waiter.result != none) {
    bindings[waiter.result].value = op.result();
    name(op.result(), bindings[waiter.result].name);
  }
  if (draft.arguments.empty())
    return;
  const llvm::SmallVector<Type, 4> types = regionArgumentTypes(op, 0);
  for (auto [value, type, written] :
       llvm::zip(op.region(0).entry().arguments(), types, draft.arguments))
    builder.setType(value, written.type ? written.type : type);
}

// A depth-first search with a stack of its own, since chains of waiting ops can be long.
void BodyParser::finishWaitingOps() {
  if (!earlyUses.empty())
    lexer.fail(earlyUses[0].second, "'" + earlyUses[0].second.text + "' is not defined here");
  std::vector<uint32_t> stack;
  for (size_t i = waiting.size(); i-- != 0;)
    stack.push_back(i);
  while (!stack.empty() && !lexer.failed()) {
    WaitingOp &waiter = waiting[stack.back()];
    if (waiter.progress != WaitingOp::Untouched) {
      if (std::exchange(waiter.progress, WaitingOp::Finished) == WaitingOp::Started)
        finish(waiter);
      stack.pop_back();
      continue;
    }
    waiter.progress = WaitingOp::Started;
    for (const Item &item : waiter.draft.items) {
      const uint32_t source = item.kind == Item::Use ? bindingOf(item).waitsFor : none;
      if (source != none && waiting[source].progress == WaitingOp::Started)
        lexer.fail(item.token, "'" + item.token.text + "' is defined in terms of itself");
      else if (source != none)
        stack.push_back(source);
    }
  }
}

} // namespace

OpState plainState(const Draft &draft) {
  OpState state(draft.info->code);
  for (const Item &item : draft.items)
    state.add(item.field, item.word);
  return state;
}

unsigned skipRegions(Lexer &lexer, const OpInfo &info) {
  unsigned count = 0;
  for (; regionAt(lexer, info); ++count) {
    if (!lexer.token().is("{") && (lexer.take(), lexer.token().is("(")))
      lexer.skipGroup();
    lexer.token().is("{") ? lexer.skipGroup() : lexer.failExpected("'{'");
  }
  return count;
}

void parseInline(Builder &builder, TermParser &terms, InlineText &owner) {
  BodyParser(builder, terms).parseInline(owner);
}

void parseBody(Builder &builder, TermParser &terms, Op op, const Draft &draft) {
  BodyParser parser(builder, terms);
  parser.parseRegions(op, draft, none);
  parser.finishWaitingOps();
}

} // namespace davit::text
