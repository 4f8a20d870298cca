"""Davit's code finds LLVM's runtime in a process that has loaded libgomp first."""

import os
import shutil
import unittest

from harness import script, tools

LIBRARIES = tools.LLVM_TOOLS.parent / "lib"

PART = """
func @omp_get_thread_num() -> i32
func @omp_get_num_threads() -> i32
func @omp_set_num_threads(i32)
global @query : ptr = @omp_get_num_threads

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
  %query = load ptr, @query
  %count = call %query() signature(() -> i32)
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

HOST = """
func @omp_get_device_num() -> i32
func @omp_get_initial_device() -> i32
func @report(i32, i32, i32)

func @main() -> i32 {
  %slot = alloca i32
  %map = omp.map.info %slot : i32 type(from)
  omp.target device(2) map(%map -> %there) {
    %own = call @omp_get_device_num()
    store %own, %there
  }
  %host = call @omp_get_device_num()
  %initial = call @omp_get_initial_device()
  %device = load i32, %slot
  call @report(%host, %initial, %device)
  return 0
}
"""

GNU = r"""
#include <stdio.h>
void report(int host, int initial, int device) {
#pragma omp parallel num_threads(1)
  printf("%d %d %d\n", host, initial, device);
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

    def test_the_host_has_one_device_number(self):
        self.write("host.dvt", HOST)
        self.command("gcc", "-c", "-fopenmp", self.write("gnu.c", GNU)).expect_success()
        self.output("build", "-c", "--offload=cpu", "host.dvt")
        self.output("link", "host.o", "-o", "image.o")
        # LLVM's folder has libomp under libgomp's name too, so the true one is loaded by its path.
        gomp = self.command("gcc", "-print-file-name=libgomp.so.1").stdout.strip()
        self.command("gcc", "gnu.o", "host.o", "image.o", gomp, f"-L{LIBRARIES}", "-lomp",
                     "-lomptarget", f"-Wl,-rpath,{os.path.dirname(gomp)}:{LIBRARIES}"
                     ).expect_success()
        self.assertEqual(self.command("./a.out").expect_success().stdout, "4 4 2\n")

    def test_in_a_jit(self):
        self.write("part.ll", self.output("lower", "part.dvt"))
        self.assertRight(tools.LLVM_TOOLS / "lli", "--dlopen=libgomp.so.1",
                         f"--dlopen={LIBRARIES}/libomp.so", "--extra-object=main.o", "part.ll")


script.main()
