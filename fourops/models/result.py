"""What the library returns. `as_dict` gives the object that `--json` prints."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Any

from fourops.models.puzzle import Hand
from fourops.models.rules import Distinct, Rules


class Status(StrEnum):
    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"
    UNKNOWN = "unknown"
    """Time or memory ran out first."""
    UNSUPPORTED = "unsupported"
    """Only in `compare`: this back end does not take the puzzle."""
    ERROR = "error"
    """Only in `compare` and `batch`: a back end failed, or a row is bad."""


@dataclass(frozen=True, slots=True)
class Closest:
    value: Fraction
    distance: Fraction
    solution: str

    def as_dict(self) -> dict[str, Any]:
        return {"value": str(self.value), "distance": str(self.distance), "solution": self.solution}


@dataclass(frozen=True, slots=True)
class Result:
    numbers: Hand
    target: Fraction
    rules: Rules
    backend: str
    status: Status
    solutions: tuple[str, ...] = ()
    count: int | None = None
    """None unless solutions were enumerated."""
    distinct: Distinct = "algebraic"
    complete: bool = False
    """Whether all that was asked for was done."""
    seconds: float = 0.0
    closest: Closest | None = None
    message: str | None = None
    """Why the work stopped short, unless it was at `limit`."""
    statistics: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """The back end's own figures, for people: their names may change with the solver."""

    def as_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "numbers": list(self.numbers),
            "target": str(self.target),
            "rules": self.rules.as_dict(),
            "backend": self.backend,
            "status": str(self.status),
            "solutions": list(self.solutions),
            "count": self.count,
            "distinct": self.distinct,
            "complete": self.complete,
            "seconds": round(self.seconds, 6),
        }
        if self.closest is not None:
            record["closest"] = self.closest.as_dict()
        if self.message is not None:
            record["message"] = self.message
        return record


@dataclass(frozen=True, slots=True)
class Reach:
    numbers: Hand
    rules: Rules
    backend: str
    values: tuple[Fraction, ...] = field(repr=False)
    """In ascending order; only the whole ones among the targets, if targets were given."""
    first_missing: int | None
    """The least positive integer not made, whatever the targets. None if unfinished."""
    complete: bool
    seconds: float
    message: str | None = None

    def as_dict(self) -> dict[str, Any]:
        record = {
            "numbers": list(self.numbers),
            "rules": self.rules.as_dict(),
            "backend": self.backend,
            "values": list(map(str, self.values)),
            "first_missing": self.first_missing,
            "complete": self.complete,
            "seconds": round(self.seconds, 6),
        }
        return record if self.message is None else record | {"message": self.message}
