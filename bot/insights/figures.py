"""Sums and averages that say "nothing to measure" as None, never as zero."""

import math
import statistics
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TypeVar

Number = TypeVar("Number", int, float)


@dataclass(frozen=True, slots=True)
class Share:
    count: int
    of: int
    rate: float | None

    @staticmethod
    def among(answers: Iterable[bool]) -> "Share":
        given = list(answers)
        return Share(sum(given), len(given), sum(given) / len(given) if given else None)


def known(values: Iterable[Number | None]) -> list[Number]:
    return [value for value in values if value is not None]


def total(values: Iterable[Number | None]) -> Number | None:
    numbers = known(values)
    return sum(numbers) if numbers else None


def mean(values: Collection[float]) -> float | None:
    return statistics.fmean(values) if values else None


def median(values: Collection[float]) -> float | None:
    return statistics.median(values) if values else None


def ninetieth(values: Collection[float]) -> float | None:
    """Returns the 90th percentile by nearest rank, so it is a value that occurred."""
    return sorted(values)[math.ceil(len(values) * 9 / 10) - 1] if values else None
