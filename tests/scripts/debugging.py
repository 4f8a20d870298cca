"""With -g, line tables survive outlining on the host and on every device, and gdb can use them."""

import re

from harness import script, sources, tools

SOURCE = """\
program main
  integer :: i, total, squares(8)
  total = 0
  !$omp parallel do reduction(+: total) num_threads(2)
  do i = 1, 8
    total = total + i
  end do
  !$omp task shared(total)
  total = total + 100
  !$omp end task
  !$omp taskwait
  !$omp target teams distribute parallel do map(from: squares)
  do i = 1, 8
    squares(i) = i * i
  end do
  print '(i0)', total + sum(squares)
end program
"""
IN_PARALLEL, IN_TASK, IN_KERNEL = 6, 9, 14
MARKED = """\
#include <davit-c/Marks.h>
int main(int argc, char **argv) {
  int shared = 11, copied = 22, row[3] = {1, 2, 3}, i;
  DAVIT_REGION("omp.parallel num_threads(1) private(@firstprivate %0)", &copied) {
    int local = 33;
    copied += 100;
    DAVIT_REGION("omp.wsloop reduction(@add %0) omp.loop_nest %1 = 7 to 8 step 1", &shared, &i) {
      shared += local + copied + row[1] + argc + i;
    }
    DAVIT_REGION("omp.task private(@firstprivate %0)", &local) {
      int inner = ++local;
      row[0] = shared + inner + copied;
    }
    DAVIT_MARK("omp.taskwait");
    local = shared;
  }
  DAVIT_REGION("omp.target") {
    int own = copied + 1;
    row[2] = own;
  }
  return shared + copied + row[0];
}
"""
# What gdb must show on entering each of these lines.
VARIABLES = {8: {"shared": "0", "copied": "122", "local": "33", "row": "{1, 2, 3}", "argc": "1",
                 "i": "7"},
             12: {"shared": "176", "copied": "122", "local": "34", "inner": "34"},
             15: {"shared": "176", "local": "33"},
             19: {"copied": "22", "own": "23", "row": "{332, 2, 3}"},
             21: {"shared": "176", "copied": "22", "row": "{332, 2, 23}"}}


class Debugging(script.ScriptTest):
    def setUp(self):
        super().setUp()
        self.write("sums.f90", SOURCE)

    def lower(self, *options):
        """The LLVM IR, which the verifier has passed. It would only warn of bad debug info."""
        text = self.output("lower", "-g", "sums.f90", *options)
        result = self.command(tools.LLVM_TOOLS / "opt", "-passes=verify", "-disable-output",
                              stdin=text).expect_success()
        self.assertEqual(result.stderr, "")
        return text

    def gdb(self, program, *commands):
        words = [word for command in commands for word in ("-ex", command)]
        return self.command("gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off", *words,
                            program, env={"OMP_TARGET_OFFLOAD": "mandatory"}).stdout

    def assertHasLine(self, text, line):
        self.assertRegex(text, rf"DILocation\(line: {line},")

    def test_host_lines_and_runtime_strings(self):
        text = self.lower()
        for line in IN_PARALLEL, IN_TASK, IN_KERNEL:
            self.assertHasLine(text, line)
        places = set(re.findall(r'c";([^;]*);[^;]*;(\d+);\d+;;', text))
        places.discard(("unknown", "0"))  # the helpers that a module's constructs share
        self.assertEqual({file.rpartition("/")[2] for file, _ in places}, {"sums.f90"})
        self.assertLessEqual({"4", "8", "11"}, {line for _, line in places})

    def test_device_lines(self):
        for device in "cpu", "simt", "sm_90":
            with self.subTest(device):
                self.assertHasLine(self.lower(f"--offload={device}", "--device"), IN_KERNEL)

    def test_ptx_has_lines(self):
        assembler = self.folder / self.write("keep-ptx", script.KEEP_PTX)
        assembler.chmod(0o755)
        self.output("build", "-c", "-g", "--offload=sm_90", "sums.f90", "-o", "a.o")
        self.output("link", "a.o", "--ptxas", assembler, "-o", "b.o")
        ptx = (self.folder / "kept.ptx").read_text()
        self.assertRegex(ptx, rf"\.loc\s+\d+ {IN_KERNEL} ")
        self.assertNotRegex(ptx, r"\.target.*debug")  # ptxas would not optimize

    def test_gdb_stops_in_outlined_code(self):
        self.output("build", "-g", "-O0", "--offload=cpu", "sums.f90", "-o", "sums")
        commands = ["set breakpoint pending on"]
        for line, resume in (IN_PARALLEL, "run"), (IN_TASK, "continue"), (IN_KERNEL, "continue"):
            commands += [f"break sums.f90:{line}", resume, "info symbol $pc", "delete"]
        said = self.gdb("./sums", *commands, "continue")
        stops = re.findall(r"Breakpoint [\d.]+, (\S+) .* at \S*sums\.f90:(\d+)\n\d+\s+(.*)\n(.*)",
                           said)
        self.assertEqual([(int(line), text) for _, line, text, _ in stops],
                         [(line, SOURCE.splitlines()[line - 1].strip())
                          for line in (IN_PARALLEL, IN_TASK, IN_KERNEL)], said)
        self.assertIn("parallel", stops[0][0])
        self.assertNotRegex(stops[2][3], r"/sums$")  # in the image, not in the host's fallback
        self.assertIn("\n340\n", said)

    def test_gdb_shows_the_variables_of_marked_code(self):
        source = self.folder / self.write("marked.c", MARKED)
        commands = []
        for number, (line, variables) in enumerate(VARIABLES.items()):
            commands += [f"break marked.c:{line}", "continue" if number else "run", "delete",
                         *(f"print {name}" for name in variables)]
        expected = [value for variables in VARIABLES.values() for value in variables.values()]
        for way in "clang -g", "clang-14 -g", "plugin -g":
            with self.subTest(way):
                self.output("build", "-O0", sources.prepare(source, self.folder, way))
                said = self.gdb("./a.out", *commands)
                self.assertEqual(re.findall(r"(?m)^\$\d+ = (.*)", said), expected, said)


script.main()
