"""`davit lower` beside mlir-translate, from the same MLIR text to LLVM IR text, on one thread."""

from pathlib import Path

from .bench import Bench
from .jobs import Job, run_together
from .results import Goal, Ratio, Row, Table
from .shapes import FUNCTIONS, ONE_FUNCTION, SHAPES, Shape, mlir_for

SPEED, MEMORY = "Speed-up", "Memory ratio"
GOALS = {(FUNCTIONS, 1000): [Goal(SPEED, least=2.5), Goal(MEMORY, most=0.5)],
         (ONE_FUNCTION, 1000): [Goal(SPEED, least=30)]}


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


def measure(bench: Bench) -> list[Table]:
    compared = Table("Lowering beside mlir-translate", [], charted=SPEED)
    grown = Table("Ten times the input", [])
    if bench.wants("start-up"):
        pair = jobs_for(bench, FUNCTIONS, mlir_for(bench, FUNCTIONS, 1))
        run_together(bench, "lowering: start-up", [*pair])
        compared.rows.append(compare("start-up: one loop", *pair, []))
    for shape in SHAPES:
        small = shape.size * (bench.scale if shape.scales else 1)
        name = shape.label.format(f"{small:,} to {10 * small:,}")
        if not bench.wants(name):
            continue
        pairs = {size: jobs_for(bench, shape, mlir_for(bench, shape, size))
                 for size in (small, 10 * small)}
        run_together(bench, f"lowering: {name}", [job for pair in pairs.values() for job in pair])
        for size, pair in pairs.items():
            goals = GOALS.get((shape, size), [])
            compared.rows.append(compare(shape.label.format(f"{size:,}"), *pair, goals))
        grown.rows.append(growth(name, pairs[small], pairs[10 * small]))
    return [compared, grown]
