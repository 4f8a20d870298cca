"""Blocks of statements, and the statements that are not constructs: control flow and calls."""

import memory
import recipes
from nests import Nest
from scope import Right

KINDS = {}


def statement(weight):
    """Registers a kind of statement. `weight` says how likely it is in a scope."""
    def register(function):
        KINDS[function] = weight
        return function
    return register


def block(s, at_entry=True):
    """Statements with variables of their own, whose last values count in an outer variable."""
    count = s.pick(0, 1, 1, 2) if s.budget > 1 and (at_entry or s.chance(0.1)) else 0
    own = [memory.declare(s, s.pick(1, 1, 1, 4, 24) if at_entry else 1) for _ in range(count)]
    count = s.random.randint(1, min(max(s.budget // 2, 1), 3))
    inner = s.also(own).split(count)
    for _ in range(count):
        any_statement(inner)
    for variable in own:
        with s.out.optional():
            assign(s, memory.digest(s, variable))


def any_statement(s):
    with s.out.optional():
        if s.budget < 2:
            return assign(s) if s.chance(0.85) else capture(s)
        s.weighted({kind: weight(s) for kind, weight in KINDS.items()})(s.but(budget=s.budget - 1))


@statement(lambda s: 8 / s.budget)
def assign(s, value=None):
    if targets := memory.writable(s):
        memory.put(s, s.pick(*targets), value or memory.expression(s))


@statement(lambda s: 2 / s.budget)
def capture(s):
    """A side effect with a result, which team-level code on a GPU must pass to all threads."""
    owned = s.having(Right.OWN)
    assign(s, memory.exchange(s, s.pick(*owned), memory.expression(s)) if owned else None)


def when(s, condition, then, otherwise=None):
    yes, no, end = s.out.label(), s.out.label(), s.out.label()
    s.out.op(f"cond_br {condition}, {yes}, {no if otherwise else end}")
    for label, head, body in (yes, f"if {condition}", then), (no, "else", otherwise):
        if body:
            s.out.op(f"{label}:")
            with s.out.suite(head):
                body(s)
            s.out.op(f"br {end}")
    s.out.op(f"{end}:")


def perhaps_leave(s):
    """Ends a loop's iteration early."""
    if s.chance(0.15):
        with s.out.optional():
            condition = s.out.compare("eq", memory.below(s, 4), 1)
            leave, stay = s.out.label(), s.out.label()
            for op in f"cond_br {condition}, {leave}, {stay}", f"{leave}:", "yield", f"{stay}:":
                s.out.op(op)
            s.out.twin(f"if {condition}: continue")
        return True
    return False


def perhaps_stall(s):
    if s.calls and not s.device and s.runs < 10 and s.chance(0.3):
        s.out.op(f"call @stall({s.pick(0, 0, 1)})")


def in_place(s):
    block(s, at_entry=False)


@statement(lambda s: 1.5)
def branch(s, body=in_place):
    if s.chance(0.5):
        when(s, memory.condition(s), body)
    else:
        when(s.split(2), memory.condition(s), body, body)


@statement(lambda s: s.runs < 100)
def repeat(s, body=in_place):
    """A loop of branches, which runs at least once."""
    most = s.pick(2, 3, 3, 9 if s.runs == 1 else 2)
    count = s.out.compute("add", memory.below(s, most), 1) if s.chance(0.3) else most
    head, end, round_ = s.out.label(), s.out.label(), s.out.name("i64", "round")
    s.out.op(f"br {head}(0)")
    s.out.op(f"{head}({round_}: i64):")
    with s.out.suite(f"for {round_} in range({count})"):
        body(s.also(values=[round_]).times(most))
        following = s.out.compute("add", round_, 1)
        s.out.op(f"cond_br {s.out.compare('ult', following, count)}, {head}({following}), {end}")
    s.out.op(f"{end}:")


@statement(lambda s: s.runs < 100)
def sequential_nest(s):
    nest = Nest(s, most=s.pick(4, 12), wrapped=False)
    with nest.body(s):
        block(s.also(values=nest.values(s)).times(nest.trips))


def in_callee(s):
    return s.seeing(s.having(Right.OWN, Right.READ, Right.SUM), called=s.device)


@statement(lambda s: 1.5 * s.calls)
def call(s, body=block):
    """Moves the body into a function, which orphans its constructs."""
    def function():
        inner = in_callee(s)
        body(inner)
        return memory.expression(inner)

    assign(s, outline(s, function))


def define_function(s, name, parameters, lines):
    parameters = ", ".join(f"{each}: {s.out.types[each]}" for each in parameters)
    head = f"func {name}({parameters}) -> i64 linkage(internal)"
    head += s.pick("", " attributes [noinline]")
    recipes.publish(s, name, "\n".join([head + " {", *lines, "}"]))


def outline(s, write):
    """Calls a function whose body is what `write` writes, and which returns what that gives."""
    out, name = s.out, s.out.symbol("f")
    with out.top_level() as lines, out.isolated() as used:
        returned = write()
        out.op(f"return {returned}")
    define_function(s, name, used, lines)
    if s.chance(0.1):
        slot = out.define("ptr", f"select {out.compare('eq', '%zero', 0)}, {name}, null")
        types = ", ".join(out.types[each] for each in used)
        text = f"call {slot}({', '.join(used)}) signature(({types}) -> i64)"
    else:
        text = f"call {name}({', '.join(used)})"
    return out.define("i64", text, returned)
