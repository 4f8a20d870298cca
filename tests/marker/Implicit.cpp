#include "ir/Queries.h"
#include "tests/marker/Marker.h"

#include <davit/Builder.h>

namespace davit::marker {
namespace {

bool isImplied(TargetOp target, MapInfoOp map) {
  const auto slot = map.variable().definingOp().as<AllocaOp>();
  unsigned mentions = 0;
  forEachInput(target, [&](Value input) { mentions += input == map.variable() ? 1 : 0; });
  if (!slot || slot.count() || slot.type() != map.type() || mentions != 1 || map.dataPath() ||
      map.pointerAddress() || map.mapper() || !map.bounds().empty() || !map.members().empty() ||
      !target.privateMaps().empty())
    return false;
  if (map.type().is(Type::Integer) || map.type().is(Type::Float))
    return map.byCopy();
  const MapType usual = MapType::To | MapType::From | MapType::Implicit;
  return (map.type().is(Type::Array) || map.type().is(Type::Struct)) && !map.byCopy() &&
         (map.mapType() | MapType::Implicit) == usual;
}

} // namespace

void declareDeviceGlobals(Module &module) {
  llvm::SetVector<Op> globals;
  const auto visit = [&](Op target) {
    if (!target.is<TargetOp>())
      return;
    llvm::DenseSet<Value> mapped;
    forEachInput(target, [&](Value input) { mapped.insert(input); });
    target.walk([&](Op user) {
      user.forEachOperand([&](Value operand) {
        const auto global = module.lookup(operand.symbol()).as<GlobalOp>();
        if (global && !global.constant() && !DeclareTargetClause(global) &&
            !mapped.contains(operand))
          globals.insert(global);
      });
    });
  };
  for (const Op function : module.ops())
    function.walk(visit);
  for (const Op global : globals) {
    GlobalOperands operands = global.as<GlobalOp>().operands();
    operands.declareTarget = DeclareTargetKind::Enter;
    Builder(module).update(global, operands.state());
  }
}

void leaveImplicit(Module &module, TargetOp target) {
  llvm::DenseMap<Value, Value> outer;
  OpState state(target);
  const auto filter = [&](std::string_view name, llvm::function_ref<Value(Value)> implied) {
    const unsigned field = *target.info().findField(name);
    state.clear(field);
    for (const auto [operand, argument] :
         llvm::zip(target.list<Value>(field), target.boundArguments(field)))
      implied(operand) ? void(outer[argument] = implied(operand)) : state.add(field, operand);
  };
  // An implicit pointer would be translated, where `values` passes it as it is.
  filter("values", [](Value value) { return value.type().is(Type::Pointer) ? Value() : value; });
  filter("maps", [&](Value map) {
    return isImplied(target, mapOf(map)) ? mapOf(map).variable() : Value();
  });

  Builder builder(module);
  target.walk([&](Op op) {
    builder.replaceOperands(op, [&](Value operand) { return outer.lookup_or(operand, operand); });
  });
  const Block entry = target.body().entry();
  for (size_t index = entry.arguments().size(); index-- != 0;)
    if (outer.contains(entry.arguments()[index]))
      builder.eraseArgument(entry, index);
  builder.update(target, state);
}

} // namespace davit::marker
