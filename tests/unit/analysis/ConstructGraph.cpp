// The graph's edges and cycles. The nesting rules are in tests/diagnostics/nesting.

#include "analysis/Nesting.h"

#include <davit/Text.h>

#include <doctest/doctest.h>

using namespace davit;

namespace {

std::string nameOf(Op op) { return (op.symbol() ? op.symbol().str() : op.mnemonic()).str(); }

} // namespace

TEST_CASE("edges and recursion") {
  Module module;
  REQUIRE_EQ(parse(module, R"(
    func @outside()
    omp.private @own : i8 init(%a, %b) { call @leaf() }
    func @leaf() { }
    func @ping() { omp.task { call @pong() } }
    func @pong() { call @ping() }
    func @top(%c: i1, %p: ptr) {
      omp.parallel private(@own %p -> %q) { call @outside() }
      cond_br %c, ^then, ^join
    ^then:
      call @ping()
      br ^join
    ^dead:
      call @top(%c, %p)
      br ^join
    ^join:
      call %p() signature(())
    })",
                   "")
                 .str(),
             "");
  const ConstructGraph graph(module);

  std::string seen;
  graph.search(module.lookup("top"), [&](const ConstructGraph::Edge &edge) {
    seen += "NCU?"[edge.kind] + std::string(edge.certain ? "!" : "") +
            (edge.target ? nameOf(edge.target) : "") + " ";
    return !edge.target.is<TaskOp>();
  });
  CHECK_EQ(seen, "N!omp.parallel Cping ?! Uown ?! N!omp.task C!leaf ");

  seen.clear();
  for (const Op node : graph.nodes())
    seen += graph.isRecursive(node) ? nameOf(node) + " " : "";
  CHECK_EQ(seen, "ping omp.task pong ");
  CHECK(graph.bottomUp().back() == module.lookup("top"));
  CHECK(graph.edges(module.lookup("outside")).empty());
}

TEST_CASE("a long chain of calls") {
  constexpr int count = 20000;
  std::string text = "func @f0() { omp.barrier }\n";
  for (int i = count; i > 0; --i)
    text += "func @f" + std::to_string(i) + "() { call @f" + std::to_string(i - 1) + "() }\n";
  text.insert(0, "func @top() { omp.critical { call @f" + std::to_string(count) + "() } }\n");
  Module module;
  REQUIRE(parse(module, text, "a.dvt").empty());
  CHECK_EQ(checkNesting(module).str(),
           "a.dvt:2:14: error: 'omp.barrier' cannot be closely nested in 'omp.critical'\n"
           "a.dvt:1:15: note: the enclosing 'omp.critical' is here\n"
           "a.dvt:1:30: note: it gets there through this call\n");
}
