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


class Memory:
    """A variable, or a run of an array's elements."""

    def __init__(self, element, length, cells=None, offset=0):
        self.element, self.length, self.offset = element, length, offset
        self.cells = cells or [None] * length

    def part(self, offset, length):
        assert offset + length <= self.length
        return Memory(self.element, length, self.cells, self.offset + offset)

    def copy(self):
        return Memory(self.element, self.length, self.cells[self.offset:self.offset + self.length])

    def load(self, index):
        return widen(self.cells[self.offset + index])

    def store(self, index, value):
        self.cells[self.offset + index] = narrow(self.element, value)

    def update(self, operator, index, value):
        at = self.offset + index
        self.cells[at] = combine(self.element, operator, self.cells[at],
                                 narrow(self.element, value))

    def advance(self, start, distance):
        self.cells[self.offset] = (start.cells[0] + distance) % 2**BITS[self.element]

    def fill(self, first):
        for index in range(self.length):
            self.store(index, first + index * FILL_STEP)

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
