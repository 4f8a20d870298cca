"""Writes a .tar.xz as a row of xz streams, so that the one with the libraries can be cached."""

import hashlib
import lzma
import subprocess
import tarfile
import tempfile
from pathlib import Path

from harness import tools

TOP = "davit-gpu-bundle"  # the one folder that the archive unpacks to
LIBRARY_FILTERS = ["--threads=0", "--x86", "--lzma2=preset=6"]
# The executables repeat each other's runtime libraries, which one large window finds quickly.
PROGRAM_FILTERS = ["--threads=1", "--lzma2=preset=2,dict=32MiB"]


def compress(files, filters, output):
    """Appends one xz stream with these members of a tar file, without the tar file's end."""
    output.flush()
    with subprocess.Popen(["xz", *filters], stdin=subprocess.PIPE, stdout=output) as xz:
        for name, path in files.items():
            member, status = tarfile.TarInfo(f"{TOP}/{name}"), path.stat()
            member.size, member.mode = status.st_size, status.st_mode & 0o755
            member.mtime = int(status.st_mtime)
            xz.stdin.write(member.tobuf(tarfile.GNU_FORMAT))
            xz.stdin.write(path.read_bytes())
            xz.stdin.write(bytes(-member.size % tarfile.BLOCKSIZE))
    if xz.returncode != 0:
        raise tools.Failure(f"xz ended with status {xz.returncode}")


def cached_stream(libraries, cache):
    """The file in `cache` that holds these libraries. It replaces any older one."""
    versions = [(name, path.stat().st_size, path.stat().st_mtime_ns)
                for name, path in libraries.items()]
    stream = cache / f"libraries-{hashlib.sha256(repr(versions).encode()).hexdigest()[:16]}.xz"
    if not stream.exists():
        print("compressing the libraries, which later calls will reuse", flush=True)
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            with open(partial := Path(folder, "stream"), "wb") as output:
                compress(libraries, LIBRARY_FILTERS, output)
            for older in cache.glob("libraries-*.xz"):
                older.unlink()
            partial.rename(stream)
    return stream


def write(path, files, libraries, cache):
    """`files` and `libraries` map names in the archive to paths."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as output:
        if libraries:
            output.write(cached_stream(libraries, cache).read_bytes())
        compress(files, PROGRAM_FILTERS, output)
        output.write(lzma.compress(bytes(2 * tarfile.BLOCKSIZE)))  # the end of the tar file
