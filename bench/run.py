#!/usr/bin/env python3
"""Measures Davit beside its peers. docs/performance.md describes the method."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from suite import chart, docs, growth, library, lowering, marks, mpi, programs, report
from suite.bench import SOURCES, Bench, Failure, progress
from suite.results import Table

GROUPS: dict[str, Callable[[Bench], list[Table]]] = {
    "library": library.measure,
    "lowering": lowering.measure,
    "marks": marks.measure,
    "growth": growth.measure,
    "constructs": programs.measure_constructs,
    "kernels": programs.measure_kernels,
    "mpi": mpi.measure,
}


def group(name: str) -> str:
    if name not in GROUPS:
        raise argparse.ArgumentTypeError(f"'{name}' is none of {', '.join(GROUPS)}")
    return name


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is no positive number")
    return int(text)


def parse_arguments() -> tuple[Bench, list[str], bool]:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", type=group, metavar="GROUP",
        help=f"any of {', '.join(GROUPS)} (default: all)")
    add("--only", default="", metavar="TEXT", help="run the cases whose names contain TEXT")
    add("--rounds", type=positive, default=21, metavar="N", help="samples of each (default: 21)")
    add("--threads", type=positive, default=2, metavar="N", help="OpenMP threads (default: 2)")
    add("--scale", type=positive, default=1, metavar="N", help="compile N times larger inputs")
    add("--build", type=Path, default=SOURCES.parent / "build-bench", metavar="FOLDER",
        help="the build to measure")
    add("--docs", action="store_true", help="put the figures and the chart into docs/")
    given = parser.parse_args()
    if given.docs and (given.groups or given.only):
        parser.error("--docs needs a whole run, with no GROUP and no --only")
    bench = Bench(given.build.resolve(), given.rounds, given.threads, given.scale, given.only)
    return bench, given.groups or list(GROUPS), given.docs


def describe_setting(bench: Bench) -> dict[str, str]:
    processors = [line.partition(":")[2].strip() for line in bench.run(["lscpu"]).splitlines()
                  if line.startswith("Model name")]
    return {"processor": ", ".join(processors), "cores": str(len(os.sched_getaffinity(0))),
            "threads": str(bench.threads), "rounds": str(bench.rounds),
            "llvm": bench.run(["llvm-config-22", "--version"]).strip(),
            "gfortran": bench.run(["gfortran", "-dumpfullversion"]).strip()}


def write(path: Path, content: str) -> None:
    path.write_text(content)
    print(f"Wrote {os.path.relpath(path)}")


def run(bench: Bench, groups: list[str], for_docs: bool) -> None:
    setting = describe_setting(bench)
    tables = []
    for name in groups:
        measured = [table for table in GROUPS[name](bench) if table.rows]
        progress("")
        for table in measured:
            print(f"{table.title}\n\n{report.markdown(table)}", flush=True)
        tables += measured
    if not tables:
        raise Failure(f"no case has '{bench.only}' in its name")
    print(report.summary(tables))

    results, page = bench.build / "bench", SOURCES.parent / "docs" / "performance.md"
    write(results / "results.json", report.as_json(setting, tables))
    if any(table.charted for table in tables):
        write(results / "performance.svg", chart.draw(tables))
    if for_docs:
        write(page, docs.refresh(page.read_text(), setting, tables))
        write(page.with_suffix(".svg"), chart.draw(tables))


def main() -> int:
    try:
        run(*parse_arguments())
    except (Failure, OSError) as failure:
        progress("")
        print(f"bench: error: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
