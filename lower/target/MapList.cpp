// Each block of storage is one entry, which the runtime allocates and counts. Its members follow as
// entries that only move data. Pointers are attached by entries of their own, which the runtime
// handles after all others.

#include "lower/target/MapList.h"

#include "lower/openmp/Runtime.h"
#include "lower/scalar/Values.h"
#include "lower/target/Offloading.h"
#include "lower/target/Section.h"

namespace davit {
namespace {

using enum llvm::omp::OpenMPOffloadMappingFlags;

constexpr uint64_t pointerSize = 8;

MapFlags runtimeFlags(MapType type) {
  static constexpr std::pair<MapType, MapFlags> table[] = {
      {MapType::To, OMP_MAP_TO},          {MapType::From, OMP_MAP_FROM},
      {MapType::Always, OMP_MAP_ALWAYS},  {MapType::Delete, OMP_MAP_DELETE},
      {MapType::Close, OMP_MAP_CLOSE},    {MapType::Present, OMP_MAP_PRESENT},
      {MapType::Hold, OMP_MAP_OMPX_HOLD}, {MapType::Implicit, OMP_MAP_IMPLICIT}};
  MapFlags flags = OMP_MAP_NONE;
  for (const auto &[own, runtimes] : table)
    if (has(type, own))
      flags |= runtimes;
  return flags;
}

/// The runtime reads the number only to align the block, so a large one may be cut short.
MapFlags memberOf(unsigned block) { return MapFlags(uint64_t(std::min(block + 1, 0xffffU)) << 48); }

/// Whether the node could be sent again over pointers that are attached. The runtime would then
/// leave the host's addresses in them, since it skips an attachment that it has made before.
bool mayOverwritePointers(const MapNode &node, MapPhase phase) {
  if (node.pointees.empty() || !has(node.type, MapType::To) || node.map.partial() ||
      node.map.mapper())
    return false;
  return phase == MapPhase::Mapper || (phase == MapPhase::Enter && has(node.type, MapType::Always));
}

} // namespace

MapFlags flagsOf(const MapNode &node) {
  const MapFlags flags = runtimeFlags(node.type);
  return node.map.partial() ? flags & ~(OMP_MAP_TO | OMP_MAP_FROM) : flags;
}

unsigned MapList::add(const MapEntry &entry) {
  list.push_back(entry);
  return list.size() - 1;
}

void MapList::add(llvm::ArrayRef<MapNode> nodes, MapPhase phase) {
  for (const MapNode &node : nodes)
    if (node.isBlock)
      addBlock(nodes, node, phase);
}

void MapList::addBlock(llvm::ArrayRef<MapNode> nodes, const MapNode &block, MapPhase phase) {
  const Section whole = emitSection(fn, block.map);
  const unsigned number = add({whole.base, whole.begin, whole.size, flagsOf(block), block.map});
  numbers[block.map] = number;
  for (const unsigned index : block.members) {
    const MapNode &member = nodes[index];
    const Section part = emitSection(fn, member.map);
    llvm::Value *size = member.map.partial() ? fn.b.getInt64(0) : part.size;
    numbers[member.map] =
        add({part.base, part.begin, size, flagsOf(member) | memberOf(number), member.map});
  }
  if (block.map.partial() && phase != MapPhase::Mapper)
    coverMembers(nodes, block, number);

  // An empty member could lie in the next block, and would keep the runtime from freeing that.
  for (MapEntry &member : llvm::drop_begin(list, number + 1))
    member.begin = choose(fn.b, fn.b.CreateIsNull(member.size), list[number].begin, member.begin);

  if (mayOverwritePointers(block, phase))
    addAroundPointers(nodes, block, number);
  for (const unsigned index : block.members)
    if (mayOverwritePointers(nodes[index], phase))
      addAroundPointers(nodes, nodes[index], number);

  // The gaps of a section come back with it, so a new copy must start with the host's.
  if (phase == MapPhase::Enter && !has(block.type, MapType::To) && !block.map.partial() &&
      !block.map.mapper() && !isAlwaysContiguous(block.map))
    addPart(number,
            {whole.base, whole.begin,
             choose(fn.b, emitHasGaps(fn, whole), whole.size, fn.b.getInt64(0)), OMP_MAP_TO});

  if (phase == MapPhase::Exit || phase == MapPhase::Update)
    return;
  if (block.map.pointerAddress())
    attach(emitPointerAddress(fn, block.map), list[number].begin, block.type);
  else if (llvm::Constant *reference =
               fn.module.offloading->referenceTo(rootAddress(block.map).symbol()))
    attach(reference, list[number].begin, block.type);
}

/// Shrinks a block that is mapped in part to the range from its first member to its last.
void MapList::coverMembers(llvm::ArrayRef<MapNode> nodes, const MapNode &block, unsigned number) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>> ranges;
  for (const MapEntry &member : llvm::drop_begin(list, number + 1))
    ranges.emplace_back(member.begin, member.size);
  for (const unsigned pointee : block.pointees)
    ranges.emplace_back(fn.value(nodes[pointee].map.pointerAddress()), b.getInt64(pointerSize));

  MapEntry &entry = list[number];
  llvm::Value *low = entry.size, *high = b.getInt64(0);
  for (const auto &[begin, size] : ranges) {
    llvm::Value *from = distance(entry.begin, begin), *to = b.CreateAdd(from, size);
    llvm::Value *counts = b.CreateIsNotNull(size);
    low = choose(fn.b, b.CreateAnd(b.CreateICmpSLT(from, low), counts), from, low);
    high = choose(fn.b, b.CreateAnd(b.CreateICmpSGT(to, high), counts), to, high);
  }
  llvm::Value *any = b.CreateAnd(b.CreateICmpSLT(low, high), b.CreateIsNotNull(entry.size));
  entry.begin = b.CreatePtrAdd(entry.begin, choose(fn.b, any, low, b.getInt64(0)));
  entry.size = choose(fn.b, any, b.CreateSub(high, low), b.getInt64(0));
}

/// Sends the node in parts, so that its pointers go only when it is first mapped.
void MapList::addAroundPointers(llvm::ArrayRef<MapNode> nodes, const MapNode &node,
                                unsigned block) {
  const MapEntry whole = entryOf(node.map);
  entryOf(node.map).flags &= ~OMP_MAP_TO;
  MapEntry gap{whole.base, whole.begin, nullptr, whole.flags & (OMP_MAP_TO | OMP_MAP_ALWAYS)};
  gap.isDescriptor = has(node.type, MapType::Always);
  MapEntry pointer{whole.base, nullptr, fn.b.getInt64(pointerSize), OMP_MAP_TO};
  pointer.isPointer = true;
  pointer.isDescriptor = gap.isDescriptor;

  for (const unsigned pointee : node.pointees) {
    pointer.begin = fn.value(nodes[pointee].map.pointerAddress());
    gap.size = distance(gap.begin, pointer.begin);
    addPart(block, gap);
    addPart(block, pointer);
    gap.begin = fn.b.CreatePtrAdd(pointer.begin, pointer.size);
  }
  gap.size = fn.b.CreateSub(whole.size, distance(whole.begin, gap.begin));
  addPart(block, gap);
}

void MapList::addPart(unsigned block, MapEntry part) {
  llvm::Value *zero = fn.b.getInt64(0);
  if (part.size == zero)
    return;
  llvm::Value *isEmpty =
      fn.b.CreateOr(fn.b.CreateICmpSLE(part.size, zero), fn.b.CreateIsNull(list[block].size));
  part.begin = choose(fn.b, isEmpty, list[block].begin, part.begin);
  part.size = choose(fn.b, isEmpty, zero, part.size);
  part.flags |= memberOf(block);
  add(part);
}

void MapList::attach(llvm::Value *pointer, llvm::Value *begin, MapType type) {
  // By default always: a pointer that is present may since have been aimed at other present data.
  const MapFlags when = has(type, MapType::AttachAuto) ? OMP_MAP_NONE : OMP_MAP_ALWAYS;
  if (!has(type, MapType::AttachNever))
    add({pointer, begin, fn.b.getInt64(pointerSize), OMP_MAP_ATTACH | when});
}

llvm::Value *MapList::distance(llvm::Value *from, llvm::Value *to) {
  if (const auto known = to->getPointerOffsetFrom(from, fn.module.output.getDataLayout()))
    return fn.b.getInt64(*known);
  return fn.b.CreateSub(fn.b.CreatePtrToInt(to, fn.b.getInt64Ty()),
                        fn.b.CreatePtrToInt(from, fn.b.getInt64Ty()));
}

void MapList::withArrays(llvm::function_ref<void(const MapArrays &)> use, MapFlags without) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Constant *null = nullPointer(b);
  llvm::SmallVector<llvm::Value *> bases, begins, sizes, flags, names, mappers;
  for (const MapEntry &entry : list) {
    bases.push_back(entry.base);
    begins.push_back(entry.begin);
    sizes.push_back(entry.size);
    flags.push_back(b.getInt64(uint64_t(entry.flags & ~without)));
    names.push_back(mapName(fn.module, entry.map));
    mappers.push_back(entry.map.mapper() ? mapperFunction(fn.module, entry.map.mapper()) : null);
    if (entry.skipsMapper)
      mappers.back() = b.CreateSelect(entry.skipsMapper, null, mappers.back());
  }

  // Lifetimes let the arrays of a function's many constructs share their stack space.
  llvm::SmallVector<llvm::AllocaInst *, 3> slots;
  const auto onStack = [&](llvm::ArrayRef<llvm::Value *> items) -> llvm::Value * {
    if (items.empty())
      return null;
    slots.push_back(fn.slot(llvm::ArrayType::get(b.getPtrTy(), items.size()), "map.array"));
    b.CreateLifetimeStart(slots.back());
    for (const auto [index, item] : llvm::enumerate(items))
      b.CreateStore(item, b.CreateConstInBoundsGEP1_32(b.getPtrTy(), slots.back(), index));
    return slots.back();
  };
  const auto anywhere = [&](llvm::ArrayRef<llvm::Value *> items) -> llvm::Value * {
    if (!llvm::all_of(items, llvm::IsaPred<llvm::Constant>))
      return onStack(items);
    if (llvm::all_of(items, llvm::IsaPred<llvm::ConstantPointerNull>))
      return null;
    auto *type = llvm::ArrayType::get(items.front()->getType(), items.size());
    const auto constants = llvm::to_vector(llvm::map_range(items, llvm::CastTo<llvm::Constant>));
    return fn.module.createConstant(llvm::ConstantArray::get(type, constants), "map.table");
  };
  use({b.getInt32(list.size()), onStack(bases), onStack(begins), anywhere(sizes), anywhere(flags),
       anywhere(names), anywhere(mappers)});
  for (llvm::AllocaInst *slot : slots)
    b.CreateLifetimeEnd(slot);
}

llvm::Constant *mapName(ModuleLowering &module, MapInfoOp map) {
  if (map.label().str().empty())
    return llvm::ConstantPointerNull::get(llvm::PointerType::get(module.context, 0));
  const Location at = map.location();
  const std::string text = locationText(map.label().str(), at.file.str(), at.line, at.column);
  return module.createConstant(llvm::ConstantDataArray::getString(module.context, text),
                               "map.name");
}

} // namespace davit
