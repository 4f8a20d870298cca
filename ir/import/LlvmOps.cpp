// The ops of the `llvm` dialect that stand inside functions. Constants and addresses become
// values, and all the ways of calling an intrinsic become one op.
#include "ir/import/Readers.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/CallingConv.h>

namespace davit::importer {
namespace {

void readAlloca(OpReader &op) {
  if (op.hasOperands(1) && op.operands[0].integer() == 1)
    op.operands.clear();
  op.translate();
}

void readGep(OpReader &op) {
  constexpr int64_t dynamicIndex = INT32_MIN;
  GepOperands gep;
  llvm::ArrayRef<Value> rest = op.operands;
  const llvm::SmallVector<int64_t> indices = op.require("rawConstantIndices").integers();
  if (!op.hasOperands(1 + llvm::count(indices, dynamicIndex)))
    return;
  gep.base = rest.consume_front();
  for (const int64_t index : indices)
    gep.indices.push_back(index == dynamicIndex ? rest.consume_front()
                                                : op.builder.i32(static_cast<int32_t>(index)));
  op.complete(gep.state());
}

void finishIntrinsic(OpReader &op, StringRef name, llvm::ArrayRef<Value> arguments) {
  IntrinsicOperands intrinsic;
  intrinsic.intrinsic = op.module.name(name);
  intrinsic.arguments.assign(arguments.begin(), arguments.end());
  intrinsic.type = op.resultType();
  op.complete(intrinsic.state());
}

/// The arguments of a call, without its operand bundles, of which there must be none.
llvm::ArrayRef<Value> callArguments(OpReader &op) {
  if (op.take("operandSegmentSizes") && !op.segments(2)[1].empty())
    op.fail("operand bundles are not supported");
  return op.operands;
}

void readIntrinsic(OpReader &op) {
  // Arguments that must be constants are properties in MLIR. Each is listed with its width.
  static constexpr std::pair<llvm::StringLiteral, unsigned> immediates[] = {
      {"is_zero_poison", 1}, {"is_int_min_poison", 1},
      {"bit", 32},           {"len", 64},
      {"isVolatile", 1},     {"rw", 32},
      {"hint", 32},          {"cache", 32},
      {"failureKind", 8},    {"pos", 64}};
  for (const auto &[name, bits] : immediates)
    if (const Attr value = op.take(name))
      op.operands.push_back(
          op.builder.constant(op.importer.constants.read(value, op.module.integerType(bits))));
  const StringRef name = op.syntax.name.drop_front(op.mapping.rule.name.size());
  const StringRef inLlvm = llvm::StringSwitch<StringRef>(name)
                               .Case("vastart", "va_start")
                               .Case("vacopy", "va_copy")
                               .Case("vaend", "va_end")
                               .Default(name);
  finishIntrinsic(op, ("llvm." + inLlvm).str(), op.operands);
}

void readCallIntrinsic(OpReader &op) {
  finishIntrinsic(op, op.require("intrin").string(), callArguments(op));
}

/// Reads a call of a function named `llvm.*`. Its attributes are dropped, since LLVM supplies them.
void readDeclaredIntrinsic(OpReader &op, StringRef name) {
  op.take("TailCallKind");
  op.facts.functionAttributes(op.syntax.properties);
  OpReader intrinsic(op.importer, op.syntax, *op.importer.mappingOf("llvm.call_intrinsic"));
  finishIntrinsic(intrinsic, name, intrinsic.operands);
  op.hasResults(op.resultType() ? 1 : 0);
}

void readCall(OpReader &op) {
  llvm::ArrayRef<Value> arguments = callArguments(op);
  CallOperands call;
  call.callingConvention = callingConvention(op.take("CConv"));
  const Attr variadicType = op.take("var_callee_type");
  if (const Attr callee = op.take("callee")) {
    const std::string name = callee.symbol();
    if (StringRef(name).starts_with("llvm."))
      return readDeclaredIntrinsic(op, name);
    call.callee = op.builder.address(name);
  } else if (arguments.empty()) {
    return op.fail("a call needs a callee");
  } else {
    call.callee = arguments.consume_front();
    call.signature = variadicType ? op.types.readFunction(variadicType.spelling())
                                  : op.module.functionType(op.resultType(), typesOf(arguments));
  }
  call.arguments.assign(arguments.begin(), arguments.end());
  call.attributes = op.facts.functionAttributes(op.syntax.properties);
  op.complete(call.state());
}

void readReturn(OpReader &op) {
  if (op.builder.insertionBlock().region().owner().is<GlobalOp>())
    op.state = OpState(OpCode::Yield);
  op.translate();
}

void readDebugInfo(OpReader &op) {
  op.syntax.properties.ignore({"varInfo", "locationExpr", "label"});
}

constexpr OpRule rules[] = {
    {"llvm.mlir.constant", OpCode::Freeze, "", readConstant},
    {"llvm.mlir.addressof", OpCode::Freeze, "", readConstant},
    {"llvm.mlir.zero", OpCode::Freeze, "", readConstant},
    {"llvm.mlir.undef", OpCode::Freeze, "", readConstant},
    {"llvm.mlir.poison", OpCode::Freeze, "", readConstant},
    {"llvm.insertelement", OpCode::InsertElement, "vector value index"},
    {"llvm.getelementptr", OpCode::Gep, "", readGep},
    {"llvm.alloca", OpCode::Alloca, nullptr, readAlloca},
    {"llvm.call", OpCode::Call, "", readCall},
    {"llvm.call_intrinsic", OpCode::Intrinsic, "", readCallIntrinsic},
    {"llvm.intr.", OpCode::Intrinsic, "", readIntrinsic},
    {"llvm.intr.dbg.declare", OpCode::Intrinsic, "", readDebugInfo},
    {"llvm.intr.dbg.value", OpCode::Intrinsic, "", readDebugInfo},
    {"llvm.intr.dbg.label", OpCode::Intrinsic, "", readDebugInfo},
    {"llvm.br", OpCode::Br, "", readBranch},
    {"llvm.cond_br", OpCode::CondBr, "", readConditionalBranch},
    {"llvm.switch", OpCode::Switch, "", readSwitch},
    {"llvm.return", OpCode::Return, nullptr, readReturn},
};

} // namespace

std::span<const OpCode> llvmInstructions() {
  using enum OpCode;
  static constexpr OpCode codes[] = {
      Add,    Sub,    Mul,       SDiv,    UDiv,         SRem,        URem,           Shl,
      LShr,   AShr,   And,       Or,      Xor,          FAdd,        FSub,           FMul,
      FDiv,   FRem,   FNeg,      Trunc,   ZExt,         SExt,        FPTrunc,        FPExt,
      FPToSI, FPToUI, SIToFP,    UIToFP,  PtrToInt,     IntToPtr,    BitCast,        AddrSpaceCast,
      Freeze, ICmp,   FCmp,      Select,  ExtractValue, InsertValue, ExtractElement, ShuffleVector,
      Load,   Store,  AtomicRmw, CmpXchg, Fence,        Unreachable};
  return codes;
}

std::span<const OpRule> llvmRules() { return rules; }

Constant constantOf(Importer &importer, GenericOp &op) {
  const Type type = importer.types.read(op.resultTypes.front());
  if (op.name == "llvm.mlir.zero")
    return importer.module.zero(type);
  if (op.name == "llvm.mlir.undef")
    return importer.module.undef(type);
  if (op.name == "llvm.mlir.poison")
    return importer.module.poison(type);
  const StringRef property = op.name == "llvm.mlir.addressof" ? "global_name" : "value";
  if (const Attr value = op.properties.take(property))
    return importer.constants.read(value, type);
  op.fail("'" + op.name + "' needs the property '" + property + "'");
  return importer.module.poison(type);
}

int64_t callingConvention(Attr convention) {
  if (!convention)
    return 0;
  const int64_t number = llvm::StringSwitch<int64_t>(convention.keywords().front())
                             .Case("ccc", llvm::CallingConv::C)
                             .Case("fastcc", llvm::CallingConv::Fast)
                             .Case("coldcc", llvm::CallingConv::Cold)
                             .Case("preserve_mostcc", llvm::CallingConv::PreserveMost)
                             .Case("preserve_allcc", llvm::CallingConv::PreserveAll)
                             .Case("tailcc", llvm::CallingConv::Tail)
                             .Case("x86_64_sysvcc", llvm::CallingConv::X86_64_SysV)
                             .Case("win64cc", llvm::CallingConv::Win64)
                             .Default(-1);
  if (number < 0)
    convention.failUnsupported();
  return number;
}

void readConstant(OpReader &op) {
  if (op.hasOperands(0) && op.hasResults(1))
    op.defineResult(op.builder.constant(constantOf(op.importer, op.syntax)));
}

void readBranch(OpReader &op) {
  if (!op.hasSuccessors(1))
    return;
  op.set("destination", op.importer.successor(op.syntax.successors[0], op.operands));
  op.complete();
}

void readConditionalBranch(OpReader &op) {
  const auto groups = op.segments(3);
  if (!op.hasSuccessors(2))
    return;
  CondBrOperands branch;
  branch.condition = groups[0].size() == 1 ? groups[0][0] : Value();
  branch.ifTrue = op.importer.successor(op.syntax.successors[0], groups[1]);
  branch.ifFalse = op.importer.successor(op.syntax.successors[1], groups[2]);
  op.complete(branch.state());
}

void readSwitch(OpReader &op) {
  auto groups = op.segments(3);
  const llvm::SmallVector<Attr, 4> sizes = op.take("case_operand_segments").elements();
  if (groups[0].size() != 1 || !groups[0][0].type().is(Type::Integer))
    op.fail("a switch needs one integer to select by");
  if (!op.hasSuccessors(1 + sizes.size()))
    return;
  SwitchOperands branch;
  branch.value = groups[0][0];
  branch.otherwise = op.importer.successor(op.syntax.successors[0], groups[1]);
  const Type type = branch.value.type();
  const Attr values = sizes.empty() ? op.take("case_values") : op.require("case_values");
  const Constant cases =
      values ? op.importer.constants.read(values, op.module.vectorType(type, sizes.size()))
             : Constant();
  for (const auto [index, size] : llvm::enumerate(sizes)) {
    const llvm::ArrayRef<Value> arguments = groups[2].take_front(size.natural(groups[2].size()));
    groups[2] = groups[2].drop_front(arguments.size());
    branch.cases.push_back(op.builder.constant(
        cases.kind() == Constant::Aggregate ? cases.element(index) : op.module.zero(type)));
    branch.destinations.push_back(
        op.importer.successor(op.syntax.successors[index + 1], arguments));
  }
  if (!groups[2].empty())
    op.fail("'" + op.syntax.name + "' has too many operands");
  op.complete(branch.state());
}

} // namespace davit::importer
