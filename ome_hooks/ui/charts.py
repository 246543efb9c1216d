"""Where a chart's marks go, in percent of its width and height, so that it fits any screen and its text stays text."""

from datetime import date
from math import ceil, floor, log10
from typing import Any, NamedTuple

_MOST_DATES = 5
_WIDEST_BAR = 8


class Chart(NamedTuple):
    days: list[dict[str, Any]]
    #: The value at the top edge. Half of it is a round number too.
    top: int

    @property
    def width(self) -> float:
        """Of one bar."""
        return round(min(72 / len(self.days), _WIDEST_BAR), 2)

    def middle(self, at: int) -> float:
        return round((at + 0.5) * 100 / len(self.days), 2)

    def left(self, at: int) -> float:
        return round(self.middle(at) - self.width / 2, 2)

    def height(self, value: int) -> float:
        return round(100 * value / self.top, 2)

    def y(self, value: int) -> float:
        return round(100 - self.height(value), 2)

    def dates(self) -> list[tuple[float, str]]:
        every = ceil(len(self.days) / _MOST_DATES)
        chosen = [(at, date.fromisoformat(self.days[at]["date"])) for at in range(every // 2, len(self.days), every)]
        return [(self.middle(at), f"{day:%b} {day.day}") for at, day in chosen]


def chart(days: list[dict[str, Any]], *series: str) -> Chart:
    half = max(max(day[name] for day in days for name in series) / 2, 1)
    unit = 10 ** floor(log10(half))
    return Chart(days, 2 * ceil(half / unit) * unit)
