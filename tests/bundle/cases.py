"""The cases of a GPU bundle. A case is one executable, how to run it, and what it must do."""

import itertools
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import builds
from harness import programs, tools
from harness.directives import Directives
from program import Program

PROGRAMS = tools.TESTS / "programs"
BENCHMARKS = tools.ROOT / "bench/gpu"
PROBE = PROGRAMS / "gpu/on_device.dvt"
MODE_TESTS = sorted(PROGRAMS.glob("gpu/four_kernels.*"))
MANDATORY = {"OMP_TARGET_OFFLOAD": "mandatory"}
BATCH = 20  # random programs in one executable; a crash hides the rest of them


@dataclass
class Case:
    name: str  # a path, whose first folder is the part
    build: Callable  # takes the executable's path, in a folder of its own; returns a tools.Result
    environment: dict
    arguments: list = field(default_factory=list)
    status: str = "0"
    output: list = None
    is_any_order: bool = False
    messages: list = field(default_factory=list)  # on standard error
    build_error: str = ""

    def script(self):
        """The case as the shell variables that run.sh reads."""
        settings = [f"{name}={value}" for name, value in self.environment.items()]
        variables = {"settings": shlex.join(settings), "arguments": shlex.join(self.arguments),
                     "status": self.status, "order": "any" if self.is_any_order else "fixed",
                     "messages": "\n".join(self.messages), "build_error": self.build_error}
        if self.output is not None:
            variables["output"] = "\n".join(self.output)
        return "".join(f"{name}={shlex.quote(value)}\n" for name, value in variables.items())


def build_test(path, directives, options, executable):
    test = programs.ProgramTest(path, directives, executable.parent)
    return test.build(executable, test.ways()[0], options)


def fits(test, gpu):
    """Whether the test runs its kernels on the emulator, and can do so on this GPU."""
    directives = test.directives
    return (test.is_run and "simt" in directives.words("OFFLOAD") and "MPI" not in directives
            and not programs.missing_programs(directives)
            and not (programs.is_hardware(gpu) and "EMULATOR-ONLY" in directives)
            and MANDATORY.items() <= test.environments(gpu)[0].items())


def some_builds(directives):
    """Has each level and each mode once: the best code of all, and the plainest."""
    levels = directives.words("OPT", ["2"])[::-1]
    modes = directives.words("KERNEL-MODE", ["auto"])
    return [(levels[turn % len(levels)], modes[turn % len(modes)])
            for turn in range(max(len(levels), len(modes)))]


def of_test(name, path, gpu, overrides=(), all_builds=True):
    """A case for each build of a program test, with the last of its environments."""
    directives = Directives.of_file(path)
    if not fits(programs.ProgramTest(path, directives, folder=None), gpu):
        return
    directives = directives.overridden_by("\n".join([f"OFFLOAD: {gpu}", *overrides]))
    test = programs.ProgramTest(path, directives, folder=None)
    for _, _, options in test.configurations():
        mode = "generic" if "--kernel-mode=generic" in options else "auto"
        if not all_builds and (options[0].removeprefix("-O"), mode) not in some_builds(directives):
            continue
        yield Case(f"{name}{options[0]}-{mode}", partial(build_test, path, directives, options),
                   tools.BASE_ENVIRONMENT | test.environments(gpu)[-1], directives.words("ARGS"),
                   test.status, test.output, test.is_any_order, directives.lines("STDERR"))


def probe(gpu):
    return of_test(f"device/{PROBE.name}", PROBE, gpu, ["OPT: 2", "KERNEL-MODE: auto"])


def kernel_modes(gpu):
    for path in MODE_TESTS:
        yield from of_test(f"modes/{path.name}", path, gpu)


def program_tests(gpu, overrides, all_builds):
    for path in sorted(PROGRAMS.rglob("*")):
        name = path.relative_to(PROGRAMS)
        if (path.is_file() and path.suffix not in (".expected", ".txt")
                and "Inputs" not in name.parts and path not in (PROBE, *MODE_TESTS)):
            yield from of_test(f"tests/{name}", path, gpu, overrides, all_builds)


def build_random(family, seeds, build, executable):
    batch = [Program.of(family, seed) for seed in seeds]
    return builds.compile_to(executable, batch, build.flags, build.style)


def random_programs(gpu, count):
    """Each batch is built in the next of the ways."""
    for turn, family in enumerate(("kernel", "maps")):
        for first, build in zip(range(1, count + 1, BATCH),
                                itertools.cycle(builds.gpu_builds(gpu)[::-1])):
            seeds = range(first, min(first + BATCH, count + 1))
            yield Case(f"random/{family}-{seeds[0]}-{seeds[-1]}-{build.name}",
                       partial(build_random, family, seeds, build),
                       tools.BASE_ENVIRONMENT | build.environment(build.runs[turn]),
                       output=[f"{seed} ok" for seed in seeds])


def benchmarks(gpu):
    """The first case of each benchmark is the one that the others are compared with."""
    if not programs.is_hardware(gpu):
        return
    for source in sorted(BENCHMARKS.glob("*.f90")):
        davit = [tools.DAVIT, "build", f"--offload={gpu}", source]
        commands = {mode: [*davit, f"--kernel-mode={mode}"] for mode in ("auto", "generic")}
        if shutil.which("nvcc"):
            nvcc = ["nvcc", "-O3", f"-arch={gpu}", source.with_suffix(".cu")]
            commands = {"cuda": nvcc, **commands}
        for name, command in commands.items():
            yield Case(f"bench/{source.stem}/{name}",
                       partial(tools.run, *command, "-o", timeout=600), MANDATORY)
