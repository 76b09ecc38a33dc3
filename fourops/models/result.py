"""What the library returns. `as_dict` gives the object that `--json` prints."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from fractions import Fraction
from typing import Any

from fourops.models.errors import StoppedBy, UnfinishedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Hand
from fourops.models.records import AsJson, in_json
from fourops.models.rules import Distinct, Rules


def aside(**options: Any) -> Any:
    """A field that is no part of a result's JSON, its equality or its repr."""
    return in_json("never", compare=False, repr=False, **options)


class Status(StrEnum):
    """The verdict on a puzzle. Each member equals its name in lower case, such as "solved"."""

    SOLVED = "solved"
    """A solution was found, and re-checked exactly."""
    UNSOLVABLE = "unsolvable"
    """Every expression that the rules allow was ruled out."""
    UNKNOWN = "unknown"
    """Time or memory ran out first."""
    UNSUPPORTED = "unsupported"
    """Only in `compare`: this back end does not take the puzzle."""
    ERROR = "error"
    """Only in `compare` and `batch`: a back end failed, or a row is bad."""


def truth_of(
    verdict: bool | None, why_none: str | None, stopped_by: StoppedBy | None = None
) -> bool:
    """The truth value of a result. One with no verdict is neither true nor false, so it raises."""
    if verdict is None:
        raise UnfinishedError(f"there is no verdict: {why_none}", stopped_by or "other")
    return verdict


IS_SOLVABLE = {Status.SOLVED: True, Status.UNSOLVABLE: False}


@dataclass(frozen=True)
class Closest(AsJson):
    """The nearest miss, which `solve(closest=True)` gives where there is no solution."""

    value: Fraction
    distance: Fraction
    """How far that value is from the target."""
    solution: str
    """An expression that makes the value."""
    tree: Expression | None = aside(default=None)


@dataclass(frozen=True)
class Result(AsJson):
    """What `solve` or `count` found out about one puzzle.

    It is true if the puzzle is solved, and false if it is unsolvable. With any other status there
    is no verdict, so `bool` raises `UnfinishedError`.
    """

    numbers: Hand
    target: Fraction
    rules: Rules
    backend: str
    status: Status
    solutions: tuple[str, ...] = ()
    """In ASCII, such as "8/(3-8/3)". Each has been re-checked in exact arithmetic."""
    count: int | None = None
    """None unless solutions were enumerated. If not `complete`, it is a lower bound."""
    distinct: Distinct = "algebraic"
    complete: bool = False
    """Whether all that was asked for was done."""
    seconds: float = 0.0
    closest: Closest | None = in_json("if set", default=None)
    message: str | None = in_json("if set", default=None)
    """Why the work stopped short, unless it was at `limit`."""
    statistics: Mapping[str, float] = aside(default_factory=dict)
    """The back end's own figures, for people: their names may change with the solver."""
    trees: tuple[Expression, ...] = aside(default=())
    """The `solutions` as trees, which `show` and `explain` take as well as text.

    Text alone cannot say whether `(1/2)` is a given number or a step.
    """
    stopped_by: StoppedBy | None = aside(default=None)
    """Why a run is not complete. Like `trees`, it is no part of the JSON."""
    model: str | None = in_json("if set", default=None, compare=False)
    """On a solver, the encoding that ran: "textbook", "parts", "steps" or "line"."""
    cpu_seconds: float | None = aside(default=None)
    """In `compare`, the processor time of the run."""

    def __bool__(self) -> bool:
        return truth_of(IS_SOLVABLE.get(self.status), self.message, self.stopped_by)


def finished(result: Result) -> Result:
    """The result itself. Raises UnfinishedError if anything but its limit cut the work short."""
    if result.message is not None:
        raise UnfinishedError(result.message, result.stopped_by or "other")
    return result


def fields_of(result: Result) -> dict[str, Any]:
    """For making a subclass of `Result` from one."""
    return {each.name: getattr(result, each.name) for each in fields(Result)}


class _ManyTargets(AsJson):
    """It is true if it is complete. Otherwise `bool` raises."""

    __slots__ = ()
    complete: bool
    message: str | None

    def __bool__(self) -> bool:
        return truth_of(self.complete or None, self.message)


@dataclass(frozen=True, slots=True)
class Reach(_ManyTargets):
    """The values that some numbers can make, as `reach` returns them."""

    numbers: Hand
    rules: Rules
    backend: str
    values: tuple[Fraction, ...] = field(repr=False)
    """In ascending order; only the whole ones among the targets, if targets were given."""
    first_missing: int | None
    """The least positive integer not made, whatever the targets. None if unfinished."""
    complete: bool
    seconds: float
    message: str | None = in_json("if set", default=None)
    solutions: Mapping[Fraction, str] | None = in_json(
        "if set", default=None, repr=False, hash=False
    )
    """If they were asked for, an expression for each of the values."""
    targets: range | None = aside(default=None)


@dataclass(frozen=True, slots=True)
class FirstMissing(_ManyTargets):
    """The least positive whole number that a hand does not make."""

    numbers: Hand
    rules: Rules
    backend: str
    first_missing: int | None
    """None if time or memory ran out."""
    complete: bool
    seconds: float
    made_below: int | None = in_json("if set", default=None)
    """How far unfinished work came: every positive whole number below this one is made."""
    message: str | None = in_json("if set", default=None)


@dataclass(frozen=True, slots=True)
class CountTable(_ManyTargets):
    """How many distinct solutions each target in a range has."""

    numbers: Hand
    rules: Rules
    backend: str
    distinct: Distinct
    counts: Mapping[Fraction, int] = field(repr=False, hash=False)
    """Each count is whole. If the table is not `complete`, the last targets are left out."""
    complete: bool
    seconds: float
    message: str | None = in_json("if set", default=None)
    targets: range | None = aside(default=None)
