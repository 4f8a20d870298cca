// Lowers the ops that address, reserve, read and write memory.

#include "lower/scalar/Flags.h"

namespace davit {
namespace {

llvm::MaybeAlign takeAlign(FunctionLowering &fn, Op op) {
  return llvm::MaybeAlign(fn.take<AlignClause>(op).align());
}

llvm::SyncScope::ID takeSyncScope(FunctionLowering &fn, Op op) {
  const auto clause = fn.take<SyncScopeClause>(op);
  return clause ? fn.module.context.getOrInsertSyncScopeID(clause.syncScope().str())
                : llvm::SyncScope::ID(llvm::SyncScope::System);
}

template <typename Access> Access *describeAccess(FunctionLowering &fn, Op op, Access *access) {
  access->setVolatile(bool(fn.take<VolatileClause>(op)));
  takeAliasTypes(fn, op, access);
  if (op.result())
    fn.bind(op.result(), access);
  return access;
}

template <typename Access> void describeLoadOrStore(FunctionLowering &fn, Op op, Access *access) {
  describeAccess(fn, op, access);
  if (const auto atomic = fn.take<AtomicClause>(op))
    access->setAtomic(orderingOf(atomic.order()), takeSyncScope(fn, op));
  if (fn.take<StreamingClause>(op))
    markNontemporal(access);
}

} // namespace

void lowerOp(FunctionLowering &fn, GepOp op) {
  // LLVM wants the members of a struct named by i32 constants.
  llvm::SmallVector<llvm::Value *, 4> indices;
  Type indexed;
  for (const Value index : op.indices()) {
    const auto member = uint64_t(index.integer().value_or(0));
    const bool inStruct = indexed.is(Type::Struct);
    indexed = indices.empty() ? op.type() : inStruct ? indexed.member(member) : indexed.element();
    indices.push_back(inStruct ? fn.b.getInt32(member) : fn.value(index));
  }
  const GepFlags given = fn.take<GepFlagsClause>(op).flags();
  llvm::GEPNoWrapFlags flags;
  if (has(given, GepFlags::Inbounds))
    flags |= llvm::GEPNoWrapFlags::inBounds();
  if (has(given, GepFlags::Nusw))
    flags |= llvm::GEPNoWrapFlags::noUnsignedSignedWrap();
  if (has(given, GepFlags::Nuw))
    flags |= llvm::GEPNoWrapFlags::noUnsignedWrap();
  fn.bind(op.result(), fn.b.CreateGEP(fn.type(op.type()), fn.value(op.base()), indices, "", flags));
}

void lowerOp(FunctionLowering &fn, AllocaOp op) {
  llvm::Type *type = fn.type(op.type());
  llvm::Value *count = op.count().integer() == 1 ? nullptr : fn.value(op.count());
  const bool once =
      (!count || llvm::isa<llvm::ConstantInt>(count)) && op.block() == op.block().region().entry();
  const llvm::StringRef name = op.result().name().str();
  llvm::AllocaInst *slot = once ? fn.slot(type, name, count) : fn.b.CreateAlloca(type, count, name);
  if (const llvm::MaybeAlign align = takeAlign(fn, op))
    slot->setAlignment(*align);
  fn.bind(op.result(), slot);
}

void lowerOp(FunctionLowering &fn, LoadOp op) {
  llvm::LoadInst *load =
      fn.b.CreateAlignedLoad(fn.type(op.type()), fn.value(op.address()), takeAlign(fn, op));
  describeLoadOrStore(fn, op, load);
  if (fn.take<InvariantClause>(op))
    load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                      llvm::MDNode::get(load->getContext(), {}));
}

void lowerOp(FunctionLowering &fn, StoreOp op) {
  describeLoadOrStore(
      fn, op,
      fn.b.CreateAlignedStore(fn.value(op.value()), fn.value(op.address()), takeAlign(fn, op)));
}

void lowerOp(FunctionLowering &fn, AtomicRmwOp op) {
  using Rmw = llvm::AtomicRMWInst;
  static constexpr Rmw::BinOp kinds[] = {Rmw::Xchg, Rmw::Add,  Rmw::Sub,  Rmw::And,  Rmw::Nand,
                                         Rmw::Or,   Rmw::Xor,  Rmw::Max,  Rmw::Min,  Rmw::UMax,
                                         Rmw::UMin, Rmw::FAdd, Rmw::FSub, Rmw::FMax, Rmw::FMin};
  describeAccess(fn, op,
                 fn.b.CreateAtomicRMW(kinds[unsigned(op.kind())], fn.value(op.address()),
                                      fn.value(op.value()), takeAlign(fn, op),
                                      orderingOf(op.order()), takeSyncScope(fn, op)));
}

void lowerOp(FunctionLowering &fn, CmpXchgOp op) {
  llvm::AtomicCmpXchgInst *exchange = fn.b.CreateAtomicCmpXchg(
      fn.value(op.address()), fn.value(op.expected()), fn.value(op.desired()), takeAlign(fn, op),
      orderingOf(op.order()), orderingOf(op.failureOrder()), takeSyncScope(fn, op));
  describeAccess(fn, op, exchange)->setWeak(bool(fn.take<WeakClause>(op)));
}

void lowerOp(FunctionLowering &fn, FenceOp op) {
  fn.b.CreateFence(orderingOf(op.order()), takeSyncScope(fn, op));
}

} // namespace davit
