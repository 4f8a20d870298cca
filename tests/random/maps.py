"""Target regions and data regions, whose result is the same in shared and in separate memory."""

import memory
import sharing
from listing import Construct
from scope import Right
from statements import block, in_place, repeat, statement

# The bodies of kernels and their weights. They register here, since they may hold any statement.
BODIES = {block: 2}


def may_launch(s):
    return "target" not in s.forbidden and s.runs <= 8


def describe(s, variable, map_type, section=None):
    bounds = ""
    if section:
        first, last = memory.size(s, section[0]), memory.size(s, sum(section) - 1)
        bounds = s.out.define(None, f"omp.map.bounds {first} to {last} extent({variable.length})")
        bounds = f" bounds({bounds})"
    return s.out.define(None, f"omp.map.info {variable.name} : {variable.type} {map_type}{bounds}",
                        stem="map")


class Mapping:
    """Brings variables into a kernel."""

    def __init__(self, s, construct, has_teams):
        self.construct, self.has_teams = construct, has_teams
        self.whole, self.sections, self.blank, self.spoiled = [], [], [], []
        for place, variable in enumerate(s.shuffled(s.exclusive())):
            self.add_exclusive(s, variable, may_only_read=place > 1)
        for variable in s.having(Right.READ):
            self.add_readable(s, variable)

    def map(self, s, variable, map_type, section=None, twin="{}"):
        name = s.out.name("ptr", "on_device")
        self.construct.list("map", f"{describe(s, variable, map_type, section)} -> {name}")
        s.out.twin(f"{name} = {twin.format(variable.name)}")
        return variable.renamed(name)

    def add_exclusive(self, s, variable, may_only_read):
        if variable.resident:  # whatever the type, nothing may be copied
            map_type = s.pick("", "type(to)", "type(from)", "type(to, from)", "type(present, to)")
            return self.whole.append(self.map(s, variable, map_type))
        owned = variable.right is Right.OWN
        way = s.weighted({"both": 6, "section": 3 * (variable.length > 3),
                          "read": 3 * (owned and may_only_read),
                          "from": owned and not self.has_teams,
                          "alloc": 0.5 * (owned and not self.has_teams
                                          and "nowait" not in self.construct.clauses)})
        if way == "both":
            self.whole.append(self.map(s, variable, s.pick("type(to, from)",
                                                           "type(always, to, from)")))
        elif way == "section":
            length = s.random.randint(variable.length // 2, variable.length - 1)
            section = s.random.randint(0, variable.length - length), length
            self.sections.append((self.map(s, variable, "type(to, from)", section), section))
        elif way == "read":
            self.add_readable(s, variable.read_only())
        else:
            self.blank.append(self.map(s, variable, "type(from)" if way == "from" else ""))
            self.spoiled += [variable] * (way == "alloc")

    def add_readable(self, s, variable):
        # A copy is made with the task, perhaps before the tasks that it depends on have run.
        may_copy = not any(each.endswith(f" {variable.name}")
                           for each in self.construct.lists.get("depend", []))
        way = s.weighted({"to": 3, "copy": 4 * (may_copy and variable.length == 1),
                          "private": may_copy and variable.length <= sharing.LONGEST_COPY})
        if way == "to":
            return self.whole.append(self.map(s, variable, "type(to)"))
        if way == "copy":
            copy = self.map(s, variable, "by_copy", twin="{}.copy()")
        else:
            copy = sharing.private(s.but(heap=False), self.construct, variable, first=True)
        self.whole.append(copy.but(right=Right.READ if self.has_teams else Right.OWN))

    def enter(self, s):
        parts = [memory.part(s, variable, *section) for variable, section in self.sections]
        s = s.seeing([*self.whole, *parts])
        for variable in self.blank:
            memory.fill(s, variable, memory.expression(s))
        return s.also(self.blank)


@statement(lambda s: may_launch(s) * (60 if s.outermost else 30))
def target(s, construct=None):
    construct, body = construct or Construct("target"), s.weighted(BODIES)
    on_device = any(each.resident for each in s.variables)
    may_stay = not on_device and s.chance(0.05)
    if may_stay:
        construct.add(f"if({memory.condition(s)})")
    if s.chance(0.6):
        construct.add(f"thread_limit({memory.size(s, 1, 3, 8, 8, 33, 40, 64)})")
    s = s.seeing(each for each in s.variables if not each.of_thread)
    mapping = Mapping(s, construct, has_teams=body.__name__ == "teams")

    out, head = s.out, len(s.out.lines)
    with out.region(construct), out.isolated() as used:
        inner = s.inside(forbid={"target"}, allow={"task", "critical"})
        inner = inner.but(device=True, outermost=True, may_share_work=not may_stay,
                          at_team_level=True)
        body(mapping.enter(inner))
    for name in used:
        if name in s.values:
            construct.list("values", f"{name} -> {name}")
    out.lines[head] = "  " * out.depth + f"{construct} {{"
    for variable in mapping.spoiled:
        memory.fill(s, variable, memory.hidden(s, 5))


@statement(lambda s: may_launch(s) * 10 * (s.budget > 3 and not any(
    each.resident for each in s.variables)))
def data_region(s):
    """Kernels on data that stays on the device, but for updates round the host's own turns."""
    chosen = [each for each in s.having(Right.OWN) if s.chance(0.6)]
    if not chosen:
        return target(s)
    rest = s.seeing(each for each in s.variables if each not in chosen)

    def maps(map_type):
        return f"map({', '.join(describe(s, each, f'type({map_type})') for each in chosen)})"

    def turns(s):
        s = s.split(2)
        for turn in "first", "second":
            with s.out.optional():
                target(s.also(each.but(resident=True) for each in chosen))
            if turn == "first" and s.chance(0.6):
                s.out.op(f"omp.target_update {maps('from')}")
                in_place(s.inside({"target"}).also(chosen).split(3))
                s.out.op(f"omp.target_update {maps('to')}")

    def body():
        return repeat(rest, turns) if s.runs == 1 and s.chance(0.2) else turns(rest)

    if s.chance(0.5):
        with s.out.region(f"omp.target_data {maps('to, from')}"):
            body()
    else:
        s.out.op(f"omp.target_enter_data {maps('to')}")
        body()
        s.out.op(f"omp.target_exit_data {maps('from')}")
