// Adds a parallel reduction to a function of its own, in place, and prints the LLVM IR.

#include <davit/Shorthand.h>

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
  llvm::Value *sum = ir.CreateAlloca(i64);
  ir.CreateStore(ir.getInt64(0), sum);

  const auto addSquare = [&](llvm::IRBuilderBase &body, llvm::ArrayRef<llvm::Value *> values) {
    llvm::Value *square = body.CreateMul(values[0], values[0]), *part = values[1];
    body.CreateStore(body.CreateAdd(body.CreateLoad(i64, part), square), part);
  };
  const davit::Diagnostics found = davit::lowerInPlace(ir, [&](davit::Fragment &b) {
    davit::WsloopOperands loop;
    loop.reductionSyms = {declareReduction(b, davit::Reducer::Add, b.type(i64))};
    loop.reductionVars = {b.use(sum)};
    b.createParallel({}, [&](auto) {
      b.createWsloop(loop, [&](llvm::ArrayRef<davit::Value> parts) {
        createCountedLoop(b, b.i64(0), b.use(function->getArg(0)),
                          [&](davit::Value i) { createHostCode(b, {i, parts[0]}, addSquare); });
      });
    });
  });

  ir.CreateRet(ir.CreateLoad(i64, sum));
  llvm::errs() << found.str();
  llvm::outs() << module;
  return found.failed() ? 1 : 0;
}
