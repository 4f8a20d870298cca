"""The top-level ops that programs share: recipes, and helpers for each type of element."""

from itertools import chain

from model import BITS, DIGEST_FACTOR, FILL_STEP, FLOAT_MASK

# What a by-value private's `copy` does to the value, so that each run of it shows.
BY_VALUE_OFFSET = 17


def narrowing(element, value, result):
    """The ops that turn an i64 into an element."""
    if element == "f64":
        return [f"{result}_low = and {value}, {FLOAT_MASK}",
                f"{result} = uitofp {result}_low to f64"]
    return [f"{result} = {'sext' if element == 'i128' else 'trunc'} {value} to {element}"]


def widening(element, value, result):
    if element == "i128":
        return [f"{result}_high = lshr {value}, 64", f"{result}_both = xor {value}, {result}_high",
                f"{result} = trunc {result}_both to i64"]
    return [f"{result} = {'fptoui' if element == 'f64' else 'zext'} {value} to i64"]


def combining(element, operator, a, b, result):
    if operator in ("max", "umin"):
        test = "fcmp ogt" if element == "f64" else "icmp sgt" if operator == "max" else "icmp ult"
        return [f"{result}_first = {test} {a}, {b}", f"{result} = select {result}_first, {a}, {b}"]
    return [f"{result} = {'f' * (element == 'f64')}{operator} {a}, {b}"]


def identity(element, operator):
    if element == "f64":
        return "0.0"
    return {"mul": 1, "umin": -1, "max": -2**(BITS[element] - 1)}.get(operator, 0)


def braces(lines):
    return "{\n" + "".join(f"  {line}\n" for line in lines) + "}"


def publish(s, name, text):
    s.out.symbols[name] = text
    return name


def addressing(element, array, index, dimensions, result):
    """The ops that give the address of an element. They count along the fastest dimension first."""
    if not dimensions:
        return [f"{result} = gep {element}, {array}[{index}]"]
    ops, index = [], f"i64 {index}" if isinstance(index, int) else index
    for number, (count, stride) in enumerate(dimensions, 1):
        stem = f"{result}_{number}"
        row = result if number == len(dimensions) else f"{stem}_row"
        ops += [f"{stem} = urem {index}, {count}", f"{stem}_bytes = mul {stem}, {stride}",
                f"{row} = gep i8, {array}[{stem}_bytes]"]
        ops += [f"{stem}_rest = udiv {index}, {count}"] * (row != result)
        array, index = row, f"{stem}_rest"
    return ops


def loading(element, address, result):
    if element == "i64":
        return [f"{result} = load i64, {address}"]
    return [f"{result}_cell = load {element}, {address}",
            *widening(element, f"{result}_cell", result)]


def filling(way, element, array, count, dimensions, first):
    """A loop over all elements. `fill` replaces them, and `stir` adds to them."""
    ops = [f"%distance = mul %i, {FILL_STEP}", f"%value = add {first}, %distance",
           *addressing(element, array, "%i", dimensions, "%at")]
    value = "%value"
    if way == "stir":
        ops, value = [*ops, *loading(element, "%at", "%old"), "%sum = add %old, %value"], "%sum"
    if element != "i64":
        ops, value = [*ops, *narrowing(element, value, "%cell")], "%cell"
    return [f"omp.loop_nest %i : i64 = 0 to {count} step 1 {{", *ops, f"store {value}, %at", "}"]


def digesting(element, dimensions):
    return ["br ^next(0, 0)", "^next(%i: i64, %before: i64):",
            *addressing(element, "%array", "%i", dimensions, "%at"),
            *loading(element, "%at", "%value"),
            f"%scaled = mul %before, {DIGEST_FACTOR}", "%after = add %scaled, %value",
            "%j = add %i, 1", "%more = icmp ult %j, %count",
            "cond_br %more, ^next(%j, %after), ^done", "^done:", "return %after"]


def helper_call(s, way, variable, *first):
    """A call of the function that does `fill`, `stir` or `digest` to all elements."""
    element, rank = variable.element, len(variable.dimensions)
    name = f"@{way}_{element}_{rank}"
    dimensions = [(f"%count{number}", f"%stride{number}") for number in range(rank)]
    numbers = ["%count", *chain(*dimensions), *["%first"] * len(first)]
    head = f"func {name}(%array: ptr, {', '.join(f'{each}: i64' for each in numbers)})"
    if way == "digest":
        head, body = f"{head} -> i64", digesting(element, dimensions)
    else:
        body = filling(way, element, "%array", "%count", dimensions, "%first")
    publish(s, name, f"{head} linkage(internal) attributes [noinline] {braces(body)}")
    arguments = variable.name, variable.length, *chain(*variable.dimensions), *first
    return f"call {name}({', '.join(map(str, arguments))})"


def heap_calls(s, variable):
    """Takes `%block` and gives `%own` back. The host counts the blocks, so that a leak shows."""
    take, give = ("@malloc", "@free") if s.device else ("@take_block", "@give_block")
    size = variable.extent * variable.element_size
    return f"%block = call {take}({size})", f"call {give}(%own)"


def heap_style(s):
    return "device_heap" if s.device else "heap"


def private_recipe(s, variable, first):
    """A recipe that copies bits, copies by its own code, or keeps the copy on the heap."""
    style = s.weighted({"bits": 5, "code": variable.length == 1, heap_style(s): s.heap})
    name = f"@{'first' if first else 'own'}_{variable.extent}x{variable.element}_{style}"
    text = f"omp.private {name} : {variable.type}" + " firstprivate" * first
    if style == "code":
        text += " copy(%from, %to) " + braces([f"%value = load {variable.type}, %from",
                                               "store %value, %to"])
    elif style != "bits":
        take, give = heap_calls(s, variable)
        text += f" init {braces([take, 'yield %block'])} dealloc(%own) {braces([give])}"
    return publish(s, name, text)


def by_value_recipe(s):
    body = braces([f"%own = add %from, {BY_VALUE_OFFSET}", "yield %own"])
    return publish(s, "@by_value",
                   f"omp.private @by_value : i64 firstprivate by_value copy(%from, %to) {body}")


def reduction_recipe(s, variable, operator):
    """A recipe by value, with an `atomic` region, by reference, or with copies on the heap."""
    element, scalar = variable.element, variable.length == 1
    style = s.weighted({"value": 5 * scalar, "atomic": scalar, "ref": 2, heap_style(s): s.heap})
    name = f"@{operator}_{variable.length}x{element}_{style}"
    text = f"omp.declare_reduction {name} : {variable.type}"
    combined = combining(element, operator, "%a", "%b", "%c")
    if style in ("value", "atomic"):
        text += f" init {braces([f'yield {identity(element, operator)}'])}"
        text += f" combiner(%a, %b) {braces([*combined, 'yield %c'])}"
        if style == "atomic":
            text += " atomic(%into, %from) " + braces([
                f"%b = load {element}, %from", f"omp.atomic.update {element}, %into -> %a {{",
                *combined, "yield %c", "}"])
        return publish(s, name, text)

    each = f"omp.loop_nest %i : i32 = 0 to {variable.length} step 1 {{"
    take, give = heap_calls(s, variable)
    block = "%own" if style == "ref" else "%block"
    init = [each, f"%at = gep {element}, {block}[%i]",
            f"store {element} {identity(element, operator)}, %at", "}"]
    text += " by_ref init(%original, %own) "
    text += braces(init if style == "ref" else [take, *init, "yield %block"])
    text += " combiner(%into, %from) " + braces([
        each, f"%to = gep {element}, %into[%i]", f"%at = gep {element}, %from[%i]",
        f"%a = load {element}, %to", f"%b = load {element}, %at", *combined, "store %c, %to", "}"])
    return publish(s, name, text if style == "ref" else f"{text} cleanup(%own) {braces([give])}")
