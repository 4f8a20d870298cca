// An absent argument has a null address, which is what `present` tests. For a construct, flang
// copies descriptors and scalars, and the copy always seems present. So wherever a copy's address
// is tested or passed on, it is replaced by null if the original is absent.
#include "ir/import/flang/Mends.h"

namespace davit::importer {
namespace {

class Mender {
public:
  Mender(Builder &output, Op function, llvm::ArrayRef<Attr> parameterAttributes)
      : builder(output), entry(function.region(0).entry()) {
    for (const auto [parameter, attributes] : llvm::zip(entry.arguments(), parameterAttributes))
      if (parameter.type().is(Type::Pointer) && attributes.spelling().contains("fir.optional"))
        optionals.insert(parameter);
  }

  void run(Op function);

private:
  void mendDescriptors(TargetOp target);
  void clearDescriptor(IntrinsicOp copy);
  void mendCopies(TargetOp target);
  void mendOnHost(Op op);
  Value readable(Value optional, Type type);
  void note(Op op);
  bool mayBeAbsent(Value address) const;
  Value null() { return builder.constant(builder.module().zero(builder.module().pointerType())); }
  Value isNonNull(Value address) { return builder.createICmp(IntPredicate::Ne, address, null()); }
  Value passPresence(TargetOp target, Value address);

  Builder &builder;
  Block entry;
  llvm::DenseSet<Value> optionals;
  /// The `memcpy` ops that copy a descriptor to a slot only if the argument is present.
  llvm::DenseSet<Op> guardedCopies;
  /// The condition of each such copy, keyed by the block that follows it and by its slot.
  llvm::DenseMap<std::pair<Block, Value>, Value> tests;
  /// Slots that are used by more than such copies and maps. They are the program's own variables.
  llvm::DenseSet<Value> variables;
  /// The optional scalar argument behind each private copy on the host.
  llvm::DenseMap<Value, Value> originals;
};

void Mender::run(Op function) {
  llvm::SmallVector<Op> ops;
  const bool hasMaps = anyOpIn(function, [](Op op) { return op.is<MapInfoOp>(); });
  if (!hasMaps && optionals.empty())
    return;
  function.walk([&](Op op) {
    note(op);
    ops.push_back(op);
  });
  for (const Op op : ops) {
    if (const auto target = op.as<TargetOp>()) {
      mendDescriptors(target);
      mendCopies(target);
    } else if (hasMaps && guardedCopies.contains(op)) {
      clearDescriptor(op.as<IntrinsicOp>());
    } else if (!optionals.empty()) {
      mendOnHost(op);
    }
  }
}

/// The argument's address, or if it is absent that of a spare slot.
Value Mender::readable(Value optional, Type type) {
  builder.setInsertionPointBefore(entry.front());
  const Value spare = builder.createAlloca(type);
  return builder.createSelect(isNonNull(optional), optional, spare);
}

void Mender::mendOnHost(Op op) {
  builder.setLocation(op.location());
  if (op.is<PtrToIntOp>() || op.is<CallOp>())
    return builder.replaceOperands(op, [&](Value address) {
      const Value original = originals.lookup(address);
      if (!original)
        return address;
      builder.setInsertionPointBefore(op);
      return builder.createSelect(isNonNull(original), address, null());
    });

  const PrivateClause clause(op);
  llvm::SmallDenseMap<Value, Value> sources;
  for (const auto [name, variable, copy] :
       llvm::zip(clause.privateSyms(), clause.privateVars(), clause.privateVarsArguments())) {
    const auto recipe = builder.module().lookup(name).as<PrivateOp>();
    const Value original = optionals.contains(variable) ? variable : originals.lookup(variable);
    if (!original || !recipe || !recipe.init().empty())
      continue;
    originals[copy] = original;
    if (original == variable && recipe.firstprivate())
      sources[variable] = readable(variable, recipe.type());
  }
  if (!sources.empty())
    builder.replaceOperands(op, [&](Value old) { return sources.lookup_or(old, old); });
}

bool Mender::mayBeAbsent(Value address) const {
  if (!address || address.constant() || address.definingOp().is<AllocaOp>())
    return false;
  return address.definingOp() || address.block() != entry || optionals.contains(address);
}

void Mender::note(Op op) {
  if (const auto branch = op.as<CondBrOp>()) {
    const Value tested = branch.condition().definingOp().as<ICmpOp>().lhs();
    const Op last = branch.ifTrue().block.back();
    const auto copy = last.previous().as<IntrinsicOp>();
    if (mayBeAbsent(tested.definingOp().as<PtrToIntOp>().value()) && bulkSource(copy) &&
        last.is<BrOp>() && last.as<BrOp>().destination().block == branch.ifFalse().block) {
      guardedCopies.insert(copy);
      tests[{branch.ifFalse().block, copy.arguments()[0]}] = branch.condition();
    }
  } else if (!op.is<GepOp>() && !op.is<MapInfoOp>() && !guardedCopies.contains(op)) {
    op.forEachOperand([&](Value operand) {
      if (operand.definingOp().is<AllocaOp>())
        variables.insert(operand);
    });
  }
}

void Mender::mendDescriptors(TargetOp target) {
  llvm::SmallDenseMap<Value, Value> addresses, replacements;
  for (const auto [index, handle] : llvm::enumerate(target.maps())) {
    const auto map = mapOf(handle);
    const auto data = mapOf(map.members()[0]);
    const Value slot = map.variable();
    if (map.members().size() != 1 || !slot.definingOp().is<AllocaOp>() ||
        variables.contains(slot) || data.pointerAddress().definingOp().as<GepOp>().base() != slot ||
        llvm::is_contained(target.privateMaps(), int64_t(index)))
      continue;
    const Value isPresent = tests.lookup({map.block(), slot});
    if (!isPresent)
      continue;
    builder.setInsertionPointBefore(target);
    builder.setLocation(map.location());
    Value &address = addresses[slot];
    if (!address)
      address = builder.createSelect(isPresent, slot, null());
    GepOperands pointer = data.pointerAddress().definingOp().as<GepOp>().operands();
    MapInfoOperands inner = data.operands(), outer = map.operands();
    pointer.base = inner.variable = outer.variable = address;
    inner.pointerAddress = builder.createGep(pointer);
    replacements[data.result()] = outer.members[0] = builder.createMapInfo(inner);
    replacements[handle] = builder.createMapInfo(outer);
  }
  builder.replaceOperands(target, [&](Value old) { return replacements.lookup_or(old, old); });
}

/// Sets the data pointer in a copy's slot to null first. A data directive maps what the slot points
/// to even if the argument is absent, and an earlier call may have left an address there.
void Mender::clearDescriptor(IntrinsicOp copy) {
  const Value slot = copy.arguments()[0];
  const auto memory = slot.definingOp().as<AllocaOp>();
  if (!memory || !memory.next() || !isDescriptor(builder.module(), memory.type()))
    return;
  builder.setInsertionPointBefore(memory.next());
  builder.setLocation(memory.location());
  builder.createStore(null(), slot);
}

/// Gives the region an argument that says whether the address is that of a present variable.
Value Mender::passPresence(TargetOp target, Value address) {
  builder.setInsertionPointBefore(target);
  const Value isPresent = isNonNull(address);
  TargetOperands fields = target.operands();
  const Value argument = builder.insertArgument(
      target.body().entry(), fields.maps.size() + fields.values.size(), isPresent.type());
  fields.values.push_back(isPresent);
  builder.update(target, fields.state());
  return argument;
}

void Mender::mendCopies(TargetOp target) {
  llvm::SmallDenseMap<Value, MapInfoOp> copies;
  for (const auto [handle, argument] : llvm::zip(target.maps(), target.mapsArguments()))
    if (const auto map = mapOf(handle); argument && map.byCopy() && mayBeAbsent(map.variable()))
      copies[argument] = map;
  if (copies.empty())
    return;
  llvm::SmallVector<Op> users;
  target.walk([&](Op op) {
    if (op.is<PtrToIntOp>() || op.is<CallOp>())
      users.push_back(op);
  });

  llvm::SmallDenseMap<Value, Value> presence;
  for (const Op user : users) {
    builder.setLocation(user.location());
    builder.replaceOperands(user, [&](Value address) {
      const MapInfoOp map = copies.lookup(address);
      const bool isString = !map.bounds().empty();
      if (!map || (user.is<CallOp>() && !isString && !optionals.contains(map.variable())))
        return address;
      Value &isPresent = presence[address];
      if (!isPresent)
        isPresent = passPresence(target, map.variable());
      builder.setInsertionPointBefore(user);
      return builder.createSelect(isPresent, address, null());
    });
  }
}

} // namespace

void mendOptionals(Builder &builder, Op function, llvm::ArrayRef<Attr> parameterAttributes) {
  Mender(builder, function, parameterAttributes).run(function);
}

} // namespace davit::importer
