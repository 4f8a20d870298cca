// Kernels on the `cpu` device call the host's libomp, which does not know that they run on a
// device. So the image defines `omp_is_initial_device` and `omp_get_device_num` itself.

#include "lower/link/Image.h"
#include "lower/runtime/Assurances.h"

#include <llvm/IR/IRBuilder.h>

namespace davit {
namespace {

/// libomptarget fills this record in each device's copy of the image: twelve 32-bit words, of
/// which the third is the device's number.
llvm::Value *loadDeviceNumber(llvm::IRBuilder<> &ir) {
  llvm::Module &module = *ir.GetInsertBlock()->getModule();
  auto *type = llvm::ArrayType::get(ir.getInt32Ty(), 12);
  llvm::GlobalVariable *record = module.getOrInsertGlobal("__omp_rtl_device_environment", type);
  record->setInitializer(llvm::Constant::getNullValue(type));
  record->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  return ir.CreateLoad(ir.getInt32Ty(), ir.CreateConstGEP2_32(type, record, 0, 2));
}

llvm::Value *answerFalse(llvm::IRBuilder<> &ir) { return ir.getInt32(0); }

void define(llvm::Module &module, llvm::StringRef name,
            llvm::Value *(*answer)(llvm::IRBuilder<> &)) {
  llvm::Function *function = module.getFunction(name);
  if (!function || !function->isDeclaration() || !function->getReturnType()->isIntegerTy())
    return;
  llvm::IRBuilder<> ir(llvm::BasicBlock::Create(module.getContext(), "", function));
  ir.CreateRet(ir.CreateZExtOrTrunc(answer(ir), function->getReturnType()));
}

/// Whether the user's code refers to the routine. Davit calls it only from `__davit_*` helpers.
bool isCalledByOtherCode(const llvm::Function &routine) {
  return llvm::any_of(routine.users(), [](const llvm::User *user) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return !instruction || !instruction->getFunction()->getName().starts_with("__davit_");
  });
}

void assureOwnLevels(llvm::Module &module) {
  llvm::GlobalVariable *assured = module.getNamedGlobal(assurance::ownLevels);
  if (!assured || llvm::any_of(module, [](const llvm::Function &function) {
        return llvm::is_contained(assurance::levelRoutines, function.getName().rtrim('_')) &&
               isCalledByOtherCode(function);
      }))
    return;
  assured->setLinkage(llvm::GlobalValue::InternalLinkage);
  assured->setInitializer(llvm::ConstantInt::get(assured->getValueType(), 1));
}

} // namespace

void defineCpuDeviceRoutines(llvm::Module &module) {
  // Fortran callers without an interface use the names that end in an underscore.
  define(module, "omp_is_initial_device", answerFalse);
  define(module, "omp_is_initial_device_", answerFalse);
  define(module, "omp_get_device_num", loadDeviceNumber);
  define(module, "omp_get_device_num_", loadDeviceNumber);
  assureOwnLevels(module);
}

} // namespace davit
