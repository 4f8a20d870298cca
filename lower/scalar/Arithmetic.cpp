// Lowers the ops that compute a value from values. Each is at most one instruction.

#include "lower/scalar/Flags.h"

namespace davit {
namespace {

using llvm::Instruction;

/// Binds the op's result and gives it the op's flags, unless it folded to something else.
void define(FunctionLowering &fn, Op op, llvm::Value *result) {
  fn.bind(op.result(), result);
  if (op.info().clauses.empty())
    return;
  const Wrap wrap = fn.take<WrapClause>(op).wrap();
  const bool exact = bool(fn.take<ExactClause>(op)), disjoint = bool(fn.take<DisjointClause>(op));
  const bool nonNegative = bool(fn.take<NonNegativeClause>(op));
  const llvm::FastMathFlags fastMath = takeFastMath(fn, op);

  auto *instruction = llvm::dyn_cast<Instruction>(result);
  if (!instruction)
    return;
  if (has(wrap, Wrap::Nsw))
    instruction->setHasNoSignedWrap();
  if (has(wrap, Wrap::Nuw))
    instruction->setHasNoUnsignedWrap();
  if (exact)
    instruction->setIsExact();
  if (disjoint)
    llvm::cast<llvm::PossiblyDisjointInst>(instruction)->setIsDisjoint(true);
  if (nonNegative)
    instruction->setNonNeg();
  if (llvm::isa<llvm::FPMathOperator>(instruction))
    instruction->setFastMathFlags(fastMath);
}

llvm::SmallVector<unsigned> indicesOf(Path path) {
  return llvm::to_vector_of<unsigned>(path.indices());
}

/// Skips `+ 0` and `* 1`, which front ends write for each subscript: a fifth of a loop's code.
template <typename Binary>
void defineUnlessNeutral(FunctionLowering &fn, Binary op, Instruction::BinaryOps kind,
                         int64_t neutral) {
  llvm::Value *lhs = fn.value(op.lhs()), *rhs = fn.value(op.rhs());
  if (op.lhs().integer() != neutral && op.rhs().integer() != neutral)
    return define(fn, op, fn.b.CreateBinOp(kind, lhs, rhs));
  fn.take<WrapClause>(op);
  fn.bind(op.result(), op.rhs().integer() == neutral ? lhs : rhs);
}

} // namespace

void lowerOp(FunctionLowering &fn, AddOp op) { defineUnlessNeutral(fn, op, Instruction::Add, 0); }
void lowerOp(FunctionLowering &fn, MulOp op) { defineUnlessNeutral(fn, op, Instruction::Mul, 1); }

#define DAVIT_BINARY(Name)                                                                         \
  void lowerOp(FunctionLowering &fn, Name##Op op) {                                                \
    llvm::Value *lhs = fn.value(op.lhs());                                                         \
    define(fn, op, fn.b.CreateBinOp(Instruction::Name, lhs, fn.value(op.rhs())));                  \
  }
DAVIT_BINARY(Sub)
DAVIT_BINARY(SDiv)
DAVIT_BINARY(UDiv)
DAVIT_BINARY(SRem)
DAVIT_BINARY(URem)
DAVIT_BINARY(Shl)
DAVIT_BINARY(LShr)
DAVIT_BINARY(AShr)
DAVIT_BINARY(And)
DAVIT_BINARY(Or)
DAVIT_BINARY(Xor)
DAVIT_BINARY(FAdd)
DAVIT_BINARY(FSub)
DAVIT_BINARY(FMul)
DAVIT_BINARY(FDiv)
DAVIT_BINARY(FRem)

#define DAVIT_CAST(Name)                                                                           \
  void lowerOp(FunctionLowering &fn, Name##Op op) {                                                \
    define(fn, op, fn.b.CreateCast(Instruction::Name, fn.value(op.value()), fn.type(op.type())));  \
  }
DAVIT_CAST(Trunc)
DAVIT_CAST(ZExt)
DAVIT_CAST(SExt)
DAVIT_CAST(FPTrunc)
DAVIT_CAST(FPExt)
DAVIT_CAST(FPToSI)
DAVIT_CAST(FPToUI)
DAVIT_CAST(SIToFP)
DAVIT_CAST(UIToFP)
DAVIT_CAST(PtrToInt)
DAVIT_CAST(IntToPtr)
DAVIT_CAST(BitCast)
DAVIT_CAST(AddrSpaceCast)

void lowerOp(FunctionLowering &fn, FNegOp op) {
  define(fn, op, fn.b.CreateFNeg(fn.value(op.value())));
}

void lowerOp(FunctionLowering &fn, FreezeOp op) {
  define(fn, op, fn.b.CreateFreeze(fn.value(op.value())));
}

// Both lists of predicates are in LLVM's order.
void lowerOp(FunctionLowering &fn, ICmpOp op) {
  const auto predicate =
      llvm::CmpInst::Predicate(llvm::CmpInst::ICMP_EQ + unsigned(op.predicate()));
  define(fn, op, fn.b.CreateICmp(predicate, fn.value(op.lhs()), fn.value(op.rhs())));
}

void lowerOp(FunctionLowering &fn, FCmpOp op) {
  const auto predicate = llvm::CmpInst::Predicate(op.predicate());
  define(fn, op, fn.b.CreateFCmp(predicate, fn.value(op.lhs()), fn.value(op.rhs())));
}

void lowerOp(FunctionLowering &fn, SelectOp op) {
  llvm::Value *condition = fn.value(op.condition());
  define(fn, op, fn.b.CreateSelect(condition, fn.value(op.ifTrue()), fn.value(op.ifFalse())));
}

void lowerOp(FunctionLowering &fn, ExtractValueOp op) {
  define(fn, op, fn.b.CreateExtractValue(fn.value(op.aggregate()), indicesOf(op.path())));
}

void lowerOp(FunctionLowering &fn, InsertValueOp op) {
  llvm::Value *aggregate = fn.value(op.aggregate());
  define(fn, op, fn.b.CreateInsertValue(aggregate, fn.value(op.value()), indicesOf(op.path())));
}

void lowerOp(FunctionLowering &fn, ExtractElementOp op) {
  define(fn, op, fn.b.CreateExtractElement(fn.value(op.vector()), fn.value(op.index())));
}

void lowerOp(FunctionLowering &fn, InsertElementOp op) {
  llvm::Value *vector = fn.value(op.vector());
  define(fn, op, fn.b.CreateInsertElement(vector, fn.value(op.value()), fn.value(op.index())));
}

void lowerOp(FunctionLowering &fn, ShuffleVectorOp op) {
  define(fn, op,
         fn.b.CreateShuffleVector(fn.value(op.lhs()), fn.value(op.rhs()),
                                  llvm::to_vector_of<int>(op.mask().indices())));
}

} // namespace davit
