"""Samples, the ratios between them, and the tables that hold both."""

import math
import statistics
from dataclasses import dataclass, field
from enum import Enum


class Unit(Enum):
    SECONDS = "seconds"
    BYTES = "bytes"


@dataclass
class Samples:
    unit: Unit = Unit.SECONDS
    values: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def noise(self) -> float:
        """Half the width of the median's 99% confidence interval, as a fraction of the median.

        A median's standard error is 0.93 interquartile ranges over the root of the count. With
        dozens of rows that are level, a 95% interval would show a false loss in most runs.
        """
        if len(self.values) < 2:
            return 0
        low, _, high = statistics.quantiles(self.values, method="inclusive")
        return 2.58 * 0.93 * (high - low) / math.sqrt(len(self.values)) / self.median


@dataclass(frozen=True)
class Ratio:
    value: float
    noise: float

    @staticmethod
    def of(numerator: Samples, denominator: Samples) -> "Ratio":
        """Samples from the same rounds are divided round by round, which cancels slow drift."""
        if len(numerator.values) == len(denominator.values):
            each = Samples(values=[a / b for a, b in zip(numerator.values, denominator.values)])
            return Ratio(each.median, each.noise)
        return Ratio(numerator.median / denominator.median,
                     math.hypot(numerator.noise, denominator.noise))


Cell = Samples | Ratio | None


@dataclass(frozen=True)
class Goal:
    """A bound on the ratio in one column of a row."""

    column: str
    least: float = 0
    most: float | None = None
    within_noise: bool = False

    def is_met(self, ratio: Ratio) -> bool:
        slack = 1 + ratio.noise if self.within_noise else 1
        return ratio.value * slack >= self.least and ratio.value / slack <= (self.most or math.inf)


@dataclass
class Row:
    name: str
    cells: dict[str, Cell]
    goals: list[Goal] = field(default_factory=list)

    def ratio(self, column: str) -> Ratio:
        cell = self.cells[column]
        assert isinstance(cell, Ratio)
        return cell

    def missed(self) -> list[Goal]:
        return [goal for goal in self.goals if not goal.is_met(self.ratio(goal.column))]


@dataclass
class Table:
    title: str
    rows: list[Row]
    charted: str | None = None
    """The column of ratios that the chart shows."""
