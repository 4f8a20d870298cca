"""The library's phases one by one, through Google Benchmark."""

import json

from .bench import Bench, progress
from .results import Row, Samples, Table, Unit
from .shapes import FUNCTIONS, KERNELS, mlir_for

PHASES = ["build", "walk", "verify", "parse", "print", "import", "analyse", "finalize maps",
          "lower"]


def measure(bench: Bench) -> list[Table]:
    phases = [phase for phase in PHASES if bench.wants(phase)]
    if not phases:
        return []
    inputs = [mlir_for(bench, shape, shape.size) for shape in (FUNCTIONS, KERNELS)]
    progress("library")
    report = bench.run([bench.build / "bin" / "davit-bench", "--benchmark_format=json",
                        f"--benchmark_filter=^({'|'.join(phases)})", "--benchmark_min_time=0.03",
                        f"--benchmark_repetitions={bench.rounds}",
                        "--benchmark_enable_random_interleaving", *inputs])
    runs = [run for run in json.loads(report)["benchmarks"] if run["run_type"] == "iteration"]
    rows = []
    for phase in phases:
        own = [run for run in runs if run["name"].startswith(phase)]
        times = Samples(values=[run["cpu_time"] * 1e-9 / run["ops"] for run in own])
        sizes = Samples(Unit.BYTES, [run["bytes"] / run["ops"] for run in own if "bytes" in run])
        rows.append(Row(phase, {"Time per op": times,
                                "IR per op": sizes if sizes.values else None}))
    return [Table("The library's phases", rows)]
