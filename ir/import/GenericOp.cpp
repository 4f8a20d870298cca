// The grammar of a generic op.
#include "ir/import/GenericOp.h"

#include <llvm/Support/MathExtras.h>

namespace davit::importer {
namespace {

void readResults(Cursor &cursor, GenericOp &op) {
  if (cursor.peek() != '%')
    return;
  for (bool more = true; more; more = cursor.consume(',')) {
    const StringRef name = cursor.identifier('%');
    op.results.push_back({name, cursor.consume(':') ? cursor.natural() : 1});
  }
  cursor.expect('=');
}

void readName(Cursor &cursor, GenericOp &op) {
  if (cursor.peek() == '"') {
    op.name = cursor.quoted();
    return;
  }
  op.name = cursor.word();
  if (op.name != "module" && op.name != "return" && !op.name.contains('.'))
    op.fail("expected an op");
  op.fail("'" + excerpt(op.name) +
          "' is in MLIR's custom form; convert the file with 'mlir-opt "
          "--mlir-print-op-generic --mlir-print-debuginfo'");
}

void readTypeList(Cursor &cursor, llvm::SmallVectorImpl<StringRef> &types) {
  cursor.expect('(');
  for (bool first = true; cursor.nextItem(first, ')');)
    types.push_back(cursor.item());
}

void checkCounts(const GenericOp &op) {
  if (op.operands.size() != op.operandTypes.size())
    op.fail("the op has " + Twine(op.operands.size()) + " operands, but its type lists " +
            Twine(op.operandTypes.size()));
  uint64_t named = 0;
  for (const GenericOp::ValueName &result : op.results)
    named = llvm::SaturatingAdd(named, result.number);
  if (!op.results.empty() && named != op.resultTypes.size())
    op.fail("the op names " + Twine(named) + " results, but its type lists " +
            Twine(op.resultTypes.size()));
}

} // namespace

StringRef GenericOp::read(Cursor &cursor) {
  const char *start = cursor.here();
  results.clear();
  operands.clear();
  successors.clear();
  properties.clear();
  regions.clear();
  operandTypes.clear();
  resultTypes.clear();

  readResults(cursor, *this);
  readName(cursor, *this);
  cursor.expect('(');
  for (bool first = true; cursor.nextItem(first, ')');) {
    const StringRef operand = cursor.identifier('%');
    operands.push_back({operand, cursor.consume('#') ? cursor.natural() : 0});
  }
  if (cursor.consume('['))
    for (bool first = true; cursor.nextItem(first, ']');)
      successors.push_back(cursor.identifier('^'));
  if (cursor.consume('<')) {
    cursor.expect('{');
    properties.read(cursor, '}');
    cursor.expect('>');
  }
  propertyCount = properties.entries().size();
  if (cursor.consume('('))
    for (bool first = true; cursor.nextItem(first, ')');)
      regions.push_back(cursor.regionBody());
  if (cursor.consume('{'))
    properties.read(cursor, '}');
  cursor.expect(':');
  readSignature(cursor, operandTypes, resultTypes);
  location = readTrailingLocation(cursor);
  checkCounts(*this);
  return {start, size_t(cursor.here() - start)};
}

void readFile(Source &source, llvm::function_ref<void(const GenericOp &, StringRef)> visit) {
  GenericOp op(source);
  for (Cursor cursor(source, source.contents()); !cursor.atEnd();) {
    if (const char sigil = cursor.peek(); sigil == '#' || sigil == '!') {
      const StringRef name = cursor.identifier(sigil);
      cursor.expect('=');
      source.defineAlias(name, cursor.item('\n'));
    } else {
      visit(op, op.read(cursor));
    }
  }
}

void GenericOp::rejectUnread() {
  for (Dictionary::Entry &entry : properties.entries().drop_front(propertyCount)) {
    if (entry.taken)
      continue;
    // Without a `<{...}>`, a plain name may be a property in MLIR's older spelling.
    const auto [dialect, rest] = entry.name.split('.');
    entry.taken = rest.empty() ? propertyCount != 0 && name.starts_with("llvm.")
                               : dialect != "llvm" && dialect != "omp" && dialect != "mpi";
  }
  properties.rejectRest("property", name);
}

StringRef readBlockLabel(Cursor &cursor, llvm::SmallVectorImpl<BlockArgument> &arguments) {
  const StringRef label = cursor.identifier('^');
  if (cursor.consume('(')) {
    for (bool first = true; cursor.nextItem(first, ')');) {
      const StringRef name = cursor.identifier('%');
      cursor.expect(':');
      arguments.push_back({name, cursor.type()});
      readTrailingLocation(cursor);
    }
  }
  cursor.expect(':');
  return label;
}

llvm::SmallVector<BlockArgument> entryArguments(Source &source, StringRef region) {
  llvm::SmallVector<BlockArgument> arguments;
  Cursor cursor(source, region);
  if (cursor.peek() == '^')
    readBlockLabel(cursor, arguments);
  return arguments;
}

void readSignature(Cursor &cursor, llvm::SmallVectorImpl<StringRef> &inputs,
                   llvm::SmallVectorImpl<StringRef> &results) {
  readTypeList(cursor, inputs);
  cursor.expect("->");
  if (cursor.peek() == '(')
    readTypeList(cursor, results);
  else
    results.push_back(cursor.type());
}

StringRef readTrailingLocation(Cursor &cursor) {
  return cursor.peek() == 'l' && cursor.rest().starts_with("loc(") && cursor.consume("loc")
             ? cursor.enclosed('(')
             : StringRef();
}

} // namespace davit::importer
