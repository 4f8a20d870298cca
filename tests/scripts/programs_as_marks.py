"""The `.dvt` program tests give the same results when they arrive as marked LLVM IR."""

import json

from harness import marks, mpi, programs, script, tools
from harness.directives import Directives

TOPICS = "host", "target", "gpu", "mpi", "cases", "scalar"
TESTS = [programs.ProgramTest(path, Directives.of_file(path), folder=None)
         for topic in TOPICS for path in sorted((tools.TESTS / "programs" / topic).rglob("*.dvt"))
         if "Inputs" not in path.parts]
RUN = [test for test in TESTS if test.is_run and "REQUIRES" not in test.directives]


def style_for(turn):
    return f"{marks.SLOTS[turn % len(marks.SLOTS)]} --habit-seed={turn}"


def choose(test, turn):
    """Directives that leave one style, and one build and one run for each device."""
    def last(name, among=lambda word: True):
        words = list(filter(among, test.directives.words(name)))
        return f"{name}: {words[-1 - turn % len(words)]}\n" if words else ""

    return (f"MARKS: {style_for(turn)}\n" + last("KERNEL-MODE")
            + last("MPI", mpi.is_installed) + last("SEEDS") + last("RANKS")
            + f"OPT: {test.directives.words('OPT')[-1 if turn % 4 == 0 else 0]}\n"
            + f"THREADS: {test.directives.words('THREADS')[-1]}\n")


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
        """Stores to more slots could change a mode, so no values are spilled."""
        random = self.command(tools.TESTS / "random/run.py", "kernel", "1-60", "--print")
        sources = [test.program for test in TESTS if "omp.target " in test.program.read_text()]
        seen = set()
        for turn, source in enumerate(
                [*sources, *[self.folder / self.write("random.dvt", random.stdout)] * len(marks.SLOTS)]):
            style = f"{style_for(turn)} --without=spill"
            with self.subTest(str(source), style=style):
                expected = self.modes(source)
                seen.update(expected)
                self.assertEqual(self.modes(marks.convert(source, self.folder / "m.ll", style)),
                                 expected)
        self.assertEqual(seen, {"spmd", "generic-spmd", "generic"})


script.main()
