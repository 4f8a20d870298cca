#include "CodeGen.h"

#include <llvm/ADT/SetVector.h>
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

void findVariables(const Expression &expression, bool arrays, llvm::SetVector<size_t> &found) {
  if (expression.kind == Expression::Variable && expression.isArray == arrays)
    found.insert(expression.definition);
  for (const Expression &operand : expression.operands)
    findVariables(operand, arrays, found);
}

Loop describeLoop(const Program &program, const Statement &statement, const Variables &variables,
                  Value *output) {
  llvm::SetVector<size_t> used;
  findVariables(statement.value, /*arrays=*/true, used);
  findVariables(statement.value, /*arrays=*/false, used);
  Loop loop{program, statement, {output}, {}};
  for (const size_t definition : used)
    loop.operands.push_back(variables.lookup(definition));
  // The body may land in another function, or on a device, so it uses only the values it is given.
  loop.emitBody = [&statement, used](IRBuilderBase &ir, llvm::ArrayRef<Value *> values) {
    Variables inside;
    for (auto [definition, value] : llvm::zip_equal(used, values.drop_front(2)))
      inside[definition] = value;
    emitIteration(ir, statement, inside, values[0], values[1]);
  };
  return loop;
}

llvm::Constant *startOfReduction(llvm::Type *f64, Statement::Kind kind) {
  return kind == Statement::Sum ? llvm::ConstantFP::getZero(f64)
                                : llvm::ConstantFP::getInfinity(f64, kind == Statement::Max);
}

} // namespace

bool emitSerialLoop(IRBuilderBase &ir, const Loop &loop) {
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
  std::vector<Value *> values{index};
  llvm::append_range(values, loop.operands);
  loop.emitBody(ir, values);
  index->addIncoming(ir.CreateAdd(index, ir.getInt64(1)), ir.GetInsertBlock());
  ir.CreateBr(test);
  ir.SetInsertPoint(done);
  return true;
}

bool emitProgram(const Program &program, llvm::Module &module, LoopEmitter emitLoop) {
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
  for (const auto [number, statement] : llvm::enumerate(program.statements)) {
    Value *result = nullptr;
    if (statement.kind == Statement::Print) {
      ir.CreateCall(print, {ir.CreateGlobalString("%.10g\n"),
                            emitExpression(ir, statement.value, variables, nullptr)});
    } else if (statement.kind != Statement::Assign) {
      ir.CreateStore(startOfReduction(f64, statement.kind), accumulator);
      if (!emitLoop(ir, describeLoop(program, statement, variables, accumulator)))
        return false;
      result = ir.CreateLoad(f64, accumulator);
    } else if (statement.value.isArray) {
      result = arrays.emplace_back(ir.CreateMalloc(ir.getInt64Ty(), f64,
                                                   ir.getInt64(sizeof(double) * program.size),
                                                   /*ArraySize=*/nullptr));
      if (!emitLoop(ir, describeLoop(program, statement, variables, result)))
        return false;
    } else {
      result = emitExpression(ir, statement.value, variables, nullptr);
    }
    variables[number] = result;
  }
  for (Value *array : arrays)
    ir.CreateFree(array);
  ir.CreateRetVoid();
  return true;
}
