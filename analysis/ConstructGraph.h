// Which constructs and functions the code of a module can go on to run.
//
// The nodes are the OpenMP constructs and the top-level ops that have a body. An edge leads from a
// node to what its own code reaches first: a construct nested in it, a callee, or a recipe that one
// of its clauses names. Code that no path reaches is left out. The module must verify.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseMap.h>

#include <vector>

namespace davit {

/// The innermost construct whose region holds the op; null if it is orphaned.
Op enclosingConstruct(Op op);

/// Like `Op::walk`, but leaves out the blocks that no path reaches, which are never lowered.
void walkReachable(Op op, llvm::function_ref<void(Op)> visit);

class ConstructGraph {
public:
  struct Edge {
    enum Kind : uint8_t {
      Nests,  ///< `site` is the construct `target`.
      Calls,  ///< `site` calls `target`, a function that the module defines.
      Uses,   ///< A clause of `site` names `target`: a recipe, a mapper or a copy function.
      Unknown ///< `site` is a `host` op or calls a declaration or a pointer. `target` is null.
    };
    Kind kind;
    /// Whether every run of the node's body gets to the site. A counted loop is taken to run.
    bool certain;
    Op site, target;
  };

  explicit ConstructGraph(const Module &module);

  /// In the order of the module.
  llvm::ArrayRef<Op> nodes() const { return order; }
  /// The node's place in `nodes()`: an index for side tables.
  size_t indexOf(Op node) const { return indices.find(node)->second; }
  /// Empty for an op that is no node.
  llvm::ArrayRef<Edge> edges(Op node) const;

  /// Whether the node can be reached from itself.
  bool isRecursive(Op node) const { return recursive[indexOf(node)]; }
  /// Each node after all that it reaches, except among those that reach each other.
  llvm::ArrayRef<Op> bottomUp() const { return calleesFirst; }

  /// Visits the edges of `start`, and once those of each target for which `follow` says so.
  void search(Op start, llvm::function_ref<bool(const Edge &)> follow) const;

private:
  size_t addNode(Op op);
  void addRegion(size_t node, Region region, bool certain);
  void addOp(size_t node, Op op, bool certain);
  void addUses(size_t node, Op op);
  void findCycles();

  std::vector<Op> order, calleesFirst;
  llvm::DenseMap<Op, size_t> indices;
  std::vector<llvm::SmallVector<Edge, 1>> outgoing;
  std::vector<bool> recursive;
};

} // namespace davit
