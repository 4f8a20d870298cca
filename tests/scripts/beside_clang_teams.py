"""A league of Davit's calls clang's orphaned constructs."""

from harness import script, tools

LEAGUE = """
func @visit(ptr)
func @show(ptr)

func @main() -> i32 {
  %seen = alloca [2 x i32]
  omp.teams num_teams(2) thread_limit(3) {
    omp.distribute { omp.loop_nest %i : i64 = 0 to 2 step 1 { call @visit(%seen) } }
  }
  call @show(%seen)
  return 0
}
"""

# Ones count the iterations, tens the task, and hundreds the threads of a parallel region.
ORPHANS = r"""
#include <omp.h>
#include <stdio.h>
void visit(int *seen) {
  int sum = EXTRA;
#pragma omp for
  for (int i = 0; i < 6; i++)
    sum++;
#pragma omp task shared(sum)
  sum += 10;
#pragma omp barrier
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += 100;
  seen[omp_get_team_num()] = sum;
}
void show(int *seen) { printf("%d %d\n", seen[0], seen[1]); }
"""


class BesideClangTeams(script.ScriptTest):
    def run_with(self, extra):
        self.write("league.dvt", LEAGUE)
        self.command(tools.LLVM_TOOLS / "clang", "-fopenmp", "-c", f"-DEXTRA={extra}",
                     self.write("orphans.c", ORPHANS)).expect_success()
        return self.output("run", "league.dvt", "orphans.o")

    def test_the_teams_keep_their_threads(self):
        self.assertEqual(self.run_with("0"), "216 216\n")

    def test_code_that_asks_for_its_level_sees_no_hidden_region(self):
        self.assertEqual(self.run_with("1000 * omp_get_level()"), "116 116\n")


script.main()
