// The analyses of one verified module, each made when it is first asked for. The host's lowering
// and the device's share them. The module must not change while this object lives.

#pragma once

#include "analysis/AddressUses.h"
#include "analysis/Captures.h"
#include "analysis/EffectAnalysis.h"

namespace davit {

class ModuleAnalysis {
public:
  explicit ModuleAnalysis(const Module &analysed);
  ~ModuleAnalysis();

  const Module &module;

  const ConstructGraph &graph() const { return *constructGraph; }
  /// The constructs that some path reaches, in the order of the module.
  llvm::ArrayRef<Op> constructs() const { return allConstructs; }
  const EffectAnalysis &effects();
  /// The uses of addresses in the recipes and the target regions.
  const AddressUses &addressUses();
  /// The captures in the top-level op that holds `op`. They are kept until `forgetCaptures`.
  const Captures &captures(Op op);
  void forgetCaptures(Op topLevel) { knownCaptures.erase(topLevel); }
  /// Whether the op stands in a target region, or in code that one reaches by calls and clauses.
  bool isReachedByKernel(Op op);

private:
  std::unique_ptr<ConstructGraph> constructGraph;
  std::vector<Op> allConstructs;
  std::optional<EffectAnalysis> knownEffects;
  std::optional<AddressUses> knownUses;
  llvm::DenseMap<Op, std::unique_ptr<Captures>> knownCaptures;
  std::vector<bool> reachedByKernel; ///< By node; empty until it is asked for.
};

} // namespace davit
