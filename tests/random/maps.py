"""Target regions, whose result is the same in shared and in separate memory."""

import items
import memory
import sharing
import statements
import views
from listing import Construct
from scope import Right
from statements import block, statement

# The bodies of kernels and their weights. They register here, since they may hold any statement.
BODIES = {block: 2, memory.sweep: 3}


def may_launch(s):
    return "target" not in s.forbidden and s.runs <= 8


class Mapping:
    """Brings variables into a kernel."""

    def __init__(self, s, clause, brought, has_teams):
        self.clause, self.construct, self.has_teams = clause, clause.construct, has_teams
        self.mapped, self.copies, self.blank, self.spoiled = [], [], [], []
        # A copy is made with the task, perhaps before the tasks that it depends on have run.
        self.settled = {each.name for each in s.variables}
        for variable in brought:
            self.add(s, variable, may_only_read=False)
        for place, variable in enumerate(s.shuffled(s.exclusive())):
            self.add(s, variable, may_only_read=place + len(brought) > 1)
        for variable in s.having(Right.READ):
            self.add(s, variable)

    def map(self, s, variable, *map_type):
        implicit = ["implicit"] * (map_type in (("to",), ("to", "from")) and s.chance(0.25))
        return self.clause.add(s, variable, [*implicit, *map_type])

    def add(self, s, variable, may_only_read=True, may_divide=True):
        # Others may map what is only read at the same time, and maps must not overlap in part.
        if may_divide and variable.exclusive and variable.divisible and s.chance(0.3):
            for place, section in enumerate(views.some_sections(s, variable)):
                self.add(s, section, may_only_read or place > 0, may_divide=False)
        elif variable.resident:  # whatever the type, nothing may be copied
            map_type = s.pick([], ["to"], ["from"], ["to", "from"], ["present", "to"])
            self.mapped.append(self.map(s, variable, *map_type))
        elif variable.exclusive:
            self.add_exclusive(s, variable, may_only_read)
        else:
            self.add_readable(s, variable)

    def add_exclusive(self, s, variable, may_only_read):
        owned = variable.right is Right.OWN
        may_fill = owned and not self.has_teams and variable.element in memory.ELEMENTS
        way = s.weighted({"both": 7, "read": 3 * (owned and may_only_read), "from": may_fill,
                          "alloc": 0.5 * (may_fill and "nowait" not in self.construct.clauses)})
        if way == "both":
            self.mapped.append(self.map(s, variable, *s.pick([], ["always"]), "to", "from"))
        elif way == "read":
            self.add_readable(s, variable.read_only())
        else:
            self.blank.append(self.map(s, variable, *["from"] * (way == "from")))
            self.spoiled += [variable] * (way == "alloc")

    def add_readable(self, s, variable):
        may_copy = variable.name in self.settled
        way = s.weighted({"to": 3, "copy": 4 * (may_copy and variable.length == 1),
                          "private": may_copy and (variable.copyable or variable.room > 0)})
        if way == "to":
            return self.mapped.append(self.map(s, variable, "to"))
        if way == "copy":
            handle = s.out.define(None, f"omp.map.info {variable.name} : {variable.type} by_copy")
            copy = variable.renamed(self.clause.list(s, handle))
            s.out.twin(f"{copy.name} = {variable.name}.copy()")
        else:
            copy = sharing.private(s.but(heap=False), self.construct, variable, first=True)
        self.copies.append(copy.but(right=Right.READ if self.has_teams else Right.OWN))

    def enter(self, s):
        s = s.seeing(self.copies)
        for arrival in self.mapped:
            s = s.also(arrival.variable(s).contents(s))
        blank = [arrival.variable(s) for arrival in self.blank]
        for variable in blank:
            memory.fill(s, variable, memory.expression(s))
        return s.also(blank)


@statement(lambda s: may_launch(s) * (60 if s.outermost else 30))
def target(s, construct=None, brought=(), descriptors=()):
    """Maps the scope's variables and those `brought`, which the host may not be free to read."""
    construct = construct or Construct("target")

    def write():
        launch(s, items.MapClause(construct, descriptors), brought)
        return "%zero"

    if "nowait" in construct.clauses and s.calls and s.chance(0.3):
        statements.outline(s, write)  # its descriptors die with the function
    else:
        write()


def map_thread_count(s, clause):
    """Returns its address on the device. The slot may be gone when a deferred region runs."""
    slot = s.out.define("ptr", "alloca i32")
    count = memory.hidden(s, s.pick(1, 7, 33, 64, 160))
    s.out.op(f"store {memory.narrow(s, 'i32', count)}, {slot}")
    is_copied = "nowait" in clause.construct.clauses or s.chance(0.3)
    way = "by_copy" if is_copied else s.pick("type(to)", "type(to, from)")
    return clause.list(s, s.out.define(None, f"omp.map.info {slot} : i32 {way}"))


def launch(s, clause, brought):
    construct, body = clause.construct, s.weighted(BODIES)
    may_stay = not any(each.resident for each in brought) and s.chance(0.05)
    if may_stay:
        construct.add(f"if({memory.condition(s)})")
    if s.chance(0.6):
        construct.add(f"thread_limit({memory.size(s, 1, 3, 8, 8, 33, 40, 64)})")
    s = s.seeing(each for each in s.variables if not each.of_thread)
    mapping = Mapping(s, clause, brought, has_teams=body.__name__ == "teams")
    thread_count = map_thread_count(s, clause) if s.chance(0.2) else ""

    out, head = s.out, len(s.out.lines)
    with out.region(construct), out.isolated() as used:
        inner = s.inside(forbid={"target"}, allow={"task", "critical"})
        inner = inner.but(device=True, outermost=True, may_share_work=not may_stay,
                          at_team_level=True, thread_count=thread_count)
        body(mapping.enter(inner))
    for name in used:
        if out.types[name] == "i64":
            construct.list("values", f"{name} -> {name}")
    out.lines[head] = "  " * out.depth + f"{construct} {{"
    clause.close(s)
    for variable in mapping.spoiled:
        memory.fill(s, variable, memory.hidden(s, 5))
