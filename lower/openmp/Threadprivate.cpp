#include "lower/openmp/Threadprivate.h"

#include "lower/openmp/Recipes.h"
#include "lower/openmp/Runtime.h"

namespace davit {

llvm::Value *threadprivateAddress(FunctionLowering &fn, Op op, Value variable) {
  const auto global = fn.module.ir.lookup(variable.symbol()).as<GlobalOp>();
  if (!global) {
    fn.error(op, "a threadprivate variable must be a global");
    return llvm::PoisonValue::get(fn.b.getPtrTy());
  }
  if (global.threadLocal())
    return fn.value(variable);

  // The runtime's table of copies is found through a cache, which must be one for each variable.
  const std::string name = ("__davit_threadprivate_" + global.name().str()).str();
  llvm::GlobalVariable *cache = fn.module.commonGlobal(fn.b.getPtrTy(), name);
  if (fn.module.symbol(global.name())->hasLocalLinkage())
    cache->setLinkage(llvm::GlobalValue::InternalLinkage);
  const uint64_t size = fn.module.sizeOf(fn.type(global.type()));
  return callRuntimeAt(fn, op, "__kmpc_threadprivate_cached", fn.b.getPtrTy(),
                       {fn.value(variable), fn.b.getInt64(size), cache});
}

void emitCopyin(FunctionLowering &fn, ParallelOp op, llvm::ArrayRef<llvm::Value *> primaries) {
  const auto clause = fn.take<CopyinClause>(op);
  for (size_t i = 0; i < primaries.size(); ++i) {
    llvm::Value *own = threadprivateAddress(fn, op, clause.copyinVars()[i]);
    fn.emitIf(fn.b.CreateICmpNE(own, primaries[i]),
              [&] { assign(fn, fn.module.ir.lookup(clause.copyinSyms()[i]), primaries[i], own); });
  }
}

void lowerOp(FunctionLowering &fn, ThreadprivateOp op) {
  fn.bind(op.result(), threadprivateAddress(fn, op, op.variable()));
}

} // namespace davit
