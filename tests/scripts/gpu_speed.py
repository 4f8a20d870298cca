"""What makes a GPU kernel as fast as CUDA's: lean PTX, few registers, and the launch's shape."""

import json
import re
import shutil
import unittest

from harness import mock_cuda, script, tools

BENCH = tools.ROOT / "bench/gpu"
INPUTS = tools.TESTS / "scripts/Inputs"
PROGRAMS = [BENCH / "kernels.f90", INPUTS / "gpu_kernels.f90", INPUTS / "gpu_kernels.dvt"]
KERNEL = r"(?:triad|dot|stencil)(?:_[ns])?"

# The clauses of `teams`, `parallel` and `wsloop`, the iterations, and the teams and threads.
SHAPES = [
    ("", "", "", 1000, (32, 32)),
    ("", "", "", 1 << 20, (8192, 128)),
    ("", "", "", 1 << 30, (32768, 128)),
    ("", "", "schedule(static, i32 16)", 1 << 20, (512, 128)),
    ("", "num_threads(i32 200)", "", 1000, (5, 200)),
    ("num_teams(i32 100000)", "", "", 1000, (100000, 128)),
    ("thread_limit(i32 256)", "", "", 1 << 20, (4096, 256)),
]
LAUNCH = """omp.target {{ omp.teams {0} {{ omp.parallel {1} {{ omp.distribute {{ omp.wsloop {2} {{
  omp.loop_nest %i : i32 = 0 to {3} step 1 {{ yield }} }} }} }} }} }}
"""

ACCESS = """
func @f(%x: ptr, %y: ptr) {{
  omp.target is_device_ptr(%x -> %a, %y -> %b) {{
    omp.parallel {{ {} }}
  }}
}}"""


class Speed(script.ScriptTest):
    def ptx_of(self, program):
        assembler = self.folder / self.write("keep-ptx", script.KEEP_PTX)
        assembler.chmod(0o755)
        self.output("build", "-c", "--offload=sm_90", program, "-o", "a.o")
        self.output("link", "a.o", "--ptxas", assembler, "-o", "b.o")
        return (self.folder / "kept.ptx").read_text()

    def registers(self, *command):
        report = self.command(*command, "-o", "a.cubin")
        report.expect_success()
        found = re.findall(rf"function '\w*?({KERNEL})\w*' for.*\n(?:.*\n)*?.*Used (\d+) reg",
                           report.stdout + report.stderr)
        return {name: int(count) for name, count in found}

    def test_ptx_is_lean(self):
        for program, count in zip(PROGRAMS, (3, 6, 3)):
            kernels = re.findall(rf"(?ms)^[.\w ]*entry \w*?({KERNEL})_l\d+\((.*?)^}}",
                                 self.ptx_of(program))
            self.assertEqual(len(kernels), count)
            for name, code in kernels:
                with self.subTest(program=program.name, kernel=name):
                    self.assertNotRegex(code, r"\bcall\b|\.local|\b(div|rem)\.[su]64")
                    self.assertNotRegex(code, r"\b(ld|st)\.[bfsu]\d")  # of a generic address
                    # A reduction sets its team's total, and waits before and after the loop.
                    is_dot = name.startswith("dot")
                    self.assertEqual(len(re.findall(r"(?m)^\s*\.shared", code)), is_dot)
                    self.assertEqual(len(re.findall(r"\bbar(rier)?\.", code)), 2 * is_dot)
                    # flang says that arrays do not overlap, unless they have assumed shape.
                    if is_dot or (program.suffix == ".f90" and not name.endswith("_s")):
                        self.assertNotRegex(code, r"ld\.global\.(?!nc)")

    def test_memory_that_may_change_is_not_read_only(self):
        load = "%v = load i32, %a  "
        # Such a load may be delayed past a write that follows it.
        for body in [load + "store i32 0, %a  store %v, %b",
                     load + "omp.barrier  store %v, %b",
                     "store i32 1, %b  " + load + "store %v, %b",
                     load + "store %v, %b  omp.barrier  %w = load i32, %a  store %w, %b",
                     "omp.flush  " + load + "store %v, %b"]:
            with self.subTest(body):
                ptx = self.ptx_of(self.write("a.dvt", ACCESS.format(body)))
                code = re.search(r"(?ms)entry \w*_f_l\d+\(.*?^}", ptx)[0]
                self.assertRegex(code, r"ld\.global\.b32")
                self.assertNotIn("ld.global.nc", code)

    @unittest.skipUnless(shutil.which("nvcc") and shutil.which("ptxas"), "CUDA is not installed")
    def test_registers_beside_cuda(self):
        cuda = {}
        for source in (BENCH / "kernels.cu", INPUTS / "gpu_kernels.cu"):
            cuda |= self.registers("nvcc", "-O3", "-arch=sm_90", "-cubin", "-Xptxas=-v", source)
        self.assertEqual(len(cuda), 6)
        for program, count in zip(PROGRAMS, (3, 6, 3)):
            self.ptx_of(program)
            ours = self.registers("ptxas", "-O3", "-v", "--gpu-name=sm_90", "kept.ptx")
            self.assertEqual(len(ours), count)
            for name, used in ours.items():
                with self.subTest(program=program.name, kernel=name):
                    self.assertLessEqual(used, 1.25 * cuda[name.removesuffix("_n")])

    @script.needs_cuda
    def test_the_driver_gets_the_shapes_that_explain_shows(self):
        kernels = "".join(LAUNCH.format(*shape[:4]) for shape in SHAPES)
        self.write("a.dvt", f"func @main() -> i32 {{ {kernels} return 0 }}")
        self.output("build", "--offload=sm_90", "a.dvt", "-o", "a.out")

        def launched(name, **env):
            log = self.folder / name
            self.command("./a.out", env={**mock_cuda.environment(log), **env}).expect_success()
            return [(event["teams"], event["threads"]) for event in mock_cuda.events(log, "launch")]

        expected = [shape[4] for shape in SHAPES]
        self.assertEqual(launched("free"), expected)
        self.assertEqual(launched("limited", OMP_NUM_TEAMS="40", OMP_TEAMS_THREAD_LIMIT="64"),
                         [(min(teams, 40), min(threads, 64)) for teams, threads in expected])
        explained = json.loads(self.output("explain", "--json", "a.dvt"))["kernels"]
        self.assertEqual([(each["launch"]["teams"], each["launch"]["threads"])
                          for each in explained], expected)


script.main()
