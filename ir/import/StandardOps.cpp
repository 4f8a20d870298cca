// The `func`, `arith` and `cf` dialects, which MLIR's MPI programs are written in.
#include "ir/TypeRules.h"
#include "ir/import/Readers.h"

namespace davit::importer {
namespace {

void readFunc(OpReader &op) {
  const bool isDeclaration = op.isEmpty(op.syntax.regions[0]);
  const Attr signature = op.require("function_type");
  if (isDeclaration && signature.spelling().contains("memref<"))
    signature.fail("a function that is defined elsewhere cannot take or return a memref");
  FuncOperands function;
  function.name = op.module.symbol(op.require("sym_name").string());
  function.type = op.types.readFunction(signature.spelling());
  // MLIR's runner calls a `main` that returns nothing, but the system needs an exit status.
  if (function.name.str() == "main" && function.type == op.module.functionType({}, {}))
    function.type = op.module.functionType(op.module.integerType(32), {});
  if (op.take("sym_visibility").string() == "private" && !isDeclaration)
    function.linkage = Linkage::Internal;
  function.attributes = op.facts.functionAttributes(op.syntax.properties);
  op.readRegion(op.syntax.regions[0], op.complete(function.state()), 0);
}

void readFuncCall(OpReader &op) {
  op.set("callee", op.builder.address(op.require("callee").symbol()));
  op.set("attributes", op.facts.functionAttributes(op.syntax.properties));
  op.translate();
}

void readFuncReturn(OpReader &op) {
  if (op.operands.empty() && op.builder.insertionBlock().region().owner().symbol().str() == "main")
    op.operands.push_back(op.builder.i32(0));
  op.translate();
}

void readIndexCast(OpReader &op) {
  if (!op.hasOperands(1) || !op.hasResults(1))
    return;
  const Type from = op.operands[0].type(), to = op.resultType();
  if (from == to)
    return op.defineResult(op.operands[0]);
  const bool narrows = isNumber(from) && isNumber(to) && to.bits() < from.bits();
  op.state = OpState(narrows                          ? OpCode::Trunc
                     : op.syntax.name.ends_with("ui") ? OpCode::ZExt
                                                      : OpCode::SExt);
  op.set("value", op.operands[0]);
  op.set("type", to);
  op.create();
}

/// `arith.maxsi` becomes `llvm.smax`, `arith.minnumf` becomes `llvm.minnum`, and so on.
void readExtremum(OpReader &op) {
  StringRef name = op.syntax.name.split('.').second;
  const StringRef sign = name.consume_back("si") ? "s" : name.consume_back("ui") ? "u" : "";
  name.consume_back("f");
  op.set("intrinsic", op.module.name(("llvm." + sign + name).str()));
  op.set("type", op.resultType());
  op.translate();
}

/// A failed assertion writes its message to standard error and aborts.
void readAssert(OpReader &op) {
  const std::string message = op.require("msg").string() + "\n";
  if (!op.hasOperands(1))
    return;
  Builder &builder = op.builder;
  const Block failing = builder.createBlock(), passing = builder.createBlock();
  builder.createCondBr(op.operands[0], {passing}, {failing});

  builder.setInsertionPointToEnd(failing);
  const Value text = defineGlobal(builder, op.facts.freshSymbol("assert.").str(),
                                  op.module.bytes(message), Linkage::Private, /*isConstant=*/true);
  op.importer.callLibrary("write", op.module.integerType(64),
                          {builder.i32(2), text, builder.i64(int64_t(message.size()))});
  op.importer.callLibrary("abort", {}, {});
  builder.create(OpState(OpCode::Unreachable));
  builder.setInsertionPointToEnd(passing);
}

constexpr OpRule rules[] = {
    {"func.func", OpCode::Func, "", readFunc, /*regions=*/1},
    {"func.call", OpCode::Call, "arguments", readFuncCall},
    {"func.return", OpCode::Return, nullptr, readFuncReturn},
    {"cf.br", OpCode::Br, "", readBranch},
    {"cf.cond_br", OpCode::CondBr, "", readConditionalBranch},
    {"cf.switch", OpCode::Switch, "", readSwitch},
    {"cf.assert", OpCode::CondBr, "", readAssert},
    {"arith.constant", OpCode::Freeze, "", readConstant},
    {"arith.addi", OpCode::Add},
    {"arith.subi", OpCode::Sub},
    {"arith.muli", OpCode::Mul},
    {"arith.divsi", OpCode::SDiv},
    {"arith.divui", OpCode::UDiv},
    {"arith.remsi", OpCode::SRem},
    {"arith.remui", OpCode::URem},
    {"arith.shli", OpCode::Shl},
    {"arith.shrui", OpCode::LShr},
    {"arith.shrsi", OpCode::AShr},
    {"arith.andi", OpCode::And},
    {"arith.ori", OpCode::Or},
    {"arith.xori", OpCode::Xor},
    {"arith.addf", OpCode::FAdd},
    {"arith.subf", OpCode::FSub},
    {"arith.mulf", OpCode::FMul},
    {"arith.divf", OpCode::FDiv},
    {"arith.remf", OpCode::FRem},
    {"arith.negf", OpCode::FNeg},
    {"arith.cmpi", OpCode::ICmp},
    {"arith.cmpf", OpCode::FCmp},
    {"arith.select", OpCode::Select},
    {"arith.trunci", OpCode::Trunc},
    {"arith.extui", OpCode::ZExt},
    {"arith.extsi", OpCode::SExt},
    {"arith.truncf", OpCode::FPTrunc},
    {"arith.extf", OpCode::FPExt},
    {"arith.fptosi", OpCode::FPToSI},
    {"arith.fptoui", OpCode::FPToUI},
    {"arith.sitofp", OpCode::SIToFP},
    {"arith.uitofp", OpCode::UIToFP},
    {"arith.bitcast", OpCode::BitCast},
    {"arith.index_cast", OpCode::SExt, "", readIndexCast},
    {"arith.index_castui", OpCode::ZExt, "", readIndexCast},
    {"arith.maxsi", OpCode::Intrinsic, "arguments", readExtremum},
    {"arith.minsi", OpCode::Intrinsic, "arguments", readExtremum},
    {"arith.maxui", OpCode::Intrinsic, "arguments", readExtremum},
    {"arith.minui", OpCode::Intrinsic, "arguments", readExtremum},
    {"arith.maximumf", OpCode::Intrinsic, "arguments", readExtremum},
    {"arith.minimumf", OpCode::Intrinsic, "arguments", readExtremum},
    {"arith.maxnumf", OpCode::Intrinsic, "arguments", readExtremum},
    {"arith.minnumf", OpCode::Intrinsic, "arguments", readExtremum},
};

} // namespace

std::span<const OpRule> standardRules() { return rules; }

} // namespace davit::importer
