"""The speed of generated code: the same Fortran through Davit, flang and gfortran."""

import math
from collections.abc import Iterable
from pathlib import Path

from .bench import SOURCES, Bench, Command, Failure, interleaved, progress
from .results import Goal, Ratio, Row, Samples, Table

OVER_FLANG, OVER_GFORTRAN = "Over flang", "Over gfortran"
LEVEL = [Goal(OVER_FLANG, least=1, within_noise=True)]
GOALS = {
    "schedule(dynamic)": [Goal(OVER_FLANG, least=15)],
    "reduction of 8 elements": [Goal(OVER_FLANG, least=1.3)],
    "five-point stencil, collapse(2)": [Goal(OVER_FLANG, least=3), Goal(OVER_GFORTRAN, least=1)],
}


def require_agreement(case: str, checksums: Iterable[tuple[str, float]]) -> None:
    """The checksums may differ only as sums do that were added in another order."""
    (first, expected), *others = checksums
    for name, checksum in others:
        if not math.isclose(checksum, expected, rel_tol=1e-10):
            raise Failure(f"{case}: {first} gives the checksum {expected}, but {name} {checksum}")


def build(bench: Bench, program: str) -> dict[str, Path]:
    libraries = bench.run(["llvm-config-22", "--libdir"]).strip()
    compilers: dict[str, Command] = {
        "Davit": [bench.davit, "build", "-O2"],
        "flang": ["flang-22", "-O2", "-fopenmp", "-fopenmp-version=52", f"-L{libraries}",
                  f"-Wl,-rpath,{libraries}"],
        "gfortran": ["gfortran", "-O3", "-fopenmp"],
    }
    sources = [SOURCES / "programs" / f"{name}.f90" for name in ("harness", program)]
    return {name: bench.compile(compiler, sources, bench.folder(name) / program)
            for name, compiler in compilers.items()}


def compare(bench: Bench, case: str, executables: dict[str, Path]) -> Row:
    times = {name: Samples() for name in executables}
    checksums = []
    for name in interleaved(list(executables), bench.rounds):
        seconds, checksum = map(float, bench.run([executables[name], case]).split())
        times[name].values.append(seconds)
        checksums.append((name, checksum))
    require_agreement(case, checksums)
    return Row(case, {**times, OVER_FLANG: Ratio.of(times["flang"], times["Davit"]),
                      OVER_GFORTRAN: Ratio.of(times["gfortran"], times["Davit"])},
               GOALS.get(case, LEVEL))


def measure(bench: Bench, program: str, title: str) -> list[Table]:
    executables = build(bench, program)
    cases = [case for case in bench.run([executables["Davit"]]).splitlines() if bench.wants(case)]
    rows = []
    for number, case in enumerate(cases, 1):
        progress(f"{program} {number}/{len(cases)}: {case}")
        rows.append(compare(bench, case, executables))
    return [Table(title, rows, charted=OVER_FLANG)]


def measure_constructs(bench: Bench) -> list[Table]:
    return measure(bench, "constructs", "Constructs beside flang")


def measure_kernels(bench: Bench) -> list[Table]:
    return measure(bench, "kernels", "Kernels beside flang")
