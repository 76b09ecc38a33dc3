"""What the words round an answer say of it: that it is only a part, is wrong, or has a result."""

import re
from contextlib import suppress

from fourops.grading.equations import read_sides, with_stated
from fourops.grading.prose import Piece
from fourops.grading.values import is_lone_value
from fourops.grading.verdict import Check, unreadable
from fourops.models.errors import InputError, quoted
from fourops.models.operators import NEGATION, UNARY
from fourops.notation.parser import Parsed
from fourops.notation.tokens import any_of

_NEAR_WORDS = 60
_UNARY_WORDS = any_of(
    words for each in UNARY.values() if each is not NEGATION for words in each.words
)
_POSTFIX_WORDS = any_of(
    words for each in UNARY.values() if each.notation == "postfix" for words in each.words
)
_CHANGES_WHAT_FOLLOWS = re.compile(
    r"\b(?:twice|double|triple|negative|minus|(?:half|third|quarter|square|cube|root|sqrt"
    rf"|{_UNARY_WORDS}|reciprocal) of|cannot be|can't be|isn't)$",
    re.IGNORECASE,
)
_CHANGES_WHAT_CAME = re.compile(
    r"(?:and )?(?:then )?(?:add|subtract|(?:multiply|divide)(?: it)? by|over|less|mal|durch)",
    re.IGNORECASE,
)
_TAKES_IT_BACK = re.compile(
    rf"(?:{_POSTFIX_WORDS}|doubled|halved|(?:but )?(?:(?:which|that|this|it) )?"
    r"(?:is (?:wrong|incorrect)|(?:does not|doesn't|did not|didn't) work))\b",
    re.IGNORECASE,
)
_LEADS_TO_A_RESULT = re.compile(
    r"(?:(?:which|that|this|it) )?(?:to (?:get|give|make|reach)|giving|making|yielding"
    r"|resulting in|(?:equals?|comes out|works out) to|(?:for a total|with a result) of|totals"
    r"|(?:and )?the (?:result|value|total) is|得到?|结果[是为]|ergibt|donne)",
    re.IGNORECASE,
)
_RESULT_SENTENCE = re.compile(
    r"[\s*.,;$-]{0,20}(?:(?:this|that|it|which)(?: expression| equation)? "
    r"(?:is equal to|equals|gives|makes|yields|results in|(?:evaluates|simplifies|comes) to)"
    r"|(?:the )?(?:result|value|total)(?:\**:| is))[ *$]{1,5}"
    r"(-?\d{1,250}(?:[./]\d{1,250})?)[*$]{0,3}(?:[.!](?!\d)| {0,9}(?:\n|$))",
    re.IGNORECASE,
)


def with_remarks(check: Check, pieces: list[Piece], at: int) -> Check:
    """The verdict on one of a line's pieces, given its neighbours."""
    if not check.correct:
        return check
    piece = pieces[at]
    following = pieces[at + 1] if at + 1 < len(pieces) else Piece("", "")
    lead = piece.words[-_NEAR_WORDS:] if piece.follows_a_word else ""
    if changed := _CHANGES_WHAT_FOLLOWS.search(lead):
        return _changed_by(changed[0])
    if piece.is_equation:
        return check
    if changed := _TAKES_IT_BACK.match(following.words):
        return _changed_by(changed[0])
    after = _value_in(following.math)
    if after and following is pieces[-1] and _CHANGES_WHAT_CAME.fullmatch(following.words):
        return _changed_by(f"{following.words} {following.math}")
    if after and _LEADS_TO_A_RESULT.fullmatch(following.words):
        return with_stated(check, after)
    if at == 1 and not pieces[0].words and piece.words in ("is", "equals"):
        return with_stated(check, _value_in(pieces[0].math))
    return check


def result_sentence(text: str) -> list[Parsed]:
    """The result, if the text begins as "This equals 25." or "Result: 25" does."""
    match = _RESULT_SENTENCE.match(text)
    return _value_in(match[1]) if match else []


def _value_in(math: str) -> list[Parsed]:
    with suppress(InputError):
        sides = read_sides(math.rstrip("!"))
        return sides if len(sides) == 1 and is_lone_value(sides[0].expression) else []
    return []


def _changed_by(words: str) -> Check:
    return unreadable(f"{quoted(words)} changes the expression or takes it back", "text")
