"""How to start an executable on several ranks under each MPI implementation."""

import shutil

LAUNCHERS = {
    "mpich": ["mpiexec.mpich"],
    "openmpi": ["mpiexec.openmpi", "--oversubscribe", "--allow-run-as-root"],
}


def is_installed(implementation):
    return shutil.which(LAUNCHERS[implementation][0]) is not None


def launcher(implementation, ranks):
    return [*LAUNCHERS[implementation], "-n", ranks]
