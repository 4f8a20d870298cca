#include "lower/ModuleLowering.h"

#include "ir/Queries.h"
#include "lower/mpi/Library.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Frontend/OpenMP/OMPIRBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

/// A region may be emitted several times, and its faults found each time.
Diagnostics withoutRepeats(const Diagnostics &all) {
  Diagnostics kept;
  llvm::StringSet<> seen;
  bool isNew = true;
  for (const Diagnostic &diagnostic : all) {
    if (diagnostic.severity != Severity::Note)
      isNew = seen.insert(diagnostic.str()).second;
    if (isNew)
      kept.add(diagnostic);
  }
  return kept;
}

bool isValidWithoutDebugInfo(llvm::Function &function) {
  llvm::Function *copy = llvm::Function::Create(
      function.getFunctionType(), llvm::GlobalValue::InternalLinkage, "", function.getParent());
  llvm::ValueToValueMapTy mapped;
  for (auto [from, to] : llvm::zip_equal(function.args(), copy->args()))
    mapped[&from] = &to;
  llvm::CloneFunctionAttributesInto(copy, &function, mapped, /*ModuleLevelChanges=*/false);
  llvm::SmallVector<llvm::ReturnInst *> returns;
  llvm::CloneFunctionBodyInto(*copy, function, mapped,
                              llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals,
                              returns);
  llvm::stripDebugInfo(*copy);
  const bool isValid = !llvm::verifyFunction(*copy);
  copy->eraseFromParent();
  return isValid;
}

} // namespace

ModuleLowering::ModuleLowering(const Module &source, llvm::Module &destination,
                               const LowerOptions &given, Platform &runsOn, Diagnostics &found)
    : ir(source), output(destination), context(destination.getContext()), options(given),
      platform(runsOn), diagnostics(found), start(destination) {
  for (const Op op : ir.ops())
    if (op.is<RequiresOp>() && MemoryOrderClause(op))
      defaultMemoryOrder = MemoryOrderClause(op).memoryOrder();
}

ModuleLowering::~ModuleLowering() = default;

const mpi::Library &ModuleLowering::mpi() {
  if (!mpiLibrary)
    mpiLibrary = std::make_unique<mpi::Library>(*this);
  return *mpiLibrary;
}

void ModuleLowering::becomeDeviceOf(const ModuleLowering &host) {
  isDevice = true;
  types = host.types;
  hostsCompileUnit = host.compileUnit;
}

void ModuleLowering::requestHostDefinitions(Op except) {
  for (const Op op : ir.ops()) {
    const bool defines = hasBody(op) || op.as<GlobalOp>().value();
    if ((op.is<FuncOp>() || op.is<GlobalOp>()) && defines && op != except &&
        DeclareTargetClause(op).deviceType() != DeviceType::Nohost)
      symbol(op.symbol());
  }
}

llvm::GlobalValue *ModuleLowering::emitNext() {
  const Op op = requested.front();
  llvm::GlobalValue *global = symbol(op.symbol());
  if (auto function = op.as<FuncOp>())
    define(function, llvm::cast<llvm::Function>(global));
  else
    define(op.as<GlobalOp>(), llvm::cast<llvm::GlobalVariable>(global));
  regionFacts.erase(op);
  requested.pop_front();
  return global;
}

void ModuleLowering::emitRequested() {
  while (!requested.empty())
    emitNext();
}

bool ModuleLowering::finish() {
  // Functions are verified while they are still in the cache. Those that fail are tried again.
  llvm::DenseSet<const llvm::Value *> valid;
  const auto verify = [&](llvm::Value *made) {
    const auto *function = llvm::dyn_cast_or_null<llvm::Function>(made);
    if (function && !function->empty() && !diagnostics.failed() && !llvm::verifyFunction(*function))
      valid.insert(function);
  };
  while (!requested.empty()) {
    const size_t before = created.size();
    verify(emitNext());
    for (const auto &[helper, origin] : llvm::drop_begin(created, before))
      verify(helper);
  }
  if (!diagnostics.failed())
    verifyCreated(valid);
  diagnostics = withoutRepeats(diagnostics);
  if (diagnostics.failed())
    rollBack();
  else
    commit();
  return !diagnostics.failed();
}

// Attributes, intrinsics and the host's callbacks can all make IR that only LLVM knows to be wrong.
void ModuleLowering::verifyCreated(const llvm::DenseSet<const llvm::Value *> &valid) {
  for (const auto &[handle, origin] : created) {
    auto *function = llvm::dyn_cast_or_null<llvm::Function>(handle);
    if (!function || valid.contains(function) || !llvm::verifyFunction(*function))
      continue;
    // The host's debug info need not be valid before the host has finished it.
    if (compileUnit && !ownsCompileUnit && isValidWithoutDebugInfo(*function))
      continue;
    std::string complaint;
    llvm::raw_string_ostream os(complaint);
    llvm::verifyFunction(*function, &os);
    diagnostics.error(origin, "LLVM rejects the code of '" + function->getName() +
                                  "': " + llvm::StringRef(complaint).split('\n').first);
  }
}

void ModuleLowering::commit() {
  fillSuperseded();
  addCompileUnit();
  for (const FuncOp op : constructors) {
    auto *function = llvm::cast<llvm::Function>(symbol(op.name()));
    if (op.constructor())
      llvm::appendToGlobalCtors(output, function, int(op.constructorPriority()));
    if (op.destructor())
      llvm::appendToGlobalDtors(output, function, int(op.destructorPriority()));
  }
}

void ModuleLowering::rollBack() {
  // Besides what was adopted, there is what LLVM's builders have added on the way.
  llvm::SmallSetVector<llvm::GlobalValue *, 16> added;
  for (const auto &[handle, origin] : created)
    if (handle)
      added.insert(llvm::cast<llvm::GlobalValue>(handle));
  for (llvm::GlobalValue *global : start.additions())
    if (!ofCallbacks.contains(global))
      added.insert(global);

  // What a callback has added may use a declaration, so only definitions go regardless.
  llvm::SmallVector<llvm::GlobalValue *> declarations;
  for (llvm::GlobalValue *global : added) {
    if (global->isDeclaration()) {
      declarations.push_back(global);
    } else {
      global->replaceAllUsesWith(llvm::PoisonValue::get(global->getType()));
      global->eraseFromParent();
    }
  }
  for (llvm::GlobalValue *global : declarations) {
    global->removeDeadConstantUsers();
    if (global->use_empty())
      global->eraseFromParent();
  }
}

void ModuleLowering::adopt(llvm::GlobalValue *global, Location origin) {
  created.emplace_back(global, origin);
}

llvm::GlobalVariable *ModuleLowering::createConstant(llvm::Constant *value,
                                                     const llvm::Twine &name) {
  auto *global = new llvm::GlobalVariable(output, value->getType(), /*isConstant=*/true,
                                          llvm::GlobalValue::PrivateLinkage, value, name);
  global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  adopt(global, {});
  return global;
}

llvm::GlobalVariable *ModuleLowering::commonGlobal(llvm::Type *valueType, const llvm::Twine &name) {
  const std::string text = name.str();
  if (llvm::GlobalVariable *existing = output.getNamedGlobal(text))
    return existing;
  auto *global = new llvm::GlobalVariable(output, valueType, /*isConstant=*/false,
                                          llvm::GlobalValue::CommonLinkage,
                                          llvm::Constant::getNullValue(valueType), text);
  global->setAlignment(llvm::Align(8)); // the runtime keeps pointers in its locks
  adopt(global, {});
  return global;
}

const RegionFacts &ModuleLowering::facts(Op op) {
  std::unique_ptr<RegionFacts> &known = regionFacts[op.topLevel()];
  if (!known)
    known = std::make_unique<RegionFacts>(op.topLevel());
  return *known;
}

llvm::OpenMPIRBuilder &ModuleLowering::openMPBuilder() {
  if (!builder) {
    builder = std::make_unique<llvm::OpenMPIRBuilder>(output);
    // Even for a device: as a target device the builder would emit calls for LLVM's GPU runtime.
    builder->Config.setIsTargetDevice(false);
    builder->Config.setIsGPU(output.getTargetTriple().isGPU());
    builder->initialize();
  }
  return *builder;
}

} // namespace davit
