"""Runs programs against the mock CUDA driver of tests/mock, and reads its log."""

from . import tools

FOLDER = tools.DAVIT.parent.parent / "mock"


def environment(log=None, **settings):
    """The variables that load the mock. `gpus="sm_80"` sets MOCK_CUDA_GPUS, and so on."""
    settings = {**settings, "log": log} if log else settings
    return {"LD_LIBRARY_PATH": str(FOLDER),
            **{f"MOCK_CUDA_{name.upper()}": str(value) for name, value in settings.items()}}


def events(log, kind):
    """The fields of each line of one kind, such as `launch`. Numbers become integers."""
    lines = [line.split() for line in log.read_text().splitlines()] if log.exists() else []
    return [{name: int(value) if value.isdigit() else value
             for name, value in (field.split("=") for field in fields)}
            for first, *fields in lines if first == kind]
