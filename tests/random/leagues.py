"""`teams` and what stands in it, shaped so that kernels of all three modes are common.

A league is one phase of a team (see threads.py), since it has no barriers.
"""

import loops
import maps
import memory
import sharing
import threads
from listing import Construct
from nests import Nest
from scope import Right
from statements import block, in_place, statement, when

NOT_IN_TEAMS = {"task", "critical"}


@statement(lambda s: 2 * (s.outermost and not s.device))
def teams(s):
    construct = Construct("teams")
    sized = s.chance(0.75)
    if sized:
        construct.add(f"num_teams({memory.size(s, 1, 2, 2, 3, 5)})")
    if s.chance(0.5):
        construct.add(f"thread_limit({memory.size(s, 1, 2, 4, *[33, 40] * s.device)})")
    s, privates, league = threads.fork(s.but(heap=s.heap and sized), construct)
    with s.out.region(construct):
        s = privates.enter(s.inside(NOT_IN_TEAMS | {"target"}))
        if s.chance(0.3):
            s = s.also([memory.declare(s, s.pick(1, 1, 4))])
        s, league, hands = threads.deal(s, league, s.pick(1, 1, 1, 2) if s.budget > 3 else 1)
        for variables in hands:
            if s.chance(0.5):
                threads.on_every_worker(s)
            with s.out.optional():
                s.weighted(CONSTRUCTS)(s.also(league.sums), variables)


def distribute_head(s):
    chunk = f", {memory.size(s, 1, 2, 5, 40, 128)}" if s.chance(0.6) else ""
    return Construct("distribute", *[f"dist_schedule(static{chunk})"] * s.chance(0.35))


def distribute(s, variables):
    """Few iterations, so that there is time for parallel regions in them."""
    loops.shared_loop(s.inside(allow=NOT_IN_TEAMS), [distribute_head(s)], variables,
                      Nest(s, s.pick(3, 6, 12)), reduces=False)


def composite(s, variables):
    """`distribute` with `parallel do`, `simd` or both."""
    nest, wrappers, around = loops.nest_for(s, variables), [distribute_head(s)], []
    if wrappers[0].clauses:
        s.on_device("dist_schedule")
    if s.chance(0.8):
        around.append(threads.parallel_head(s))
        wrappers.append(Construct("wsloop"))
        if s.chance(0.7):
            loops.schedule(s, wrappers[-1])
        if wrappers[-1].clauses:
            s.on_device("schedule")
    else:
        s.on_device("distribute_simd")
    # A team's copies are reduced once more by its threads, and then by their lanes.
    reducers = [s.pick(*around, wrappers[-1])] if around else []
    if not around or s.chance(0.25):
        wrappers.append(loops.simd(s))
        reducers.append(wrappers[-1])
    sums = [sharing.reduction(s, reducers, each) for each in s.having(Right.SUM) if each.exclusive]
    s = s.seeing([*s.having(Right.OWN, Right.READ), *s.guarded(), *sums], at_team_level=False)
    loops.shared_loop(s.inside(allow=NOT_IN_TEAMS), wrappers, variables, nest, reduces=False,
                      around=around, lane_sums=sums)


def loop(s, variables):
    s.on_device("teams_loop")
    nest = Nest(s, s.pick(6, 24)) if s.chance(0.5) else loops.nest_for(s, variables)
    loops.shared_loop(s, [Construct("loop", "bind(teams)")], variables, nest)


def by_hand(s, variables):
    loops.loop_by_hand(s, variables, worker="team")


def first_team(s, variables):
    number = s.out.define("i32", "call @omp_get_team_num()", "0")
    when(loops.frozen(s).also(variables), s.out.compare("eq", number, 0), in_place)


CONSTRUCTS = {distribute: 9, composite: 8, loop: 2, by_hand: 0.7, first_team: 0.7}
maps.BODIES.update({teams: 12, threads.parallel: 3, threads.beside_parallel: 2, block: 3})
