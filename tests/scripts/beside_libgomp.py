"""Davit's code finds LLVM's runtime in a process that has loaded libgomp first."""

import shutil
import unittest

from harness import script, tools

LIBRARIES = tools.LLVM_TOOLS.parent / "lib"

PART = """
func @omp_get_thread_num() -> i32
func @omp_get_num_threads() -> i32
func @omp_set_num_threads(i32)

func @count(%n: i64, %hits: ptr) {
  omp.parallel num_threads(4) {
    omp.wsloop { omp.loop_nest %i : i64 = 0 to %n step 1 { atomicrmw add %hits, i32 1 relaxed } }
  }
}

func @distribute(%n: i64, %hits: ptr) {
  omp.teams num_teams(2) {
    omp.distribute {
      omp.loop_nest %i : i64 = 0 to %n step 1 { atomicrmw add %hits, i32 1 relaxed }
    }
  }
}

// Hundreds count the team, and ones add up the threads' numbers.
func @introduce(%sum: ptr) {
  %number = call @omp_get_thread_num()
  %count = call @omp_get_num_threads()
  %hundreds = mul %count, 100
  %both = add %hundreds, %number
  atomicrmw add %sum, %both relaxed
}

func @ask(%sum: ptr) {
  call @omp_set_num_threads(5)
  omp.parallel { call @introduce(%sum) }
}
"""

MAIN = r"""
#include <stdio.h>
void count(long, int *), distribute(long, int *), ask(int *), introduce(int *);
int main(void) {
  int loop = 0, league = 0, inside = 0, outside = 0;
#pragma omp parallel num_threads(3)
  introduce(&outside);
  count(1000, &loop), distribute(1000, &league), ask(&inside);
  printf("%d %d %d %d\n", loop, league, inside, outside);
}
"""


@unittest.skipUnless(shutil.which("gcc"), "needs gcc and its libgomp")
class BesideLibgomp(script.ScriptTest):
    def setUp(self):
        super().setUp()
        self.write("part.dvt", PART)
        self.command("gcc", "-c", "-fPIC", "-fopenmp",
                     self.write("main.c", MAIN)).expect_success()

    def assertRight(self, *command):
        self.assertEqual(self.command(*command).expect_success().stdout, "1000 1000 2510 903\n")

    def test_linked(self):
        for level in "-O0", "-O2":
            with self.subTest(level):
                self.output("build", "-c", level, "part.dvt")
                self.command("gcc", "main.o", "part.o", "-lgomp", f"-L{LIBRARIES}",
                             f"-Wl,-rpath,{LIBRARIES}", "-lomp").expect_success()
                self.assertRight("./a.out")

    def test_in_a_jit(self):
        self.write("part.ll", self.output("lower", "part.dvt"))
        self.assertRight(tools.LLVM_TOOLS / "lli", "--dlopen=libgomp.so.1",
                         f"--dlopen={LIBRARIES}/libomp.so", "--extra-object=main.o", "part.ll")


script.main()
