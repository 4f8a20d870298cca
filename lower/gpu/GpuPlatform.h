// OpenMP's constructs on a GPU. What this emits is complete only after `finishGpuModule`.

#pragma once

#include "lower/openmp/Platform.h"

namespace davit {

class GpuPlatform final : public Platform {
public:
  bool isGpu() const override { return true; }
  bool admits(FunctionLowering &fn, Op op) override;
  void parallel(FunctionLowering &fn, ParallelOp op) override;
  void teams(FunctionLowering &fn, TeamsOp op) override;
  void combine(FunctionLowering &fn, Op construct, llvm::ArrayRef<Reduction> reductions,
               Level level) override;

  /// For code that no kernel of this module reaches, and that may well be unused on the device.
  void leaveRefusalsToLinkStep() { refusesAtOnce = false; }

private:
  bool refusesAtOnce = true;

  // Reductions.cpp
  void combineFromOneThread(FunctionLowering &fn, Op construct, const Reduction &reduction);
  void combineInTeam(FunctionLowering &fn, Op construct, const Reduction &reduction);
};

} // namespace davit
