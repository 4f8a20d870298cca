// Emits the code that registers an image with libomptarget. LLVM's wrapOpenMPBinaries does not fit:
// it takes plain bytes, and our images also hold the addresses of their imports.

#include "lower/gpu/DeviceCalls.h"
#include "lower/link/Image.h"
#include "runtime-shims/maps/GpuCode.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

using llvm::ConstantStruct;

/// Runs registration before the program's own constructors, which may launch kernels.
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
  assert(tableEnd <= bytes.size() && "the table of imports lies within the image");
  llvm::SmallVector<llvm::Constant *> parts;
  parts.push_back(
      llvm::ConstantDataArray::getString(context, bytes.take_front(image.importOffset), false));
  for (const std::string &name : image.imports)
    parts.push_back(llvm::cast<llvm::Constant>(
        host.getOrInsertFunction(name, llvm::Type::getVoidTy(context)).getCallee()));
  parts.push_back(llvm::ConstantDataArray::getString(context, bytes.drop_front(tableEnd), false));
  return ConstantStruct::getAnon(parts, /*Packed=*/true);
}

/// The runtime's __tgt_device_image and __tgt_bin_desc. Each has the bounds of the entries as its
/// third and fourth member.
struct Records {
  llvm::GlobalVariable *images, *descriptor;
  /// For a cubin, the map runtime's `GpuCode`.
  llvm::GlobalVariable *gpuCode;
};

/// Whether the program calls the function of this name.
using Calls = llvm::function_ref<bool(const std::string &)>;

maps::HostNumber findHostNumber(Calls callsSymbol) {
  // Fortran callers without an interface use names that end in an underscore.
  const auto calls = [&](const std::string &name) {
    return callsSymbol(name) || callsSymbol(name + "_");
  };
  if (calls("omp_get_initial_device"))
    return calls("omp_set_default_device") ? maps::HostNumber::AlsoAsDefault
                                           : maps::HostNumber::InClauses;
  return calls("omp_get_num_devices") ? maps::HostNumber::InClauses : maps::HostNumber::Unknown;
}

llvm::GlobalVariable *describeGpuCode(llvm::Module &host, const Image &image, Calls calls) {
  if (image.ptx.empty())
    return nullptr;
  llvm::IRBuilder<> ir(host.getContext());
  const auto text = [&](llvm::StringRef value, llvm::StringRef name) {
    return addConstant(host, llvm::ConstantDataArray::getString(host.getContext(), value), name);
  };
  return addConstant(
      host,
      ConstantStruct::getAnon({text(image.target, "davit.target"), text(image.ptx, "davit.ptx"),
                               ir.getInt32(image.driverVersion),
                               ir.getInt32(int32_t(findHostNumber(calls)))}),
      "davit.gpu_code");
}

Records describe(llvm::Module &host, const Image &image, llvm::Constant *begin, llvm::Constant *end,
                 Calls calls) {
  llvm::IRBuilder<> ir(host.getContext());
  llvm::Constant *bytes = addConstant(host, imageWithImports(host, image), "davit.image");
  llvm::Constant *bytesEnd =
      llvm::ConstantExpr::getGetElementPtr(ir.getInt8Ty(), bytes, ir.getInt64(image.bytes.size()));
  llvm::GlobalVariable *images =
      addConstant(host, ConstantStruct::getAnon({bytes, bytesEnd, begin, end}), "davit.images");
  return {images,
          addConstant(host, ConstantStruct::getAnon({ir.getInt32(1), images, begin, end}),
                      "davit.descriptor"),
          describeGpuCode(host, image, calls)};
}

/// Calls one of the map runtime's functions that return nothing.
void callMapRuntime(llvm::IRBuilder<> &ir, llvm::StringRef name,
                    llvm::ArrayRef<llvm::Value *> arguments = {}) {
  auto *type = llvm::FunctionType::get(ir.getVoidTy(), typesOf(arguments), /*isVarArg=*/false);
  ir.CreateCall(ir.GetInsertBlock()->getModule()->getOrInsertFunction(name, type), arguments);
}

using Prologue = llvm::function_ref<void(llvm::IRBuilder<> &)>;

void addConstructor(Records records, Prologue entering = {}, Prologue leaving = {}) {
  llvm::GlobalVariable *descriptor = records.descriptor;
  llvm::Module &host = *descriptor->getParent();
  llvm::IRBuilder<> ir(host.getContext());
  llvm::Function *leave = gpu::beginProcedure(ir, host, "davit.unregister");
  if (leaving)
    leaving(ir);
  callRuntime(ir, "__tgt_unregister_lib", descriptor);
  if (records.gpuCode)
    callMapRuntime(ir, "__davit_release_images");

  llvm::Function *enter = gpu::beginProcedure(ir, host, "davit.register");
  if (entering)
    entering(ir);
  if (records.gpuCode) {
    descriptor->setConstant(false);
    callMapRuntime(ir, "__davit_choose_images", {descriptor, records.gpuCode});
  }
  callRuntime(ir, "__tgt_register_lib", descriptor);
  // Unregister with `atexit`: this handler runs before those that libomptarget's plugins have just
  // installed, while a global destructor would run after the plugins are gone.
  callRuntime(ir, "atexit", leave);
  llvm::appendToGlobalCtors(host, enter, constructorPriority);
}

/// Points the records at a copy of the entries that is never freed.
void moveToHeap(llvm::IRBuilder<> &ir, llvm::GlobalVariable *entries, Records records) {
  const uint64_t size = entries->getDataLayout().getTypeAllocSize(entries->getValueType());
  llvm::Value *begin = callRuntime(ir, "malloc", ir.getInt64(size + 1));
  ir.CreateMemCpy(begin, {}, entries, {}, size);
  for (llvm::GlobalVariable *record : {records.images, records.descriptor}) {
    record->setConstant(false);
    ir.CreateStore(begin, ir.CreateStructGEP(record->getValueType(), record, 2));
    ir.CreateStore(ir.CreatePtrAdd(begin, ir.getInt64(size)),
                   ir.CreateStructGEP(record->getValueType(), record, 3));
  }
}

/// Emits calls that unmap the variables among `entries` on every device.
void unmapVariables(llvm::IRBuilder<> &ir, llvm::ArrayRef<llvm::Constant *> entries) {
  constexpr unsigned addressMember = 4, sizeMember = 6; // of __tgt_offload_entry
  llvm::MapVector<llvm::Constant *, llvm::Constant *> sizes;
  for (llvm::Constant *entry : entries)
    if (llvm::Constant *size = entry->getAggregateElement(sizeMember); !size->isNullValue())
      sizes.insert({entry->getAggregateElement(addressMember), size});
  for (const auto &[address, size] : sizes)
    callMapRuntime(ir, "__davit_unmap_variable", {address, size});
}

} // namespace

// If libomptarget is loaded, libomp asks it for its devices at start-up, which crashes unless an
// image or `__tgt_rtl_init` has initialized it. It is never shut down, so modules may come and go.
void startOffloadRuntime(llvm::Module &host) {
  constexpr RuntimeFunction start("__tgt_rtl_init");
  if (host.getNamedValue(start.name()))
    return;
  auto *declared = llvm::cast<llvm::Function>(start.declareIn(host).getCallee());
  declared->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
  llvm::IRBuilder<> ir(host.getContext());
  llvm::Function *constructor = gpu::beginProcedure(ir, host, "davit.start");
  gpu::enterIf(ir, ir.CreateIsNotNull(declared));
  callRuntime(ir, start);
  llvm::appendToGlobalCtors(host, constructor, constructorPriority);
}

void registerImage(llvm::Module &host, const Image &image, llvm::Constant *begin,
                   llvm::Constant *end, llvm::ArrayRef<InputFile> files) {
  addConstructor(describe(host, image, begin, end, [&](const std::string &name) {
    return llvm::any_of(files, [&](const InputFile &file) {
      return file.isUsed && llvm::is_contained(file.needed, name);
    });
  }));
}

// libomptarget remembers the addresses of an unregistered image's entries and variables, and would
// confuse them with a later module's. So the entries get a new address and variables are unmapped.
void registerUnloadableImage(llvm::Module &host, const Image &image,
                             llvm::ArrayRef<llvm::Constant *> entries) {
  llvm::GlobalVariable *array =
      addConstant(host, ConstantStruct::getAnon(host.getContext(), entries), "davit.entries");
  const Records records = describe(host, image, array, array, [&](const std::string &name) {
    return host.getFunction(name) != nullptr;
  });
  addConstructor(
      records, [&](llvm::IRBuilder<> &ir) { moveToHeap(ir, array, records); },
      [&](llvm::IRBuilder<> &ir) { unmapVariables(ir, entries); });
}

} // namespace davit
