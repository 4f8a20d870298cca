"""Makes the program of a seed, and joins programs into one module."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cancellation
import data
import events
import items
import leagues  # noqa: F401 (it registers its constructs)
import memory
import model
import records
import scratch  # noqa: F401 (it registers its statements)
import statements
import tasks
import threads
from listing import Listing
from scope import Scope

DRIVER = Path(__file__).with_name("driver.dvt")
# What a run counts.
OF_MAPS = "gaps", "descriptor", "mapper", "nowait", "depend"
OF_EVENTS = "detach", "cancel"
OF_KERNELS = ("private", "firstprivate", "large_private", "large_firstprivate", "array_reduction",
              "copyprivate", "thread_alloca", "team_alloca", "callee_alloca", "stackrestore",
              "malloc", "recursion", "lent_address", "schedule", "dist_schedule", "teams_loop",
              "distribute_simd", "mapped_threads", "beside")
FEATURES = *OF_MAPS, *OF_EVENTS, *OF_KERNELS


@dataclass(frozen=True)
class Family:
    offloads: bool
    budgets: range
    lengths: tuple  # for each variable, those that it may have
    favoured: frozenset = frozenset()
    features: tuple = ()  # each program has one of these


LARGE = range(6, 17), ([1], [1], [1, 4], [1, 8, 24], [24, 60, 150, 400])
SMALL = range(4, 9), ([1], [1, 4, 8], [12, 24, 60])
FAMILIES = {
    "host": Family(False, *LARGE),
    "kernel": Family(True, *LARGE),
    "maps": Family(True, *SMALL, features=OF_MAPS, favoured=frozenset({
        data.in_sections, data.data_region, data.chunks, records.on_records, tasks.graph,
        threads.on_one_thread, memory.sweep})),
    "events": Family(False, *SMALL, features=OF_EVENTS, favoured=frozenset({
        *events.FAVOURITES, *cancellation.FAVOURITES, tasks.graph})),
}


class Program:
    """A function of a hidden zero that returns a digest of its variables.

    Leaving statements out changes none of the others.
    """

    def __init__(self, family, seed, draw, omitted=frozenset()):
        self.family, self.seed, self.draw, self.omitted = family, seed, draw, omitted
        self.name = f"@{family}{seed}"
        out = Listing(f"{family}{seed}", omitted)
        out.types["%zero"] = "i64"
        with out.region(f"func {self.name}(%zero: i64) -> i64"):
            result = write_body(out, Random(f"{family} {seed} {draw}"), FAMILIES[family])
            out.op(f"return {result}")
        self.statements = out.kept
        self.symbols = reachable({**out.symbols, self.name: "\n".join(out.lines)}, self.name)
        self.twin, self.features = compile("\n".join(out.twin_lines), self.name, "exec"), set()
        self.expected = self.evaluate(result, cancellation=False)
        self.if_cancelled = (self.evaluate(result, cancellation=True)
                             if "cancel" in self.features else self.expected)

    @classmethod
    def of(cls, family, seed):
        """Draws programs until one has a feature that its family promises."""
        promised = FAMILIES[family].features
        drawn = (cls(family, seed, draw) for draw in itertools.count())
        return next(each for each in drawn if not promised or each.features.intersection(promised))

    def without(self, statement):
        return Program(self.family, self.seed, self.draw, self.omitted | {statement})

    def evaluate(self, result, cancellation):
        names = {**vars(model), "zero": 0, "cancellation": cancellation, "features": self.features}
        exec(self.twin, names)
        return names[result[1:]]


def write_body(out, random, family):
    calls = random.random() < (0.9 if family.features else 0.7)
    s = Scope(out, random, random.choice(family.budgets), favoured=family.favoured,
              forbidden=frozenset(() if family.offloads else {"target"}),
              calls=calls, heap=calls)
    for lengths in family.lengths:
        length = s.pick(*lengths)
        allocate = memory.as_global if s.chance(0.15) else memory.on_stack
        s = s.also([memory.declare(s, length, allocate)])
    if family.offloads and s.chance(0.25):
        s = s.also([memory.declare_large(s)])
    count = s.pick(1, 1, 2)
    for _ in range(count):
        statements.any_statement(s.split(count))
    if family.offloads:
        items.expect_unmapped(s, [each.name for each in s.variables])
    return memory.digest_all(s.but(calls=True), s.variables)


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
    rows = ",\n".join(f"  [{each.name}, {each.seed}, {each.expected}, {each.if_cancelled}]"
                      for each in programs)
    table = (f"global @programs : [{len(programs) + 1} x !program] = [\n{rows},\n"
             "  [null, 0, 0, 0]] constant")
    return "\n\n".join([DRIVER.read_text().rstrip(), table, *symbols.values()]) + "\n"
