"""The ways to write the map of one variable: with or without bounds, or through a descriptor."""

from dataclasses import dataclass
from typing import NamedTuple

import memory
import recipes
from scope import Dimension, Variable

# A map that is left behind counts as a leak. Or else it would harm only a later program.
EXPECT_UNMAPPED = """func @expect_unmapped(%address: ptr) linkage(internal) attributes [noinline] {
  %devices = call @omp_get_num_devices()
  %present = call @omp_target_is_present(%address, 0)
  %any = icmp ne %devices, 0
  %left = select %any, %present, 0
  %count = zext %left to i64
  atomicrmw add @blocks, %count relaxed
}
func @omp_get_num_devices() -> i32
func @omp_target_is_present(ptr, i32) -> i32"""


def expect_unmapped(s, addresses):
    for address in addresses:
        s.out.op(f"call {recipes.publish(s, '@expect_unmapped', EXPECT_UNMAPPED)}({address})")


class Bounds(NamedTuple):
    clause: str
    type: str
    offset: int = 0  # of the first element from the address that is mapped, in bytes


def dimension(s, lower, upper, *clauses):
    if s.values:  # a mapper has no hidden zero
        lower, upper = memory.size(s, lower), memory.size(s, upper)
    return s.out.define(None, " ".join([f"omp.map.bounds {lower} to {upper}", *clauses]))


def bounds_in_bytes(s, variable):
    """As a descriptor has them."""
    shape, first_row = list(variable.shape), 0
    if window := variable.window:
        shape, first_row = list(window.shape), window.first_row
    if variable.element_size == 1:  # or the first stride would be taken for a string's length
        shape.insert(0, Dimension(1, 1))
    handles = [dimension(s, 0, count - 1, f"stride({stride} bytes)")
               for count, stride in shape[:-1]]
    count, stride = shape[-1]
    last_row = s.out.compute("add", first_row, count - 1) if first_row else count - 1
    handles.append(dimension(s, first_row, last_row, f"stride({stride} bytes)"))
    return Bounds(f"bounds({', '.join(handles)})", variable.element)


def bounds_in_elements(s, variable):
    """As a section of an array that has been made up to fit, if there is one."""
    shape = variable.shape
    pitches = [variable.element_size, *(stride // s.pick(1, 1, 2) for _, stride in shape[1:])]
    ends = [*pitches[1:], None]
    for (count, stride), pitch, end in zip(shape, pitches, ends):
        if min(stride, pitch) <= 0 or stride % pitch:
            return None
        if end is not None and (end % pitch or (count - 1) * stride >= end):
            return None

    handles, offset, type_, typed = [], 0, variable.element, s.chance(0.5)
    for (count, stride), pitch, end in zip(shape, pitches, ends):
        step, lower = stride // pitch, (variable.margin - offset) // pitch
        reach = (count - 1) * step
        extent = end // pitch if end else lower + reach + s.pick(1, 2)
        lower = min(lower, extent - 1 - reach)
        upper = min(lower + reach + s.random.randrange(step), extent - 1)
        clauses = [f"stride({step})"] * (step > 1) + [f"extent({extent})"] * (not typed)
        handles.append(dimension(s, lower, upper, *clauses))
        offset, type_ = offset + lower * pitch, f"[{extent} x {type_}]" if typed else type_
    return Bounds(f"bounds({', '.join(handles)})", type_, offset)


def bounds(s, variable):
    if variable.has_gaps:
        s.out.feature("gaps")
    found = bounds_in_elements(s, variable) if not variable.window and s.chance(0.6) else None
    return found or bounds_in_bytes(s, variable)


def info(s, address, type_, map_type, *clauses):
    words = [f"omp.map.info {address} : {type_}", map_type and f"type({', '.join(map_type)})"]
    return s.out.define(None, " ".join(filter(None, [*words, *clauses])), stem="map")


def descriptor_info(s, descriptor, section, map_type, mapper):
    s.out.feature("descriptor")
    return info(s, descriptor, "!descriptor", map_type, f"descriptor([1] : {section.type})",
                section.clause, mapper)


def new_descriptor(s):
    return s.out.define("ptr", "alloca !descriptor", stem="descriptor")


def aim(s, descriptor, data, offset=0):
    """Every member counts, so one that is stale leads to the wrong elements."""
    tag = s.random.randrange(1, 100)
    value = s.out.define(None, f"insertvalue !descriptor [{tag}, null, {offset - tag}][1], {data}")
    s.out.op(f"store {value}, {descriptor}")


def follow(s, descriptor):
    """The address of the first element."""
    value = s.out.define(None, f"load !descriptor, {descriptor}")
    before, data, after = (s.out.define(type_, f"extractvalue {value}[{index}]")
                           for index, type_ in enumerate(["i64", "ptr", "i64"]))
    return memory.shifted(s, data, s.out.define("i64", f"add {before}, {after}"))


class Window(NamedTuple):
    """Some rows of an array whose descriptor several constructs read at the same time."""

    descriptor: str
    first_row: str
    shape: tuple


@dataclass(frozen=True)
class Arrival:
    """How a kernel finds a mapped variable from the argument of its region."""

    original: Variable
    argument: str
    offset: int = 0
    is_descriptor: bool = False

    def variable(self, s):
        first = follow(s, self.argument) if self.is_descriptor else self.argument
        if window := self.original.window:
            distance = s.out.compute("mul", window.first_row, window.shape[-1].stride)
            first = memory.shifted(s, first, distance)
        first = memory.shifted(s, first, self.offset)
        s.out.twin(f"{first} = {self.original.name}")
        return self.original.renamed(first)


class MapClause:
    """The maps of one construct. It may aim the `spare` descriptors at whatever it maps."""

    def __init__(self, construct, spare=()):
        self.construct, self.spare, self.aimed = construct, list(spare), []

    def list(self, s, handle):
        argument = s.out.name("ptr", "on_device") if self.construct.kind == "target" else None
        self.construct.list("map", f"{handle} -> {argument}" if argument else handle)
        return argument

    def add(self, s, variable, map_type):
        descriptor = None
        if not variable.window and s.chance(0.7 if self.spare else 0.25):
            descriptor = self.spare.pop() if self.spare else new_descriptor(s)
        arrival = self.add_through(s, descriptor, variable, map_type)
        if not (variable.resident and self.construct.kind == "target"):
            self.add_further(s, variable, map_type)
        return arrival

    def add_further(self, s, variable, map_type):
        for handle in variable.further_maps(s, map_type):
            self.list(s, handle)

    def add_through(self, s, descriptor, variable, map_type):
        if variable.mapper:
            s.out.feature("mapper")
        through = variable.window.descriptor if variable.window else descriptor
        if not through and not variable.dimensions and s.chance(0.7):
            handle = info(s, variable.name, variable.type, map_type, variable.mapper)
            return Arrival(variable, self.list(s, handle))
        section = bounds(s, variable)
        base = memory.shifted(s, variable.name, -section.offset)
        if not through:
            handle = info(s, base, section.type, map_type, section.clause, variable.mapper)
            return Arrival(variable, self.list(s, handle), section.offset)
        if descriptor:
            aim(s, descriptor, base, section.offset)
            self.aimed.append(descriptor)
        handle = descriptor_info(s, through, section, map_type, variable.mapper)
        return Arrival(variable, self.list(s, handle), is_descriptor=True)

    def close(self, s):
        """Follows the construct. Even a deferred one has no more use for its descriptors."""
        deferred = "nowait" in self.construct.clauses
        for clause in ["nowait"] * deferred + ["depend"] * ("depend" in self.construct.lists):
            s.out.feature(clause)
        for descriptor in s.some(self.aimed, 0.8 if deferred else 0.3):
            aim(s, descriptor, "null")
