#include "lower/offload/Offloading.h"

#include "analysis/Constructs.h"
#include "analysis/KernelModes.h"
#include "analysis/KnownFunctions.h"
#include "analysis/LaunchBounds.h"
#include "ir/DynamicTypes.h"
#include "lower/device/DataLayout.h"
#include "lower/device/DeviceFormat.h"
#include "lower/device/Uses.h"
#include "lower/gpu/CallEffects.h"
#include "lower/gpu/GpuModule.h"
#include "lower/gpu/GpuPlatform.h"
#include "lower/offload/Kernel.h"
#include "lower/scalar/CallbackNote.h"
#include "lower/scalar/HostFunctions.h"

#include "lower/scalar/Site.h"
#include <llvm/ADT/StringSet.h>
#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

/// The `cpu` device could call MPI, but refuses to, as a GPU must.
class CpuDevicePlatform : public Platform {
  void lower(FunctionLowering &fn, Op op, Emit usual) override {
    if (!op.has(Trait::Mpi))
      return Platform::lower(fn, op, usual);
    fn.error(op, "'" + op.mnemonic() + "' cannot run on a device");
    fn.poison(op);
  }
};

/// libomptarget's flags for entries.
enum EntryFlag : uint8_t { PlainEntry = 0, LinkEntry = 0x1, RequirementsEntry = 0x10 };

llvm::Triple hostTriple(const llvm::Module &host) {
  return host.getTargetTriple().empty() ? llvm::Triple(llvm::sys::getProcessTriple())
                                        : host.getTargetTriple();
}

Requirement requirementsOf(const Module &module) {
  Requirement all = Requirement::None;
  for (const Op op : module.ops())
    all = all | op.as<RequiresOp>().requirements();
  return all;
}

/// libomptarget's bits are the IR's, shifted past a bit for "none". It stops a program whose
/// entries disagree about memory, so a file that requires nothing of memory must have no entry.
uint64_t runtimeRequirements(Requirement requirements) {
  const Requirement ofMemory = Requirement::UnifiedAddress | Requirement::UnifiedSharedMemory;
  return uint64_t(requirements & ofMemory) << 1;
}

void refuseReverseOffload(ModuleLowering &device) {
  for (const Op op : device.ir.ops())
    if (has(op.as<RequiresOp>().requirements(), Requirement::ReverseOffload))
      device.diagnostics.error(op.location(), "no device can meet 'reverse_offload'");
}

/// Makes the tags of fragments differ, by the host module's identity and how many it has embedded.
std::string saltOf(const llvm::Module &host) {
  std::string salt = host.getSourceFileName();
  // An external definition identifies the module, since no other module can have the same one.
  const auto own = llvm::find_if(host.global_values(), [](const llvm::GlobalValue &value) {
    return !value.isDeclaration() && value.hasExternalLinkage();
  });
  if (own != host.global_values().end())
    (salt += '\0') += own->getName();
  if (const RunningCallback *outer = runningCallback(host))
    salt.append(outer->depth, '>'); // the outer lowerings have not embedded their code yet
  const llvm::NamedMDNode *embedded = host.getNamedMetadata("llvm.embedded.objects");
  return salt + '\0' + std::to_string(embedded ? embedded->getNumOperands() : 0);
}

/// The `omp_target_*` routines also work without a device, but libomptarget crashes in them unless
/// it has been started. With a device, registering the image starts it.
void startRuntimeForRoutines(ModuleLowering &host) {
  constexpr RuntimeFunction start("__tgt_rtl_init");
  const auto isRoutine = [&](Op op) {
    return op.is<FuncOp>() && op.region(0).empty() && host.symbols.lookup(op.symbol()) &&
           (op.symbol().str().starts_with("omp_target_") ||
            op.symbol().str().starts_with("omp_get_mapped_ptr"));
  };
  if (host.output.getFunction(start.name()) || llvm::none_of(host.ir.ops(), isRoutine))
    return;
  llvm::FunctionCallee callee = start.declareIn(host.output);
  llvm::appendToGlobalCtors(host.output, llvm::cast<llvm::Function>(callee.getCallee()), 101);
}

/// Lets the link refuse a program whose files were built for different devices.
void addMarker(ModuleLowering &host) {
  if (llvm::any_of(host.analysis.constructs(), isTargetConstruct))
    host.defineMarker(format::markerOf(host.options.offload));
}

/// The function of the host's module in which the op stands, if the host has made that itself.
const llvm::Function *hostsFunctionOf(ModuleLowering &host, Op op) {
  const llvm::Function *named = host.output.getFunction(op.topLevel().symbol().str());
  return named && !named->isDeclaration() ? named : host.part<Site>().host;
}

void requestDeclaredSymbols(ModuleLowering &device) {
  for (const Op op : device.ir.ops()) {
    const DeclareTargetClause clause(op);
    if (clause.declareTarget() != DeclareTargetKind::None &&
        clause.deviceType() != DeviceType::Host && !isTypeDescription(op.symbol().str()))
      device.symbols.get(op.symbol());
  }
}

void markAwaitedFunctions(ModuleLowering &device) {
  const std::string required = std::to_string(unsigned(requirementsOf(device.ir)));
  for (llvm::Function &function : device.output)
    if (function.isDeclaration() && libraryEffects(function.getName()).hasAny(Effect::CallsUnknown))
      function.addFnAttr(format::awaitedKey, required);
}

void refuseHostOnlySymbols(ModuleLowering &device) {
  for (const Op op : device.ir.ops())
    if (DeclareTargetClause(op).deviceType() == DeviceType::Host &&
        device.symbols.lookup(op.symbol()))
      device.diagnostics.error(op.location(), "'@" + op.symbol().str() +
                                                  "' is declared for the host only, but device "
                                                  "code uses it");
}

void finishForGpu(ModuleLowering &device, const llvm::MapVector<Op, llvm::Function *> &functions,
                  GpuModuleOptions options) {
  const ModeChoices choices = chooseKernelModes(device.analysis, device.options.genericKernels);
  // The analysis cannot see what callbacks have emitted, which may be impossible to guard.
  std::optional<gpu::CallEffects> emitted;
  if (device.ir.callback(1))
    emitted.emplace(device.output);
  llvm::SmallVector<GpuKernel> kernels;
  for (const auto &[op, function] : functions) {
    function->addFnAttr(format::kernelKey, function->getName());
    noteUse(*function, op.location());
    const bool hasLimit =
        ThreadLimitClause(op) || findLaunchBounds(device.analysis, op.as<TargetOp>()).threadLimit;
    const bool isUnguardable =
        emitted && emitted->inside(*function).hasAny({Effect::CallsUnknown, Effect::Fences});
    kernels.push_back(
        {function, isUnguardable ? KernelMode::Generic : choices.find(op)->second.mode, hasLimit});
  }
  finishGpuModule(device.output, kernels, options);
}

} // namespace

void lowerForDevice(ModuleLowering &module, llvm::StringRef device) {
  module.device = device;
  if (isGpu(device))
    module.part<ChosenPlatform>().platform = std::make_unique<GpuPlatform>();
  else
    module.part<ChosenPlatform>().platform = std::make_unique<CpuDevicePlatform>();
}

Offloading::Offloading(ModuleLowering &lowering, DeviceWriter write)
    : host(lowering), kind(parseDevice(lowering.options.offload).value_or(DeviceKind::None)) {
  if (kind == DeviceKind::None)
    return;
  host.part<Offloading *>() = this;
  isMemoryUnified = has(requirementsOf(host.ir), Requirement::UnifiedSharedMemory);
  tag = tagOf(host.ir, [&] { return saltOf(host.output); });
  kernelNames = nameKernels(host.analysis.constructs(), tag);
  emitDeviceModule(write);
}

void Offloading::emitDeviceModule(DeviceWriter write) {
  llvm::Module &module = deviceModule.emplace(host.output.getName(), host.context);
  module.setSourceFileName(host.output.getSourceFileName());
  module.setTargetTriple(tripleOf(kind, hostTriple(host.output)));
  module.setDataLayout(deviceLayout(module.getTargetTriple(), host.output.getDataLayout()));

  ModuleLowering device(host.analysis, module, host.options, host.handlers, deviceDiagnostics);
  lowerForDevice(device, host.options.offload);
  device.types.useTypesOf(host.types);
  device.lines.useFolderOf(host.lines);
  device.isInsideKernel = true;
  device.part<Site>() = host.part<Site>();
  llvm::MapVector<Op, llvm::Function *> kernels;
  for (const auto &[op, name] : kernelNames)
    kernels[op] = emitKernel(device, op.as<TargetOp>(), name);
  // What the kernels reach through addresses counts as their code too. A Fortran type's table of
  // procedures is the exception: a kernel that uses the type may call none of them.
  if (llvm::none_of(host.ir.ops(), [](Op op) { return isBindingTable(op.symbol().str()); }))
    device.symbols.emitRequested();
  device.isInsideKernel = false;
  requestDeclaredSymbols(device);
  const HostCopies copies = emitWithHostDefinitions(device, host.output);
  if (host.part<Site>().host || host.ir.callback(1)) {
    protectAllFunctions(module);
    markAwaitedFunctions(device);
  }
  refuseHostOnlySymbols(device);
  refuseReverseOffload(device);
  variables.bind(host, device, copies, emitTypeDescriptions(device), tag, isMemoryUnified);
  if (!device.finish())
    return;

  noteUses(device);
  if (kind != DeviceKind::Cpu)
    finishForGpu(device, kernels, {kind == DeviceKind::Simt, isMemoryUnified});

  // Constructors and destructors run on the host only.
  for (const llvm::StringRef list : {"llvm.global_ctors", "llvm.global_dtors"})
    if (llvm::GlobalVariable *global = module.getNamedGlobal(list))
      global->eraseFromParent();
  bitcode = write(module);
}

/// A kernel first takes the runtime's launch environment, and on `simt` a `LaunchSize`. On a GPU
/// its last parameter points to what the launch provides.
llvm::Function *Offloading::emitKernel(ModuleLowering &device, TargetOp op, llvm::StringRef name) {
  const KernelSignature signature(device, op);
  llvm::SmallVector<llvm::Type *> types{llvm::PointerType::get(device.context, 0)};
  if (kind == DeviceKind::Simt)
    types.append(3, llvm::Type::getInt64Ty(device.context));
  const size_t hidden = types.size();
  types.append(parameterTypes(device, signature));
  if (isGpu(device.device))
    types.push_back(llvm::PointerType::get(device.context, 0));

  auto *kernel = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(device.context), types, false),
      tag.isOfContents ? llvm::GlobalValue::WeakODRLinkage : llvm::GlobalValue::ExternalLinkage,
      name, device.output);
  kernel->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  kernel->setDoesNotThrow();
  // The `cpu` device is the host's processor, whose instructions the region may use.
  for (const llvm::StringRef setting : processorSettings)
    if (const auto given = AttributesClause(op.topLevel()).attributes().find(setting);
        given && kind == DeviceKind::Cpu)
      kernel->addFnAttr(setting, given->text.str());
  if (const llvm::Function *outer = hostsFunctionOf(host, op); outer && kind == DeviceKind::Cpu)
    inheritAttributes(*kernel, *outer);
  device.changes.adopt(kernel, op.location());
  device.lines.describe(kernel, op.location());

  FunctionLowering fn(device, kernel, op);
  const llvm::SmallVector<llvm::Value *> parameters(
      llvm::ArrayRef(fn.parameters()).slice(hidden, signature.parameters.size()));
  if (isGpu(device.device))
    emitRegionBody(fn, signature, parameters);
  else
    emitRegionCall(fn, signature, parameters);
  fn.finish();
  return kernel;
}

llvm::Constant *Offloading::handleOf(TargetOp op) {
  llvm::Constant *&handle = handles[op];
  if (handle)
    return handle;
  // It holds the address of the kernel's plan, which the device link step defines.
  llvm::Constant *plan = llvm::ConstantPointerNull::get(llvm::PointerType::get(host.context, 0));
  if (kind != DeviceKind::Cpu) {
    const std::string name = kernelNames[op] + device::planSuffix;
    llvm::Type *byte = llvm::Type::getInt8Ty(host.context);
    plan = host.output.getOrInsertGlobal(name, byte, [&] {
      auto *declared = new llvm::GlobalVariable(host.output, byte, /*isConstant=*/true,
                                                llvm::GlobalValue::ExternalLinkage, nullptr, name);
      declared->setVisibility(llvm::GlobalValue::HiddenVisibility);
      host.changes.adopt(declared);
      return declared;
    });
  }
  llvm::GlobalVariable *own = host.createConstant(plan, kernelNames[op] + ".region_id");
  own->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None); // It must not be merged with another.
  return handle = own;
}

bool Offloading::finish() {
  if (kind == DeviceKind::None) {
    if (!host.finish())
      return false;
    startRuntimeForRoutines(host);
    addMarker(host);
    return true;
  }
  host.symbols.emitRequested();
  for (size_t i = 0; i < mappers.size(); ++i) {
    defineMapper(host, mappers.begin()[i].first.as<DeclareMapperOp>());
    host.symbols.emitRequested();
  }

  llvm::StringSet<> reported;
  for (const Diagnostic &diagnostic : host.diagnostics)
    reported.insert(diagnostic.str());
  for (const Diagnostic &diagnostic : deviceDiagnostics)
    if (!reported.contains(diagnostic.str()))
      host.diagnostics.add(diagnostic);
  if (!host.finish())
    return false;
  // Appending to these lists leaves the old arrays in the context. Free them, or many calls of
  // `lowerInPlace` would take quadratic memory.
  llvm::SmallVector<llvm::WeakVH, 2> oldLists;
  for (const llvm::StringRef name : {"llvm.used", "llvm.compiler.used"})
    if (llvm::GlobalVariable *list = host.output.getNamedGlobal(name))
      oldLists.emplace_back(list->getInitializer());
  variables.commit();
  addMarker(host);
  addEntries();
  embed();
  for (llvm::Value *old : oldLists)
    if (auto *list = llvm::dyn_cast_or_null<llvm::ConstantArray>(old); list && list->use_empty())
      list->destroyConstant();
  return true;
}

void Offloading::addEntries() {
  llvm::SmallVector<llvm::GlobalValue *> entries;
  const auto add = [&](llvm::Constant *address, llvm::StringRef name, uint64_t size, EntryFlag flag,
                       uint64_t data = 0) {
    llvm::GlobalVariable *entry =
        llvm::offloading::emitOffloadingEntry(host.output, llvm::object::OFK_OpenMP, address, name,
                                              size, flag, data, nullptr, format::entrySection);
    // Not weak: if the linker dropped an entry as a duplicate, its address would stay unregistered.
    entry->setLinkage(llvm::GlobalValue::InternalLinkage);
    entries.push_back(entry);
  };
  for (const auto &[op, handle] : handles)
    add(handle, kernelNames[op], 0, PlainEntry);
  for (const DeviceVariables::Pair &pair : variables.pairs())
    add(llvm::cast<llvm::Constant>(pair.onHost), format::identifierOf(pair.name), pair.size,
        pair.isReference ? LinkEntry : PlainEntry);
  if (const uint64_t requirements = runtimeRequirements(requirementsOf(host.ir)))
    add(llvm::ConstantPointerNull::get(llvm::PointerType::get(host.context, 0)), ".requires", 0,
        RequirementsEntry, requirements);
  // Nothing refers to an entry, so the linker must be told to keep it.
  llvm::appendToUsed(host.output, entries);
}

void Offloading::embed() {
  using llvm::object::OffloadBinary;
  const std::string ofHost = hostTriple(host.output).str();
  OffloadBinary::OffloadingImage image;
  image.TheImageKind = llvm::object::IMG_Bitcode;
  image.TheOffloadKind = llvm::object::OFK_OpenMP;
  image.StringData["triple"] = deviceModule->getTargetTriple().str();
  image.StringData[format::deviceKey] = host.options.offload;
  image.StringData[format::hostTripleKey] = ofHost;
  image.Image = llvm::MemoryBuffer::getMemBuffer(bitcode, "", /*RequiresNullTerminator=*/false);
  llvm::embedBufferInModule(host.output, {OffloadBinary::write(image), ""}, format::codeSection,
                            llvm::Align(OffloadBinary::getAlignment()));
}

} // namespace davit
