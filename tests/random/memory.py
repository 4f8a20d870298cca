"""Expressions, and the accesses to a variable that its right allows."""

import recipes
from model import DIGEST_FACTOR
from scope import Dimension, Right, Variable

ELEMENTS = {"i8": 1, "i16": 1, "i32": 4, "i64": 8, "i128": 1, "f64": 2}


def hidden(s, number):
    """A constant that the optimizer does not know."""
    return s.out.compute("add", "%zero", number)


def operand(s):
    readable = s.having(Right.OWN, Right.READ)
    if readable and s.chance(0.6):
        return load(s, s.pick(*readable))
    return s.pick(*s.values[-3:], *s.values)


def expression(s):
    value = operand(s)
    for _ in range(s.pick(0, 1, 1, 2)):
        other = operand(s) if s.chance(0.7) else s.random.randrange(1, 1000)
        value = s.out.compute(s.pick("add", "add", "sub", "xor"), value, other)
    return value


def below(s, bound):
    return s.out.compute("urem", expression(s), bound)


def condition(s):
    return s.out.compare(s.pick("ne", "ne", "eq"), below(s, 3), 1)


def size(s, *choices):
    """An operand for a clause whose value does not change the result."""
    number = s.pick(*choices)
    return number if s.chance(0.6) else hidden(s, number)


def locate(s, variable):
    """The address of some element, and its index."""
    base = s.pick(variable.name, *variable.aliases)
    if variable.length == 1:
        return base, 0
    index = below(s, variable.length) if s.chance(0.7) else s.random.randrange(variable.length)
    address = s.out.name("ptr")
    for op in recipes.addressing(variable.element, base, index, variable.dimensions, address):
        s.out.op(op)
    return address, index


def convert(s, ops, element, value, type_):
    if element == "i64":
        return value
    result = s.out.name(type_)
    for op in ops(element, value, result):
        s.out.op(op)
    return result


def narrow(s, element, value):
    return convert(s, recipes.narrowing, element, value, element)


def load(s, variable, place=None):
    address, index = place or locate(s, variable)
    cell = s.out.define(variable.element, f"load {variable.element}, {address}")
    value = convert(s, recipes.widening, variable.element, cell, "i64")
    s.out.twin(f"{value} = {variable.name}.load({index})")
    return value


def store(s, variable, value, place=None):
    address, index = place or locate(s, variable)
    s.out.op(f"store {narrow(s, variable.element, value)}, {address}")
    s.out.twin(f"{variable.name}.store({index}, {value})")


def update(s, variable, value):
    element, operator = variable.element, variable.operator
    if operator == "mul":  # an even factor would soon leave nothing but zeros
        value = s.out.compute("or", value, 1)
    address, index = locate(s, variable)
    s.out.twin(f"{variable.name}.update('{operator}', {index}, {value})")
    share, old, new = narrow(s, element, value), s.out.name(element), s.out.name(element)
    combined = recipes.combining(element, operator, old, share, new)
    ops = [f"{old} = load {element}, {address}", *combined, f"store {new}, {address}"]
    if not variable.guard:
        for op in ops:
            s.out.op(op)
        return
    head = f"omp.{variable.guard}"
    if variable.guard == "atomic":
        order = s.pick("", "", " memory_order(seq_cst)")
        head = f"omp.atomic.update {element}, {address} -> {old}{order}"
        ops = [*combined, f"yield {new}"]
    with s.out.region(head):
        for op in ops:
            s.out.op(op)


def exchange(s, variable, value):
    """Adds to an own variable or replaces it, atomically, and gives the value before or after."""
    element, (address, index) = variable.element, locate(s, variable)
    share, way = narrow(s, element, value), s.pick("update", "capture_new", "read and write")
    before, after, old, new = (s.out.name(element) for _ in range(4))
    s.out.twin(f"{before} = {variable.name}.load({index})")
    if way == "read and write":
        s.out.op(f"{before} = omp.atomic.read {element}, {address}")
        s.out.op(f"omp.atomic.write {share}, {address}")
        s.out.twin(f"{variable.name}.store({index}, {value})")
        result = before
    else:
        result, clause = (before, "") if way == "update" else (after, " capture_new")
        with s.out.region(f"{result} = omp.atomic.update {element}, {address} -> {old}{clause}"):
            s.out.op(*recipes.combining(element, "add", old, share, new))
            s.out.op(f"yield {new}")
        s.out.twin(f"{variable.name}.update('add', {index}, {value})")
        s.out.twin(f"{after} = {variable.name}.load({index})")
    wide = convert(s, recipes.widening, element, result, "i64")
    s.out.twin(f"{wide} = {result}")
    return wide


def writable(s):
    return [each for each in s.having(Right.OWN, Right.SUM, Right.STORE)
            if not (each.guard.startswith("critical") and "critical" in s.forbidden)]


def put(s, variable, value):
    """Makes the value count in the variable."""
    if variable.right is Right.SUM:
        return update(s, variable, value)
    place = locate(s, variable)
    if variable.right is Right.OWN and s.chance(0.9):
        value = s.out.compute("add", s.out.compute("mul", load(s, variable, place), 3), value)
    store(s, variable, value, place)


def fill(s, variable, value, way="fill"):
    if variable.length == 1 and way == "fill":
        return store(s, variable, value)
    if s.calls:
        s.out.op(recipes.helper_call(s, way, variable, value))
    else:
        for op in recipes.filling(way, variable.element, variable.name, variable.length,
                                  variable.dimensions, value):
            s.out.op(op)
    s.out.twin(f"{variable.name}.{way}({value})")


def digest(s, variable):
    if variable.length == 1 or not s.calls:
        return load(s, variable)
    return s.out.define("i64", recipes.helper_call(s, "digest", variable),
                        f"{variable.name}.digest()")


def digest_all(s, variables):
    result = "%zero"
    for variable in variables:
        result = s.out.compute("add", s.out.compute("mul", result, DIGEST_FACTOR),
                               digest(s, variable))
    return result


def sweep(s):
    """Reads or changes every element in reach, so that each one that a map loses shows."""
    value = s.out.compute("add", digest_all(s, s.having(Right.READ)), s.random.randrange(1, 1000))
    for variable in writable(s):
        with s.out.optional():
            if variable.right is Right.OWN and variable.length > 1:
                fill(s, variable, value, "stir")
            else:
                put(s, variable, value)


def shifted(s, address, distance):
    return s.out.define("ptr", f"gep i8, {address}[{distance}]") if distance else address


def part(s, variable, offset, rows):
    *inner, (count, stride) = variable.shape
    row = variable.length // count
    if variable.dimensions:
        text = f"gep i8, {variable.name}[{s.out.compute('mul', offset, stride)}]"
    else:
        text = f"gep {variable.element}, {variable.name}[{offset}]"
    twin = f"{variable.name}.part({offset} * {row}, {rows * row})"
    name = s.out.define("ptr", text, twin, "part")
    return variable.renamed(name).shaped([*inner, Dimension(rows, stride)])


# The ways to get a variable's memory.

def as_global(s, variable):
    name = variable.name
    recipes.publish(s, name, f"global {name} : {variable.type} = zero linkage(internal)")


def of_known_size(s, variable):
    s.out.op(f"{variable.name} = alloca {variable.type}")


def at_least(s, number):
    """A size that only the run knows, and that may differ from one iteration to the next."""
    return hidden(s, number) if s.chance(0.5) else s.out.compute("add", below(s, 40), number)


def automatic(s, variable):
    s.on_device("team_alloca" if s.at_team_level else "thread_alloca")
    if s.called:
        s.on_device("callee_alloca")
    s.out.op(f"{variable.name} = alloca {variable.element}, {at_least(s, variable.extent)}")


def on_heap(s, variable):
    size = at_least(s, variable.extent * variable.element_size)
    s.out.op(f"{variable.name} = call @malloc({size})")


def on_stack(s, variable):
    """An automatic array stays until its function returns, so loops get few of them here."""
    may_vary = s.runs <= 4 if s.device else s.outermost
    is_automatic = variable.length > 1 and may_vary and s.chance(0.2)
    (automatic if is_automatic else of_known_size)(s, variable)


def declare(s, length, allocate=on_stack):
    name = s.out.symbol("g") if allocate is as_global else s.out.name("ptr", "x")
    sources = [each for each in s.having(Right.OWN, Right.READ)
               if each.length >= length > 1 and not each.dimensions]
    source = s.pick(*sources) if sources and s.chance(0.5) else None
    variable = Variable(name, source.element if source else s.weighted(ELEMENTS), length)
    allocate(s, variable)
    if source:
        size = length * variable.element_size
        s.out.op(f'intrinsic "llvm.memcpy"({name}, {source.name}, i64 {size}, false)')
        s.out.twin(f"{name} = {source.name}.part(0, {length}).copy()")
    else:
        initialize(s, variable)
    return variable.but(aliases=(alias(s, variable),)) if s.chance(0.2) else variable


def declare_large(s, allocate=on_stack):
    """An array of more than 16 KB. Only a few elements are used, among them its first and last."""
    variable = Variable(s.out.name("ptr", "x"), s.weighted(ELEMENTS), s.pick(2, 5, 9))
    gaps = variable.length - 1
    step = s.random.randint(17_000, 36_000) // (gaps * variable.element_size)
    variable = variable.but(dimensions=(Dimension(variable.length, step * variable.element_size),),
                            room=gaps * step + 1)
    allocate(s, variable)
    initialize(s, variable)
    return variable


def initialize(s, variable):
    s.out.twin(f"{variable.name} = Memory('{variable.element}', {variable.length})")
    fill(s, variable, s.out.compute("add", operand(s), s.random.randrange(2**40)))


def alias(s, variable):
    """A second name for the variable, which is more or less hard to see through."""
    way = s.pick("same", "offset", "select", "memory")
    if way == "select":
        always = s.out.compare("eq", "%zero", 0)
        other = s.pick(variable, *s.variables).name
        return s.out.define("ptr", f"select {always}, {variable.name}, {other}")
    if way == "memory":
        slot = s.out.define("ptr", "alloca ptr")
        s.out.op(f"store {variable.name}, {slot}")
        return s.out.define("ptr", f"load ptr, {slot}")
    return s.out.define("ptr", f"gep i8, {variable.name}[{0 if way == 'same' else '%zero'}]")
