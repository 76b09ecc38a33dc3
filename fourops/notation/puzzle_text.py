"""Reads a puzzle as people type it, or as a program passes it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import chain, islice
from numbers import Integral, Rational, Real
from typing import Any, TypeGuard

from fourops.models.errors import InputError, quoted, reads
from fourops.models.games import GAMES, Game, game_of
from fourops.models.puzzle import NUMBER_DIGITS, TARGET_DIGITS, Hand, Number, Puzzle
from fourops.models.rules import Rules

Target = int | Fraction | Decimal | float | str
Numbers = str | int | Iterable[int | Fraction | str]
Span = str | range | tuple[int, int]

_LONGEST_LINE = 10_000
_LONGEST_LIST = 1000
_MARKS = "□☐◻⬜■○◯〇?"
_MARK = re.compile(f"[{_MARKS}？]+")
_MARKED_GAP = re.compile(rf"\w\s*[{_MARKS}]+(?=\s*\w)")
_SEPARATORS = re.compile(rf"[\s,;\[\](){{}}'\"{_MARKS}]+")
_ARROW = re.compile(r"[-=]{1,2}>")
_FENCE = re.compile(r"(?:`{3,}|~{3,})\s*[A-Za-z]*")
_COMMA_BETWEEN_DIGITS = re.compile(r"(?<![\d.])(?<!\d,)\d+,\d+(?!,?\d|\.)")
_LIST_NUMBER = re.compile(r"^\d{1,9}\.?\)\s*(?=\S)")
_BRACKETED_NUMBER = re.compile(
    r"(\(\d{1,9}\)|\[\d{1,9}\](?=\s+\S+\s+\S))\s*(?![\s,;]*(?:[(\[]\d+[)\]]|$))(?=[-\w(\[])"
)
_RANGE = re.compile(r"(-?\d{1,18})(?:\s*\.\.\s*(-?\d{1,18}))?")
# What may be a series, as `2 4 .. 10`, `2 4 6..10` and `2, 4..10` are. `1 3..9` does not look so.
_SERIES = re.compile(
    r"(?<![^\s,;\[({])(?=(?:(-?\d{1,18})[\s,;]+)?"
    r"(-?\d{1,18})([\s,;]+)(-?\d{1,18})(\s*\.\.\s*)(-?\d{1,18}))"
)
_THOUSANDS_IN_A_RANGE = re.compile(r"\.\.\s*-?\d{1,3},\d{3}(?!\d)|(?<!\d)\d{1,3},\d{3}\s*\.\.")


@reads("numbers")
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
    # A bad target that stands in the line is a fault of `numbers`.
    value_of = _target_value if target is None else read_target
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
            raise InputError(
                "there is no target; give one with `target`, '= 24' or `game`", field="target"
            )
        if isinstance(items[-1], _InRange):
            raise InputError("a range gives no target; give one with `target`, '= 24' or `game`")
        _require_last_is_target(items, game)
        *items, target = items
    elif stated is None and isinstance(numbers, str):
        items = _without_repeated_target(items, target, game)
    elif strict and stated and read_target(stated) != read_target(target):
        raise InputError(
            f"there are two targets: {read_target(stated)} after the numbers, "
            f"and {read_target(target)} as the target; leave one out"
        )
    hand, value = _hand(items, game), value_of(target)
    if len(hand) > 1 or hand[0] != value:
        _require_one_hand(numbers, items, hand, game.rules)
    return Puzzle(hand, value, game.rules)


def takes_last_as_target(numbers: Numbers | None, target: Target | None, game: Game) -> bool:
    """Whether nothing else gives the target, so that a forgotten one costs the last number."""
    if target is not None or marked_game(numbers, game).target is not None:
        return False
    return not isinstance(numbers, str) or _items_and_target(numbers)[1] is None


@reads("numbers")
def marked_game(numbers: Numbers | None, game: Game) -> Game:
    """Boxes or marks where the operators go, as in `1 ? 2 ? 3 = 6`, fix the order.

    Between the digits 1 to 9 they are komachi, unless the user has said otherwise.
    """
    if not isinstance(numbers, str) or not _MARK.search(numbers):
        return game
    listed = _strip_comment(numbers).partition("=")[0]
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


@reads("numbers")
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
        match = _RANGE.fullmatch(_strip_comment(text))
        if not match:
            raise InputError.about_value(name, text, "give a range such as 100..999")
        numbers = range(int(match[1]), int(match[2] or match[1]) + 1)
    if not numbers or numbers.step != 1:
        raise InputError(f"{name} must run upwards in steps of 1, as in 100..999", field=name)
    return numbers


def _strip_comment(line: str) -> str:
    """The line in ASCII signs with its comment gone; empty if it holds no puzzle."""
    text = line.translate(_TO_ASCII).partition("#")[0].strip()
    return _ARROW.sub("=", text) if ">" in text else text


def is_blank_line(line: str) -> bool:
    """Whether it holds only separators, a comment or a fence of Markdown."""
    text = _strip_comment(line)
    return not text.strip(",; \t") or bool(_FENCE.fullmatch(text))


def _is_plain_hand(numbers: Any) -> TypeGuard[Sequence[int]]:
    """What data sets and training loops pass, which needs no reading."""
    for number in numbers:
        if type(number) is not int or not 0 <= number < _NUMBER_LIMIT:
            return False
    return 1 < len(numbers) <= _LONGEST_LIST


def _require_among(hand: Hand, rules: Rules) -> None:
    for number in rules.require:
        if number not in hand:
            raise InputError(
                f"`require` names {number}, which is not among the numbers", field="require"
            )
        if rules.use != "repeat" and rules.require.count(number) > hand.count(number):
            raise InputError(
                f"`require` names {number} more often than it is given", field="require"
            )


def _require_one_hand(
    numbers: Numbers | None, items: list[Number | str], hand: Hand, rules: Rules
) -> None:
    """Refuses numbers that were read by the rules, but may well have been meant otherwise."""
    _require_among(hand, rules)
    if isinstance(numbers, Iterable) and not isinstance(numbers, str):
        return
    line = str(numbers)
    if len(hand) == 1 and "[" not in _strip_comment(line):
        _require_no_digits(items, hand[0], rules)
    if not line.isascii() or "?" in line or _COMMA_BETWEEN_DIGITS.search(line):
        listed = _listed_and_target(line)[0]
        _require_marks_in_all_gaps(listed, hand)
        if len(hand) > 2 and (pair := _COMMA_BETWEEN_DIGITS.search(listed)):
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
    first, colon, _ = _strip_comment(str(line)).partition(":")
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
    if ".." not in listed:
        return [item for item in _SEPARATORS.split(listed) if item], target
    _require_plain_ranges(listed)
    words = _SEPARATORS.split(re.sub(r"\s*\.\.\s*", "..", listed))
    items = list(islice(chain.from_iterable(map(_spelled_out, words)), _LONGEST_LIST + 1))
    if len(items) > _LONGEST_LIST:
        raise InputError(f"there are over {_LONGEST_LIST:,} numbers; check the range")
    return items, target


class _InRange(int):
    """A number that `1..9` stands for. It is one of the hand, and never the target."""


def _require_plain_ranges(listed: str) -> None:
    if match := _THOUSANDS_IN_A_RANGE.search(listed):
        raise InputError(
            f"{quoted(match[0].strip('. '))} could be one number or two; "
            "drop its comma, or put a space after it"
        )
    for earlier, before, gap, first, dots, last in _SERIES.findall(listed):
        step, rest = int(first) - int(before), int(last) - int(first)
        looks_so = "," in gap or dots != ".." or (earlier and int(before) - int(earlier) == step)
        if looks_so and abs(step) > 1 and step * rest > 0 and not rest % step:
            raise InputError(
                f"{quoted(before + gap + first + dots + last)} could go in steps of {abs(step)} "
                "or of 1; write the numbers out"
            )


def _spelled_out(word: str) -> Iterable[Number | str]:
    """The numbers of a range, upwards or downwards. Any other word stays as it is."""
    if not (match := _RANGE.fullmatch(word)) or not match[2]:
        return [word] if word else []
    first, last = int(match[1]), int(match[2])
    step = 1 if first <= last else -1
    return map(_InRange, range(first, last + step, step))


def _listed_and_target(line: str) -> tuple[str, str | None]:
    if len(line) > _LONGEST_LINE and len(line.partition("#")[0]) > _LONGEST_LINE:
        raise InputError(f"the puzzle is over {_LONGEST_LINE:,} characters long; check the line")
    listed, equals, target = _strip_comment(line).partition("=")
    if ")" in listed or "]" in listed:
        listed = _without_list_number(_without_numpy(listed))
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
    is_list = [
        ".." in side or len(_SEPARATORS.sub(" ", side).split()) > 1 for side in (left, right)
    ]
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
    if isinstance(items[-1], _InRange):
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


# One given number, or one target.

_NUMBER_LIMIT = 10**NUMBER_DIGITS
_TARGET_LIMIT = 10**TARGET_DIGITS
_LARGEST_EXACT_FLOAT = 2**53 - 1
# From this power of ten, a spreadsheet shows a number rounded, and saves what it shows.
_ROUNDED_FROM = 11
# Making a Fraction takes as long as reading a whole hand, and targets repeat.
_whole_fraction = lru_cache(maxsize=4096)(Fraction)
CARDS = {"a": 1, "t": 10, "j": 11, "q": 12, "k": 13}
# Not NFKC, which would quietly turn 3² into 32.
FROM_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_TO_ASCII = FROM_FULL_WIDTH | str.maketrans("−–→⇒⟶⟹、\ufeff\u200b", "--====,  ")
_SCIENTIFIC = re.compile(r"[-+]?\d(?:[.,](\d{1,30}))?[eE]([-+]?\d{1,3})")
_WHOLE = re.compile(r"\+?(\d+)(?:\.0+|,00?)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d\d?")
_LIST = re.compile(r"[-+]?\d+(?:,[1-9]\d*)+")
_NUMPY_SCALAR = re.compile(r"\b(?:np|numpy)\.(?:u?int\d+|float\d+|str_)\('?([^()']*)'?\)")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_RATIONAL = re.compile(r"[-+]?(?:\d+/\d+|\d+\.?\d*|\.\d+)")
_SIGNED = re.compile(r"[-+]?(?:\d{1,99}(?:/\d{1,99})?|\d{0,99}\.\d{1,99})")
# `1.500` is fifteen hundred in much of the world, and nobody needs its 0 for one and a half.
_POINTED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d\d0")
# A float's text is rounded at about this many digits, as for a third.
_ROUNDED_DIGITS = 15


def read_number(item: object) -> Number:
    if isinstance(item, str):
        return _number_from_text(item[:_LONGEST_LINE])
    if type(item) is int or (isinstance(item, Integral) and not isinstance(item, bool)):
        return _within_range(int(item))
    if isinstance(item, Rational) and not isinstance(item, bool):
        return _within_range(Fraction(int(item.numerator), int(item.denominator)))
    if isinstance(item, float) and _LARGEST_EXACT_FLOAT < abs(item) < math.inf:
        raise InputError(f"{item} has lost digits as a float; give it as an integer or as text")
    return _number_from_text(str(item)[:_LONGEST_LINE])


@lru_cache(maxsize=1024)
def _number_from_text(typed: str) -> Number:
    text = _without_exponent(typed.translate(_TO_ASCII).strip())
    # In a spreadsheet, `=1/2` is the way to type a half that does not become a date.
    text = text.removeprefix("=")
    if match := _WHOLE.fullmatch(text):
        digits = match[1].lstrip("0") or "0"
        if len(digits) > NUMBER_DIGITS:
            raise InputError(f"{quoted(text)} is too large; give numbers below 10^{NUMBER_DIGITS}")
        return int(digits)
    if text.lower() in CARDS:
        return CARDS[text.lower()]
    return _within_range(_signed_fraction(text))


@reads("target")
def read_target(target: object) -> Fraction:
    return _target_value(target)


def _target_value(target: object) -> Fraction:
    if type(target) is int and -_TARGET_LIMIT < target < _TARGET_LIMIT:
        return _whole_fraction(target)
    if isinstance(target, Rational) and not isinstance(target, bool):
        value = Fraction(int(target.numerator), int(target.denominator))
    elif isinstance(target, Real | Decimal) and not isinstance(target, bool):
        value = _target_from_decimal(target)
    else:
        value = _target_from_text(str(target))
    if abs(value.numerator) >= _TARGET_LIMIT or value.denominator >= _TARGET_LIMIT:
        raise _target_too_long()
    return value


def _without_numpy(text: str) -> str:
    """`np.int64(4)`, as pandas saves the items of a list, as 4."""
    return _NUMPY_SCALAR.sub(r"\1", text) if "(" in text else text


def _signed_fraction(text: str) -> Fraction:
    if not _SIGNED.fullmatch(text):
        raise InputError(
            f"{quoted(text)} is not a number to play; give one such as 7, -1, 1/2 or 0.5, or ATJQK"
        )
    if _POINTED_THOUSANDS.fullmatch(text):
        raise InputError(f"{quoted(text)} could be thousands; drop its point, or its last 0")
    if _looks_rounded(text):
        raise InputError(
            f"{quoted(text)} is not a number to play, as it looks rounded; give a fraction"
        )
    try:
        return Fraction(text)
    except ZeroDivisionError:
        raise InputError(f"{quoted(text)} divides by zero; change its divisor") from None


def _looks_rounded(text: str) -> bool:
    whole, _, decimals = text.partition(".")
    return bool(decimals.strip("0")) and len((whole + decimals).strip("-+0")) >= _ROUNDED_DIGITS


def _require_unrounded(target: str) -> None:
    if _looks_rounded(target):
        raise InputError(f"the target {quoted(target)} looks rounded; give a fraction, such as 1/3")


def _within_range(number: Number) -> Number:
    top, bottom = number.as_integer_ratio()
    if max(abs(top), bottom) >= _NUMBER_LIMIT:
        raise InputError(
            f"a number is out of range; give at most {NUMBER_DIGITS} digits, or a fraction of such"
        )
    return top if bottom == 1 else number


def _without_exponent(text: str) -> str:
    """`2.4E+01` as 24."""
    if not (match := _SCIENTIFIC.fullmatch(text)):
        return text
    decimals, exponent = match[1] or "", int(match[2])
    if decimals and exponent > len(decimals) and exponent >= _ROUNDED_FROM:
        raise InputError(f"{quoted(text)} may have lost digits; write the number out in full")
    return f"{Decimal(text.replace(',', '.')):f}"


def _target_from_decimal(target: Real | Decimal) -> Fraction:
    # Through its text, so that the float 0.1 means one tenth.
    decimal = Decimal(str(target))
    if not decimal.is_finite():
        raise InputError(f"the target cannot be {target}; give a number such as 24, -7/2 or 3.5")
    if isinstance(target, float) and abs(target) > _LARGEST_EXACT_FLOAT:
        raise InputError(f"{target} has lost digits as a float; give it as an integer or as text")
    if abs(decimal.adjusted()) > TARGET_DIGITS:
        raise _target_too_long()
    if not isinstance(target, Decimal):
        _require_unrounded(f"{decimal:f}")
    return Fraction(decimal)


@lru_cache(maxsize=1024)
def _target_from_text(target: str) -> Fraction:
    if len(target) > _LONGEST_LINE:
        raise _target_too_long()
    target = " ".join(_without_numpy(target).split())
    text = re.sub(r"(?<=[-+/])\s+|\s+(?=/)", "", target.translate(_TO_ASCII).strip())
    text = _without_exponent(text.removeprefix("="))
    if text.lower() in CARDS:
        return Fraction(CARDS[text.lower()])
    if _LIST.fullmatch(text) and (THOUSANDS.fullmatch(text) or _DECIMAL_COMMA.fullmatch(text)):
        raise _one_target_or_several(text)
    if THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    elif _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if len(text) > 4 * TARGET_DIGITS:
        raise _target_too_long()
    if not _RATIONAL.fullmatch(text):
        raise InputError(f"{quoted(text)} is not a target; give one number such as 24, -7/2 or 3.5")
    _require_unrounded(text)
    try:
        return Fraction(text)
    except ZeroDivisionError:
        raise InputError(f"the target {quoted(text)} divides by zero; change its divisor") from None


def _one_target_or_several(text: str) -> InputError:
    one = text.replace(",", "" if THOUSANDS.fullmatch(text) else ".")
    several = sorted(map(Decimal, text.split(",")))
    return InputError(
        f"the target {quoted(text)} could be one number or several; write {quoted(one)} for one, "
        f"or ask reach for `targets` {quoted(f'{several[0]}..{several[-1]}')}"
    )


def _target_too_long() -> InputError:
    return InputError(f"the target is too long; give {TARGET_DIGITS} digits at most")
