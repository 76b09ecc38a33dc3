"""The verdict on an answer."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from fourops.grading.position import Readings
from fourops.models.legality import Reason as RuleReason
from fourops.models.records import AsJson, in_json

Reason = RuleReason | Literal["wrong_step", "has_solution", "undecided"]
Place = Literal["tag", "box", "label", "steps", "text"]
Extract = Literal["tag", "box", "label"]


@dataclass(frozen=True)
class Check(AsJson):
    """The verdict on an answer. It is true if the answer is correct."""

    correct: bool
    reason: Reason | None
    value: Fraction | None
    """What the expression makes, if it makes anything."""
    message: str
    expression: str | None = None
    """What was graded, in ASCII. Steps are put together into one expression."""
    found_in: Place | None = None
    step: int | None = None
    """The first bad step, from 1, in an answer that is given as steps."""
    played: tuple[Readings, ...] = in_json(
        "never", default=(), kw_only=True, compare=False, repr=False
    )
    """For an answer that is given as steps, those up to the first bad one."""

    def __bool__(self) -> bool:
        return self.correct


def unreadable(message: object, found_in: Place | None = None) -> Check:
    return Check(False, "unreadable", None, str(message), None, found_in)
