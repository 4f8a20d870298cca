"""Tasks with dependences and reductions, and taskloops. The twin runs each task as it is made."""

import events
import loops
import maps
import memory
import recipes
import sharing
import statements
from listing import Construct
from scope import Right
from statements import any_statement, block, statement


def weight(s):
    return 0 if "task" in s.forbidden or s.runs > 60 else 2 if s.calls and not s.outermost else 0.7


def task_head(s, kind):
    construct = Construct(kind)
    for clause in "if", "final":
        if s.chance(0.1) and not (clause == "if" and "wait" in s.forbidden):
            construct.add(f"{clause}({memory.condition(s)})")
    if s.chance(0.1):
        construct.add(s.pick("untied", "priority(2)"))
    return construct


def in_task(s, construct):
    """A final task must not make a detached one."""
    final = any(clause.startswith("final") for clause in construct.clauses)
    return s.without("detach") if final else s


def for_tasks(s):
    return s.seeing(each for each in s.variables if not each.of_thread)


def taskloop_head(s):
    construct = task_head(s, "taskloop")
    if s.chance(0.7):
        clause, strict = s.pick("grainsize", "num_tasks"), s.pick("", "strict: ")
        construct.add(f"{clause}({strict}{memory.size(s, 1, 2, 3, 7, 50)})")
    return construct


@statement(weight)
def taskloop(s):
    construct, grouped = taskloop_head(s), s.chance(0.85)
    if not grouped:
        construct.add("nogroup")
    wrappers = [construct, loops.simd(s)] if s.chance(0.25) else [construct]
    s, variables = loops.alone(for_tasks(in_task(s, construct)))
    loops.shared_loop(s, wrappers, variables, loops.nest_for(s, variables), reduces=grouped,
                      in_order=True)
    if not grouped:
        s.out.op("omp.taskwait")


@statement(weight)
def graph(s, wait=True):
    """Some variables stay with the creator, some are reduced, and the rest order the tasks."""
    common, variables = loops.alone(for_tasks(s))
    group = Construct("taskgroup")
    kept, reduced, ordering = [], [], []
    for variable in variables:
        way = s.weighted({"order": 5, "keep": 1.5, "reduce": 2 * (wait and variable.copyable)})
        if way == "reduce":
            variable = sharing.summed(s, variable)
            recipe = recipes.reduction_recipe(s, variable, variable.operator)
            reduced.append((recipe, sharing.bind(s, group, "task_reduction", recipe, variable)))
        elif way == "keep":
            kept.append(variable)
        else:
            ordering.append((variable, sharing.operator_for(s, variable)))

    def make_tasks(s):
        count = s.pick(1, 2, 2, 3, 4) if s.budget > 2 else 2
        may_wait = "wait" not in s.forbidden
        for _ in range(count):
            with s.out.optional():
                task(s.split(count), kept, reduced, ordering)
            if kept and s.chance(0.5):
                creator = s if may_wait else s.without("task")
                any_statement(creator.also(kept).split(count * 2))
            if ordering and may_wait and s.chance(0.1):
                variable = s.pick(*ordering)[0]
                s.out.op(f"omp.taskwait depend(inout: {variable.name})")
                statements.assign(s.also([variable]))

    def body(s):
        with events.perhaps_held_back(s, [variable for variable, _ in ordering]) as s:
            if s.runs < 30 and s.chance(0.3):
                statements.repeat(s, make_tasks)
            else:
                make_tasks(s)

    if reduced or (wait and s.chance(0.4)):
        with s.out.region(group):
            body(common.inside())
    else:
        body(common.inside())
        if wait:
            s.out.op("omp.taskwait")


def depend(s, construct, ordering):
    """Adds dependences, and gives the variables with the rights that they secure."""
    variables = []
    for variable, operator in ordering:
        owned = variable.right is Right.OWN
        kind = s.weighted({"": 2, "in": 3 * owned, "out": 1, "inout": 3, "mutexinoutset": 1,
                           "inoutset": construct.kind == "task"})
        if not kind:
            continue
        construct.list("depend", f"{kind}: {variable.name}")
        if kind == "in":
            variable = variable.read_only()
        elif kind.endswith("set"):
            guard = "atomic" if kind == "inoutset" else ""
            variable = variable.but(right=Right.SUM, operator=operator, guard=guard)
        variables.append(variable)
    return variables


def task(s, kept, reduced, ordering):
    if maps.may_launch(s) and s.chance(0.5):
        construct = Construct("target", "nowait")
        return maps.target(s, construct, depend(s, construct, ordering))
    construct = task_head(s, "task")
    secured = depend(s, construct, ordering)
    variables, detachment = list(secured), events.Detachment(s, construct)
    for recipe, variable in reduced:
        if s.chance(0.8):
            variables.append(sharing.bind(s, construct, "in_reduction", recipe, variable,
                                          of_thread=True))
    for variable in kept:
        if variable.right is Right.OWN and variable.copyable:
            variables.append(sharing.private(s, construct, variable, first=True))
    privates = sharing.Privates(s, s.having(Right.READ), construct)
    with s.out.region(construct), detachment.body(s.also(secured)):
        s = privates.enter(in_task(s, construct)).also(variables)
        for variable in memory.writable(s.seeing(variables)):
            with s.out.optional():
                memory.put(s, variable, memory.expression(s))
        block(s)
