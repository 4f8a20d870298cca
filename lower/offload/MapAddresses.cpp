#include "lower/offload/MapAddresses.h"

#include "lower/offload/Section.h"

namespace davit {

llvm::SmallVector<llvm::Value *> MapAddresses::takeDescriptors(FunctionLowering &fn, Op construct,
                                                               llvm::ArrayRef<MapNode> nodes) {
  llvm::SmallVector<llvm::Value *> taken;
  for (const MapNode &node : nodes) {
    if (!node.isOwnDescriptor() || !NowaitClause(construct))
      continue;
    llvm::Type *type = fn.type(node.map.type());
    taken.push_back(fn.b.CreateLoad(type, emitReadable(fn, fn.value(node.map.variable()), type)));
  }
  return taken;
}

MapAddresses::MapAddresses(FunctionLowering &lowering, llvm::ArrayRef<MapNode> maps,
                           llvm::ArrayRef<llvm::Value *> taken)
    : fn(lowering), nodes(maps) {
  for (const MapNode &node : nodes) {
    if (!node.isOwnDescriptor() || taken.empty())
      continue;
    llvm::Value *contents = taken.consume_front();
    llvm::Value *copy = fn.slot(contents->getType(), "descriptor");
    fn.b.CreateStore(contents, copy);
    copies[node.map] =
        choose(fn.b, emitIsAbsent(fn, fn.value(node.map.variable())), nullPointer(fn.b), copy);
  }
  assert(taken.empty() && "each taken value belongs to a descriptor");
}

llvm::Value *MapAddresses::base(const MapNode &node) const {
  if (llvm::Value *copy = copies.lookup(node.map))
    return copy;
  if (node.map.pointerAddress())
    return fn.b.CreateLoad(fn.b.getPtrTy(), pointer(node));
  llvm::Value *address = fn.value(node.map.variable());
  if (!node.outer)
    return address;
  return choose(fn.b, emitIsAbsent(fn, base(nodes[*node.outer])), nullPointer(fn.b), address);
}

llvm::Value *MapAddresses::pointer(const MapNode &pointee) const {
  llvm::Value *address = emitPointerAddress(fn, pointee.map);
  if (!pointee.outer)
    return address;
  const MapNode &record = nodes[*pointee.outer];
  llvm::Value *start = base(record);
  if (isTaken(record))
    address = fn.b.CreatePtrAdd(start, emitDistance(fn, fn.value(record.map.variable()), address));
  return unlessAbsent(fn, start, address, fn.b.getPtrTy());
}

} // namespace davit
