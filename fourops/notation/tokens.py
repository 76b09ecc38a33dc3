"""Cuts an expression's text into numbers, brackets and the operators' spellings."""

import re
from collections.abc import Iterable

from fourops.models.operators import NEGATION, UNARY, symbols_by_spelling
from fourops.notation.number_text import FROM_FULL_WIDTH
from fourops.notation.respelling import respelled

UNKNOWN = "?"
"""In a tree, an operator that no rules allow. One with a single operand has 1 as its other."""
FRACTION = "\\frac"
ROOT_INDEX = "\\rootindex"
"""Stands after a root sign that has an index other than 2."""

_UNKNOWN_INFIX = ("//", "%", "\\%", "mod", "\\mod", "\\bmod", "&")
_UNKNOWN_FUNCTIONS = ("pow", "abs", "floor", "ceil", "round", "int", "log", "exp")


def _unary_tables() -> tuple[dict[str, str], dict[str, str]]:
    prefix = {"∛": UNKNOWN}
    for function in _UNKNOWN_FUNCTIONS:
        prefix[function] = prefix["\\" + function] = UNKNOWN
    postfix: dict[str, str] = {}
    for name, operator in UNARY.items():
        table = postfix if operator.notation == "postfix" else prefix
        table.update(dict.fromkeys(operator.all_spellings, name))
        if operator is not NEGATION:
            # Any may be called by its name, as in `factorial(4)`.
            calls = (name, name.replace("-", "_"), name.replace("-", " "), "\\" + name)
            prefix.update(dict.fromkeys(calls, name))
    return prefix, postfix


INFIX = dict.fromkeys(_UNKNOWN_INFIX, UNKNOWN) | symbols_by_spelling()
"""For each spelling of a binary operator, its symbol."""
PREFIX, POSTFIX = _unary_tables()
"""For each spelling that stands before or after one operand, the operator's name in `UNARY`."""
SPELLINGS = (*INFIX, *PREFIX, *POSTFIX)


def any_of(texts: Iterable[str]) -> str:
    """A pattern for any of the texts, which takes the longest that fits."""
    return "|".join(map(re.escape, sorted(set(texts), key=lambda text: (-len(text), text))))


_BRACKETS_AND_SPACES = {
    "[": "【〔⟦",
    "]": "】〕⟧",
    "(": "⟨〈",
    ")": "⟩〉",
    " ": "\u200b\u200c\u200d\u2060\ufe0f\ufeff",
}
_SYMBOLS = INFIX | {sign: UNARY[name].symbol for sign, name in POSTFIX.items()}
_TO_ASCII: dict[int, int | str] = {
    **FROM_FULL_WIDTH,
    **{ord(sign): symbol for sign, symbol in _SYMBOLS.items() if not sign.isascii()},
    **{ord(sign): plain for plain, signs in _BRACKETS_AND_SPACES.items() for sign in signs},
}
_LATEX_SYNONYMS = {
    **dict.fromkeys(("\\dfrac", "\\tfrac", "\\cfrac"), FRACTION),
    **dict.fromkeys(("\\{", "\\lbrace"), "{"),
    **dict.fromkeys(("\\}", "\\rbrace"), "}"),
}
_DECORATION = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad|boxed|text(?:bf|rm)?|math(?:bf|rm))"
    r"(?![a-zA-Z])|\\[,;:! ()\[\]]|[$`]"
)
_ROOT_WITH_INDEX = re.compile(r"(\\sqrt|(?:sqrt|√)(?= ?\[\d{1,9}\] ?[{(\d]))\s*\[(2\])?")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_EXPONENT = re.compile(f"⁻?[{_SUPERSCRIPTS}]+")
_TO_DIGITS = str.maketrans("⁻" + _SUPERSCRIPTS, "-0123456789")

_NUMBER = re.compile(r"\d*\.(?:\d+|\(\d+\))|\d+")
_WORD = re.compile(r"\\?[a-zA-Z]+")
_LONG_SIGNS = (sign for sign in SPELLINGS if len(sign) > 1 and not _WORD.fullmatch(sign))
_TOKEN = re.compile(rf"{_NUMBER.pattern}|{any_of(_LONG_SIGNS)}|{_WORD.pattern}|\\[{{}}]|\S")


def tokens_of(text: str) -> list[str]:
    r"""LaTeX that only lays the text out is dropped.

    >>> tokens_of(r"\left(2³ × .\overline{4}\right)")
    ['(', '2', '^', '{', '3', '}', '*', '.(4)', ')']
    """
    text = respelled(plain_signs(text))
    text = _EXPONENT.sub(lambda power: f"^{{{power[0].translate(_TO_DIGITS)}}}", text)
    text = _ROOT_WITH_INDEX.sub(_mark_index, text)
    text = _DECORATION.sub(" ", text).replace("\\*", "*")
    return [_LATEX_SYNONYMS.get(token, token) for token in _TOKEN.findall(text)]


def is_number(token: str) -> bool:
    return _NUMBER.match(token) is not None


def plain_signs(text: str) -> str:
    """The text with full-width and typographic signs made ASCII."""
    return text if text.isascii() else text.translate(_TO_ASCII)


def _mark_index(root: re.Match[str]) -> str:
    return f"{root[1]} " if root[2] else f"{root[1]}{ROOT_INDEX}["
