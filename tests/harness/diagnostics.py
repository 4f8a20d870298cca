"""Diagnostic tests: each case of a file must give the messages written on its lines, no others."""

import re
import tempfile
from pathlib import Path

from . import sources, tools
from .directives import comments, is_separator, read
from .tools import Failure

MARK = r"(?://|!|;) (error|warning|note)(?:@([+-]\d+|any))?: "
EXPECTATION = re.compile(MARK + r"(.*?)\s*(?=(?://|!|;) (?:error|warning|note)[@:]|$)")
MESSAGE = re.compile(r"^(?:\S.*?:(\d+)(?::\d+)?: |[^\s:]+: )?(error|warning|note): (.*)$")


def run(path, directives):
    failures = []
    expectations = 0
    with tempfile.TemporaryDirectory(prefix="davit-test-") as folder:
        for index, (first_line, lines) in enumerate(cases(read(path))):
            # The first case's directives hold for the whole file, and are in `directives` already.
            own = directives.overridden_by(comments("\n".join(lines))) if index else directives
            expected = list(expected_messages(first_line, lines))
            expectations += len(expected)
            # Blank lines in place of the earlier cases keep the line numbers true.
            case = Path(folder) / path.name
            text = "\n" * (first_line - 1) + "\n".join(lines)
            case.write_bytes(text.encode(errors="surrogateescape"))
            source = sources.prepare(case, Path(folder), *own.lines("CLANG")[:1])
            result = tools.davit(*own.words("COMMAND", ["check"]), *own.words("FLAGS"), source.name,
                                 cwd=folder)
            if problems := compare(expected, result):
                failures.append(f"case at line {first_line}:\n" + "\n".join(problems) +
                                f"\n$ {result.command}\n{result.stderr[-3000:]}")
    if failures:
        raise Failure("\n" + "\n".join(failures))
    if not expectations:
        raise Failure("the test expects no message")


def cases(text):
    """Each (first line number, lines) between separators."""
    first_line, lines = 1, []
    for number, line in enumerate(text.split("\n"), 1):
        if is_separator(line):
            yield first_line, lines
            first_line, lines = number + 1, []
        else:
            lines.append(line)
    yield first_line, lines


def expected_messages(first_line, lines):
    """Each (line number or None for anywhere, severity, text)."""
    for number, line in enumerate(lines, first_line):
        for severity, offset, text in EXPECTATION.findall(line):
            yield None if offset == "any" else number + int(offset or 0), severity, text


def actual_messages(stderr):
    # An echoed source line holds its own expectation, and must not pass for a message.
    lines = [line for line in stderr.split("\n") if not re.search(MARK, line)]
    matches = filter(None, map(MESSAGE.match, lines))
    return [(int(match[1] or 0), match[2], match[3]) for match in matches]


def compare(expected, result):
    problems = []
    unmatched = actual_messages(result.stderr)
    for line, severity, text in expected:
        match = next((message for message in unmatched if line in (None, message[0])
                      and message[1] == severity and text in message[2]), None)
        if match:
            unmatched.remove(match)
        else:
            problems.append(f"  line {line}: missing {severity}: {text}")
    problems += [f"  line {line}: unexpected {severity}: {text}"
                 for line, severity, text in unmatched if severity != "note"]
    status = int(any(severity == "error" for _, severity, _ in expected))
    if result.status != status:
        problems.append(f"  exit status {result.status}, expected {status}")
    return problems
