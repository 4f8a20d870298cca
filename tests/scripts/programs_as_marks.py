"""The `.dvt` program tests give the same results when they arrive as marked LLVM IR."""

import json
import sys

from harness import marks, mpi, programs, script, tools
from harness.directives import Directives

TOPICS = "host", "target", "gpu", "mpi", "cases", "scalar"
TESTS = [programs.ProgramTest(path, Directives.of_file(path), folder=None)
         for topic in TOPICS for path in sorted((tools.TESTS / "programs" / topic).rglob("*.dvt"))
         if "Inputs" not in path.parts]
# Messages of gigabytes take long, and their marks are like any others.
RUN = [test for test in TESTS if test.is_run and "REQUIRES" not in test.directives
       and not test.path.match("mpi/large_*")]
# These test what Davit sees in the code, and it sees less of values that are kept in slots: which
# threads run a scan, and the writes of nested tasks to a conditional lastprivate.
NOT_SPILLED = "scan_phases.dvt", "conditional_nested.dvt"


def style_for(turn):
    return f"{marks.SLOTS[turn % len(marks.SLOTS)]} --habit-seed={turn}"


def choose(test, turn):
    """Directives that leave one style, and one build and one run for each device."""
    words = test.directives.words
    style = style_for(turn) + " --without=spill" * (test.path.name in NOT_SPILLED)
    choices = {name: words(name) for name in ("KERNEL-MODE", "SEEDS", "RANKS")} | {
        "MARKS": [style], "THREADS": words("THREADS")[-1:],
        "MPI": list(filter(mpi.is_installed, words("MPI"))),
        "OPT": words("OPT")[:1] * 3 + words("OPT")[-1:]}
    return "\n".join(f"{name}: {values[turn % len(values)]}"
                     for name, values in choices.items() if values)


class ProgramsAsMarks(script.ScriptTest):
    def test_results(self):
        for turn, test in enumerate(RUN):
            chosen = choose(test, turn)
            with self.subTest(str(test.path), directives=chosen):
                directives = test.directives.overridden_by(chosen)
                programs.ProgramTest(test.path, directives, self.folder).run_matrix()

    def unmarked(self, source):
        listed = self.command(tools.MARKER, "--unmarked", "--without=implicit", source)
        return set(listed.expect_success().stdout.splitlines())

    def test_each_clause_of_each_op_is_run(self):
        missing = self.unmarked(self.write("empty.dvt", ""))
        self.assertLessEqual({"omp.taskloop grainsize", "omp.requires", "mpi.scan"}, missing)
        for source in {source for test in RUN for source in test.files()}:
            if source.suffix == ".dvt":
                missing &= self.unmarked(source)
        self.assertEqual(missing, set())

    def modes(self, source):
        kernels = json.loads(self.output("explain", "--json", source))["kernels"]
        return [kernel["mode"] for kernel in kernels]

    def test_kernel_modes(self):
        random = self.command(sys.executable, tools.TESTS / "random/run.py", "kernel", "1-60",
                              "--print").expect_success()
        sources = [test.program for test in TESTS if "omp.target " in test.program.read_text()]
        sources += [self.folder / self.write("random.dvt", random.stdout)] * len(marks.SLOTS)
        seen = set()
        for turn, source in enumerate(sources):
            style = style_for(turn)
            with self.subTest(str(source), style=style):
                expected = self.modes(source)
                seen.update(expected)
                self.assertEqual(self.modes(marks.convert(source, self.folder / "m.ll", style)),
                                 expected)
        self.assertEqual(seen, {"spmd", "generic-spmd", "generic"})


script.main()
