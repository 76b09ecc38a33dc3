"""Working as a player does it, in which joining digits is a step like any other."""

from typing import NamedTuple

from fourops.models.expression import DecimalNumber, Leaf, Step
from fourops.notation.printer import Format, explain_step, show


class Join(NamedTuple):
    """Given numbers written side by side, or with a point."""

    pieces: tuple[Leaf, ...]
    number: int | DecimalNumber


def line_of(step: Step | Join, format: Format = "ascii") -> str:
    """One line of working, with each operand as its value.

    >>> line_of(Join((2, 3, 4), 234)), line_of(Join((4,), DecimalNumber("", "4")))
    ('join 2 3 4 as 234', 'write 4 as .4')
    """
    if not isinstance(step, Join):
        return explain_step(step, format)
    verb = "join" if len(step.pieces) > 1 else "write"
    return f"{verb} {' '.join(map(str, step.pieces))} as {show(step.number, format)}"
