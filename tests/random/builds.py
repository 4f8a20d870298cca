"""The ways in which random programs are built, and the environments in which each is run."""

import shlex
from dataclasses import dataclass, replace

from harness import marks, tools
from program import FAMILIES, module

# Kernels ask for a GPU's numbers of threads, which a host need not grant.
ENVIRONMENT = {"OMP_THREAD_LIMIT": "12", "KMP_TEAMS_THREAD_LIMIT": "12", "KMP_WARNINGS": "0"}
CANCELS = {"OMP_CANCELLATION": "true"}
THREADS = [{"OMP_NUM_THREADS": "1", **CANCELS},
           {"OMP_NUM_THREADS": "3,2", "OMP_SCHEDULE": "guided,2", **CANCELS},
           {"OMP_NUM_THREADS": "7", "OMP_SCHEDULE": "nonmonotonic:dynamic"}]
SEEDS = [{"OMP_NUM_THREADS": "2", "DAVIT_SIMT_SEED": "1"},
         {"OMP_NUM_THREADS": "2", "DAVIT_SIMT_SEED": "2", **CANCELS}]


@dataclass
class Build:
    name: str
    flags: list
    runs: list  # the environment of each
    style: str = None  # of the marks, if the programs are built from marked LLVM IR

    def environment(self, settings):
        """The whole environment of the run that has these settings."""
        offloads = any(flag.startswith("--offload") for flag in self.flags)
        return ENVIRONMENT | ({"OMP_TARGET_OFFLOAD": "mandatory"} if offloads else {}) | settings

    def __str__(self):
        return self.name + (f" --marks={shlex.quote(self.style)}" if self.style else "")


def at_each_level(name, flags, runs):
    return [Build(f"{name}-O{level}", [*flags, f"-O{level}"], runs) for level in (0, 2)]


def gpu_builds(gpu):
    offload = f"--offload={gpu}"
    return [*at_each_level(gpu, [offload], SEEDS),
            *at_each_level("generic", [offload, "--kernel-mode=generic"], SEEDS)]


def builds_for(family):
    builds = at_each_level("none", [], THREADS)
    if FAMILIES[family].offloads:
        builds += at_each_level("cpu", ["--offload=cpu"], THREADS[1:]) + gpu_builds("simt")
    return builds


def in_styles(builds, styles):
    """Each build in each style, so ordered that neighbours differ in both."""
    return [replace(build, style=styles[(shift + index) % len(styles)])
            for shift in range(len(styles)) for index, build in enumerate(builds)]


def compile_to(executable, programs, flags, style):
    source = executable.with_suffix(".dvt")
    source.write_text(module(programs))
    if style:
        source = marks.convert(source, source.with_suffix(".ll"), style, flags)
    return tools.davit("build", "-j1", *flags, source, "-o", executable, timeout=1800)
