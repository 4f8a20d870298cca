"""Makes the program of a seed, and joins programs into one module."""

import re
from pathlib import Path
from random import Random

import leagues  # noqa: F401 (with what it imports, it registers the constructs)
import memory
import model
import statements
from listing import Listing
from scope import Scope

FAMILIES = "host", "kernel"
DRIVER = Path(__file__).with_name("driver.dvt")


class Program:
    """A function of a hidden zero that returns a digest of its variables.

    The `host` family has no target regions. Leaving statements out changes none of the others.
    """

    def __init__(self, family, seed, omitted=frozenset()):
        self.family, self.seed, self.omitted = family, seed, omitted
        self.name = f"@{family}{seed}"
        out = Listing(f"{family}{seed}", omitted)
        out.types["%zero"] = "i64"
        random = Random(f"{family} {seed}")
        forbidden = frozenset({"target"} if family == "host" else ())
        # libomp cannot mix deferred target regions with barriers outside a team: see openmp.md.
        calls = random.random() < 0.7
        scope = Scope(out, random, random.randint(6, 16), forbidden=forbidden,
                      may_share_work=family == "host", calls=calls, heap=calls)
        with out.region(f"func {self.name}(%zero: i64) -> i64"):
            result = write_body(scope)
            out.op(f"return {result}")
        self.statements = out.kept
        self.symbols = reachable({**out.symbols, self.name: "\n".join(out.lines)}, self.name)
        self.twin = "\n".join(out.twin_lines)
        names = {**vars(model), "zero": 0}
        exec(self.twin, names)
        self.expected = names[result[1:]]


def write_body(s):
    for length in 1, 1, s.pick(1, 4), s.pick(1, 8, 24), s.pick(24, 60, 150, 400):
        s = s.also([memory.declare(s, length, is_global=s.chance(0.15))])
    count = s.pick(1, 1, 2)
    for _ in range(count):
        statements.any_statement(s.split(count))
    result = "%zero"
    for variable in s.variables:
        result = s.out.compute("add", s.out.compute("mul", result, model.DIGEST_FACTOR),
                               memory.digest(s.but(calls=True), variable))
    return result


def reachable(symbols, root):
    found, pending = {}, [root]
    while pending:
        name = pending.pop()
        if name in symbols and name not in found:
            found[name] = symbols[name]
            pending += re.findall(r"@\w+", symbols[name])
    return found


def module(programs):
    """The text of a module whose `main` runs the programs and compares their results."""
    symbols = {name: text for program in programs for name, text in program.symbols.items()}
    rows = ",\n".join(f"  [{each.name}, {each.seed}, {each.expected}]" for each in programs)
    table = (f"global @programs : [{len(programs) + 1} x !program] = [\n{rows},\n"
             "  [null, 0, 0]] constant")
    return "\n\n".join([DRIVER.read_text().rstrip(), table, *symbols.values()]) + "\n"
