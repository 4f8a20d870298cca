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

/// What each cast other than `bitcast` converts, lane by lane.
struct CastRule {
  OpCode code;
  Type::Kind from, to;
  /// The result must have fewer bits (-1) or more bits (1), or may have any number (0).
  int growth = 0;
};
constexpr CastRule castRules[] = {
    {OpCode::Trunc, Type::Integer, Type::Integer, -1},
    {OpCode::ZExt, Type::Integer, Type::Integer, 1},
    {OpCode::SExt, Type::Integer, Type::Integer, 1},
    {OpCode::FPTrunc, Type::Float, Type::Float, -1},
    {OpCode::FPExt, Type::Float, Type::Float, 1},
    {OpCode::FPToSI, Type::Float, Type::Integer},
    {OpCode::FPToUI, Type::Float, Type::Integer},
    {OpCode::SIToFP, Type::Integer, Type::Float},
    {OpCode::UIToFP, Type::Integer, Type::Float},
    {OpCode::PtrToInt, Type::Pointer, Type::Integer},
    {OpCode::IntToPtr, Type::Integer, Type::Pointer},
    {OpCode::AddrSpaceCast, Type::Pointer, Type::Pointer},
};

bool isValidCast(const CastRule &rule, Type source, Type target) {
  const Type from = source.scalar(), to = target.scalar();
  return from.is(rule.from) && to.is(rule.to) && from != to && lanes(source) == lanes(target) &&
         (rule.growth == 0 || (int(to.bits()) - int(from.bits())) * rule.growth > 0);
}

/// Does nothing if the op is no cast.
void checkCast(OpCheck &check) {
  const CastRule *rule = std::ranges::find(castRules, check.op.code(), &CastRule::code);
  const bool isBitCast = check.op.is<BitCastOp>();
  if (rule == std::end(castRules) && !isBitCast)
    return;
  const Type from = check.op.get<Value>(0).type(), to = check.op.result().type();
  if (isBitCast ? !isValidBitCast(from, to) : !isValidCast(*rule, from, to))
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
  // These recipes work in place, so a `yield` of nothing gives back the argument they worked on.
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
    return checkCast(check);
  }
}

} // namespace davit::verifier
