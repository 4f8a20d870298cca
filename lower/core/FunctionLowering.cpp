#include "lower/core/FunctionLowering.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace davit {
namespace {

llvm::Function *createOutlined(FunctionLowering &outer, const llvm::Twine &suffix,
                               llvm::FunctionType *type, Op source) {
  // Named after the source's function, so that names stay short however deep the nest is.
  const llvm::StringRef base = source.topLevel().symbol().str();
  auto *outlined = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage,
                                          base + "_" + suffix, outer.module.output);
  inheritAttributes(*outlined, *outer.function);
  outlined->setDoesNotThrow();
  outer.module.changes.adopt(outlined, source.location());
  if (llvm::DISubprogram *subprogram = outer.function->getSubprogram()) {
    Location start = source.location();
    if (const llvm::DebugLoc &at = outer.b.getCurrentDebugLocation(); at && !start.line)
      start.line = at.getLine();
    outer.module.lines.describe(outlined, start, subprogram);
  }
  return outlined;
}

} // namespace

void inheritAttributes(llvm::Function &inner, const llvm::Function &outer) {
  using Kind = llvm::Attribute::AttrKind;
  // clang-format off
  static constexpr Kind inherited[] = {
      Kind::DisableSanitizerInstrumentation, Kind::FnRetThunkExtern, Kind::MinSize,
      Kind::NoImplicitFloat, Kind::NoProfile, Kind::NoRedZone, Kind::NoSanitizeBounds,
      Kind::NoSanitizeCoverage, Kind::NullPointerIsValid, Kind::OptForFuzzing,
      Kind::OptimizeForDebugging, Kind::OptimizeForSize, Kind::OptimizeNone, Kind::SafeStack,
      Kind::SanitizeAddress, Kind::SanitizeAllocToken, Kind::SanitizeHWAddress,
      Kind::SanitizeMemTag, Kind::SanitizeMemory, Kind::SanitizeNumericalStability,
      Kind::SanitizeThread, Kind::SanitizeType, Kind::ShadowCallStack, Kind::SkipProfile,
      Kind::SpeculativeLoadHardening, Kind::StackAlignment, Kind::StackProtect,
      Kind::StackProtectReq, Kind::StackProtectStrong, Kind::StrictFP, Kind::UWTable,
      Kind::VScaleRange};
  // clang-format on
  llvm::AttrBuilder kept(inner.getContext());
  for (const llvm::Attribute attribute : outer.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() || llvm::is_contained(inherited, attribute.getKindAsEnum()))
      kept.addAttribute(attribute);
  if (outer.hasOptNone()) // LLVM allows that only with this
    kept.addAttribute(Kind::NoInline);
  inner.addFnAttrs(kept);
  if (outer.hasPersonalityFn())
    inner.setPersonalityFn(outer.getPersonalityFn());
  if (outer.hasGC())
    inner.setGC(outer.getGC());
}

struct FunctionLowering::RegionExit {
  llvm::BasicBlock *block;
  llvm::Value *fallback;
  llvm::SmallVector<std::pair<llvm::Value *, llvm::BasicBlock *>, 2> results{};
};

FunctionLowering::FunctionLowering(ModuleLowering &parent, llvm::Function *target, Op source)
    : module(parent), function(target), b(parent.context),
      entryBlock(llvm::BasicBlock::Create(parent.context, "entry", target)) {
  b.SetInsertPoint(entryBlock);
  if (llvm::DISubprogram *subprogram = target->getSubprogram())
    b.SetCurrentDebugLocation(debugLocation({{}, subprogram->getLine()}, subprogram));
  locate(source.location());
  continueIn(block("start"));
}

FunctionLowering::FunctionLowering(FunctionLowering &outer, const llvm::Twine &suffix,
                                   llvm::FunctionType *type, Op source)
    : FunctionLowering(outer.module, createOutlined(outer, suffix, type, source), source) {}

llvm::Value *FunctionLowering::value(Value operand) {
  if (!operand)
    return nullptr;
  if (const Constant known = operand.constant()) {
    llvm::Constant *constant = module.types.constant(known);
    auto *global = llvm::dyn_cast<llvm::GlobalValue>(constant);
    if (global && global->isThreadLocal())
      return b.CreateThreadLocalAddress(global);
    return constant;
  }
  if (llvm::Value *found = mapped.lookup(operand))
    return found;
  error(module.openOps.empty() ? operand.block().region().owner() : module.openOps.back().first,
        "an operand is needed before the construct that defines it has begun");
  return llvm::PoisonValue::get(type(operand.type()));
}

llvm::SmallVector<llvm::Value *> FunctionLowering::values(List<Value> operands) {
  return llvm::map_to_vector(operands, [&](Value operand) { return value(operand); });
}

llvm::SmallVector<llvm::Value *> FunctionLowering::parameters() const {
  return llvm::to_vector_of<llvm::Value *>(llvm::make_pointer_range(function->args()));
}

llvm::Value *FunctionLowering::integer(Value operand, llvm::Type *width) {
  return operand ? b.CreateSExtOrTrunc(value(operand), width) : nullptr;
}

void FunctionLowering::locate(Location location) {
  if (module.isInlining || !location.line)
    return;
  if (llvm::DISubprogram *subprogram = function->getSubprogram())
    b.SetCurrentDebugLocation(debugLocation(location, subprogram, b.getCurrentDebugLocation()));
}

void FunctionLowering::lower(Op op) {
  assert(!b.GetInsertBlock()->getTerminator() && "the builder stands in an open block");
  locate(op.location());
  module.handlers.lowerOp(*this, op);
  if (llvm::Value *result = op.result() ? mapped.lookup(op.result()) : nullptr;
      result && isOvergrownConstant(result))
    bind(op.result(), b.CreateFreeze(result));
}

void FunctionLowering::poison(Op op) {
  if (op.result())
    bind(op.result(), llvm::PoisonValue::get(type(op.result().type())));
}

void FunctionLowering::handle(Op op, Emit handler) {
  const size_t errors = module.diagnostics.errorCount();
  module.openOps.emplace_back(op, 0);
  handler();
  const uint32_t taken = module.openOps.pop_back_val().second;
  if (module.diagnostics.errorCount() != errors) // the handler may have stopped halfway
    return;
  for (auto [index, clause] : llvm::enumerate(op.info().clauses))
    if (!((taken >> index) & 1U) && op.isPresent(clause))
      error(op, "clause '" + llvm::StringRef(clause.keyword) + "' of '" + op.mnemonic() +
                    "' is not supported here");
}

void FunctionLowering::markTaken(Op op, ClauseCode clause) {
  for (auto &[open, taken] : llvm::reverse(module.openOps)) {
    if (open == op) {
      taken |= 1U << (op.info().findClause(clause) - op.info().clauses.data());
      return;
    }
  }
}

llvm::Value *FunctionLowering::lowerRegion(Region region, llvm::ArrayRef<llvm::Value *> arguments,
                                           llvm::Value *fallback) {
  const Block first = region.entry();
  if (!first)
    return fallback;
  for (auto [argument, given] : llvm::zip(first.arguments(), arguments))
    bind(argument, given);
  const llvm::DebugLoc outerLocation = b.getCurrentDebugLocation();

  llvm::Value *result = fallback;
  if (auto last = first.back().as<YieldOp>()) { // straight code needs no blocks
    for (Op op = first.front(); op != last; op = op.next())
      lower(op);
    result = last.value() ? value(last.value()) : fallback;
  } else {
    RegionExit exit{block("region.end"), fallback};
    RegionExit *outerExit = std::exchange(regionExit, &exit);
    lowerBlocks(region);
    regionExit = outerExit;
    continueIn(exit.block);
    if (exit.results.size() == 1) {
      result = exit.results.front().first;
    } else if (!exit.results.empty()) {
      llvm::PHINode *merged = b.CreatePHI(exit.results.front().first->getType(), 2);
      for (auto [yielded, from] : exit.results)
        merged->addIncoming(yielded, from);
      result = merged;
    }
  }
  b.SetCurrentDebugLocation(outerLocation);
  return result;
}

// Dominators come first, so every value is bound before it is used.
void FunctionLowering::lowerBlocks(Region region) {
  const llvm::SmallVector<Block, 8> order = region.reachableBlocks();
  for (const Block source : llvm::drop_begin(order)) {
    llvm::BasicBlock *target = blocks[source] = block(source.name().str());
    for (const Value argument : source.arguments())
      bind(argument, llvm::PHINode::Create(type(argument.type()), 2, "", target));
  }
  for (const Block source : order) {
    if (source != order.front())
      continueIn(blocks[source]);
    for (const Op op : source.ops())
      lower(op);
  }
}

void FunctionLowering::yield(llvm::Value *result) {
  assert(regionExit && "a yield stands in a region that is being lowered");
  if (llvm::Value *given = result ? result : regionExit->fallback)
    regionExit->results.emplace_back(given, b.GetInsertBlock());
  b.CreateBr(regionExit->block);
}

llvm::AllocaInst *FunctionLowering::slot(llvm::Type *of, const llvm::Twine &name,
                                         llvm::Value *count) {
  const llvm::DataLayout &layout = module.output.getDataLayout();
  return new llvm::AllocaInst(of, layout.getAllocaAddrSpace(), count, layout.getPrefTypeAlign(of),
                              name, entryBlock->getTerminator()->getIterator());
}

llvm::AllocaInst *FunctionLowering::slotWith(llvm::Value *initial, const llvm::Twine &name) {
  llvm::AllocaInst *made = slot(initial->getType(), name);
  b.CreateStore(initial, made);
  return made;
}

llvm::BasicBlock *FunctionLowering::block(const llvm::Twine &name) {
  return llvm::BasicBlock::Create(module.context, name);
}

void FunctionLowering::continueIn(llvm::BasicBlock *next) {
  llvm::BasicBlock *current = b.GetInsertBlock();
  if (!current->getTerminator())
    b.CreateBr(next);
  if (!next->getParent())
    next->insertInto(function, current->getNextNode());
  b.SetInsertPoint(next);
}

void FunctionLowering::emitIf(llvm::Value *condition, Emit then, Emit otherwise) {
  llvm::BasicBlock *yes = block("if.then"), *end = block("if.end");
  llvm::BasicBlock *no = otherwise ? block("if.else") : end;
  b.CreateCondBr(condition, yes, no);
  continueIn(yes);
  then();
  if (otherwise) {
    if (!b.GetInsertBlock()->getTerminator())
      b.CreateBr(end);
    continueIn(no);
    otherwise();
  }
  continueIn(end);
}

llvm::Value *FunctionLowering::valueIf(llvm::Value *condition,
                                       llvm::function_ref<llvm::Value *()> compute,
                                       llvm::Value *otherwise) {
  llvm::AllocaInst *result = slotWith(otherwise);
  emitIf(condition, [&] { b.CreateStore(compute(), result); });
  return load(result);
}

void FunctionLowering::emitWhile(llvm::function_ref<llvm::Value *()> condition, Emit body) {
  llvm::BasicBlock *test = block("while.test"), *again = block("while.body");
  llvm::BasicBlock *end = block("while.end");
  continueIn(test);
  b.CreateCondBr(condition(), again, end);
  continueIn(again);
  body();
  b.CreateBr(test);
  continueIn(end);
}

llvm::BranchInst *FunctionLowering::emitFor(llvm::Value *begin, llvm::Value *end, llvm::Value *step,
                                            llvm::function_ref<void(llvm::Value *)> body) {
  llvm::BasicBlock *before = b.GetInsertBlock(), *loop = block("loop"), *after = block("loop.end");
  b.CreateCondBr(b.CreateICmpULT(begin, end), loop, after);
  continueIn(loop);
  llvm::PHINode *index = b.CreatePHI(begin->getType(), 2);
  index->addIncoming(begin, before);
  body(index);
  llvm::Value *next = b.CreateNUWAdd(index, step);
  index->addIncoming(next, b.GetInsertBlock());
  llvm::BranchInst *latch = b.CreateCondBr(b.CreateICmpULT(next, end), loop, after);
  continueIn(after);
  return latch;
}

void FunctionLowering::emitFor(llvm::Value *count, llvm::function_ref<void(llvm::Value *)> body) {
  llvm::Type *width = count->getType();
  emitFor(llvm::ConstantInt::get(width, 0), count, llvm::ConstantInt::get(width, 1), body);
}

void FunctionLowering::finish(llvm::Value *result) {
  llvm::BasicBlock *last = b.GetInsertBlock();
  if (last->hasNPredecessors(0) && last->empty())
    last->eraseFromParent();
  else
    emitReturn(b, result);
  moveScopesIntoOwnSubprogram(*function);
}

void hoistSlots(llvm::iterator_range<llvm::BasicBlock::iterator> code, llvm::BasicBlock &entry) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(code))
    if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction); slot && slot->isStaticAlloca())
      slot->moveBefore(entry, entry.begin());
}

void spliceFunction(llvm::Function *function, llvm::ArrayRef<llvm::Value *> arguments,
                    llvm::IRBuilderBase &b, llvm::BasicBlock *entry) {
  for (auto [parameter, argument] : llvm::zip_equal(function->args(), arguments))
    parameter.replaceAllUsesWith(argument);

  // The instructions after the insertion point move to a new block.
  llvm::BasicBlock *before = b.GetInsertBlock();
  llvm::Function *caller = before->getParent();
  auto *after = llvm::BasicBlock::Create(b.getContext(), "", caller, before->getNextNode());
  if (b.GetInsertPoint() != before->end()) {
    after->splice(after->end(), before, b.GetInsertPoint(), before->end());
    after->replaceSuccessorsPhiUsesWith(before, after);
  }
  const llvm::DebugLoc location = b.getCurrentDebugLocation();
  b.SetInsertPoint(before);
  b.CreateBr(&function->getEntryBlock());

  hoistSlots(function->getEntryBlock(), *entry);
  for (llvm::BasicBlock &block : *function) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) {
      block.getTerminator()->eraseFromParent();
      b.SetInsertPoint(&block);
      b.CreateBr(after);
    }
  }
  if (function->hasPersonalityFn() && !caller->hasPersonalityFn())
    caller->setPersonalityFn(function->getPersonalityFn());
  if (function->hasGC() && !caller->hasGC())
    caller->setGC(function->getGC());
  caller->splice(after->getIterator(), function);
  function->eraseFromParent();
  b.SetInsertPoint(after, after->begin());
  b.SetCurrentDebugLocation(location);
}

} // namespace davit
