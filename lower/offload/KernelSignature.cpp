// A parameter is a pointer or an i64, which is all that libomptarget can pass. A variable that the
// region never uses gets no parameter, but is still mapped. Nor does a constant integer get one.

#include "lower/offload/KernelSignature.h"

#include "analysis/LaunchBounds.h"

#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

using Parameter = KernelParameter;

class Collector {
public:
  Collector(ModuleLowering &lowering, KernelSignature &result)
      : module(lowering), op(result.op), signature(result) {
    const auto use = [&](Value operand) { used.insert(operand); };
    op.walk([&](Op inner) { inner.forEachOperand(use); });
    for (const int64_t index : op.privateMaps())
      if (index >= 0)
        used.insert(op.mapsArguments()[index]);
  }

  void addValues() {
    for (const auto [value, argument] : llvm::zip(op.values(), op.valuesArguments()))
      if (used.contains(argument) && !value.integer())
        addValue(value, argument);
    for (const auto [value, argument] : llvm::zip(op.isDevicePtr(), op.isDevicePtrArguments()))
      addValue(value, argument);
    // These clauses act inside the region and have no region argument, so bind their operands.
    for (const Value allocator : op.allocators())
      if (!allocator.constant())
        addValue(allocator, allocator);
    if (op.threadLimit() && !op.threadLimit().constant())
      addValue(op.threadLimit(), op.threadLimit());
  }

  void addDeviceAddresses() {
    for (const auto [handle, argument] :
         llvm::zip(op.hasDeviceAddr(), op.hasDeviceAddrArguments())) {
      // flang marks a descriptor with `always`: only its data is on the device, so it is copied.
      const MapInfoOp map = mapOf(handle);
      if (isCopied(map) || has(map.mapType(), MapType::Always))
        addCopy(map, argument);
      else
        signature.parameters.push_back({Parameter::Address, {}, map.type(), map, {argument}});
    }
  }

  /// A private variable's argument stands for the original until the copy is made.
  void addPrivates() {
    for (const auto [index, variable] : llvm::enumerate(op.privateVars())) {
      const auto recipe = module.ir.lookup(op.privateSyms()[index]).as<PrivateOp>();
      const Value argument = op.privateVarsArguments()[index];
      const bool hasMap = !op.privateMaps().empty() && op.privateMaps()[index] >= 0;
      if (recipe.byValue())
        addValue(variable, argument);
      else if (!hasMap && (recipe.firstprivate() || !recipe.init().empty()))
        signature.parameters.push_back(
            {kindOfCopy(recipe.type()), variable, recipe.type(), {}, {argument}});
    }
  }

  void addMaps() {
    llvm::SmallVector<MapInfoOp> mapped;
    llvm::SetVector<Op> copied;
    for (const auto [handle, argument] : llvm::zip(op.maps(), op.mapsArguments())) {
      const MapInfoOp map = mapOf(handle);
      if (!isCopied(map))
        mapped.push_back(map);
      if (!used.contains(argument))
        continue;
      if (isCopied(map) && !map.pointerAddress())
        addCopy(map, argument);
      else
        argumentsOf[map].push_back(argument);
      if (isCopied(map) && map.pointerAddress())
        copied.insert(map);
    }
    addCopiedData(copied);
    signature.maps = arrangeMaps(mapped);
    for (const MapNode *node : entryOrder(signature.maps))
      if (const auto arguments = argumentsOf.find(node->map); arguments != argumentsOf.end())
        signature.parameters.push_back(
            {Parameter::Mapped, {}, node->map.type(), node->map, arguments->second, false, node});
  }

  void addReductions() {
    for (const auto [recipe, variable, argument] :
         llvm::zip(op.inReductionSyms(), op.inReductionVars(), op.inReductionVarsArguments())) {
      const Type type = module.ir.lookup(recipe).as<DeclareReductionOp>().type();
      signature.parameters.push_back({Parameter::Reduction, variable, type, {}, {argument}});
    }
  }

private:
  Parameter::Kind kindOfCopy(Type type) const {
    const uint64_t size = module.sizeOf(module.types.get(type));
    return size != 0 && size <= sizeof(uint64_t) ? Parameter::Word : Parameter::Bytes;
  }

  void addValue(Value value, Value argument) {
    const Type type = value.type();
    const bool fits = type.is(Type::Pointer) || (type.is(Type::Integer) && type.bits() <= 64);
    signature.parameters.push_back(
        {fits ? Parameter::Literal : kindOfCopy(type), value, type, {}, {argument}, !fits});
  }

  /// Each team gets its own `Word`, so a variable that teams update atomically must be `Bytes`.
  void addCopy(MapInfoOp map, Value argument) {
    const bool isShared =
        hasTeams && module.analysis.addressUses().of(argument).hasAny(AddressUse::Atomic);
    const Parameter::Kind kind =
        map.bounds().empty() && !isShared ? kindOfCopy(map.type()) : Parameter::Bytes;
    signature.parameters.push_back({kind, {}, map.type(), map, {argument}});
  }

  /// Adds the pointees that are members of the copies so far, and then the rest of `pointees`.
  void addCopiedData(llvm::SetVector<Op> &pointees) {
    for (unsigned index = 0, count = signature.parameters.size(); index < count; ++index) {
      const MapInfoOp holder = signature.parameters[index].map;
      for (const auto [data, path] : llvm::zip(mapsOf(holder.members()), holder.memberPaths())) {
        if (!isCopied(data))
          continue;
        pointees.remove(data);
        signature.parameters.push_back({.kind = Parameter::Bytes,
                                        .source = {},
                                        .type = data.type(),
                                        .map = data,
                                        .arguments = argumentsOf.lookup(data),
                                        .holder = index,
                                        .pointerPath = path});
      }
    }
    for (const Op data : pointees)
      for (const Value argument : argumentsOf[data])
        addCopy(data.as<MapInfoOp>(), argument);
  }

  ModuleLowering &module;
  TargetOp op;
  KernelSignature &signature;
  llvm::DenseSet<Value> used;
  llvm::DenseMap<Op, llvm::SmallVector<Value, 1>> argumentsOf;
  const bool hasTeams = bool(teamsIn(op));
};

} // namespace

KernelSignature::KernelSignature(ModuleLowering &module, TargetOp target) : op(target) {
  Collector collector(module, *this);
  collector.addValues();
  collector.addDeviceAddresses();
  collector.addPrivates();
  collector.addMaps();
  collector.addReductions();
}

} // namespace davit
