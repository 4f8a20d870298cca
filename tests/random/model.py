"""What a program's sequential twin runs on. Nothing here knows of threads, or of Davit.

Values are unsigned 64-bit numbers. Memory that was never written holds None, so a program that
reads it stops the generator instead of blaming the compiler.
"""

import itertools

MASK = 2**64 - 1
BITS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "i128": 128, "f64": 64}
# A float holds sums of numbers up to this, which are exact in any order.
FLOAT_MASK = 0xFFFF
FILL_STEP = 0x9E3779B1
DIGEST_FACTOR = 1000003


def signed(value, bits=64):
    return (value + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


def narrow(element, value):
    return value & FLOAT_MASK if element == "f64" else signed(value) % 2**BITS[element]


def widen(cell):
    return (cell ^ cell >> 64) & MASK


def combine(element, operator, a, b):
    bits = BITS[element]
    if operator == "max":
        return a if signed(a, bits) > signed(b, bits) else b
    if operator == "umin":
        return min(a, b)
    return {"add": a + b, "mul": a * b, "xor": a ^ b}[operator] % 2**bits


class Cancelled(Exception):
    """Leaves a construct."""


def offsets(dimensions):
    """Where the elements of a section lie, given a count and a stride for each dimension."""
    result = [0]
    for count, stride in dimensions:
        result = [index * stride + inner for index in range(count) for inner in result]
    return result


class Memory:
    """A variable, or some of an array's elements."""

    def __init__(self, element, length, cells=None, places=None):
        self.element, self.length = element, length
        self.cells, self.places = cells or [None] * length, places or range(length)

    def part(self, offset, length):
        assert offset + length <= self.length
        return Memory(self.element, length, self.cells, self.places[offset:offset + length])

    def section(self, first, dimensions):
        places = [self.places[first + offset] for offset in offsets(dimensions)]
        return Memory(self.element, len(places), self.cells, places)

    def copy(self):
        return Memory(self.element, self.length, [self.cells[place] for place in self.places])

    def load(self, index):
        return widen(self.cells[self.places[index]])

    def store(self, index, value):
        self.cells[self.places[index]] = narrow(self.element, value)

    def update(self, operator, index, value):
        at = self.places[index]
        self.cells[at] = combine(self.element, operator, self.cells[at],
                                 narrow(self.element, value))

    def advance(self, start, distance):
        self.cells[self.places[0]] = (start.cells[0] + distance) % 2**BITS[self.element]

    def fill(self, first):
        for index in range(self.length):
            self.store(index, first + index * FILL_STEP)

    def stir(self, first):
        for index in range(self.length):
            self.store(index, first + index * FILL_STEP + self.load(index))

    def digest(self):
        result = 0
        for index in range(self.length):
            result = (result * DIGEST_FACTOR + self.load(index)) & MASK
        return result


def counted(first, bound, step, inclusive):
    """The values of one loop's variable."""
    return range(first, bound + (0 if not inclusive else 1 if step > 0 else -1), step)


def iterations(loops, tiles):
    """The iterations of a nest in their order, tile by tile, each with its number."""
    places = list(itertools.product(*(range(len(loop)) for loop in loops)))
    places.sort(key=lambda place: [index // size for index, size in zip(place, tiles)])
    return enumerate([loop[index] & MASK for loop, index in zip(loops, place)] for place in places)
