#include "lower/offload/MapTree.h"

#include <llvm/ADT/DenseSet.h>

namespace davit {
namespace {

using Nodes = llvm::SmallVector<MapNode, 0>;

/// An outermost map and its members: the nodes in [first, end).
struct Family {
  unsigned first, end;
};

void collectMembers(MapInfoOp map, llvm::DenseSet<Op> &members) {
  for (const Value member : map.members())
    if (members.insert(mapOf(member)).second)
      collectMembers(mapOf(member), members);
}

void addWithMembers(Nodes &nodes, MapInfoOp map, llvm::ArrayRef<int64_t> path,
                    llvm::DenseSet<Op> &added) {
  if (!added.insert(map).second)
    return;
  nodes.push_back({map, map.mapType(), llvm::to_vector<4>(path)});
  for (const auto [index, member] : llvm::enumerate(map.members())) {
    llvm::SmallVector<int64_t> longer(path);
    llvm::append_range(longer, map.memberPaths()[index].indices());
    addWithMembers(nodes, mapOf(member), longer, added);
  }
}

bool leadsTo(const MapNode &outer, const MapNode &inner) {
  return llvm::ArrayRef(inner.path).take_front(outer.path.size()).equals(outer.path);
}

/// The block that holds a member, or a pointee's pointer. The elements of an array of records have
/// equal paths; a front end lists each element's maps together, so the nearest earlier block wins.
unsigned blockOf(const Nodes &nodes, Family family, unsigned member) {
  unsigned best = family.first;
  for (unsigned i = family.first + 1; i < family.end; ++i) {
    const size_t length = nodes[i].path.size(), bestLength = nodes[best].path.size();
    if (nodes[i].isBlock && length < nodes[member].path.size() &&
        leadsTo(nodes[i], nodes[member]) &&
        (length > bestLength || (length == bestLength && i < member)))
      best = i;
  }
  return best;
}

/// Whether the pointer of `pointee` lies in `member`, given that both are in one block.
bool holdsPointer(const Nodes &nodes, const MapNode &block, const MapNode &member,
                  const MapNode &pointee) {
  if (!leadsTo(member, pointee))
    return false;
  // The data of a descriptor names that descriptor, which tells apart those with the same path.
  const auto isNamed = [&](unsigned other) {
    return nodes[other].map.variable() == pointee.map.variable() &&
           nodes[other].path == member.path;
  };
  return member.map.variable() == pointee.map.variable() || llvm::none_of(block.members, isNamed);
}

/// Restores a pointee's path: flang lengthens it once for each later section of it in the clause.
void unifyPaths(Nodes &nodes, Family family) {
  llvm::SmallDenseMap<Value, unsigned> lastOf;
  for (unsigned i = family.end - 1; i > family.first; --i)
    if (const Value pointer = nodes[i].map.pointerAddress())
      if (const MapNode &last = nodes[lastOf.try_emplace(pointer, i).first->second];
          leadsTo(last, nodes[i]))
        nodes[i].path.truncate(last.path.size());
}

void arrangeFamily(Nodes &nodes, Family family) {
  assert(family.end == nodes.size() && "a family is arranged right after it is added");
  unifyPaths(nodes, family);
  for (unsigned i = family.first; i < family.end; ++i)
    nodes[i].isBlock = i == family.first || nodes[i].map.pointerAddress();

  for (unsigned i = family.first + 1; i < family.end; ++i) {
    nodes[i].outer = blockOf(nodes, family, i);
    MapNode &block = nodes[*nodes[i].outer];
    (nodes[i].isBlock ? block.pointees : block.members).push_back(i);
    // The block inherits `present`: mapping it first would hide that the member was missing.
    if (!nodes[i].isBlock)
      block.type = block.type | (nodes[i].type & MapType::Present);
    // Under unified memory, a pointer that stays on the host cannot be attached to a close copy.
    nodes[family.first].type = nodes[family.first].type | (nodes[i].type & MapType::Close);
  }

  for (const MapNode &block : llvm::drop_begin(nodes, family.first))
    for (const unsigned member : block.members)
      for (const unsigned pointee : block.pointees)
        if (holdsPointer(nodes, block, nodes[member], nodes[pointee]))
          nodes[member].pointees.push_back(pointee);

  for (unsigned i = family.first; i < family.end; ++i) {
    MapNode &node = nodes[i];
    const auto isSamePointer = [&](unsigned other) {
      return nodes[other].path == nodes[node.pointees.front()].path;
    };
    node.isDescriptor = has(node.type, MapType::IsDescriptor) && node.members.empty() &&
                        !node.pointees.empty() && llvm::all_of(node.pointees, isSamePointer);
    if (node.isDescriptor)
      for (const unsigned pointee : node.pointees)
        nodes[pointee].descriptor = i;
  }
}

bool isSameBound(Value lhs, Value rhs) {
  const MapBoundsOp a = boundsOf(lhs), b = boundsOf(rhs);
  return a.lower() == b.lower() && a.upper() == b.upper();
}

/// Whether two maps of one variable name the same part of it, by their text or else their bounds.
bool isSameItem(const MapNode &lhs, const MapNode &rhs, bool sameText) {
  if (lhs.path != rhs.path || lhs.map.type() != rhs.map.type() ||
      bool(lhs.map.pointerAddress()) != bool(rhs.map.pointerAddress()))
    return false;
  return sameText || llvm::equal(lhs.map.bounds(), rhs.map.bounds(), isSameBound);
}

/// If a construct maps an item twice, the runtime copies it in and out only as the first map asks.
/// So the first map takes on the directions of the later ones.
void mergeDirections(Nodes &nodes, Family first, Family later) {
  const Name text = nodes[first.first].map.label();
  const bool sameText = !text.str().empty() && text == nodes[later.first].map.label();
  for (unsigned i = first.first; i < first.end; ++i)
    for (unsigned j = later.first; j < later.end; ++j)
      if (isSameItem(nodes[i], nodes[j], sameText) && !nodes[j].map.partial())
        nodes[i].type = nodes[i].type | (nodes[j].type & (MapType::To | MapType::From));
}

void markSiblings(Nodes &nodes) {
  llvm::DenseMap<Value, MapNode *> firstOf;
  for (MapNode &node : nodes) {
    if (!node.isBlock || node.isDescriptor)
      continue;
    // Each map of a descriptor may have a `gep` of its own for the pointer in it.
    const Value pointer = node.descriptor ? Value{} : node.map.pointerAddress();
    const auto [first, isNew] = firstOf.try_emplace(pointer ? pointer : node.map.variable(), &node);
    if (!isNew)
      first->second->hasSiblings = node.hasSiblings = true;
  }
}

} // namespace

llvm::SmallVector<const MapNode *> entryOrder(llvm::ArrayRef<MapNode> nodes) {
  llvm::SmallVector<const MapNode *> order;
  for (const MapNode &node : nodes) {
    const MapNode *descriptor = node.descriptor ? &nodes[*node.descriptor] : nullptr;
    if (descriptor && descriptor->isOwnDescriptor() && &nodes[descriptor->pointees[0]] == &node)
      order.push_back(descriptor);
    if (node.isBlock && !node.isDescriptor)
      order.push_back(&node);
    for (const unsigned member : node.members)
      order.push_back(&nodes[member]);
  }
  return order;
}

Nodes arrangeMaps(llvm::ArrayRef<MapInfoOp> maps) {
  llvm::DenseSet<Op> members, added;
  for (const MapInfoOp map : maps)
    collectMembers(map, members);

  Nodes nodes;
  llvm::DenseMap<Value, llvm::SmallVector<Family, 1>> familiesOf;
  for (const MapInfoOp map : maps) {
    if (members.contains(map) || added.contains(map))
      continue;
    const unsigned first = nodes.size();
    addWithMembers(nodes, map, {}, added);
    const Family family{first, unsigned(nodes.size())};
    arrangeFamily(nodes, family);
    llvm::SmallVector<Family, 1> &earlier = familiesOf[map.variable()];
    for (const Family other : earlier)
      mergeDirections(nodes, other, family);
    earlier.push_back(family);
  }
  markSiblings(nodes);
  return nodes;
}

} // namespace davit
