"""Finds the programs under test and runs commands, each with a time limit."""

import os
import shlex
import subprocess
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
DAVIT = Path(os.environ.get("DAVIT", ROOT / "build/bin/davit"))
PLUGIN = Path(os.environ.get("DAVIT_PLUGIN", DAVIT.parent.parent / "lib/DavitPlugin.so"))
MARKER = DAVIT.with_name("dvt-to-marks")
LLVM_TOOLS = Path(os.environ.get("DAVIT_LLVM_TOOLS", "/usr/lib/llvm-22/bin"))

# Idle threads sleep, and libomp does not cut teams down to the number of cores.
BASE_ENVIRONMENT = {"KMP_BLOCKTIME": "0", "OMP_WAIT_POLICY": "passive",
                    "KMP_TEAMS_THREAD_LIMIT": "256"}

verbose = False


class Failure(AssertionError):
    """The product did not do what the test expects."""


class Skip(Exception):
    """Something optional that the test needs is not installed."""


class Result:
    """A finished command."""

    def __init__(self, command, status, stdout, stderr):
        self.command, self.status, self.stdout, self.stderr = command, status, stdout, stderr

    def fail(self, problem):
        raise Failure(f"{problem}\n$ {self.command}\n{self.stderr[-4000:]}")

    def expect_success(self):
        if self.status != 0:
            self.fail(f"exit status {self.status}\n{self.stdout[-4000:]}")
        return self


def run(*command, env=None, stdin="", cwd=None, timeout=120):
    """Runs a command to its end, with `env` added to the environment."""
    command = [str(word) for word in command]
    env = env or {}
    shown = shlex.join([f"{name}={value}" for name, value in env.items()] + command)
    if verbose:
        print("$", shown, flush=True)
    with subprocess.Popen(command, env={**os.environ, **BASE_ENVIRONMENT, **env}, cwd=cwd,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          encoding="utf-8", errors="surrogateescape") as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout=timeout)
        except subprocess.TimeoutExpired:
            stop(process)
            raise Failure(f"still running after {timeout} s\n$ {shown}") from None
    return Result(shown, process.returncode, stdout, stderr)


def stop(process):
    """Ends a process, after giving it the chance to end its own children."""
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()


def davit(*arguments, **options):
    return run(DAVIT, *arguments, **options)
