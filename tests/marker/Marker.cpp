#include "tests/marker/Marker.h"

#include "analysis/Constructs.h"
#include "ir/text/Printer.h"
#include "ir/text/TermPrinter.h"
#include "lower/api/Pipeline.h"

namespace davit::marker {
namespace {

/// The op that goes into the same mark as `outer`; null if the host's code begins there.
Op combinedWith(const Style &style, Op outer) {
  const Op inner = outer.region(0).entry().front();
  if (outer.has(Trait::LoopWrapper))
    return inner;
  // The slots that keep values are the host's business, so the text of a mark cannot reach them.
  const bool needsSlots =
      isTask(inner) || (outer.is<LoopNestOp>() && style.has(outer, Habit::Variables));
  const bool isAlone = inner.regionCount() != 0 && inner.next().is<YieldOp>();
  return style.has(outer, Habit::Combine) && isAlone && !needsSlots && !inner.result() &&
                 !outer.result()
             ? inner
             : Op();
}

bool fitsInText(AtomicUpdateOp update) {
  const Block body = update.body().entry();
  return !body.next() && llvm::all_of(body.ops(), [](Op op) {
    return (op.has(Trait::Pure) && !isAnyOf<GepOp>(op)) || op.is<YieldOp>();
  });
}

bool mayBeCancelled(Op op) {
  return isAnyOf<CancelOp, CancellationPointOp, BarrierOp>(op) ||
         (isWorksharing(op) && !NowaitClause(op));
}

/// Emits the marks of an op, with the code between them, and returns what the last one gives.
llvm::Value *emitMarks(Frame &frame, Op op, llvm::Type *result) {
  MarkText text(frame);
  if (op.is<AtomicUpdateOp>() && frame.style.has(op, Habit::Bodies) &&
      fitsInText(op.as<AtomicUpdateOp>())) {
    text.addWithBody(op);
    return frame.mark(text.directive, result);
  }
  text.add(op);
  if (op.regionCount() == 0)
    return frame.mark(text.directive, result);
  while (const Op inner = combinedWith(frame.style, op))
    text.add(op = inner);

  frame.begin(text.directive, op);
  llvm::Value *yielded = frame.fn.lowerRegion(op.region(0));
  // In straight code the yield has no handler, which would have read its value.
  if (const Value last = op.region(0).entry().back().as<YieldOp>().value())
    yielded = frame.read(last);
  return frame.end(result, yielded);
}

void markOp(Frame &frame, Op op) {
  FunctionLowering &fn = frame.fn;
  if (frame.isInRegion() && frame.style.has(op, Habit::Flags) && mayBeCancelled(op))
    return frame.leaveIf(emitMarks(frame, op, fn.b.getInt32Ty()));
  if (!op.result())
    return void(emitMarks(frame, op, nullptr));
  llvm::Type *type = fn.type(op.result().type());
  if (!op.has(Trait::Mpi) || !op.result().type().is(Type::Opaque))
    return fn.bind(op.result(), emitMarks(frame, op, type));
  llvm::Value *handle = emitMarks(frame, op, fn.b.getInt64Ty());
  fn.bind(op.result(),
          type->isPointerTy() ? fn.b.CreateIntToPtr(handle, type) : fn.b.CreateTrunc(handle, type));
}

void emitOp(FunctionLowering &fn, Op op) {
  if (!op.topLevel().is<FuncOp>())
    return allHandlers().lowerOp(fn, op);
  Frame &frame = fn.part<Frame>();
  if (const Block start = op.topLevel().region(0).entry(); op == start.front())
    for (const Value parameter : start.arguments())
      frame.keep(parameter);
  if (isDescription(op))
    return;
  if (isMarked(op.info())) {
    markOp(frame, op);
  } else {
    op.forEachOperand([&](Value operand) {
      if (frame.slotOf(operand))
        fn.bind(operand, frame.read(operand));
    });
    allHandlers().lowerOp(fn, op);
  }
  if (op.is<AllocaOp>())
    frame.place(op.as<AllocaOp>());
  else if (op.result())
    frame.keep(op.result());
}

/// A host knows nothing of the runtimes' names, and leaves `noalias` as it is.
Handlers hostHandlers() {
  return {.lowerOp = emitOp,
          .finishFunction = [](FunctionLowering &fn, FuncOp op) { fn.part<Frame>().finish(op); },
          .finishModule = [](ModuleLowering &) {},
          .opaqueType = allHandlers().opaqueType,
          .reserveName = [](ModuleLowering &, Op) {},
          .calleeFor = [](ModuleLowering &, llvm::Value *callee) { return callee; },
          .addressFor = [](ModuleLowering &, llvm::GlobalValue *global) -> llvm::Constant * {
            return global;
          }};
}

/// A declaration that says no more of the function or global than that it is on the devices.
std::string printDeclareTarget(Op op) {
  Module stubs;
  const DeclareTargetClause clause(op);
  const auto fill = [&](auto operands, Type type) {
    operands.name = stubs.symbol(op.symbol().str());
    operands.type = type;
    operands.declareTarget = clause.declareTarget();
    operands.deviceType = clause.deviceType();
    return operands;
  };
  if (op.is<FuncOp>())
    Builder(stubs).createFunc(fill(FuncOperands(), stubs.functionType({}, {})));
  else
    Builder(stubs).createGlobal(fill(GlobalOperands(), stubs.integerType(8)));
  return text::printAlone(stubs.ops().front());
}

void declare(const Module &module, llvm::Module &output, Slots slots, Coverage &coverage) {
  std::string attributes = slots == Slots::InPlace   ? "module \"slots\" = \"shared\"\n"
                           : slots == Slots::Default ? "module \"slots\" = \"private\"\n"
                           : slots == Slots::Ordered ? "module \"slots\" = \"ordered\"\n"
                                                     : "";
  for (const Attribute &attribute : module.attributes().list()) {
    if (attribute.name.str() == "triple" || attribute.name.str() == "data_layout")
      continue;
    text::printString(attributes += "module ", attribute.name.str());
    text::printString(attributes += " = ", attribute.text.str());
    attributes += '\n';
  }
  if (!attributes.empty())
    declareForMarks(output, attributes);
  for (const Op op : module.ops()) {
    if (!isAnyOf<FuncOp, GlobalOp>(op)) {
      declareForMarks(output, text::printAlone(op));
      op.walk([&](Op inner) { coverage.add(inner); });
    } else if (DeclareTargetClause(op)) {
      declareForMarks(output, printDeclareTarget(op));
    }
  }
}

} // namespace

Diagnostics markModule(Module &module, llvm::Module &output, const Style &style,
                       const LowerOptions &options, Coverage &coverage) {
  declareDeviceGlobals(module);
  for (const Op function : module.ops())
    if (function.is<FuncOp>() && style.has(function, Habit::Implicit))
      function.walk([&](Op op) {
        if (op.is<TargetOp>())
          leaveImplicit(module, op.as<TargetOp>());
      });

  Diagnostics diagnostics;
  TargetChoice target(module, output, diagnostics);
  target.keep();
  ModuleAnalysis analysis(module);
  const Handlers handlers = hostHandlers();
  ModuleLowering lowering(analysis, output, options, handlers, diagnostics);
  lowering.part<Style>() = style;
  for (const Op op : module.ops())
    if (isAnyOf<FuncOp, GlobalOp>(op))
      lowering.symbols.get(op.symbol());
  if (lowering.finish())
    declare(module, output, style.slots, coverage);
  coverage.merge(lowering.part<Coverage>());
  return diagnostics;
}

} // namespace davit::marker
