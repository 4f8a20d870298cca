#include "lower/openmp/StoreStamps.h"

#include "ir/Queries.h"
#include "lower/core/InstructionEffects.h"
#include "lower/scalar/Aliasing.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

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

class Stamper {
public:
  explicit Stamper(ModuleLowering &lowering) : module(lowering) {}

  /// Runs in rounds, since the new versions of callees contain marker calls of their own.
  bool run(llvm::Function &marker) {
    while (!marker.use_empty()) {
      const auto marks = llvm::to_vector_of<llvm::Value *>(marker.users());
      llvm::MapVector<CallInst *, Passed> calls;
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

  void follow(const Watch &variable, llvm::MapVector<CallInst *, Passed> &calls) {
    for (llvm::SmallVector<llvm::Value *> addresses{variable.address}; !addresses.empty();) {
      for (llvm::Use &use : addresses.pop_back_val()->uses()) {
        auto *user = llvm::cast<llvm::Instruction>(use.getUser());
        auto *call = dyn_cast<CallInst>(user);
        if (isa<llvm::GetElementPtrInst, llvm::FreezeInst, llvm::AddrSpaceCastInst>(user))
          addresses.push_back(user);
        else if (useBy(use).hasAny(AddressUse::Written))
          stamp(*user, variable);
        else if (isOnlyRead(use, variable) || (call && call->getCalledOperand() == variable.marker))
          continue;
        else if (call && call->isArgOperand(&use))
          calls[call].emplace(use.getOperandNo(), variable);
        else
          seesAll = false;
      }
    }
  }

  void redirect(CallInst &call, const Passed &passed) {
    llvm::Function *callee = call.getCalledFunction();
    llvm::Function *version = callee ? versionOf(*callee, passed) : nullptr;
    if (!version) {
      seesAll = false;
      return;
    }
    llvm::SmallVector<llvm::Value *> arguments(call.args());
    for (const Watch &variable : llvm::make_second_range(passed))
      arguments.append({variable.stamp, variable.clock});
    CallInst *replacement = llvm::IRBuilder<>(&call).CreateCall(version, arguments);
    replacement->setCallingConv(call.getCallingConv());
    replacement->setAttributes(withoutMemoryEffects(call.getAttributes()));
    call.replaceAllUsesWith(replacement);
    call.eraseFromParent();
  }

  llvm::AttributeList withoutMemoryEffects(llvm::AttributeList attributes) const {
    return attributes.removeFnAttribute(module.context, llvm::Attribute::Memory);
  }

  /// The callee with more parameters: a stamp and a clock for each variable. Null if the IR has
  /// no definition that will do.
  llvm::Function *versionOf(llvm::Function &callee, const Passed &passed) {
    std::vector<std::pair<unsigned, bool>> watched;
    for (const auto &[index, variable] : passed)
      watched.emplace_back(index, variable.isDeep);
    llvm::Function *&version = versions[{&callee, watched}];
    const auto source = module.ir.lookup(callee.getName()).as<FuncOp>();
    if (version || !source || module.symbols.lookup(source.name()) != &callee ||
        callee.isVarArg() || !canLowerAgain(source))
      return version;

    llvm::SmallVector<llvm::Type *> types(callee.getFunctionType()->params());
    types.append(2 * passed.size(), llvm::PointerType::get(module.context, 0));
    version = llvm::Function::Create(llvm::FunctionType::get(callee.getReturnType(), types, false),
                                     llvm::GlobalValue::InternalLinkage,
                                     callee.getName() + "_stamped", module.output);
    version->setCallingConv(callee.getCallingConv());
    version->setAttributes(withoutMemoryEffects(callee.getAttributes()));
    module.changes.adopt(version, source.location());
    module.lines.describe(version, source.location());
    FunctionLowering body(module, version, source);
    auto arguments = body.parameters();
    llvm::Argument *note = version->getArg(callee.arg_size());
    for (const auto &[index, variable] : passed) {
      arguments[index] =
          Watch{variable.marker, arguments[index], &note[0], &note[1], variable.isDeep}.mark(body);
      note += 2;
    }
    body.lowerRegion(source.body(), arguments);
    body.finish();
    weakenNoAlias(body, source);
    return version;
  }

  ModuleLowering &module;
  std::map<std::pair<llvm::Function *, std::vector<std::pair<unsigned, bool>>>, llvm::Function *>
      versions;
  bool seesAll = true;
};

} // namespace

llvm::Value *Watch::mark(FunctionLowering &fn) const {
  return fn.b.CreateCall(marker, {address, stamp, clock, fn.b.getInt1(isDeep)});
}

llvm::Value *Watch::unmark(FunctionLowering &fn) const {
  return Watch{marker, address, nullPointer(fn.b), nullPointer(fn.b), isDeep}.mark(fn);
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
  fn.module.changes.adopt(marker, construct.location());
  return marker;
}

bool stampStores(ModuleLowering &module, llvm::Function &marker) {
  const bool seesAll = Stamper(module).run(marker);
  marker.eraseFromParent();
  return seesAll;
}

} // namespace davit
