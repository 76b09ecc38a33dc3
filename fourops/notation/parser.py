"""The one expression parser. It reads what `printing` writes, and what people and models write."""

import re
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from fourops.models.errors import InputError, quoted
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Negation,
    Operation,
    Unary,
)
from fourops.models.operators import (
    FACTORIAL,
    FOUR_OPERATORS,
    NEGATION,
    OPERATORS,
    POWER,
    ROOT,
    symbols_by_spelling,
)
from fourops.notation.printing import show

MOST_CHARACTERS = 10_000
MOST_NUMBERS = 100
DEEPEST = 200
# Python refuses to convert an integer of more than 4,300 digits to or from text. That leaves this
# many for long numbers, beside a hundred usual ones.
_USUAL_DIGITS = 20
_MOST_DIGITS = 2000

_SYMBOLS = symbols_by_spelling()
_BRACKETS_AND_SPACES = {
    "[": "【〔⟦",
    "]": "】〕⟧",
    "(": "⟨〈",
    ")": "⟩〉",
    " ": "\u200b\u200c\u200d\u2060\ufe0f\ufeff",
}
_TO_ASCII: dict[int, int | str] = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **{ord(sign): symbol for sign, symbol in _SYMBOLS.items() if not sign.isascii()},
    **{ord(sign): plain for plain, signs in _BRACKETS_AND_SPACES.items() for sign in signs},
}
_DECORATION = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad|boxed|text(?:bf|rm)?|math(?:bf|rm))"
    r"(?![a-zA-Z])|\\[,;:! ()\[\]]|[$`~]"
)
_EXOTIC = re.compile(r"[^-+*/()0-9 ]")
_LONGEST_COMMON = 200
_USUAL_NUMBER = re.compile(r"([1-9][0-9]{0,17})")
_SIGNS = r"\*\*?|//?|\\?[a-zA-Z]+|\\[{}%]|\S"
_TOKEN = re.compile(rf"[-+()]|\d+(?:\.\d+)?|\.\d+|{_SIGNS}")
_WIDER_TOKEN = re.compile(rf"\d*\.(?:\d+|\(\d+\))|\d+|{_SIGNS}")
# A bar or a dot over the digits after the point, in LaTeX or as a combining mark.
_BARRED = re.compile(
    r"\.(?:\\(?:overline|bar|dot) ?(?:\{\d{1,99}\}|\d)|(?:\d[\u0304\u0305\u0307]){1,99})(?!\d)"
)
_ROOT_WITH_INDEX = re.compile(r"(\\sqrt|(?:sqrt|√)(?= ?\[\d{1,9}\] ?[{(\d]))\s*\[(2\])?")
_INDEX = "\\rootindex"
_FRACTION_OF_DIGITS = re.compile(r"(\\[dtc]?frac)\s*(\d|\{\d+\})\s*(\d)?")
_FRACTION = "\\frac"
_SPELLINGS = {
    **_SYMBOLS,
    **dict.fromkeys(("\\dfrac", "\\tfrac", "\\cfrac"), _FRACTION),
    **dict.fromkeys(("\\{", "\\lbrace"), "{"),
    **dict.fromkeys(("\\}", "\\rbrace"), "}"),
}
_FOUR = frozenset(FOUR_OPERATORS)
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_NEGATE, _OVER = "negate", "over"
_AWAIT_BRACES = {_FRACTION, _OVER}
_APPLY_ROOT, _APPLY_FACTORIAL, _APPLY_UNKNOWN = ROOT.name, FACTORIAL.name, "apply"
UNKNOWN = "?"
"""In a tree, an operator that no rules allow. One with a single operand has 1 as its other."""
_BINDING = {symbol: operator.precedence for symbol, operator in OPERATORS.items()}
_BINDING |= {_NEGATE: NEGATION.precedence, UNKNOWN: _BINDING["*"]}
_BINDING |= dict.fromkeys((_OVER, _APPLY_ROOT, _APPLY_FACTORIAL, _APPLY_UNKNOWN), ROOT.precedence)
# An operator first finishes those before it that may stand, unbracketed, as its left operand.
_FINISHES = {symbol: operator.binding(on_right=False) for symbol, operator in OPERATORS.items()}
_FINISHES[UNKNOWN] = _FINISHES["*"]
_FOREIGN_INFIX = {"//", "%", "\\%", "mod", "\\mod", "\\bmod", "&"}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_EXPONENT = re.compile(f"⁻?[{_SUPERSCRIPTS}]+")
_TO_DIGITS = str.maketrans("⁻" + _SUPERSCRIPTS, "-0123456789")
_FOREIGN_FUNCTIONS = ("pow", "abs", "floor", "ceil", "round", "int", "log", "exp")
_PREFIXES = {ROOT.unicode: _APPLY_ROOT, "∛": _APPLY_UNKNOWN} | {
    slash + name: _APPLY_UNKNOWN if name in _FOREIGN_FUNCTIONS else name
    for slash in ("", "\\")
    for name in (ROOT.name, FACTORIAL.name, *_FOREIGN_FUNCTIONS)
}
OPERATOR_WORDS = {word for word in (*_FOREIGN_INFIX, *_PREFIXES) if word.isalpha()}


class ForeignNumber(Operation):
    """A number that cannot be a given one, such as `05`, as the fraction that it stands for."""

    __slots__ = ()


class Parsed(NamedTuple):
    expression: Expression
    further_operators: tuple[tuple[str, str], ...] = ()
    """Each beyond the four and the minus: "^", a unary one's name or UNKNOWN, with its spelling."""
    foreign_number: str | None = None
    """The first `ForeignNumber`, as it was written."""
    too_long: bool = False
    """Whether it has so many digits that some were not read."""
    foreign_steps: int = 0
    """Its roots and factorials, unless it was parsed for the wider rules."""


def plain_signs(text: str) -> str:
    """The text with full-width and typographic signs made ASCII."""
    return text if text.isascii() else text.translate(_TO_ASCII)


def parse_expression(text: str) -> Expression:
    """An expression that some rules allow, or InputError."""
    expression, operators, number, too_long, _ = parse(text, wider=True)
    if too_long:
        raise InputError("the numbers in the expression are too long")
    if foreign := dict(operators).get(UNKNOWN):
        raise InputError(f"{quoted(foreign)} has no place here; use + - * / ^, sqrt and !")
    if number:
        raise InputError(f"{quoted(number)} has no place here; write it without the leading 0")
    return expression


def parse(text: str, *, wider: bool = False) -> Parsed:
    """Raises InputError if the text is no expression. Nothing in it is ever executed.

    If `wider`, a number with a point is a `DecimalNumber`, and may repeat. Else `4.0` is a 4, and
    `2.5` is foreign.
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the expression is over {MOST_CHARACTERS:,} characters long")
    if _EXOTIC.search(text):
        text = _FRACTION_OF_DIGITS.sub(_brace_arguments, plain_signs(text))
        text = _EXPONENT.sub(lambda power: f"^{{{power[0].translate(_TO_DIGITS)}}}", text)
        text = with_plain_repeats(text) if wider else text
        if "[" in text:
            text = _ROOT_WITH_INDEX.sub(lambda r: r[1] + (" " if r[2] else _INDEX + "["), text)
        text = _DECORATION.sub(" ", text).replace("\\*", "*")
    return _Parser(wider).read((_WIDER_TOKEN if wider else _TOKEN).findall(text))


def with_plain_repeats(text: str) -> str:
    """The text with each repeating decimal written as `.(4)`."""
    return _BARRED.sub(_repeating_decimals, text)


def parse_common(text: str) -> tuple[Expression, str] | None:
    """A quick way for short text in digits, + - * / and round brackets; None for all other.

    It gives the tree, and the tree as it is printed. Answers differ in their numbers far more
    than in their shapes, so each shape is parsed once.
    """
    if len(text) > _LONGEST_COMMON:
        return None
    pieces = _USUAL_NUMBER.split(text)
    shape = _shape_of("1".join(pieces[::2]))
    if shape is None:
        return None
    numbers = tuple(pieces[1::2])
    nodes: list[Expression] = [*map(int, numbers)]
    for operator, left, right in shape.steps:
        operands = operator, nodes[left], nodes[right]
        nodes.append(Operation(*operands) if operator else Negation(nodes[left]))
    return nodes[-1], shape.template % numbers


class _Shape(NamedTuple):
    steps: list[tuple[str, int, int]]
    """Each operator, or "" for a minus, with its operands' places among the numbers and steps."""
    template: str


@lru_cache(maxsize=4096)
def _shape_of(skeleton: str) -> _Shape | None:
    # A 0 that is left over began a number, and two 1s together were one long number.
    if _EXOTIC.search(skeleton) or "0" in skeleton or "11" in skeleton or "**" in skeleton:
        return None
    try:
        tree = parse_expression(skeleton)
    except InputError:
        return None
    steps: list[tuple[str, int, int]] = []
    numbers, places = skeleton.count("1"), count()

    def place_of(node: Expression) -> int:
        if isinstance(node, int):
            return next(places)
        if isinstance(node, Negation):
            steps.append(("", place_of(node.operand), 0))
        elif isinstance(node, Operation):
            steps.append((node.operator, place_of(node.left), place_of(node.right)))
        return numbers + len(steps) - 1

    place_of(tree)
    return _Shape(steps, show(tree).replace("1", "%s"))


def _repeating_decimals(match: re.Match[str]) -> str:
    return f".({_ascii_digits(match[0])})"


def _ascii_digits(text: str) -> str:
    return "".join([str(int(sign)) for sign in text if sign.isdecimal()])


def _brace_arguments(match: re.Match[str]) -> str:
    return match[1] + "".join(f"{{{digits}}}" for digits in match.groups()[1:] if digits)


class _Parser:
    """Operator precedence with two stacks: no recursion for deep brackets to exhaust."""

    def __init__(self, wider: bool) -> None:
        self.wider = wider
        self.further_operators: dict[str, str] = {}
        self.foreign_number: str | None = None
        self.numbers = self.digits = self.depth = self.unary_signs = self.unary_steps = 0
        self.operands: list[Expression] = []
        self.pending: list[str] = [""]

    def read(self, tokens: list[str]) -> Parsed:
        operands, pending = self.operands, self.pending
        wants_operand, previous = True, ""
        for token in tokens:
            # What nearly every answer is made of comes first, and is handled in place.
            if token[-1].isdecimal() or (token[-1] == ")" and len(token) > 1):
                if not wants_operand or pending[-1] in _AWAIT_BRACES:
                    self._number_out_of_turn(token, previous, wants_operand)
                is_usual = len(token) < _USUAL_DIGITS and token[0] != "0" and "." not in token
                operands.append(int(token) if is_usual else self._unusual_number(token))
                self.numbers += 1
                wants_operand = False
            elif not wants_operand and token in _FOUR:
                if pending[-1] in _BINDING:
                    self._reduce(_FINISHES[token])
                pending.append(token)
                wants_operand = True
            else:
                if (plain := _SPELLINGS.get(token, token)) == POWER:
                    self.further_operators.setdefault(POWER, token)
                if wants_operand:
                    self._before(plain)
                else:
                    wants_operand = self._after(plain, previous)
            previous = token
        if self.numbers > MOST_NUMBERS:
            raise InputError(f"the expression has over {MOST_NUMBERS} numbers")
        if wants_operand:
            raise InputError("the expression breaks off" if tokens else "there is no expression")
        self._reduce(1)
        if self.pending[-1]:
            raise InputError(f"{quoted(self.pending[-1])} is never closed")
        too_long = self.digits > _MOST_DIGITS
        foreign_steps = 0 if self.wider else self.unary_steps
        further = tuple(self.further_operators.items())
        return Parsed(self.operands[0], further, self.foreign_number, too_long, foreign_steps)

    def _before(self, token: str) -> bool:
        """A token where an operand is due. It still is afterwards."""
        if self.pending[-1] in _AWAIT_BRACES and token != "{":
            raise InputError("\\frac needs two parts in braces")
        if token in _CLOSING or token == _FRACTION:
            self.pending.append(token)
            self.depth += token != _FRACTION
        elif token == "-":
            self.pending.append(_NEGATE)
            self.unary_signs += 1
        elif token in _PREFIXES:
            name = _PREFIXES[token]
            self.further_operators.setdefault(UNKNOWN if name == _APPLY_UNKNOWN else name, token)
            self.pending.append(name)
            self.unary_signs += 1
        elif token == _INDEX and self.pending[-1] == _APPLY_ROOT:
            self.further_operators.setdefault(UNKNOWN, "\\sqrt[n]")
            self.pending[-1] = _APPLY_UNKNOWN
        elif token != "+":
            raise InputError(f"{quoted(token)} stands where a number should")
        if self.depth > DEEPEST or self.unary_signs > DEEPEST:
            raise InputError(f"the expression is nested over {DEEPEST} deep")
        return True

    def _after(self, token: str, previous: str) -> bool:
        """A token that follows an operand. Returns whether another operand is due."""
        if token in (")", "]", "}"):
            return self._close(token)
        if token == FACTORIAL.symbol:
            self._apply_factorial(is_double=previous == token)
            return False
        if token in _FOREIGN_INFIX or (token == "," and self.further_operators):
            self.further_operators.setdefault(UNKNOWN, token)
        elif token in _CLOSING or token == _FRACTION or token in _PREFIXES:
            self._push_operator("*")
            return self._before(token)
        elif token not in OPERATORS:
            raise InputError(f"{quoted(token)} stands where an operator should")
        self._push_operator(token if token in OPERATORS else UNKNOWN)
        return True

    def _apply_factorial(self, *, is_double: bool) -> None:
        self.unary_signs += 1
        if self.unary_signs > DEEPEST:
            raise InputError(f"the expression is nested over {DEEPEST} deep")
        # So `√9!` is 6: the root of a factorial is never rational from 2! on.
        self._reduce(ROOT.precedence)
        # `3!!` is the double factorial, which is not `(3!)!`.
        name = UNKNOWN if is_double else FACTORIAL.name
        self.further_operators.setdefault(name, "!!" if is_double else "!")
        operand = self.operands[-1]
        self.operands[-1] = Operation(name, operand, 1) if is_double else Unary(name, operand)
        self.unary_steps += not is_double

    def _close(self, token: str) -> bool:
        self._reduce(1)
        if _CLOSING.get(self.pending[-1]) != token:
            raise InputError(f"{quoted(token)} closes no bracket of its shape")
        self.pending.pop()
        self.depth -= 1
        if self.pending[-1] == _FRACTION:
            self.pending[-1] = _OVER
            return True
        if self.pending[-1] == POWER and token == "}":
            # A raised exponent ends here, so `2³!` is 8!.
            self.pending.pop()
            self._combine(POWER)
        return False

    def _number_out_of_turn(self, token: str, previous: str, wants_operand: bool) -> None:
        if wants_operand:
            raise InputError("\\frac needs two parts in braces")
        if previous[-1].isdecimal():
            raise InputError(f"an operator is missing before {quoted(token)}")
        self._push_operator("*")

    def _unusual_number(self, token: str) -> Expression:
        self.digits += len(token)
        if self.digits > _MOST_DIGITS:
            self.foreign_number = self.foreign_number or token
            return 1
        whole, point, decimals = token.partition(".")
        has_leading_zero = whole.startswith("0") and len(whole) > 1
        if self.wider and point and not has_leading_zero:
            repeats = decimals.endswith(")")
            return DecimalNumber(_ascii_digits(whole), _ascii_digits(decimals), repeats)
        decimals = decimals.strip("()").rstrip("0")
        number = int(whole + decimals or "0")
        if not decimals and not has_leading_zero:
            return number
        self.foreign_number = self.foreign_number or token
        # Not `10 ** len(decimals)`, which is a float once this module is compiled.
        return ForeignNumber("/", number, int("1" + "0" * len(decimals)))

    def _push_operator(self, operator: str) -> None:
        self._reduce(_FINISHES[operator])
        self.pending.append(operator)

    def _reduce(self, binding: int) -> None:
        pending, operands = self.pending, self.operands
        while _BINDING.get(pending[-1], 0) >= binding:
            operator = pending.pop()
            if operator == _NEGATE:
                operands[-1] = Negation(operands[-1])
            elif operator == _APPLY_UNKNOWN:
                operands[-1] = Operation(UNKNOWN, operands[-1], 1)
            elif operator in (_APPLY_ROOT, _APPLY_FACTORIAL):
                operands[-1] = Unary(operator, operands[-1])
                self.unary_steps += 1
            else:
                self._combine("/" if operator == _OVER else operator)

    def _combine(self, operator: str) -> None:
        right = self.operands.pop()
        self.operands[-1] = Operation(operator, self.operands[-1], right)
