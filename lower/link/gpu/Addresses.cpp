// An address is taken apart into a pointer, a sum that its loop does not change, and terms that it
// does. All arithmetic wraps at 64 bits, so the parts can be put together in any order.

#include "lower/link/gpu/Tuning.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace davit::gpu {
namespace {

using llvm::Instruction;
using llvm::SCEV;
using llvm::Value;
using namespace llvm::PatternMatch;

// Each base and each offset takes two registers, so a loop with more is left as it is.
constexpr size_t mostBases = 12, mostOffsets = 4;
// Bounds the work for one address.
constexpr unsigned mostSteps = 64;

/// An index that changes in the loop, extended to 64 bits, times a factor that does not.
struct Term {
  Value *index;
  bool isSigned;
  const SCEV *factor;
  bool operator==(const Term &) const = default;
};
using Terms = llvm::SmallVector<Term, 3>;

struct Address {
  Instruction *access;
  Value *pointer;
  const SCEV *fixed;
  llvm::APInt constant;
  Terms terms;
};

class Splitter {
public:
  Splitter(llvm::ScalarEvolution &known, const llvm::Loop &around, Instruction &access)
      : evolution(known), loop(around), wide(llvm::Type::getInt64Ty(access.getContext())),
        address{
            &access, llvm::getLoadStorePointerOperand(&access), known.getZero(wide), {64, 0}, {}} {}

  std::optional<Address> run() {
    while (!loop.isLoopInvariant(address.pointer)) {
      auto *step = llvm::dyn_cast<llvm::GetElementPtrInst>(address.pointer);
      llvm::SmallMapVector<Value *, llvm::APInt, 4> indices;
      const llvm::DataLayout &layout = evolution.getDataLayout();
      if (!step || layout.getIndexType(step->getType()) != wide ||
          !step->collectOffset(layout, 64, indices, address.constant))
        return std::nullopt;
      for (const auto &[index, size] : indices) {
        if (index->getType() != wide)
          return std::nullopt;
        add(index, evolution.getConstant(size));
      }
      address.pointer = step->getPointerOperand();
    }
    // LLVM does better with a loop that counts by a constant, which it may have unrolled.
    const auto isInduction = [&](const Term &term) {
      const auto *series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(term.index));
      return series && llvm::isa<llvm::SCEVConstant>(series->getStepRecurrence(evolution));
    };
    if (address.terms.empty() || llvm::any_of(address.terms, isInduction))
      return std::nullopt;
    return address;
  }

private:
  /// Other expressions are not looked into, since the expander would compute them anew.
  const SCEV *fixedValue(Value *value) {
    Value *scaled = nullptr;
    const llvm::APInt *shift = nullptr;
    if (auto *constant = llvm::dyn_cast<llvm::ConstantInt>(value))
      return evolution.getConstant(constant);
    if (match(value, m_Shl(m_Value(scaled), m_APInt(shift))) && shift->ult(64))
      return evolution.getMulExpr(evolution.getUnknown(scaled), powerOfTwo(*shift));
    return evolution.getUnknown(value);
  }

  const SCEV *powerOfTwo(const llvm::APInt &exponent) {
    return evolution.getConstant(llvm::APInt(64, 1).shl(exponent));
  }

  void addFixed(const SCEV *value, const SCEV *factor) {
    const SCEV *product = evolution.getMulExpr(value, factor);
    if (const auto *known = llvm::dyn_cast<llvm::SCEVConstant>(product))
      address.constant += known->getAPInt();
    else
      address.fixed = evolution.getAddExpr(address.fixed, product);
  }

  void add(Value *value, const SCEV *factor) {
    Value *left = nullptr, *right = nullptr;
    const llvm::APInt *number = nullptr;
    if (loop.isLoopInvariant(value))
      return addFixed(fixedValue(value), factor);
    if (++steps > mostSteps)
      return addTerm(value, true, factor);
    if (match(value, m_AddLike(m_Value(left), m_Value(right))))
      return add(left, factor), add(right, factor);
    if (match(value, m_Sub(m_Value(left), m_Value(right))))
      return add(left, factor), add(right, evolution.getNegativeSCEV(factor));
    if (match(value, m_Shl(m_Value(left), m_APInt(number))) && number->ult(64))
      return add(left, evolution.getMulExpr(factor, powerOfTwo(*number)));
    if (match(value, m_Mul(m_Value(left), m_Value(right)))) {
      if (loop.isLoopInvariant(left))
        std::swap(left, right);
      if (loop.isLoopInvariant(right))
        return add(left, evolution.getMulExpr(factor, fixedValue(right)));
    }
    const bool isSigned = match(value, m_SExt(m_Value(left)));
    if (!isSigned && !match(value, m_ZExt(m_Value(left))))
      return addTerm(value, true, factor);
    if (isSigned ? match(left, m_NSWAddLike(m_Value(right), m_APInt(number)))
                 : match(left, m_NUWAddLike(m_Value(right), m_APInt(number)))) {
      addFixed(evolution.getConstant(isSigned ? number->sext(64) : number->zext(64)), factor);
      left = right;
    }
    addTerm(left, isSigned, factor);
  }

  void addTerm(Value *index, bool isSigned, const SCEV *factor) {
    for (Term &term : address.terms)
      if (term.index == index && term.isSigned == isSigned)
        return void(term.factor = evolution.getAddExpr(term.factor, factor));
    address.terms.push_back({index, isSigned, factor});
  }

  llvm::ScalarEvolution &evolution;
  const llvm::Loop &loop;
  llvm::Type *wide;
  Address address;
  unsigned steps = 0;
};

using Group = llvm::SmallVector<Address, 0>;

/// The loop's own accesses, by their terms. Empty if they would take too many registers.
llvm::SmallVector<Group> findGroups(llvm::ScalarEvolution &evolution, const llvm::LoopInfo &loops,
                                    const llvm::Loop &loop) {
  llvm::SmallVector<Group> groups;
  llvm::SmallDenseSet<std::pair<Value *, const SCEV *>> bases;
  for (llvm::BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      if (loops.getLoopFor(block) != &loop || !llvm::getLoadStorePointerOperand(&instruction))
        continue;
      const std::optional<Address> address = Splitter(evolution, loop, instruction).run();
      if (!address)
        continue;
      auto *group = llvm::find_if(groups, [&](const Group &other) {
        return std::ranges::is_permutation(other.front().terms, address->terms);
      });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(*address);
      bases.insert({address->pointer, address->fixed});
      if (bases.size() > mostBases || groups.size() > mostOffsets)
        return {};
    }
  }
  return groups;
}

/// Keeps the back end from taking the value apart again. ptxas would fuse a multiplication into the
/// addition of each base, and then hold the bases in each thread's registers and not the warp's.
Value *seal(llvm::IRBuilder<> &ir, Value *value) {
  if (!ir.GetInsertBlock()->getModule()->getTargetTriple().isNVPTX())
    return value;
  auto *type = llvm::FunctionType::get(value->getType(), value->getType(), false);
  const char *sameRegister = value->getType()->isIntegerTy(64) ? "=l,0" : "=r,0";
  llvm::CallInst *call = ir.CreateCall(llvm::InlineAsm::get(type, "", sameRegister, false), value);
  call->setDoesNotAccessMemory();
  return call;
}

/// Of the addresses with that pointer, the fixed part that most have: the middle of a stencil.
const SCEV *commonestFixed(const Group &group, Value *pointer) {
  llvm::SmallMapVector<const SCEV *, unsigned, 4> counts;
  for (const Address &address : group)
    if (address.pointer == pointer)
      ++counts[address.fixed];
  return llvm::max_element(counts, llvm::less_second())->first;
}

void rewrite(const Group &group, Instruction *beforeLoop, const llvm::DominatorTree &dominators,
             llvm::SCEVExpander &expander, llvm::SmallVectorImpl<llvm::WeakTrackingVH> &replaced) {
  Instruction *first = group.front().access;
  for (const Address &address : group)
    first = dominators.findNearestCommonDominator(first, address.access);
  llvm::IRBuilder<> ir(first), outside(beforeLoop);
  const auto fixed = [&](const SCEV *value) {
    return expander.expandCodeFor(value, ir.getInt64Ty(), beforeLoop);
  };
  Value *offset = nullptr;
  for (const Term &term : group.front().terms) {
    // A wide product with a variable is cheaper if the back end sees the index's upper half.
    const bool staysNarrow =
        term.index->getType()->isIntegerTy(32) && !llvm::isa<llvm::SCEVConstant>(term.factor);
    Value *index = ir.CreateIntCast(staysNarrow ? seal(ir, term.index) : term.index,
                                    ir.getInt64Ty(), term.isSigned);
    index = staysNarrow ? index : seal(ir, index);
    Value *product = ir.CreateMul(index, fixed(term.factor));
    offset = offset ? ir.CreateAdd(offset, product) : product;
  }

  llvm::SmallDenseMap<Value *, std::pair<const SCEV *, Value *>> middles;
  for (const Address &address : group) {
    auto &[itsFixed, middle] = middles[address.pointer];
    if (!middle) {
      itsFixed = commonestFixed(group, address.pointer);
      middle = ir.CreatePtrAdd(outside.CreatePtrAdd(address.pointer, fixed(itsFixed)), offset);
    }
    llvm::IRBuilder<> here(address.access);
    Value *at =
        here.CreatePtrAdd(middle, fixed(expander.getSE()->getMinusSCEV(address.fixed, itsFixed)));
    llvm::Use &operand = address.access->getOperandUse(address.access->getNumOperands() - 1);
    replaced.emplace_back(operand.get());
    operand.set(here.CreatePtrAdd(at, ir.getInt(address.constant)));
  }
}

} // namespace

void factorAddresses(llvm::Function &function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  if (loops.empty())
    return;
  const llvm::TargetLibraryInfoImpl noLibrary(function.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(noLibrary);
  llvm::AssumptionCache assumptions(function);
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  {
    llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
    llvm::SCEVExpander expander(evolution, "address", /*PreserveLCSSA=*/false);
    for (const llvm::Loop *loop : loops.getLoopsInPreorder())
      if (llvm::BasicBlock *before = loop->getLoopPredecessor())
        for (const Group &group : findGroups(evolution, loops, *loop))
          rewrite(group, before->getTerminator(), dominators, expander, replaced);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

} // namespace davit::gpu
