"""Data that stays on the device for several kernels, and kernels on the chunks of one array."""

from contextlib import ExitStack, contextmanager

import events
import items
import maps
import memory
import statements
import tasks
import threads
import views
from listing import Construct
from scope import Right
from statements import in_place, repeat, statement


def arrays(s):
    return [each for each in s.having(Right.OWN) if each.divisible and not each.of_thread]


def apart_from(s, variables):
    return s.seeing(each for each in s.variables if each not in variables)


def may_defer(s):
    return "task" not in s.forbidden


def array_weight(weight):
    return lambda s: weight * (maps.may_launch(s) and bool(arrays(s)))


@statement(array_weight(6))
def in_sections(s):
    """From here on, the sections of an array go their own ways."""
    array = s.pick(*arrays(s))
    s, sections = apart_from(s, [array]), views.sections(s, array)
    way = s.weighted({"nested": 2, "at once": may_defer(s), data_region: 0.2, in_place: 3})
    if way == "nested":
        Stay(s, sections[:1], following=sections[1:]).write(s.also(sections[1:]))
    elif way == "at once":
        for section in sections:
            maps.target(s.seeing(s.having(Right.READ)).split(2), Construct("target", "nowait"),
                        [section])
        s.out.op("omp.taskwait")
    else:
        way(s.also(sections))


@statement(array_weight(2))
def chunks(s):
    """Tasks or threads map the rows of an array at the same time, all through one descriptor."""
    array, descriptor = s.pick(*arrays(s)), items.new_descriptor(s)
    count, index = s.random.randint(2, 4), s.out.name("i64", "chunk")
    rows, deferred = array.rows // count, may_defer(s) and s.chance(0.7)
    items.aim(s, descriptor, array.name)
    inner = s.seeing(s.having(Right.READ)).inside().also(values=[index]).times(count)
    with ExitStack() as regions:
        if not deferred and "parallel" not in s.forbidden:
            regions.enter_context(s.out.region(threads.parallel_head(inner.but(values=s.values))))
            regions.enter_context(s.out.region("omp.wsloop"))
        with s.out.region(f"omp.loop_nest {index} : i64 = 0 to {count} step 1"), \
                s.out.suite(f"for {index} in range({count})"):
            first_row = s.out.compute("mul", index, rows)
            shape = *array.shape[:-1], array.shape[-1]._replace(count=rows)
            window = items.Window(descriptor, first_row, shape)
            chunk = memory.part(s, array, first_row, rows).but(window=window)
            maps.target(inner, Construct("target", *["nowait"] * deferred), [chunk])
    if deferred:
        s.out.op("omp.taskwait")
    items.expect_unmapped(s, [descriptor])


@statement(lambda s: 10 * (maps.may_launch(s) and s.budget > 3))
def data_region(s):
    chosen = s.some(s.having(Right.OWN), 0.6) or s.having(Right.OWN)[-1:]
    if not chosen:
        return maps.target(s)
    Stay(s, chosen).write(apart_from(s, chosen))


class Stay:
    """Keeps variables on the device, while kernels and the host take turns.

    In a deferred stay the turns are tasks, and each depends on the variables that it uses. The
    scope holds what is not on the device, and `bystanders` what only the host may use. Each of
    `following` gets a stay of its own, in the one before.
    """

    def __init__(self, s, variables, bystanders=(), outer=None, following=()):
        self.bystanders, self.following = bystanders, following
        self.own = [each.read_only() if place and s.chance(0.2) else each
                    for place, each in enumerate(variables)]
        self.resident = [each.but(resident=True) for each in self.own]
        self.resident += outer.resident if outer else []
        self.descriptors = {each: items.new_descriptor(s) for each in s.some(self.own, 0.4)}
        self.spare = [*self.descriptors.values(), *(outer.spare if outer else [])]
        self.deferred = False
        # These are moved by an update, and not by their own maps.
        self.late, self.early = s.some(self.own, 0.15), s.some(self.own, 0.15)

    def write(self, s):
        s, defers = tasks.for_tasks(s), may_defer(s) and not self.following and s.chance(0.4)
        if s.chance(0.5):
            self.structured(s, defers)
        else:
            self.unstructured(s, defers)
        items.expect_unmapped(s, self.descriptors.values())

    def directions(self, variable):
        return (["to"] * (variable not in self.late),
                ["from"] * (variable.exclusive and variable not in self.early))

    def structured(self, s, defers):
        clause = items.MapClause(Construct("target_data"))
        for variable in self.own:
            to, from_ = self.directions(variable)
            clause.add_through(s, self.descriptors.get(variable), variable, to + from_)
            clause.add_further(s, variable, to + from_)
        with s.out.region(clause.construct):
            clause.close(s)
            with self.deferral(s, defers) as inner:
                self.turns(inner)

    def unstructured(self, s, defers):
        with self.deferral(s, defers) as s:
            for variable in self.own:
                self.move(s, "target_enter_data", variable, self.directions(variable)[0])
            self.turns(s)
            for variable in s.shuffled(self.own):
                self.move(s, "target_exit_data", variable,
                          self.directions(variable)[1] or s.pick([], ["delete"]))

    def move(self, s, kind, variable, map_type):
        """Maps or unmaps a variable. What it points to comes after it, and leaves before it."""
        first, second = (items.MapClause(self.head(s, kind, [variable])) for _ in range(2))
        first.add_through(s, self.descriptors.get(variable), variable, map_type)
        s.pick(first, second).add_further(s, variable, map_type)
        for clause in (first, second) if kind == "target_enter_data" else (second, first):
            if "map" in clause.construct.lists:
                s.out.op(str(clause.construct))
                clause.close(s)

    @contextmanager
    def deferral(self, s, defers):
        if not defers:
            yield s
            return
        self.deferred = True
        with events.perhaps_held_back(s, self.resident) as held:
            yield held
        s.out.op("omp.taskwait")

    def head(self, s, kind, variables):
        construct = Construct(kind)
        if self.deferred:
            if kind != "task" and ("wait" in s.forbidden or s.chance(0.85)):
                construct.add("nowait")
            for variable in variables:
                reads = kind == "target" and not variable.exclusive
                construct.list("depend", f"{'in' if reads else 'inout'}: {variable.name}")
        return construct

    def turns(self, s):
        def some_turns(s):
            first = Stay.nested if self.following else Stay.kernel
            for turn in [first, *(self.any_turn(s) for _ in range(s.pick(1, 2, 3)))]:
                with s.out.optional():
                    turn(self, s.split(2))

        for variable in self.late:
            self.copy(s, "to", variable, [variable])
        if s.runs == 1 and s.chance(0.15):
            repeat(s, some_turns)
        else:
            some_turns(s)
        for variable in self.early:
            self.copy(s, "from", variable, [variable])

    def any_turn(self, s):
        waits = not self.deferred
        return s.weighted({Stay.kernel: 2, Stay.host: 3, Stay.exchange: 3,
                           Stay.nested: 3 * (waits and s.budget > 1 and bool(s.having(Right.OWN))),
                           Stay.null_pointer: waits and bool(self.spare)})

    def kernel(self, s):
        brought = s.some(self.resident, 0.7) or self.resident[:1]
        others = s.having(Right.READ) if self.deferred else s.some(s.variables, 0.6)
        maps.target(s.seeing(others), self.head(s, "target", brought), brought,
                    s.shuffled(self.spare))

    def host(self, s):
        memory.sweep(s.also(self.bystanders))

    def exchange(self, s):
        """The host changes some elements of a variable whose others stay on the device."""
        variable = s.pick(*[each for each in self.resident if each.exclusive])
        divides = variable.divisible and s.chance(0.6)
        sections = views.some_sections(s, variable) if divides else [variable]
        self.copy(s, "from", variable, sections)
        with ExitStack() as regions:
            if self.deferred:
                regions.enter_context(s.out.region(self.head(s, "task", [variable])))
            memory.sweep(s.seeing(part for each in sections for part in each.contents(s)))
        self.copy(s, "to", variable, sections)

    def copy(self, s, direction, variable, sections):
        always = not self.deferred and s.chance(0.2)
        construct = self.head(s, "target_data" if always else "target_update", [variable])
        clause = items.MapClause(construct, s.shuffled(self.spare))
        for section in sections:
            clause.add(s, section, ["always"] * always + [direction])
        s.out.op(f"{construct}{' {}' * always}")
        clause.close(s)

    def nested(self, s):
        owned = s.having(Right.OWN)
        chosen = self.following[:1] or s.some(owned) or owned[-1:]
        Stay(s, chosen, self.bystanders, self, self.following[1:]).write(apart_from(s, chosen))

    def null_pointer(self, s):
        """A pointer that was attached is null on the device once it is on the host."""
        descriptor, seen = s.pick(*self.spare), s.out.define("ptr", "alloca i64")
        items.aim(s, descriptor, "null")
        section = items.Bounds(f"bounds({items.dimension(s, 0, s.pick(-1, 3))})", "i32")
        clause = items.MapClause(Construct("target"))
        arrived = clause.list(s, items.descriptor_info(s, descriptor, section, ["to", "from"], ""))
        result = clause.list(s, items.info(s, seen, "i64", ["from"]))
        with s.out.region(clause.construct):
            s.out.op(f"store {items.follow(s, arrived)}, {result}")
        statements.assign(s.also(self.bystanders), s.out.define("i64", f"load i64, {seen}", "0"))
