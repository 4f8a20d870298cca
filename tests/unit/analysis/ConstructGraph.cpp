// The graph's edges and cycles. The nesting rules are in tests/diagnostics/nesting.

#include "analysis/ConstructGraph.h"
#include "analysis/ModuleAnalysis.h"
#include "analysis/Nesting.h"
#include "analysis/Solver.h"

#include <davit/Text.h>

#include <boost/graph/breadth_first_search.hpp>
#include <doctest/doctest.h>

using namespace davit;

namespace {

std::string nameOf(Op op) { return (op.symbol() ? op.symbol().str() : op.mnemonic()).str(); }

struct EdgeLister : boost::default_bfs_visitor {
  std::string &seen;
  // NOLINTNEXTLINE(readability-identifier-naming)
  void examine_edge(auto arc, const auto &view) const {
    const ConstructGraph::Edge &edge = view[arc];
    seen += (edge.target ? "NCU"[edge.kind] : '?') + std::string(edge.certain ? "!" : "") +
            (edge.target ? nameOf(edge.target) : "") + " ";
  }
};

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
  std::vector<boost::default_color_type> colors(graph.ops().size());
  const auto staysOutOfTasks = [](const auto &edge) {
    return !edge.site.parent().template is<TaskOp>();
  };
  boost::queue<ConstructGraph::Node> queue;
  boost::breadth_first_visit(graph.view(staysOutOfTasks), graph.nodeOf(module.lookup("top")), queue,
                             EdgeLister{{}, seen}, colors.data());
  CHECK_EQ(seen, "N!omp.parallel Cping ?! Uown C!outside N!omp.task C!leaf ");

  seen.clear();
  const std::vector<uint32_t> components = findComponents(graph.whole());
  for (const auto [node, component] : llvm::zip(graph.ops(), components))
    seen += llvm::count(components, component) > 1 ? nameOf(node) + " " : "";
  CHECK_EQ(seen, "ping omp.task pong ");
  CHECK_EQ(components[graph.nodeOf(module.lookup("top"))], *llvm::max_element(components));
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

TEST_CASE("kernels reach their callees and recipes, and nothing else") {
  Module module;
  REQUIRE(parse(module, R"(
    omp.private @own : i8 init(%a, %b) { call @ofRecipe() }
    func @ofRecipe() { }
    func @deep() { call @called() }
    func @called() { call @deep() }
    func @ofHost() { }
    func @top() {
      call @ofHost()
      omp.target { %p = alloca i8  omp.parallel private(@own %p -> %q) { call @called() } }
    })",
                "")
              .empty());
  ModuleAnalysis analysis(module);
  std::string reached;
  for (const Op op : module.ops())
    reached += analysis.isReachedByKernel(op) ? nameOf(op) + " " : "";
  CHECK_EQ(reached, "own ofRecipe deep called ");
}

TEST_CASE("the solver gives every member of a cycle the same answer") {
  Summaries<int, unsigned> bits;
  for (const int key : {1, 2, 3, 4, 5})
    bits[key] = 1U << key;
  for (const auto &[into, from] : {std::pair{1, 2}, {2, 3}, {3, 2}, {3, 4}, {5, 5}})
    bits.inherit(into, from);
  bits.solve();
  CHECK_EQ(bits.lookup(1), 0b11110);
  CHECK_EQ(bits.lookup(2), 0b11100);
  CHECK_EQ(bits.lookup(3), 0b11100);
  CHECK_EQ(bits.lookup(4), 0b10000);
  CHECK_EQ(bits.lookup(5), 0b100000);
  CHECK_EQ(bits.lookup(6), 0);
}
