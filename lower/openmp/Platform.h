// What OpenMP's lowering asks of the machine that the code runs on. This class answers for libomp,
// on the host and on the `cpu` device; a GPU overrides it. All else is emitted the same everywhere.

#pragma once

#include "lower/FunctionLowering.h"

namespace davit {

struct Reduction;

/// Who shares a piece of work: nobody, the threads of a team, or the teams of a league.
enum class Level : uint8_t { Thread, Team, League };

/// One of those who share work, as two i64 values.
struct Worker {
  llvm::Value *number, *count;
};

class Platform {
public:
  Platform() = default;
  Platform(const Platform &) = delete;
  Platform &operator=(const Platform &) = delete;
  virtual ~Platform() = default;

  /// A GPU runs every task at once, never cancels, and shares out iterations one by one, so that
  /// neighbouring threads touch neighbouring memory.
  virtual bool isGpu() const { return false; }
  /// Whether the op can run here. If not, this reports why.
  virtual bool admits(FunctionLowering &, Op) { return true; }

  virtual void parallel(FunctionLowering &fn, ParallelOp op);
  virtual void teams(FunctionLowering &fn, TeamsOp op);
  /// The thread within its team (`Level::Team`), or the team within its league.
  virtual Worker worker(FunctionLowering &fn, Level level);
  /// Combines the copies into the originals, which all the workers of `level` do at the same time.
  virtual void combine(FunctionLowering &fn, Op construct, llvm::ArrayRef<Reduction> reductions,
                       Level level);
};

} // namespace davit
