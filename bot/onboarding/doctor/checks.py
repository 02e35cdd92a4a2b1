"""What the doctor reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    ERROR = "error"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    health: Health
    message: str
    fix: str = ""


@dataclass(frozen=True, slots=True)
class DoctorCheck:
    subject: str
    result: Diagnosis


def fine(message: str) -> Diagnosis:
    return Diagnosis(Health.OK, message)


def warning(message: str, fix: str) -> Diagnosis:
    return Diagnosis(Health.WARNING, message, fix)


def error(message: str, fix: str) -> Diagnosis:
    return Diagnosis(Health.ERROR, message, fix)


def checks(subject: str, diagnoses: Iterable[Diagnosis], otherwise: str = "") -> list[DoctorCheck]:
    """Returns a check for each diagnosis or, if there is none, one that is fine and says `otherwise`."""
    results = list(diagnoses) or [fine(otherwise)]
    return [DoctorCheck(subject, result) for result in results]
