// The public entry point. It recognizes flang's MLIR and hands the reader the table of mends for
// it. The mends that take only a few lines are here too.

#include "ir/import/flang/Mends.h"

#include <davit/Import.h>

namespace davit::importer {
namespace {

/// flang puts fast-math flags on every call and select, even where the result is no floating-point
/// value and they mean nothing.
void dropNeedlessFastMath(OpReader &op) {
  const Type type = op.resultType();
  if (!(type.is(Type::Struct) ? type.member(0) : type).scalar().is(Type::Float))
    op.take("fastmathFlags");
}

/// flang keeps `ordered(n)` but only the outermost of the n loops, which is invalid. Without an
/// `ordered` or `doacross` op in the body the clause has no effect, so it is dropped.
void dropUnusedOrdered(OpReader &op, Op made) {
  const auto loop = made.as<WsloopOp>();
  const auto waits = [](Op inner) { return inner.is<DoacrossOp>() || inner.is<OrderedOp>(); };
  if (loop.orderedLoops() != 0 && !anyOpIn(loop, waits))
    edit(op.builder, loop, [](OrderedClauseOps &clause) { clause = {}; });
}

/// When flang expands `workshare`, each `single` broadcasts its temporaries with `copyprivate`. The
/// last one also has `nowait`, which forbids that clause. No later code uses the values.
void dropLastBroadcast(OpReader &op, Op made) {
  const auto single = made.as<SingleOp>();
  if (single.nowait() && single.copyprivateSyms()[0].str().starts_with("_workshare_copy_"))
    edit(op.builder, single, [](CopyprivateClauseOps &clause) { clause = {}; });
}

/// flang marks a function `nohost` if only kernels call it in this file, but another file may call
/// it on the host.
void keepOnHost(Builder &builder, FuncOp function) {
  if (function.deviceType() == DeviceType::Nohost)
    edit(builder, function, [](FuncOperands &fields) { fields.deviceType = DeviceType::Any; });
}

void mendFunction(OpReader &op, Op function) {
  keepOnHost(op.builder, function.as<FuncOp>());
  mendTargetConstructs(op.builder, function);
  mendOptionals(op.builder, function, op.take("arg_attrs").elements());
  mendTaskCaptures(op.builder, function);
  mendInnerIndices(op.builder, function);
}

constexpr OpHook hooks[] = {
    {"llvm.call", dropNeedlessFastMath},
    {"llvm.call_intrinsic", dropNeedlessFastMath},
    {"llvm.intr.", dropNeedlessFastMath},
    {"llvm.select", dropNeedlessFastMath},
    {"llvm.func", nullptr, mendFunction},
    {"omp.map.info", nullptr,
     [](OpReader &op, Op map) { mendMap(op.builder, map.as<MapInfoOp>()); }},
    {"omp.single", nullptr, dropLastBroadcast},
    {"omp.wsloop", nullptr, dropUnusedOrdered},
};

/// flang claims `nocapture` even for a dummy argument that a task uses after the call has returned.
constexpr StringRef untrustedAttributes[] = {"nocapture"};

/// flang signs each module with its name and with its default kinds; either is enough.
Mends chooseMends(const Dictionary &attributes) {
  if (attributes.peek("llvm.ident").spelling().contains("flang") ||
      attributes.peek("fir.defaultkind"))
    return {hooks, untrustedAttributes, declareTestedTypes};
  return {};
}

} // namespace
} // namespace davit::importer

davit::Diagnostics davit::importMlir(Module &module, llvm::StringRef text,
                                     llvm::StringRef fileName) {
  text.consume_front("\xEF\xBB\xBF");
  return importer::Importer(module, text, fileName).run(importer::chooseMends);
}
