#include "lower/openmp/StoreStamps.h"

#include "ir/Queries.h"
#include "lower/core/InstructionEffects.h"
#include "lower/scalar/Aliasing.h"
#include "lower/scalar/HostFunctions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

namespace davit {
namespace {

using llvm::CallInst;
using llvm::dyn_cast;
using llvm::isa;

constexpr llvm::StringLiteral markerName = "davit.watch";

/// The arguments of a marker call. That of `unmark` has a null stamp.
enum MarkerArgument : uint8_t { Address, Stamp, Clock, IsDeep };

/// The variable that each of a call's arguments points into, by the argument's number.
using Passed = std::map<unsigned, Watch>;

/// Whether nothing can be written through this use, or through what it loads.
bool isOnlyRead(const llvm::Use &use, const Watch &variable) {
  const llvm::User *user = use.getUser();
  if (useBy(use).empty())
    return true;
  if (useBy(use).hasAny(AddressUse::Read))
    return !variable.isDeep || user->getType()->isIntOrIntVectorTy() ||
           user->getType()->isFPOrFPVectorTy();
  const auto *call = dyn_cast<llvm::CallBase>(user);
  return call && !variable.isDeep && call->isArgOperand(&use) &&
         call->onlyReadsMemory(use.getOperandNo()) && call->doesNotCapture(use.getOperandNo());
}

/// An i1 that says whether the write took place; null if it always does.
llvm::Value *outcomeOf(llvm::IRBuilderBase &b, llvm::Instruction &write) {
  if (isa<llvm::AtomicCmpXchgInst>(write))
    return b.CreateExtractValue(&write, 1);
  if (const auto *bulk = dyn_cast<llvm::MemIntrinsic>(&write))
    return b.CreateIsNotNull(bulk->getLength());
  return isa<CallInst>(write) && !write.getType()->isVoidTy() ? b.CreateIsNotNull(&write) : nullptr;
}

void stamp(llvm::Instruction &write, const Watch &variable) {
  llvm::IRBuilder<> b(write.getNextNode());
  llvm::Value *now = b.CreateLoad(b.getInt64Ty(), variable.clock);
  const bool isAtomic =
      write.isAtomic() || (isa<CallInst>(write) && !isa<llvm::MemIntrinsic>(write));
  if (llvm::Value *happened = outcomeOf(b, write)) {
    llvm::Value *none = b.getInt64(0);
    now = b.CreateSelect(happened, now,
                         isAtomic ? none : b.CreateLoad(b.getInt64Ty(), variable.stamp));
  }
  if (isAtomic) // several threads or tasks may be here together, and the latest iteration wins
    b.CreateAtomicRMW(llvm::AtomicRMWInst::UMax, variable.stamp, now, {}, relaxedOrder);
  else
    b.CreateStore(now, variable.stamp);
}

/// A second version of the function would duplicate its kernels, or with `lastprivate` ask for
/// further versions without end. A `musttail` call forbids the extra parameters.
bool canLowerAgain(FuncOp function) {
  return isFinalDefinition(function) && !anyOpIn(function, [](Op op) {
           return op.is<TargetOp>() || LastprivateClause(op) ||
                  TailClause(op).tail() == TailKind::Must;
         });
}

/// The same for a function of the host, which is copied.
bool canCopy(const llvm::Function &function, const llvm::Module &into) {
  const auto isTied = [](const llvm::BasicBlock &block) {
    return block.hasAddressTaken() || block.getTerminatingMustTailCall();
  };
  return function.getParent() == &into && isFinished(function) && !function.isInterposable() &&
         llvm::none_of(function, isTied);
}

/// The slot in which this use stores a pointer, if only whole loads and stores reach that slot.
llvm::AllocaInst *slotStoredTo(const llvm::Use &use) {
  auto *store = dyn_cast<llvm::StoreInst>(use.getUser());
  auto *slot = store ? dyn_cast<llvm::AllocaInst>(store->getPointerOperand()) : nullptr;
  return slot && slot->getAllocatedType() == use->getType() && llvm::isAllocaPromotable(slot)
             ? slot
             : nullptr;
}

/// Where a variable's address goes within one function.
struct Trail {
  explicit Trail(const Watch &followed) : variable(followed) {}

  /// Returns false if one of the slots that it has gone through also holds other addresses.
  bool walk(bool throughSlots) {
    llvm::SmallPtrSet<llvm::AllocaInst *, 4> slots;
    llvm::SmallPtrSet<const llvm::User *, 4> spills;
    for (llvm::SmallVector<llvm::Value *> addresses{variable.address}; !addresses.empty();) {
      for (llvm::Use &use : addresses.pop_back_val()->uses()) {
        llvm::User *user = use.getUser();
        if (isa<llvm::GetElementPtrInst, llvm::FreezeInst, llvm::AddrSpaceCastInst>(user)) {
          addresses.push_back(user);
        } else if (useBy(use).hasAny(AddressUse::Written)) {
          writes.push_back(llvm::cast<llvm::Instruction>(user));
        } else if (llvm::AllocaInst *slot = throughSlots ? slotStoredTo(use) : nullptr) {
          spills.insert(user);
          if (slots.insert(slot).second)
            llvm::copy_if(slot->users(), std::back_inserter(addresses),
                          llvm::IsaPred<llvm::LoadInst>);
        } else {
          visitOther(use);
        }
      }
    }
    return llvm::all_of(slots, [&](llvm::AllocaInst *slot) {
      return llvm::all_of(slot->users(), [&](const llvm::User *user) {
        return !isa<llvm::StoreInst>(user) || spills.contains(user);
      });
    });
  }

  void visitOther(llvm::Use &use) {
    const auto *call = dyn_cast<llvm::CallBase>(use.getUser());
    if (isOnlyRead(use, variable) || (call && call->getCalledOperand() == variable.marker))
      return;
    if (call && call->isArgOperand(&use) && call->isByValArgument(use.getOperandNo()))
      escapes |= variable.isDeep;
    else if (call && call->isArgOperand(&use))
      arguments.push_back(&use);
    else
      escapes = true;
  }

  Watch variable;
  llvm::SmallVector<llvm::Instruction *> writes;
  llvm::SmallVector<const llvm::Use *> arguments;
  bool escapes = false;
};

class Stamper {
public:
  Stamper(ModuleLowering &lowering, bool copies) : module(lowering), copiesHostCode(copies) {}

  /// Runs in rounds, since the new versions of callees contain marker calls of their own.
  bool run(llvm::Function &marker) {
    while (!marker.use_empty()) {
      const auto marks = llvm::to_vector_of<llvm::Value *>(marker.users());
      llvm::MapVector<llvm::CallBase *, Passed> calls;
      for (llvm::Value *mark : marks)
        if (const std::optional<Watch> variable = Watch::of(mark))
          follow(*variable, calls);
      for (const auto &[call, passed] : calls)
        redirect(*call, passed);
      for (llvm::Value *mark : marks)
        erase(*llvm::cast<CallInst>(mark));
    }
    return seesAll;
  }

private:
  void erase(CallInst &mark) {
    llvm::Value *address = mark.getArgOperand(Address);
    seesAll &= !isa<llvm::Constant>(address); // any code may write to a global by its name
    mark.replaceAllUsesWith(address);
    mark.eraseFromParent();
  }

  void follow(const Watch &variable, llvm::MapVector<llvm::CallBase *, Passed> &calls) {
    Trail trail(variable);
    if (!trail.walk(/*throughSlots=*/true)) {
      trail = Trail(variable);
      trail.walk(/*throughSlots=*/false);
    }
    seesAll &= !trail.escapes;
    for (llvm::Instruction *write : trail.writes)
      stamp(*write, variable);
    for (const llvm::Use *argument : trail.arguments)
      calls[llvm::cast<llvm::CallBase>(argument->getUser())].emplace(argument->getOperandNo(),
                                                                     variable);
  }

  void redirect(llvm::CallBase &call, const Passed &passed) {
    llvm::Function *callee = call.getCalledFunction();
    llvm::Function *version = callee ? versionOf(*callee, passed) : nullptr;
    if (!version || call.hasOperandBundles()) {
      seesAll = false;
      return;
    }
    llvm::SmallVector<llvm::Value *> arguments(call.args());
    for (const Watch &variable : llvm::make_second_range(passed))
      arguments.append({variable.stamp, variable.clock});
    llvm::IRBuilder<> b(&call);
    llvm::CallBase *replacement = nullptr;
    if (const auto *invoke = dyn_cast<llvm::InvokeInst>(&call))
      replacement =
          b.CreateInvoke(version, invoke->getNormalDest(), invoke->getUnwindDest(), arguments);
    else
      replacement = b.CreateCall(version, arguments);
    replacement->setCallingConv(call.getCallingConv());
    replacement->setAttributes(withoutMemoryEffects(call.getAttributes()));
    call.replaceAllUsesWith(replacement);
    call.eraseFromParent();
  }

  llvm::AttributeList withoutMemoryEffects(llvm::AttributeList attributes) const {
    return attributes.removeFnAttribute(module.context, llvm::Attribute::Memory);
  }

  /// The callee with more parameters: a stamp and a clock for each variable. Null if neither the IR
  /// nor the host has a definition that will do.
  llvm::Function *versionOf(llvm::Function &callee, const Passed &passed) {
    std::vector<std::pair<unsigned, bool>> watched;
    for (const auto &[index, variable] : passed)
      watched.emplace_back(index, variable.isDeep);
    llvm::Function *&version = versions[{&callee, watched}];
    const auto source = module.ir.lookup(callee.getName()).as<FuncOp>();
    const bool isOurs = hasBody(source) && module.symbols.lookup(source.name()) == &callee;
    if (version || callee.isVarArg() ||
        !(isOurs ? canLowerAgain(source) : copiesHostCode && canCopy(callee, module.output)))
      return version;

    llvm::SmallVector<llvm::Type *> types(callee.getFunctionType()->params());
    types.append(2 * passed.size(), llvm::PointerType::get(module.context, 0));
    version = llvm::Function::Create(llvm::FunctionType::get(callee.getReturnType(), types, false),
                                     llvm::GlobalValue::InternalLinkage,
                                     callee.getName() + "_stamped", module.output);
    module.changes.adopt(version, isOurs ? source.location() : Location());
    if (isOurs)
      lowerAgain(source, callee, *version, passed);
    else
      copy(callee, *version, passed);
    return version;
  }

  /// The version's first `count` parameters, with those that are watched marked.
  static llvm::SmallVector<llvm::Value *> markParameters(llvm::IRBuilderBase &b,
                                                         llvm::Function &version, size_t count,
                                                         const Passed &passed) {
    auto arguments = llvm::to_vector_of<llvm::Value *>(llvm::make_pointer_range(version.args()));
    arguments.truncate(count);
    llvm::Argument *note = version.getArg(count);
    for (const auto &[index, variable] : passed) {
      arguments[index] =
          Watch{variable.marker, arguments[index], &note[0], &note[1], variable.isDeep}.mark(b);
      note += 2;
    }
    return arguments;
  }

  void lowerAgain(FuncOp source, llvm::Function &callee, llvm::Function &version,
                  const Passed &passed) {
    version.setCallingConv(callee.getCallingConv());
    version.setAttributes(withoutMemoryEffects(callee.getAttributes()));
    module.lines.describe(&version, source.location());
    FunctionLowering body(module, &version, source);
    body.lowerRegion(source.body(), markParameters(body.b, version, callee.arg_size(), passed));
    body.finish();
    weakenNoAlias(body, source);
  }

  void copy(llvm::Function &callee, llvm::Function &version, const Passed &passed) const {
    llvm::ValueToValueMapTy mapped;
    for (auto [from, to] : llvm::zip_first(callee.args(), version.args()))
      mapped[&from] = &to;
    llvm::SmallVector<llvm::ReturnInst *> returns;
    llvm::CloneFunctionInto(&version, &callee, mapped,
                            llvm::CloneFunctionChangeType::LocalChangesOnly, returns);
    version.setVisibility(llvm::GlobalValue::DefaultVisibility);
    version.setLinkage(llvm::GlobalValue::InternalLinkage);
    version.setAttributes(withoutMemoryEffects(version.getAttributes()));
    llvm::IRBuilder<> b(&*version.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    const auto marked = markParameters(b, version, callee.arg_size(), passed);
    for (const unsigned index : llvm::make_first_range(passed))
      version.getArg(index)->replaceUsesWithIf(
          marked[index], [&](const llvm::Use &use) { return use.getUser() != marked[index]; });
  }

  ModuleLowering &module;
  bool copiesHostCode;
  std::map<std::pair<llvm::Function *, std::vector<std::pair<unsigned, bool>>>, llvm::Function *>
      versions;
  bool seesAll = true;
};

} // namespace

llvm::Value *Watch::mark(llvm::IRBuilderBase &b) const {
  return b.CreateCall(marker, {address, stamp, clock, b.getInt1(isDeep)});
}

llvm::Value *Watch::unmark(FunctionLowering &fn) const {
  return Watch{marker, address, nullPointer(fn.b), nullPointer(fn.b), isDeep}.mark(fn.b);
}

std::optional<Watch> Watch::of(llvm::Value *address) {
  auto *call = dyn_cast<CallInst>(llvm::getUnderlyingObject(address));
  llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->hasFnAttribute(markerName) || address->getType() != call->getType() ||
      isa<llvm::ConstantPointerNull>(call->getArgOperand(Stamp)))
    return std::nullopt;
  return Watch{callee, address, call->getArgOperand(Stamp), call->getArgOperand(Clock),
               llvm::cast<llvm::ConstantInt>(call->getArgOperand(IsDeep))->isOne()};
}

llvm::Value *forReading(FunctionLowering &fn, llvm::Value *value) {
  const std::optional<Watch> watch = Watch::of(value);
  return watch && !watch->isDeep ? watch->unmark(fn) : value;
}

llvm::Function *createWatchMarker(FunctionLowering &fn, Op construct) {
  llvm::Type *pointer = fn.b.getPtrTy();
  auto *marker = llvm::Function::Create(
      llvm::FunctionType::get(pointer, {pointer, pointer, pointer, fn.b.getInt1Ty()}, false),
      llvm::GlobalValue::ExternalLinkage, markerName, fn.module.output);
  marker->addFnAttr(markerName);
  marker->setDoesNotThrow();
  fn.module.changes.adopt(marker, construct.location());
  return marker;
}

bool stampStores(ModuleLowering &module, llvm::Function &marker, bool copiesHostCode) {
  const bool seesAll = Stamper(module, copiesHostCode).run(marker);
  marker.eraseFromParent();
  return seesAll;
}

} // namespace davit
