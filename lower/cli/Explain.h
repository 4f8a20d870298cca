// `davit explain`: a module's constructs and how its kernels run, in three forms.

#pragma once

#include "analysis/ConstructGraph.h"
#include "lower/cli/KernelReport.h"
#include "lower/cli/MemoryReport.h"
#include "lower/cli/Options.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/raw_ostream.h>

namespace davit::cli {

class Explanation {
public:
  Explanation(const Module &module, const Options &options);

  /// Each function's constructs, nested, and its calls of functions that lead to more.
  void printTree(llvm::raw_ostream &out) const;
  /// The same as a Graphviz graph, in which calls are arrows between the functions.
  void printDot(llvm::raw_ostream &out) const;
  /// The kernels alone.
  void printJson(llvm::raw_ostream &out) const;

  bool hasKernels() const { return !modes.empty(); }
  /// The tree and the JSON need this if there are kernels. It takes a lowering, so it comes later.
  std::optional<MemoryReports> memory;

private:
  using Edge = ConstructGraph::Edge;

  /// What is said of a kernel beside its name and mode.
  struct Details {
    LaunchReport launch;
    llvm::SmallVector<Warning> warnings;
  };

  std::string placeOf(Op op) const;
  std::string reasonOf(const ModeChoice &choice) const;
  bool isRelevant(Op node) const { return relevant[graph.nodeOf(node)]; }
  bool isRecursive(Op function) const;
  bool isShown(const Edge &edge) const;
  std::string textOf(const Warning &warning) const;
  /// The lines under a target region in the tree.
  llvm::SmallVector<std::string> linesOf(Op kernel) const;
  void printBranch(llvm::raw_ostream &out, Op node, unsigned depth) const;
  std::string styleOf(Op node) const;

  const Options &options;
  ModuleAnalysis analysis;
  const ConstructGraph &graph;
  ModeChoices modes;
  llvm::MapVector<Op, std::string> kernelNames;
  llvm::DenseMap<Op, Details> details;
  /// By node: whether it is a construct, or leads to one or to an obstacle.
  std::vector<bool> relevant;
  std::vector<uint32_t> components;
  llvm::DenseSet<Op> obstacles;
};

} // namespace davit::cli
