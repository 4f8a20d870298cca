"""An SVG chart of the speed-ups: bars on a logarithmic axis that start at 1, with their noise."""

import math
from collections.abc import Sequence
from html import escape

from .report import rounded
from .results import Ratio, Table

WIDTH, LEFT, RIGHT, LINE = 760, 250, 700, 17
AHEAD, LEVEL, BEHIND = "#2b7bba", "#9aa4ad", "#d1603d"


class Chart:
    def __init__(self, ratios: Sequence[Ratio]) -> None:
        self.low = math.floor(math.log2(min(0.5, *(ratio.value for ratio in ratios))))
        self.high = math.ceil(math.log2(max(2, *(ratio.value for ratio in ratios))))
        self.parts: list[str] = []
        self.y = 2 * LINE

    def x(self, value: float) -> float:
        share = (math.log2(value) - self.low) / (self.high - self.low)
        return round(LEFT + share * (RIGHT - LEFT), 1)

    def text(self, x: float, content: str, style: str = "") -> None:
        self.parts.append(f'<text x="{x:g}" y="{self.y + 4}" {style}>{escape(content)}</text>')

    def span(self, start: float, end: float, colour: str, width: int) -> None:
        self.parts.append(f'<path d="M{self.x(start):g} {self.y}H{self.x(end):g}" '
                          f'stroke="{colour}" stroke-width="{width}"/>')

    def heading(self, title: str) -> None:
        self.y += LINE // 2
        self.text(8, title, 'font-weight="bold"')
        self.y += LINE

    def bar(self, name: str, ratio: Ratio) -> None:
        low, high = ratio.value / (1 + ratio.noise), ratio.value * (1 + ratio.noise)
        self.text(LEFT - 8, name, 'text-anchor="end"')
        self.span(1, ratio.value, AHEAD if low > 1 else BEHIND if high < 1 else LEVEL, LINE - 5)
        self.span(low, high, "#222", 1)
        self.text(self.x(max(1, high)) + 5, rounded(ratio.value))
        self.y += LINE

    def svg(self) -> str:
        grid = [f'<path d="M{self.x(2**power):g} {LINE + 8}V{self.y}" '
                f'stroke="{"#222" if power == 0 else "#e3e6e9"}"/>'
                f'<text x="{self.x(2**power):g}" y="{LINE}" text-anchor="middle">'
                f'{2**power:g}×</text>' for power in range(self.low, self.high + 1)]
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{self.y + 8}" '
            'font-family="sans-serif" font-size="12" fill="#222">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            f'<text x="8" y="{LINE}">Davit\'s speed over its peer\'s</text>',
            *grid, *self.parts, "</svg>\n"])


def draw(tables: Sequence[Table]) -> str:
    """At least one of the tables must have a charted column."""
    groups = {table.title: {row.name: row.ratio(table.charted) for row in table.rows}
              for table in tables if table.charted}
    chart = Chart([ratio for bars in groups.values() for ratio in bars.values()])
    for title, bars in groups.items():
        chart.heading(title)
        for name, ratio in bars.items():
            chart.bar(name, ratio)
    return chart.svg()
