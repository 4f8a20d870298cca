// An ordinary code generator for `sum of i * i for i below n`, whose loop has been made parallel.
// It prints the LLVM IR.

#include <davit/Marks.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

int main() {
  llvm::LLVMContext context;
  llvm::Module module("minimal", context);
  llvm::IRBuilder<> ir(context);
  llvm::Type *i64 = ir.getInt64Ty();
  auto *function = llvm::Function::Create(llvm::FunctionType::get(i64, {i64}, false),
                                          llvm::Function::ExternalLinkage, "sumOfSquares", module);
  ir.SetInsertPoint(llvm::BasicBlock::Create(context, "entry", function));
  llvm::Value *n = function->getArg(0), *sum = ir.CreateAlloca(i64);
  ir.CreateStore(ir.getInt64(0), sum);

  const auto loop = davit::beginParallelLoop(ir, ir.getInt64(0), n, ir.getInt64(1),
                                             {.reduction = {{davit::Reducer::Add, sum}}});
  llvm::Value *square = ir.CreateMul(loop.index(), loop.index());
  ir.CreateStore(ir.CreateAdd(ir.CreateLoad(i64, sum), square), sum);
  loop.end(ir);
  ir.CreateRet(ir.CreateLoad(i64, sum));

  const davit::Diagnostics found = davit::lowerMarks(module);
  llvm::errs() << found.str();
  llvm::outs() << module;
  return found.failed() ? 1 : 0;
}
