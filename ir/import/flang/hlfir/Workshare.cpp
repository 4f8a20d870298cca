// flang expands `workshare` by sharing out each loop over the elements of an array, and giving the
// code between those loops to a `single`. That goes wrong in two ways. A temporary that one thread
// has filled on its own stack is read by all, as for `cshift`, `matmul` or an argument that is an
// expression. And a loop inside another, as in `forall`, loses its barrier.
//
// So only statements that are known to need neither stay in the `workshare`. The others move to a
// `single`, which is as much sharing as OpenMP demands.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

bool isArrayExpression(FirValue value) {
  StringRef type = value.type;
  return type.consume_front("!hlfir.expr<") && (type.front() == '?' || llvm::isDigit(type.front()));
}

bool isSafeToShare(const FirOp &op) {
  if (op.name == "hlfir.elemental") {
    bool hasInnerLoop = false;
    op.walk([&](const FirOp &inner) {
      hasInnerLoop = hasInnerLoop || llvm::any_of(inner.results, isArrayExpression);
    });
    return !hasInnerLoop;
  }
  const StringRef dialect = op.name.split('.').first;
  return dialect == "arith" || dialect == "math" || dialect == "complex" ||
         op.is({"fir.address_of", "fir.box_addr",    "fir.box_dims",      "fir.box_elesize",
                "fir.call",       "fir.convert",     "fir.extract_value", "fir.insert_value",
                "fir.load",       "fir.negc",        "fir.addc",          "fir.subc",
                "fir.mulc",       "fir.divc",        "fir.shape",         "fir.shape_shift",
                "fir.undefined",  "hlfir.all",       "hlfir.any",         "hlfir.assign",
                "hlfir.count",    "hlfir.declare",   "hlfir.designate",   "hlfir.destroy",
                "hlfir.maxval",   "hlfir.minval",    "hlfir.dot_product", "hlfir.no_reassoc",
                "hlfir.product",  "hlfir.transpose", "hlfir.shape_of",    "hlfir.sum"});
}

/// Whether the op names a temporary that flang has put on the stack ahead of the construct.
bool usesStackTemporary(const Hlfir &hlfir, const FirOp &op) {
  return llvm::any_of(op.operands,
                      [&](FirValue each) { return hlfir.definition(each, "fir.alloca"); });
}

/// Statements in a row that are all safe to share, or all unsafe.
struct Part {
  const FirOp *first;
  bool isShared;
};

std::vector<Part> findParts(const Hlfir &hlfir, const FirRegion &body) {
  std::vector<Part> statements;
  const char *lastUse = nullptr;
  const FirOp *previous = nullptr;
  for (const FirOp *op : llvm::drop_end(body.ops)) {
    if (!previous || (op->location != previous->location && lastUse < op->text.begin()))
      statements.push_back({op, true});
    statements.back().isShared &= isSafeToShare(*op) && !usesStackTemporary(hlfir, *op);
    for (const FirUse use : hlfir.uses(*op))
      lastUse = std::max(lastUse, use.user->text.begin());
    previous = op;
  }
  statements.erase(
      llvm::unique(statements, [](Part a, Part b) { return a.isShared == b.isShared; }),
      statements.end());
  return statements;
}

std::string opening(Part part, bool isNowait) {
  return std::string(part.isShared ? "\"omp.workshare\"() <{" : "\"omp.single\"() <{") +
         (isNowait ? "nowait" : "") + (isNowait && !part.isShared ? ", " : "") +
         (part.isShared ? "" : "operandSegmentSizes = array<i32: 0, 0, 0, 0>") + "}> ({\n";
}

void split(Hlfir &hlfir, const FirOp &workshare) {
  const std::vector<Part> parts = findParts(hlfir, workshare.regions[0]);
  if (llvm::all_of(parts, [](Part part) { return part.isShared; }))
    return;
  const std::string place = (" : () -> () loc(" + workshare.location + ")\n").str();
  for (const Part &part : parts) {
    const std::string next = opening(part, &part == &parts.back() && workshare.has("nowait"));
    const char *at = part.first->text.begin();
    if (&part == &parts.front())
      hlfir.replace(workshare.text.take_front(at - workshare.text.begin()), next);
    else
      hlfir.replace({at, 0}, "\"omp.terminator\"()" + place + "})" + place + next);
  }
}

} // namespace

void mendWorkshare(Hlfir &hlfir) {
  // flang gives a body of several blocks to one thread anyway.
  for (const FirOp &op : hlfir.opsNamed("omp.workshare"))
    if (!op.regions[0].hasSeveralBlocks)
      split(hlfir, op);
}

} // namespace davit::hlfir
