"""Loop nests with odd bounds, steps and widths, often at the limits of their types."""

import math
from contextlib import contextmanager

import memory
from model import BITS

# How often the innermost code of a program runs, at most.
MOST_RUNS = 400


class Loop:
    """One loop of `trips` iterations or, if it is not `exact`, of up to so many."""

    def __init__(self, s, trips, inclusive, unsigned):
        self.trips, self.exact = trips, True
        self.type = s.pick(*["i8"] * (trips < 100), "i16", "i32", "i32", "i64", "i64")
        self.bits = BITS[self.type]
        low = 0 if unsigned else -2**(self.bits - 1)
        high = low + 2**self.bits - 1
        widest = min((high - low - 1) // max(trips, 1), 2**(self.bits - 1) - 1)
        stride = min(s.pick(1, 1, 1, 2, 3, 7, widest, s.random.randint(1, widest)), widest)
        sign = s.pick(1, 1, -1)
        self.step = sign * stride

        # How far the bound lies beyond the first value.
        if trips:
            span = (trips - 1) * stride + s.pick(0, s.random.randrange(stride)) + (not inclusive)
        else:
            span = -s.pick(0, 1, 50) - inclusive
        least = s.pick(low, high - abs(span), 0, 1, s.random.randint(-40, 40))
        least = max(low, min(least, high - abs(span)))
        self.first = least if sign * span >= 0 else least + abs(span)
        bound = self.first + sign * span
        self.operands = [self.operand(s, self.first), None, self.operand(s, self.step)]
        if trips and low <= bound - self.step * trips <= high and s.chance(0.25):
            self.exact = False
            fewer = memory.below(s, trips // 2 + 2 if trips > 1 else 2)
            self.bound = f"{bound} - {fewer} * {self.step}"
            distance = s.out.compute("mul", fewer, -self.step)
            self.operands[1] = memory.narrow(s, self.type, s.out.compute("add", distance, bound))
        else:
            self.bound, self.operands[1] = bound, self.operand(s, bound)

    def operand(self, s, number):
        return memory.narrow(s, self.type, memory.hidden(s, number)) if s.chance(0.35) else number

    def index(self, s, variable, wide):
        """Counts the iterations before this one, from the value of the variable."""
        a, b = (variable, self.first) if self.step > 0 else (self.first, variable)
        index = s.out.define(self.type, f"sub {a}, {b}")
        if abs(self.step) > 1:
            index = s.out.define(self.type, f"udiv {index}, {abs(self.step)}")
        if self.bits < 64:
            index = s.out.define("i64", f"zext {index} to i64")
        s.out.twin(f"{index} = (({wide} - {self.first}) * {1 if self.step > 0 else -1} & MASK)"
                   f" // {abs(self.step)}")
        return index


class Nest:
    """Emits its bounds at once, since nothing may stand between the wrappers and the nest."""

    def __init__(self, s, most=MOST_RUNS, wrapped=True):
        most = max(min(most, MOST_RUNS // s.runs), 2)
        self.inclusive, self.unsigned = s.chance(0.4), s.chance(0.25)
        depth = s.weighted({1: 6, 2: 3 * (most >= 4), 3: most >= 12})
        self.loops = []
        for left in range(depth, 0, -1):
            fair = max(round(most ** (1 / left)), 1)
            trips = s.weighted({0: 1, 1: 1, s.random.randint(1, min(fair, 9)): 8,
                                s.random.randint((fair + 1) // 2, fair): 14})
            most //= max(trips, 1)
            self.loops.append(Loop(s, trips, self.inclusive, self.unsigned))
        self.trips = math.prod(loop.trips for loop in self.loops)
        self.exact = all(loop.exact for loop in self.loops)

        self.clauses = ["inclusive"] * self.inclusive + ["unsigned"] * self.unsigned
        self.tiles = []
        if s.chance(0.15):
            self.tiles = [s.pick(1, 2, 3, 5, 16) for _ in range(s.random.randint(1, depth))]
            sizes = ", ".join(str(memory.size(s, tile)) for tile in self.tiles)
            self.clauses.append(f"tile({sizes})")
        collapsed = len(self.tiles) or depth
        if wrapped and s.chance(0.25):
            collapsed = s.random.randint(1, collapsed)
            self.clauses.append(f"collapse({collapsed})")
        if s.chance(0.05):
            self.clauses.append(s.pick("unroll(heuristic)", "unroll(partial, 2)"))
        # Whether the wrappers' iterations are the runs of the body.
        self.flat = not self.tiles and collapsed == depth
        self.variables = [s.out.name(loop.type, "i") for loop in self.loops]
        self.count = s.out.name(None, "n")

    @property
    def has_last(self):
        """Whether the last iteration of the wrappers, if they have any, runs the body."""
        return self.flat or (self.exact and self.trips > 0)

    @contextmanager
    def body(self, s):
        headers = ", ".join("{} : {} = {} to {} step {}".format(name, loop.type, *loop.operands)
                            for name, loop in zip(self.variables, self.loops))
        ranges = ", ".join(f"counted({loop.first}, {loop.bound}, {loop.step}, {self.inclusive})"
                           for loop in self.loops)
        names = ", ".join(self.variables)
        with s.out.region(" ".join(["omp.loop_nest", headers, *self.clauses])), \
                s.out.suite(f"for {self.count}, [{names}] in iterations([{ranges}], {self.tiles})"):
            yield

    def values(self, s):
        """The loops' variables, widened, and last a number below `trips` for this iteration."""
        values, number = [], None
        for name, loop in zip(self.variables, self.loops):
            extension = "zext" if self.unsigned else "sext"
            values.append(name if loop.bits == 64 else
                          s.out.define("i64", f"{extension} {name} to i64", name))
            index = loop.index(s, name, values[-1])
            number = s.out.compute("add", s.out.compute("mul", number, loop.trips),
                                   index) if number else index
        return [*values, number]
