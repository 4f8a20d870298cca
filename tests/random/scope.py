"""What the code at one place of a program may do. Keeping to that makes the program race-free.

Every construct hands each variable on with the same right or a weaker one, or hands on a copy or a
part of it. So the result depends neither on the order of the threads nor on their number.
"""

import enum
from dataclasses import dataclass, replace
from random import Random

from listing import Listing


class Right(enum.Enum):
    OWN = "nothing else touches it"
    READ = "nothing changes it"
    SUM = "it may only be updated, with one commutative operator"
    STORE = "it may only be stored to, and not behind a call: a conditional lastprivate"


@dataclass(frozen=True)
class Variable:
    name: str
    element: str
    length: int
    right: Right = Right.OWN
    operator: str = ""
    guard: str = ""  # "atomic" or "critical NAME", if others update it at the same time
    aliases: tuple = ()
    of_thread: bool = False  # a task reduction's copy, which the thread's other tasks update too
    resident: bool = False  # its value is on the device

    but = replace

    @property
    def type(self):
        return self.element if self.length == 1 else f"[{self.length} x {self.element}]"

    @property
    def exclusive(self):
        return self.right is Right.OWN or (self.right is Right.SUM and not self.guard)

    def renamed(self, name, **changes):
        return self.but(name=name, aliases=(), resident=False, **changes)

    def read_only(self):
        return self.but(right=Right.READ)


@dataclass(frozen=True)
class Scope:
    out: Listing
    random: Random
    budget: int  # about how many statements may still be written here
    values: tuple = ("%zero",)
    variables: tuple = ()
    forbidden: frozenset = frozenset()  # kinds of construct
    runs: int = 1  # about how often this code runs
    outermost: bool = True  # in no construct, except perhaps `target`
    may_share_work: bool = True  # though it has no other threads to share it with
    at_team_level: bool = True  # in no parallel region
    device: bool = False
    calls: bool = True  # some lowerings are only for regions without any
    heap: bool = True  # whether so few threads get here that each may allocate

    but = replace

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def weighted(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def having(self, *rights):
        return [each for each in self.variables if each.right in rights]

    def exclusive(self):
        return [each for each in self.variables if each.exclusive]

    def guarded(self):
        return [each for each in self.variables if each.guard]

    def seeing(self, variables, **changes):
        return self.but(variables=tuple(variables), **changes)

    def also(self, variables=(), values=()):
        return self.seeing((*self.variables, *variables), values=(*self.values, *values))

    def inside(self, forbid=(), allow=()):
        """The scope of a construct's body."""
        forbidden = self.forbidden.difference(allow).union(forbid)
        return self.but(forbidden=forbidden, outermost=False, may_share_work=False)

    def split(self, parts):
        return self.but(budget=self.budget // parts)

    def times(self, count):
        return self.but(runs=self.runs * max(count, 1))
