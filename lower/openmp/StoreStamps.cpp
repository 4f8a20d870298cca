#include "lower/openmp/StoreStamps.h"

#include "ir/Queries.h"
#include "lower/openmp/Closure.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace davit {
namespace {

using llvm::CallInst;
using llvm::dyn_cast;
using llvm::isa;

/// The code of one function that is yet to be stamped.
struct Code {
  llvm::SmallVector<StampedVariable, 2> variables;
  llvm::Value *clock;
};

/// The variable that each of a call's arguments points into, by the argument's number.
using Passed = std::map<unsigned, StampedVariable>;

bool isWrittenThrough(const llvm::Use &use) {
  if (isa<llvm::StoreInst>(use.getUser()))
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  return isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::MemIntrinsic>(use.getUser()) &&
         use.getOperandNo() == 0;
}

bool isOnlyRead(const llvm::Use &use, const StampedVariable &variable) {
  const llvm::User *user = use.getUser();
  if (isa<llvm::ICmpInst, llvm::LifetimeIntrinsic>(user) || user->isDroppable())
    return true;
  if (isa<llvm::LoadInst>(user))
    return !variable.isDeep || user->getType()->isIntOrIntVectorTy() ||
           user->getType()->isFPOrFPVectorTy();
  const auto *call = dyn_cast<llvm::CallBase>(user);
  return call && !variable.isDeep && call->isArgOperand(&use) &&
         call->onlyReadsMemory(use.getOperandNo()) && call->doesNotCapture(use.getOperandNo());
}

void stamp(llvm::Instruction &write, llvm::Value *place, llvm::Value *clock) {
  llvm::IRBuilder<> b(write.getNextNode());
  llvm::Value *now = b.CreateLoad(b.getInt64Ty(), clock), *happened = b.getTrue();
  if (isa<llvm::AtomicCmpXchgInst>(write))
    happened = b.CreateExtractValue(&write, 1);
  else if (const auto *bulk = dyn_cast<llvm::MemIntrinsic>(&write))
    happened = b.CreateIsNotNull(bulk->getLength());
  if (happened != b.getTrue())
    now = b.CreateSelect(happened, now, b.CreateLoad(b.getInt64Ty(), place));
  b.CreateStore(now, place);
}

/// A second version would launch kernels of its own, or ask for further versions without end. And
/// a `musttail` call needs the parameters as they are.
bool canLowerAgain(FuncOp function) {
  bool can = hasBody(function) && !isReplaceable(function);
  function.walk([&](Op op) {
    can &= !op.is<TargetOp>() && !LastprivateClause(op) && TailClause(op).tail() != TailKind::Must;
  });
  return can;
}

class Stamper {
public:
  explicit Stamper(ModuleLowering &lowering) : module(lowering) {}

  bool run(Code first) {
    for (waiting.push_back(std::move(first)); !waiting.empty();) {
      const Code code = waiting.pop_back_val();
      llvm::MapVector<CallInst *, Passed> calls;
      for (const StampedVariable &variable : code.variables)
        follow(variable, code.clock, calls);
      for (const auto &[call, passed] : calls)
        redirect(*call, passed, code.clock);
    }
    return seesAll;
  }

private:
  void follow(const StampedVariable &variable, llvm::Value *clock,
              llvm::MapVector<CallInst *, Passed> &calls) {
    if (isa<llvm::Constant>(variable.address)) { // a recipe has yielded a global
      seesAll = false;
      return;
    }
    for (llvm::SmallVector<llvm::Value *> addresses{variable.address}; !addresses.empty();) {
      for (llvm::Use &use : addresses.pop_back_val()->uses()) {
        auto *user = llvm::cast<llvm::Instruction>(use.getUser());
        auto *call = dyn_cast<CallInst>(user);
        if (isa<llvm::GetElementPtrInst, llvm::FreezeInst, llvm::AddrSpaceCastInst>(user))
          addresses.push_back(user);
        else if (isWrittenThrough(use))
          stamp(*user, variable.stamp, clock);
        else if (isOnlyRead(use, variable))
          continue;
        else if (call && call->isArgOperand(&use))
          calls[call].emplace(use.getOperandNo(), variable);
        else
          seesAll = false;
      }
    }
  }

  void redirect(CallInst &call, const Passed &passed, llvm::Value *clock) {
    llvm::Function *callee = call.getCalledFunction();
    llvm::Function *version = callee ? versionOf(*callee, passed) : nullptr;
    if (!version) {
      seesAll = false;
      return;
    }
    llvm::SmallVector<llvm::Value *> arguments(call.args());
    for (const StampedVariable &variable : llvm::make_second_range(passed))
      arguments.push_back(variable.stamp);
    arguments.push_back(clock);
    CallInst *replacement = llvm::IRBuilder<>(&call).CreateCall(version, arguments);
    replacement->setCallingConv(call.getCallingConv());
    replacement->setAttributes(withoutMemoryEffects(call.getAttributes()));
    call.replaceAllUsesWith(replacement);
    call.eraseFromParent();
  }

  llvm::AttributeList withoutMemoryEffects(llvm::AttributeList attributes) const {
    return attributes.removeFnAttribute(module.context, llvm::Attribute::Memory);
  }

  /// The callee with more parameters: a stamp for each variable, and the clock. Null if the IR has
  /// no definition that will do.
  llvm::Function *versionOf(llvm::Function &callee, const Passed &passed) {
    std::vector<std::pair<unsigned, bool>> watched;
    for (const auto &[index, variable] : passed)
      watched.emplace_back(index, variable.isDeep);
    llvm::Function *&version = versions[{&callee, watched}];
    const auto source = module.ir.lookup(callee.getName()).as<FuncOp>();
    if (version || !source || module.lookup(source.name()) != &callee || callee.isVarArg() ||
        !canLowerAgain(source))
      return version;

    llvm::SmallVector<llvm::Type *> types(callee.getFunctionType()->params());
    types.append(passed.size() + 1, llvm::PointerType::get(module.context, 0));
    version = llvm::Function::Create(llvm::FunctionType::get(callee.getReturnType(), types, false),
                                     llvm::GlobalValue::InternalLinkage,
                                     callee.getName() + "_stamped", module.output);
    version->setCallingConv(callee.getCallingConv());
    version->setAttributes(withoutMemoryEffects(callee.getAttributes()));
    module.adopt(version, source.location());
    module.describe(version, source.location());
    FunctionLowering body(module, version, source);
    body.lowerRegion(source.body(),
                     llvm::to_vector_of<llvm::Value *>(llvm::make_pointer_range(version->args())));
    body.finish();
    weakenNoAlias(body);

    Code code{{}, version->getArg(types.size() - 1)};
    for (auto [number, each] : llvm::enumerate(watched))
      code.variables.push_back(
          {version->getArg(each.first), version->getArg(callee.arg_size() + number), each.second});
    waiting.push_back(std::move(code));
    return version;
  }

  ModuleLowering &module;
  llvm::SmallVector<Code, 1> waiting;
  std::map<std::pair<llvm::Function *, std::vector<std::pair<unsigned, bool>>>, llvm::Function *>
      versions;
  bool seesAll = true;
};

} // namespace

bool stampStores(FunctionLowering &fn, llvm::ArrayRef<StampedVariable> variables,
                 llvm::Value *clock) {
  return Stamper(fn.module).run({llvm::to_vector<2>(variables), clock});
}

} // namespace davit
