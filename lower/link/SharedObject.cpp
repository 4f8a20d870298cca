// Builds the image for `cpu` and `simt`: a shared object that depends on no library. Each undefined
// function becomes a jump through a table, which the program's own linker or JIT fills in as part
// of the registration code. So a kernel can call whatever the program links, static libraries
// included, and this step needs no search paths or start-up files.

#include "lower/gpu/DeviceCalls.h"
#include "lower/link/Image.h"
#include "lower/link/Tool.h"

#include <llvm/Object/ObjectFile.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

using llvm::Error;
using llvm::Expected;
using llvm::object::ObjectFile;

constexpr llvm::StringLiteral tableSection = "davit_imports";

/// The host plugin loads the image from a file under this prefix, and never removes the file.
constexpr llvm::StringLiteral pluginFilePrefix = "/tmp/tmpfile_";

/// Adds a constructor that deletes that file, so that even a killed program does not leave it.
void removeFileOnLoad(llvm::Module &module) {
  llvm::IRBuilder<> ir(module.getContext());
  llvm::Function *function = gpu::beginProcedure(ir, module, "davit.remove_file");
  // Dl_info is four pointers, of which the first is the file's name.
  llvm::Value *info = ir.CreateAlloca(ir.getPtrTy(), ir.getInt32(4));
  ir.CreateStore(ir.CreateGlobalString(""), info);
  callRuntime(ir, "dladdr", {function, info});
  llvm::Value *path = ir.CreateLoad(ir.getPtrTy(), info),
              *prefix = ir.CreateGlobalString(pluginFilePrefix);
  llvm::Value *order =
      callRuntime(ir, "strncmp", {path, prefix, ir.getInt64(pluginFilePrefix.size())});
  gpu::enterIf(ir, ir.CreateIsNull(order));
  callRuntime(ir, "unlink", path);
  llvm::appendToGlobalCtors(module, function, 0);
}

/// Reads the object file and not the module, because the code generator adds library calls.
Expected<std::vector<std::string>> undefinedSymbols(llvm::StringRef bytes) {
  using llvm::object::SymbolRef;
  auto object = ObjectFile::createObjectFile({bytes, "device code"});
  if (!object)
    return object.takeError();
  std::vector<std::string> names;
  for (const SymbolRef &symbol : (*object)->symbols()) {
    uint32_t flags = llvm::cantFail(symbol.getFlags());
    llvm::StringRef name = llvm::cantFail(symbol.getName());
    if ((flags & SymbolRef::SF_Undefined) && !(flags & SymbolRef::SF_Weak) &&
        name != "_GLOBAL_OFFSET_TABLE_")
      names.push_back(name.str());
  }
  return names;
}

/// An object file with the table and a jump for each import.
Expected<std::string> emitJumps(llvm::ArrayRef<std::string> imports, const llvm::Triple &triple) {
  auto machine = createTargetMachine(triple, 1);
  if (!machine)
    return machine.takeError();
  llvm::LLVMContext context;
  llvm::Module module("imports", context);
  module.setTargetTriple(triple);
  module.setDataLayout((*machine)->createDataLayout());

  llvm::IRBuilder<> ir(context);
  auto *tableType = llvm::ArrayType::get(ir.getPtrTy(), imports.size());
  auto *table = new llvm::GlobalVariable(module, tableType, /*isConstant=*/false,
                                         llvm::GlobalValue::InternalLinkage,
                                         llvm::Constant::getNullValue(tableType), "davit.imports");
  table->setSection(tableSection);

  // A variadic thunk with a `musttail` call forwards arguments and results of any type.
  auto *anyType = llvm::FunctionType::get(ir.getVoidTy(), /*isVarArg=*/true);
  for (auto [index, name] : llvm::enumerate(imports)) {
    auto *jump = llvm::Function::Create(anyType, llvm::GlobalValue::ExternalLinkage, name, module);
    jump->setVisibility(llvm::GlobalValue::HiddenVisibility);
    jump->addFnAttr("thunk");
    ir.SetInsertPoint(llvm::BasicBlock::Create(context, "", jump));
    llvm::Value *callee =
        ir.CreateLoad(ir.getPtrTy(), ir.CreateConstGEP1_64(ir.getPtrTy(), table, index));
    ir.CreateCall(anyType, callee)->setTailCallKind(llvm::CallInst::TCK_MustTail);
    ir.CreateRetVoid();
  }
  return emitObject(module, **machine);
}

Error findTable(Image &image) {
  auto object = ObjectFile::createObjectFile({image.bytes, "device image"});
  if (!object)
    return object.takeError();
  for (const llvm::object::SectionRef &section : (*object)->sections()) {
    if (llvm::expectedToOptional(section.getName()) != tableSection)
      continue;
    Expected<llvm::StringRef> table = section.getContents();
    if (!table)
      return table.takeError();
    image.importOffset = table->data() - image.bytes.data();
    return Error::success();
  }
  return llvm::createStringError("the linker left the table of imports out of the device image");
}

} // namespace

Expected<Image> buildSharedObject(llvm::Module &module, llvm::TargetMachine &machine,
                                  const DeviceLinkOptions &options) {
  Expected<std::string> linker = findTool(options.lld, {"ld.lld-22", "ld.lld"});
  if (!linker)
    return linker.takeError();
  removeFileOnLoad(module);

  Image image;
  std::string code, jumps;
  if (Error error = emitObject(module, machine).moveInto(code))
    return error;
  if (Error error = undefinedSymbols(code).moveInto(image.imports))
    return error;
  if (Error error = emitJumps(image.imports, module.getTargetTriple()).moveInto(jumps))
    return error;
  // Take the image from standard output: lld cannot write below a folder with a '%' in its name.
  if (Error error = runTool(*linker, {"ld.lld", "-shared", "-Bsymbolic", "--eh-frame-hdr"},
                            {{"code.o", code}, {"jumps.o", jumps}}, ToolOutput::Stream,
                            options.temporaryFolder)
                        .moveInto(image.bytes))
    return error;
  if (Error error = findTable(image))
    return error;
  return image;
}

} // namespace davit
