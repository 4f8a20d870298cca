#!/usr/bin/env python3
"""Compiles and runs random programs, and compares their results with the generator's own."""

import argparse
import itertools
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from builds import builds_for, compile_to, in_styles  # noqa: E402
from harness import marks, tools  # noqa: E402
from program import FAMILIES, FEATURES, Program, module  # noqa: E402


def failures(programs, build, folder):
    """Yields each program that fails, with what happened."""
    executable = folder / "programs"
    result = compile_to(executable, programs, build.flags, build.style)
    if result.status != 0 and len(programs) == 1:
        yield programs[0], f"does not compile\n{result.stderr[:600]}"
    elif result.status != 0:
        yield from failures(programs[:len(programs) // 2], build, folder)
        yield from failures(programs[len(programs) // 2:], build, folder)
    else:
        for settings in build.runs:
            shown = " ".join(f"{name}={value}" for name, value in settings.items())
            for program, problem in run(executable, programs, build.environment(settings)):
                yield program, f"with {shown}: {problem}"


def run(executable, programs, environment):
    """After a crash, goes on with the next program."""
    done = 0
    while done < len(programs):
        result = tools.run(executable, done, env=environment, timeout=1800)
        *verdicts, _ = result.stdout.split("\n")
        for program, line in zip(programs[done:], verdicts):
            if line != f"{program.seed} ok":
                yield program, line.partition(" ")[2]
        done += len(verdicts)
        if done < len(programs) or result.status not in (0, 1):
            yield (programs[min(done, len(programs) - 1)],
                   f"exit status {result.status}\n{result.stderr[:600]}")
            done += 1


def reduce(program, build, folder):
    """Leaves out one statement after another for as long as the program still fails."""
    for number in program.statements:
        if number in program.statements:
            smaller = program.without(number)
            if any(failures([smaller], build, folder)):
                program = smaller
    return program


def batches(options):
    for start in range(0, len(options.seeds), options.batch):
        yield [Program.of(options.family, seed)
               for seed in options.seeds[start:start + options.batch]]


def check(options, builds, folder):
    failed, features = set(), Counter()
    for turn, programs in enumerate(batches(options)):
        for program in programs:
            features.update(program.features)
        for build in [builds[turn % len(builds)]] if options.in_turn else builds:
            for program, problem in failures(programs, build, folder):
                if program.seed not in failed:
                    print(f"FAILED {options.family} {program.seed} in {build} {problem}\n"
                          f"$ {sys.argv[0]} {options.family} {program.seed} --only {build}",
                          flush=True)
                failed.add(program.seed)
        if len(options.seeds) > options.batch:
            print(f"checked up to {programs[-1].seed}", flush=True)
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.process_time() + children.ru_utime + children.ru_stime
    counts = ", ".join(f"{name} {features[name]}" for name in FEATURES if features[name])
    print(f"{len(failed)} of {len(options.seeds)} programs failed, each in "
          f"{'one of ' * options.in_turn}{len(builds)} builds; {seconds:.0f} s of CPU time; "
          f"with {counts or 'no feature'}")
    return bool(failed)


def seeds(text):
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("seeds", type=seeds, help="N, or FIRST-LAST")
    parser.add_argument("--only", metavar="BUILD", action="append",
                        choices=[build.name for build in builds_for("kernel")],
                        help="just this build: %(choices)s")
    parser.add_argument("--batch", type=int, default=100, help="programs in one executable")
    parser.add_argument("--in-turn", action="store_true",
                        help="give each batch just one of the builds")
    parser.add_argument("--marks", metavar="STYLE", action="append",
                        help="build from marked LLVM IR: 'all', or one of "
                             f"{', '.join(marks.SLOTS)} with any options of dvt-to-marks")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--print", action="store_true", help="write the programs as .dvt")
    action.add_argument("--reduce", action="store_true",
                        help="write a small form of the first program that still fails")
    action.add_argument("--build", metavar="FOLDER", type=Path,
                        help="only leave executables there, which exit with 0 if all is right")
    parser.add_argument("--flags", default="", help="davit's options for --build")
    options = parser.parse_args()
    styles = marks.SLOTS if options.marks == ["all"] else options.marks or [None]
    builds = in_styles([build for build in builds_for(options.family)
                        if not options.only or build.name in options.only], styles)

    if options.print:
        print(module([Program.of(options.family, seed) for seed in options.seeds]), end="")
    elif options.build:
        options.build.mkdir(parents=True, exist_ok=True)
        for programs, style in zip(batches(options), itertools.cycle(styles)):
            executable = options.build / f"{options.family}{programs[0].seed}"
            compile_to(executable, programs, options.flags.split(), style).expect_success()
    else:
        with tempfile.TemporaryDirectory(prefix="davit-random-") as folder:
            if not options.reduce:
                return check(options, builds, Path(folder))
            program = Program.of(options.family, options.seeds[0])
            for build in builds:
                if any(failures([program], build, Path(folder))):
                    print(module([reduce(program, build, Path(folder))]), end="")
                    return 0
            return "the program does not fail"


if __name__ == "__main__":
    sys.exit(main())
