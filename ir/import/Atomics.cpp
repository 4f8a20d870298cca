// OpenMP's atomics. In MLIR a read copies from memory to memory, and a capture is a pair of ops. In
// Davit a read returns a value, and a capture is one update whose result is stored.
#include "ir/import/Readers.h"

namespace davit::importer {
namespace {

/// Makes an update with the address and body of `update`, and the clauses of `op`.
Op makeUpdate(OpReader &op, OpReader &update) {
  if (!update.hasOperands(1) || !update.hasRegions(1))
    return {};
  const StringRef body = update.syntax.regions[0];
  const auto arguments = entryArguments(op.source, body);
  if (arguments.size() != 1) {
    update.fail("the region of an atomic update must have one argument");
    return {};
  }
  op.set("type", op.types.read(arguments[0].type));
  op.set("address", update.operands[0]);
  const Op made = op.complete();
  op.readRegion(body, made, 0);
  return made;
}

/// Makes an update that replaces the value by that of `write`.
Op makeExchange(OpReader &op, OpReader &write) {
  if (!write.hasOperands(2))
    return {};
  op.set("type", write.operands[1].type());
  op.set("address", write.operands[0]);
  op.takeProperties();
  const auto yieldValue = [&](llvm::ArrayRef<Value>) { op.builder.createYield(write.operands[1]); };
  return op.failed() ? Op() : op.builder.create(op.state, {yieldValue});
}

} // namespace

void readAtomicRead(OpReader &op) {
  if (!op.hasOperands(2))
    return;
  op.set("address", op.operands[0]);
  if (const Op read = op.complete())
    op.builder.createStore(read.result(), op.operands[1]);
}

void readAtomicUpdate(OpReader &op) { makeUpdate(op, op); }

void readAtomicCapture(OpReader &op) {
  if (!op.hasOperands(0) || !op.hasRegions(1))
    return;
  GenericOp first(op.source), second(op.source), last(op.source);
  Cursor cursor(op.source, op.syntax.regions[0]);
  for (GenericOp *part : {&first, &second, &last})
    if (!cursor.atEnd())
      part->read(cursor);
  const bool readsFirst = first.name == "omp.atomic.read";
  GenericOp &readSyntax = readsFirst ? first : second, &changeSyntax = readsFirst ? second : first;
  const bool writes = readsFirst && changeSyntax.name == "omp.atomic.write";
  if (readSyntax.name != "omp.atomic.read" || last.name != "omp.terminator" || !cursor.atEnd() ||
      !(writes || changeSyntax.name == "omp.atomic.update"))
    op.fail("an atomic capture must hold a read and an update, or a read and then a write");
  if (op.failed())
    return;

  OpReader read(op.importer, readSyntax, op.mapping), change(op.importer, changeSyntax, op.mapping);
  op.set("captureNew", !readsFirst);
  const Op update = writes ? makeExchange(op, change) : makeUpdate(op, change);
  if (!read.hasOperands(2))
    return;
  if (read.operands[0] != change.operands[0] ||
      op.types.read(read.require("element_type")) != update.result().type())
    return op.fail("both halves of an atomic capture must access the same variable");
  op.builder.createStore(update.result(), read.operands[1]);
  read.rejectUnused();
  change.rejectUnused();
}

} // namespace davit::importer
