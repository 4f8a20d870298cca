// OpenMP's constructs on a GPU. What this emits is complete only after `finishGpuModule`.

#pragma once

#include "lower/openmp/Platform.h"
#include "lower/openmp/TaskReductions.h"

namespace davit {

class GpuPlatform final : public Platform {
  void lower(FunctionLowering &fn, Op op, Emit usual) override;

  Worker worker(FunctionLowering &fn, Level level) override;
  void prepareBarrier(FunctionLowering &, Caller) override {}
  void combine(FunctionLowering &fn, Op construct, llvm::ArrayRef<Reduction> reductions,
               Level level) override;
  bool lockWideAtomic(FunctionLowering &fn, const AtomicAccess &access, Emit plainAccess) override;

  /// Neighbouring threads should touch neighbouring memory.
  bool interleavesIterations() const override { return true; }
  bool dispatchesEveryLoop(const LowerOptions &) const override { return false; }
  void dispatch(FunctionLowering &fn, Op loop, Range range, llvm::omp::OMPScheduleType kind,
                llvm::Value *chunk, ChunkBody body) override;
  bool hasVectorLanes() const override { return false; } // a GPU uses threads instead
  bool canBufferScans() const override { return false; }

  // Each task runs at once and in place. That meets its dependences, and lets it reduce into the
  // original.
  void loopTask(FunctionLowering &fn, TaskloopOp op, Range range, Range all,
                const FromCreator &totals) override;
  void beginTaskgroup(FunctionLowering &, Op, llvm::ArrayRef<TaskReduction>) override {}
  void endTaskgroup(FunctionLowering &, Op) override {}
  llvm::Value *taskCopy(FunctionLowering &, Op, const TaskReduction &target,
                        llvm::Value *) override {
    return target.original;
  }

  // Reductions.cpp
  void combineFromOneThread(FunctionLowering &fn, Op construct, const Reduction &reduction);
  void combineInTeam(FunctionLowering &fn, Op construct, const Reduction &reduction);
};

} // namespace davit
