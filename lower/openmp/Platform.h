// What OpenMP's lowering asks of the machine that the code runs on. This class answers for libomp,
// on the host and on the `cpu` device; a GPU overrides it. All else is emitted the same everywhere.
// Each function is defined in the file of its topic.

#pragma once

#include "lower/openmp/LoopNest.h"
#include "lower/runtime/Runtime.h"

namespace davit {

struct AtomicAccess;
struct Reduction;
struct TaskReduction;

/// Who shares a piece of work: nobody, the threads of a team, or the teams of a league.
enum class Level : uint8_t { Thread, Team, League };

/// One of those who share work, as two i64 values.
struct Worker {
  llvm::Value *number, *count;
};

/// What the creator of a taskloop's tasks gives to the `simd` inside, by that op's operands: the
/// value from which a linear variable starts, or the total into which a reduction goes. A late task
/// cannot read the originals, since an early one may have changed them.
using FromCreator = llvm::DenseMap<Value, llvm::Value *>;

class Platform {
public:
  Platform() = default;
  Platform(const Platform &) = delete;
  virtual ~Platform() = default;

  /// Lowers any op: by the op's `usual` handler, in a way of its own, or by refusing it.
  virtual void lower(FunctionLowering &fn, Op op, Emit usual);

  // Teams of threads.

  /// The thread within its team (`Level::Team`), or the team within its league.
  virtual Worker worker(FunctionLowering &fn, Level level);
  /// Must precede each call of the runtime that holds a barrier.
  virtual void prepareBarrier(FunctionLowering &fn, Caller caller);
  /// Combines the copies into the originals, which all the workers of `level` do at the same time.
  virtual void combine(FunctionLowering &fn, Op construct, llvm::ArrayRef<Reduction> reductions,
                       Level level);
  /// Emits `plainAccess`, to a value too wide for an atomic instruction, under a lock. Returns
  /// false, and emits nothing, if such values are left to libatomic.
  virtual bool lockWideAtomic(FunctionLowering &, const AtomicAccess &, Emit /*plainAccess*/) {
    return false;
  }

  // Loops.

  /// Whether a loop that names no schedule deals out its iterations one by one, and not in blocks.
  virtual bool interleavesIterations() const { return false; }
  /// Whether even the schedules that Davit could compute itself go through `dispatch`.
  virtual bool dispatchesEveryLoop(const LowerOptions &options) const {
    return options.runtimeSchedules;
  }
  /// Has the runtime hand out the range to the team, in chunks of the i64 size `chunk`.
  virtual void dispatch(FunctionLowering &fn, Op loop, Range range, llvm::omp::OMPScheduleType kind,
                        llvm::Value *chunk, ChunkBody body);
  /// Whether `simd` asks for vector instructions.
  virtual bool hasVectorLanes() const { return true; }
  /// Whether each thread can afford a heap buffer for its iterations of a scan.
  virtual bool canBufferScans() const { return true; }

  // Tasks.

  /// Makes the task of a taskloop that runs `range`, out of `all` its iterations.
  virtual void loopTask(FunctionLowering &fn, TaskloopOp op, Range range, Range all,
                        const FromCreator &totals);
  virtual void beginTaskgroup(FunctionLowering &fn, Op op, llvm::ArrayRef<TaskReduction> targets);
  virtual void endTaskgroup(FunctionLowering &fn, Op op);
  /// Where the running task reduces into. Without `key`, the task reads that from the variable.
  virtual llvm::Value *taskCopy(FunctionLowering &fn, Op op, const TaskReduction &target,
                                llvm::Value *key);
};

/// The part of a ModuleLowering that holds its platform.
struct ChosenPlatform {
  std::unique_ptr<Platform> platform = std::make_unique<Platform>();
};

inline Platform &platformOf(FunctionLowering &fn) {
  return *fn.module.part<ChosenPlatform>().platform;
}

} // namespace davit
