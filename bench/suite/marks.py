"""The time of `lowerMarks`: beside LLVM's optimizer, and with four times the input."""

from .bench import Bench, interleaved, progress
from .results import Goal, Ratio, Row, Samples, Table

# LLVM's optimizer takes seconds, and the goal needs no more precision than these give.
MOST_ROUNDS_OPTIMIZED = 5
SHARE, GROWTH = "Share", "Time ratio"

LOOPS = {"functions of one parallel loop": "functions",
         "parallel loops in one function": "regions"}
CAPTURES = {"variables shared by a team": "shared",
            "variables shared by a task": "task",
            "variables copied to a kernel": "kernel"}
VARIANTS: dict[str, list[str]] = {"": [], ", with debug info": ["-g"]}


def seconds(bench: Bench, shape: str, count: int, flags: list[str]) -> list[float]:
    host = bench.build / "bin" / "davit-bench-marks"
    return [float(line) for line in bench.run([host, shape, str(count), *flags]).split()]


def beside_optimizer(bench: Bench, label: str, shape: str) -> Row:
    count = 1000 * bench.scale
    progress(f"marks: {label}")
    runs = [seconds(bench, shape, count, ["-O2"])
            for _ in range(min(bench.rounds, MOST_ROUNDS_OPTIMIZED))]
    lowering, optimizing = (Samples(values=list(times)) for times in zip(*runs))
    return Row(f"{count:,} {label}",
               {"lowerMarks": lowering, "-O2": optimizing, SHARE: Ratio.of(lowering, optimizing)},
               [Goal(SHARE, most=0.1)])


def growth(bench: Bench, label: str, shape: str, size: int, flags: list[str]) -> Row:
    size *= bench.scale
    progress(f"marks: {label}")
    times = {size: Samples(), 4 * size: Samples()}
    for count in interleaved(list(times), bench.rounds):
        times[count].values += seconds(bench, shape, count, flags)
    smaller, larger = times.values()
    return Row(f"{size:,} to {4 * size:,} {label}",
               {"Smaller": smaller, "Larger": larger, GROWTH: Ratio.of(larger, smaller)},
               [Goal(GROWTH, most=6)])


def measure(bench: Bench) -> list[Table]:
    return [Table("Marks beside LLVM's optimizer",
                  [beside_optimizer(bench, label, shape)
                   for label, shape in LOOPS.items() if bench.wants(label)]),
            Table("Four times the marks",
                  [growth(bench, label + variant, shape, size, flags)
                   for shapes, size in ((LOOPS, 1000), (CAPTURES, 4000))
                   for label, shape in shapes.items()
                   for variant, flags in VARIANTS.items() if bench.wants(label + variant)])]
