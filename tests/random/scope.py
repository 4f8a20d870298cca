"""What the code at one place of a program may do. Keeping to that makes the program race-free.

Every construct hands each variable on with the same right or a weaker one, or hands on a copy or a
part of it. So the result depends neither on the order of the threads nor on their number.
"""

import enum
from dataclasses import dataclass, replace
from math import prod
from random import Random
from typing import NamedTuple

from listing import Listing
from model import BITS

# Longer arrays are not copied for each thread.
LONGEST_COPY = 24
# How much more likely a family's favourite choices are.
FAVOUR = 12


class Right(enum.Enum):
    OWN = "nothing else touches it"
    READ = "nothing changes it"
    SUM = "it may only be updated, with one commutative operator"
    STORE = "it may only be stored to, and not behind a call: a conditional lastprivate"


class Dimension(NamedTuple):
    count: int
    stride: int  # in bytes


@dataclass(frozen=True)
class Variable:
    name: str  # the address of its first element
    element: str
    length: int
    right: Right = Right.OWN
    operator: str = ""
    guard: str = ""  # "atomic" or "critical NAME", if others update it at the same time
    aliases: tuple = ()
    of_thread: bool = False  # a task reduction's copy, which the thread's other tasks update too
    resident: bool = False  # its value is on the device
    dimensions: tuple = ()  # the fastest first; none if the elements follow each other
    margin: int = 0  # so many bytes before the first element belong to the same array
    window: object = None  # the descriptor through which it must be mapped: see items.py
    room: int = 0  # the length of a large array of which the program uses just these elements

    but = replace

    @property
    def type(self):
        return self.element if self.extent == 1 else f"[{self.extent} x {self.element}]"

    @property
    def extent(self):
        """How many elements a copy of it has."""
        return self.room or self.length

    @property
    def element_size(self):
        return BITS[self.element] // 8

    @property
    def shape(self):
        return self.dimensions or (Dimension(self.length, self.element_size),)

    @property
    def rows(self):
        """The count of the slowest dimension, along which the variable is cut into parts."""
        return self.shape[-1].count

    @property
    def divisible(self):
        return self.rows > 3 and not self.window

    @property
    def has_gaps(self):
        reach = sum((count - 1) * abs(stride) for count, stride in self.shape)
        return reach > (self.length - 1) * self.element_size

    @property
    def copyable(self):
        return self.length <= LONGEST_COPY and not self.dimensions

    @property
    def exclusive(self):
        return self.right is Right.OWN or (self.right is Right.SUM and not self.guard)

    def renamed(self, name, **changes):
        return self.but(name=name, aliases=(), resident=False, margin=0, window=None, **changes)

    def shaped(self, dimensions):
        dimensions = tuple(each for each in dimensions if each.count > 1)
        length = prod(each.count for each in dimensions)
        in_a_row = dimensions == (Dimension(length, self.element_size),)
        return self.but(length=length, dimensions=() if in_a_row else dimensions, room=0)

    def read_only(self):
        return self.but(right=Right.READ)

    # An array of records is a variable too, and differs in these: see records.py.

    mapper = ""

    def contents(self, s):
        """The variables of numbers that a map of this one moves."""
        return [self]

    def further_maps(self, s, map_type):
        """The maps that must follow this variable's own."""
        return []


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
    called: bool = False  # in a function that a kernel calls
    thread_count: str = ""  # the address of a mapped number, for `num_threads`
    mailbox: str = ""  # the address of a pointer that the threads of this team share
    calls: bool = True  # some lowerings are only for regions without any
    heap: bool = True  # whether so few threads get here that each may allocate
    favoured: frozenset = frozenset()  # choices

    but = replace

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def weighted(self, weights):
        shares = [share * FAVOUR if choice in self.favoured else share
                  for choice, share in weights.items()]
        return self.random.choices(list(weights), shares)[0]

    def some(self, items, probability=0.5):
        return [each for each in items if self.chance(probability)]

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def on_device(self, feature):
        """Counts a feature that matters only in kernels."""
        if self.device:
            self.out.feature(feature)

    @property
    def affords_large(self):
        """Whether each thread has the time, and its stack the room, for a large array."""
        return self.device and self.runs <= 8 and "large" not in self.forbidden

    def may_privatize(self, variable):
        return variable.copyable or (variable.room > 0 and self.affords_large)

    def may_reduce(self, variable):
        return variable.copyable or (not variable.dimensions and self.affords_large)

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
        return self.but(forbidden=forbidden, outermost=False, may_share_work=False, mailbox="")

    def without(self, *kinds):
        return self.but(forbidden=self.forbidden.union(kinds))

    def split(self, parts):
        return self.but(budget=self.budget // parts)

    def times(self, count):
        return self.but(runs=self.runs * max(count, 1))
