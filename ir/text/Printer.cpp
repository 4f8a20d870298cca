// Prints ops by following their formats; it knows no op in particular. It leaves out exactly what
// the parser infers, and takes unverified IR, since that is when one most wants to see it.

#include "ir/text/Printer.h"

#include "ir/Limits.h"
#include "ir/Queries.h"
#include "ir/TypeRules.h"
#include "ir/text/LocalNames.h"
#include "ir/text/TermPrinter.h"

#include <davit/Text.h>

#include <llvm/Support/raw_ostream.h>

namespace davit {
namespace text {
namespace {

using detail::Word;

/// The type that the parser will infer for the literals among operands that must have one type.
struct Peers {
  Type type;
  /// Whether there are only literals, so that the first one has to give the type.
  bool anchoredByLiteral = false;
  bool agree = true;
};

Peers samePeers(Op op) {
  Peers peers;
  Type literalType;
  for (auto [field, kind] : llvm::enumerate(op.info().fields)) {
    if (kind.storage == Storage::Type && kind.name == "type" && op.isPresent(field))
      return {op.get<Type>(field)};
    if (kind.type.kind != TypeRule::Same)
      continue;
    for (size_t i = 0, count = kind.isList ? op.list<Word>(field).size() : 1; i < count; ++i) {
      const Value value = kind.isList ? op.list<Value>(field)[i] : op.get<Value>(field);
      if (!value.constant())
        return {value.type()};
      literalType = literalType ? literalType : value.type();
      peers.agree &= value.type() == literalType;
    }
  }
  return {literalType, true, peers.agree};
}

class OpPrinter {
public:
  OpPrinter(Op topLevel, TermPrinter &termPrinter, const PrintOptions &chosen, std::string &text)
      : module(topLevel.module()), terms(termPrinter), options(chosen), names(topLevel), out(text) {
  }
  /// This one can only print headers.
  OpPrinter(const Module &of, TermPrinter &termPrinter, NameOf givenNames, std::string &text)
      : module(of), terms(termPrinter), nameOf(givenNames), out(text) {}

  void printOp(Op next, unsigned depth);
  void printHeader(Op next);

private:
  void printLocal(Value value) { nameOf ? void(out += nameOf(value)) : names->print(out, value); }
  void printLocation();
  void printRegion(Op owner, unsigned index, size_t named, unsigned depth);
  void printBlockHeader(Block block, unsigned depth);
  bool isImplied(Op last) const;

  void printFormat(Format format, size_t row);
  bool isPresent(Format group, size_t row) const;
  void printField(unsigned field, size_t row);
  void printCases(const FieldInfo &field, Word word);
  void printSignature(unsigned field);
  void printOperand(unsigned field, size_t row, Value value);
  void printValue(Value value, Type inferred, TypeRule::Kind rule);
  void printSuccessor(const Successor &successor);
  Word wordAt(unsigned field, size_t row) const {
    return op.info().fields[field].isList ? op.list<Word>(field).lookup(row) : op.word(field);
  }
  /// The output, after appending the space that the format has asked for, if any.
  std::string &spaced() { return std::exchange(owesSpace, false) ? out += ' ' : out; }

  const Module &module;
  TermPrinter &terms;
  const PrintOptions options{};
  const std::optional<LocalNames> names;
  const NameOf nameOf{};
  std::string &out;

  // The op whose header is being printed.
  Op op;
  unsigned firstField = 0; // of the clause
  size_t namedArguments = 0;
  std::optional<Peers> peers;
  bool owesSpace = false;
};

void OpPrinter::printOp(Op next, unsigned depth) {
  out.append(size_t(2) * depth, ' ');
  if (next.result() && names->isWritten(next.result())) {
    names->print(out, next.result());
    out += " = ";
  }
  printHeader(next);
  const size_t named = namedArguments;
  if (depth == limits::regionDepth && next.regionCount() != 0)
    (out += ' ') += tooDeep;
  for (unsigned i = 0; i < next.regionCount() && depth < limits::regionDepth; ++i)
    if (!next.region(i).empty())
      printRegion(next, i, i == 0 ? named : 0, depth);
  out += '\n';
}

void OpPrinter::printHeader(Op next) {
  op = next;
  out += op.mnemonic();
  firstField = namedArguments = 0;
  peers.reset();
  owesSpace = true;
  printFormat(formatOf(op.info().format), 0);
  for (const ClauseInfo &clause : op.info().clauses) {
    if (!op.isPresent(clause))
      continue;
    (out += ' ') += clause.keyword;
    owesSpace = false;
    firstField = clause.firstField;
    printFormat(formatOf(clause.format), 0);
  }
  if (options.locations)
    printLocation();
}

void OpPrinter::printLocation() {
  const Location location = op.location();
  printString(out += " loc(", location.file.str());
  if (location.line || location.column)
    out += ":" + std::to_string(location.line) + ":" + std::to_string(location.column);
  out += ')';
}

// Regions.

/// The first `named` of the region's arguments were named in the op's header.
void OpPrinter::printRegion(Op owner, unsigned index, size_t named, unsigned depth) {
  const Region region = owner.region(index);
  const List<Value> arguments = region.entry().arguments().slice(named, SIZE_MAX);
  const std::string_view label =
      owner.has(Trait::ManyRegions) ? "body" : owner.info().regions[index].name;
  if (label != "body" || !arguments.empty())
    (out += ' ') += label;
  for (size_t i = 0; i < arguments.size(); ++i)
    names->print(out += i ? ", " : "(", arguments[i]);
  out += arguments.empty() ? " {\n" : ") {\n";
  for (const Block block : region.blocks()) {
    if (block != region.entry() || names->isWritten(block))
      printBlockHeader(block, depth);
    for (const Op inner : block.ops())
      if (!isImplied(inner))
        printOp(inner, depth + 1);
  }
  out.append(size_t(2) * depth, ' ') += '}';
}

void OpPrinter::printBlockHeader(Block block, unsigned depth) {
  names->print(out.append(size_t(2) * depth, ' '), block);
  const List<Value> arguments = block == block.region().entry() ? List<Value>() : block.arguments();
  for (size_t i = 0; i < arguments.size(); ++i) {
    names->print(out += i ? ", " : "(", arguments[i]);
    (out += ": ") += terms.spell(arguments[i].type());
  }
  out += arguments.empty() ? ":\n" : "):\n";
}

/// Whether the op is the empty `yield` or `return` that the parser adds by itself.
bool OpPrinter::isImplied(Op last) const {
  if (options.locations || last.next() || last.block().next())
    return false;
  if (last.previous() && last.previous().has(Trait::Terminator))
    return false;
  return last.code() == (last.parent().is<FuncOp>() ? OpCode::Return : OpCode::Yield) &&
         !last.isPresent(0);
}

// Formats.

void OpPrinter::printFormat(Format format, size_t row) {
  while (!format.empty()) {
    const FormatToken &token = format.consume_front();
    owesSpace |= token.spaceBefore;
    switch (token.kind) {
    case FormatToken::Word:
    case FormatToken::Punctuation:
      spaced() += token.text;
      break;
    case FormatToken::Field:
      printField(firstField + token.field, row);
      break;
    case FormatToken::Argument:
    case FormatToken::TypedArgument: {
      const Value argument = op.boundArguments(firstField + token.field).lookup(row);
      spaced();
      printLocal(argument);
      if (token.kind == FormatToken::TypedArgument)
        (out += " : ") += terms.spell(argument.type());
      ++namedArguments;
      break;
    }
    case FormatToken::BeginOptional:
      if (const Format group = takeGroup(format); isPresent(group, row))
        printFormat(group, row);
      break;
    case FormatToken::BeginRows: {
      const Format group = takeGroup(format);
      for (size_t i = 0, rows = countRows(op, group, firstField); i < rows; ++i) {
        out += i ? "," : "";
        owesSpace |= i != 0;
        printFormat(group, i);
      }
      break;
    }
    case FormatToken::EndOptional:
    case FormatToken::EndRows:
      break;
    }
  }
}

bool OpPrinter::isPresent(Format group, size_t row) const {
  bool wholeLists = false; // whether the rows are inside the group, not the group inside a row
  for (const FormatToken &token : group) {
    wholeLists |= token.kind == FormatToken::BeginRows;
    const unsigned field = firstField + token.field;
    if (token.kind == FormatToken::Field && (wholeLists ? op.word(field) : wordAt(field, row)))
      return true;
  }
  return false;
}

void OpPrinter::printField(unsigned field, size_t row) {
  const FieldInfo &kind = op.info().fields[field];
  const Word word = wordAt(field, row);
  spaced();
  switch (kind.storage) {
  case Storage::Operand:
    return printOperand(field, row, Value(op.tables(), word));
  case Storage::Successor:
    return printSuccessor(Successor::decode(op.tables(), word));
  case Storage::Flag:
    out += kind.detail;
    return;
  case Storage::Integer:
  case Storage::Positive:
    out += std::to_string(int64_t(word));
    return;
  case Storage::Enum:
  case Storage::Bits:
    return printCases(kind, word);
  case Storage::String:
    return printString(out, Name::fromWord(word).str());
  case Storage::Symbol:
    return printName(out, '@', Symbol::fromWord(word).str());
  case Storage::Type:
    out += terms.spell(Type::fromWord(word));
    return;
  case Storage::Signature:
    return printSignature(field);
  case Storage::Constant:
    if (Constant::fromWord(word).type() != typeVariable(op))
      (out += terms.spell(Constant::fromWord(word).type())) += ' ';
    return terms.printLiteral(out, Constant::fromWord(word));
  case Storage::Attributes:
    return terms.printAttributes(out, Attributes::fromWord(word));
  case Storage::Path:
    return printPath(out, Path::fromWord(word));
  }
}

void OpPrinter::printCases(const FieldInfo &field, Word word) {
  if (field.storage == Storage::Enum) {
    out += word < field.cases.size() && !field.cases[word].empty() ? field.cases[word] : "<absent>";
    return;
  }
  llvm::ListSeparator comma;
  for (auto [bit, spelling] : llvm::enumerate(field.cases))
    if ((word >> bit) & 1)
      (out += llvm::StringRef(comma)) += spelling;
}

// A signature also spells the two fields after it: the attributes of parameters and result.
void OpPrinter::printSignature(unsigned field) {
  const Type given = op.get<Type>(field), type = given.is(Type::Function) ? given : Type();
  const List<Value> parameters = op.region(0).entry().arguments();
  llvm::ListSeparator comma;
  out += '(';
  for (uint64_t i = 0; i < type.size(); ++i) {
    out += llvm::StringRef(comma);
    if (i < parameters.size()) {
      names->print(out, parameters[i]);
      out += ": ";
    }
    out += terms.spell(type.member(i));
    if (const Attributes attributes = op.list<Attributes>(field + 1).lookup(i))
      terms.printAttributes(out += ' ', attributes);
  }
  namedArguments += type.size();
  if (type.isVariadic())
    (out += llvm::StringRef(comma)) += "...";
  out += ')';
  if (type.result())
    (out += " -> ") += terms.spell(type.result());
  if (const auto attributes = op.get<Attributes>(field + 2))
    terms.printAttributes(out += ' ', attributes);
}

// Operands.

void OpPrinter::printOperand(unsigned field, size_t row, Value value) {
  const TypeRule::Kind rule = op.info().fields[field].type.kind;
  if (!value.constant() || typeSource(rule) == TypeSource::Spelling)
    return printValue(value, {}, rule);
  if (rule == TypeRule::Row)
    return printValue(value, op.boundArguments(0).lookup(row).type(), rule);
  if (rule != TypeRule::Same)
    return printValue(value, expectedOperandType(op, field, row), rule);
  if (!peers)
    peers = samePeers(op);
  if (!std::exchange(peers->anchoredByLiteral, false))
    return printValue(value, peers->type, rule);
  if (peers->agree)
    return printValue(value, {}, rule);
  terms.printLiteral((out += terms.spell(value.type())) += ' ', value.constant());
}

/// Writes a literal's type unless it is `inferred` or, if that is null, the default.
void OpPrinter::printValue(Value value, Type inferred, TypeRule::Kind rule) {
  const Constant constant = value.constant();
  if (!constant || (nameOf && !nameOf(value).empty()))
    return printLocal(value);
  if (constant.type() != (inferred ? inferred : defaultType(module, rule, shapeOf(constant))))
    (out += terms.spell(constant.type())) += ' ';
  terms.printLiteral(out, constant);
}

void OpPrinter::printSuccessor(const Successor &successor) {
  names->print(out, successor.block);
  for (auto [index, argument] : llvm::enumerate(successor.arguments)) {
    out += index ? ", " : "(";
    printValue(argument, successor.block.arguments().lookup(index).type(), TypeRule::Any);
  }
  out += successor.arguments.empty() ? "" : ")";
}

} // namespace

std::string printHeader(Op op, NameOf nameOf) {
  TermPrinter terms;
  std::string text;
  OpPrinter(op.module(), terms, nameOf, text).printHeader(op);
  return text;
}

std::string printAlone(Op topLevel) {
  TermPrinter terms;
  std::string text;
  OpPrinter(topLevel, terms, {}, text).printOp(topLevel, 0);
  return text;
}

} // namespace text

void print(const Module &module, llvm::raw_ostream &os, const PrintOptions &options) {
  std::string header = "davit " + std::to_string(text::formatVersion) + "\n";
  for (const Attribute &attribute : module.attributes().list()) {
    text::printKey(header += "module ", attribute.name.str());
    text::printString(header += " = ", attribute.text.str());
    header += '\n';
  }
  // The aliases stand first, and are known only once the ops are printed.
  text::TermPrinter terms(module);
  std::string ops;
  bool setApart = true;
  for (const Op op : module.ops()) {
    ops += setApart || hasBody(op) ? "\n" : "";
    setApart = hasBody(op);
    text::OpPrinter(op, terms, options, ops).printOp(op, 0);
  }
  os << header << (terms.aliasDefinitions().empty() ? "" : "\n") << terms.aliasDefinitions() << ops;
}

} // namespace davit
