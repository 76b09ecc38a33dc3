"""Reads working that leads to a position. Unlike a reply, it may hold nothing that is no step."""

import re
from collections.abc import Iterator, Sequence

from fourops.grading.equations import lines_of, pieces_of, read_sides
from fourops.grading.position import Position
from fourops.grading.steps import Replay, steps_of
from fourops.models.errors import InputError, quoted
from fourops.models.puzzle import Puzzle
from fourops.notation.parser import MOST_CHARACTERS, Parsed, plain_signs

Working = str | Sequence[str]

_JOIN = re.compile(
    r"\b(?:join|write)((?:[ ,]+(?:\d+|and)){1,40}) (?:as|into|=) (\d*\.\(\d+\)|\d*\.?\d+)",
    re.IGNORECASE,
)


def replay_of(working: Working, puzzle: Puzzle, start: Position | None = None) -> Replay:
    """Raises InputError for working that cannot be read. A forbidden step is its `fault`."""
    equations = list(_equations(working))
    # `2*3=6*1=6` is one step or two, so the first reading that is allowed counts.
    replays = []
    for prefer_chain in (False, True):
        steps = [step for sides in equations for step in steps_of(sides, prefer_chain=prefer_chain)]
        replays.append(Replay(steps, puzzle, start))
        if replays[-1].fault is None:
            return replays[-1]
    return replays[0]


def _equations(working: Working) -> Iterator[list[Parsed]]:
    parts = [working] if isinstance(working, str) else working
    if not isinstance(parts, Sequence) or not all(isinstance(part, str) for part in parts):
        raise InputError(
            f"after cannot be {quoted(working)}; give steps as text, or a list of them"
        )
    text = plain_signs("\n".join(parts))
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the steps are over {MOST_CHARACTERS:,} characters long")
    lines = lines_of(text)
    if text.strip() and not lines:
        raise _no_step(text)
    for line in lines:
        pieces = pieces_of(_JOIN.sub(_joined, line), may_be_listed=len(lines) > 1)
        maths = [piece.math for piece in pieces if piece.math]
        if not maths:
            raise _no_step(line)
        for math in maths:
            try:
                yield read_sides(math)
            except InputError as error:
                raise InputError(f"the step {quoted(math)} cannot be read: {error}") from None


def _joined(join: re.Match[str]) -> str:
    """As a step, a join is just the number that it writes."""
    if re.findall(r"\d", join[1]) != re.findall(r"\d", join[2]):
        raise InputError(f"{quoted(join[0])} is false, as the digits differ")
    return f"; {join[2]}"


def _no_step(text: str) -> InputError:
    return InputError(f"{quoted(text.strip())} is no step; write one such as 8/3 or 6*4=24")
