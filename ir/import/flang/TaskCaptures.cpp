// flang lets a task or team use two kinds of address that belong to the thread that created it. One
// is that of a threadprivate copy, which flang looks up only once in each procedure and `parallel`.
// The other is the temporary descriptor of an earlier call, which may describe such a copy, or be
// gone when the task runs. So each task or team (a *runner*) computes these addresses again.
#include "ir/import/flang/Mends.h"

namespace davit::importer {
namespace {

bool runsOnAnotherThread(Op op) {
  return op.is<TaskOp>() || op.is<TaskloopOp>() || op.is<TeamsOp>();
}

/// The block that begins the construct's own code. The creator evaluates a loop's bounds.
Block firstBlockOf(Op construct) {
  while (construct.has(Trait::LoopWrapper))
    construct = construct.region(0).entry().front();
  return construct.regionCount() ? construct.region(0).entry() : Block();
}

/// The innermost runner that executes the op, or null. A loop's header belongs to the creator.
Op runnerOf(Op op) {
  bool isLoopHeader = op.has(Trait::LoopWrapper) || op.is<LoopNestOp>();
  for (Op outer = op.parent(); outer; outer = outer.parent()) {
    isLoopHeader &= outer.has(Trait::LoopWrapper);
    if (runsOnAnotherThread(outer) && !isLoopHeader)
      return firstBlockOf(outer).front() ? outer : Op(); // the input has not been verified yet
  }
  return {};
}

/// Whether the store fills a temporary descriptor. A variable's descriptor is filled by `memcpy`.
bool fillsDescriptor(StoreOp store) {
  constexpr int64_t version = 20240719; // flang's CFI_VERSION
  const auto last = store.value().definingOp().as<InsertValueOp>();
  if (!last || !store.address().definingOp().is<AllocaOp>() ||
      !last.value().type().is(Type::Pointer))
    return false;
  for (auto step = last; step; step = step.aggregate().definingOp().as<InsertValueOp>())
    if (llvm::equal(step.path().indices(), std::array{int64_t(Version)}))
      return step.value().integer() == version;
  return false;
}

class Mender {
public:
  explicit Mender(Builder &output) : builder(output) {}

  void run(Op function) {
    if (!anyOpIn(function, runsOnAnotherThread))
      return;
    llvm::SmallVector<Op> users;
    function.walk([&](Op op) {
      if (op.is<ThreadprivateOp>() || addresses.contains(op.as<GepOp>().base()))
        addresses.insert(op.result());
      if (const auto store = op.as<StoreOp>(); store && fillsDescriptor(store))
        descriptors[store.address()] = store.value().definingOp().as<InsertValueOp>();
      users.push_back(op);
    });
    for (const Op user : users)
      builder.replaceOperands(user, [&](Value operand) {
        if (descriptors.contains(operand) && !user.has(Trait::Construct))
          return descriptorFor(runnerOf(user), operand);
        return addresses.contains(operand) ? addressFor(runnerOf(user), operand) : operand;
      });
  }

private:
  Value descriptorFor(Op runner, Value slot) {
    const InsertValueOp filled = descriptors.lookup(slot);
    if (!runner || runnerOf(filled) == runner)
      return slot;
    if (const Value known = remade.lookup({runner, slot}))
      return known;
    InsertValueOperands own = filled.operands();
    if (addresses.contains(own.value))
      own.value = addressFor(runner, own.value);
    if (own.value == filled.value())
      builder.setInsertionPointBefore(firstBlockOf(runner).front());
    else
      builder.setInsertionPointBefore(own.value.definingOp().next());
    builder.setLocation(filled.location());
    const Value copy = builder.createAlloca(filled.result().type());
    builder.createStore(builder.createInsertValue(own), copy);
    return remade[{runner, slot}] = copy;
  }

  /// Recomputes an address in a threadprivate copy inside `runner`, for the thread that runs it.
  Value addressFor(Op runner, Value address) {
    if (!runner || runnerOf(address.definingOp()) == runner)
      return address;
    llvm::SmallVector<Op> steps;
    for (Value step = address; step && !remade.contains({runner, step});
         step = steps.back().as<GepOp>().base())
      steps.push_back(step.definingOp());
    for (const Op step : llvm::reverse(steps)) {
      builder.setLocation(step.location());
      const Value again = remake(runner, step);
      remade[{runner, step.result()}] = again;
    }
    return remade.lookup({runner, address});
  }

  Value remake(Op runner, Op step) {
    if (const auto first = step.as<ThreadprivateOp>()) {
      builder.setInsertionPointBefore(firstBlockOf(runner).front());
      return builder.createThreadprivate(first.variable());
    }
    GepOperands part = step.as<GepOp>().operands();
    part.base = remade.lookup({runner, part.base});
    builder.setInsertionPointBefore(part.base.definingOp().next());
    return builder.createGep(part);
  }

  Builder &builder;
  /// The addresses of threadprivate copies, and of their parts.
  llvm::DenseSet<Value> addresses;
  /// For each temporary descriptor, the op that puts the address of its data in.
  llvm::DenseMap<Value, InsertValueOp> descriptors;
  llvm::DenseMap<std::pair<Op, Value>, Value> remade;
};

} // namespace

void mendTaskCaptures(Builder &builder, Op function) { Mender(builder).run(function); }

} // namespace davit::importer
