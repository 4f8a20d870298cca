// The dominator tree against its definition, and on graphs that are very deep.

#include "ir/verify/Dominance.h"

#include <davit/Text.h>
#include <davit/Verify.h>

#include <doctest/doctest.h>

#include <random>

using namespace davit;

namespace {

/// Whether a path from the entry gets to `goal` without passing `avoided`.
bool reaches(Block entry, Block goal, Block avoided) {
  std::vector<Block> seen{entry};
  const auto visit = [&](Block next) {
    if (!llvm::is_contained(seen, next))
      seen.push_back(next);
  };
  for (size_t i = 0; i < seen.size(); ++i)
    if (seen[i] != avoided)
      seen[i].back().forEachSuccessor(visit);
  return llvm::is_contained(seen, goal);
}

} // namespace

TEST_CASE("random graphs") {
  std::minstd_rand random;
  for (int round = 0; round < 150; ++round) {
    const unsigned count = 2 + round % 14;
    const auto label = [&] { return "^" + std::to_string(1 + random() % count); };
    std::string text = "func @f(%c: i1) {\n";
    for (unsigned i = 1; i <= count; ++i) {
      text += random() % 3 ? "cond_br %c, " + label() + ", " : "br ";
      text += label() + "\n^" + std::to_string(i) + ":\n";
    }
    Module module;
    REQUIRE(parse(module, text + "}", "").empty());
    const Region body = module.ops()[0].region(0);
    verifier::Dominance dominance(module.ops()[0]);
    dominance.add(body);
    bool agree = true;
    for (const Block first : body.blocks())
      for (const Block second : body.blocks())
        agree &= first == second ||
                 dominance.dominates(first, second) == !reaches(body.entry(), second, first);
    CHECK_MESSAGE(agree, text);
  }
}

TEST_CASE("a long chain of blocks, written backwards") {
  constexpr int count = 30000;
  std::string text = "func @f(%c: i1, %0: i32) {\nbr ^1\n";
  for (int i = count; i > 0; --i)
    text += "^" + std::to_string(i) + ": %" + std::to_string(i) + " = add %" +
            std::to_string(i - 1) + ", 1 cond_br %c, ^1, ^" + std::to_string(i + 1) + "\n";
  Module module;
  REQUIRE_EQ(parse(module, text + "^" + std::to_string(count + 1) + ": }", "").str(), "");
  CHECK_EQ(verify(module).str(), "");
}
