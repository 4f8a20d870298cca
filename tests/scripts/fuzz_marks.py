"""Fuzzes the lifter from the marked program tests. Arguments: the first seed, and how many."""

import sys
import tempfile
from pathlib import Path

from harness import sources, tools


def starts(folder):
    """Each test in LLVM IR, and each in C or C++ as clang compiles it in two ways."""
    paths = sorted(path for path in (tools.TESTS / "programs").rglob("*")
                   if path.suffix == ".ll" or sources.needs_clang(path))
    for number, path in enumerate(paths):
        # Full debug info for C++ would make each step slow.
        debug = "-g" if path.suffix == ".c" else "-gline-tables-only"
        ways = ["clang -O0", f"clang -O2 {debug}"] if sources.needs_clang(path) else [""]
        for index, way in enumerate(ways):
            (own := folder / f"{number}-{index}").mkdir()
            yield sources.prepare(path, own, way)


def main(first=0, count=150):
    with tempfile.TemporaryDirectory(prefix="davit-test-") as folder:
        result = tools.run(tools.DAVIT.parent / "fuzz-marks", first, count, *starts(Path(folder)),
                           timeout=None)
    print(result.stdout + result.stderr, end="")
    return result.status != 0


sys.exit(main(*sys.argv[1:]))
