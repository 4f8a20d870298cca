#include "lower/openmp/Closure.h"

#include "lower/scalar/Aliasing.h"

namespace davit {
namespace {

bool readsStackOnEntry(FunctionLowering &fn, ParallelOp op) {
  return llvm::any_of(llvm::zip(op.privateSyms(), op.privateVars()), [&](auto variable) {
    const auto &[name, original] = variable;
    const auto recipe = fn.module.ir.lookup(name).template as<PrivateOp>();
    return (recipe.firstprivate() || !recipe.init().empty()) &&
           llvm::isa<llvm::AllocaInst>(fn.value(original));
  });
}

} // namespace

void Closure::captureBody(Op op) {
  for (const Value value : outer.module.analysis.captures(op).of(op))
    capture(value);
}

void Closure::captureFixedSlots(ParallelOp op) {
  // An argument that has changed since the last fork costs each thread a cache miss. If the threads
  // start by reading this stack anyway, it is cheaper to let them read the slot there too.
  assert(passed.empty() && "nothing has been captured yet");
  slotsByAddress = readsStackOnEntry(outer, op);
  const Captures &facts = outer.module.analysis.captures(op);
  for (const Value slot : facts.of(op)) {
    if (!facts.isFixedDuringParallel(slot))
      continue;
    const auto declared = slot.definingOp().as<AllocaOp>();
    llvm::Type *type = outer.type(declared.type());
    if (type->isAggregateType())
      continue;
    const llvm::MaybeAlign align(AlignClause(declared).align());
    llvm::Value *address = outer.value(slot);
    contents[slot] =
        add(slotsByAddress ? address : outer.b.CreateAlignedLoad(type, address, align));
  }
}

void Closure::captureDataSharing(Op op) {
  for (const List<Value> list :
       {PrivateClause(op).privateVars(), ReductionClause(op).reductionVars(),
        AllocateClause(op).allocators()})
    for (const Value value : list)
      capture(value);
}

void Closure::capture(Value value) {
  if (value.constant() || captures(value))
    return;
  llvm::Value *lowered = outer.value(value);
  if (const std::optional<Watch> watch = Watch::of(lowered)) {
    watched.emplace_back(value, *watch);
    captured[value] = add(watch->unmark(outer));
    add(watch->stamp);
    add(outer.b.CreateLoad(outer.b.getInt64Ty(), watch->clock)); // a task may start much later
    return;
  }
  captured[value] = llvm::isa<llvm::Constant>(lowered) ? std::nullopt : std::optional(add(lowered));
}

unsigned Closure::add(llvm::Value *value) {
  passed.push_back(value);
  return passed.size() - 1;
}

void Closure::bind(FunctionLowering &inner, llvm::ArrayRef<llvm::Value *> arrived) const {
  // Two values of the IR may have become one, which must not count as two objects.
  llvm::SmallPtrSet<llvm::Value *, 8> objects;
  for (const auto &[value, place] : captured) {
    inner.bind(value, place ? arrived[*place] : outer.value(value));
    if (place && isDistinctObject(outer, passed[*place]) && objects.insert(passed[*place]).second)
      markDistinctObject(inner, arrived[*place]);
  }
  for (const auto &[value, watch] : watched) {
    const llvm::ArrayRef<llvm::Value *> given = arrived.drop_front(*captured.lookup(value));
    llvm::Value *clock = inner.slotWith(given[2], "iteration");
    inner.bind(value, Watch{watch.marker, given[0], given[1], clock, watch.isDeep}.mark(inner.b));
  }
  for (const auto &[slot, place] : contents) {
    llvm::Type *type = inner.type(slot.definingOp().as<AllocaOp>().type());
    const llvm::MaybeAlign align(AlignClause(slot.definingOp()).align());
    llvm::Value *value =
        slotsByAddress ? inner.b.CreateAlignedLoad(type, arrived[place], align) : arrived[place];
    llvm::AllocaInst *copy = inner.slotWith(value, slot.name().str());
    copy->setAlignment(std::max(copy->getAlign(), align.valueOrOne()));
    inner.bind(slot, copy);
  }
}

llvm::StructType *Closure::recordType() const {
  return llvm::StructType::get(outer.module.context, typesOf(passed));
}

void Closure::store(llvm::Value *record) const {
  llvm::StructType *type = recordType();
  for (auto [place, value] : llvm::enumerate(passed))
    outer.b.CreateStore(value, memberAddress(outer, type, record, place));
}

llvm::SmallVector<llvm::Value *> Closure::load(FunctionLowering &inner, llvm::Value *record) const {
  llvm::StructType *type = recordType();
  llvm::SmallVector<llvm::Value *> arrived;
  for (auto [place, member] : llvm::enumerate(type->elements()))
    arrived.push_back(inner.b.CreateLoad(member, memberAddress(inner, type, record, place)));
  bind(inner, arrived);
  return arrived;
}

llvm::Value *memberAddress(FunctionLowering &fn, llvm::StructType *type, llvm::Value *record,
                           unsigned which) {
  const uint64_t offset =
      fn.module.output.getDataLayout().getStructLayout(type)->getElementOffset(which);
  return fn.b.CreateInBoundsPtrAdd(record, fn.b.getInt64(offset));
}

} // namespace davit
