#include "lower/marks/FunctionLifter.h"

#include "ir/TypeRules.h"
#include "lower/marks/ImplicitMaps.h"
#include "lower/marks/MarkText.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit::marks {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

/// The slot of a reference, and what it held when a task was made.
using Reference = std::pair<llvm::AllocaInst *, Value>;

/// What the regions of one function share.
struct FunctionState {
  Scope scope;
  const Regions &regions;
  const SlotPlan &slots;
};

llvm::DILocalScope *commonScope(llvm::DILocalScope *first, llvm::DILocalScope *second) {
  const auto parentOf = [](llvm::DILocalScope *scope) {
    auto *block = llvm::dyn_cast<llvm::DILexicalBlockBase>(scope);
    return block ? block->getScope() : nullptr;
  };
  for (; first; first = parentOf(first))
    for (llvm::DILocalScope *outer = second; outer; outer = parentOf(outer))
      if (outer == first)
        return first;
  return nullptr;
}

/// The innermost of the debugger's scopes that holds the region's code; null if it has no lines.
llvm::DILocalScope *debugScopeOf(const HostRegion &region, const Regions &regions) {
  llvm::DILocalScope *common = nullptr;
  for (const PieceId id : region.pieces) {
    for (const Instruction &instruction : regions.pieces[id].instructions()) {
      const llvm::DILocation *at = instruction.getDebugLoc();
      // The way out of a block often counts as part of the scope round it.
      if (!at || !at->getLine() || instruction.isTerminator() || kindOf(instruction) == Kind::End ||
          regions.servesOnlyIds(instruction))
        continue;
      common = common ? commonScope(common, at->getInlinedAtScope()) : at->getInlinedAtScope();
    }
  }
  return common;
}

/// Lifts the pieces of one region into the region of the IR in which the scope's builder stands.
class RegionLifter {
public:
  RegionLifter(FunctionState &state, const HostRegion &lifted, MarkText *begin, RegionLifter *outer)
      : function(state), scope(state.scope), terms(scope.terms), b(scope.b), region(lifted),
        text(begin), parent(outer), target(b.insertionBlock().region()),
        isInTarget(outer && (outer->isInTarget || !begin->targets.empty())) {}

  void run(llvm::ArrayRef<Reference> references = {}) {
    enter(references);
    createBlocks();
    for (const PieceId id : region.pieces) {
      if (const Block block = blocks.lookup(id))
        b.setInsertionPointToEnd(block);
      startTimes[id] = scope.time();
      liftPiece(id);
    }
    if (target.owner().is<LoopNestOp>())
      scope.checkLoop(startTimes.at(region.entry));
    if (yield && resumption != Role::Native)
      scope.setOrigin(scope.builderBefore(yield).createFreeze(b.i1(false)).definingOp(),
                      resumption);
  }

private:
  const Piece &piece(PieceId id) const { return function.regions.pieces[id]; }

  void enter(llvm::ArrayRef<Reference> references) {
    const bool isSections = target.owner().is<SectionsOp>();
    if (isSections) // it holds nothing but its sections
      b.setInsertionPointBefore(target.owner());
    for (llvm::AllocaInst *slot : function.slots.onEntry.lookup(&region))
      scope.lift(*slot);
    for (const auto &[slot, pointer] : references)
      scope.createVariable(slot, pointer);
    b.setInsertionPointToEnd(target.entry());
    if (!text)
      return;
    if (parent->target.owner().is<SectionsOp>())
      parent->text->storeArguments(function.slots.scratch);
    text->rebindArguments();
    if (!isSections)
      text->storeArguments(function.slots.scratch);
  }

  /// A piece gets no block of its own if it just continues the one before, so straight code is one
  /// block however the host has cut it.
  void createBlocks() {
    llvm::SmallDenseMap<PieceId, unsigned, 8> edgesInto;
    for (const PieceId id : region.pieces)
      for (const PieceId next : function.regions.successorsOf(id))
        ++edgesInto[next];
    PieceId previous = region.entry;
    for (const PieceId id : llvm::drop_begin(region.pieces)) {
      const PieceId before = std::exchange(previous, id);
      const Instruction &end = *piece(before).last;
      llvm::BasicBlock &source = *piece(id).last->getParent();
      const bool isWithinBlock = id != function.regions.firstPieceOf(&source);
      if ((isa<llvm::BranchInst, llvm::SwitchInst>(end) || kindOf(end) != Kind::None) &&
          edgesInto[id] == 1 &&
          llvm::equal(function.regions.successorsOf(before), llvm::ArrayRef(id)) &&
          (isWithinBlock || source.phis().empty())) {
        continued.insert(before);
        continue;
      }
      assert(!isWithinBlock && "only its region's begin mark leads to the piece after an end mark");
      llvm::SmallVector<Type, 4> types;
      for (const llvm::PHINode &phi : source.phis())
        types.push_back(terms.type(phi.getType()));
      const Block block = blocks[id] = b.appendBlock(target, types);
      if (source.hasName())
        b.setName(block, terms.module.name(source.getName()));
      for (const auto [phi, argument] : llvm::zip_equal(source.phis(), block.arguments()))
        scope.define(&phi, argument);
    }
  }

  void liftPiece(PieceId id) {
    const Piece &current = piece(id);
    unsigned number = current.number;
    for (Instruction &instruction : current.instructions()) {
      b.setLocation(terms.locate(instruction, number++));
      for (llvm::DbgRecord &record : instruction.getDbgRecordRange())
        scope.addNote(&record);
      liftInstruction(instruction, current);
    }
    if (!continued.contains(id) && !current.endsIn(Kind::End))
      liftTerminator(id);
  }

  void liftInstruction(Instruction &instruction, const Piece &current) {
    switch (kindOf(instruction)) {
    case Kind::Begin:
      return liftNested(*current.nested);
    case Kind::End:
      return liftEnd(llvm::cast<llvm::CallBase>(instruction));
    case Kind::Mark:
      if (const MarkText ops(scope, llvm::cast<llvm::CallBase>(instruction)); ops)
        return defineResult(instruction, ops.last);
      return poison(instruction);
    case Kind::None:
      break;
    default:
      return;
    }
    if (isa<llvm::LifetimeIntrinsic>(instruction)) {
      // The host may run a kernel's first ops once more, to size the launch.
      if (!isInTarget && function.slots.lifetimeMarkers.contains(&instruction))
        scope.addNote(&instruction);
    } else if (!instruction.isTerminator() && needsOp(instruction)) {
      scope.lift(instruction);
    }
  }

  bool needsOp(Instruction &instruction) const {
    if (isa<llvm::PHINode>(instruction) || withoutIdleCasts(&instruction) != &instruction ||
        function.slots.moved.contains(&instruction))
      return false;
    return !function.regions.servesOnlyIds(instruction);
  }

  void liftNested(const HostRegion &nested) {
    const Block outer = b.insertionBlock();
    llvm::SmallVector<Reference, 2> references;
    for (llvm::AllocaInst *slot : function.slots.references.lookup(&nested))
      references.emplace_back(slot, b.createLoad(terms.type(slot->getAllocatedType()),
                                                 scope.valueOf(slot, *nested.begin)));
    MarkText ops(scope, *nested.begin);
    Instruction &end = *piece(nested.endPiece).last;
    if (!ops) {
      b.setInsertionPointToEnd(outer);
      return poison(end);
    }
    scope.nest(nested.outlined == &nested, debugScopeOf(nested, function.regions),
               [&] { RegionLifter(function, nested, &ops, this).run(references); });
    for (const Op wrapped : llvm::drop_begin(ops.opened)) {
      b.setInsertionPointToEnd(wrapped.block());
      b.createYield();
    }
    for (const auto &[op, firstInside] : llvm::reverse(ops.targets))
      addImplicitMaps(scope, op, firstInside, ops.opened);
    b.setInsertionPointToEnd(outer);
    b.setLocation(terms.locate(end, piece(nested.endPiece + 1).number - 1));
    defineResult(end, ops.last);
  }

  void liftEnd(llvm::CallBase &mark) {
    Value result;
    const Type wanted = yieldedType(target);
    if (mark.arg_size() > 1) {
      result = scope.valueOf(mark.getArgOperand(1), mark);
      if (const Value converted = convert(scope, b, result, wanted))
        result = converted;
    } else if (const Value variable = text->updatedVariable()) {
      result = b.createLoad(wanted, variable);
    }
    if (mark.arg_size() > 2)
      terms.error(mark, "an end mark takes an id and at most one value");
    yield = b.createYield(result);
    scope.setOrigin(yield, Role::Native);
  }

  void poison(Instruction &mark) {
    if (!mark.getType()->isVoidTy())
      scope.define(&mark, b.constant(terms.module.poison(terms.type(mark.getType()))));
  }

  void defineResult(Instruction &mark, Op op) {
    if (mark.use_empty())
      return;
    const Type type = terms.type(mark.getType());
    const Value result = op.result() ? op.result() : createFlag(op);
    if (const Value converted = convert(scope, b, result, type))
      return scope.define(&mark, converted);
    terms.error(mark, "'" + op.mnemonic() + "' gives " + (op.result() ? "" : "only a flag, ") +
                          result.type().str() + ", but the mark returns " + type.str());
    poison(mark);
  }

  Value createFlag(Op op) {
    if (op.is<SectionOp>() || !op.has(Trait::Construct))
      return b.i1(false);
    const CancelKind kind =
        op.is<CancelOp>() ? op.as<CancelOp>().kind() : op.as<CancellationPointOp>().kind();
    const bool leavesInnermost = kind != CancelKind::None && kind != CancelKind::Parallel;
    if (resumption != Role::ResumeAny)
      resumption = leavesInnermost ? Role::ResumeAny : Role::Resume;
    terms.origins.ops[op].role = Role::Intercepted;
    const Value flag = b.createFreeze(b.i1(false));
    scope.setOrigin(flag.definingOp(), Role::Flag);
    return flag;
  }

  // Terminators.

  bool isInRegion(PieceId next) const { return blocks.contains(next); }

  Successor edge(const Instruction &from, PieceId to) {
    if (!isInRegion(to))
      return {termination()};
    if (const auto earlier = startTimes.find(to); earlier != startTimes.end())
      scope.checkLoop(earlier->second);
    Successor successor{blocks.at(to)};
    for (llvm::PHINode &phi : piece(to).last->getParent()->phis())
      successor.arguments.push_back(scope.valueOf(incomingValue(phi, *from.getParent()), phi));
    return successor;
  }

  /// A phi is searched edge by edge, so one with many edges gets an index.
  llvm::Value *incomingValue(llvm::PHINode &phi, const llvm::BasicBlock &from) {
    constexpr unsigned fewEdges = 16;
    if (phi.getNumIncomingValues() <= fewEdges)
      return phi.getIncomingValueForBlock(&from);
    if (!incoming.contains({&phi, &from}))
      for (const auto [block, value] : llvm::zip_equal(phi.blocks(), phi.incoming_values()))
        incoming[{&phi, block}] = value;
    return incoming.at({&phi, &from});
  }

  Block termination() {
    if (!terminating) {
      Builder there = b;
      there.setInsertionPointToEnd(terminating = b.appendBlock(target));
      terms.origins.ops[there.createUnreachable()].role = Role::Terminate;
    }
    return terminating;
  }

  void liftTerminator(PieceId id) {
    Instruction &end = *piece(id).last;
    llvm::SmallVector<PieceId, 2> next = function.regions.successorsOf(id);
    const bool isMark = kindOf(end) != Kind::None;
    // An exception that would leave the region ends the program, so the call need not catch it.
    if (isa<llvm::InvokeInst>(end) && !isMark && !isInRegion(next[1]))
      next.pop_back();

    // A call defines its result only for its first successor, and leaves for the others at once.
    llvm::SmallVector<Successor, 2> successors(next.size());
    for (size_t i = 1; i < next.size(); ++i)
      successors[i] = edge(end, next[i]);
    if (isa<llvm::CallBase, llvm::ResumeInst>(end) && !isMark)
      scope.lift(end);
    if (!next.empty())
      successors[0] = edge(end, next[0]);
    const Op op = createBranch(end, successors);
    const bool isNative = isMark || isa<llvm::IndirectBrInst, llvm::ResumeInst>(end);
    scope.setOrigin(op, isNative ? Role::Native : Role::Clone, &end);
  }

  Op createBranch(Instruction &end, llvm::ArrayRef<Successor> successors) {
    const auto operand = [&] { return scope.valueOf(end.getOperand(0), end); };
    if (isa<llvm::ReturnInst>(end))
      return b.createReturn(end.getNumOperands() != 0 ? operand() : Value());
    if (successors.empty())
      return b.createUnreachable();
    if (const auto *branch = dyn_cast<llvm::BranchInst>(&end); branch && branch->isConditional())
      return b.createCondBr(operand(), successors[0], successors[1]);
    if (successors.size() == 1 && !isa<llvm::SwitchInst>(end))
      return b.createBr(successors[0]);

    llvm::SmallVector<Value> cases;
    Value choice;
    if (auto *choose = dyn_cast<llvm::SwitchInst>(&end)) {
      choice = operand();
      for (const auto &label : choose->cases())
        cases.push_back(scope.valueOf(label.getCaseValue(), end));
    } else if (isa<llvm::IndirectBrInst>(end)) {
      return createJumpByLabel(end, successors);
    } else {
      choice = b.constant(terms.module.poison(terms.module.integerType(64)));
      for (size_t i = 1; i < successors.size(); ++i)
        cases.push_back(b.i64(int64_t(i)));
    }
    return b.createSwitch(choice, successors[0], cases, successors.drop_front());
  }

  /// The address of a block ties it to one function, so each has become a number.
  Op createJumpByLabel(Instruction &end, llvm::ArrayRef<Successor> successors) {
    SwitchOperands jump;
    jump.value = b.createPtrToInt(scope.valueOf(end.getOperand(0), end), b.i64(0).type());
    jump.otherwise = successors[0];
    llvm::SmallPtrSet<const llvm::Constant *, 8> seen;
    for (const auto [block, successor] : llvm::zip_equal(llvm::successors(&end), successors)) {
      const llvm::Constant *label = terms.origins.labels.lookup(llvm::BlockAddress::lookup(block));
      if (!label || !seen.insert(label).second)
        continue;
      jump.cases.push_back(scope.valueOf(label->getOperand(0), end));
      jump.destinations.push_back(successor);
    }
    return b.createSwitch(jump);
  }

  FunctionState &function;
  Scope &scope;
  Terms &terms;
  Builder &b;
  const HostRegion &region;
  /// Null for the function's body, as `parent` is.
  MarkText *text;
  RegionLifter *parent;
  Region target;
  bool isInTarget;

  llvm::SmallDenseMap<PieceId, Block, 8> blocks;
  /// For each piece that has been lifted, the scope's time at its start.
  llvm::SmallDenseMap<PieceId, unsigned, 8> startTimes;
  /// The pieces whose block the next one continues.
  llvm::SmallDenseSet<PieceId, 8> continued;
  llvm::DenseMap<std::pair<const llvm::PHINode *, const llvm::BasicBlock *>, llvm::Value *>
      incoming;
  Block terminating;
  Op yield;
  /// What the region's end must do for a thread that has got there on a cancellation flag.
  Role resumption = Role::Native;
};

} // namespace

void liftBody(llvm::Function &function, FuncOp op, SlotDefault byDefault, Terms &terms) {
  const size_t errors = terms.diagnostics.errorCount();
  const Regions regions(function, terms);
  if (terms.diagnostics.errorCount() != errors)
    return;
  const SlotPlan slots = planSlots(regions, byDefault, terms);
  FunctionState state{Scope(terms), regions, slots};
  Builder &b = state.scope.b;
  const Block entry = b.appendBlock(op.body(), regionArgumentTypes(op, 0));
  b.setInsertionPointToEnd(entry);
  for (const auto [parameter, value] : llvm::zip_equal(function.args(), entry.arguments())) {
    state.scope.define(&parameter, value);
    if (llvm::Type *object = parameter.getPointeeInMemoryValueType())
      state.scope.setVariable(value, terms.type(object));
  }
  RegionLifter(state, regions.all.front(), nullptr, nullptr).run();
}

} // namespace davit::marks
