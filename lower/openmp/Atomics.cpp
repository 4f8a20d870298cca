#include "lower/openmp/Atomics.h"

#include "lower/openmp/Platform.h"
#include "lower/scalar/Flags.h"

#include <llvm/ADT/StringSwitch.h>

namespace davit {
namespace {

using llvm::AtomicOrdering;
using Rmw = llvm::AtomicRMWInst;

/// Emits `plainAccess` under a lock and returns true, if the platform needs one for this type.
bool emitUnderLock(FunctionLowering &fn, const AtomicAccess &access, Emit plainAccess) {
  return !isLockFree(fn, access.type) && platformOf(fn).lockWideAtomic(fn, access, plainAccess);
}

/// The order of the atomic constructs that name none.
struct DefaultOrder {
  explicit DefaultOrder(ModuleLowering &module) {
    for (const Op op : module.ir.ops())
      if (op.is<RequiresOp>() && MemoryOrderClause(op))
        order = MemoryOrderClause(op).memoryOrder();
  }
  MemoryOrder order = MemoryOrder::Relaxed;
};

llvm::Type *wordType(FunctionLowering &fn, llvm::Type *type) {
  return fn.b.getIntNTy(8 * fn.module.sizeOf(type));
}

/// A slot that holds the value, with zeros in the rest of it.
llvm::Value *inMemory(FunctionLowering &fn, llvm::Value *value) {
  llvm::AllocaInst *memory = fn.slot(value->getType());
  fn.b.CreateMemSet(memory, fn.b.getInt8(0), fn.module.sizeOf(value->getType()),
                    memory->getAlign());
  fn.b.CreateStore(value, memory);
  return memory;
}

/// Calls one of libatomic's functions for values of any size, which it takes by their addresses.
llvm::Value *callLibatomic(FunctionLowering &fn, const AtomicAccess &access,
                           RuntimeFunction function, llvm::ArrayRef<llvm::Value *> values,
                           llvm::ArrayRef<AtomicOrdering> orderings) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::SmallVector<llvm::Value *> arguments{b.getInt64(fn.module.sizeOf(access.type)),
                                             access.address};
  llvm::append_range(arguments, values);
  for (const AtomicOrdering ordering : orderings)
    arguments.push_back(b.getInt32(uint32_t(llvm::toCABI(ordering))));
  return callRuntime(fn, function, arguments);
}

/// Reads the value into a new slot.
llvm::Value *loadByLibatomic(FunctionLowering &fn, const AtomicAccess &access,
                             AtomicOrdering ordering) {
  llvm::Value *seen = fn.slot(access.type);
  callLibatomic(fn, access, "__atomic_load", seen, ordering);
  return seen;
}

/// Converts between a lock-free type and its word.
llvm::Value *reinterpret(FunctionLowering &fn, llvm::Value *value, llvm::Type *to) {
  llvm::Type *from = value->getType();
  if (from->isIntegerTy() && to->isIntegerTy())
    return fn.b.CreateZExtOrTrunc(value, to);
  if (llvm::CastInst::isBitOrNoopPointerCastable(from, to, fn.module.output.getDataLayout()))
    return fn.b.CreateBitOrPointerCast(value, to);
  llvm::Value *memory = fn.slotWith(llvm::Constant::getNullValue(wordType(fn, to)));
  fn.b.CreateStore(value, memory);
  return fn.b.CreateFreeze(fn.b.CreateLoad(to, memory));
}

llvm::Value *loadWord(FunctionLowering &fn, const AtomicAccess &access, AtomicOrdering ordering) {
  assert(isLockFree(fn, access.type) && "the value fills a word");
  llvm::LoadInst *word = atomicLoad(fn.b, wordType(fn, access.type), access.address, ordering);
  word->setAlignment(llvm::Align(fn.module.sizeOf(access.type)));
  return word;
}

/// What is left of an ordering for an access that only reads.
AtomicOrdering forReading(AtomicOrdering ordering) {
  return llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering);
}

AtomicOrdering forWriting(AtomicOrdering ordering) {
  if (ordering == AtomicOrdering::Acquire)
    return AtomicOrdering::Monotonic;
  return ordering == AtomicOrdering::AcquireRelease ? AtomicOrdering::Release : ordering;
}

Rmw::BinOp instructionFor(Op op) {
  const llvm::StringRef name =
      op.is<IntrinsicOp>() ? op.as<IntrinsicOp>().intrinsic().str() : op.mnemonic();
  return llvm::StringSwitch<Rmw::BinOp>(name)
      .Case("add", Rmw::Add)
      .Case("sub", Rmw::Sub)
      .Case("and", Rmw::And)
      .Case("or", Rmw::Or)
      .Case("xor", Rmw::Xor)
      .Case("fadd", Rmw::FAdd)
      .Case("fsub", Rmw::FSub)
      .Case("llvm.smax", Rmw::Max)
      .Case("llvm.smin", Rmw::Min)
      .Case("llvm.umax", Rmw::UMax)
      .Case("llvm.umin", Rmw::UMin)
      .Default(Rmw::BAD_BINOP);
}

/// The instruction and operand that do what the region does, if there are any.
std::optional<std::pair<Rmw::BinOp, Value>> matchInstruction(Region region) {
  const Block block = region.entry();
  const Value current = block.arguments()[0], yielded = block.back().as<YieldOp>().value();
  const Op only = block.front();
  if (yielded && only == block.back() && yielded != current)
    return std::pair(Rmw::Xchg, yielded);
  if (!yielded || only.next() != block.back() || only.result() != yielded)
    return std::nullopt;
  const Rmw::BinOp kind = instructionFor(only);
  llvm::SmallVector<Value, 2> operands;
  only.forEachOperand([&](Value operand) { operands.push_back(operand); });
  if (kind == Rmw::BAD_BINOP || operands.size() != 2 || operands[0] == operands[1])
    return std::nullopt;
  if (operands[0] == current)
    return std::pair(kind, operands[1]);
  if (operands[1] == current && kind != Rmw::Sub && kind != Rmw::FSub)
    return std::pair(kind, operands[0]);
  return std::nullopt;
}

/// What to store, and whether to store it at all (null: always).
struct Attempt {
  llvm::Value *desired, *wanted = nullptr;
};

/// Makes attempts on the current value until one is stored or is not wanted. Returns the value
/// that the last one saw.
llvm::Value *retry(FunctionLowering &fn, const AtomicAccess &access, AtomicOrdering onFailure,
                   llvm::function_ref<Attempt(llvm::Value *)> attempt) {
  llvm::IRBuilder<> &b = fn.b;
  const bool isWord = isLockFree(fn, access.type);
  // The bytes are compared as they were read, padding and all.
  llvm::Value *seen =
      isWord ? loadWord(fn, access, onFailure) : loadByLibatomic(fn, access, onFailure);
  llvm::BasicBlock *before = b.GetInsertBlock(), *again = fn.block("atomic.retry");
  llvm::BasicBlock *done = fn.block("atomic.done");
  fn.continueIn(again);
  llvm::PHINode *word = isWord ? b.CreatePHI(seen->getType(), 2) : nullptr;
  llvm::Value *current =
      word ? reinterpret(fn, word, access.type) : b.CreateLoad(access.type, seen);
  const Attempt made = attempt(current);
  if (made.wanted) {
    llvm::BasicBlock *store = fn.block("atomic.store");
    b.CreateCondBr(made.wanted, store, done);
    fn.continueIn(store);
  }
  llvm::Value *isStored = nullptr;
  if (word) {
    llvm::Value *outcome =
        b.CreateAtomicCmpXchg(access.address, word, reinterpret(fn, made.desired, word->getType()),
                              {}, access.ordering, onFailure);
    word->addIncoming(seen, before);
    word->addIncoming(b.CreateExtractValue(outcome, 0), b.GetInsertBlock());
    isStored = b.CreateExtractValue(outcome, 1);
  } else {
    isStored = callLibatomic(fn, access, "__atomic_compare_exchange",
                             {seen, inMemory(fn, made.desired)}, {access.ordering, onFailure});
  }
  b.CreateCondBr(isStored, done, again);
  fn.continueIn(done);
  return current;
}

AtomicAccess takeAccess(FunctionLowering &fn, Op op, Type type, Value address) {
  fn.take<HintClause>(op); // it may be ignored, and Davit has one kind of atomic
  MemoryOrder order = fn.take<MemoryOrderClause>(op).memoryOrder();
  if (order == MemoryOrder::None)
    order = fn.module.part<DefaultOrder>().order;
  return {fn.type(type), fn.value(address), orderingOf(order)};
}

/// Compares member by member, not by bytes: zero equals negative zero, and padding is ignored.
llvm::Value *equal(FunctionLowering &fn, llvm::Value *lhs, llvm::Value *rhs) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *type = lhs->getType();
  if (!type->isStructTy())
    return type->isFloatingPointTy() ? b.CreateFCmpOEQ(lhs, rhs) : b.CreateICmpEQ(lhs, rhs);
  llvm::Value *all = b.getTrue();
  for (unsigned i = 0; i < type->getStructNumElements(); ++i) {
    llvm::Value *member = b.CreateExtractValue(lhs, i);
    all = b.CreateAnd(equal(fn, member, b.CreateExtractValue(rhs, i)), all);
  }
  return all;
}

} // namespace

bool isLockFree(FunctionLowering &fn, llvm::Type *type) {
  const uint64_t size = fn.module.sizeOf(type);
  return llvm::isPowerOf2_64(size) && size <= 8 &&
         fn.module.output.getDataLayout().getABITypeAlign(type).value() >= size;
}

AtomicResult emitAtomicUpdate(FunctionLowering &fn, const AtomicAccess &access, Region region,
                              llvm::function_ref<llvm::Value *(llvm::Value *)> compute) {
  AtomicResult result{};
  const auto plainUpdate = [&] {
    result.before = fn.b.CreateLoad(access.type, access.address);
    result.after = compute(result.before);
    fn.b.CreateStore(result.after, access.address);
  };
  if (emitUnderLock(fn, access, plainUpdate))
    return result;
  const bool fillsWord = isLockFree(fn, access.type) && (access.type->isFloatingPointTy() ||
                                                         access.type == wordType(fn, access.type));
  if (const auto match = fillsWord ? matchInstruction(region) : std::nullopt) {
    result.before = fn.b.CreateAtomicRMW(match->first, access.address, fn.value(match->second), {},
                                         access.ordering);
    result.after = compute(result.before);
    return result;
  }
  result.before = retry(fn, access, AtomicOrdering::Monotonic, [&](llvm::Value *current) {
    result.after = compute(current);
    return Attempt{result.after};
  });
  return result;
}

void lowerOp(FunctionLowering &fn, AtomicReadOp op) {
  const AtomicAccess access = takeAccess(fn, op, op.type(), op.address());
  const AtomicOrdering ordering = forReading(access.ordering);
  if (isLockFree(fn, access.type))
    fn.bind(op.result(), reinterpret(fn, loadWord(fn, access, ordering), access.type));
  else if (!emitUnderLock(fn, access, [&] {
             fn.bind(op.result(), fn.b.CreateLoad(access.type, access.address));
           }))
    fn.bind(op.result(), fn.b.CreateLoad(access.type, loadByLibatomic(fn, access, ordering)));
}

void lowerOp(FunctionLowering &fn, AtomicWriteOp op) {
  const AtomicAccess access = takeAccess(fn, op, op.value().type(), op.address());
  llvm::Value *value = fn.value(op.value());
  const AtomicOrdering ordering = forWriting(access.ordering);
  if (isLockFree(fn, access.type))
    fn.b.CreateAlignedStore(reinterpret(fn, value, wordType(fn, access.type)), access.address,
                            llvm::Align(fn.module.sizeOf(access.type)))
        ->setAtomic(ordering);
  else if (!emitUnderLock(fn, access, [&] { fn.b.CreateStore(value, access.address); }))
    callLibatomic(fn, access, "__atomic_store", inMemory(fn, value), ordering);
}

void lowerOp(FunctionLowering &fn, AtomicUpdateOp op) {
  const AtomicResult result = emitAtomicUpdate(
      fn, takeAccess(fn, op, op.type(), op.address()), op.body(),
      [&](llvm::Value *current) { return fn.lowerRegion(op.body(), {current}, current); });
  fn.bind(op.result(), fn.take<CaptureNewClause>(op) ? result.after : result.before);
}

void lowerOp(FunctionLowering &fn, AtomicCompareOp op) {
  const AtomicAccess access = takeAccess(fn, op, op.expected().type(), op.address());
  const auto fail = fn.take<FailClause>(op);
  const AtomicOrdering onFailure =
      forReading(fail ? orderingOf(fail.failOrder()) : access.ordering);
  const bool weak = bool(fn.take<WeakClause>(op));
  llvm::Value *expected = fn.value(op.expected()), *desired = fn.value(op.desired());

  if (isLockFree(fn, access.type) &&
      (access.type->isPointerTy() || access.type == wordType(fn, access.type))) {
    llvm::AtomicCmpXchgInst *exchange =
        fn.b.CreateAtomicCmpXchg(access.address, expected, desired, {}, access.ordering, onFailure);
    exchange->setWeak(weak);
    return fn.bind(op.result(), exchange);
  }
  llvm::Value *before = nullptr, *matched = nullptr;
  const auto plainExchange = [&] {
    before = fn.b.CreateLoad(access.type, access.address);
    matched = equal(fn, before, expected);
    fn.b.CreateStore(fn.b.CreateSelect(matched, desired, before), access.address);
  };
  if (!emitUnderLock(fn, access, plainExchange))
    before = retry(fn, access, onFailure, [&](llvm::Value *current) {
      matched = equal(fn, current, expected);
      return Attempt{desired, matched};
    });
  llvm::Value *pair = llvm::PoisonValue::get(fn.type(op.result().type()));
  fn.bind(op.result(), fn.b.CreateInsertValue(fn.b.CreateInsertValue(pair, before, 0), matched, 1));
}

} // namespace davit
