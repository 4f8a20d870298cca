"""How to start an executable on several ranks under each MPI implementation."""

import shutil
from pathlib import Path

from . import tools

# Where `./dev test` installs an MPICH with the standard ABI, and where the command looks for one.
STANDARD_PREFIX = Path(tools.DAVIT).parent.parent / "mpi-abi"

LAUNCHERS = {
    "mpich": ["mpiexec.mpich"],
    # Shared memory only: the ranks need no network, and start sooner without probing for one.
    "openmpi": ["mpiexec.openmpi", "--oversubscribe", "--allow-run-as-root", "--bind-to", "none",
                "--mca", "pml", "ob1", "--mca", "btl", "self,vader"],
    "abi": [str(STANDARD_PREFIX / "bin" / "mpiexec")],
}


def is_installed(implementation):
    return shutil.which(LAUNCHERS[implementation][0]) is not None


def launcher(implementation, ranks):
    return [*LAUNCHERS[implementation], "-n", ranks]
