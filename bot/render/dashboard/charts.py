"""The geometry of the charts. Places are percentages, so a chart fits any width while its text keeps its size."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_MOST_LABELS = 5
_WIDEST_COLUMN = 9.0


@dataclass(frozen=True, slots=True)
class Tick:
    place: float
    text: str


@dataclass(frozen=True, slots=True)
class Rectangle:
    x: float
    y: float
    width: float
    height: float
    tone: str
    """The classes that colour it."""
    tip: str = ""


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    tip: str


@dataclass(frozen=True, slots=True)
class Plot:
    grid: Sequence[Tick]
    labels: Sequence[Tick]
    boxes: Sequence[Rectangle] = ()
    points: Sequence[Point] = ()
    unfinished: Point | None = None
    """Where the value of a step that is still going on has got to."""


@dataclass(frozen=True, slots=True)
class ChartBar:
    label: str
    text: str
    boxes: Sequence[Rectangle]


def columns(
    labels: Sequence[str], series: Mapping[str, Sequence[int]], tips: Sequence[str], last_is_unfinished: bool = False
) -> Plot:
    """Stacks the series, the first lowest. Their keys are tones."""
    totals = [sum(stack) for stack in zip(*series.values(), strict=True)]
    top, grid = _scale(max(totals))
    width = min(_WIDEST_COLUMN, 72 / len(labels))
    boxes = []
    unfinished = None
    for index, tip in enumerate(tips):
        middle = _middle(index, len(labels))
        is_unfinished = last_is_unfinished and index == len(tips) - 1
        y = 100.0
        for tone, values in series.items():
            height = 100 * values[index] / top
            if height:
                y -= height
                classes = f"{tone} unfinished" if is_unfinished else tone
                boxes.append(Rectangle(middle - width / 2, y, width, height, classes, tip))
        if is_unfinished and boxes:
            unfinished = Point(middle, y, tip)
    return Plot(grid, _labels_that_fit(labels), boxes, unfinished=unfinished)


def rates(labels: Sequence[str], values: Sequence[float | None], tips: Sequence[str], last_is_unfinished: bool) -> Plot:
    """A step with nothing to measure has no point. An unfinished step's point stands apart from the line."""
    points = [
        Point(_middle(index, len(labels)), 100 - 100 * value, tip)
        for index, (value, tip) in enumerate(zip(values, tips, strict=True))
        if value is not None
    ]
    unfinished = points.pop() if last_is_unfinished and values[-1] is not None else None
    return Plot(percent_grid(25), _labels_that_fit(labels), points=points, unfinished=unfinished)


def percent_grid(step: int) -> list[Tick]:
    return [Tick(100 - level, f"{level}%") for level in range(0, 101, step)]


def bars(rows: Sequence[tuple[str, str, Mapping[str, float]]], top: float | None = None) -> list[ChartBar]:
    """Each row is a label, a figure in words, and where each tone ends. Later tones lie over earlier ones."""
    longest = top or max((end for *_, ends in rows for end in ends.values()), default=0) or 1
    drawn = []
    for label, text, ends in rows:
        boxes = [Rectangle(0, 0, min(100, 100 * end / longest), 100, tone) for tone, end in ends.items() if end]
        drawn.append(ChartBar(label, text, boxes))
    return drawn


def _middle(index: int, count: int) -> float:
    return 100 * (index + 0.5) / count


def _labels_that_fit(labels: Sequence[str]) -> list[Tick]:
    """Returns as many labels as a phone has room for."""
    are_short = all(len(label) <= 3 for label in labels)
    room = 2 * _MOST_LABELS if are_short else _MOST_LABELS
    stride = math.ceil(len(labels) / room)
    return [Tick(_middle(index, len(labels)), labels[index]) for index in range(stride // 2, len(labels), stride)]


def _scale(most: int) -> tuple[int, list[Tick]]:
    """Returns a round number for the top of a chart, and at most five grid lines at whole numbers."""
    sizes = (size * 10**power for power in range(12) for size in (1, 2, 5))
    step = next(size for size in sizes if most <= 4 * size)
    top = max(1, math.ceil(most / step)) * step
    return top, [Tick(100 - 100 * level / top, f"{level:,}") for level in range(0, top + 1, step)]
