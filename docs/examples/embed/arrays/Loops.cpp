// All that the compiler does to run its loops on threads and on devices.

#include "CodeGen.h"

#include <davit/Marks.h>

namespace {

using davit::Directive;

/// Has the directive's last op reduce into the accumulator, if the statement is a reduction.
void addReduction(Directive &directive, const Loop &loop) {
  const char *recipe = loop.statement.kind == Statement::Sum   ? "@add"
                       : loop.statement.kind == Statement::Min ? "@min"
                                                               : "@max";
  if (loop.reduces())
    directive << " reduction(" << recipe << " " << loop.output << ")";
}

/// Shares the iterations among the threads of a team, inside the constructs of `directive`.
void emitSharedLoop(llvm::IRBuilderBase &ir, const Loop &loop, Directive directive) {
  directive << " omp.wsloop";
  addReduction(directive, loop);
  llvm::Value *index = davit::createPlaceholder(ir, ir.getInt64Ty());
  directive << " omp.loop_nest " << index << " = 0 to " << ir.getInt64(loop.program.size)
            << " step 1";

  const davit::MarkedRegion region = davit::beginRegion(ir, directive);
  loop.emitBody(index);
  region.end(ir);
}

/// Applies a data construct to all elements of an array.
void mapArray(llvm::IRBuilderBase &ir, const char *construct, llvm::Value *array, int64_t size) {
  Directive directive{"%all = omp.map.bounds 0 to %1  %map = omp.map.info %0 : f64 bounds(%all) ",
                      {array, ir.getInt64(size - 1)}};
  davit::createMark(ir, directive << construct << " map(%map)");
}

} // namespace

void Threads::emitLoop(llvm::IRBuilderBase &ir, const Loop &loop) {
  emitSharedLoop(ir, loop, {"omp.parallel"});
}

void Device::emitLoop(llvm::IRBuilderBase &ir, const Loop &loop) {
  Directive directive{"omp.target omp.teams"};
  addReduction(directive, loop);
  emitSharedLoop(ir, loop, directive << " omp.parallel omp.distribute");
}

void Device::beginArray(llvm::IRBuilderBase &ir, llvm::Value *array, int64_t size) {
  mapArray(ir, "omp.target_enter_data", array, size);
}

void Device::endArray(llvm::IRBuilderBase &ir, llvm::Value *array, int64_t size) {
  mapArray(ir, "omp.target_exit_data", array, size);
}
