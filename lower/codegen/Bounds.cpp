#include "lower/codegen/Bounds.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineAdvisor.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueMap.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

namespace davit {
namespace {

using llvm::Function;

// Each function that inlining removes from a call graph cycle makes LLVM analyse the cycle again.
constexpr size_t largestCycle = 32;
// In a chain of calls, the innermost code is copied and simplified again at each level.
constexpr unsigned deepestInlining = 12;
// The register allocator's time grows with the product of a function's blocks and its live values.
constexpr unsigned mostInlinedInstructions = 4000;
// Inlining a function of at most this size leaves the caller about as it was.
constexpr unsigned smallFunction = 24;
// The SLP vectorizer's time grows with the cube of a block's phis: 250 take it eight seconds.
constexpr size_t mostPhisForSlp = 48;
// The loop vectorizer's time grows with the square of a block's phis.
constexpr size_t mostPhisForLoopVectorizer = 256;
// Instruction selection and scheduling take quadratic time within a block.
constexpr size_t longestBlock = 500;
// A use is far if this many instructions lie between it and the definition. The register allocator
// checks each such value against all the others, and against each call that it is live across.
constexpr unsigned farDistance = 500;
constexpr size_t mostFarValues = 256;

class BoundedAdvisor final : public llvm::InlineAdvisor {
public:
  BoundedAdvisor(llvm::Module &module, llvm::FunctionAnalysisManager &analyses,
                 llvm::InlineParams parameters, llvm::InlineContext context)
      : InlineAdvisor(module, analyses, context), standard(module, analyses, parameters, context) {}

private:
  /// What has been inlined into a function, aside from small functions.
  struct Intake {
    unsigned depth = 0, instructions = 0;
  };

  std::unique_ptr<llvm::InlineAdvice> getAdviceImpl(llvm::CallBase &call) override {
    const Function *caller = call.getCaller(), *callee = call.getCalledFunction();
    const Intake inCallee = intakes.lookup(callee);
    Intake &inCaller = intakes[caller];
    const bool isPastBounds =
        inCallee.depth >= deepestInlining || inCaller.instructions >= mostInlinedInstructions;
    if (isPastBounds && !isSmall(*callee) && !call.hasFnAttr(llvm::Attribute::AlwaysInline))
      return getMandatoryAdvice(call, false);

    std::unique_ptr<llvm::InlineAdvice> advice = standard.getAdvice(call);
    if (advice->isInliningRecommended() && !isSmall(*callee)) {
      inCaller.depth = std::max(inCaller.depth, inCallee.depth + 1);
      inCaller.instructions += callee->getInstructionCount();
    }
    return advice;
  }

  static bool isSmall(const Function &function) {
    return llvm::hasSingleElement(function) &&
           llvm::hasNItemsOrLess(function.front(), smallFunction);
  }

  llvm::DefaultInlineAdvisor standard;
  llvm::ValueMap<const Function *, Intake> intakes;
};

void keepLargeCyclesWhole(llvm::Module &module) {
  llvm::CallGraph graph(module);
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
    if (cycle->size() > largestCycle)
      for (llvm::CallGraphNode *node : *cycle)
        if (!node->getFunction()->hasFnAttribute(llvm::Attribute::AlwaysInline))
          node->getFunction()->addFnAttr(llvm::Attribute::NoInline);
}

bool hasMorePhis(const Function &function, size_t most) {
  return llvm::any_of(function, [&](const llvm::BasicBlock &block) {
    return size_t(std::distance(block.begin(), block.getFirstNonPHIIt())) > most;
  });
}

using FarUses = llvm::MapVector<llvm::Value *, llvm::SmallVector<llvm::Use *, 1>>;

/// An alloca or a GEP with constant indices needs none: it folds into each access's address.
bool needsRegister(const llvm::Instruction &instruction) {
  const auto *offset = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  return instruction.getType()->isSized() && !llvm::isa<llvm::AllocaInst>(instruction) &&
         !(offset && offset->hasAllConstantIndices());
}

FarUses findFarUses(Function &function) {
  FarUses far;
  llvm::DenseMap<const llvm::Value *, unsigned> positions;
  unsigned position = 0;
  for (const llvm::Argument &argument : function.args())
    positions[&argument] = position;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    ++position;
    if (!llvm::isa<llvm::PHINode>(instruction) && !instruction.isEHPad())
      for (llvm::Use &use : instruction.operands())
        if (const auto defined = positions.find(use.get());
            defined != positions.end() && position - defined->second >= farDistance)
          far[use.get()].push_back(&use);
    if (needsRegister(instruction) && !instruction.isTerminator())
      positions[&instruction] = position;
  }
  return far;
}

/// Stores the value in a new alloca, and makes the given uses load it from there.
void spill(Function &function, llvm::Value *value, llvm::ArrayRef<llvm::Use *> uses,
           llvm::Instruction *start) {
  llvm::IRBuilder<> b(&function.getEntryBlock().front());
  llvm::Value *slot = b.CreateAlloca(value->getType());
  auto *definition = llvm::dyn_cast<llvm::Instruction>(value);
  b.SetInsertPoint(definition ? *definition->getInsertionPointAfterDef() : start->getIterator());
  b.CreateStore(value, slot);
  for (llvm::Use *use : uses) {
    b.SetInsertPoint(llvm::cast<llvm::Instruction>(use->getUser()));
    use->set(b.CreateLoad(value->getType(), slot));
  }
}

} // namespace

void boundInlining(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) {
  keepLargeCyclesWhole(module);
  analyses.registerPass([] {
    return llvm::PluginInlineAdvisorAnalysis(
        [](llvm::Module &whole, llvm::FunctionAnalysisManager &functions,
           llvm::InlineParams parameters, llvm::InlineContext context) -> llvm::InlineAdvisor * {
          return new BoundedAdvisor(whole, functions, parameters, context);
        });
  });
}

void boundPasses(llvm::PassInstrumentationCallbacks &callbacks) {
  callbacks.registerShouldRunOptionalPassCallback([](llvm::StringRef pass, const llvm::Any &unit) {
    const auto *const *function = llvm::any_cast<const Function *>(&unit);
    if (pass == llvm::SLPVectorizerPass::name())
      return !hasMorePhis(**function, mostPhisForSlp);
    if (pass == llvm::LoopVectorizePass::name())
      return !hasMorePhis(**function, mostPhisForLoopVectorizer);
    return true;
  });
}

void spillFarValues(llvm::Module &module) {
  for (Function &function : module) {
    FarUses far = findFarUses(function);
    if (far.size() <= mostFarValues)
      continue;
    const llvm::LoopInfo loops{llvm::DominatorTree(function)};
    const auto isInLoop = [&](const llvm::Use *use) {
      return loops.getLoopFor(llvm::cast<llvm::Instruction>(use->getUser())->getParent());
    };
    llvm::Instruction *start = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    for (const auto &[value, uses] : far)
      if (llvm::none_of(uses, isInLoop))
        spill(function, value, uses, start);
  }
}

void splitLongBlocks(llvm::Module &module) {
  llvm::SmallVector<llvm::Instruction *> cuts;
  for (Function &function : module)
    for (llvm::BasicBlock &block : function) {
      // Cut from the end, so that no split moves an instruction twice. Allocas and phis stay put.
      size_t length = 0;
      for (llvm::Instruction &instruction : llvm::reverse(block)) {
        if (llvm::isa<llvm::AllocaInst, llvm::PHINode>(instruction) || instruction.isEHPad())
          break;
        if (++length % longestBlock == 0)
          cuts.push_back(&instruction);
      }
    }
  // Take each new block's address, which keeps the code generator from merging it back.
  for (llvm::Instruction *cut : cuts)
    llvm::BlockAddress::get(cut->getParent()->splitBasicBlock(cut));
}

} // namespace davit
