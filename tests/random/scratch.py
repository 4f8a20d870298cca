"""Statements of kernels that take memory for a while: automatic arrays, temporaries, recursion."""

import memory
import statements
from statements import assign, in_place, statement, when


def use(s, allocate):
    """Declares an array for some statements. Its last values count in an outer variable."""
    if s.affords_large and s.chance(0.2):
        variable = memory.declare_large(s, allocate)
    else:
        variable = memory.declare(s, s.pick(2, 4, 24, *[150] * (s.runs <= 8)), allocate)
    in_place(s.also([variable]))
    assign(s, memory.digest(s, variable))
    return variable


@statement(lambda s: 2 * s.device)
def automatic_array(s):
    """As a Fortran `block` has it. Its memory is given back, so it may stand in any loop."""
    if s.calls and s.chance(0.4):
        return statements.call(s, lambda callee: use(callee, memory.automatic))
    if s.runs > 1:
        s.out.feature("stackrestore")
    stack = s.out.define("ptr", 'intrinsic "llvm.stacksave"() : ptr')
    use(s, memory.automatic)
    s.out.op(f'intrinsic "llvm.stackrestore"({stack})')


@statement(lambda s: 1.5 * (s.device and s.calls))
def temporary(s):
    s.out.feature("malloc")
    s.out.op(f"call @free({use(s, memory.on_heap).name})")


@statement(lambda s: s.device and s.calls and s.runs < 100 and "recursion" not in s.forbidden)
def recursion(s):
    """A function that calls itself a few times, with a variable that lives across the call."""
    out, name, most = s.out, s.out.symbol("r"), s.pick(2, 3, 6 if s.runs <= 8 else 2)
    out.feature("recursion")
    depth = memory.below(s, most + 1)
    inner = statements.in_callee(s).without("recursion", "large").also(values=[depth]).times(most)
    # The arguments of the inner call are known only when the whole function has been written.
    inner_call = f"call {name}(...)"

    def descend(s):
        memory.put(s, own, out.define("i64", inner_call, f"{name}({less})"))

    with out.top_level() as lines, out.isolated() as used, out.suite(f"def {name}({depth})"):
        own = memory.declare(inner, s.pick(1, 4, 24))
        in_place(inner.also([own]))
        less = out.compute("sub", depth, 1)
        when(inner, out.compare("ne", depth, 0), descend)
        result = memory.digest(inner, own)
        out.op(f"return {result}")
        out.twin(f"return {result}")

    def call(argument):
        return f"call {name}({', '.join(argument if each == depth else each for each in used)})"

    statements.define_function(s, name, used,
                               [line.replace(inner_call, call(less)) for line in lines])
    assign(s, out.define("i64", call(depth), f"{name}({depth})"))
