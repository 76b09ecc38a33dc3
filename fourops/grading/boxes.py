"""Whether a box is the whole of its piece of mathematics."""

import re

from fourops.grading.equations import EQUALS
from fourops.grading.passages import lines_of
from fourops.grading.places import Marked
from fourops.grading.prose import pieces_of
from fourops.grading.touching import SIGN_WORDS
from fourops.notation.tokens import tokens_of

_NEARBY = 120
_STAND_IN = "90173+90179"
_STAND_IN_TOKENS = tokens_of(_STAND_IN)
_OPENS = r"(?:[ $*]|\\[(\[])*+"
_CLOSES = r"(?:[ $*]|\\[)\]])*+"
_PROSE_BEFORE = re.compile(
    # A dash after a heading such as "Attempt 2", or after a word; an earlier box; an escape.
    rf"(?:(?:^[#* ]*+[^\W\d]{{4,20}} \d\d?|[^\W\d]{{4}})\** --? (?={_OPENS}\Z)"
    rf"|\\boxed\{{[^\n]*\}}(?=(?:[\s$]|\\[()\[\]]|\\q?quad)*+\Z)|^#+ |\\\Z)",
    re.MULTILINE,
)
_PROSE_AFTER = re.compile(rf"{_CLOSES}(?:(?<= )--? (?:\d+ )?[^\W\d]{{2}}|(?<=[$*)\]])!)")
_NO_SIGN = rf"(?!(?:{SIGN_WORDS}|squared|cubed|factorial|sqrt)\b)"
_ONLY_WORDS = re.compile(rf"(?:[\w ,.:*]*(?:\b{_NO_SIGN}[a-zA-Z]{{2,20}}|\w[,.:])\** )?")
_ENDS_A_CLAUSE = re.compile(rf"\.(?:\s|\Z)|, {_NO_SIGN}[a-z]{{2}}|\s*\Z")
_CLOSING = re.compile(r"\s*(?:\$\$?|\\[)\]])")
_OPENING = re.compile(r"(?:\$\$?|\\[(\[])\s*\Z")
_OPENS_ITALICS = re.compile(r"(?:^|[^\d)] )\*\Z")
_IN_A_SENTENCE = re.compile(r"[^\W\d][:,*]* \Z")


def is_operand(box: Marked) -> bool:
    r"""Whether anything but brackets shares its side of an equation, as in `-\boxed{8*3}`.

    The line is read as any other is, with a stand-in for the box.
    """
    if _stands_alone(box):
        return False
    before, after = _PROSE_BEFORE.sub("; ", box.before[-_NEARBY:]), box.after[:_NEARBY]
    if _PROSE_AFTER.match(after) or (after.startswith("!") and _IN_A_SENTENCE.search(before)):
        after = after[: _end_of_mathematics(after)]
    if _OPENS_ITALICS.search(before) and after.startswith("*"):
        before, after = before[:-1], after[1:]
    lines = lines_of(before + _STAND_IN + after)
    for line in lines:
        if _STAND_IN in line:
            # A dash is the mark of a list only among other lines, and outside mathematics.
            may_be_listed = len(lines) > 1 and not line.lstrip().startswith(("$", "\\"))
            pieces = pieces_of(line, may_be_listed=may_be_listed)
            sides = (side for piece in pieces for side in EQUALS.split(piece.math))
            return any(_STAND_IN in side and not _is_bare(side) for side in sides)
    return False


def _stands_alone(box: Marked) -> bool:
    """As most boxes do: after plain words, and at the end of a clause."""
    before, openings = _OPENING.subn("", box.before[-_NEARBY:])
    line, closing = before.rpartition("\n")[2], _CLOSING.match(box.after)
    # Else its mathematics may have begun on an earlier line.
    is_whole = bool(closing) if openings else bool(line or not before)
    end = closing.end() if openings and closing else 0
    is_ended = _ENDS_A_CLAUSE.match(box.after, end) or (end and box.after.startswith("\n", end))
    return bool(is_whole and is_ended and _ONLY_WORDS.fullmatch(line))


def _end_of_mathematics(after: str) -> int:
    closing = re.match(_CLOSES, after)
    return closing.end() if closing else 0


def _is_bare(side: str) -> bool:
    return [token for token in tokens_of(side) if token not in "()[]{}"] == _STAND_IN_TOKENS
