"""Reads a puzzle as people type it, or as a program passes it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeGuard

from fourops.models.errors import InputError, quoted
from fourops.models.games import Game
from fourops.models.puzzle import Hand, Number, Puzzle
from fourops.models.rules import Rules
from fourops.notation.number_text import (
    CARDS,
    LONGEST_LINE,
    NUMBER_LIMIT,
    THOUSANDS,
    TO_ASCII,
    Target,
    read_number,
    read_target,
)

Numbers = str | int | Iterable[int | Fraction | str]
Span = str | range | tuple[int, int]

_LONGEST_LIST = 1000
_MARKS = "□☐◻⬜■○◯〇?"
_MARK = re.compile(f"[{_MARKS}？]+")
_MARKED_GAP = re.compile(rf"\w\s*[{_MARKS}]+(?=\s*\w)")
_SEPARATORS = re.compile(rf"[\s,;\[\](){{}}'\"{_MARKS}]+")
_LIST = re.compile(r"[-+]?\d{1,3}(?:,[1-9]\d{0,2})+")
_LIST_NUMBER = re.compile(r"^\d{1,9}\.?\)\s*(?=\S)")
_BRACKETED_NUMBER = re.compile(
    r"(\(\d{1,9}\)|\[\d{1,9}\](?=\s+\S+\s+\S))\s*(?![\s,;]*(?:[(\[]\d+[)\]]|$))(?=[-\w(\[])"
)
_RANGE = re.compile(r"(-?\d{1,18})(?:\s*\.\.\s*(-?\d{1,18}))?")


def strip_comment(line: str) -> str:
    """The line in ASCII signs with its comment gone; empty if it holds no puzzle."""
    return line.translate(TO_ASCII).partition("#")[0].replace("->", "=").strip()


def is_blank_line(line: str) -> bool:
    """Whether it holds only separators or a comment."""
    return not strip_comment(line).strip(",; \t")


def read_puzzle(
    numbers: Numbers | None, target: Target | None, game: Game, *, may_guess_target: bool = True
) -> Puzzle:
    """A puzzle whose target is the first of: `target`, one after `=`, the game's, the last number.

    Without `may_guess_target` the last number is never taken for want of another.
    """
    if type(target) is int and type(numbers) in (list, tuple) and _is_plain_hand(numbers):
        hand: Hand = tuple(numbers)
        if game.rules.require:
            _require_among(hand, game.rules)
        return Puzzle(hand, read_target(target), game.rules)
    items, stated = _items_and_target(numbers)
    if target is None:
        target = stated
        if stated is not None and game.target is not None and _is_numbered(numbers, game):
            raise InputError(
                f"{quoted(stated.strip())} could be the target or a line number; "
                "drop it, or write it last after '='"
            )
    if target is None and game.target is not None:
        target = game.target
        items = _without_repeated_target(items, game)
    elif target is None:
        # In `4 4 4 4` or `2 0 2 6`, the last number is no target.
        is_whole_hand = game.reaches_targets and len(items) == game.hand_size
        if not may_guess_target or is_whole_hand or len(items) < (1 if game.numbers else 2):
            raise InputError("there is no target; give one with `target`, '= 24' or `game`")
        *items, target = items
    hand = _hand(items, game)
    _require_among(hand, game.rules)
    rules = _rules_for_marks(numbers, hand, game) if isinstance(numbers, str) else game.rules
    return Puzzle(hand, read_target(target), rules)


def takes_last_as_target(numbers: Numbers | None, target: Target | None, game: Game) -> bool:
    """Whether nothing else gives the target, so that a forgotten one costs the last number."""
    if target is not None or game.target is not None:
        return False
    return not isinstance(numbers, str) or _items_and_target(numbers)[1] is None


def listed_in_target(text: str, target: Target | None) -> list[int]:
    """The numbers that a target such as `101,103,107`, which is read as one, may be meant as."""
    stated = _items_and_target(text)[1] if target is None else target
    typed = strip_comment(str(stated)).removeprefix("=")
    return list(map(int, typed.split(","))) if _LIST.fullmatch(typed) else []


def read_hand(numbers: Numbers | None, game: Game) -> Hand:
    """Numbers with no target."""
    items, stated = _items_and_target(numbers)
    if stated is not None:
        raise InputError("a target has no use here; give the numbers alone")
    hand = _hand(items, game)
    _require_among(hand, game.rules)
    return hand


def read_numbers(numbers: Numbers, game: Game) -> Hand:
    """The numbers alone, whether or not a target follows an `=`."""
    return _hand(_items_and_target(numbers)[0], game._replace(numbers=None))


def read_range(name: str, span: Span) -> range:
    """Whole numbers given as `A..B`, as the pair (A, B) with both ends in, or as a range."""
    if isinstance(span, range):
        numbers = span
    else:
        text = "..".join(map(str, span)) if isinstance(span, tuple | list) else str(span)
        match = _RANGE.fullmatch(strip_comment(text))
        if not match:
            raise InputError(f"{name} cannot be {quoted(text)}; give a range such as 100..999")
        numbers = range(int(match[1]), int(match[2] or match[1]) + 1)
    if not numbers or numbers.step != 1:
        raise InputError(f"{name} must run upwards in steps of 1, as in 100..999")
    return numbers


def _is_plain_hand(numbers: Any) -> TypeGuard[Sequence[int]]:
    """What data sets and training loops pass, which needs no reading."""
    for number in numbers:
        if type(number) is not int or not 0 <= number < NUMBER_LIMIT:
            return False
    return 1 < len(numbers) <= _LONGEST_LIST


def _require_among(hand: Hand, rules: Rules) -> None:
    for number in rules.require:
        if number not in hand:
            raise InputError(f"`require` names {number}, which is not among the numbers")
        if rules.use != "repeat" and rules.require.count(number) > hand.count(number):
            raise InputError(f"`require` names {number} more often than it is given")


def _rules_for_marks(line: str, hand: Hand, game: Game) -> Rules:
    """Boxes or marks where the operators go, as in `1 ? 2 ? 3 = 6`, fix the order."""
    if not _MARK.search(line):
        return game.rules
    listed = strip_comment(line).partition("=")[0]
    if not (marks := len(_MARK.findall(listed))):
        return game.rules
    if not marks == len(_MARKED_GAP.findall(listed)) == len(hand) - 1:
        raise InputError(f"{quoted(listed)} has marks in only some gaps; put one in each, or none")
    return game.rules if "order" in dict(game.overrides) else replace(game.rules, order="fixed")


def _is_numbered(line: object, game: Game) -> bool:
    """Whether it begins as `7: ...` does, with something other than the game's target."""
    first, colon, _ = strip_comment(str(line)).partition(":")
    return bool(colon) and first.strip().isdecimal() and first.strip() != str(game.target)


def _items_and_target(numbers: Numbers | None) -> tuple[list[Number | str], str | None]:
    if numbers is None:
        return [], None
    if isinstance(numbers, dict | bytes):
        raise InputError("the numbers must be a list, or a line of text")
    if not isinstance(numbers, str):
        items: list[Number | str] = list(numbers) if isinstance(numbers, Iterable) else [numbers]
        if len(items) > _LONGEST_LIST:
            raise InputError(f"{len(items):,} numbers are too many; check the list")
        return items, None
    if len(numbers) > LONGEST_LINE and len(numbers.partition("#")[0]) > LONGEST_LINE:
        raise InputError(f"the puzzle is over {LONGEST_LINE:,} characters long; check the line")
    listed, equals, target = strip_comment(numbers).partition("=")
    if ")" in listed or "]" in listed:
        listed = _without_list_number(listed)
    if not equals and listed.count(":") == 1:
        listed, target = _round_a_colon(listed)
        equals = ":"
    words = listed.split()
    for word in words:
        if THOUSANDS.fullmatch(word.rstrip(",")) and (len(words) > 1 or ",0" in word):
            raise InputError(
                f"{quoted(word)} could be one number or several; "
                "drop its comma, or put a space after it"
            )
    return [item for item in _SEPARATORS.split(listed) if item], target if equals else None


def _without_list_number(listed: str) -> str:
    """`2)` numbers a line. `(2)` may do so too, or be one of its numbers."""
    if mark := _BRACKETED_NUMBER.match(listed):
        raise InputError(
            f"{quoted(mark[1])} could be one of the numbers or a line number; "
            "drop it, or drop its brackets"
        )
    return _LIST_NUMBER.sub("", listed)


def _round_a_colon(line: str) -> tuple[str, str]:
    """The numbers and the target of `20: 2 3 4` or `2 3 4 : 20`."""
    left, right = line.split(":")
    is_list = [len(_SEPARATORS.sub(" ", side).split()) > 1 for side in (left, right)]
    if is_list[0] == is_list[1]:
        raise InputError(
            f"either side of {quoted(line)} could be the target; put it last after '='"
        )
    return (left, right) if is_list[0] else (right, left)


def _without_repeated_target(items: list[Number | str], game: Game) -> list[Number | str]:
    if len(items) < 2 or game.hand_size is None:
        return items
    dealt = _split_digits(items[:-1], game)
    if len(dealt) == game.hand_size and read_number(items[-1]) == game.target:
        return items[:-1]
    if len(items) == 2 and len(dealt) >= 4 and game.splits_digits:
        first, last = items
        raise InputError(
            f"{quoted(last)} could be a number or the target; write '{first} = {last}', "
            "or put spaces between all the numbers"
        )
    return items


def _split_digits(items: list[Number | str], game: Game) -> list[Number | str]:
    if len(items) != 1 or game.hand_size is None:
        return items
    (item,) = items
    signs = str(item if isinstance(item, str) else read_number(item)).strip()
    if game.splits_digits and signs.isdecimal():
        return list(signs)
    # One token as long as a hand, all of it cards of the deck, as in 1234 or A5JQ.
    is_hand = len(signs) == game.hand_size and all(
        (int(sign) if sign.isdecimal() else CARDS.get(sign.lower(), -1)) in game.cards
        for sign in signs
    )
    return list(signs) if is_hand else items


def _hand(items: list[Number | str], game: Game) -> Hand:
    if items:
        return tuple(map(read_number, _split_digits(items, game)))
    if game.numbers is None:
        raise InputError("there are no numbers; give some, as in 3 3 8 8 = 24")
    return game.numbers
