"""Loops whose iterations are shared among teams, threads, tasks or lanes.

Each function takes the scope of one worker, and the variables that the loop has to itself.
"""

from contextlib import ExitStack, contextmanager

import memory
import sharing
from listing import Construct
from nests import MOST_RUNS, Nest
from scope import Right
from statements import block, branch, in_place, perhaps_leave, statement, when

NOT_IN_ANY_ORDER = {"task", "critical", "target"}
NOT_IN_LANES = {*NOT_IN_ANY_ORDER, "parallel"}


def nest_for(s, variables):
    """A nest that often has no more iterations than one of the arrays has elements."""
    lengths = [each.rows for each in variables if each.rows > 1]
    if lengths and s.chance(0.85):
        return Nest(s, s.pick(*lengths) // s.pick(1, 1, 3))
    return Nest(s, s.pick(6, 6, 20, 60, MOST_RUNS))


def frozen(s):
    """A worker's own variables must end up the same, whichever iterations it gets."""
    return s.seeing(each.read_only() if each.right is Right.OWN else each for each in s.variables)


@contextmanager
def wrapped(s, wrappers, nest):
    with ExitStack() as regions:
        for wrapper in wrappers:
            regions.enter_context(s.out.region(wrapper))
        with nest.body(s):
            yield


def schedule(s, construct, ordered=False):
    """Returns whether a thread gets its chunks in order."""
    kind = s.weighted({"": 3, "static": 3, "dynamic": 4, "guided": 3, "auto": 0.5, "runtime": 1})
    if not kind:
        return True
    stealing = not ordered and kind in ("dynamic", "guided")
    modifier = s.weighted({"": 6, "monotonic: ": 1, "nonmonotonic: ": stealing})
    simd = "simd: " * s.chance(0.1)
    chunked = kind not in ("auto", "runtime") and s.chance(0.6)
    chunk = f", {memory.size(s, 1, 2, 3, 7, 50)}" if chunked else ""
    construct.add(f"schedule({modifier}{simd}{kind}{chunk})")
    return kind == "static" or modifier == "monotonic: "


def simd(s):
    construct = Construct("simd", *s.pick([], [], [], ["simdlen(4)"], ["safelen(8)"]))
    if s.chance(0.1):
        construct.add(f"if({memory.condition(s)})")
    return construct


def shared_loop(s, wrappers, variables, nest, reduces=True, in_order=False, around=(),
                lane_sums=()):
    """`around` hold nothing but the loop. `lane_sums` are those that the wrappers reduce."""
    kinds = {wrapper.kind for wrapper in wrappers}
    s = frozen(s)
    if "simd" in kinds or "loop" in kinds or "order(concurrent)" in wrappers[0].clauses:
        s = s.inside(NOT_IN_LANES if "simd" in kinds else NOT_IN_ANY_ORDER)
        s = s.seeing(each for each in s.variables if not each.exclusive or each in lane_sums)
    among_threads = kinds <= {"wsloop", "simd"}
    iterations = sharing.Iterations(
        s, wrappers, variables, nest.trips, reduce=5 * reduces, lastprivate=2 * nest.has_last,
        conditional=among_threads,
        linear=nest.flat and wrappers[-1].kind in ("wsloop", "simd") and "distribute" not in kinds,
        first_and_last=in_order and nest.exact and kinds in ({"wsloop"}, {"taskloop"}))
    privates = sharing.Privates(s, s.having(Right.READ), wrappers[0], wrappers[-1])
    with wrapped(s, [*around, *wrappers], nest):
        *values, number = nest.values(s)
        s = s.inside().but(may_share_work=kinds == {"distribute"})
        s = privates.enter(s.also(values=values).times(nest.trips), repeated=True)
        s = iterations.enter(s, number, nest.count)
        block(s, at_entry=bool(iterations.kept) or not perhaps_leave(s))
        if iterations.kept:
            when(s, s.out.compare("eq", number, max(nest.trips - 1, 0)), iterations.finish_last)


def alone(s):
    """Splits the scope of one thread into what a loop's iterations have in common, and the rest."""
    return s.seeing([*s.having(Right.READ), *s.guarded()]), s.exclusive()


@statement(lambda s: 2 * (s.runs < 100))
def lanes(s):
    construct = simd(s) if s.chance(0.75) else Construct("loop", "bind(thread)")
    s, variables = alone(s)
    shared_loop(s, [construct], variables, nest_for(s, variables))


def worksharing_loop(s, variables, clauses):
    construct, nest = Construct("wsloop", *clauses), nest_for(s, variables)
    owned = [each for each in variables if each.right is Right.OWN]
    scalars = [each for each in owned if each.length == 1]
    if nest.flat and owned and s.chance(0.15):
        return ordered_loop(s, construct, variables, s.pick(*owned), nest)
    if nest.flat and scalars and s.chance(0.15):
        return scan_loop(s, construct, variables, s.pick(*scalars), nest)
    in_order = schedule(s, construct)
    if s.chance(0.07):
        construct.add("order(concurrent)")
        in_order = False
    wrappers = [construct, simd(s)] if s.chance(0.25) else [construct]
    shared_loop(s, wrappers, variables, nest, in_order=in_order)


def ordered_loop(s, construct, variables, chained, nest):
    """`chained` passes from each iteration to the next, through `ordered` or doacross."""
    loop, s = nest.loops[0], frozen(s)
    doacross = (len(nest.loops) == 1 and (loop.trips + 1) * abs(loop.step) < 2**loop.bits
                and s.chance(0.5))
    construct.add("ordered(1)" if doacross else "ordered")
    schedule(s, construct, ordered=True)
    others = [each for each in variables if each != chained]
    iterations = sharing.Iterations(s, [construct], others, nest.trips, reduce=4, lastprivate=1)

    def in_turn(s):
        memory.put(s, chained, s.out.compute("add", memory.operand(s), number))
        in_place(s.inside({"task", "parallel", "target"}).also([chained]))

    def ordered(s):
        with s.out.region("omp.ordered"):
            in_turn(s)

    with wrapped(s, [construct], nest):
        *values, number = nest.values(s)
        s = iterations.enter(s.also(values=values).times(nest.trips).split(2), number)
        block(s)
        if doacross:
            before = s.out.define(loop.type, f"sub {nest.variables[0]}, {loop.step}")
            s.out.op(f"omp.doacross sink({before})")
            in_turn(s)
            s.out.op("omp.doacross source")
        elif s.chance(0.3):
            branch(s, ordered)
        else:
            ordered(s)


def scan_loop(s, construct, variables, scanned, nest):
    s = frozen(s)
    wrappers = [construct]
    if s.chance(0.25):
        wrappers.append(Construct("simd"))
        s = s.inside(NOT_IN_LANES).seeing(alone(s)[0].variables)
    others = [each for each in variables if each != scanned]
    iterations = sharing.Iterations(s, wrappers, others, nest.trips, lastprivate=1)
    own = sharing.reduction(s, wrappers, scanned, modifier="inscan: ")

    def feed():
        memory.put(s, own, memory.expression(s.also(values=values)))

    def use():
        inner = s.also([own.read_only()], values[:-1]).times(nest.trips)
        inner = iterations.enter(inner.also(values=[memory.load(s, own)]), values[-1])
        in_place(inner)

    kind, first, second = s.pick(("inclusive", feed, use), ("exclusive", use, feed))
    with wrapped(s, wrappers, nest):
        values = nest.values(s)
        first()
        s.out.op(f"omp.scan {kind}({own.name})")
        if s.chance(0.8):  # or else the second phase uses values of the first
            values = nest.values(s)
        second()


def loop_by_hand(s, variables, worker="thread", constructs=()):
    """Shares iterations by the numbers that the runtime gives its threads or teams."""
    s, trips = frozen(s), s.random.randint(1, max(min(40, MOST_RUNS // s.runs), 1))
    iterations = sharing.Iterations(s, constructs, variables, trips, reduce=6 * len(constructs))
    first, step = (s.out.define("i32", f"call @omp_get_{query}()")
                   for query in (f"{worker}_num", f"num_{worker}s"))
    index = s.out.name("i32", "i")
    with ExitStack() as regions:
        for construct in constructs:
            regions.enter_context(s.out.region(construct))
        with s.out.region(f"omp.loop_nest {index} : i32 = {first} to {trips} step {step}"), \
                s.out.suite(f"for {index} in range({trips})"):
            number = s.out.define("i64", f"zext {index} to i64", index)
            block(iterations.enter(s.also(values=[number]).times(trips), number))
