"""Cancelled constructs, whose results do not depend on when the others notice.

One thread, iteration, section or task cancels. What is ordered before the request has happened,
and what is ordered after it has not. All other work is *doomed*: it may stop anywhere. Doomed code
changes only variables that get new values after the construct, if that was cancelled.
"""

from contextlib import contextmanager

import loops
import memory
import sharing
import statements
import tasks
import threads
from listing import Construct
from scope import Right
from statements import block, in_place, statement, when


class Request:
    """Whether a construct is cancelled. That is settled before it starts."""

    def __init__(self, s, kind):
        self.kind = kind
        if s.device:  # the twin does not know whether a device can cancel
            self.asked = self.granted = s.out.compare("ne", "%zero", 0)
            return
        s.out.feature("cancel")
        self.asked = memory.condition(s)
        setting = s.out.define("i32", "call @omp_get_cancellation()", "cancellation")
        self.granted = both(s, self.asked, s.out.compare("ne", setting, 0))

    @contextmanager
    def construct(self, s):
        """Encloses the construct, which the twin leaves at the request."""
        with s.out.suite("try"):
            yield
        s.out.twin("except Cancelled: pass")

    def make(self, s, asked=None):
        statements.perhaps_stall(s)
        if s.chance(0.5):
            s.out.op(f"omp.cancel {self.kind} if({asked or self.asked})")
        else:
            when(s, asked or self.asked, lambda s: s.out.op(f"omp.cancel {self.kind}"))
        s.out.twin(f"if {self.granted}: raise Cancelled")

    def amid_work(self, s):
        in_place(s.split(2))
        self.make(s)
        in_place(s.split(2))

    def point(self, s):
        s.out.op(f"omp.cancellation_point {self.kind}")

    def perhaps_point(self, s):
        if s.chance(0.5):
            self.point(s)

    def notice(self, s):
        """Waits at a cancellation point for a request that is sure to come."""
        again, end = s.out.label(), s.out.label()
        s.out.op(f"cond_br {self.granted}, {again}, {end}")
        s.out.op(f"{again}:")
        self.point(s)
        for op in "call @usleep(50)", f"br {again}", f"{end}:":
            s.out.op(op)

    def restore(self, s, variables):
        def fill(s):
            for variable in variables:
                memory.fill(s, variable, memory.hidden(s, s.random.randrange(1000)))

        when(s, self.granted, fill)


def both(s, a, b):
    return s.out.define("i1", f"and {a}, {b}", f"{a} and {b}")


def doomed(s):
    """A task that is discarded would neither fulfill an event nor unmap its data."""
    return s.without("detach", "target", "notice")


def may_notice(s):
    return s.calls and not s.device and "notice" not in s.forbidden and s.chance(0.4)


def divide(s, variables):
    """Gives a scope that only reads, the variables of the one who cancels, and the doomed ones."""
    owned = s.shuffled(s.seeing(variables).having(Right.OWN))
    cut = s.random.randint(1, max(len(owned) - 1, 1))
    return s.seeing(loops.frozen(s).having(Right.READ)), owned[:cut], owned[cut:]


@statement(lambda s: threads.parallel_weight(s) / 10)
def parallel(s):
    s = s.seeing(s.having(Right.OWN, Right.READ))
    construct, request = threads.parallel_head(s), Request(s, "parallel")
    inner, privates, team = threads.fork(s, construct)
    at_risk = s.some(team.shared, 0.4)
    reduced = [each for each in s.having(Right.OWN)
               if each not in team.shared and each.read_only() not in inner.variables]
    with request.construct(s), s.out.region(construct):
        inner = privates.enter(threads.in_new_team(inner)).split(2)
        with s.out.optional():
            threads.phases(inner, team)
        request.make(inner, both(s, request.asked, is_chosen(s)))
        if may_notice(s):
            request.notice(inner)
        request.perhaps_point(inner)
        with s.out.optional():
            threads.phases(doomed(inner), threads.Team(tuple(at_risk), team.sums), closed=False)
        if s.chance(0.8):
            s.out.op("omp.barrier")
            with s.out.optional():
                threads.phases(inner, team, closed=False)
    request.restore(s, at_risk + reduced)


def is_chosen(s):
    """Holds for the first thread, the last, or all."""
    me = s.out.define("i32", "call @omp_get_thread_num()", "0")
    count = s.out.define("i32", "call @omp_get_num_threads()", "1")
    return s.out.compare("eq", me, s.pick(0, me, s.out.define("i32", f"sub {count}, 1", "0")))


def any_loop(s, construct, kind, variables, in_order=False):
    """Returns what restores the doomed variables. If `in_order`, iteration 0 waits for no other."""
    request = Request(s, kind)
    s, witnesses, at_risk = divide(s, variables)
    nest = loops.nest_for(s, at_risk)
    notices = in_order and may_notice(s)
    chosen = 0 if notices else s.random.randrange(max(nest.trips, 1))
    iterations = sharing.Iterations(s, [construct], at_risk, nest.trips, reduce=5,
                                    lastprivate=2 * nest.has_last)
    privates = sharing.Privates(s, s.having(Right.READ), construct)
    with request.construct(s), loops.wrapped(s, [construct], nest):
        *values, number = nest.values(s)
        inner = privates.enter(s.inside().also(values=values).split(2), repeated=True)
        request.perhaps_point(inner)
        when(inner.also(witnesses), s.out.compare("eq", number, chosen), request.amid_work,
             request.notice if notices else None)
        in_place(iterations.enter(doomed(inner).times(nest.trips), number))
        request.perhaps_point(inner)
    return lambda: request.restore(s, at_risk)


def wsloop(s, variables, wait):
    construct = Construct("wsloop")
    restore = any_loop(s, construct, "loop", variables, in_order=loops.schedule(s, construct))
    with s.out.region("omp.single"):
        restore()
    return True


@statement(lambda s: tasks.weight(s) / 4)
def taskloop(s):
    construct = tasks.taskloop_head(s)
    common, variables = loops.alone(tasks.for_tasks(tasks.in_task(s, construct)))
    any_loop(common, construct, "taskgroup", variables)()


def sections(s, variables, wait):
    construct, request = Construct("sections"), Request(s, "sections")
    s, witnesses, at_risk = divide(s, variables)
    count, notices = s.pick(1, 2, 3), may_notice(s)
    chosen = 0 if notices else s.random.randrange(count)
    iterations = sharing.Iterations(s, [construct], at_risk, count, reduce=4, lastprivate=2)
    privates = sharing.Privates(s, s.having(Right.READ), construct)
    with request.construct(s), s.out.region(construct):
        for number in range(count):
            with s.out.region("omp.section"):
                inner = privates.enter(s.split(count), repeated=True)
                request.perhaps_point(inner)
                if number == chosen:
                    request.amid_work(inner.also(witnesses))
                elif notices:
                    request.notice(inner)
                in_place(iterations.enter(doomed(inner), memory.hidden(s, number)))
    with s.out.region("omp.single"):
        request.restore(s, at_risk)
    return True


@statement(lambda s: tasks.weight(s) / 2)
def taskgroup(s):
    """A chain of tasks, one of which cancels, with doomed tasks beside it."""
    request = Request(s, "taskgroup")
    common, variables = loops.alone(tasks.for_tasks(s))
    common, witnesses, at_risk = divide(common, variables)
    before, after = s.pick(0, 0, 1), s.pick(0, 1, 1)
    inner = common.inside().split(2)

    def follower(s):
        request.point(s)
        block(s)

    def bystander(s):
        request.perhaps_point(s)
        block(s)
        request.perhaps_point(s)

    def task(s, variables, body):
        construct = tasks.task_head(s, "task")
        for variable in variables:
            construct.list("depend", f"inout: {variable.name}")
        privates = sharing.Privates(s, s.having(Right.READ), construct)
        with s.out.region(construct):
            body(privates.enter(tasks.in_task(s, construct)).also(variables))

    with request.construct(s), s.out.region("omp.taskgroup"):
        for body in [block] * before + [request.amid_work] + [follower] * after:
            if s.chance(0.6):
                with s.out.optional():
                    task(doomed(inner), s.some(at_risk, 0.7), bystander)
            # Without a variable nothing would order the chain.
            task(inner if witnesses else doomed(inner), witnesses, body)
    request.restore(s, at_risk)


threads.CONSTRUCTS.update({wsloop: 1, sections: 0.5})
FAVOURITES = parallel, wsloop, sections, taskloop, taskgroup
