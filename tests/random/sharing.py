"""Data-sharing clauses, and the choice of what becomes of each variable in a construct.

The twin runs one thread, so there a reduction's or a lastprivate's copy is the original itself.
"""

import memory
import recipes
from scope import Right


def bind(s, construct, clause, recipe, variable, twin="{}", **changes):
    name = s.out.name("ptr", "own")
    construct.list(clause, f"{recipe} {variable.name} -> {name}")
    s.out.twin(f"{name} = {twin.format(variable.name)}")
    return variable.renamed(name, **changes)


def operator_for(s, variable):
    if variable.right is Right.SUM:
        return variable.operator
    exact = variable.element != "f64"
    return s.weighted({"add": 6, "max": 1, "xor": exact, "mul": exact, "umin": exact})


def summed(s, variable, guard=""):
    return variable.but(right=Right.SUM, operator=operator_for(s, variable), guard=guard)


def guarded(s, variable):
    critical = "critical" not in s.forbidden and s.chance(0.3)
    return summed(s, variable, s.pick("critical", 'critical "a"') if critical else "atomic")


def reduction(s, constructs, variable, modifier=""):
    """Reduces the variable in each of the constructs, which stand in each other."""
    variable = summed(s, variable)
    if variable.length > 1:
        s.on_device("array_reduction")
    recipe = recipes.reduction_recipe(s, variable, variable.operator)
    for construct in constructs:
        variable = bind(s, construct, "reduction", modifier + recipe, variable,
                        of_thread=construct.kind == "taskloop")
    return variable


def private(s, construct, variable, first):
    """Unless it is `first`, the copy must be filled before it is used."""
    recipe = recipes.private_recipe(s, variable, first)
    if variable.length > 1:
        s.on_device("large_" * bool(variable.room) + "first" * first + "private")
    if s.heap and construct.kind not in ("simd", "loop", "target") and s.chance(0.05):
        construct.list("allocate", f"1: {variable.name}")
    twin = "{}.copy()" if first else f"Memory('{variable.element}', {variable.length})"
    return bind(s, construct, "private", recipe, variable, twin, right=Right.OWN, of_thread=False)


def private_value(s, construct):
    value, name = s.pick(*s.values), s.out.name("i64")
    construct.list("private", f"{recipes.by_value_recipe(s)} {value} -> {name}")
    s.out.twin(f"{name} = ({value} + {recipes.BY_VALUE_OFFSET}) & MASK")
    return name


class Privates:
    """Copies of some of `sources`, which nothing may change while the construct starts."""

    def __init__(self, s, sources, construct, inner=None):
        """`inner` is the wrapper that takes those that are not firstprivate."""
        self.first, self.blank, self.values = [], [], []
        copies = construct.kind not in ("simd", "loop")
        for variable in sources:
            if not s.may_privatize(variable) or not s.chance(0.7 if variable.room else 0.2):
                continue
            if copies and s.chance(0.6):
                self.first.append(private(s, construct, variable, first=True))
            else:
                self.blank.append(private(s, inner or construct, variable, first=False))
        if copies and s.chance(0.15):
            self.values.append(private_value(s, construct))

    def enter(self, s, repeated=False):
        """A `repeated` body would find the changes of its earlier runs in a firstprivate."""
        s = s.also([each.read_only() if repeated else each for each in self.first], self.values)
        for variable in self.blank:
            memory.fill(s, variable, memory.expression(s))
        return s.also(self.blank)


class Iterations:
    """Shares exclusive variables among `count` iterations that may run at the same time.

    `ways` has a weight for each way that the construct allows besides the usual ones.
    """

    def __init__(self, s, wrappers, variables, count, **ways):
        self.wrappers, self.count = wrappers, max(count, 1)
        self.common, self.sliced, self.last, self.kept, self.linears = [], [], [], [], []
        for place, variable in enumerate(s.shuffled(variables)):
            owned, scalar = variable.right is Right.OWN, variable.length == 1
            small = variable.copyable
            possible = {"read": owned and place > 0, "guard": True,
                        "slice": variable.rows >= self.count, "reduce": s.may_reduce(variable),
                        "lastprivate": owned and small, "first_and_last": owned and small,
                        "conditional": owned and scalar,
                        "linear": owned and scalar and variable.element != "f64"}
            weights = {"read": 2, "guard": 1, "slice": 3 if scalar else 12, **ways}
            way = s.weighted({way: weight * possible[way] for way, weight in weights.items()})
            getattr(self, way)(s, variable)

    def read(self, s, variable):
        self.common.append(variable.read_only())

    def guard(self, s, variable):
        self.common.append(guarded(s, variable))

    def slice(self, s, variable):
        self.sliced.append(variable)

    def innermost(self, s):
        return self.wrappers[s.pick(0, 0, -1):]

    def reduce(self, s, variable):
        self.common.append(reduction(s, self.innermost(s), variable))

    def last_copy(self, s, wrappers, variable, first=False, modifier=""):
        recipe = modifier + recipes.private_recipe(s, variable, first)
        for wrapper in wrappers:
            variable = bind(s, wrapper, "lastprivate", recipe, variable)
        return variable

    def lastprivate(self, s, variable):
        self.last.append(self.last_copy(s, self.innermost(s), variable))

    def first_and_last(self, s, variable):
        self.kept.append(self.last_copy(s, self.wrappers, variable, first=True))

    def conditional(self, s, variable):
        copy = self.last_copy(s, self.wrappers[-1:], variable, modifier="conditional: ")
        self.common.append(copy.but(right=Right.STORE))

    def linear(self, s, variable):
        step, start, name = s.pick(1, 3, -2), s.out.name(None), s.out.name("ptr", "own")
        self.wrappers[-1].list("linear", f"{variable.element} {variable.name}: {step} -> {name}")
        s.out.twin(f"{name}, {start} = {variable.name}, {variable.name}.copy()")
        self.linears.append((variable.renamed(name, right=Right.READ), start, step))

    def enter(self, s, number, sequence=None):
        """Starts an iteration. `number` is its own, and `sequence` counts them in the twin."""
        for variable, start, step in self.linears:
            s.out.twin(f"{variable.name}.advance({start}, {sequence} * {step})")
        s = s.also([*self.common, *(each[0] for each in self.linears),
                    *(each.read_only() for each in self.kept)])
        for variable in self.last:
            memory.fill(s, variable, s.out.compute("add", memory.operand(s), number))
        parts = []
        for variable in self.sliced:
            length = variable.rows // self.count
            offset = number if length == 1 else s.out.compute("mul", number, length)
            parts.append(memory.part(s, variable, offset, length))
        s = s.also([*self.last, *parts])

        # Each iteration leaves a trace, whatever else the body does.
        for variable in memory.writable(s):
            if variable.right is not Right.STORE and variable not in self.last and s.chance(0.7):
                with s.out.optional():
                    memory.put(s, variable, s.out.compute("add", memory.operand(s), number))
        return s

    def finish_last(self, s):
        """Ends the last iteration, which alone may change what is both first- and lastprivate."""
        for variable in self.kept:
            memory.put(s, variable, memory.expression(s))
