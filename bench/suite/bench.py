"""What every group of benchmarks works with: the tools, a folder, and a way to show progress."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

SOURCES = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]
T = TypeVar("T")


class Failure(Exception):
    """A tool failed, or two programs disagree. No figure of such a run can be trusted."""


@dataclass(frozen=True)
class Bench:
    build: Path
    rounds: int
    threads: int
    scale: int
    only: str

    @property
    def davit(self) -> Path:
        return self.build / "bin" / "davit"

    def folder(self, name: str) -> Path:
        path = self.build / "bench" / "work" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def wants(self, case: str) -> bool:
        return self.only in case

    def run(self, command: Command, folder: Path | None = None) -> str:
        """Runs a command with the same settings for every runtime, and returns its output."""
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith(("OMP_", "KMP_", "GOMP_"))}
        environment |= {"OMP_NUM_THREADS": str(self.threads), "OMP_PROC_BIND": "true",
                        "OMP_WAIT_POLICY": "active"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True,
                              stdin=subprocess.DEVNULL)
        if done.returncode != 0:
            words = shlex.join(map(str, command))
            raise Failure(f"`{words}` exited with {done.returncode}\n{done.stderr}")
        return done.stdout

    def compile(self, compiler: Command, sources: Sequence[Path], executable: Path) -> Path:
        """Builds the executable, unless it is newer than all that goes into it."""
        inputs = [*sources, *SOURCES.glob("suite/*.py"), Path(shutil.which(compiler[0]) or "")]
        if not executable.exists() or executable.stat().st_mtime < max(
                path.stat().st_mtime for path in inputs):
            progress(f"{Path(compiler[0]).name} compiles {sources[-1].name}")
            self.run([*compiler, *sources, "-o", executable], executable.parent)
        return executable


def interleaved(contenders: Sequence[T], rounds: int) -> Iterator[T]:
    """Each contender once in each round. They take turns to go first."""
    for number in range(rounds):
        first = number % len(contenders)
        yield from contenders[first:]
        yield from contenders[:first]


def progress(text: str) -> None:
    """Shows what is being done: on a terminal in one line, which an empty text clears."""
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
    elif text:
        print(text, file=sys.stderr, flush=True)
