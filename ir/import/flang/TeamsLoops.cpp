// flang turns a `loop` among teams into `distribute parallel do`, or if it has a call or an inner
// `loop bind(parallel)`, into `distribute`. That loses three things:
//
// - The temporaries of the body stay variables of the team, so the threads race on them. Each
//   iteration gets its own. InnerIndices.cpp does the same for the indices of inner loops.
// - Plain `distribute` does not say that the iterations are concurrent. It gets `order`.
// - The inner loop becomes a `do` outside any parallel region. It gets one.
#include "ir/import/flang/Mends.h"

#include <llvm/ADT/MapVector.h>

namespace davit::importer {
namespace {

class Mender {
public:
  Mender(Builder &output, Op function) : builder(output) {
    function.walk([&](Op op) { op.forEachOperand([&](Value operand) { ++uses[operand]; }); });
  }

  void run(LoopNestOp nest) {
    const Op top = topOfComposite(nest);
    const bool isInner = top.is<WsloopOp>() && enclosingConstructOf(top).is<DistributeOp>();
    if (!isInner && !top.is<DistributeOp>())
      return;
    privatize(nest);
    if (isInner) {
      insertBefore(builder, top);
      builder.createParallel({}, [&](llvm::ArrayRef<Value>) { builder.move(top); });
    } else if (nest.parent() == top && fitsConcurrentLoop(nest)) {
      edit(builder, top.as<DistributeOp>(), [](auto &fields) { fields.concurrent = true; });
    }
  }

private:
  void privatize(LoopNestOp nest) {
    llvm::MapVector<Value, unsigned> inside;
    llvm::DenseSet<Block> blocks;
    nest.walk([&](Op op) {
      if (op == nest)
        return;
      blocks.insert(op.block());
      op.forEachOperand([&](Value operand) { ++inside[operand]; });
    });
    for (const auto &[variable, count] : inside) {
      const auto slot = variable.definingOp().as<AllocaOp>();
      if (slot && isTemporary(slot) && !blocks.contains(slot.block()) &&
          count == uses.lookup(variable)) {
        insertBefore(builder, nest.body().entry().front());
        builder.move(slot);
      }
    }
  }

  static bool isTemporary(AllocaOp slot) {
    return slot.parent().is<TeamsOp>() && (!slot.count() || slot.count().constant());
  }

  /// Whether the loop reaches no construct that `order(concurrent)` would forbid or has no use for.
  static bool fitsConcurrentLoop(LoopNestOp nest) {
    llvm::SetVector<Op> code;
    code.insert(nest);
    const auto isUnfit = [&](Op op) {
      if (const Op callee = op.is<CallOp>() ? calleeOf(op.as<CallOp>()) : Op())
        code.insert(callee);
      return op.has(Trait::Construct) && !op.is<SimdOp>() &&
             !op.mnemonic().starts_with("omp.atomic");
    };
    for (size_t i = 0; i < code.size(); ++i)
      if (anyOpIn(code[i], isUnfit))
        return false;
    return true;
  }

  Builder &builder;
  llvm::DenseMap<Value, unsigned> uses;
};

} // namespace

void mendTeamsLoops(Module &module, llvm::function_ref<bool(Location)> isLoopDirective) {
  Builder builder(module);
  for (const Op function : module.ops()) {
    llvm::SmallVector<LoopNestOp> nests;
    function.walk([&](Op op) {
      if (op.is<LoopNestOp>() && isLoopDirective(op.location()))
        nests.push_back(op.as<LoopNestOp>());
    });
    if (nests.empty())
      continue;
    Mender mender(builder, function);
    for (const LoopNestOp nest : llvm::reverse(nests)) // inner loops first
      mender.run(nest);
  }
}

} // namespace davit::importer
