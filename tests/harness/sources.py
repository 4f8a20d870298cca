"""Turns the kinds of test file that the command does not take into kinds that it does."""

import functools
import re
import shlex

from . import tools
from .directives import read

INCLUDE = f"-I{tools.ROOT / 'lower/include'}"
UNSIZED_STRING = re.compile(r'\[\? x i8\](?=\s+c"([^"]*)")')


def needs_clang(path):
    return path.suffix in (".c", ".cpp")


def uses_plugin(way):
    return way.startswith("plugin")


def with_lengths(text):
    """LLVM IR in which each `[? x i8] c"..."` has got its length."""
    def sized(match):
        string = re.sub(r"\\\\|\\[0-9A-Fa-f]{2}", "?", match[1])
        return f"[{len(string.encode(errors='surrogateescape'))} x i8]"
    return UNSIZED_STRING.sub(sized, text)


def prepare(path, folder, way="", options=()):
    """The input that stands for `path`, made in `folder` if need be.

    `way` is the value of a CLANG directive. `options` are the command's, which the plugin needs.
    """
    if path.suffix == ".ll" and UNSIZED_STRING.search(text := read(path)):
        (folder / path.name).write_bytes(with_lengths(text).encode(errors="surrogateescape"))
        return folder / path.name
    if not needs_clang(path):
        return path
    compiler, *flags = shlex.split(way)
    if uses_plugin(way):
        flags += [f"-fpass-plugin={tools.PLUGIN}", "-fPIC"]
        for option in options:
            flags += ["-mllvm", f"-davit={option[2:]}"] if option.startswith("--") else []
        output = folder / f"{path.name}.o"
    else:
        flags += ["-emit-llvm", "-Xclang", "-disable-llvm-passes"]
        output = folder / f"{path.name}.bc"
    clang = tools.LLVM_TOOLS / "clang" if compiler in ("clang", "plugin") else compiler
    output.write_bytes(compiled(output, read(path), clang, "-c", INCLUDE, *flags, path))
    return output


@functools.cache
def compiled(output, _text, *command):
    """The bytes that a command writes. The source's text is part of the cache's key."""
    tools.run(*command, "-o", output).expect_success()
    return output.read_bytes()
