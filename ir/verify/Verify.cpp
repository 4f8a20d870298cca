// Walks each top-level op once, in the order of its text. This file checks the structure: blocks,
// terminators, and that each use can see its definition. OpCheck.h lists the checks of single ops.

#include "ir/Limits.h"
#include "ir/PassRunner.h"
#include "ir/Storage.h"
#include "ir/verify/Dominance.h"
#include "ir/verify/OpCheck.h"

#include <davit/Verify.h>

#include <llvm/Support/SaveAndRestore.h>

namespace davit {
namespace verifier {
namespace {

std::string describe(Value value) {
  return value.name() ? "'%" + value.name().str().str() + "'" : "an operand";
}

/// How much deeper the op's regions are than the op. The lowering recurses for each loop of a nest.
size_t levelsOf(Op op) {
  if (const auto nest = op.as<LoopNestOp>())
    return std::max<size_t>(nest.steps().size() + nest.tileSizes().size(), 1);
  return op.regionCount() != 0 ? 1 : 0;
}

class BodyVerifier {
public:
  BodyVerifier(Op topLevel, TermChecker &termChecker, Diagnostics &sink)
      : terms(termChecker), diagnostics(sink), dominance(topLevel),
        regions(detail::regionIdLimit(topLevel)), defined(detail::valueIdLimit(topLevel)) {}

  void verifyOp(Op op);

private:
  struct OpenRegion {
    Block current{}; ///< Null unless the walk is inside the region.
    unsigned depth = 0;
  };

  void verifyRegion(Region region);
  void verifyBlock(Block block);
  void checkUse(OpCheck &check, Value value);

  TermChecker &terms;
  Diagnostics &diagnostics;
  Dominance dominance;
  std::vector<OpenRegion> regions;
  std::vector<bool> defined; // whether the walk has passed a value's definition
  unsigned depth = 0;
  Region isolated; // the innermost open region that sees nothing outside
};

void BodyVerifier::checkUse(OpCheck &check, Value value) {
  if (!value || value.constant())
    return;
  const Block home = value.block();
  if (!home)
    return check.error(describe(value) + " has lost its definition, which was erased");
  const OpenRegion &region = regions[home.region().id()];
  if (!region.current)
    check.error(describe(value) + " is used outside the region that defines it");
  else if (region.depth < regions[isolated.id()].depth)
    check.error(describe(value) + " comes from outside '" + isolated.owner().mnemonic() +
                "'; pass it in by a clause");
  else if (home == region.current ? !defined[value.id()]
                                  : !dominance.dominates(home, region.current))
    check.error(describe(value) + " is not defined on every path to this use");
  else
    return;
  if (value.definingOp())
    check.note(value.definingOp(), "it is defined here");
}

void BodyVerifier::verifyOp(Op op) {
  OpCheck check(op, terms, diagnostics);
  checkFields(check);
  if (!check.failed())
    checkTypes(check);
  if (!check.failed()) {
    op.has(Trait::TopLevel) ? checkSymbolOp(check) : checkScalarOp(check);
    checkOpenMPOp(check);
    checkTargetOp(check);
  }
  op.forEachOperand([&](Value value) { checkUse(check, value); });

  const size_t inside = depth + levelsOf(op);
  if (inside <= limits::regionDepth) {
    const llvm::SaveAndRestore deeper(depth, unsigned(inside));
    for (unsigned i = 0; i < op.regionCount(); ++i)
      verifyRegion(op.region(i));
  } else if (!check.failed()) {
    check.error("regions nest at most " + llvm::Twine(limits::regionDepth) + " deep" +
                (op.is<LoopNestOp>() ? ", and each loop counts as one" : ""));
  }
  defined[op.result().id()] = true;
}

void BodyVerifier::verifyRegion(Region region) {
  if (region.entry().next())
    dominance.add(region);
  const Region outer = isolated;
  if (region.owner().has(Trait::Isolated))
    isolated = region;
  for (const Block block : region.blocks()) {
    regions[region.id()] = {block, depth};
    verifyBlock(block);
  }
  regions[region.id()] = {};
  isolated = outer;
}

void BodyVerifier::verifyBlock(Block block) {
  const Op owner = block.region().owner();
  OpCheck start(block.front() ? block.front() : owner, terms, diagnostics);
  for (const Value argument : block.arguments()) {
    defined[argument.id()] = true;
    if (block != block.region().entry()) // those of the entry follow from the owner's fields
      start.report(terms.checkType(argument.type()));
  }
  for (const Op op : block.ops()) {
    verifyOp(op);
    if (op.has(Trait::Terminator) && op.next())
      diagnostics.error(op.next().location(),
                        "nothing can follow '" + op.mnemonic() + "' in its block");
  }
  if (!block.back())
    start.error("a block of " + start.name() + " is empty");
  else if (!block.back().has(Trait::Terminator))
    diagnostics.error(block.back().location(),
                      "this block must end in a branch, 'yield', 'return' or 'unreachable'");
}

void checkRequirements(const Module &module, Diagnostics &diagnostics) {
  RequiresOp first;
  for (const Op op : module.ops()) {
    const auto requirement = op.as<RequiresOp>();
    if (requirement.memoryOrder() == MemoryOrder::None)
      continue;
    if (!first) {
      first = requirement;
    } else if (first.memoryOrder() != requirement.memoryOrder()) {
      diagnostics.error(op.location(), "the module has two default memory orders");
      diagnostics.note(first.location(), "the other is here");
    }
  }
}

} // namespace
} // namespace verifier

Diagnostics verify(const Module &module, unsigned threads) {
  Diagnostics diagnostics = module.storage().misuse;
  verifier::TermChecker terms(module);
  diagnostics.append(runOnTopLevelOps(module, threads, [&](Op op, Diagnostics &found) {
    verifier::BodyVerifier(op, terms, found).verifyOp(op);
  }));
  verifier::checkRequirements(module, diagnostics);
  return diagnostics;
}

} // namespace davit
