// flang turns a `loop` among teams into `distribute parallel do`, or if it has a call or an inner
// `loop bind(parallel)`, into `distribute`. That loses three things:
//
// - The temporaries of the body and the indices of its inner loops stay variables of the team, so
//   the threads race on them. Each iteration gets its own.
// - Plain `distribute` does not say that the iterations are concurrent. It gets `order`.
// - The inner loop becomes a `do` outside any parallel region. It gets one.
#include "ir/import/flang/Mends.h"

#include <llvm/ADT/MapVector.h>

namespace davit::importer {
namespace {

Op enclosingConstructOf(Op op) {
  for (op = op.parent(); op && !op.has(Trait::Construct);)
    op = op.parent();
  return op;
}

/// The type of a scalar that is a copy made by `target` or `teams`; null for any other value.
Type typeOfTeamsCopy(Value variable) {
  const Op owner = variable.definingOp() ? Op() : variable.block().region().owner();
  const auto target = owner.as<TargetOp>();
  for (const auto [map, argument] : llvm::zip(target.maps(), target.mapsArguments()))
    if (argument == variable && mapOf(map).byCopy() && mapOf(map).bounds().empty())
      return mapOf(map).type();
  const auto teams = owner.as<TeamsOp>();
  for (const auto [recipe, copy] : llvm::zip(teams.privateSyms(), teams.privateVarsArguments()))
    if (copy == variable)
      return teams.module().lookup(recipe).as<PrivateOp>().type();
  return {};
}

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
  struct Use {
    Op first;
    unsigned count = 0;
  };

  void privatize(LoopNestOp nest) {
    llvm::MapVector<Value, Use> inside;
    llvm::DenseSet<Block> blocks;
    nest.walk([&](Op op) {
      if (op == nest)
        return;
      blocks.insert(op.block());
      op.forEachOperand(
          [&](Value operand) { ++inside.try_emplace(operand, Use{op}).first->second.count; });
    });
    llvm::DenseMap<Value, Value> copies;
    for (const auto &[variable, use] : inside) {
      if (!variable.block() || blocks.contains(variable.block()))
        continue;
      insertBefore(builder, nest.body().entry().front());
      const auto slot = variable.definingOp().as<AllocaOp>();
      const auto store = use.first.as<StoreOp>();
      if (slot && isTemporary(slot) && use.count == uses.lookup(variable))
        builder.move(slot);
      else if (store.address() == variable && isLoopIndex(store) && typeOfTeamsCopy(variable))
        copies[variable] = builder.createAlloca(typeOfTeamsCopy(variable));
    }
    nest.walk([&](Op op) {
      if (op != nest)
        builder.replaceOperands(op, [&](Value old) { return copies.lookup_or(old, old); });
    });
  }

  static bool isTemporary(AllocaOp slot) {
    return slot.parent().is<TeamsOp>() && (!slot.count() || slot.count().constant());
  }

  /// A `do` loop stores its index, which is an argument of the block, at the start of its body.
  static bool isLoopIndex(StoreOp store) {
    const Value value = store.value();
    return value.type().is(Type::Integer) && value.block() && !value.definingOp() &&
           value.block() != value.block().region().entry();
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
