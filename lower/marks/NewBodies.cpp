#include "lower/marks/NewBodies.h"

#include "lower/marks/Notes.h"

namespace davit::marks {
namespace {

void copyCodeProperties(llvm::Function &to, const llvm::Function &from) {
  to.setAttributes(from.getAttributes());
  to.setCallingConv(from.getCallingConv());
  if (from.hasPersonalityFn())
    to.setPersonalityFn(from.getPersonalityFn());
  if (from.hasGC())
    to.setGC(from.getGC());
}

} // namespace

NewBodies::NewBodies(ModuleLowering &host, const Origins &table) : module(host), origins(table) {
  for (const FuncOp op : origins.rewritten) {
    auto *original = llvm::cast<llvm::Function>(module.originalOf(op.name()));
    auto *staging =
        llvm::Function::Create(original->getFunctionType(), llvm::GlobalValue::InternalLinkage,
                               original->getName() + ".new", module.output);
    copyCodeProperties(*staging, *original);
    staging->setSubprogram(original->getSubprogram());
    module.changes.adopt(staging, op.location());
    bodies.emplace_back(original, staging);

    FunctionLowering fn(module, staging, op);
    fn.lowerRegion(op.body(), fn.parameters());
    fn.finish();
    module.handlers.finishFunction(fn, op);
    module.analysis.forgetCaptures(op);
  }
}

void NewBodies::install() {
  finishVariables(module);
  for (const auto &[address, number] : origins.labels)
    address->replaceAllUsesWith(number);
  for (const auto &[original, staging] : bodies) {
    for (llvm::BasicBlock &block : *original)
      block.dropAllReferences();
    original->erase(original->begin(), original->end());
    original->splice(original->end(), staging);
    for (auto [old, parameter] : llvm::zip_equal(staging->args(), original->args()))
      old.replaceAllUsesWith(&parameter);
    copyCodeProperties(*original, *staging);
    staging->eraseFromParent();
  }
}

} // namespace davit::marks
