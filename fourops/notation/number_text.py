"""Reads one given number or one target, as people type it or as a program passes it."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Rational, Real

from fourops.models.errors import InputError, quoted
from fourops.models.puzzle import NUMBER_DIGITS, TARGET_DIGITS, Number

Target = int | Fraction | Decimal | float | str

NUMBER_LIMIT = 10**NUMBER_DIGITS
_TARGET_LIMIT = 10**TARGET_DIGITS
_LARGEST_EXACT_FLOAT = 2**53 - 1
LONGEST_LINE = 10_000
# From this power of ten, a spreadsheet shows a number rounded, and saves what it shows.
_ROUNDED_FROM = 11
# Making a Fraction takes as long as reading a whole hand, and targets repeat.
_whole_fraction = lru_cache(maxsize=4096)(Fraction)
CARDS = {"a": 1, "t": 10, "j": 11, "q": 12, "k": 13}
# Not NFKC, which would quietly turn 3² into 32.
FROM_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
TO_ASCII = FROM_FULL_WIDTH | str.maketrans("−–→⇒⟶⟹、\ufeff\u200b", "--====,  ")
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


def without_numpy(text: str) -> str:
    """`np.int64(4)`, as pandas saves the items of a list, as 4."""
    return _NUMPY_SCALAR.sub(r"\1", text) if "(" in text else text


def read_number(item: object) -> Number:
    if isinstance(item, str):
        return _number_from_text(item[:LONGEST_LINE])
    if type(item) is int or (isinstance(item, Integral) and not isinstance(item, bool)):
        return _within_range(int(item))
    if isinstance(item, Rational) and not isinstance(item, bool):
        return _within_range(Fraction(int(item.numerator), int(item.denominator)))
    if isinstance(item, float) and _LARGEST_EXACT_FLOAT < abs(item) < math.inf:
        raise InputError(f"{item} has lost digits as a float; give it as an integer or as text")
    return _number_from_text(str(item)[:LONGEST_LINE])


@lru_cache(maxsize=1024)
def _number_from_text(typed: str) -> Number:
    text = _without_exponent(typed.translate(TO_ASCII).strip())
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


def read_target(target: object) -> Fraction:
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
    if max(abs(top), bottom) >= NUMBER_LIMIT:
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
    if len(target) > LONGEST_LINE:
        raise _target_too_long()
    target = " ".join(without_numpy(target).split())
    text = re.sub(r"(?<=[-+/])\s+|\s+(?=/)", "", target.translate(TO_ASCII).strip())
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
