// A mapper's body becomes a function that the map runtime calls for each element. Front ends give
// each record type a mapper that just names its members. Those members go with the whole array, in
// one transfer, and a mapper that has nothing else to do gets no function.

#include "lower/offload/Mapper.h"

#include "lower/offload/MapList.h"
#include "lower/offload/Offloading.h"
#include "lower/prepare/FinalizeMaps.h"

#include <llvm/ADT/AddressRanges.h>

namespace davit {
namespace {

/// The function's parameters.
enum Parameter : uint8_t { Expansion, Element };

MapperState &stateOf(ModuleLowering &module, Op mapper) {
  return offloadingOf(module)->mappers[mapper];
}

/// Calls `visit` with the offset and size of each member of a record, and of the records in it.
void forEachMember(const llvm::DataLayout &layout, llvm::Type *type, uint64_t start,
                   llvm::function_ref<void(uint64_t, uint64_t)> visit) {
  auto *record = llvm::dyn_cast<llvm::StructType>(type);
  if (!record)
    return visit(start, layout.getTypeAllocSize(type));
  for (const auto [index, member] : llvm::enumerate(record->elements()))
    forEachMember(layout, member, start + layout.getStructLayout(record)->getElementOffset(index),
                  visit);
}

/// Defines a member's mapper first, unless mappers nest too deeply, and returns its state.
MapperState stateOfInner(ModuleLowering &module, Symbol inner, Op outer) {
  const auto op = module.ir.lookup(inner).as<DeclareMapperOp>();
  const unsigned depth = stateOf(module, outer).depth + 1;
  if (depth < maxMemberDepth) {
    mapperRecord(module, inner);
    stateOf(module, op).depth = depth;
    defineMapper(module, op);
  }
  return offloadingOf(module)->mappers.lookup(op);
}

/// Whether the entries inside the element cover all of it, and map it `to` and `from`.
bool movesWhole(FunctionLowering &fn, DeclareMapperOp op, llvm::ArrayRef<MapEntry> entries) {
  const llvm::DataLayout &layout = fn.module.output.getDataLayout();
  constexpr uint64_t both = maps::To | maps::From;
  llvm::AddressRanges moved;
  for (const MapEntry &entry : entries) {
    const bool isDescriptor = has(entry.map.mapType(), MapType::IsDescriptor);
    if (!(entry.flags & maps::InElement) || (entry.map.partial() && !isDescriptor))
      continue;
    const auto offset = entry.begin->getPointerOffsetFrom(fn.function->getArg(Element), layout);
    const auto *size = llvm::dyn_cast<llvm::ConstantInt>(entry.size);
    const bool isPlain = (entry.flags & maps::libomptargetFlags & ~maps::Implicit) == both;
    if (!offset || *offset < 0 || !size || size->isNegative() || entry.ownSize != size ||
        !(isPlain || (isDescriptor && !(entry.flags & both))) ||
        (entry.map.mapper() && !stateOfInner(fn.module, entry.map.mapper(), op).movesWhole))
      return false;
    moved.insert({uint64_t(*offset), *offset + size->getZExtValue()});
  }
  bool all = true;
  forEachMember(layout, fn.type(op.type()), 0, [&](uint64_t offset, uint64_t size) {
    all = all && (size == 0 || moved.contains({offset, offset + size}));
  });
  return all;
}

llvm::Function *emitFunction(ModuleLowering &module, DeclareMapperOp op) {
  llvm::Type *pointer = llvm::PointerType::get(module.context, 0);
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(module.context), {pointer, pointer}, false),
      llvm::GlobalValue::InternalLinkage, op.symbol().str() + "_mapper", module.output);
  function->addParamAttr(Element, llvm::Attribute::NonNull);
  module.changes.adopt(function, op.location());
  FunctionLowering fn(module, function, op);
  fn.lowerRegion(op.body(), function->getArg(Element));
  fn.finish();
  return function;
}

} // namespace

llvm::GlobalVariable *mapperRecord(ModuleLowering &module, Symbol mapper) {
  llvm::GlobalVariable *&record = stateOf(module, module.ir.lookup(mapper)).record;
  if (!record) {
    llvm::IRBuilder<> b(module.context);
    auto *type = llvm::StructType::get(b.getPtrTy(), b.getInt64Ty(), b.getPtrTy(), b.getInt32Ty(),
                                       b.getInt32Ty());
    record = module.createConstant(llvm::Constant::getNullValue(type), mapper.str() + ".record");
  }
  return record;
}

void defineMapper(ModuleLowering &module, DeclareMapperOp op) {
  if (std::exchange(stateOf(module, op).isStarted, true))
    return;
  llvm::IRBuilder<> b(module.context);
  llvm::Function *function = emitFunction(module, op);
  const MapperState state = stateOf(module, op);
  assert(state.record && "a mapper is defined only after its record is asked for");
  llvm::Type *type = module.types.get(op.type());
  llvm::Constant *addElement = nullPointer(b), *table = nullPointer(b);
  llvm::SmallVector<uint64_t> offsets;
  if (state.hasMapsOfItsOwn) {
    forEachMember(module.output.getDataLayout(), type, 0,
                  [&](uint64_t offset, uint64_t) { offsets.push_back(offset); });
    addElement = function;
    table = module.createConstant(llvm::ConstantDataArray::get(module.context, offsets),
                                  "member.offsets");
  } else {
    function->eraseFromParent();
  }
  state.record->setInitializer(llvm::ConstantStruct::getAnon(
      {addElement, b.getInt64(std::max<uint64_t>(module.sizeOf(type), 1)), table,
       b.getInt32(offsets.size()), b.getInt32(state.movesWhole)}));
}

void lowerOp(FunctionLowering &fn, DeclareMapperInfoOp op) {
  const auto mapper = op.parent().as<DeclareMapperOp>();
  const Value element = mapper.body().entry().arguments()[0];
  const llvm::SmallVector<MapNode, 0> nodes = arrangeMaps(mapsOf(fn.take<MapClause>(op).maps()));
  MapList list(fn);
  list.add(MapAddresses(fn, nodes), MapUser::Mapper);
  for (const MapNode &node : nodes) {
    if (!node.isBlock || node.map.pointerAddress() || rootAddress(node.map) != element)
      continue;
    list.entryOf(node.map).flags |= maps::Member | maps::InElement;
    for (const unsigned member : node.members)
      list.entryOf(nodes[member].map).flags |= maps::InElement;
  }

  const bool isWhole = op.block() == mapper.body().entry() && movesWhole(fn, mapper, list.entries);
  llvm::erase_if(list.entries, [&](const MapEntry &entry) {
    if (!(entry.flags & maps::InElement))
      return false;
    if (!entry.map.mapper())
      return isWhole || !(entry.flags & (maps::To | maps::From));
    return isWhole && !stateOf(fn.module, fn.module.ir.lookup(entry.map.mapper())).hasMapsOfItsOwn;
  });
  stateOf(fn.module, mapper).movesWhole = isWhole;
  stateOf(fn.module, mapper).hasMapsOfItsOwn = !list.entries.empty();
  if (!list.entries.empty())
    list.pass("__davit_map_element", fn.function->getArg(Expansion));
}

} // namespace davit
