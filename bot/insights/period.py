"""A span of time, and the steps that a chart cuts it into. Days are UTC's."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Literal, assert_never

Step = Literal["day", "week", "month", "year"]
_MOST_DAYS: dict[Step, int] = {"day": 31, "week": 26 * 7, "month": 3 * 365}
_MOMENT = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class Period:
    since: datetime
    until: datetime
    step: Step

    @staticmethod
    def between(since: datetime, until: datetime) -> "Period":
        since, until = since.astimezone(UTC), until.astimezone(UTC)
        for step, days in _MOST_DAYS.items():
            if (until - since).days <= days:
                return Period(since, until, step)
        return Period(since, until, "year")

    def __contains__(self, at: datetime) -> bool:
        return self.since <= at <= self.until

    @property
    def middle(self) -> datetime:
        return self.since + (self.until - self.since) / 2

    @property
    def starts(self) -> list[date]:
        """The first day of each step."""
        days = (self.since + timedelta(days=days) for days in range((self.until - self.since).days + 1))
        return sorted({*map(self.start_of, days), self.start_of(self.until)})

    def start_of(self, at: datetime) -> date:
        """Returns the first day of the step that holds this time. Weeks start on Monday."""
        day = at.astimezone(UTC).date()
        match self.step:
            case "day":
                return day
            case "week":
                return day - timedelta(days=day.weekday())
            case "month":
                return day.replace(day=1)
            case "year":
                return day.replace(month=1, day=1)
            case _:
                assert_never(self.step)

    def is_unfinished(self, start: date) -> bool:
        """Whether the step that starts on this day goes on after the period ends."""
        return self.start_of(self.until + _MOMENT) == start
