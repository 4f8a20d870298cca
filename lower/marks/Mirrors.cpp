#include "lower/marks/Mirrors.h"

#include <llvm/IR/IntrinsicInst.h>

namespace davit::marks {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

OpCode codeOf(const Instruction &instruction) {
  switch (instruction.getOpcode()) {
#define DAVIT_SAME(Name)                                                                           \
  case Instruction::Name:                                                                          \
    return OpCode::Name;
    // clang-format off
    DAVIT_SAME(Add) DAVIT_SAME(Sub) DAVIT_SAME(Mul) DAVIT_SAME(SDiv) DAVIT_SAME(UDiv)
    DAVIT_SAME(SRem) DAVIT_SAME(URem) DAVIT_SAME(Shl) DAVIT_SAME(LShr) DAVIT_SAME(AShr)
    DAVIT_SAME(And) DAVIT_SAME(Or) DAVIT_SAME(Xor) DAVIT_SAME(FAdd) DAVIT_SAME(FSub)
    DAVIT_SAME(FMul) DAVIT_SAME(FDiv) DAVIT_SAME(FRem) DAVIT_SAME(FNeg) DAVIT_SAME(Trunc)
    DAVIT_SAME(ZExt) DAVIT_SAME(SExt) DAVIT_SAME(FPTrunc) DAVIT_SAME(FPExt) DAVIT_SAME(FPToSI)
    DAVIT_SAME(FPToUI) DAVIT_SAME(SIToFP) DAVIT_SAME(UIToFP) DAVIT_SAME(PtrToInt)
    DAVIT_SAME(IntToPtr) DAVIT_SAME(BitCast) DAVIT_SAME(AddrSpaceCast) DAVIT_SAME(Freeze)
    DAVIT_SAME(ICmp) DAVIT_SAME(FCmp) DAVIT_SAME(Select) DAVIT_SAME(ExtractValue)
    DAVIT_SAME(InsertValue) DAVIT_SAME(ExtractElement) DAVIT_SAME(Alloca) DAVIT_SAME(Load)
    DAVIT_SAME(Store) DAVIT_SAME(Fence)
    // clang-format on
#undef DAVIT_SAME
                                              case Instruction::GetElementPtr:
    return OpCode::Gep;
  case Instruction::AtomicRMW:
    return OpCode::AtomicRmw;
  case Instruction::AtomicCmpXchg:
    return OpCode::CmpXchg;
  case Instruction::Call:
  case Instruction::Invoke: {
    const auto &call = llvm::cast<llvm::CallBase>(instruction);
    return call.isInlineAsm()                                                ? OpCode::Host
           : call.getIntrinsicID()                                           ? OpCode::Intrinsic
           : call.hasOperandBundles() && !call.getFunctionType()->isVarArg() ? OpCode::Host
                                                                             : OpCode::Call;
  }
  default:
    return OpCode::Host;
  }
}

/// Whether the op's rules on types allow what the instruction does.
bool suits(OpCode code, const Instruction &instruction, Terms &terms) {
  const auto anyType = [&](auto matches) {
    return matches(instruction.getType()) ||
           llvm::any_of(instruction.operand_values(),
                        [&](const llvm::Value *operand) { return matches(operand->getType()); });
  };
  const auto isVector = [](llvm::Type *type) { return type->isVectorTy(); };
  const auto isForeign = [&](llvm::Type *type) {
    return !type->isVoidTy() && !terms.types.exact(type);
  };
  if (code == OpCode::Call || code == OpCode::Intrinsic || code == OpCode::Alloca)
    return true;
  if (const auto *gep = dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return !anyType(isVector) && !anyType(isForeign) && !isForeign(gep->getSourceElementType());
  if (code == OpCode::BitCast && instruction.getType()->isPtrOrPtrVectorTy())
    return false;
  return !anyType(isForeign) && !(instruction.isAtomic() && anyType(isVector));
}

/// What belongs in the op's field `type`.
llvm::Type *typeFieldOf(const Instruction &instruction) {
  if (const auto *gep = dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return gep->getSourceElementType();
  const auto *slot = dyn_cast<llvm::AllocaInst>(&instruction);
  return slot ? slot->getAllocatedType() : instruction.getType();
}

Effects effectsOf(const Instruction &instruction) {
  if (isa<llvm::LandingPadInst, llvm::ResumeInst>(instruction))
    return Effects::None;
  return instruction.mayHaveSideEffects()  ? Effects::Any
         : instruction.mayReadFromMemory() ? Effects::Read
                                           : Effects::None;
}

/// Sets the fields, other than operands and `type`, that the verifier or an analysis reads.
void addFacts(OpState &state, const Instruction &instruction, Terms &terms) {
  const auto set = [&](std::string_view name, auto value) {
    if (const std::optional<unsigned> field = opInfo(state.code()).findField(name))
      state.add(*field, value);
  };
  const auto setPath = [&](llvm::ArrayRef<unsigned> indices) {
    set("path", terms.module.path(llvm::to_vector_of<int64_t>(indices)));
  };
  if (state.code() == OpCode::Host) {
    set("callback", terms.callback());
    set("effects", effectsOf(instruction));
  } else if (const auto *call = dyn_cast<llvm::CallBase>(&instruction)) {
    if (const llvm::Intrinsic::ID id = call->getIntrinsicID())
      set("intrinsic", terms.module.name(llvm::Intrinsic::getBaseName(id)));
    else
      set("signature", terms.signature(call->getFunctionType()));
  } else if (const auto *slot = dyn_cast<llvm::AllocaInst>(&instruction)) {
    set("align", int64_t(slot->getAlign().value()));
  } else if (const auto *compare = dyn_cast<llvm::CmpInst>(&instruction)) {
    // The IR lists the predicates in LLVM's order.
    const unsigned first = compare->isIntPredicate() ? llvm::CmpInst::FIRST_ICMP_PREDICATE
                                                     : llvm::CmpInst::FIRST_FCMP_PREDICATE;
    set("predicate", unsigned(compare->getPredicate()) - first);
  } else if (const auto *extract = dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    setPath(extract->getIndices());
  } else if (const auto *insert = dyn_cast<llvm::InsertValueInst>(&instruction)) {
    setPath(insert->getIndices());
  }
  if (instruction.isVolatile())
    set("isVolatile", true);
  if (instruction.isAtomic()) { // no analysis tells the orders apart
    set("order", MemoryOrder::SeqCst);
    set("failureOrder", MemoryOrder::SeqCst);
  }
}

} // namespace

Op createMirror(Builder &b, Terms &terms, const Instruction &instruction,
                llvm::ArrayRef<Value> operands) {
  OpCode code = codeOf(instruction);
  if (code != OpCode::Host && !suits(code, instruction, terms))
    code = OpCode::Host;
  const Type result = terms.type(instruction.getType());
  OpState state(code);
  for (const auto [number, field] : llvm::enumerate(opInfo(code).fields)) {
    if (field.storage == Storage::Operand)
      for (size_t i = field.isList ? operands.size() : 1; i != 0; --i)
        state.add(number, operands.consume_front());
    else if (field.storage == Storage::Type && field.name == "type")
      state.add(number, code == OpCode::Host ? result : terms.type(typeFieldOf(instruction)));
  }
  assert(operands.empty() && "the op has a field for each operand");
  addFacts(state, instruction, terms);
  return b.create(state, {}, result);
}

} // namespace davit::marks
