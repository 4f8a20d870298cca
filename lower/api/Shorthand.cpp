#include <davit/Shorthand.h>

#include "ir/Storage.h"
#include "lower/marks/Format.h"

namespace davit {
namespace {

/// Names a recipe after what it does and its type. The text of a long type is cut short, so a name
/// may be taken by the recipe of another type.
Symbol recipeName(const Module &module, llvm::StringRef purpose, Type type) {
  for (std::string name = ("davit." + purpose + "." + type.str()).str();; name += "_") {
    const Op known = module.lookup(name);
    if (!known || known.as<PrivateOp>().type() == type ||
        known.as<DeclareReductionOp>().type() == type)
      return module.symbol(name);
  }
}

Symbol declarePrivatizer(Builder &b, Type type, bool firstprivate) {
  PrivateOperands recipe;
  recipe.name = recipeName(b.module(), firstprivate ? "firstprivate" : "private", type);
  recipe.type = type;
  recipe.firstprivate = firstprivate;
  if (!b.module().lookup(recipe.name))
    b.createPrivate(recipe);
  return recipe.name;
}

Value identity(Builder &b, Reducer reducer, Type type) {
  if (type.is(Type::Float) && (reducer == Reducer::Min || reducer == Reducer::Max))
    return b.constant(b.module().floating(
        llvm::APFloat::getInf(type.floatSemantics(), /*Negative=*/reducer == Reducer::Max)));
  if (type.is(Type::Float))
    return b.floating(type, reducer == Reducer::Multiply ? 1 : 0);
  if (reducer == Reducer::Min)
    return b.constant(b.module().integer(llvm::APInt::getSignedMaxValue(type.bits())));
  if (reducer == Reducer::Max)
    return b.constant(b.module().integer(llvm::APInt::getSignedMinValue(type.bits())));
  if (reducer == Reducer::UnsignedMin || reducer == Reducer::And)
    return b.integer(type, -1);
  return b.integer(type, reducer == Reducer::Multiply ? 1 : 0);
}

Value combine(Builder &b, Reducer reducer, Value into, Value from) {
  const bool isFloat = into.type().is(Type::Float);
  const auto takeIf = [&](IntPredicate forIntegers, FloatPredicate forFloats = {}) {
    return b.createSelect(isFloat ? b.createFCmp(forFloats, from, into)
                                  : b.createICmp(forIntegers, from, into),
                          from, into);
  };
  switch (reducer) {
  case Reducer::Add:
    return isFloat ? b.createFAdd(into, from) : b.createAdd(into, from);
  case Reducer::Multiply:
    return isFloat ? b.createFMul(into, from) : b.createMul(into, from);
  case Reducer::Min:
    return takeIf(IntPredicate::Slt, FloatPredicate::Olt);
  case Reducer::Max:
    return takeIf(IntPredicate::Sgt, FloatPredicate::Ogt);
  case Reducer::UnsignedMin:
    return takeIf(IntPredicate::Ult);
  case Reducer::UnsignedMax:
    return takeIf(IntPredicate::Ugt);
  case Reducer::And:
    return b.createAnd(into, from);
  case Reducer::Or:
    return b.createOr(into, from);
  case Reducer::Xor:
    return b.createXor(into, from);
  }
  llvm_unreachable("unknown reducer");
}

void createArrayReduction(Builder &b, DeclareReductionOperands recipe, Reducer reducer,
                          Type element, int64_t count) {
  const auto forEachIndex = [&](llvm::function_ref<void(Value)> body) {
    createCountedLoop(b, b.i64(0), b.i64(count), body);
  };
  const auto init = [&](llvm::ArrayRef<Value> arrays) {
    forEachIndex([&](Value i) {
      b.createStore(identity(b, reducer, element), b.createGep(element, arrays[1], i));
    });
  };
  const auto combiner = [&](llvm::ArrayRef<Value> arrays) {
    forEachIndex([&](Value i) {
      const Value into = b.createGep(element, arrays[0], i), old = b.createLoad(element, into);
      const Value share = b.createLoad(element, b.createGep(element, arrays[1], i));
      b.createStore(combine(b, reducer, old, share), into);
    });
  };
  recipe.byRef = true;
  b.createDeclareReduction(recipe, init, combiner);
}

} // namespace

Symbol declareReduction(Builder &b, Reducer reducer, Type type) {
  Module &module = b.module();
  const llvm::StringRef name = marks::reducerNames[size_t(reducer)];
  DeclareReductionOperands recipe;
  recipe.name = recipeName(module, name, type);
  recipe.type = type;
  if (module.lookup(recipe.name))
    return recipe.name;

  Type element = type;
  int64_t count = 1;
  for (; element.is(Type::Array); element = element.element())
    count = int64_t(llvm::SaturatingMultiply<uint64_t>(count, element.size()));
  const bool isInteger = element.is(Type::Integer) && element.bits() != 0;
  if (!isInteger && !(element.is(Type::Float) && reducer <= Reducer::Max)) {
    const std::scoped_lock lock(module.storage().mutex);
    module.storage().misuse.error(b.location(),
                                  "there is no '" + name + "' reduction of " + type.str());
  } else if (element == type) {
    b.createDeclareReduction(
        recipe, [&](llvm::ArrayRef<Value>) { b.createYield(identity(b, reducer, type)); },
        [&](llvm::ArrayRef<Value> pair) { b.createYield(combine(b, reducer, pair[0], pair[1])); });
  } else {
    createArrayReduction(b, recipe, reducer, element, count);
  }
  return recipe.name;
}

Symbol declarePrivate(Builder &b, Type type) { return declarePrivatizer(b, type, false); }

Symbol declareFirstprivate(Builder &b, Type type) { return declarePrivatizer(b, type, true); }

LoopNestOp createCountedLoop(Builder &b, Value begin, Value end,
                             llvm::function_ref<void(Value)> body) {
  LoopNestOperands nest;
  nest.lowerBounds = {begin};
  nest.upperBounds = {end};
  nest.steps = {b.integer(begin.type(), 1)};
  return b.createLoopNest(nest, [&](llvm::ArrayRef<Value> indices) { body(indices[0]); });
}

Value createMap(Builder &b, MapType direction, Type element, Value address, Value count) {
  MapInfoOperands map;
  map.variable = address;
  map.type = element;
  map.mapType = direction;
  if (!count)
    return b.createMapInfo(map);
  // Bounds on an array type would count that array's elements, not whole arrays.
  if (element.is(Type::Array))
    map.type = b.module().structType({element});
  const Value last = b.createSub(count, b.integer(count.type(), 1));
  map.bounds = {b.createMapBounds(b.integer(count.type(), 0), last)};
  return b.createMapInfo(map);
}

void createHostCode(Builder &b, llvm::ArrayRef<Value> arguments, HostCode emit) {
  HostOperands host;
  host.arguments.assign(arguments.begin(), arguments.end());
  HostCallback callback;
  if (emit)
    callback = [emit = std::move(emit)](HostCall &call) -> llvm::Value * {
      emit(call.builder(), call.operands());
      return nullptr;
    };
  b.createHost(host, std::move(callback));
}

} // namespace davit
