"""Parallel regions, and the constructs that a team meets together.

A region is a row of phases with barriers between them. In a phase, each shared variable is read by
all, updated under a guard by all, or given to one construct. Code that every thread runs changes
only the thread's own variables, and all threads change them alike.
"""

from dataclasses import dataclass, replace

import loops
import memory
import recipes
import sharing
import statements
import tasks
from listing import Construct
from scope import Right
from statements import any_statement, block, statement


@dataclass(frozen=True)
class Team:
    """The variables that are not in the scope of the code that every worker runs."""

    shared: tuple  # exclusive to the team as a whole
    sums: tuple  # for code that runs once, on any worker: the worker's own, or guarded


def fork(s, construct):
    """Adds data-sharing clauses. Gives the workers' scope, their copies and their Team."""
    readable, shared, sums = s.having(Right.READ), [], s.guarded()
    for place, variable in enumerate(s.shuffled(s.exclusive())):
        way = s.weighted({"share": 7, "read": 3 * (variable.right is Right.OWN and place > 0),
                          "reduce": 2 * s.may_reduce(variable)})
        if way == "share":
            shared.append(variable)
        elif way == "read":
            readable.append(variable.read_only())
        else:
            sums.append(sharing.reduction(s, [construct], variable))
    privates = sharing.Privates(s, readable, construct)
    return s.seeing(readable), privates, Team(tuple(shared), tuple(sums))


def parallel_head(s):
    construct = Construct("parallel")
    if s.thread_count and s.chance(0.8):
        s.out.feature("mapped_threads")
        construct.add(f"num_threads({s.out.define('i32', f'load i32, {s.thread_count}')})")
    elif s.chance(0.5):
        counts = (1, 2, 3, 5, 7, 32, 33, 45, 70) if s.device else (1, 2, 3, 4, 5)
        construct.add(f"num_threads({memory.size(s, *counts)})")
    if s.chance(0.1):
        construct.add(f"if({memory.condition(s)})")
    return construct


def of_this_thread(s, variable):
    return variable.renamed(s.out.define("ptr", f"omp.threadprivate {variable.name}",
                                         variable.name))


def threadprivate(s, construct):
    """Perhaps a global of which each thread gets a copy. The primary's outlives the region."""
    if not s.chance(0.15):
        return []
    variable = memory.declare(s, s.pick(1, 4), memory.as_global)
    memory.fill(s, of_this_thread(s, variable), memory.expression(s))
    recipe = recipes.private_recipe(s.but(heap=False), variable, first=False)
    construct.list("copyin", f"{recipe} {variable.name}")
    return [variable]


def parallel_weight(s):
    if "parallel" in s.forbidden or s.runs > 60:
        return 0
    return 14 if s.at_team_level else 2


def in_new_team(s):
    return s.inside(allow={"task", "critical"}).but(at_team_level=False)


@statement(parallel_weight)
def parallel(s):
    construct = parallel_head(s)
    persistent = threadprivate(s, construct) if s.outermost and not s.device else []
    inner, privates, team = fork(s, construct)
    mailbox = s.out.define("ptr", "alloca ptr") if s.device and s.chance(0.2) else ""
    with s.out.region(construct):
        inner = privates.enter(in_new_team(inner)).but(mailbox=mailbox)
        lengths = (1, 4, 24) if s.device else (1, 1, 4)
        count = 1 if mailbox else s.pick(0, 0, 1)
        own = [memory.declare(inner, s.pick(*lengths)) for _ in range(count)]
        phases(inner.also(own + [of_this_thread(s, each) for each in persistent]), team, False)
    for variable in persistent:
        statements.assign(s, memory.digest(s, of_this_thread(s, variable)))


def beside_parallel(s):
    """The body of a kernel that has a few stores before or after its one region."""
    s.out.feature("beside")
    before, after = s.pick((1, 0), (0, 1), (1, 1), (3, 2))
    for write in [statements.assign] * before + [parallel] + [statements.assign] * after:
        with s.out.optional():
            write(s)


@statement(lambda s: parallel_weight(s) / 10)
def on_one_thread(s):
    """The rest of the team is free to run tasks."""
    with s.out.region(parallel_head(s)), s.out.region(s.pick("omp.single", "omp.master")):
        block(in_new_team(s.seeing(s.having(Right.OWN, Right.READ, Right.SUM))))


@statement(lambda s: s.may_share_work)
def team_of_one(s):
    """Constructs that bind to no parallel region."""
    phases(s.seeing(s.having(Right.READ)).inside(), Team(tuple(s.exclusive()), tuple(s.guarded())))


def phases(s, team, closed=True):
    """Unless they are `closed`, the last one may lack its barrier."""
    count = s.random.randint(1, min(max(s.budget // 2, 1), 3))
    s = s.split(count)
    for left in reversed(range(count)):
        if s.budget > 1 and s.runs < 30 and s.chance(0.3):
            round_it = s.pick(statements.branch, statements.repeat, *[statements.call] * s.calls)
            with s.out.optional():
                round_it(s.but(budget=s.budget - 1), lambda inner: phases(inner, team))
        else:
            phase(s, team, closed or left > 0)


def deal(s, team, count):
    """Gives the scope and sums of a phase, and the variables of each of its constructs."""
    pool, sums = s.shuffled(team.shared), list(team.sums)
    while len(pool) > count and s.chance(0.4):
        variable = pool.pop()
        if variable.right is Right.OWN and s.chance(0.7):
            s = s.also([variable.read_only()])
        else:
            sums.append(sharing.guarded(s, variable))
    return s.split(count), replace(team, sums=tuple(sums)), [pool[i::count] for i in range(count)]


def on_every_worker(s):
    if s.having(Right.OWN) and s.chance(0.5):
        any_statement(s.split(2).times(8))


def phase(s, team, closed):
    s, team, hands = deal(s, team, s.pick(1, 1, 2, 3) if s.budget > 3 else 1)
    for place, variables in enumerate(hands, 1):
        on_every_worker(s)
        statements.perhaps_stall(s)
        construct = s.weighted(constructs_for(s))
        wait = s.chance(0.7 if place == len(hands) else 0.2)
        with s.out.optional() as kept:
            if not variables and team.sums and s.runs < 30 and s.chance(0.5):
                # With nothing of its own, a construct may overlap its own earlier runs.
                statements.repeat(s, lambda again: construct(
                    again.also(team.sums), [], wait=False))
                waited = False
            else:
                waited = construct(s.also(team.sums), variables, wait) and kept
    if closed and not waited:
        s.out.op("omp.barrier")


# Each construct returns whether it ends with a barrier.

def nowait(wait):
    return [] if wait else ["nowait"]


def wsloop(s, variables, wait):
    loops.worksharing_loop(s, variables, nowait(wait))
    return wait


def loop(s, variables, wait):
    loops.shared_loop(s, [Construct("loop", "bind(parallel)")], variables,
                      loops.nest_for(s, variables))
    return True


def by_hand(s, variables, wait):
    loops.loop_by_hand(s, variables)
    return False


def scope(s, variables, wait):
    loops.loop_by_hand(s, variables, constructs=[Construct("scope", *nowait(wait))])
    return wait


def sections(s, variables, wait):
    construct, count, s = Construct("sections", *nowait(wait)), s.pick(1, 2, 2, 3), loops.frozen(s)
    hands = [[] for _ in range(count + 1)]
    for variable in variables:
        s.pick(*hands, hands[-1]).append(variable)
    iterations = sharing.Iterations(s, [construct], hands.pop(), count, reduce=4, lastprivate=2,
                                    conditional=1, first_and_last=1)
    privates = sharing.Privates(s, s.having(Right.READ), construct)
    with s.out.region(construct):
        for number, hand in enumerate(hands):
            with s.out.region("omp.section"):
                inner = privates.enter(s.split(count), repeated=True)
                inner = iterations.enter(inner, memory.hidden(s, number)).also(hand)
                block(inner)
                if hand is hands[-1]:
                    iterations.finish_last(inner)
    return wait


def single(s, variables, wait):
    construct = Construct("single", *nowait(wait))
    copied = [each for each in s.having(Right.OWN) if wait and s.chance(0.7 if s.device else 0.4)]
    for variable in copied:
        if variable.length > 1:
            s.on_device("copyprivate")
        recipe = recipes.private_recipe(s.but(heap=False), variable, first=False)
        construct.list("copyprivate", f"{recipe} {variable.name}")
    s = loops.frozen(s.seeing(each for each in s.variables if each not in copied))
    if wait and not copied and s.chance(0.3):
        with s.out.region(construct):  # its barrier waits for the tasks
            tasks.graph(s.seeing(each for each in s.variables if not each.exclusive)
                        .also(variables), wait=False)
        return True
    privates = sharing.Privates(s, s.having(Right.READ), construct)
    with s.out.region(construct):
        block(privates.enter(s).also([*variables, *copied]))
    return wait


def on_last_thread(s):
    count = s.out.define("i32", "call @omp_get_num_threads()")
    return f"omp.masked filter({s.out.define('i32', f'sub {count}, 1')})"


def masked(s, variables, wait):
    head = s.pick("omp.master", "omp.masked", None) or on_last_thread(s)
    with s.out.region(head):
        block(loops.frozen(s).also(variables))
    return False


def lend(s, variables, wait):
    """The last thread changes a variable of its own, and the first reads it through a pointer."""
    s.out.feature("lent_address")
    lent = s.pick(*s.having(Right.OWN))
    s = loops.frozen(s.seeing(each for each in s.variables if each != lent))
    with s.out.region(on_last_thread(s)):
        memory.fill(s, lent, memory.expression(s), "stir")
        s.out.op(f"store {lent.name}, {s.mailbox}")
    s.out.op("omp.barrier")
    with s.out.region("omp.master"):
        borrowed = lent.renamed(s.out.define("ptr", f"load ptr, {s.mailbox}", lent.name))
        statements.assign(s.also(variables), memory.digest(s, borrowed))
        block(s.also([*variables, borrowed.read_only()]))
    s.out.op("omp.barrier")
    memory.fill(s, lent, memory.expression(s))  # so that all threads have the same again
    return True


CONSTRUCTS = {wsloop: 14, loop: 1, by_hand: 1, scope: 1, sections: 2, single: 4, masked: 1.5}


def constructs_for(s):
    """On a GPU it takes an effort to let other threads see a thread's own variables."""
    if s.device and s.having(Right.OWN):
        return CONSTRUCTS | {single: 14, lend: 20 * bool(s.mailbox)}
    return CONSTRUCTS
