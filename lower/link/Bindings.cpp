#include "lower/link/Bindings.h"

#include "ir/DynamicTypes.h"
#include "lower/gpu/DeviceCalls.h"
#include "lower/runtime/RuntimeFunction.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace davit {
namespace {

llvm::Function *defineStop(llvm::Function &binding, llvm::StringRef problem) {
  llvm::Module &module = *binding.getParent();
  llvm::IRBuilder<> ir(module.getContext());
  llvm::Function *stop = gpu::beginFunction(ir, module, "davit.stop", binding.getFunctionType());
  const std::string message =
      ("the device has called the type-bound procedure '" + binding.getName() + "'; " + problem)
          .str();
  ir.CreateCall(declareStop(module),
                {ir.CreateGlobalString(message), nullPointer(ir), ir.getInt32(0)});
  ir.CreateUnreachable();
  return stop;
}

/// Finds the functions that depend on a missing symbol, following uses up to the binding tables.
struct Dependents {
  void add(llvm::Value *missing, llvm::StringRef problem);

  llvm::DenseSet<llvm::Value *> seen;
  llvm::SmallSetVector<llvm::GlobalVariable *, 4> tables;
  llvm::ValueToValueMapTy stops;
};

void Dependents::add(llvm::Value *missing, llvm::StringRef problem) {
  for (llvm::SmallVector<llvm::Value *> pending{missing}; !pending.empty();) {
    llvm::Value *value = pending.pop_back_val();
    if (auto *instruction = llvm::dyn_cast<llvm::Instruction>(value))
      value = instruction->getFunction();
    if (auto *table = llvm::dyn_cast<llvm::GlobalVariable>(value);
        table && table->hasInitializer() && isBindingTable(table->getName())) {
      tables.insert(table);
    } else if (seen.insert(value).second) {
      llvm::append_range(pending, value->users());
      if (auto *function = llvm::dyn_cast<llvm::Function>(value);
          function && function->hasAddressTaken())
        stops[function] = defineStop(*function, problem);
    }
  }
}

} // namespace

llvm::FunctionCallee declareStop(llvm::Module &module) {
  return RuntimeFunction("_FortranAReportFatalUserError").declareIn(module);
}

void stopInUnusableBindings(llvm::Module &module, ProblemFinder problemWith) {
  // A copy, since `add` creates functions.
  const auto objects = llvm::to_vector(llvm::make_pointer_range(module.global_objects()));
  Dependents dependents;
  for (llvm::GlobalObject *object : objects)
    if (const std::string problem = problemWith(*object); !problem.empty())
      dependents.add(object, problem);
  for (llvm::GlobalVariable *table : dependents.tables)
    table->setInitializer(llvm::MapValue(table->getInitializer(), dependents.stops));
}

} // namespace davit
