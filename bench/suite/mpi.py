"""MPI calls from Davit's ops beside the same calls from C, on two ranks of Open MPI."""

import statistics
from collections import defaultdict

from .bench import SOURCES, Bench, interleaved, progress
from .programs import require_agreement
from .results import Goal, Ratio, Row, Samples, Table

OVER_C = "Over C"


def measure(bench: Bench) -> list[Table]:
    folder, source = bench.folder("mpi"), SOURCES / "mpi" / "messages"
    bench.compile([bench.davit, "build", "-O2", "--mpi=openmpi"], [source.with_suffix(".dvt")],
                  folder / "Davit")
    bench.compile(["clang-22", "-O2", *bench.run(["mpicc.openmpi", "--showme"]).split()[1:]],
                  [source.with_suffix(".c")], folder / "C")

    times: dict[str, dict[str, Samples]] = defaultdict(lambda: {"Davit": Samples(), "C": Samples()})
    checksums = defaultdict(list)
    progress("mpi")
    for name in interleaved(["Davit", "C"], bench.rounds):
        batches = defaultdict(list)
        output = bench.run(["mpiexec.openmpi", "--allow-run-as-root", "--bind-to", "core", "-n",
                            "2", folder / name])
        for line in output.splitlines():
            case, seconds, checksum = line.split(";")
            batches[case].append(float(seconds))
            checksums[case].append((name, float(checksum)))
        for case, values in batches.items():
            times[case][name].values.append(statistics.median(values))
        if not any(map(bench.wants, times)):
            break

    rows = []
    for case in filter(bench.wants, times):
        require_agreement(case, checksums[case])
        ratio = Ratio.of(times[case]["C"], times[case]["Davit"])
        rows.append(Row(case, {**times[case], OVER_C: ratio},
                        [Goal(OVER_C, least=1, within_noise=True)]))
    return [Table("MPI beside C", rows, charted=OVER_C)]
