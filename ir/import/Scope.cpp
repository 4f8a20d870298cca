#include "ir/import/Scope.h"

namespace davit::importer {

void Scope::leaveRegion() {
  for (const size_t start = regionStarts.pop_back_val(); undo.size() > start; undo.pop_back()) {
    const auto &[key, hidden] = undo.back();
    if (hidden.value)
      bindings[key] = hidden;
    else
      bindings.erase(key);
  }
}

void Scope::define(GenericOp::ValueName name, Value value) {
  const Key key{name.name, name.number};
  Binding &binding = bindings[key];
  if (binding.value && binding.depth == regionStarts.size())
    source.fail(name.name, "'" + excerpt(name.name) + "' is defined twice");
  undo.emplace_back(key, binding);
  binding = {value, regionStarts.size()};
  if (awaited.empty())
    return;
  if (const auto found = awaited.find(key); found != awaited.end()) {
    replacements[found->second] = value;
    awaited.erase(found);
  }
}

Value Scope::use(GenericOp::ValueName name, StringRef type) {
  const Key key{name.name, name.number};
  Value value = bindings.lookup(key).value;
  if (!value) {
    Value &standIn = awaited[key];
    return standIn ? standIn : standIn = makeStandIn(types.read(type));
  }
  for (const auto &[from, to] : substitutions)
    value = value == from ? to : value;
  return value;
}

Value Scope::makeStandIn(Type type) {
  const Value standIn = builder.createFreeze(builder.constant(builder.module().poison(type)));
  builder.erase(standIn.definingOp());
  return standIn;
}

void Scope::finish(Op topLevel) {
  assert(regionStarts.empty() && "a region is still open");
  if (!awaited.empty()) {
    const auto earlier = [](const auto &lhs, const auto &rhs) {
      return lhs.first.first.data() < rhs.first.first.data();
    };
    const StringRef name = llvm::min_element(awaited, earlier)->first.first;
    source.fail(name, "'" + excerpt(name) + "' is not defined");
  }
  if (replacements.empty() || source.failed())
    return;
  // An op such as a no-op cast defines its result as its operand, which may be a stand-in too.
  const auto definition = [&](Value value) {
    for (unsigned steps = 0; steps < deepestNesting && replacements.contains(value); ++steps)
      value = replacements.lookup(value);
    return value;
  };
  topLevel.walk([&](Op op) { builder.replaceOperands(op, definition); });
  replacements.shrink_and_clear();
}

} // namespace davit::importer
