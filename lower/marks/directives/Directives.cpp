// A directive becomes up to two regions of marks: one from its entry to its exit, and one round the
// body of its loop. The code before and after the loop lies between the two, and must see the
// private variables. So each of those becomes a new slot that the region declares.

#include "lower/marks/directives/Directives.h"

#include "lower/marks/Format.h"
#include "lower/marks/Terms.h"
#include "lower/marks/directives/Extent.h"
#include "lower/marks/directives/Spelling.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace davit::marks {
namespace {

using Code = llvm::ArrayRef<llvm::Instruction *>;

// LLVM itself does not know these two, so they have no intrinsic's id.
constexpr llvm::StringLiteral entryName = "llvm.directive.region.entry";
constexpr llvm::StringLiteral exitName = "llvm.directive.region.exit";

llvm::CallBase *asMarker(llvm::Value *value, llvm::StringRef name) {
  auto *call = llvm::dyn_cast<llvm::CallBase>(value);
  return call && call->getCalledOperand()->getName() == name ? call : nullptr;
}
llvm::CallBase *asEntry(llvm::Value *value) { return asMarker(value, entryName); }
llvm::CallBase *asExit(llvm::Value *value) { return asMarker(value, exitName); }

/// The entry whose token the exit takes, or null.
llvm::CallBase *tokenOf(llvm::CallBase &exit) {
  return exit.arg_size() == 1 && exit.use_empty() ? asEntry(exit.getArgOperand(0)) : nullptr;
}

/// The exit that is the only use of the entry's token, or null.
llvm::CallBase *exitOf(llvm::CallBase &entry) {
  auto *exit = entry.hasOneUse() ? asExit(entry.user_back()) : nullptr;
  bool areCalls = exit && llvm::isa<llvm::CallInst>(entry) && llvm::isa<llvm::CallInst>(exit);
  return areCalls && tokenOf(*exit) == &entry ? exit : nullptr;
}

class FunctionRewriter {
public:
  FunctionRewriter(llvm::Function &function, Terms &terms, UndoLog &log)
      : function(function), module(terms.host), terms(terms), log(log), tree(function) {}

  void run() {
    const size_t errors = terms.diagnostics.errorCount();
    llvm::SmallVector<llvm::CallBase *> entries, unreached;
    for (auto [index, instruction] : llvm::enumerate(llvm::instructions(function))) {
      terms.formerLocations.try_emplace(&instruction, terms.locate(instruction, index + 1));
      llvm::CallBase *entry = asEntry(&instruction), *exit = asExit(&instruction);
      if ((entry && !exitOf(*entry)) || (exit && !tokenOf(*exit)))
        terms.error(instruction, "each region's entry must be a call whose token goes to exactly "
                                 "one call of the exit");
      if (entry && !tree.isReachableFromEntry(entry->getParent()))
        unreached.push_back(entry);
    }
    if (terms.diagnostics.errorCount() != errors)
      return;

    // Outer regions come first, since they rename the variables in the bundles of inner ones.
    for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal<llvm::Function *>(&function))
      for (llvm::Instruction &instruction : *block)
        if (llvm::CallBase *entry = asEntry(&instruction))
          entries.push_back(entry);
    for (llvm::CallBase *entry : unreached)
      removeMarkers(*entry);
    place = terms.locate(function);
    shareHoistedSlots();
    for (llvm::CallBase *entry : entries) {
      place = terms.locate(*entry);
      if (llvm::Error error = rewrite(*entry))
        terms.diagnostics.error(place, toString(std::move(error)));
    }
  }

private:
  /// Logs what it makes, and has messages about that name the directive.
  struct Builder : llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> {
    Builder(FunctionRewriter &owner, llvm::Instruction &position)
        : IRBuilder(position.getContext(), llvm::ConstantFolder(),
                    llvm::IRBuilderCallbackInserter([&owner](llvm::Instruction *made) {
                      owner.terms.formerLocations[owner.log.added(made)] = owner.place;
                    })) {
      SetInsertPoint(&position);
    }
  };

  /// What no clause names is shared, so the slots of the entry block are declared there.
  void shareHoistedSlots() {
    auto declares = [](const llvm::User *user) {
      auto *instruction = llvm::cast<llvm::Instruction>(user);
      return instruction->isLifetimeStartOrEnd() || kindOf(*instruction) == Kind::Slots;
    };
    llvm::SmallVector<llvm::Value *> slots;
    for (llvm::Instruction &instruction : function.getEntryBlock()) {
      if (llvm::isa<llvm::AllocaInst>(instruction) && llvm::none_of(instruction.users(), declares))
        slots.push_back(&instruction);
      if (instruction.isTerminator() || asEntry(&instruction) ||
          kindOf(instruction) == Kind::Begin) {
        Builder ir(*this, instruction);
        call(ir, Kind::Slots, slots);
        return;
      }
    }
  }

  llvm::Error rewrite(llvm::CallBase &entry) {
    llvm::CallBase &exit = *exitOf(entry);
    llvm::Expected<Construct> construct = readConstruct(entry, exit);
    if (!construct)
      return construct.takeError();
    std::optional<LoopShape> loop;
    if (construct->has(Leaf::Loops))
      if (llvm::Error error = findLoop(entry, exit).moveInto(loop))
        return error;
    llvm::SmallVector<llvm::Instruction *, 0> code = instructionsBetween(entry, exit, tree);
    Builder ir(*this, entry);
    if (llvm::Error error = settleLeague(*construct, entry, code, ir))
      return error;

    Directive outer = spell(*construct, ~Leaf::Loops, ir);
    if (construct->has(Leaf::StandAlone)) {
      call(ir, Kind::Mark, withText(outer));
    } else if (construct->has(~Leaf::Loops)) {
      llvm::Value *id = begin(ir, outer);
      Builder atExit(*this, exit);
      end(atExit, id);
    }
    privatize(*construct, code, ir);
    if (loop)
      rewriteLoop(*construct, *loop, entry.getDebugLoc());
    removeMarkers(entry);
    return llvm::Error::success();
  }

  void removeMarkers(llvm::CallBase &entry) {
    log.remove(*exitOf(entry));
    log.remove(entry);
  }

  /// Loads the sizes of a league that are given by address. A `TARGET` may give them for the
  /// `TEAMS` in it, which takes those that it lacks.
  llvm::Error settleLeague(Construct &construct, llvm::CallBase &entry, Code code, Builder &ir) {
    auto isSize = [](const Clause &clause) {
      return clause.kind == ClauseKind::NumTeams || clause.kind == ClauseKind::ThreadLimit;
    };
    auto isAtMost = [](const Clause &clause, uint64_t limit) {
      auto *constant = llvm::dyn_cast<llvm::ConstantInt>(clause.numbers.front());
      return constant && constant->getValue().ule(limit);
    };
    for (Clause &clause : construct.clauses)
      if (isSize(clause) && clause.address)
        clause.numbers = {ir.CreateLoad(clause.type, std::exchange(clause.address, nullptr))};
    for (Clause &size : leagueSizes[&entry]) {
      size.leaves = Leaf::Teams;
      if (Clause *own = construct.find(size.kind); !own)
        construct.clauses.push_back(size);
      else if (isAtMost(*own, 0))
        *own = size;
    }
    if (construct.leaves != Leaf::Target)
      return llvm::Error::success();

    const auto *teams = llvm::find_if(code, [](llvm::Instruction *instruction) {
      llvm::CallBase *inner = asEntry(instruction);
      return inner && inner->hasOperandBundles() &&
             inner->getOperandBundleAt(0).getTagName().starts_with("DIR.OMP.TEAMS");
    });
    if (teams != code.end()) {
      llvm::copy_if(construct.clauses, std::back_inserter(leagueSizes[*teams]), isSize);
      llvm::erase_if(construct.clauses, isSize);
    } else if (Clause *count = construct.find(ClauseKind::NumTeams)) {
      if (!isAtMost(*count, 1))
        return llvm::createStringError("'NUM_TEAMS' asks for more than one team, but the target "
                                       "region holds no 'TEAMS'");
      construct.clauses.erase(count);
    }
    return llvm::Error::success();
  }

  /// Gives the region's code, and the clauses of its loop, new slots for the private variables.
  void privatize(Construct &construct, Code code, Builder &ir) {
    // A loop that is combined with nothing has no outer mark, which could copy its variables.
    auto isCopiedHere = [&](const Clause &clause) {
      return clause.kind == ClauseKind::Firstprivate && !construct.has(~Leaf::Loops);
    };
    llvm::MapVector<llvm::Value *, llvm::AllocaInst *> copies;
    llvm::SmallVector<llvm::Value *> slots;
    for (const Clause &clause : construct.clauses) {
      bool isPrivate = clause.kind == ClauseKind::Private || clause.kind == ClauseKind::Index;
      if ((!isPrivate && !isCopiedHere(clause)) || copies.contains(clause.address))
        continue;
      llvm::AllocaInst *copy = createSlot(clause.type, clause.address->getName() + ".own");
      if (auto *original = llvm::dyn_cast<llvm::AllocaInst>(clause.address))
        copy->setAlignment(original->getAlign());
      slots.push_back(copies[clause.address] = copy);
    }
    if (slots.empty())
      return;
    call(ir, Kind::Slots, slots);
    for (const Clause &clause : llvm::make_filter_range(construct.clauses, isCopiedHere))
      ir.CreateMemCpy(copies[clause.address], {}, clause.address, {},
                      module.getDataLayout().getTypeAllocSize(clause.type));
    llvm::erase_if(construct.clauses, isCopiedHere);

    for (llvm::Instruction *instruction : code)
      for (llvm::Use &operand : instruction->operands())
        if (llvm::AllocaInst *copy = copies.lookup(operand))
          log.set(operand, copy);
    for (Clause &clause : construct.clauses)
      if (clause.kind >= ClauseKind::Index && clause.kind <= ClauseKind::UpperBound)
        if (llvm::AllocaInst *copy = copies.lookup(clause.address))
          clause.address = copy;
  }

  /// Makes the header and the body one iteration of an `omp.loop_nest`.
  void rewriteLoop(Construct &construct, const LoopShape &loop, const llvm::DebugLoc &at) {
    Builder ir(*this, *loop.enter);
    ir.SetCurrentDebugLocation(at);
    // The team waits where its parallel region ends.
    if (construct.has(Leaf::Parallel))
      if (Clause *nowait = construct.find(ClauseKind::Nowait);
          !nowait || nowait->leaves != Leaf::Loop)
        construct.clauses.push_back({ClauseKind::Nowait, "", "nowait", Leaf::Loop});
    const Clause &variable = *construct.find(ClauseKind::Index);
    auto bound = [&](ClauseKind kind) {
      const Clause &clause = *construct.find(kind);
      return ir.CreateSExtOrTrunc(ir.CreateLoad(clause.type, clause.address), variable.type);
    };
    llvm::Value *lower = bound(ClauseKind::LowerBound), *upper = bound(ClauseKind::UpperBound);
    llvm::Value *index = call(ir, Kind::Value, {}, variable.type);
    Directive text = spell(construct, Leaf::Loops, ir);
    text << "omp.loop_nest " << index << " : " << variable.type << " = " << lower << " to " << upper
         << " step 1 inclusive";
    llvm::Value *id = begin(ir, text);
    ir.CreateStore(index, variable.address);

    auto *next = log.added(llvm::BasicBlock::Create(module.getContext(), "", &function));
    for (llvm::Use *edge : loop.backEdges)
      log.set(*edge, next);
    llvm::BasicBlock *header = loop.test->getParent();
    log.remove(*loop.test);
    ir.SetInsertPoint(header);
    ir.CreateBr(loop.body);
    ir.SetInsertPoint(next);
    end(ir, id);
    ir.CreateBr(loop.after);
  }

  llvm::AllocaInst *createSlot(llvm::Type *type, const llvm::Twine &name) {
    Builder ir(*this, function.getEntryBlock().front());
    ir.SetCurrentDebugLocation({});
    return ir.CreateAlloca(type, nullptr, name);
  }

  llvm::Value *call(Builder &ir, Kind kind, llvm::ArrayRef<llvm::Value *> arguments,
                    llvm::Type *result = nullptr) {
    std::string name = nameOf(kind) + ".directive";
    if (result)
      name += std::to_string(result->getIntegerBitWidth());
    bool isNew = !module.getNamedValue(name);
    llvm::FunctionCallee callee = module.getOrInsertFunction(
        name, llvm::FunctionType::get(result ? result : ir.getVoidTy(), /*isVarArg=*/true));
    if (isNew)
      log.added(llvm::cast<llvm::Function>(callee.getCallee()));
    return ir.CreateCall(callee, arguments);
  }

  llvm::SmallVector<llvm::Value *> withText(const Directive &directive) {
    auto *bytes = llvm::ConstantDataArray::getString(module.getContext(), directive.text);
    llvm::SmallVector<llvm::Value *> arguments{log.added(new llvm::GlobalVariable(
        module, bytes->getType(), /*isConstant=*/true, llvm::GlobalValue::PrivateLinkage, bytes))};
    llvm::append_range(arguments, directive.arguments);
    return arguments;
  }

  /// Returns the slot of the region's id.
  llvm::Value *begin(Builder &ir, const Directive &directive) {
    llvm::Value *id = createSlot(ir.getInt32Ty(), "");
    llvm::SmallVector<llvm::Value *> arguments = withText(directive);
    arguments.insert(arguments.begin(), ir.CreateLoad(ir.getInt32Ty(), id));
    call(ir, Kind::Begin, arguments);
    return id;
  }

  void end(Builder &ir, llvm::Value *id) {
    call(ir, Kind::End, ir.CreateLoad(ir.getInt32Ty(), id));
  }

  llvm::Function &function;
  llvm::Module &module;
  Terms &terms;
  UndoLog &log;
  /// Of the control flow before any edit, which keeps the dominance among the old blocks.
  llvm::DominatorTree tree;
  /// Of the directive that is being rewritten.
  Location place;
  /// For the entry of a `TEAMS`, the clauses that its `TARGET` has handed down.
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<Clause, 0>> leagueSizes;
};

llvm::SmallPtrSet<const llvm::Function *, 8> functionsWithMarkers(const llvm::Module &module) {
  llvm::SmallPtrSet<const llvm::Function *, 8> found;
  for (llvm::StringRef name : {entryName, exitName})
    if (const llvm::Function *marker = module.getFunction(name))
      for (const llvm::User *user : marker->users())
        if (auto *call = llvm::dyn_cast<llvm::Instruction>(user))
          found.insert(call->getFunction());
  return found;
}

} // namespace

bool hasDirectives(const llvm::Module &module) { return !functionsWithMarkers(module).empty(); }

RewrittenDirectives::RewrittenDirectives(Terms &terms) : module(terms.host) {
  const auto marked = functionsWithMarkers(module);
  for (llvm::Function &function : module)
    if (marked.contains(&function))
      FunctionRewriter(function, terms, log).run();
}

void RewrittenDirectives::keep() {
  log.keep();
  for (llvm::StringRef name : {entryName, exitName})
    if (llvm::Function *marker = module.getFunction(name); marker && marker->use_empty())
      marker->eraseFromParent();
}

} // namespace davit::marks
