// The nodes of a graph say "this value leads to the address, by this route". Arcs follow the uses
// of a value forwards. From a store, they follow its destination backwards to the object written.

#include "lower/gpu/AddressFlow.h"

#include "analysis/KnownFunctions.h"
#include "analysis/Summaries.h"
#include "lower/device/DeviceFormat.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <bit>

namespace davit::gpu {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

/// Where an address is stored, in bytes from where a pointer points.
using Offset = int16_t;
constexpr Offset anywhere = INT16_MAX, behind = INT16_MIN;

/// The loads that lead from a value to the address. With none, the value is the address.
struct Route {
  static constexpr int mostLoads = 3;
  std::array<Offset, mostLoads> offsets{};
  int8_t loads = 0;
  /// Whether the node is followed backwards, to find what the value points into.
  bool seeksObject = false;

  Route afterLoad() const { return {{offsets[1], offsets[2], 0}, int8_t(loads - 1)}; }
  Route storedAt(Offset offset) const {
    return {{offset, offsets[0], offsets[1]}, int8_t(loads + 1), true};
  }
  Route with(Offset first) const {
    return {{loads ? first : Offset(0), offsets[1], offsets[2]}, loads, seeksObject};
  }
  Route going(bool backwards) const { return {offsets, loads, backwards}; }

  /// The route from a pointer that is `bytes` further on.
  Route moved(int64_t bytes) const {
    if (offsets[0] == anywhere || offsets[0] == behind)
      return with(bytes >= 0 ? offsets[0] : anywhere);
    const bool isNear = llvm::isInt<15>(bytes) && llvm::isInt<15>(offsets[0] - bytes);
    return with(isNear ? Offset(offsets[0] - bytes) : anywhere);
  }
  /// The route from a pointer that is further on by an unknown number of bytes.
  Route advanced() const { return with(offsets[0] <= -8 ? behind : anywhere); }
  /// Whether reading that many bytes may yield the next step of the route.
  bool isReadBy(uint64_t bytes) const {
    return loads > 0 && (offsets[0] == anywhere ||
                         (offsets[0] > -8 && (offsets[0] < 0 || uint64_t(offsets[0]) < bytes)));
  }
};

bool canHoldAddress(llvm::Type *type) {
  return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() >= 64) ||
         llvm::any_of(type->subtypes(), canHoldAddress);
}

class Flow {
public:
  Flow(const CallTargets &known, Extent given) : targets(known), extent(given) {}

  Audiences run(llvm::ArrayRef<Instruction *> objects) {
    for (const Instruction *object : objects)
      add(object, {});
    while (!pending.empty()) {
      current = pending.pop_back_val();
      const auto route = std::bit_cast<Route>(current.second);
      if (route.seeksObject)
        seekObject(*current.first, route);
      else
        for (const llvm::Use &use : current.first->uses())
          follow(use, route);
    }
    facts.solve();
    Audiences audiences;
    for (const Instruction *object : objects)
      audiences[object] = facts.lookup(nodeOf(object, {}));
    return audiences;
  }

private:
  using Node = std::pair<const Value *, uint64_t>;
  // A pointer that a loop advances would otherwise get a route for each iteration.
  static constexpr unsigned mostExactRoutes = 8;

  static Node nodeOf(const Value *value, Route route) {
    return {value, std::bit_cast<uint64_t>(route)};
  }

  Node add(const Value *value, Route route) {
    if (!facts.contains(nodeOf(value, route)) && ++routeCounts[value] > mostExactRoutes)
      route = route.advanced();
    const Node node = nodeOf(value, route);
    if (!facts.contains(node)) {
      facts[node] = {};
      pending.push_back(node);
    }
    return node;
  }

  void flowTo(const Value *value, Route route) {
    if (canHoldAddress(value->getType()))
      facts.inherit(current, add(value, route));
  }
  void reach(Audience audience) { facts[current] |= audience; }

  void store(const Value *stored, const Value *address, Route route) {
    if (route.loads == Route::mostLoads)
      return reach(Audience::Anyone);
    const bool isWord = stored->getType()->isPointerTy() || stored->getType()->isIntegerTy(64);
    flowTo(address, route.storedAt(isWord ? 0 : anywhere));
  }

  void load(const Instruction &result, Route route) {
    if (route.isReadBy(result.getDataLayout().getTypeStoreSize(result.getType())))
      flowTo(&result, route.afterLoad());
  }

  void follow(const llvm::Use &use, Route route) {
    const auto *user = dyn_cast<Instruction>(use.getUser());
    const unsigned index = use.getOperandNo();
    if (const auto *step = dyn_cast<llvm::GetElementPtrInst>(user)) {
      if (index == 0)
        flowTo(step, across(*step, route));
    } else if (isa<llvm::LoadInst>(user)) {
      load(*user, route);
    } else if (isa<llvm::StoreInst>(user)) {
      if (index == 0)
        store(use, user->getOperand(1), route);
    } else if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user)) {
      index == 0 ? load(*user, route) : store(use, user->getOperand(0), route);
    } else if (isa<llvm::ReturnInst>(user)) {
      reach(Audience::Caller);
      for (const llvm::CallBase *call : targets.callsOf(*user->getFunction()))
        flowTo(call, route);
    } else if (const auto *call = dyn_cast<llvm::CallBase>(user)) {
      if (call->isArgOperand(&use))
        pass(*call, index, route);
    } else if (!isa<llvm::AllocaInst>(user)) {
      flowTo(user, isa<llvm::BinaryOperator>(user) ? route.with(anywhere) : route);
    }
  }

  static Route across(const llvm::GetElementPtrInst &step, Route route) {
    const llvm::DataLayout &layout = step.getDataLayout();
    const unsigned width = layout.getIndexTypeSizeInBits(step.getType());
    llvm::SmallMapVector<Value *, llvm::APInt, 4> variable;
    llvm::APInt constant(width, 0);
    if (!route.loads || !step.collectOffset(layout, width, variable, constant))
      return route.with(anywhere);
    route = route.moved(constant.getSExtValue());
    const auto goesOn = [&](const auto &term) {
      return step.hasNoUnsignedWrap() || llvm::isKnownNonNegative(term.first, {layout, &step});
    };
    return variable.empty()                 ? route
           : llvm::all_of(variable, goesOn) ? route.advanced()
                                            : route.with(anywhere);
  }

  void pass(const llvm::CallBase &call, unsigned index, Route route) {
    if (call.isInlineAsm() || (!namedCallee(call) && extent == Extent::OneFile))
      return reach(Audience::Anyone);
    for (const llvm::Function *callee : targets.of(call)) {
      if (callee->isIntrinsic())
        passToIntrinsic(call, index, route);
      else if (isSummarized(*callee))
        passToFortran(call, callee->getName(), index, route);
      else if (callee->isDeclaration())
        passToLibrary(call, callee->getName(), route);
      else if (index < callee->arg_size() && !callee->isInterposable())
        flowTo(callee->getArg(index), route);
      else if (callee->getName() != "__davit_printf")
        reach(Audience::Anyone);
    }
  }

  void passToIntrinsic(const llvm::CallBase &call, unsigned index, Route route) {
    if (const auto *copy = dyn_cast<llvm::MemTransferInst>(&call)) {
      const auto *bytes = dyn_cast<llvm::ConstantInt>(copy->getLength());
      if (index == 1 && route.isReadBy(bytes ? bytes->getZExtValue() : UINT64_MAX))
        flowTo(copy->getRawDest(), route.going(true));
    } else if (call.doesNotAccessMemory()) {
      flowTo(&call, route.with(anywhere));
    } else if (call.onlyReadsMemory()) {
      load(call, route.with(anywhere));
    } else if (call.getCalledOperand()->getName().starts_with("llvm.masked") && index == 0) {
      reach(Audience::Anyone);
    }
  }

  /// The runtime may copy a descriptor's data anywhere. Only the functions named here also copy
  /// what their argument itself points to.
  void passToFortran(const llvm::CallBase &call, llvm::StringRef name, unsigned index,
                     Route route) {
    const bool keepsContents = name.starts_with("_FortranAPushDescriptor") ||
                               name.starts_with("_FortranAPushArrayConstructorSimpleScalar");
    if (route.loads > (keepsContents ? 0 : 1))
      reach(Audience::Anyone);
    else if (name.starts_with("_FortranACopyAndUpdateDescriptor") && index == 1 && route.loads)
      flowTo(call.getArgOperand(0), route.going(true));
  }

  void passToLibrary(const llvm::CallBase &call, llvm::StringRef name, Route route) {
    if (name == "__davit_publish")
      reach(Audience::Team);
    else if (extent == Extent::WholeProgram) // Only what keeps no address is still undefined.
      return;
    else if (libraryEffects(name).hasAny(Effect::CallsUnknown) ||
             (route.loads && !name.starts_with("__kmpc_")))
      reach(Audience::Anyone);
    else if (call.getType()->isPointerTy())
      flowTo(&call, route);
  }

  void seekObject(const Value &pointer, Route route) {
    const llvm::StringRef callee = libraryCallee(pointer);
    if (isa<llvm::AllocaInst>(pointer) || callee == "__davit_allocate" ||
        callee == "__davit_malloc") {
      flowTo(&pointer, route.going(false));
    } else if (const auto *step = dyn_cast<llvm::GetElementPtrInst>(&pointer)) {
      llvm::APInt bytes(step->getDataLayout().getIndexTypeSizeInBits(step->getType()), 0);
      const bool isKnown = step->accumulateConstantOffset(step->getDataLayout(), bytes) &&
                           route.offsets[0] != behind;
      flowTo(step->getPointerOperand(),
             isKnown ? route.moved(-bytes.getSExtValue()) : route.with(anywhere));
    } else if (isa<llvm::PHINode, llvm::SelectInst, llvm::AddrSpaceCastInst>(pointer)) {
      for (const Value *operand : llvm::cast<Instruction>(pointer).operand_values())
        flowTo(operand, route);
    } else if (const auto *parameter = dyn_cast<llvm::Argument>(&pointer)) {
      seekInCallers(*parameter, route);
    } else if (!isa<llvm::ConstantPointerNull, llvm::UndefValue>(pointer)) {
      reach(Audience::Anyone);
    }
  }

  void seekInCallers(const llvm::Argument &parameter, Route route) {
    if (parameter.hasByValAttr())
      return flowTo(&parameter, route.going(false));
    const llvm::ArrayRef<llvm::CallBase *> calls = targets.callsOf(*parameter.getParent());
    reach(calls.empty() || parameter.getParent()->hasFnAttribute(format::kernelKey)
              ? Audience::Anyone
              : Audience::Caller);
    for (const llvm::CallBase *call : calls)
      if (parameter.getArgNo() < call->arg_size())
        flowTo(call->getArgOperand(parameter.getArgNo()), route);
  }

  const CallTargets &targets;
  Extent extent;
  Summaries<Node, EnumSet<Audience>> facts;
  llvm::DenseMap<const Value *, unsigned> routeCounts;
  llvm::SmallVector<Node> pending;
  Node current;
};

} // namespace

bool isSummarized(const llvm::Function &function) {
  llvm::StringRef name = function.getName();
  return name.consume_front("_FortranA") && !name.starts_with("PointerAssociate") &&
         !name.starts_with("MoveAlloc");
}

Audiences findAudiences(llvm::ArrayRef<Instruction *> objects, const CallTargets &targets,
                        Extent extent) {
  return Flow(targets, extent).run(objects);
}

} // namespace davit::gpu
