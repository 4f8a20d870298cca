// What LLVM demands of casts, aggregates, memory accesses, calls and branches.

#include "ir/Limits.h"
#include "ir/TypeRules.h"
#include "ir/verify/OpCheck.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/MathExtras.h>

namespace davit::verifier {
namespace {

uint64_t lanes(Type type) { return type.is(Type::Vector) ? type.size() : 0; }

bool isValidBitCast(Type from, Type to) {
  const auto bits = [](Type type) {
    return isNumber(type.scalar()) ? type.scalar().bits() * std::max<uint64_t>(lanes(type), 1) : 0;
  };
  if (from.scalar().is(Type::Pointer))
    return from == to;
  return bits(from) != 0 && bits(from) == bits(to);
}

bool isValidCast(OpCode code, Type source, Type target) {
  if (code == OpCode::BitCast)
    return isValidBitCast(source, target);
  const Type from = source.scalar(), to = target.scalar();
  const auto goes = [&](Type::Kind first, Type::Kind second) {
    return from.is(first) && to.is(second) && lanes(source) == lanes(target);
  };
  switch (code) {
  case OpCode::Trunc:
    return goes(Type::Integer, Type::Integer) && from.bits() > to.bits();
  case OpCode::ZExt:
  case OpCode::SExt:
    return goes(Type::Integer, Type::Integer) && from.bits() < to.bits();
  case OpCode::FPTrunc:
    return goes(Type::Float, Type::Float) && from.bits() > to.bits();
  case OpCode::FPExt:
    return goes(Type::Float, Type::Float) && from.bits() < to.bits();
  case OpCode::FPToSI:
  case OpCode::FPToUI:
    return goes(Type::Float, Type::Integer);
  case OpCode::SIToFP:
  case OpCode::UIToFP:
    return goes(Type::Integer, Type::Float);
  case OpCode::PtrToInt:
    return goes(Type::Pointer, Type::Integer);
  case OpCode::IntToPtr:
    return goes(Type::Integer, Type::Pointer);
  default:
    return goes(Type::Pointer, Type::Pointer) && from != to;
  }
}

void checkCast(OpCheck &check) {
  const Type from = check.op.get<Value>(0).type(), to = check.op.result().type();
  if (!isValidCast(check.op.code(), from, to))
    check.error(check.name() + " cannot convert " + from.str() + " to " + to.str());
}

void checkPath(OpCheck &check, Path path) {
  const Type whole = typeVariable(check.op);
  if (path.indices().empty() || !whole.member(path) ||
      !llvm::all_of(path.indices(), llvm::isUInt<32>))
    check.error(whole.str() + " has no such member");
}

void checkInsertValue(OpCheck &check, InsertValueOp insert) {
  checkPath(check, insert.path());
  Type type = insert.aggregate().type();
  for (const int64_t index : insert.path().indices()) {
    if (isAggregate(type) && type.size() > limits::elementsToInsertInto)
      return check.error("'insertvalue' cannot go into " + type.str() + ", which has more than " +
                         llvm::Twine(limits::elementsToInsertInto) + " elements");
    type = type.member(uint64_t(index));
  }
}

void checkShuffle(OpCheck &check, ShuffleVectorOp shuffle) {
  const auto count = int64_t(2 * lanes(shuffle.lhs().type()));
  const auto inRange = [&](int64_t index) { return index >= -1 && index < count; };
  check.require(llvm::all_of(shuffle.mask().indices(), inRange),
                "the mask picks elements from -1 to " + llvm::Twine(count - 1));
}

void checkGep(OpCheck &check, GepOp gep) {
  Type type = gep.type();
  for (const Value index : gep.indices().slice(1, SIZE_MAX)) {
    if (isSequence(type)) {
      type = type.element();
      continue;
    }
    if (type.is(Type::Struct) && !index.integer())
      return check.error("an index into a struct must be a constant");
    const Type member = type.member(uint64_t(index.integer().value_or(0)));
    if (!member)
      return check.error(type.str() + " has no such member");
    type = member;
  }
}

void checkAtomicType(OpCheck &check, Type type) {
  const unsigned bits = isNumber(type) ? type.bits() : 0;
  if (!type.is(Type::Pointer) && (bits < 8 || !llvm::isPowerOf2_32(bits)))
    check.error("an atomic access takes a pointer, or a number whose size is a power of two bytes, "
                "not " +
                type.str());
}

void checkAccess(OpCheck &check, Type type, MemoryOrder forbidden) {
  const MemoryOrder order = AtomicClause(check.op).order();
  if (order == MemoryOrder::None)
    return check.require(!SyncScopeClause(check.op), "'syncscope' needs 'atomic'");
  checkAtomicType(check, type);
  if (order == forbidden || order == MemoryOrder::AcqRel)
    check.error(check.name() + " cannot " + (check.op.is<LoadOp>() ? "release" : "acquire"));
}

void checkAtomicRmw(OpCheck &check, AtomicRmwOp update) {
  const Type type = update.value().type();
  const bool onFloats = update.kind() >= RmwKind::Fadd;
  checkAtomicType(check, type);
  if (!check.failed() && update.kind() != RmwKind::Xchg &&
      !type.is(onFloats ? Type::Float : Type::Integer))
    check.error("this kind of 'atomicrmw' does not work on " + type.str());
}

void checkCmpXchg(OpCheck &check, CmpXchgOp exchange) {
  checkAtomicType(check, exchange.expected().type());
  const MemoryOrder order = exchange.failureOrder();
  check.require(order != MemoryOrder::Release && order != MemoryOrder::AcqRel,
                "a comparison that fails cannot release");
}

void checkArgumentAttributes(OpCheck &check, size_t arguments) {
  check.require(ArgumentAttributesClause(check.op).argumentAttributes().size() <= arguments,
                "there are attributes for more arguments than the call has");
  check.require(!ResultAttributesClause(check.op) || check.op.result(),
                "there are attributes for a result, but no result");
}

void checkCall(OpCheck &check, CallOp call) {
  const Type signature = calleeSignature(call);
  const size_t count = call.arguments().size();
  if (signature.isVariadic() ? count < signature.size() : count != signature.size())
    check.error("the callee takes " + llvm::Twine(signature.isVariadic() ? "at least " : "") +
                llvm::Twine(signature.size()) + " argument(s), not " + llvm::Twine(count));
  checkArgumentAttributes(check, count);
  const auto exit = call.next().as<ReturnOp>();
  check.require(call.tail() != TailKind::Must || (exit && exit.value() == call.result()),
                "a call with 'tail(must)' is followed by the 'return' of its result");
}

void checkWeights(OpCheck &check, size_t destinations) {
  const List<int64_t> weights = WeightsClause(check.op).weights();
  check.require(weights.empty() ||
                    (weights.size() == destinations && llvm::all_of(weights, llvm::isUInt<32>)),
                "'weights' needs an unsigned 32-bit number for each destination");
}

void checkSwitch(OpCheck &check, SwitchOp branch) {
  if (!branch.value().type().is(Type::Integer))
    return check.error("'switch' cannot take a vector");
  llvm::SmallDenseSet<detail::Word, 8> seen;
  for (const Value value : branch.cases()) {
    if (value.constant().kind() != Constant::Integer)
      return check.error("the cases of 'switch' must be integer constants");
    if (!seen.insert(value.constant().word()).second)
      return check.error("two cases of this 'switch' are equal");
  }
  checkWeights(check, branch.cases().size() + 1);
}

void checkExit(OpCheck &check) {
  const Op op = check.op, owner = op.parent();
  if (op.is<ReturnOp>() && !owner.is<FuncOp>())
    return check.error("'return' cannot leave the region of '" + owner.mnemonic() + "'");
  if (op.is<YieldOp>() && owner.is<FuncOp>())
    return check.error("a function is left by 'return', not by 'yield'");
  const Type expected = yieldedType(op.block().region());
  // These work in place, so by default they give back the argument that they worked on.
  const bool mayOmit = owner.is<PrivateOp>() || owner.as<DeclareReductionOp>().byRef();
  if (op.isPresent(0) && !expected)
    check.error(check.name() + " takes no value here");
  else if (!op.isPresent(0) && expected && !mayOmit)
    check.error(check.name() + " needs a value of type " + expected.str() + " here");
}

} // namespace

void checkScalarOp(OpCheck &check) {
  const Op op = check.op;
  switch (op.code()) {
  case OpCode::Trunc:
  case OpCode::ZExt:
  case OpCode::SExt:
  case OpCode::FPTrunc:
  case OpCode::FPExt:
  case OpCode::FPToSI:
  case OpCode::FPToUI:
  case OpCode::SIToFP:
  case OpCode::UIToFP:
  case OpCode::PtrToInt:
  case OpCode::IntToPtr:
  case OpCode::BitCast:
  case OpCode::AddrSpaceCast:
    return checkCast(check);
  case OpCode::ExtractValue:
    return checkPath(check, op.as<ExtractValueOp>().path());
  case OpCode::InsertValue:
    return checkInsertValue(check, op.as<InsertValueOp>());
  case OpCode::InsertElement:
    return check.require(typeVariable(op).is(Type::Vector), "'insertelement' needs a vector");
  case OpCode::ShuffleVector:
    return checkShuffle(check, op.as<ShuffleVectorOp>());
  case OpCode::Gep:
    return checkGep(check, op.as<GepOp>());
  case OpCode::Load:
    return checkAccess(check, op.result().type(), MemoryOrder::Release);
  case OpCode::Store:
    return checkAccess(check, op.as<StoreOp>().value().type(), MemoryOrder::Acquire);
  case OpCode::AtomicRmw:
    return checkAtomicRmw(check, op.as<AtomicRmwOp>());
  case OpCode::CmpXchg:
    return checkCmpXchg(check, op.as<CmpXchgOp>());
  case OpCode::Fence:
    return check.require(op.as<FenceOp>().order() != MemoryOrder::Relaxed,
                         "'fence' cannot be relaxed");
  case OpCode::Call:
    return checkCall(check, op.as<CallOp>());
  case OpCode::Intrinsic:
    return checkArgumentAttributes(check, op.as<IntrinsicOp>().arguments().size());
  case OpCode::Host:
    return check.require(op.module().callback(op.as<HostOp>().callback()) != nullptr,
                         "the module has no callback of this number");
  case OpCode::CondBr:
    return checkWeights(check, 2);
  case OpCode::Switch:
    return checkSwitch(check, op.as<SwitchOp>());
  case OpCode::Return:
  case OpCode::Yield:
    return checkExit(check);
  default:
    return;
  }
}

} // namespace davit::verifier
