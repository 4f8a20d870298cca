// What `davit explain` says of each kernel beside its mode: its launch, and its idle threads.

#pragma once

#include "analysis/KernelModes.h"
#include "analysis/TeamLevel.h"

namespace davit::cli {

/// The launch on a GPU. A number that only the running program knows is absent.
struct LaunchReport {
  std::optional<uint64_t> teams, threads;
  std::string description;
};

struct Warning {
  Op loop;
  /// It continues "the loop at PLACE".
  std::string text;
};

class KernelReports {
public:
  explicit KernelReports(ModuleAnalysis &analysed);

  LaunchReport launchOf(TargetOp target);
  /// The loops that leave all but one of a team's threads idle.
  llvm::SmallVector<Warning> warningsOf(TargetOp target);

private:
  /// What the parallel regions behind a node of the graph ask for.
  struct Regions {
    uint64_t mostThreads = 0;
    /// A loop that is shared among threads, where there is only one.
    Op loneLoop{};
  };
  Regions regionsOf(Op node) const;

  ModuleAnalysis &analysis;
  TeamLevel teamLevel;
  std::vector<Regions> regions;
};

} // namespace davit::cli
