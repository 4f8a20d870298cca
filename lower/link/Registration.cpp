// The code that hands an image to libomptarget. LLVM's wrapOpenMPBinaries takes only plain bytes,
// and an image here also holds the addresses of its imports.

#include "lower/link/Image.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

using llvm::ConstantStruct;

/// Before the program's own constructors, which may launch kernels.
constexpr int constructorPriority = 101;

llvm::GlobalVariable *addConstant(llvm::Module &host, llvm::Constant *value, llvm::StringRef name) {
  auto *global = new llvm::GlobalVariable(host, value->getType(), /*isConstant=*/true,
                                          llvm::GlobalValue::InternalLinkage, value, name);
  global->setAlignment(llvm::Align(16));
  return global;
}

llvm::Constant *imageWithImports(llvm::Module &host, const Image &image) {
  llvm::LLVMContext &context = host.getContext();
  llvm::StringRef bytes = image.bytes;
  size_t tableEnd =
      image.importOffset + image.imports.size() * host.getDataLayout().getPointerSize();
  llvm::SmallVector<llvm::Constant *> parts;
  parts.push_back(
      llvm::ConstantDataArray::getString(context, bytes.take_front(image.importOffset), false));
  for (const std::string &name : image.imports)
    parts.push_back(llvm::cast<llvm::Constant>(
        host.getOrInsertFunction(name, llvm::Type::getVoidTy(context)).getCallee()));
  parts.push_back(llvm::ConstantDataArray::getString(context, bytes.drop_front(tableEnd), false));
  return ConstantStruct::getAnon(parts, /*Packed=*/true);
}

/// Starts a function that passes `descriptor` to the runtime's `callee`.
llvm::Function *beginCaller(llvm::IRBuilder<> &ir, llvm::GlobalVariable *descriptor,
                            llvm::StringRef callee, llvm::StringRef name) {
  llvm::Module &host = *descriptor->getParent();
  auto *function = llvm::Function::Create(llvm::FunctionType::get(ir.getVoidTy(), false),
                                          llvm::GlobalValue::InternalLinkage, name, host);
  ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "", function));
  ir.CreateCall(host.getOrInsertFunction(callee, ir.getVoidTy(), ir.getPtrTy()), descriptor);
  return function;
}

} // namespace

void registerImage(llvm::Module &host, const Image &image, llvm::Constant *begin,
                   llvm::Constant *end) {
  llvm::IRBuilder<> ir(host.getContext());
  llvm::Constant *bytes = addConstant(host, imageWithImports(host, image), "davit.image");
  llvm::Constant *bytesEnd =
      llvm::ConstantExpr::getGetElementPtr(ir.getInt8Ty(), bytes, ir.getInt64(image.bytes.size()));
  // The runtime's __tgt_device_image and __tgt_bin_desc.
  llvm::Constant *images =
      addConstant(host, ConstantStruct::getAnon({bytes, bytesEnd, begin, end}), "davit.images");
  llvm::GlobalVariable *descriptor = addConstant(
      host, ConstantStruct::getAnon({ir.getInt32(1), images, begin, end}), "davit.descriptor");

  llvm::Function *leave = beginCaller(ir, descriptor, "__tgt_unregister_lib", "davit.unregister");
  ir.CreateRetVoid();
  llvm::Function *enter = beginCaller(ir, descriptor, "__tgt_register_lib", "davit.register");
  // A handler installed now runs before those of the plugins that registering has just started;
  // a global destructor would run after them.
  ir.CreateCall(host.getOrInsertFunction("atexit", ir.getInt32Ty(), ir.getPtrTy()), leave);
  ir.CreateRetVoid();
  llvm::appendToGlobalCtors(host, enter, constructorPriority);
}

} // namespace davit
