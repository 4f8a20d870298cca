"""The SIMT emulator catches the faults that a GPU punishes, and repeats an order of threads."""

import re

from harness import script, tools

MANDATORY = {"OMP_TARGET_OFFLOAD": "mandatory"}
KERNELS = tools.TESTS / "programs/gpu"

# A program's own definition of a runtime function wins, which undoes one step of the lowering.
NO_GUARDS = """
func @__davit_enter_guard() -> i1 declare_target(enter) { return true }
"""


class Emulator(script.ScriptTest):
    def build(self, *inputs):
        self.output("build", "--offload=simt", *inputs, "-o", "program")

    def run_program(self, *arguments, **env):
        return self.command("./program", *arguments, env={**MANDATORY, **env})

    def assertFault(self, result, pattern):
        self.assertNotEqual(result.status, 0)
        self.assertRegex(result.stderr, r"simt: error: kernel __omp_offloading_\w+, " + pattern)

    def test_kernel_without_guards_is_wrong(self):
        self.build(KERNELS / "four_kernels.dvt", self.write("mutation.dvt", NO_GUARDS))
        for seed in "123":
            result = self.run_program(DAVIT_SIMT_SEED=seed).expect_success()
            lines = [line.strip() for line in result.stdout.splitlines()]
            self.assertEqual(lines[2], "1 1 1 1 1 1")  # no team-level store
            self.assertNotEqual(lines[4:], ["3 3 2 2 2 2"] * 2)

    def test_refusal_in_another_file_waits_for_a_kernel_to_reach_it(self):
        self.write("wide.dvt", "func @wide(%x: f128) declare_target(enter) {\n  fneg %x\n}")
        main = "func @wide(f128) func @main() -> i32 { omp.target { %s } return 0 }"
        self.build("wide.dvt", self.write("main.dvt", main % "yield"))
        self.write("main.dvt", main % "%s = alloca f128  %x = load f128, %s  call @wide(%x)")
        self.assertFails(self.davit("build", "--offload=simt", "wide.dvt", "main.dvt"), 1,
                         "wide.dvt:2:3: error: floating-point arithmetic wider than 64 bits")

    def test_faults_and_settings(self):
        self.build(tools.TESTS / "scripts/Inputs/gpu_faults.dvt")
        first = r"team 0, thread 0: "
        faults = [
            first + r"write of 4 bytes at 0x\w+, in memory that is not mapped to the device",
            first + r"write of 8 bytes at 0x\w+, past the end of a device allocation",
            first + "misaligned access: it needs a multiple of 4 bytes",
            first + "write of 4 bytes at 0x0, through a null pointer",
            "team 0, thread 37: not all threads reach a barrier: this thread has left the "
            "parallel region, while thread 0 waits at the barrier at kernel.c:12",
            first + "deadlock: this thread waits for a lock",
            r"team 0, thread \d+: the device's heap is too small even for one team",
            first + r"read of 4 bytes at 0x\w+, on the stack of another thread \(team 0, thread 1",
            first + "the kernel called abort",
            first + "free of memory that no kernel allocated",
            r"team 0, thread \d: write of 4 bytes at 0x\w+, outside every team-shared variable",
            r"team 0, thread \d: write of 4 bytes at 0x\w+, outside every team-shared variable",
            first + r"write of 1 bytes at 0x\w+, in a part of the heap that is not allocated",
            first + r"write of 1 bytes at 0x\w+, in a part of the heap that is not allocated",
            first + "recursion has filled a thread's stack",
        ]
        for number, pattern in enumerate(faults, 1):
            with self.subTest(pattern):
                self.assertFault(self.run_program(number), pattern)

        self.assertEqual(self.run_program(15, LIBOMPTARGET_STACK_SIZE="100000").status, 10)
        self.assertFails(self.run_program(1, OMP_TOOL="disabled"), 0, "simt: warning: OMPT is off")
        self.assertFails(self.run_program(0, DAVIT_SIMT_SEED="one"), 1,
                         "DAVIT_SIMT_SEED must be a whole number, not 'one'")

        orders = [self.run_program(0, DAVIT_SIMT_SEED=seed).stdout for seed in "121"]
        self.assertEqual(sorted(map(int, re.findall(r"\d+", orders[0]))), list(range(40)))
        self.assertNotEqual(orders[0], orders[1])
        self.assertEqual(orders[0], orders[2])


script.main()
