"""Program tests: build one file in each configuration, run it in each setting, and compare."""

import difflib
import itertools
import json
import shutil
import tempfile
from pathlib import Path

from . import marks, mpi, sources, tools
from .directives import filecheck_prefix
from .tools import Failure, Skip


def missing_programs(directives):
    return [program for program in directives.words("REQUIRES") if not shutil.which(program)]


def run(path, directives):
    for program in missing_programs(directives):
        raise Skip(f"{program} is not installed")
    if any(map(is_hardware, directives.words("OFFLOAD"))):
        for reason in directives.lines("EMULATOR-ONLY"):
            raise Skip(reason)
    with tempfile.TemporaryDirectory(prefix="davit-test-") as folder:
        check(ProgramTest(path, directives, Path(folder)), directives)


def check(test, directives):
    if not (test.is_run or "FILECHECK" in directives or "KERNELS" in directives):
        raise Failure("the test expects nothing: give it OUTPUT, EXIT, FILECHECK or KERNELS")
    if "CHECK" in directives and "FILECHECK" not in directives:
        raise Failure("the test has CHECK lines but no FILECHECK directive")
    for line in directives.lines("FILECHECK"):
        test.file_check(*filecheck_prefix(line))
    if "KERNELS" in directives:
        test.check_kernel_modes()
    if test.is_run:
        test.run_matrix()


def is_hardware(offload):
    return offload.startswith("sm_")


def is_gpu(offload):
    return offload == "simt" or is_hardware(offload)


class ProgramTest:
    def __init__(self, path, directives, folder):
        self.path = path
        self.folder = folder
        self.directives = directives
        self.program = path.parent / directives.words("PROGRAM", [path.name])[0]
        self.flags = [word.replace("%S", str(path.parent)) for word in directives.words("FLAGS")]
        self.output = directives.lines("OUTPUT") if "OUTPUT" in directives else None
        if (expected := path.with_suffix(".expected")).exists():
            self.output = expected.read_text().splitlines()
        self.status = directives.words("EXIT", ["0"])[0]
        self.is_any_order = directives.words("ORDER") == ["any"]
        self.is_run = self.output is not None or "EXIT" in directives

    def prepared(self):
        """The program as an input for a command that does not run it."""
        return sources.prepare(self.program, self.folder, *self.directives.lines("CLANG")[:1])

    def file_check(self, prefix, command):
        result = tools.davit(*command, *self.flags, self.prepared()).expect_success()
        check = tools.run(tools.LLVM_TOOLS / "FileCheck", f"--check-prefix={prefix}", self.path,
                          stdin=result.stdout)
        if check.status != 0:
            raise Failure(f"FileCheck disagrees\n$ {result.command}\n{check.stderr}")

    def check_kernel_modes(self):
        result = tools.davit("explain", "--json", *self.flags, self.prepared()).expect_success()
        kernels = json.loads(result.stdout)["kernels"]
        expected = self.directives.words("KERNELS")
        if [kernel["mode"] for kernel in kernels] != expected:
            result.fail(f"expected the kernel modes {expected}, got {result.stdout}")

    def configurations(self):
        """Each (offload target, MPI implementation, compiler options) to build."""
        words = self.directives.words
        for level, offload, implementation in itertools.product(
                words("OPT", ["2"]), words("OFFLOAD", ["none"]), words("MPI", [None])):
            for mode in words("KERNEL-MODE", ["auto"]) if is_gpu(offload) else ["auto"]:
                options = [f"-O{level}"]
                options += [f"--offload={offload}"] if offload != "none" else []
                options += [f"--kernel-mode={mode}"] if mode != "auto" else []
                options += [f"--mpi={implementation}"] if implementation else []
                yield offload, implementation, options

    def environments(self, offload):
        """Each environment in which to run one executable."""
        words = self.directives.words
        common = {"OMP_TARGET_OFFLOAD": "mandatory"} if offload != "none" else {}
        common.update(setting.split("=", 1) for setting in words("ENV"))
        threads = words("THREADS", ["4"])
        if offload != "simt":
            return [{"OMP_NUM_THREADS": count, **common} for count in threads]
        # The host's thread count matters little to an emulated GPU, so it varies with the seed.
        return [{"OMP_NUM_THREADS": count, "DAVIT_SIMT_SEED": seed, **common}
                for seed, count in zip(words("SEEDS", ["1"]), itertools.cycle(threads))]

    def files(self):
        return [self.program, *(self.path.parent / s for s in self.directives.words("SOURCES"))]

    def ways(self):
        """Each way in which to compile the test's C and C++."""
        needs_clang = any(map(sources.needs_clang, self.files()))
        return self.directives.lines("CLANG") if needs_clang else [""]

    def build(self, executable, way, options):
        inputs = [sources.prepare(file, self.folder, way, options) for file in self.files()]
        for style in self.directives.lines("MARKS")[:1]:
            # The other sources go first, since the program may use their Fortran modules.
            inputs = [marks.convert(each, self.folder / f"{each.name}.ll", style,
                                    [*options, *self.flags]) for each in inputs[::-1]][::-1]
        return tools.davit("build", *options, *self.flags, *inputs, "-o", executable)

    def run_matrix(self):
        missing = set()
        executable = self.folder / "program"
        for way, (offload, implementation, options) in itertools.product(self.ways(),
                                                                         self.configurations()):
            if implementation and not mpi.is_installed(implementation):
                missing.add(f"--mpi={implementation}")
                continue
            if sources.uses_plugin(way) and not tools.PLUGIN.exists():  # as in a sanitized build
                missing.add("the plugin")
                continue
            # The plugin leaves an object, so the command's level would only repeat a build.
            if sources.uses_plugin(way) and options[0] != f"-O{self.directives.words('OPT')[-1]}":
                continue
            build = self.build(executable, way, options)
            try:
                build.expect_success()
                self.run_executable(executable, offload, implementation)
            except Failure as failure:
                raise Failure(f"{failure}built by\n$ {build.command}\n{way}") from None
        if missing:
            raise Skip(f"passed, but not run with {', '.join(sorted(missing))}")

    def run_executable(self, executable, offload, implementation):
        launchers = [[]]
        if implementation:
            launchers = [mpi.launcher(implementation, ranks)
                         for ranks in self.directives.words("RANKS", ["1"])]
        for launcher, environment in itertools.product(launchers, self.environments(offload)):
            self.compare(tools.run(*launcher, executable, *self.directives.words("ARGS"),
                                   env=environment, cwd=executable.parent, timeout=60))

    def compare(self, result):
        status = self.status
        if not (result.status != 0 if status == "nonzero" else result.status == int(status)):
            result.fail(f"exit status {result.status}, expected {status}\n{result.stdout[-2000:]}")
        for text in self.directives.lines("STDERR"):
            if text not in result.stderr:
                result.fail(f"standard error lacks '{text}'")
        if self.output is None:
            return
        expected, actual = self.normalize(self.output), self.normalize(result.stdout.splitlines())
        if actual != expected:
            difference = difflib.unified_diff(expected, actual, "expected", "actual", lineterm="")
            result.fail("wrong output\n" + "\n".join(itertools.islice(difference, 60)))

    def normalize(self, lines):
        lines = [line.strip() for line in lines if line.strip()]
        return sorted(lines) if self.is_any_order else lines
