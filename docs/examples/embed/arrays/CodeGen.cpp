#include "CodeGen.h"

#include <llvm/IR/Module.h>

namespace {

using llvm::IRBuilderBase;
using llvm::Value;

/// By the statement that defines it: a number, or the address of an array.
using Variables = llvm::DenseMap<size_t, Value *>;

Value *emitExpression(IRBuilderBase &ir, const Expression &expression, const Variables &variables,
                      Value *index) {
  const auto operand = [&](size_t which) {
    return emitExpression(ir, expression.operands[which], variables, index);
  };
  llvm::Type *f64 = ir.getDoubleTy();
  switch (expression.kind) {
  case Expression::Number:
    return llvm::ConstantFP::get(f64, expression.number);
  case Expression::Index:
    return ir.CreateSIToFP(index, f64);
  case Expression::Variable: {
    Value *value = variables.lookup(expression.definition);
    return expression.isArray ? ir.CreateLoad(f64, ir.CreateGEP(f64, value, index)) : value;
  }
  case Expression::Add:
    return ir.CreateFAdd(operand(0), operand(1));
  case Expression::Subtract:
    return ir.CreateFSub(operand(0), operand(1));
  case Expression::Multiply:
    return ir.CreateFMul(operand(0), operand(1));
  case Expression::Divide:
    return ir.CreateFDiv(operand(0), operand(1));
  }
  llvm_unreachable("unknown expression");
}

void emitIteration(IRBuilderBase &ir, const Statement &statement, const Variables &variables,
                   Value *index, Value *output) {
  Value *element = emitExpression(ir, statement.value, variables, index);
  if (statement.kind == Statement::Assign) {
    ir.CreateStore(element, ir.CreateGEP(ir.getDoubleTy(), output, index));
    return;
  }
  Value *before = ir.CreateLoad(ir.getDoubleTy(), output);
  ir.CreateStore(statement.kind == Statement::Sum   ? ir.CreateFAdd(before, element)
                 : statement.kind == Statement::Min ? ir.CreateMinNum(before, element)
                                                    : ir.CreateMaxNum(before, element),
                 output);
}

llvm::Constant *startOfReduction(llvm::Type *f64, Statement::Kind kind) {
  return kind == Statement::Sum ? llvm::ConstantFP::getZero(f64)
                                : llvm::ConstantFP::getInfinity(f64, kind == Statement::Max);
}

} // namespace

void Backend::emitLoop(IRBuilderBase &ir, const Loop &loop) {
  llvm::BasicBlock *before = ir.GetInsertBlock();
  auto *test = llvm::BasicBlock::Create(ir.getContext(), "test", before->getParent());
  auto *body = llvm::BasicBlock::Create(ir.getContext(), "body", before->getParent());
  auto *done = llvm::BasicBlock::Create(ir.getContext(), "done", before->getParent());
  ir.CreateBr(test);
  ir.SetInsertPoint(test);
  llvm::PHINode *index = ir.CreatePHI(ir.getInt64Ty(), 2);
  index->addIncoming(ir.getInt64(0), before);
  ir.CreateCondBr(ir.CreateICmpSLT(index, ir.getInt64(loop.program.size)), body, done);

  ir.SetInsertPoint(body);
  loop.emitBody(index);
  index->addIncoming(ir.CreateAdd(index, ir.getInt64(1)), ir.GetInsertBlock());
  ir.CreateBr(test);
  ir.SetInsertPoint(done);
}

void emitProgram(const Program &program, llvm::Module &module, Backend &backend) {
  llvm::IRBuilder<> ir(module.getContext());
  llvm::Type *f64 = ir.getDoubleTy();
  const llvm::FunctionCallee print = module.getOrInsertFunction(
      "printf", llvm::FunctionType::get(ir.getInt32Ty(), {ir.getPtrTy()}, /*isVarArg=*/true));
  auto *run = llvm::Function::Create(llvm::FunctionType::get(ir.getVoidTy(), false),
                                     llvm::Function::ExternalLinkage, "run", module);
  ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "entry", run));
  Value *accumulator = ir.CreateAlloca(f64);

  Variables variables;
  std::vector<Value *> arrays;
  const auto emitLoop = [&](const Statement &statement, Value *output) {
    const auto body = [&](Value *index) { emitIteration(ir, statement, variables, index, output); };
    backend.emitLoop(ir, {program, statement, output, body});
  };
  for (const auto [number, statement] : llvm::enumerate(program.statements)) {
    Value *result = nullptr;
    if (statement.kind == Statement::Print) {
      ir.CreateCall(print, {ir.CreateGlobalString("%.10g\n"),
                            emitExpression(ir, statement.value, variables, nullptr)});
    } else if (statement.kind != Statement::Assign) {
      ir.CreateStore(startOfReduction(f64, statement.kind), accumulator);
      emitLoop(statement, accumulator);
      result = ir.CreateLoad(f64, accumulator);
    } else if (statement.value.isArray) {
      result = arrays.emplace_back(ir.CreateMalloc(ir.getInt64Ty(), f64,
                                                   ir.getInt64(sizeof(double) * program.size),
                                                   /*ArraySize=*/nullptr));
      backend.beginArray(ir, result, program.size);
      emitLoop(statement, result);
    } else {
      result = emitExpression(ir, statement.value, variables, nullptr);
    }
    variables[number] = result;
  }
  for (Value *array : arrays) {
    backend.endArray(ir, array, program.size);
    ir.CreateFree(array);
  }
  ir.CreateRetVoid();
}
