"""A cache for the answers that data sets and training loops hold by the million.

Such an answer is one short expression, alone or in a closing tag. Answers differ in their numbers
far more than in their shapes, so each shape is parsed once. That is several times as quick.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from fourops.grading.equations import grade_tree
from fourops.grading.verdict import Check, Extract, Place
from fourops.models.errors import InputError
from fourops.models.expression import Expression, Negation, Operation
from fourops.models.puzzle import Puzzle, are_plain
from fourops.notation.parser import parse_expression

_LONGEST = 200
_NUMBER = re.compile(r"([1-9][0-9]{0,17})")
# Each number is a 1 here. Any other digit, or two together, was no number that can be given.
_SIMPLE = re.compile(r"(?:[-+() ]|\*(?!\*)|/(?!/)|1(?!1))+")


def grade_short(reply: str, puzzle: Puzzle, extract: Extract | None) -> Check | None:
    """None unless the reply is of that kind, and so has only one reading."""
    text = _in_closing_tag(reply)
    place: Place = "tag"
    if text is None:
        text, place = reply, "text"
    if extract not in (None, place) or len(text) > _LONGEST or not are_plain(puzzle.numbers):
        return None
    pieces = _NUMBER.split(text)
    signs, numbers = pieces[::2], pieces[1::2]
    if (shape := _shape_of("1".join(signs))) is None:
        return None
    return grade_tree(_filled(shape, map(int, numbers)), puzzle, place)


def _in_closing_tag(reply: str) -> str | None:
    if not reply.endswith("</answer>"):
        return None
    before, tag, inside = reply.removesuffix("</answer>").rpartition("<answer>")
    # After an equals sign, what stands before is a stated result to be checked.
    line = before.rpartition("\n")[2].rpartition("</think>")[2]
    return inside if tag and line.isascii() and "=" not in line else None


@lru_cache(maxsize=4096)
def _shape_of(text: str) -> Expression | None:
    try:
        return parse_expression(text) if _SIMPLE.fullmatch(text) else None
    except InputError:
        return None


def _filled(shape: Expression, numbers: Iterator[int]) -> Expression:
    if isinstance(shape, Operation):
        operator, left, right = shape
        return Operation(operator, _filled(left, numbers), _filled(right, numbers))
    if isinstance(shape, Negation):
        return Negation(_filled(shape.operand, numbers))
    return next(numbers)
