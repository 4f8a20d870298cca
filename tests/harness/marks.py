"""Turns a program into marked LLVM IR, as if another compiler had emitted it."""

from . import tools

# How the stack slots are declared. In all but the first they are hoisted to the entry block.
SLOTS = "in-place", "recorded", "lifetime", "default", "ordered"


def convert(source, output, style, flags=()):
    """Writes the marks to `output`. `style` is one of SLOTS, and any options of dvt-to-marks."""
    options = [flag for flag in flags if flag == "-g" or flag.startswith("--mpi=")]
    text = ""
    if source.suffix != ".dvt":
        flags = [flag for flag in flags if not flag.startswith(("-l", "-L"))]
        flags += ["-J", output.parent, "-I", output.parent]
        text, source = tools.davit("print", *flags, source).expect_success().stdout, "-"
    result = tools.run(tools.MARKER, *f"--slots={style}".split(), *options, source, stdin=text)
    output.write_text(result.expect_success().stdout, errors="surrogateescape")
    return output
