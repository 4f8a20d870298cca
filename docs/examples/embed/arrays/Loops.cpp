// All that the compiler does to run its loops on threads and on devices.

#include "CodeGen.h"

#include <davit/Shorthand.h>

namespace {

using davit::MapType;
using davit::Reducer;
using Values = llvm::ArrayRef<davit::Value>;

bool show(const davit::Diagnostics &found) {
  llvm::errs() << found.str();
  return !found.failed();
}

/// Has a construct reduce into `accumulator`, if the statement is a reduction.
void addReduction(davit::Builder &b, davit::ReductionClauseOps &clause, const Loop &loop,
                  davit::Value accumulator) {
  if (!loop.reduces())
    return;
  const Reducer reducer = loop.statement.kind == Statement::Sum   ? Reducer::Add
                          : loop.statement.kind == Statement::Min ? Reducer::Min
                                                                  : Reducer::Max;
  const davit::Type f64 = b.module().floatType(davit::FloatKind::Double);
  clause.reductionSyms = {declareReduction(b, reducer, f64)};
  clause.reductionVars = {accumulator};
}

/// Shares the iterations among the threads of a team.
void createSharedLoop(davit::Builder &b, const Loop &loop, davit::Value output, Values inputs) {
  davit::WsloopOperands shared;
  addReduction(b, shared, loop, output);
  b.createWsloop(shared, [&](Values copies) {
    createCountedLoop(b, b.i64(0), b.i64(loop.program.size), [&](davit::Value index) {
      std::vector<davit::Value> values{index, loop.reduces() ? copies[0] : output};
      llvm::append_range(values, inputs);
      createHostCode(b, values, loop.emitBody);
    });
  });
}

/// Says what goes to the device, and what comes back.
davit::TargetOperands describeTransfers(davit::Fragment &b, const Loop &loop) {
  const davit::Type f64 = b.module().floatType(davit::FloatKind::Double);
  const davit::Value size = b.i64(loop.program.size), output = b.use(loop.operands[0]);
  davit::TargetOperands target;
  target.maps = {loop.reduces() ? createMap(b, MapType::To | MapType::From, f64, output)
                                : createMap(b, MapType::From, f64, output, size)};
  for (llvm::Value *input : llvm::drop_begin(loop.operands))
    if (input->getType()->isPointerTy())
      target.maps.push_back(createMap(b, MapType::To, f64, b.use(input), size));
    else
      target.values.push_back(b.use(input));
  return target;
}

} // namespace

bool emitThreadedLoop(llvm::IRBuilderBase &ir, const Loop &loop) {
  return show(davit::lowerInPlace(ir, [&](davit::Fragment &b) {
    b.setLocation(loop.program.file, loop.statement.line);
    std::vector<davit::Value> inputs;
    for (llvm::Value *input : llvm::drop_begin(loop.operands))
      inputs.push_back(b.use(input));
    const davit::Value output = b.use(loop.operands[0]);
    b.createParallel({}, [&](Values) { createSharedLoop(b, loop, output, inputs); });
  }));
}

bool emitOffloadedLoop(llvm::IRBuilderBase &ir, const Loop &loop, llvm::StringRef device) {
  const auto build = [&](davit::Fragment &b) {
    b.setLocation(loop.program.file, loop.statement.line);
    b.createTarget(describeTransfers(b, loop), [&](Values onDevice) {
      davit::TeamsOperands league;
      addReduction(b, league, loop, onDevice[0]);
      b.createTeams(league, [&](Values copies) {
        const davit::Value output = loop.reduces() ? copies[0] : onDevice[0];
        b.createParallel({}, [&](Values) {
          b.createDistribute(
              {}, [&](Values) { createSharedLoop(b, loop, output, onDevice.drop_front()); });
        });
      });
    });
  };
  return show(davit::lowerInPlace(ir, build, {.offload = device.str()}));
}
