"""Detached tasks. Work is done before the event is fulfilled, so a task that ends early shows.

An event is fulfilled by its own task, by a child of that task, or by the task's creator.
"""

from contextlib import contextmanager

import memory
import statements
from listing import Construct


def may_detach(s):
    return s.calls and not s.device and "detach" not in s.forbidden


def detach(s, construct):
    s.out.feature("detach")
    event = s.out.define("ptr", "alloca i64", stem="event")
    construct.add(f"detach({event})")
    return event


def handle_of(s, event):
    return s.out.define("i64", f"load i64, {event}")


def fulfill(s, handle):
    s.out.op(f"call @omp_fulfill_event({handle})")


class Detachment:
    """Perhaps detaches a task, whose body then sees to its event."""

    def __init__(self, s, construct):
        allowed = may_detach(s)
        self.way = s.weighted({"never": 10, "at once": allowed, "at the end": allowed,
                               "by a child": 2 * allowed})
        self.event = self.way != "never" and detach(s, construct)

    @contextmanager
    def body(self, s):
        """The scope holds the variables that outlive the body."""
        handle = self.event and handle_of(s, self.event)
        if self.way == "at once":
            fulfill(s, handle)
        yield
        if self.way == "at the end":
            fulfill(s, handle)
        elif self.way == "by a child":
            with s.out.region("omp.task"):
                statements.perhaps_stall(s)
                memory.sweep(s)
                fulfill(s, handle)


@contextmanager
def perhaps_held_back(s, variables):
    """The enclosed tasks that depend on the variables cannot start before the last is made.

    So their creator must not wait for any task in the scope that this yields. Just before it lets
    them go it changes the variables, which the twin does first.
    """
    if s.weighted({"free": 5, "held back": may_detach(s) and bool(variables)}) == "free":
        yield s
        return
    construct = Construct("task", *["if(false)"] * s.chance(0.2))
    event = detach(s, construct)
    for variable in variables:
        construct.list("depend", f"out: {variable.name}")
    s.out.op(f"{construct} {{}}")
    with s.out.set_aside() as postponed:
        memory.sweep(s.seeing(each for each in variables if each.exclusive and not each.resident))
    yield s.without("wait")
    s.out.lines += postponed
    fulfill(s, handle_of(s, event))


FAVOURITES = "at once", "at the end", "by a child", "held back"
