#include "lower/core/Symbols.h"

#include "analysis/Constructs.h"
#include "ir/Queries.h"
#include "lower/core/FunctionLowering.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

using Global = llvm::GlobalValue;

// In the order of the IR's enums.
constexpr Global::LinkageTypes linkages[] = {
    Global::ExternalLinkage,    Global::InternalLinkage,
    Global::PrivateLinkage,     Global::AvailableExternallyLinkage,
    Global::LinkOnceAnyLinkage, Global::LinkOnceODRLinkage,
    Global::WeakAnyLinkage,     Global::WeakODRLinkage,
    Global::CommonLinkage,      Global::AppendingLinkage,
    Global::ExternalWeakLinkage};
constexpr Global::VisibilityTypes visibilities[] = {
    Global::DefaultVisibility, Global::HiddenVisibility, Global::ProtectedVisibility};
constexpr Global::UnnamedAddr unnamedAddresses[] = {
    Global::UnnamedAddr::None, Global::UnnamedAddr::Local, Global::UnnamedAddr::Global};
constexpr llvm::Comdat::SelectionKind comdatKinds[] = {
    llvm::Comdat::Any,     llvm::Comdat::Any,           llvm::Comdat::ExactMatch,
    llvm::Comdat::Largest, llvm::Comdat::NoDeduplicate, llvm::Comdat::SameSize};

Global::LinkageTypes linkageOf(Op op) {
  const Global::LinkageTypes linkage = linkages[unsigned(LinkageClause(op).linkage())];
  return isDefinition(op) || linkage == Global::ExternalWeakLinkage ? linkage
                                                                    : Global::ExternalLinkage;
}

llvm::GlobalObject *createFunction(ModuleLowering &module, FuncOp op) {
  const auto *original = llvm::dyn_cast_or_null<llvm::Function>(module.originalOf(op.name()));
  llvm::FunctionType *type =
      original ? original->getFunctionType() : module.types.function(op.type());
  auto *function = llvm::Function::Create(type, linkageOf(op), op.name().str(), module.output);
  if (function->getIntrinsicID() != llvm::Intrinsic::not_intrinsic)
    return function; // it comes with its attributes
  function->setAttributes(original ? original->getAttributes()
                                   : lowerAttributes(module, op, type, op.resultAttributes(),
                                                     op.parameterAttributes()));
  function->setCallingConv(original ? original->getCallingConv() : op.callingConvention());
  return function;
}

llvm::GlobalObject *createVariable(ModuleLowering &module, GlobalOp op) {
  const auto mode = op.threadLocal() ? Global::GeneralDynamicTLSModel : Global::NotThreadLocal;
  return new llvm::GlobalVariable(module.output, module.types.get(op.type()), op.constant(),
                                  linkageOf(op), nullptr, op.name().str(), nullptr, mode,
                                  unsigned(op.addressSpace()));
}

/// Of the names that LLVM keeps for itself, the IR may only declare intrinsics.
bool misusesReservedName(llvm::GlobalObject &object, Op op) {
  if (!op.symbol().str().starts_with("llvm."))
    return false;
  auto *function = llvm::dyn_cast<llvm::Function>(&object);
  llvm::SmallVector<llvm::Type *> overloads;
  return !function || isDefinition(op) ||
         !llvm::Intrinsic::getIntrinsicSignature(function, overloads) ||
         llvm::Intrinsic::getName(function->getIntrinsicID(), overloads, function->getParent(),
                                  function->getFunctionType()) != function->getName();
}

void applyLinkerClauses(ModuleLowering &module, llvm::GlobalObject &object, Op op) {
  if (!object.hasLocalLinkage())
    object.setVisibility(visibilities[unsigned(VisibilityClause(op).visibility())]);
  if (DsoLocalClause(op))
    object.setDSOLocal(true);
  object.setUnnamedAddr(unnamedAddresses[unsigned(UnnamedAddrClause(op).unnamedAddr())]);
  if (const SectionClause clause{op})
    object.setSection(clause.section().str());
  if (const AlignClause clause{op}) {
    if (auto *function = llvm::dyn_cast<llvm::Function>(&object))
      function->setAlignment(llvm::Align(clause.align()));
    else
      llvm::cast<llvm::GlobalVariable>(object).setAlignment(llvm::Align(clause.align()));
  }
  if (const ComdatClause clause{op}; clause && !object.hasCommonLinkage() &&
                                     !object.hasAvailableExternallyLinkage() && isDefinition(op)) {
    // LLVM's code generator ends the process on any other kind.
    if (module.output.getTargetTriple().isOSBinFormatELF() && clause.comdat() != ComdatKind::Any &&
        clause.comdat() != ComdatKind::NoDeduplicate)
      return module.diagnostics.error(op.location(),
                                      "ELF has only the comdats 'any' and 'no_deduplicate'");
    llvm::Comdat *comdat = object.getParent()->getOrInsertComdat(
        clause.comdatKey() ? clause.comdatKey().str() : op.symbol().str());
    comdat->setSelectionKind(comdatKinds[unsigned(clause.comdat())]);
    object.setComdat(comdat);
  }
}

/// Emits the body of a global into a scratch function, and folds what it yields.
llvm::Constant *foldInitializer(ModuleLowering &module, GlobalOp op) {
  llvm::Type *type = module.types.get(op.type());
  auto *scratch = llvm::Function::Create(llvm::FunctionType::get(type, false),
                                         Global::PrivateLinkage, "", module.output);
  FunctionLowering fn(module, scratch, op);
  llvm::ReturnInst *result =
      fn.b.CreateRet(fn.lowerRegion(op.body(), {}, llvm::PoisonValue::get(type)));
  for (llvm::Instruction &instruction : llvm::instructions(scratch))
    if (llvm::Constant *folded =
            llvm::ConstantFoldInstruction(&instruction, module.output.getDataLayout());
        folded && !isOvergrownConstant(folded))
      instruction.replaceAllUsesWith(folded);
  auto *value = llvm::dyn_cast<llvm::Constant>(result->getReturnValue());
  scratch->eraseFromParent();
  if (!value)
    fn.error(op, "the initializer of '@" + op.name().str() + "' does not fold to a constant");
  return value ? value : llvm::PoisonValue::get(type);
}

void define(ModuleLowering &module, FuncOp op, llvm::Function *function) {
  module.lines.describe(function, op.location());
  FunctionLowering fn(module, function, op);
  fn.lowerRegion(op.body(), fn.parameters());
  fn.finish();
  module.handlers.finishFunction(fn, op);
}

void define(ModuleLowering &module, GlobalOp op, llvm::GlobalVariable *global) {
  llvm::Constant *value =
      op.value() ? module.types.constant(op.value()) : foldInitializer(module, op);
  // As in C, a tentative definition that has a value is a weak one.
  if (global->hasCommonLinkage() && (!value->isNullValue() || global->isConstant()))
    global->setLinkage(Global::WeakAnyLinkage);
  global->setInitializer(value);
}

/// Whether the op's definition takes the place of what the LLVM module has, as a linker would say.
bool supersedes(Op op, const Global &existing) {
  return isDefinition(op) && llvm::isa<llvm::Function, llvm::GlobalVariable>(existing) &&
         (existing.isDeclaration() ||
          (linkageOf(op) == Global::ExternalLinkage &&
           (existing.isWeakForLinker() || existing.hasAvailableExternallyLinkage())));
}

/// What keeps the op from meaning the LLVM module's symbol of its name; empty if nothing does.
std::string findClash(ModuleLowering &module, Op op, const Global &existing) {
  llvm::Type *type = existing.getValueType();
  if (op.is<FuncOp>() != type->isFunctionTy())
    return type->isFunctionTy() ? "is a function" : "is a variable";
  if (linkageOf(op) == Global::ExternalLinkage && isDefinition(op) && !supersedes(op, existing))
    return "is already defined";
  if (const auto global = op.as<GlobalOp>()) {
    if (global.addressSpace() != existing.getAddressSpace())
      return "is declared in another address space";
    if (global.threadLocal() != existing.isThreadLocal())
      return existing.isThreadLocal() ? "is thread-local" : "is not thread-local";
    return ""; // as in C, a declaration may leave a variable's type incomplete
  }
  if (haveSameStructure(module.types.get(op.as<FuncOp>().type()), type))
    return "";
  std::string text;
  llvm::raw_string_ostream(text) << "has the type '" << *type << "'";
  return text;
}

void moveDefinition(llvm::Function &from, llvm::Function &to) {
  to.deleteBody();
  to.copyAttributesFrom(&from);
  to.copyMetadata(&from, 0);
  to.splice(to.end(), &from);
  for (auto [old, parameter] : llvm::zip_equal(from.args(), to.args()))
    old.replaceAllUsesWith(&parameter);
}

void moveDefinition(llvm::GlobalVariable &from, llvm::GlobalVariable &to) {
  to.copyAttributesFrom(&from);
  to.setConstant(from.isConstant());
  to.replaceInitializer(from.getInitializer());
}

} // namespace

void SymbolTable::checkClashes() {
  for (const Op op : module.ir.ops()) {
    if (!isAnyOf<FuncOp, GlobalOp>(op) || Global::isLocalLinkage(linkageOf(op)) ||
        module.originalOf(op.symbol()))
      continue;
    const Global *existing = module.output.getNamedValue(op.symbol().str());
    if (const std::string clash = existing ? findClash(module, op, *existing) : ""; !clash.empty())
      module.diagnostics.error(op.location(),
                               "'@" + op.symbol().str() + "' " + clash + " in the LLVM module");
  }
}

llvm::GlobalValue *SymbolTable::get(Symbol name) {
  if (llvm::GlobalValue *known = symbols.lookup(name.word()))
    return known;
  llvm::GlobalValue *declared = declare(module.ir.lookup(name));
  return symbols[name.word()] = declared;
}

llvm::GlobalValue *SymbolTable::declare(Op op) {
  assert((op.is<FuncOp>() || op.is<GlobalOp>()) && "only functions and globals have addresses");
  if (Global *original = module.originalOf(op.symbol()); original && !module.isDevice())
    return original;
  module.handlers.reserveName(module, op);
  Global *existing = Global::isLocalLinkage(linkageOf(op))
                         ? nullptr
                         : module.output.getNamedValue(op.symbol().str());
  // On a device the name means the host's symbol, not something that a callback has made there.
  if (existing && module.isDevice() && existing->hasLocalLinkage())
    std::exchange(existing, nullptr)->setName(op.symbol().str() + ".local");
  if (existing && !supersedes(op, *existing))
    return existing;

  llvm::GlobalObject *object = op.is<FuncOp>() ? createFunction(module, op.as<FuncOp>())
                                               : createVariable(module, op.as<GlobalOp>());
  if (misusesReservedName(*object, op)) {
    module.diagnostics.error(
        op.location(),
        "a name that starts with 'llvm.' must declare an intrinsic, with its exact type");
    object->setName(""); // or the lowering's own calls of the intrinsic would find it
  }
  applyLinkerClauses(module, *object, op);
  module.changes.adopt(object, op.location());
  if (existing)
    superseded.emplace_back(llvm::cast<llvm::GlobalObject>(existing), op.symbol());
  if (isDefinition(op))
    requested.push_back(op);
  return object;
}

// The host may hold pointers to its own symbols, so the definition moves into the host's object.
// Only a function whose type differs must be replaced instead.
void SymbolTable::fillSuperseded() {
  for (auto [existing, name] : superseded) {
    auto *definition = llvm::cast<llvm::GlobalObject>(lookup(name));
    llvm::GlobalObject *kept = existing, *dropped = definition;
    if (llvm::isa<llvm::GlobalVariable>(existing) && llvm::isa<llvm::GlobalVariable>(definition)) {
      moveDefinition(*llvm::cast<llvm::GlobalVariable>(definition),
                     *llvm::cast<llvm::GlobalVariable>(existing));
    } else if (existing->getValueType() == definition->getValueType()) {
      moveDefinition(*llvm::cast<llvm::Function>(definition),
                     *llvm::cast<llvm::Function>(existing));
    } else {
      std::swap(kept, dropped);
      kept->takeName(dropped);
    }
    kept->setLinkage(definition->getLinkage());
    kept->setComdat(definition->getComdat());
    dropped->replaceAllUsesWith(kept);
    dropped->eraseFromParent();
    symbols[name.word()] = kept;
  }
}

void SymbolTable::requestHostDefinitions(Op except) {
  for (const Op op : module.ir.ops())
    if (isDefinition(op) && op != except &&
        DeclareTargetClause(op).deviceType() != DeviceType::Nohost)
      get(op.symbol());
}

llvm::GlobalValue *SymbolTable::emitNext() {
  if (requested.empty())
    return nullptr;
  const Op op = requested.front();
  requested.pop_front();
  Global *global = lookup(op.symbol());
  if (const auto function = op.as<FuncOp>()) {
    define(module, function, llvm::cast<llvm::Function>(global));
    if (function.constructor() || function.destructor())
      constructors.push_back(function);
  } else {
    define(module, op.as<GlobalOp>(), llvm::cast<llvm::GlobalVariable>(global));
  }
  module.analysis.forgetCaptures(op);
  return global;
}

void SymbolTable::emitRequested() {
  while (!requested.empty())
    emitNext();
}

void SymbolTable::commit() {
  assert(requested.empty() && "every requested definition has been emitted");
  fillSuperseded();
  for (const FuncOp op : constructors) {
    auto *function = llvm::cast<llvm::Function>(lookup(op.name()));
    if (op.constructor())
      llvm::appendToGlobalCtors(module.output, function, int(op.constructorPriority()));
    if (op.destructor())
      llvm::appendToGlobalDtors(module.output, function, int(op.destructorPriority()));
  }
}

} // namespace davit
