#include "lower/link/gpu/FortranTypes.h"

#include "ir/DynamicTypes.h"
#include "lower/gpu/DeviceCalls.h"

#include <llvm/ADT/SetVector.h>

namespace davit::gpu {
namespace {

using llvm::Function;

/// Gives the function a body that returns `otherwise`, and puts `ir` before that return.
void beginBody(llvm::IRBuilder<> &ir, Function &function, llvm::Value *otherwise) {
  ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "", &function));
  ir.SetInsertPoint(ir.CreateRet(otherwise));
}

/// Returns the result of `emit` if the function's first argument is `key`.
void addCase(llvm::IRBuilder<> &ir, llvm::Value *key, llvm::function_ref<llvm::Value *()> emit) {
  llvm::Instruction *rest = &*ir.GetInsertPoint();
  llvm::Instruction *end = llvm::SplitBlockAndInsertIfThen(
      ir.CreateICmpEQ(rest->getFunction()->getArg(0), key), rest->getIterator(), true);
  ir.SetInsertPoint(end);
  ir.CreateRet(emit());
  end->eraseFromParent();
  ir.SetInsertPoint(rest);
}

void collectFunctions(llvm::Constant *value, llvm::SetVector<Function *> &functions) {
  if (auto *function = llvm::dyn_cast<Function>(value))
    functions.insert(function);
  else if (!llvm::isa<llvm::GlobalValue>(value))
    for (llvm::Value *operand : value->operands())
      collectFunctions(llvm::cast<llvm::Constant>(operand), functions);
}

/// Final subroutines have one parameter, and defined assignments two. Defined output has more.
void defineCall(Function &call) {
  llvm::SetVector<Function *> procedures;
  for (llvm::GlobalVariable &table : call.getParent()->globals())
    if (table.hasInitializer() && isTableOfSpecials(table.getName()))
      collectFunctions(table.getInitializer(), procedures);

  llvm::IRBuilder<> ir(call.getContext());
  beginBody(ir, call, ir.getFalse());
  llvm::Value *arguments[] = {call.getArg(1), call.getArg(2)};
  for (Function *procedure : procedures) {
    const llvm::ArrayRef parameters = procedure->getFunctionType()->params();
    if (parameters.size() > std::size(arguments) ||
        !llvm::all_of(parameters, std::mem_fn(&llvm::Type::isPointerTy)))
      continue;
    addCase(ir, procedure, [&] {
      ir.CreateCall(procedure, llvm::ArrayRef(arguments).take_front(parameters.size()));
      return ir.getTrue();
    });
  }
}

/// Whether its records only ever have their bits copied, as `DerivedType::isPlain` says at run
/// time.
bool isPlain(const llvm::GlobalVariable *description) {
  constexpr unsigned needsNoDestruction = 12, hasNoDefinedAssignment = 14;
  return llvm::all_of(std::array{needsNoDestruction, hasNoDefinedAssignment}, [&](unsigned member) {
    const llvm::Constant *flag = description->getInitializer()->getAggregateElement(member);
    return flag && flag->isOneValue();
  });
}

} // namespace

std::vector<std::string> defineFortranTypes(llvm::Module &module) {
  if (Function *call = module.getFunction("__davit_fortran_call"))
    defineCall(*call);
  llvm::SmallVector<llvm::GlobalVariable *> descriptions;
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.hasInitializer() && isTypeDescription(variable.getName()) &&
        variable.getValueType()->isStructTy())
      descriptions.push_back(&variable);

  llvm::IRBuilder<> ir(module.getContext());
  if (Function *hasParts = module.getFunction("__davit_fortran_has_parts"))
    beginBody(ir, *hasParts, ir.getInt1(!llvm::all_of(descriptions, isPlain)));
  std::vector<std::string> names;
  if (Function *lookUp = module.getFunction("__davit_fortran_type")) {
    beginBody(ir, *lookUp, nullPointer(ir));
    for (llvm::GlobalVariable *description : descriptions) {
      addCase(ir, ir.getInt64(names.size()), [&] { return description; });
      names.push_back(description->getName().str());
    }
  }
  return names;
}

} // namespace davit::gpu
