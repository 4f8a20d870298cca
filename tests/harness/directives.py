"""Reads the `NAME: value` lines in a test's comments, on top of its folders' defaults."""

import re
import shlex

from .tools import TESTS, Failure

# A later level (subfolder, file, case) replaces a directive, except that these add up.
ADDITIVE = {"ENV", "FLAGS"}
NAMES = ADDITIVE | {"OPT", "THREADS", "OFFLOAD", "KERNEL-MODE", "SEEDS", "MPI", "RANKS", "SOURCES",
                    "ARGS", "OUTPUT", "ORDER", "EXIT", "STDERR", "KERNELS", "FILECHECK", "PROGRAM",
                    "REQUIRES", "COMMAND", "CLANG", "MARKS", "EMULATOR-ONLY"}
LINE = re.compile(r"^\s*(?:(?://|!|;|#|[cC*] )\s*)?([A-Z][A-Z-]+): ?(.*?)\r?$")
COMMENT = re.compile(r"\s*(//|!|;|#)|[cC*] ")


class Directives:
    def __init__(self, values=None):
        self.values = values or {}

    @staticmethod
    def of_folders(path):
        """The directives of each defaults.txt from tests/ down to the folder of `path`."""
        result = Directives()
        for folder in reversed(path.parents):
            defaults = folder / "defaults.txt"
            if folder.is_relative_to(TESTS) and defaults.exists():
                result = result.overridden_by(defaults.read_text())
        return result

    @staticmethod
    def of_file(path):
        """The directives of a test: its folders', then those in its comments."""
        return Directives.of_folders(path).overridden_by(comments(first_case(read(path))))

    def overridden_by(self, text):
        found = {}
        for line in text.split("\n"):
            if match := LINE.match(line):
                found.setdefault(match[1], []).append(match[2])
        reject_unknown(found)
        for name in ADDITIVE & found.keys():
            found[name] = self.lines(name) + found[name]
        return Directives({**self.values, **found})

    def __contains__(self, name):
        return name in self.values

    def lines(self, name):
        return self.values.get(name, [])

    def words(self, name, default=()):
        """The words of all `name` lines, split as a shell would; `default` if there are none."""
        return [word for line in self.lines(name) for word in shlex.split(line)] or list(default)


def reject_unknown(found):
    """A misspelt directive would test nothing, so each name must be known or a FileCheck prefix."""
    prefixes = {"CHECK", *(filecheck_prefix(line)[0] for line in found.get("FILECHECK", []))}
    for name in found.keys() - NAMES:
        if not any(name == prefix or name.startswith(prefix + "-") for prefix in prefixes):
            raise Failure(f"unknown directive '{name}:'")


def filecheck_prefix(line):
    """Splits the value of a FILECHECK directive into its prefix and its command."""
    words = shlex.split(line)
    return (words[0], words[1:]) if words[0].isupper() else ("CHECK", words)


def read(path):
    return path.read_bytes().decode(errors="surrogateescape")


def comments(text):
    """The lines that are comments, and each OUTPUT comment that follows code on its line."""
    lines = (re.sub(r"^.*?(?=(//|!|;) OUTPUT:)", "", line) for line in text.split("\n"))
    return "\n".join(line for line in lines if COMMENT.match(line))


def is_separator(line):
    return re.fullmatch(r"(//|!|;) -----\s*", line) is not None


def first_case(text):
    lines = text.split("\n")
    end = next((index for index, line in enumerate(lines) if is_separator(line)), len(lines))
    return "\n".join(lines[:end])
