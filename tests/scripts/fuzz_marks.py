"""Fuzzes the lifter, starting from the program tests. Arguments: the first seed, and how many."""

import sys
import tempfile
from pathlib import Path

from harness import marks, sources, tools


def starts(folder):
    """The tests in C and C++ as clang compiles them in two ways, and those in `.dvt` as marks."""
    programs = tools.TESTS / "programs"
    for number, path in enumerate(sorted(programs.rglob("*"))):
        (own := folder / str(number)).mkdir()
        if sources.needs_clang(path):
            # Full debug info for C++ would make each step slow.
            debug = "-g" if path.suffix == ".c" else "-gline-tables-only"
            yield sources.prepare(path, own, "clang -O0").rename(own / "plain.bc")
            yield sources.prepare(path, own, f"clang -O2 {debug}")
        elif path.suffix == ".ll":
            yield sources.prepare(path, own)
        elif path.suffix == ".dvt" and path.parent.name in ("host", "target", "gpu", "mpi"):
            style = f"{marks.SLOTS[number % len(marks.SLOTS)]} --habit-seed={number}"
            yield marks.convert(path, own / "marked.ll", style, ["-g"] * (number % 3 == 0))


def main(first=0, count=300):
    with tempfile.TemporaryDirectory(prefix="davit-test-") as folder:
        result = tools.run(tools.DAVIT.parent / "fuzz-marks", first, count, *starts(Path(folder)),
                           timeout=None)
    print(result.stdout + result.stderr, end="")
    return result.status != 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
