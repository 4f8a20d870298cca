"""The time and the peak memory of commands that write a file."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from .bench import Bench, Command, interleaved, progress
from .results import Samples, Unit

# A command is not run again once it has taken this long in all.
PATIENCE_SECONDS = 5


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


def run_together(bench: Bench, name: str, jobs: list[Job]) -> None:
    progress(name)
    for job in jobs:
        job.warm_up(bench)
    for job in interleaved(jobs, bench.rounds):
        job.sample(bench)
