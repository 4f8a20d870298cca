#include "lower/mpi/Library.h"

namespace davit::mpi {
namespace {

const Abi &chooseAbi(ModuleLowering &module) {
  const std::optional<Attribute> chosen = module.ir.attributes().find("MPI:Implementation");
  if (const Abi *abi = chosen ? findAbi(chosen->text.str()) : &allAbis().front())
    return *abi;
  module.diagnostics.warning({}, "unknown MPI implementation '" + chosen->text.str() +
                                     "', so MPICH's ABI is used; the known names are MPICH, "
                                     "Intel MPI, MVAPICH, Cray MPICH, OpenMPI and ABI");
  return allAbis().front();
}

} // namespace

Library::Library(ModuleLowering &lowering) : abi(chooseAbi(lowering)), module(lowering) {
  for (const AbiConstant &constant : abi.constants)
    constants[constant.name] = &constant;
  module.defineMarker(abi.marker());
}

llvm::Type *Library::handleType() const {
  if (abi.pointerHandles)
    return llvm::PointerType::get(module.context, 0);
  return llvm::Type::getInt32Ty(module.context);
}

llvm::Type *Library::type(Type opaque) const {
  if (opaque.opaqueName() != "mpi.status")
    return handleType();
  return llvm::ArrayType::get(llvm::IntegerType::get(module.context, abi.status.alignment * 8),
                              abi.status.bytes / abi.status.alignment);
}

llvm::Constant *Library::integer(llvm::StringRef name) const {
  assert(find(name) && find(name)->symbol.empty() && "the ABI has this constant as a number");
  return llvm::ConstantInt::getSigned(llvm::Type::getInt32Ty(module.context),
                                      static_cast<int32_t>(find(name)->value));
}

llvm::Constant *Library::pointer(llvm::StringRef name) const {
  const AbiConstant &constant = *find(name);
  if (!constant.symbol.empty())
    return module.output.getOrInsertGlobal(constant.symbol, llvm::StructType::get(module.context));
  return llvm::ConstantExpr::getIntToPtr(
      llvm::ConstantInt::getSigned(llvm::Type::getInt64Ty(module.context), constant.value),
      llvm::PointerType::get(module.context, 0));
}

} // namespace davit::mpi
