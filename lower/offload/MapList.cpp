// Each block of storage is one entry, which the runtime allocates and counts. Its members follow as
// entries that only move data. A pointee's entry also says which pointer or descriptor to attach.

#include "lower/offload/MapList.h"

#include "ir/DynamicTypes.h"
#include "lower/offload/Mapper.h"
#include "lower/offload/Offloading.h"
#include "lower/offload/Section.h"
#include "lower/scalar/Alignment.h"

namespace davit {
namespace {

constexpr uint64_t pointerSize = 8;

uint64_t flagsOf(const MapNode &node) {
  static constexpr std::pair<MapType, maps::Flag> table[] = {
      {MapType::To, maps::To},
      {MapType::From, maps::From},
      {MapType::Always, maps::Always},
      {MapType::Delete, maps::Delete},
      {MapType::Close, maps::Close},
      {MapType::Present, maps::Present},
      {MapType::Hold, maps::Hold},
      {MapType::Implicit, maps::Implicit},
      {MapType::AttachAuto, maps::AttachAuto},
      {MapType::AttachNever, maps::AttachNever}};
  uint64_t flags = node.isBlock ? 0 : uint64_t(maps::Member);
  if (node.hasSiblings)
    flags |= maps::HasSiblings;
  for (const auto &[own, runtimes] : table)
    if (has(node.type, own))
      flags |= runtimes;
  // A descriptor is sent when its data is attached.
  return node.map.partial() || node.isDescriptor ? flags & ~(maps::To | maps::From) : flags;
}

/// An implicit map of an assumed-size array names one element of a last dimension of extent 0.
bool hasAssumedSize(MapInfoOp map) {
  if (!has(map.mapType(), MapType::Implicit) || map.bounds().empty())
    return false;
  const auto last = boundsOf(map.bounds()[map.bounds().size() - 1]);
  return last.extent().integer() == 0 && last.upper().integer() == 0;
}

bool holdsPointers(llvm::Type *type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), holdsPointers);
}

/// The text by which the runtime's messages name a map; null if it has no label.
llvm::Constant *mapName(ModuleLowering &module, MapInfoOp map) {
  if (map.label().str().empty())
    return llvm::ConstantPointerNull::get(llvm::PointerType::get(module.context, 0));
  const Location at = map.location();
  const std::string text = locationText(map.label().str(), at.file.str(), at.line, at.column);
  return module.createString(text, "map.name");
}

} // namespace

void MapList::add(const MapAddresses &addresses, MapUser user) {
  for (const MapNode &node : addresses.nodes)
    if (node.isBlock && (!node.isDescriptor || needsStorage(node, user)))
      addBlock(addresses, node);
  for (const MapNode &node : addresses.nodes)
    if (node.isOwnDescriptor() && !numbers.contains(node.map))
      for (const unsigned data : node.pointees)
        entryOf(addresses.nodes[data].map).flags |= maps::LooseDescriptor;
}

/// The pointer through which device code finds the global that the block is, or is a part of.
llvm::Constant *MapList::referenceTo(const MapNode &block) const {
  return offloadingOf(fn.module)->referenceTo(rootAddress(block.map).symbol());
}

bool MapList::needsStorage(const MapNode &descriptor, MapUser user) const {
  return user == MapUser::Mapper || referenceTo(descriptor) ||
         (user == MapUser::DataConstruct && !descriptor.map.partial());
}

MapEntry &MapList::addSection(const MapAddresses &addresses, const MapNode &node) {
  // Map the original descriptor, even if its contents have been taken.
  llvm::Value *base =
      addresses.isTaken(node) ? fn.value(node.map.variable()) : addresses.base(node);
  const Section section = emitSection(fn, node.map, base);
  numbers[node.map] = entries.size();
  add({base, section.begin, section.size, flagsOf(node), node.map});
  MapEntry &entry = entries.back();
  if (holdsPointers(fn.type(node.map.type())))
    entry.flags |= maps::HoldsPointers;
  if (offloadingOf(fn.module)->hasUnifiedMemory())
    entry.flags |= maps::UnifiedMemory;
  if (hasAssumedSize(node.map))
    entry.flags |= maps::AssumedSize;
  if (const llvm::Align align =
          copyAlignment(fn.module, fn.type(node.map.type()), node.map.result());
      node.isBlock && align > heapAlignment)
    entry.flags |= maps::flagsFor(align.value());
  if (node.isBlock)
    addPointer(addresses, node, entry);
  if (hasDynamicType(node.map) && !section.dimensions.empty()) {
    entry.flags |= maps::DynamicType;
    entry.details.push_back(section.dimensions[0].count);
  }

  if (!isAlwaysContiguous(node.map)) {
    entry.rank = section.dimensions.size();
    entry.details.push_back(section.elementSize);
    entry.ownSize = section.elementSize;
    for (const auto [count, stride] : section.dimensions) {
      entry.details.append({count, stride});
      entry.ownSize = fn.b.CreateMul(entry.ownSize, count);
    }
  }
  return entry;
}

void MapList::addPointer(const MapAddresses &addresses, const MapNode &block, MapEntry &entry) {
  llvm::Value *pointer = block.map.pointerAddress() ? addresses.pointer(block) : referenceTo(block);
  if (!pointer)
    return;
  entry.flags |= maps::Pointee;
  entry.details.push_back(pointer);
  if (!block.descriptor)
    return;

  const MapNode &descriptor = addresses.nodes[*block.descriptor];
  llvm::Value *contents = addresses.base(descriptor), *original = contents;
  // The original of a taken descriptor may have gone, and its address may be another variable's.
  if (addresses.isTaken(descriptor))
    original = rootAddress(descriptor.map).symbol() || numbers.contains(descriptor.map)
                   ? fn.value(descriptor.map.variable())
                   : nullPointer(fn.b);
  entry.details.append({original, contents});
  entry.descriptorSize = fn.sizeOf(descriptor.map.type());
}

void MapList::addBlock(const MapAddresses &addresses, const MapNode &block) {
  const unsigned number = entries.size();
  addSection(addresses, block);
  for (const unsigned index : block.members) {
    const MapNode &member = addresses.nodes[index];
    MapEntry &entry = addSection(addresses, member);
    if (member.map.partial() && !member.isDescriptor)
      entry.size = entry.ownSize = fn.b.getInt64(0);
  }
  if (block.map.partial() && !block.isDescriptor)
    coverMembers(addresses, block, number);
}

/// Shrinks a block that is mapped in part to the range from its first member to its last.
void MapList::coverMembers(const MapAddresses &addresses, const MapNode &block, unsigned number) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>> ranges;
  for (const MapEntry &member : llvm::drop_begin(entries, number + 1))
    ranges.emplace_back(member.begin, member.size);
  for (const unsigned pointee : block.pointees)
    ranges.emplace_back(fn.value(addresses.nodes[pointee].map.pointerAddress()),
                        b.getInt64(pointerSize));

  MapEntry &entry = entries[number];
  llvm::Value *low = entry.size, *high = b.getInt64(0);
  for (const auto &[begin, size] : ranges) {
    llvm::Value *from = emitDistance(fn, entry.begin, begin), *to = b.CreateAdd(from, size);
    llvm::Value *counts = b.CreateIsNotNull(size);
    low = choose(fn.b, b.CreateAnd(b.CreateICmpSLT(from, low), counts), from, low);
    high = choose(fn.b, b.CreateAnd(b.CreateICmpSGT(to, high), counts), to, high);
  }
  llvm::Value *any = b.CreateAnd(b.CreateICmpSLT(low, high), b.CreateIsNotNull(entry.size));
  entry.begin = b.CreatePtrAdd(entry.begin, choose(fn.b, any, low, b.getInt64(0)));
  entry.size = choose(fn.b, any, b.CreateSub(high, low), b.getInt64(0));
  // The range is contiguous, so drop the words that describe the section's gaps.
  entry.details.pop_back_n(entry.rank ? 1 + 2 * entry.rank : 0);
  entry.rank = 0;
}

/// The entry's `maps::MapInfo`.
llvm::Constant *MapList::describe(const MapEntry &entry) {
  llvm::IRBuilder<> &b = fn.b;
  const Symbol mapper = entry.map.mapper();
  return llvm::ConstantStruct::getAnon({b.getInt64(entry.flags), mapName(fn.module, entry.map),
                                        mapper ? mapperRecord(fn.module, mapper) : nullPointer(b),
                                        b.getInt64(entry.descriptorSize), b.getInt64(entry.rank)});
}

llvm::Value *MapList::pass(RuntimeFunction function, llvm::ArrayRef<llvm::Value *> before,
                           llvm::ArrayRef<llvm::Value *> after) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::SmallVector<llvm::Constant *> infos;
  llvm::SmallVector<llvm::Value *> words;
  for (const MapEntry &entry : entries) {
    infos.push_back(describe(entry));
    words.append({entry.base, entry.begin, entry.size});
    words.append(entry.details);
  }
  llvm::GlobalVariable *table = fn.module.createConstant(
      llvm::ConstantStruct::getAnon(fn.module.context, infos), "map.table");
  table->setAlignment(llvm::Align(alignof(maps::MapInfo)));

  // Lifetimes let the arrays of a function's many constructs share their stack space.
  llvm::AllocaInst *array =
      fn.slot(llvm::ArrayType::get(b.getInt64Ty(), words.size()), "map.words");
  b.CreateLifetimeStart(array);
  for (const auto [index, word] : llvm::enumerate(words))
    b.CreateStore(word, b.CreateConstInBoundsGEP1_32(b.getInt64Ty(), array, index));
  llvm::SmallVector<llvm::Value *> arguments(before);
  arguments.append({table, b.getInt64(entries.size()), array});
  arguments.append(after.begin(), after.end());
  llvm::Value *answer = callRuntime(fn, function, arguments);
  b.CreateLifetimeEnd(array);
  return answer;
}

} // namespace davit
