"""Arrays of records with random members, and the mappers that go with them.

A record's type serves one array only, so each member also holds its instances in all the records:
a plain member is one variable with gaps. A member's `directions` are those of its map in the
mapper. With none, the mapper leaves it out, and the host may change it at any time.
"""

from dataclasses import dataclass
from math import prod

import data
import items
import maps
import memory
import model
import recipes
import statements
from listing import Construct
from scope import Dimension, Right, Variable
from statements import statement

BOTH = "to", "from"
POINTER_SIZE, DESCRIPTOR_SIZE = 8, 24


def round_up(number, unit):
    return -(-number // unit) * unit


def right_for(directions):
    return Right.OWN if "from" in directions else Right.READ


class Plain:
    """A number, or a short array."""

    mapper, has_pointers = "", False

    def __init__(self, element, length, directions):
        self.pattern, self.directions = Variable("", element, length), directions
        self.type, self.alignment = self.pattern.type, self.pattern.element_size
        self.size = length * self.alignment

    def at(self, s, address, dimensions, twin):
        name = s.out.define("ptr", f"gep i8, {address}[0]", twin, "member")
        return self.pattern.renamed(name).shaped([*self.pattern.shape, *dimensions])

    def build(self, s, address, dimensions):
        """Gives the instances their first values. Returns the plain members, with directions."""
        length = self.pattern.length * prod(count for count, _ in dimensions)
        self.all = self.at(s, address, dimensions, f"Memory('{self.pattern.element}', {length})")
        memory.fill(s, self.all, memory.hidden(s, s.random.randrange(2**40)))
        return [self]

    def open(self, s, address, first, dimension):
        """What is mapped of a row of instances, which starts with number `first` at `address`."""
        if not self.directions:
            return []
        length = self.pattern.length
        twin = f"{self.all.name}.part({first * length}, {dimension.count * length})"
        return [self.at(s, address, [dimension], twin).but(right=right_for(self.directions))]

    def map(self, s, address, map_type):
        return items.info(s, address, self.type, map_type)


class Row:
    """Storage for `count` instances of a member, perhaps with gaps, for each of several owners."""

    def __init__(self, s, member, count):
        self.member = member
        self.gap = Plain("i8", member.size, ()) if count > 1 and s.chance(0.15) else None
        self.dimension = Dimension(count, member.size * (2 if self.gap else 1))
        self.size = prod(self.dimension)

    def build(self, s, owners):
        cells = owners * self.size // self.member.size
        self.address = s.out.define("ptr", f"alloca [{cells} x {self.member.type}]", "None", "row")
        dimensions = [self.dimension._replace(count=owners * self.dimension.count)]
        leaves = self.member.build(s, self.address, dimensions)
        if self.gap:
            between = memory.shifted(s, self.address, self.member.size)
            leaves += self.gap.build(s, between, dimensions)
        return leaves

    def variable(self, name):
        return Array(name, self.member.type, 1, row=self).shaped([self.dimension])


class Link:
    """A pointer to a row of numbers or records, by itself or in a descriptor."""

    alignment, has_pointers = POINTER_SIZE, True

    def __init__(self, s, row):
        self.row, self.directions = row, row.member.directions
        self.is_descriptor, self.swapped = s.chance(0.6), {}
        self.type, self.size = (("!descriptor", DESCRIPTOR_SIZE) if self.is_descriptor
                                else ("ptr", POINTER_SIZE))

    def build(self, s, address, dimensions):
        offsets = model.offsets(dimensions)
        leaves = self.row.build(s, len(offsets))
        for number, offset in enumerate(offsets):
            place = memory.shifted(s, address, offset)
            row = memory.shifted(s, self.row.address, number * self.row.size)
            if self.is_descriptor:
                items.aim(s, place, row)
            else:
                s.out.op(f"store {row}, {place}")
        return leaves

    def open(self, s, address, first, dimension):
        """Follows the pointer of one instance."""
        if not self.directions:
            return []
        index = s.random.randrange(dimension.count)
        place = memory.shifted(s, address, index * dimension.stride)
        row = (items.follow(s, place) if self.is_descriptor
               else s.out.define("ptr", f"load ptr, {place}"))
        number, inner = self.swapped.get(first + index, first + index), self.row.dimension
        return self.row.member.open(s, row, number * inner.count, inner)

    def swap(self, s, address, stride):
        """Lets the first two instances point to each other's rows."""
        places = address, memory.shifted(s, address, stride)
        values = [s.out.define(None, f"load {self.type}, {place}") for place in places]
        for value, place in zip(values, reversed(places)):
            s.out.op(f"store {value}, {place}")
        self.swapped = {} if self.swapped else {0: 1, 1: 0}

    def map(self, s, address, map_type):
        section, mapper = items.bounds(s, self.row.variable("")), self.row.member.mapper
        if self.is_descriptor:
            return items.descriptor_info(s, address, section, map_type, mapper)
        return items.info(s, address, section.type, map_type, f"pointee({address})", section.clause,
                          mapper)


class Record:
    """Its mapper has one of these styles:

    flat     names all the members, which are plain
    whole    maps the record, and with it what its pointers lead to
    partial  names some members, each with its own directions
    loose    the same, without a map of the record
    by hand  there is no mapper: constructs list what the pointers lead to
    """

    directions = BOTH

    def __init__(self, s, depth, styles):
        self.style = s.pick(*styles)
        self.members = s.shuffled([Plain(s.weighted(memory.ELEMENTS), s.pick(1, 1, 3), BOTH),
                                   *(self.any_member(s, depth) for _ in range(s.pick(1, 2, 3)))])
        self.type = f"{{{', '.join(each.type for each in self.members)}}}"
        self.alignment = max(each.alignment for each in self.members)
        self.has_pointers = any(each.has_pointers for each in self.members)
        self.offsets, end = [], 0
        for member in self.members:
            self.offsets.append(round_up(end, member.alignment))
            end = self.offsets[-1] + member.size
        self.size = round_up(end, self.alignment)
        self.mapper = "" if self.style == "by hand" else f"mapper({self.declare_mapper(s)})"

    def any_member(self, s, depth):
        selective = self.style in ("partial", "loose")
        directions = s.pick(BOTH, ("to",), ()) if selective else BOTH
        links, nests = self.style != "flat", depth < 1
        kind = s.weighted({"plain": 3, "link": 3 * links, "record link": links and nests,
                           "record": nests and self.style != "by hand"})
        element = s.weighted(memory.ELEMENTS)
        if kind == "plain":
            return Plain(element, s.pick(1, 1, 3), directions)
        if kind == "link":
            return Link(s, Row(s, Plain(element, 1, directions), s.pick(1, 3, 6)))
        if kind == "record link":
            return Link(s, Row(s, Record(s, depth + 1, STYLES), s.pick(1, 2)))
        return Record(s, depth + 1, STYLES if selective else ["flat", self.style])

    def declare_mapper(self, s):
        s, name, record = s.but(values=()), s.out.symbol("mapper"), s.out.name("ptr", "record")
        with s.out.top_level() as lines:
            handles = {}
            for index, member in enumerate(self.members):
                if member.directions and (self.style != "whole" or member.has_pointers
                                          or s.chance(0.3)):
                    address = s.out.define("ptr", f"gep {self.type}, {record}[0, {index}]")
                    handles[index] = member.map(s, address, member.directions)
            listed = ", ".join(handles.values())
            if self.style != "loose":
                members = ", ".join(f"{handle} [{index}]" for index, handle in handles.items())
                partial = self.style == "partial" or (self.style == "flat" and s.chance(0.5))
                listed = items.info(s, record, self.type, BOTH, members and f"members({members})",
                                    "partial" * partial)
            s.out.op(f"omp.declare_mapper.info map({listed})")
        head = f"omp.declare_mapper {name} : {self.type} body({record}) {{"
        return recipes.publish(s, name, "\n".join([head, *lines, "}"]))

    def placed(self, s, address):
        for member, offset in zip(self.members, self.offsets):
            yield member, memory.shifted(s, address, offset)

    def build(self, s, address, dimensions):
        return [leaf for member, place in self.placed(s, address)
                for leaf in member.build(s, place, dimensions)]

    def open(self, s, address, first, dimension):
        return [variable for member, place in self.placed(s, address)
                for variable in member.open(s, place, first, dimension)]

    def map(self, s, address, map_type):
        return items.info(s, address, self.type, map_type, self.mapper)


STYLES = "flat", "whole", "partial", "loose"


@dataclass(frozen=True)
class Array(Variable):
    """A row, as maps see it."""

    row: Row = None
    divisible = copyable = False

    @property
    def element_size(self):
        return self.row.member.size

    @property
    def mapper(self):
        return self.row.member.mapper

    def contents(self, s):
        found = self.row.member.open(s, self.name, 0, self.row.dimension)
        return found if self.exclusive else [each.read_only() for each in found]

    def further_maps(self, s, map_type):
        record = self.row.member
        if record.mapper:
            return []
        return [member.map(s, memory.shifted(s, self.name, start + offset), map_type)
                for start in model.offsets([self.row.dimension])
                for member, offset in zip(record.members, record.offsets) if member.has_pointers]


class Stay(data.Stay):
    """The pointers in the records may move while they are mapped. The mapper attaches them anew."""

    def __init__(self, s, array, bystanders):
        super().__init__(s, [array], bystanders)
        self.array, record = array, array.row.member
        self.links = [(member, offset) for member, offset in zip(record.members, record.offsets)
                      if isinstance(member, Link) and array.length > 1 and array.mapper]

    def any_turn(self, s):
        moves = self.links and not self.deferred and s.chance(0.3)
        return Stay.moved if moves else super().any_turn(s)

    def moved(self, s):
        link, offset = s.pick(*self.links)
        address, stride = memory.shifted(s, self.array.name, offset), self.array.shape[0].stride
        link.swap(s, address, stride)
        self.kernel(s)
        if s.chance(0.5):
            self.exchange(s)
        link.swap(s, address, stride)


@statement(lambda s: 6 * maps.may_launch(s))
def on_records(s):
    record = Record(s, 0, [*STYLES, "by hand"])
    row = Row(s, record, s.pick(1, 2, 3) if record.has_pointers else s.pick(1, 2, 5, 30))
    leaves = row.build(s, 1)
    array, inner = row.variable(row.address), s.seeing(s.some(s.variables, 0.4))
    if s.chance(0.7):
        Stay(s, array, [each.all for each in leaves if not each.directions]).write(inner)
    else:
        maps.target(inner, Construct("target"), [array])
    with s.out.optional():  # the pointers are the host's again
        memory.sweep(s.seeing(array.contents(s)))
    for leaf in leaves:
        with s.out.optional():
            statements.assign(s, memory.digest(s.but(calls=True), leaf.all))
    items.expect_unmapped(s, [each.all.name for each in leaves])
