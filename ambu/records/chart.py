"""The geometry of the report's bar charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

WIDTH, BASELINE, TALLEST, WIDEST = 420, 124, 100, 44
MOST_LABELS = 8
FLAT = 3  # A zero still shows, as a sliver


class Point(NamedTuple):
    round: int
    value: float
    label: str
    tone: str


class Bar(NamedTuple):
    point: Point
    middle: float
    width: float
    height: float
    labelled: bool


@dataclass(frozen=True)
class Chart:
    title: str
    bars: list[Bar]
    width: int = WIDTH
    baseline: int = BASELINE


def bar_chart(title: str, points: Sequence[Point]) -> Chart:
    slot, most = WIDTH / len(points), max(point.value for point in points) or 1
    every = ceil(len(points) / MOST_LABELS)
    bars = [
        Bar(
            point,
            middle=round(slot * (index + 0.5), 1),
            width=round(min(slot * 0.7, WIDEST), 1),
            height=round(max(TALLEST * point.value / most, FLAT), 1),
            labelled=(len(points) - 1 - index) % every == 0,
        )
        for index, point in enumerate(points)
    ]
    return Chart(title, bars)
