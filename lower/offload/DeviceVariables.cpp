#include "lower/offload/DeviceVariables.h"

#include "analysis/Constructs.h"
#include "lower/device/DeviceFormat.h"
#include "lower/device/Uses.h"
#include "lower/offload/KernelSignature.h"
#include "lower/scalar/Site.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

namespace davit {

using llvm::GlobalValue;
using llvm::GlobalVariable;

struct DeviceVariables::Variable {
  /// Null for a variable that only the host's LLVM module has.
  GlobalOp op;
  GlobalVariable *onDevice, *onHost;
  /// Its name in the image, which is unique in the whole program.
  std::string name{};
};

namespace {

// A fragment cannot see the maps and kernels of the others, so the variables record them. A copy in
// the image always counts as mapped, and a map of it would silently transfer nothing.
constexpr llvm::StringLiteral mappedKey = "davit.mapped", copiedKey = "davit.on_device";
constexpr llvm::StringLiteral adviceOnMixing =
    "; map it in every fragment whose kernels use it, or else transfer it with 'always' or "
    "'omp.target_update'";

/// The maps by which some construct gives a global storage on a device.
llvm::SmallVector<MapInfoOp> findMapsOfGlobals(llvm::ArrayRef<Op> constructs) {
  llvm::SmallVector<MapInfoOp> found;
  for (const Op op :
       llvm::make_filter_range(constructs, isAnyOf<TargetOp, TargetDataOp, TargetEnterDataOp>))
    for (const MapInfoOp map :
         mapsOf(op.is<TargetOp>() ? op.as<TargetOp>().maps() : MapClause(op).maps()))
      if (rootAddress(map).symbol() && !isCopied(map))
        found.push_back(map);
  return found;
}

/// A file-local variable gets the module's tag in its name, since all files share one image. The
/// name is kept in metadata, because each call of `lowerInPlace` has a different tag.
std::string nameInImage(GlobalVariable &onHost, const ModuleTag &tag) {
  if (!onHost.hasLocalLinkage())
    return onHost.getName().str();
  const llvm::StringRef key = "davit.device_name";
  if (const llvm::MDNode *known = onHost.getMetadata(key))
    return llvm::cast<llvm::MDString>(known->getOperand(0))->getString().str();
  const std::string name =
      format::identifierOf(onHost.hasName() ? onHost.getName() : "unnamed") + "_" + tag.text;
  llvm::LLVMContext &context = onHost.getContext();
  onHost.setMetadata(key, llvm::MDNode::get(context, llvm::MDString::get(context, name)));
  return name;
}

/// Replaces each use of `variable` by a load from `reference`; false if one is in an initializer.
bool loadThrough(GlobalVariable *reference, GlobalVariable *variable) {
  llvm::convertUsersOfConstantsToInstructions(variable);
  variable->removeDeadConstantUsers();
  llvm::DenseMap<llvm::Function *, llvm::Value *> loads;
  for (llvm::Use &use : llvm::make_early_inc_range(variable->uses())) {
    auto *user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user)
      return false;
    llvm::Value *&address = loads[user->getFunction()];
    if (!address) {
      llvm::BasicBlock &entry = user->getFunction()->getEntryBlock();
      address = llvm::IRBuilder<>(&entry, entry.getFirstNonPHIOrDbgOrAlloca())
                    .CreateLoad(variable->getType(), reference);
    }
    use.set(address);
  }
  return true;
}

void undefine(GlobalVariable &variable) {
  variable.setInitializer(nullptr);
  variable.setComdat(nullptr);
  variable.setLinkage(GlobalValue::ExternalLinkage);
}

} // namespace

void DeviceVariables::bind(ModuleLowering &host, ModuleLowering &device, const HostCopies &copies,
                           const BindingVariables &ofBindings, const ModuleTag &tag,
                           bool hasUnifiedMemory) {
  llvm::SmallVector<Variable, 0> variables;
  llvm::DenseSet<GlobalValue *> known;
  for (const Op op : host.ir.ops()) {
    auto *onDevice = llvm::dyn_cast_or_null<GlobalVariable>(device.symbols.lookup(op.symbol()));
    if (!onDevice || !known.insert(onDevice).second)
      continue;
    const GlobalOp global = op.as<GlobalOp>();
    const bool isDeviceOnly = global.deviceType() == DeviceType::Nohost;
    const bool isDeclared = global.declareTarget() != DeclareTargetKind::None;
    if (!isDeviceOnly && (isDeclared || !onDevice->isConstant()))
      variables.push_back(
          {global, onDevice, llvm::dyn_cast<GlobalVariable>(host.symbols.get(op.symbol()))});
  }
  for (const auto &[onDevice, onHost] : copies)
    if (!onDevice->isConstant() && !known.contains(onDevice))
      variables.push_back({{}, onDevice, onHost});
  const bool isFragment = host.part<Site>().host && !hasUnifiedMemory;
  if (isFragment)
    noteMaps(host, device);
  if (variables.empty())
    return;

  llvm::DenseSet<detail::Word> mapped;
  for (const MapInfoOp map : findMapsOfGlobals(host.analysis.constructs()))
    mapped.insert(rootAddress(map).symbol().word());
  for (Variable &variable : variables) {
    if (!variable.onHost || variable.onDevice->isThreadLocal() ||
        variable.onDevice->getAddressSpace() != 0)
      continue;
    // Prefer the IR's name: until lowering ends, a declaration of the host's may be holding it.
    const bool isNamedByIR = variable.op && !variable.onHost->hasLocalLinkage();
    variable.name =
        isNamedByIR ? variable.op.name().str().str() : nameInImage(*variable.onHost, tag);

    const DeclareTargetKind declared = variable.op.declareTarget();
    const bool isMapped = variable.op && mapped.contains(variable.op.name().word());
    if (declared == DeclareTargetKind::Link ||
        (hasUnifiedMemory && !variable.onDevice->isConstant()) ||
        (declared == DeclareTargetKind::None && isMapped)) {
      llvm::Constant *reference = addReference(host, device, variable);
      if (variable.op)
        references[variable.op.name().word()] = reference;
    } else if (ofBindings.contains(variable.onDevice)) {
      // A copy in the image would always count as mapped, so its maps would transfer nothing.
      if (!variable.onDevice->hasLocalLinkage())
        undefine(*variable.onDevice);
    } else if (!variable.onDevice->isDeclaration() && !hasUnifiedMemory) {
      // With unified memory the runtime takes each entry for a reference, and overwrites it.
      if (isFragment && declared == DeclareTargetKind::None)
        noteCopy(device, variable);
      addCopy(variable);
    }
  }
}

void DeviceVariables::noteMaps(ModuleLowering &host, ModuleLowering &device) {
  for (const MapInfoOp map : findMapsOfGlobals(host.analysis.constructs())) {
    GlobalVariable *variable = host.output.getNamedGlobal(rootAddress(map).symbol().str());
    const bool transfers = has(map.mapType(), MapType::To) || has(map.mapType(), MapType::From);
    if (!variable || !transfers || has(map.mapType(), MapType::Always) || map.pointerAddress())
      continue;
    if (variable->hasMetadata(copiedKey))
      device.diagnostics.error(map.location(), "this map would transfer nothing, since a kernel of "
                                               "another fragment has given '@" +
                                                   variable->getName() +
                                                   "' a lasting copy on the device" +
                                                   adviceOnMixing);
    notes.emplace_back(variable, mappedKey);
  }
}

void DeviceVariables::noteCopy(ModuleLowering &device, const Variable &variable) {
  if (variable.onHost->hasMetadata(mappedKey))
    device.diagnostics.error(
        variable.op ? variable.op.location() : placeOfUse(device, *variable.onHost),
        "device code uses '@" + variable.onHost->getName() +
            "' without a map, so the map in another fragment would transfer nothing" +
            adviceOnMixing);
  notes.emplace_back(variable.onHost, copiedKey);
}

void DeviceVariables::commit() {
  for (const auto &[handle, key] : notes)
    if (auto *variable = llvm::dyn_cast_or_null<GlobalVariable>(handle))
      variable->setMetadata(key, llvm::MDNode::get(variable->getContext(), {}));
}

void DeviceVariables::addCopy(const Variable &variable) {
  GlobalVariable &copy = *variable.onDevice;
  const uint64_t size = copy.getDataLayout().getTypeAllocSize(copy.getValueType());
  if (size == 0) // libomptarget treats an entry of size 0 as a kernel
    return;
  // The runtime accesses the copy by name, so the optimizer must neither drop nor fold it.
  if (copy.isDiscardableIfUnused())
    copy.setLinkage(GlobalValue::WeakAnyLinkage);
  copy.setConstant(false); // `always` and updates write even to a constant
  copy.setName(variable.name);
  copy.setVisibility(GlobalValue::ProtectedVisibility);
  copy.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  list.push_back({variable.onHost, copy.getName().str(), size, /*isReference=*/false});
}

/// Every file that knows the variable defines the pointers, and the linkers keep one of each.
llvm::Constant *DeviceVariables::addReference(ModuleLowering &host, ModuleLowering &device,
                                              const Variable &variable) {
  const std::string name = variable.name + "_decl_tgt_ref_ptr";
  llvm::PointerType *pointer = variable.onDevice->getType();
  const Location location = variable.op.location();
  GlobalVariable *onDevice = device.createVariable(llvm::ConstantPointerNull::get(pointer), name,
                                                   GlobalValue::WeakAnyLinkage);
  onDevice->setVisibility(GlobalValue::ProtectedVisibility);
  if (!loadThrough(onDevice, variable.onDevice))
    device.diagnostics.error(location, "a device finds '@" + variable.onDevice->getName() +
                                           "' only once it is mapped, so its address cannot be in "
                                           "the initializer of a variable there");
  undefine(*variable.onDevice);

  GlobalVariable *onHost = host.output.getNamedGlobal(name);
  if (!onHost) {
    onHost = host.createVariable(variable.onHost, name, GlobalValue::WeakAnyLinkage);
    list.push_back({onHost, name, sizeof(uint64_t), /*isReference=*/true});
  }
  return onHost;
}

} // namespace davit
