"""Results as Markdown tables, which read well on a terminal too, and as JSON."""

import dataclasses
import json
from collections.abc import Sequence

from .results import Cell, Goal, Ratio, Row, Table, Unit

SCALES: dict[Unit, list[tuple[float, str]]] = {
    Unit.SECONDS: [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
    Unit.BYTES: [(2**20, "MiB"), (2**10, "KiB"), (1, "B")],
}


def rounded(number: float) -> str:
    return f"{number:.{2 if number < 10 else 1 if number < 100 else 0}f}"


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, Ratio):
        return rounded(cell.value) + (f" ±{cell.noise:.0%}" if cell.noise else "")
    scales = SCALES[cell.unit]
    size, name = next((scale for scale in scales if cell.median >= scale[0]), scales[-1])
    return f"{rounded(cell.median / size)} {name}"


def markdown(table: Table) -> str:
    lines = [["", *table.rows[0].cells]]
    lines += [[row.name, *map(cell_text, row.cells.values())] for row in table.rows]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = [[line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in padded)


def miss_text(row: Row, goal: Goal) -> str:
    bound = f"at most {goal.most:g}" if goal.most else f"at least {goal.least:g}"
    return f"- {row.name}: {goal.column} is {cell_text(row.cells[goal.column])}, not {bound}"


def summary(tables: Sequence[Table]) -> str:
    rows = [row for table in tables for row in table.rows]
    goals = sum(len(row.goals) for row in rows)
    misses = [miss_text(row, goal) for row in rows for goal in row.missed()]
    lines = [f"{goals - len(misses)} of {goals} goals are met.", *misses]
    return "".join(f"{line}\n" for line in lines)


def as_json(setting: dict[str, str], tables: Sequence[Table]) -> str:
    content = {"setting": setting, "tables": [dataclasses.asdict(table) for table in tables]}
    return json.dumps(content, indent=1, default=lambda unit: unit.value) + "\n"
