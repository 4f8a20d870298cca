"""Fortran programs of a given shape and size, and flang's MLIR for them."""

import hashlib
import os
import select
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .bench import Bench, Failure, progress

DECLARATIONS = "  integer :: n, i\n  real(8) :: x(n), y(n), s\n"


def loop(directive: str, number: int) -> str:
    return (f"  !$omp {directive}\n  do i = 1, n\n"
            f"    y(i) = y(i) + s * x(i) + {number}\n  end do\n")


def subroutine(number: int, body: str, declarations: str = DECLARATIONS) -> str:
    return f"subroutine work{number}(n, x, y, s)\n{declarations}{body}end subroutine\n"


def functions(count: int) -> str:
    return "".join(subroutine(i, loop("parallel do", i)) for i in range(count))


def sharing_a_module(count: int) -> str:
    module = "module state\n  real(8) :: x(100), y(100), s\nend module\n"
    return module + "".join(f"subroutine work{i}(n)\n  use state\n{loop('parallel do', i)}end\n"
                            for i in range(count))


def one_function(count: int) -> str:
    return subroutine(0, "".join(loop("parallel do", i) for i in range(count)))


def kernels(count: int) -> str:
    # One array has a descriptor, whose map needs finalizing.
    declarations = DECLARATIONS.replace("y(n)", "y(:)")
    directive = "target teams distribute parallel do map(to: x) map(tofrom: y)"
    return "".join(subroutine(i, loop(directive, i), declarations) for i in range(count))


def nests(depth: int) -> str:
    opening = "".join(f"  !$omp parallel\n  y({level + 1}) = s\n" for level in range(depth))
    body = opening + loop("do", 0) + "  !$omp end parallel\n" * depth
    return "".join(subroutine(i, body) for i in range(10))


@dataclass(frozen=True)
class Shape:
    label: str
    source: Callable[[int], str]
    size: int
    """The smaller of the two sizes."""
    scales: bool = True
    offload: str = "none"


FUNCTIONS = Shape("{} functions of one loop", functions, 100)
SHARING = Shape("{} functions sharing a module", sharing_a_module, 100)
ONE_FUNCTION = Shape("one function of {} loops", one_function, 100)
KERNELS = Shape("{} kernels", kernels, 100, offload="cpu")
# flang loses track of variables in a nest that is 100 deep, so this shape cannot grow.
NESTS = Shape("10 nests, {} deep", nests, 9, scales=False)
SHAPES = [FUNCTIONS, SHARING, ONE_FUNCTION, KERNELS, NESTS]


def stop_at_mlir(command: list[str], source: str, folder: Path) -> bytes:
    """Stops flang once it has written its MLIR, since its own translation can take far longer."""
    (folder / "input.f90").write_text(source)
    os.mkfifo(folder / "input-llvmir.mlir")
    # Until a writer comes, a pipe that was opened like this is not ready to be read.
    with (open(os.open(folder / "input-llvmir.mlir", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe,
          subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as flang):
        while not select.select([pipe], [], [], 0.1)[0]:
            if flang.poll() is not None:
                raise Failure(f"flang wrote no MLIR\n{flang.communicate()[1]}")
        os.set_blocking(pipe.fileno(), True)
        mlir = pipe.read()
        flang.kill()
    return mlir


def mlir_for(bench: Bench, shape: Shape, size: int) -> Path:
    """flang's MLIR in generic form, with locations. It is kept for later runs."""
    source = shape.source(size)
    triple = bench.run(["flang-22", "-print-target-triple"]).strip()
    command = ["flang-22", "-fc1", "-emit-llvm-bc", "-triple", triple, "-fopenmp",
               "-fopenmp-version=52", "-save-temps=cwd", "-mmlir", "--mlir-print-op-generic",
               "-mmlir", "--mlir-print-debuginfo", "input.f90", "-o", "unused.bc"]
    if shape.offload != "none":
        command.append(f"--offload-targets={triple}")
    key = hashlib.sha256(f"{source}{command}{bench.run(['flang-22', '--version'])}".encode())
    path = bench.folder("inputs") / f"{shape.source.__name__}-{size}-{key.hexdigest()[:8]}.mlir"
    if not path.exists():
        progress(f"flang makes the input: {shape.label.format(size)}")
        with tempfile.TemporaryDirectory(dir=path.parent) as name:
            whole = Path(name) / "whole.mlir"
            whole.write_bytes(stop_at_mlir(command, source, Path(name)))
            whole.rename(path)
    return path
