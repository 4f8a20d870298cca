"""`davit lower` beside mlir-translate, from the same MLIR text to LLVM IR text, on one thread."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from .bench import Bench, Command, interleaved, progress
from .results import Goal, Ratio, Row, Samples, Table, Unit
from .shapes import FUNCTIONS, ONE_FUNCTION, SHAPES, Shape, mlir_for

# A command is not run again once it has taken this long in all.
PATIENCE_SECONDS = 5

SPEED, MEMORY = "Speed-up", "Memory ratio"
GOALS = {(FUNCTIONS, 1000): [Goal(SPEED, least=2.5), Goal(MEMORY, most=0.5)],
         (ONE_FUNCTION, 1000): [Goal(SPEED, least=30)]}


@dataclass
class Job:
    command: Command
    """Its last word is the file that it writes."""
    time: Samples = field(default_factory=Samples)
    memory: Samples = field(default_factory=lambda: Samples(Unit.BYTES))

    def warm_up(self, bench: Bench) -> None:
        """Finds the peak memory. A child of Python's own would start with Python's peak."""
        start = time.perf_counter()
        kibibytes = bench.run(["time", "--format=%M", "--output=/dev/stdout", *self.command])
        elapsed = time.perf_counter() - start
        self.memory.values.append(1024 * int(kibibytes))
        if elapsed > PATIENCE_SECONDS:
            self.time.values.append(elapsed)

    def sample(self, bench: Bench) -> None:
        if sum(self.time.values) < PATIENCE_SECONDS:
            Path(self.command[-1]).unlink(missing_ok=True)  # replacing a file may wait for the disk
            start = time.perf_counter()
            bench.run(self.command)
            self.time.values.append(time.perf_counter() - start)


def jobs_for(bench: Bench, shape: Shape, mlir: Path) -> tuple[Job, Job]:
    folder = bench.folder("lowering")
    return (Job([bench.davit, "lower", "-j", "1", f"--offload={shape.offload}", mlir,
                 "-o", folder / "davit.ll"]),
            Job(["mlir-translate-22", "--mlir-to-llvmir", "--mlir-disable-threading", mlir,
                 "-o", folder / "mlir.ll"]))


def compare(name: str, davit: Job, mlir: Job, goals: list[Goal]) -> Row:
    return Row(name, {"Davit": davit.time, "MLIR": mlir.time,
                      SPEED: Ratio.of(mlir.time, davit.time),
                      "Davit's memory": davit.memory, "MLIR's memory": mlir.memory,
                      MEMORY: Ratio.of(davit.memory, mlir.memory)}, goals)


def growth(name: str, small: tuple[Job, Job], large: tuple[Job, Job]) -> Row:
    return Row(name, {"Davit's time": Ratio.of(large[0].time, small[0].time),
                      "Davit's memory": Ratio.of(large[0].memory, small[0].memory),
                      "MLIR's time": Ratio.of(large[1].time, small[1].time),
                      "MLIR's memory": Ratio.of(large[1].memory, small[1].memory)},
               [Goal("Davit's time", most=13), Goal("Davit's memory", most=11)])


def run_together(bench: Bench, name: str, jobs: list[Job]) -> None:
    progress(f"lowering: {name}")
    for job in jobs:
        job.warm_up(bench)
    for job in interleaved(jobs, bench.rounds):
        job.sample(bench)


def measure(bench: Bench) -> list[Table]:
    compared = Table("Lowering beside mlir-translate", [], charted=SPEED)
    grown = Table("Ten times the input", [])
    if bench.wants("start-up"):
        pair = jobs_for(bench, FUNCTIONS, mlir_for(bench, FUNCTIONS, 1))
        run_together(bench, "start-up", [*pair])
        compared.rows.append(compare("start-up: one loop", *pair, []))
    for shape in SHAPES:
        small = shape.size * (bench.scale if shape.scales else 1)
        name = shape.label.format(f"{small:,} to {10 * small:,}")
        if not bench.wants(name):
            continue
        pairs = {size: jobs_for(bench, shape, mlir_for(bench, shape, size))
                 for size in (small, 10 * small)}
        run_together(bench, name, [job for pair in pairs.values() for job in pair])
        for size, pair in pairs.items():
            goals = GOALS.get((shape, size), [])
            compared.rows.append(compare(shape.label.format(f"{size:,}"), *pair, goals))
        grown.rows.append(growth(name, pairs[small], pairs[10 * small]))
    return [compared, grown]
