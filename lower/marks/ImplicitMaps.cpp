#include "lower/marks/ImplicitMaps.h"

#include "analysis/Captures.h"
#include "ir/Queries.h"

#include <davit/Shorthand.h>

namespace davit::marks {
namespace {

class Capturer {
public:
  Capturer(Scope &where, TargetOp op)
      : scope(where), target(op), module(where.terms.module), b(where.builderBefore(op)),
        body(op.body().entry()), operands(op.operands()) {
    b.setLocation(op.location());
  }

  void find(uint32_t firstInside, llvm::ArrayRef<Op> combined) {
    llvm::DenseSet<Value> threadprivate;
    forEachInnerOp([&](Op op) {
      op.forEachOperand([&](Value operand) {
        if (operand.constant() ? isHostVariable(operand)
                               : operand && operand.id() < firstInside && !isDescription(operand))
          ++captures[operand].accesses;
      });
      const PrivateClause privates(op);
      for (const auto [name, variable] : llvm::zip(privates.privateSyms(), privates.privateVars()))
        if (const auto recipe = module.lookup(name).as<PrivateOp>();
            captures.contains(variable) && !recipe.firstprivate() && recipe.init().empty())
          --captures[variable].accesses;
      threadprivate.insert(op.as<ThreadprivateOp>().variable());
      threadprivate.insert_range(CopyinClause(op).copyinVars());
    });
    captures.remove_if([&](const auto &capture) { return threadprivate.contains(capture.first); });
    for (const Op op : combined) {
      noteTypes(ReductionClause(op).reductionSyms(), ReductionClause(op).reductionVars());
      noteTypes(LastprivateClause(op).lastprivateSyms(), LastprivateClause(op).lastprivateVars());
      noteTypes(PrivateClause(op).privateSyms(), PrivateClause(op).privateVars());
      const LinearClause linear(op);
      for (const auto [type, variable] : llvm::zip(linear.linearTypes(), linear.linearVars()))
        noteType(variable, type);
      for (const List<Value> results :
           {ReductionClause(op).reductionVars(), LastprivateClause(op).lastprivateVars(),
            LinearClause(op).linearVars()})
        for (const Value variable : results)
          if (captures.contains(variable))
            captures[variable].isResult = true;
    }
  }

  void pass() {
    if (captures.empty())
      return;
    const size_t maps = operands.maps.size(), values = operands.values.size();
    llvm::DenseMap<Value, size_t> mappedAlready;
    for (const auto [index, map] : llvm::enumerate(operands.maps))
      if (!mapOf(map).pointerAddress())
        mappedAlready.try_emplace(mapOf(map).variable(), index);
    for (auto &[value, capture] : captures) {
      if (const auto known = mappedAlready.find(value); known != mappedAlready.end())
        capture.index = known->second;
      else
        addClause(value, capture);
    }
    b.update(target, operands.state());
    rewire(maps, values);
  }

private:
  enum class Way : uint8_t { Map, Value, PointerInSlot };
  struct Capture {
    /// How many uses do more than make a private copy.
    unsigned accesses = 0;
    /// Whether a construct that is combined with the target writes its result there.
    bool isResult = false;
    /// What a clause of such a construct says is at the address.
    Type named;
    Way way = Way::Map;
    size_t index = 0; ///< In the clause `map` or `values`.
  };

  void noteType(Value variable, Type type) {
    if (auto *const known = captures.find(variable); known != captures.end())
      known->second.named = type;
  }

  void noteTypes(List<Symbol> recipes, List<Value> variables) {
    for (const auto [recipe, variable] : llvm::zip(recipes, variables))
      noteType(variable, variableTypeOf(module.lookup(recipe)));
  }

  void forEachInnerOp(llvm::function_ref<void(Op)> visit) const {
    target.walk([&](Op op) {
      if (op != target)
        visit(op);
    });
  }

  bool isHostVariable(Value address) const {
    const auto global = module.lookup(address.symbol()).as<GlobalOp>();
    return global && scope.terms.origins.symbols.contains(global.name().word()) &&
           !global.constant() && !global.threadLocal() && global.addressSpace() == 0 &&
           global.declareTarget() != DeclareTargetKind::Enter;
  }

  /// An empty section is translated to the device's address of what is mapped there, if anything.
  Value mapWhatIsAt(Value pointer) {
    MapInfoOperands map;
    map.variable = pointer;
    map.type = module.integerType(8);
    map.bounds = {b.createMapBounds(b.i64(0), b.i64(-1))};
    return b.createMapInfo(map);
  }

  void addClause(Value value, Capture &capture) {
    if (value.type() != module.pointerType()) {
      capture.way = Way::Value;
      capture.index = operands.values.size();
      return operands.values.push_back(value);
    }
    capture.index = operands.maps.size();
    const Type variable = scope.variableAt(value);
    const auto slot = value.definingOp().as<AllocaOp>();
    const bool isLinked = DeclareTargetClause(module.lookup(value.symbol())).declareTarget() ==
                          DeclareTargetKind::Link;
    const bool mayCopy = variable && !capture.isResult && !isLinked;
    const MapType both =
        capture.accesses == 0 ? MapType::Implicit : MapType::To | MapType::From | MapType::Implicit;
    if (mayCopy && variable == module.pointerType()) {
      capture.way = Way::PointerInSlot;
      operands.maps.push_back(mapWhatIsAt(b.createLoad(variable, value)));
    } else if (mayCopy && (variable.is(Type::Integer) || variable.is(Type::Float))) {
      operands.maps.push_back(createMap(b, MapType::To | MapType::Literal, variable, value));
    } else if (variable || slot) {
      operands.maps.push_back(variable ? createMap(b, both, variable, value)
                                       : createMap(b, both, slot.type(), value, slot.count()));
    } else if (capture.named && capture.accesses != 0) {
      operands.maps.push_back(createMap(
          b, capture.isResult ? both : MapType::To | MapType::Implicit, capture.named, value));
    } else {
      operands.maps.push_back(mapWhatIsAt(value));
    }
  }

  /// The region's arguments follow the order of the clauses. Inserting one takes time for each that
  /// follows, so the new ones are appended, and all are then given their roles anew.
  void rewire(size_t oldMaps, size_t oldValues) {
    const size_t newMaps = operands.maps.size() - oldMaps;
    const size_t newValues = operands.values.size() - oldValues;
    const auto old = llvm::to_vector(body.arguments());
    const auto oldTypes = llvm::to_vector(llvm::map_range(old, std::mem_fn(&Value::type)));
    for (size_t i = 0; i < newMaps + newValues; ++i)
      b.insertArgument(body, SIZE_MAX, module.pointerType());
    const List<Value> arguments = body.arguments();

    llvm::MapVector<Value, Value> replacements;
    for (const auto [index, argument] : llvm::enumerate(old)) {
      const Value moved = arguments[index + (index >= oldMaps ? newMaps : 0) +
                                    (index >= oldMaps + oldValues ? newValues : 0)];
      b.setType(replacements[argument] = moved, oldTypes[index]);
    }
    Builder inside = scope.builderAtStartOf(body);
    for (const auto &[value, capture] : captures) {
      const Value argument =
          arguments[capture.index + (capture.way == Way::Value ? operands.maps.size() : 0)];
      b.setType(argument, value.type());
      replacements[value] =
          capture.way == Way::PointerInSlot ? inside.createAlloca(value.type()) : argument;
    }
    forEachInnerOp([&](Op op) {
      b.replaceOperands(op, [&](Value operand) {
        const Value replacement = replacements.lookup(operand);
        return replacement ? replacement : operand;
      });
    });
    for (const auto &[value, capture] : captures)
      if (capture.way == Way::PointerInSlot)
        inside.createStore(arguments[capture.index], replacements[value]);
    moveDebugVariables(replacements);
  }

  void moveDebugVariables(const llvm::MapVector<Value, Value> &replacements) {
    auto &variables = scope.terms.origins.variables;
    llvm::SmallVector<std::pair<Value, llvm::DbgVariableRecord *>> moved;
    for (const auto &[from, to] : replacements)
      moved.emplace_back(to, variables.lookup(from));
    for (const auto &[to, variable] : moved) {
      if (variable)
        variables[to] = variable;
      else
        variables.erase(to);
    }
  }

  Scope &scope;
  TargetOp target;
  const Module &module;
  Builder b;
  Block body;
  TargetOperands operands;
  llvm::MapVector<Value, Capture> captures;
};

} // namespace

void addImplicitMaps(Scope &scope, TargetOp target, uint32_t firstInside,
                     llvm::ArrayRef<Op> combined) {
  Capturer capturer(scope, target);
  capturer.find(firstInside, combined);
  capturer.pass();
}

} // namespace davit::marks
