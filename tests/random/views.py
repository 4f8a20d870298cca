"""Cuts a variable into sections that share no element, though their ranges may interleave.

A section is a variable like any other, so its neighbours are the gaps that others may change.
"""

from scope import Dimension

HIGHEST_RANK = 3


def axes_of(s, variable):
    """Each dimension's count, and its stride in bytes and in the twin's indices.

    The slowest dimension may be folded into two, to make rows.
    """
    axes, step = [], 1
    for count, stride in variable.shape:
        axes.append((count, stride, step))
        step *= count
    while len(axes) < HIGHEST_RANK and axes[-1][0] >= 6 and s.chance(0.5):
        count, stride, step = axes.pop()
        width = s.random.randint(2, min(count // 2, 7))
        axes += [(width, stride, step), (count // width, stride * width, step * width)]
    return axes


def deal(s, count):
    """Shares the indices of a dimension among a few ranges."""
    indices, hands = range(count), min(s.pick(2, 2, 3), count)
    if s.chance(0.5):
        return [indices[hand::hands] for hand in range(hands)]
    cuts = [0, *sorted(s.random.sample(range(1, count), hands - 1)), count]
    return [indices[low:high] for low, high in zip(cuts, cuts[1:])]


def section(s, variable, axes, ranges):
    """The elements whose index along each axis lies in its range."""
    offset, first, dimensions = 0, 0, []
    for (_, stride, step), indices in zip(axes, ranges):
        if s.chance(0.15):
            indices = indices[::-1]
        offset, first = offset + indices[0] * stride, first + indices[0] * step
        dimensions.append((len(indices), stride * indices.step, step * indices.step))
    if s.chance(0.05):
        dimensions.reverse()
    steps = [(count, step) for count, _, step in dimensions]
    name = s.out.define("ptr", f"gep i8, {variable.name}[{offset}]",
                        f"{variable.name}.section({first}, {steps})", "section")
    result = variable.renamed(name).shaped(Dimension(*each[:2]) for each in dimensions)
    return result.but(margin=max(variable.margin + offset, 0), resident=variable.resident)


def sections(s, variable):
    axes = axes_of(s, variable)
    cut = s.random.randrange(len(axes))
    ranges = [range(count) for count, _, _ in axes]
    return s.shuffled([section(s, variable, axes, [*ranges[:cut], hand, *ranges[cut + 1:]])
                       for hand in deal(s, axes[cut][0])])


def some_sections(s, variable):
    first, *others = sections(s, variable)
    return [first, *s.some(others, 0.7)]
