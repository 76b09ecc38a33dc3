"""Reads a puzzle as people type it, or as a program passes it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeGuard

from fourops.models.errors import InputError, quoted
from fourops.models.games import GAMES, Game, game_of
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
    without_numpy,
)

Numbers = str | int | Iterable[int | Fraction | str]
Span = str | range | tuple[int, int]

_LONGEST_LIST = 1000
_MARKS = "□☐◻⬜■○◯〇?"
_MARK = re.compile(f"[{_MARKS}？]+")
_MARKED_GAP = re.compile(rf"\w\s*[{_MARKS}]+(?=\s*\w)")
_SEPARATORS = re.compile(rf"[\s,;\[\](){{}}'\"{_MARKS}]+")
_ARROW = re.compile(r"[-=]{1,2}>")
_FENCE = re.compile(r"(?:`{3,}|~{3,})\s*[A-Za-z]*")
_DECIMAL_COMMA = re.compile(r"(?<![\d.])(?<!\d,)\d+,\d+(?!,?\d|\.)")
_LIST_NUMBER = re.compile(r"^\d{1,9}\.?\)\s*(?=\S)")
_BRACKETED_NUMBER = re.compile(
    r"(\(\d{1,9}\)|\[\d{1,9}\](?=\s+\S+\s+\S))\s*(?![\s,;]*(?:[(\[]\d+[)\]]|$))(?=[-\w(\[])"
)
_RANGE = re.compile(r"(-?\d{1,18})(?:\s*\.\.\s*(-?\d{1,18}))?")


def strip_comment(line: str) -> str:
    """The line in ASCII signs with its comment gone; empty if it holds no puzzle."""
    text = line.translate(TO_ASCII).partition("#")[0].strip()
    return _ARROW.sub("=", text) if ">" in text else text


def is_blank_line(line: str) -> bool:
    """Whether it holds only separators, a comment or a fence of Markdown."""
    text = strip_comment(line)
    return not text.strip(",; \t") or bool(_FENCE.fullmatch(text))


def read_puzzle(
    numbers: Numbers | None, target: Target | None, game: Game, *, strict: bool = False
) -> Puzzle:
    """A puzzle whose target is the first of: `target`, one after `=`, the game's, the last number.

    What has two readings raises InputError. A list of numbers with a target has only one.
    `strict` is for a target with a field or a column of its own: the last number never stands in
    for it, and one after `=` must agree with it.
    """
    if type(target) is int and type(numbers) in (list, tuple) and _is_plain_hand(numbers):
        hand: Hand = tuple(numbers)
        if game.rules.require:
            _require_among(hand, game.rules)
        return Puzzle(hand, read_target(target), game.rules)
    items, stated = _items_and_target(numbers)
    game = marked_game(numbers, game)
    if target is None and stated is not None:
        if game.target is not None and _is_numbered(numbers, game):
            raise InputError(
                f"{quoted(stated.strip())} could be the target or a line number; "
                "drop it, or write it last after '='"
            )
        target = stated
    elif target is None and game.target is not None:
        target = game.target
        items = _without_repeated_target(items, target, game)
        _require_no_digits_and_target(items, game)
    elif target is None:
        if strict or len(items) < (1 if game.numbers else 2):
            raise InputError("there is no target; give one with `target`, '= 24' or `game`")
        _require_last_is_target(items, game)
        *items, target = items
    elif stated is None and isinstance(numbers, str):
        items = _without_repeated_target(items, target, game)
    elif strict and stated and read_target(stated) != read_target(target):
        raise InputError(
            f"there are two targets: {read_target(stated)} after the numbers, "
            f"and {read_target(target)} as the target; leave one out"
        )
    hand, value = _hand(items, game), read_target(target)
    if len(hand) > 1 or hand[0] != value:
        _require_one_hand(numbers, items, hand, game.rules)
    return Puzzle(hand, value, game.rules)


def takes_last_as_target(numbers: Numbers | None, target: Target | None, game: Game) -> bool:
    """Whether nothing else gives the target, so that a forgotten one costs the last number."""
    if target is not None or marked_game(numbers, game).target is not None:
        return False
    return not isinstance(numbers, str) or _items_and_target(numbers)[1] is None


def marked_game(numbers: Numbers | None, game: Game) -> Game:
    """Boxes or marks where the operators go, as in `1 ? 2 ? 3 = 6`, fix the order.

    Between the digits 1 to 9 they are komachi, unless the user has said otherwise.
    """
    if not isinstance(numbers, str) or not _MARK.search(numbers):
        return game
    listed = strip_comment(numbers).partition("=")[0]
    if not (marks := len(_MARK.findall(listed))):
        return game
    if not (game.name or game.overrides):
        items, stated = _items_and_target(numbers)
        digits = tuple(map(read_number, items[: marks + 1]))
        if GAMES["komachi"].numbers in (digits, digits[::-1]):
            komachi = game_of(game="komachi")
            ends_with_target = stated is None and len(items) > len(digits)
            return komachi._replace(target=None) if ends_with_target else komachi
    if "order" in dict(game.overrides):
        return game
    return game._replace(rules=replace(game.rules, order="fixed"))


def read_hand(numbers: Numbers | None, game: Game) -> Hand:
    """Numbers with no target. Their rules are those of `marked_game`."""
    items, stated = _items_and_target(numbers)
    if stated is not None:
        raise InputError("a target has no use here; give the numbers alone")
    hand = _hand(items, game)
    _require_one_hand(numbers, items, hand, game.rules)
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


def _require_one_hand(
    numbers: Numbers | None, items: list[Number | str], hand: Hand, rules: Rules
) -> None:
    """Refuses numbers that were read by the rules, but may well have been meant otherwise."""
    _require_among(hand, rules)
    if isinstance(numbers, Iterable) and not isinstance(numbers, str):
        return
    line = str(numbers)
    if len(hand) == 1 and "[" not in strip_comment(line):
        _require_no_digits(items, hand[0], rules)
    if not line.isascii() or "?" in line or _DECIMAL_COMMA.search(line):
        listed = _listed_and_target(line)[0]
        _require_marks_in_all_gaps(listed, hand)
        if len(hand) > 2 and (pair := _DECIMAL_COMMA.search(listed)):
            raise InputError(
                f"{quoted(pair[0])} could be one number or two; "
                "write it with a point, or put a space after its comma"
            )


def _require_no_digits(items: list[Number | str], number: Number, rules: Rules) -> None:
    """A lone 1158 is likely to be four digits, unless the rules can do something with it."""
    if rules.unary or rules.negation or rules.use == "repeat" or rules.decimal != "none":
        return
    typed = str(items[0]) if items else ""
    digits = typed if typed.isdecimal() else str(number)
    if len(digits) > 2 and digits.isdecimal():
        raise InputError(
            f"{digits} could be one number or its digits; "
            f"write '[{number}]' for one, or '{' '.join(digits)}'"
        )


def _require_marks_in_all_gaps(listed: str, hand: Hand) -> None:
    marks = len(_MARK.findall(listed))
    if marks and not marks == len(_MARKED_GAP.findall(listed)) == len(hand) - 1:
        raise InputError(f"{quoted(listed)} has marks in only some gaps; put one in each, or none")


def _require_last_is_target(items: list[Number | str], game: Game) -> None:
    """If the items are just a hand of the game, as `2 0 2 6` is, the target may be missing."""
    if len(items) == 1 and game.numbers and str(items[0]) == "".join(map(str, game.numbers)):
        as_target, as_hand = f"= {items[0]}", str(items[0])
    elif len(items) == game.hand_size and game.cards and _may_be_dealt(items, game):
        as_hand = " ".join(map(str, items))
        as_target = " = ".join(as_hand.rsplit(" ", 1))
    else:
        return
    raise InputError(
        f"{items[-1]} could be the target, or one of the numbers with no target given; "
        f"write '{as_target}', or '{as_hand} = TARGET'"
    )


def _may_be_dealt(items: list[Number | str], game: Game) -> bool:
    """Whether the last item is as likely a card as the others."""
    others, last = list(map(read_number, items[:-1])), read_target(items[-1])
    if isinstance(game.cards, range):
        return last in game.cards
    # Four fours is also played with four threes.
    return others.count(last) < game.cards.count(last) or (game.splits_digits and last in others)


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
    listed, target = _listed_and_target(numbers)
    return [item for item in _SEPARATORS.split(listed) if item], target


def _listed_and_target(line: str) -> tuple[str, str | None]:
    if len(line) > LONGEST_LINE and len(line.partition("#")[0]) > LONGEST_LINE:
        raise InputError(f"the puzzle is over {LONGEST_LINE:,} characters long; check the line")
    listed, equals, target = strip_comment(line).partition("=")
    if ")" in listed or "]" in listed:
        listed = _without_list_number(without_numpy(listed))
    if not equals and listed.count(":") == 1:
        listed, target = _round_a_colon(listed)
        equals = ":"
    words = listed.split() if "," in listed else []
    for word in words:
        if THOUSANDS.fullmatch(word.rstrip(",")) and (len(words) > 1 or ",0" in word):
            raise InputError(
                f"{quoted(word)} could be one number or several; "
                "drop its comma, or put a space after it"
            )
    return listed, target if equals else None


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


def _without_repeated_target(
    items: list[Number | str], target: Target, game: Game
) -> list[Number | str]:
    """One number more than the game deals is the target again, if it is no card."""
    if game.hand_size is None or len(_split_digits(items[:-1], game)) != game.hand_size:
        return items
    last = read_number(items[-1])
    is_target = last == read_target(target) and (last == game.target or last not in game.cards)
    return items[:-1] if is_target else items


def _require_no_digits_and_target(items: list[Number | str], game: Game) -> None:
    if len(items) == 2 and game.splits_digits and len(_split_digits(items[:1], game)) >= 4:
        first, last = items
        raise InputError(
            f"{quoted(last)} could be a number or the target; write '{first} = {last}', "
            "or put spaces between all the numbers"
        )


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
