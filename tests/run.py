#!/usr/bin/env python3
"""Runs program tests and diagnostic tests: tests/run.py [-v] [--set 'NAME: VALUE']... FILE..."""

import argparse
import sys
from pathlib import Path

from harness import diagnostics, programs, tools
from harness.directives import Directives


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="show each command")
    parser.add_argument("--set", action="append", default=[], metavar="'NAME: VALUE'",
                        help="override a directive")
    arguments = parser.parse_args()
    tools.verbose = arguments.verbose

    failed = skipped = 0
    for file in arguments.files:
        path = file.resolve()
        kind = diagnostics if path.is_relative_to(tools.TESTS / "diagnostics") else programs
        try:
            kind.run(path, Directives.of_file(path).overridden_by("\n".join(arguments.set)))
        except tools.Skip as reason:
            skipped += 1
            print(f"SKIP {file}: {reason}", flush=True)
        except tools.Failure as reason:
            failed += 1
            print(f"FAIL {file}: {reason}", flush=True)
    if len(arguments.files) > 1:
        passed = len(arguments.files) - failed - skipped
        print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 77 if skipped else 0


if __name__ == "__main__":
    sys.exit(main())
