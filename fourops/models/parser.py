"""The one expression parser. It reads what `printing` writes, and what people and models write."""

import re
from typing import NamedTuple

from fourops.models.errors import InputError, quoted
from fourops.models.expression import Expression, Negation, Operation
from fourops.models.rules import OPERATORS

MOST_CHARACTERS = 10_000
MOST_NUMBERS = 100
DEEPEST = 200
# Python refuses to convert an integer of more than 4,300 digits to or from text.
_MOST_DIGITS = 4000

_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(sign): plain
    for plain, signs in {
        "+": "➕﹢",
        "-": "−–—‐‑‒﹣➖ー",
        "*": "×✕✖⨯·⋅∙•∗・﹡",
        "/": "÷∕⁄➗∶",
        "[": "【〔⟦",
        "]": "】〕⟧",
        "(": "⟨〈",
        ")": "⟩〉",
        " ": "\u200b\u200c\u200d\u2060\ufe0f\ufeff",
    }.items()
    for sign in signs
}
_DECORATION = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad|boxed|text(?:bf|rm)?|math(?:bf|rm))"
    r"(?![a-zA-Z])|\\[,;:! ()\[\]]|[$`~]"
)
_EXOTIC = re.compile(r"[^-+*/()0-9 ]")
_TOKEN = re.compile(r"[-+()]|\d+(?:\.\d+)?|\.\d+|\*\*?|//?|\\?[a-zA-Z]+|\\[{}%]|\S")
_FRACTION_OF_DIGITS = re.compile(r"(\\[dtc]?frac)\s*(\d|\{\d+\})\s*(\d)?")
_FRACTION = "\\frac"
_SPELLINGS = {
    **dict.fromkeys(("x", "X", "\\times", "\\cdot", "\\ast"), "*"),
    **dict.fromkeys(("\\div", ":"), "/"),
    **dict.fromkeys(("\\dfrac", "\\tfrac", "\\cfrac"), _FRACTION),
    **dict.fromkeys(("\\{", "\\lbrace"), "{"),
    **dict.fromkeys(("\\}", "\\rbrace"), "}"),
}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_OPERATORS = frozenset(OPERATORS)
_NEGATE, _OVER = "negate", "over"
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, _NEGATE: 3, _OVER: 4}
_FOREIGN_INFIX = {"**", "//", "^", "%", "\\%", "mod", "\\mod", "\\bmod", "&"}
_FOREIGN_POSTFIX = set("!⁰¹²³⁴⁵⁶⁷⁸⁹")
_FOREIGN_PREFIX = {"√", "∛"} | {
    slash + name
    for slash in ("", "\\")
    for name in ("sqrt", "pow", "factorial", "abs", "floor", "ceil", "round", "int", "log", "exp")
}


class Parsed(NamedTuple):
    expression: Expression
    foreign_operator: str | None = None
    """An operator other than the four, such as `**`. The tree then means nothing."""
    foreign_number: str | None = None
    """A number that no puzzle can give, such as `2.5` or `05`."""
    too_long: bool = False
    """Whether it has so many digits that some were not read."""


def plain_signs(text: str) -> str:
    """The text with full-width and typographic signs made ASCII."""
    return text if text.isascii() else text.translate(_TO_ASCII)


def parse_expression(text: str) -> Expression:
    """An expression in whole numbers and the four operators, or InputError."""
    expression, operator, number, _ = parse(text)
    if token := operator or number:
        raise InputError(f"{quoted(token)} has no place here; use whole numbers and + - * /")
    return expression


def parse(text: str) -> Parsed:
    """Raises InputError if the text is no expression. Nothing in it is ever executed."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the expression is over {MOST_CHARACTERS:,} characters long")
    if _EXOTIC.search(text):
        text = _FRACTION_OF_DIGITS.sub(_brace_arguments, plain_signs(text))
        text = _DECORATION.sub(" ", text)
    return _Parser().read(_TOKEN.findall(text))


def _brace_arguments(match: re.Match[str]) -> str:
    return match[1] + "".join(f"{{{digits}}}" for digits in match.groups()[1:] if digits)


class _Parser:
    """Operator precedence with two stacks: no recursion for deep brackets to exhaust."""

    def __init__(self) -> None:
        self.foreign_operator: str | None = None
        self.foreign_number: str | None = None
        self.numbers = self.digits = self.depth = self.minuses = 0
        self.operands: list[Expression] = []
        self.pending: list[str] = [""]

    def read(self, tokens: list[str]) -> Parsed:
        wants_operand, previous = True, ""
        for token in tokens:
            if token[-1].isdecimal():
                if not wants_operand:
                    if previous[-1].isdecimal():
                        raise InputError(f"an operator is missing before {quoted(token)}")
                    self._push_operator("*")
                self._push_number(token)
                wants_operand = False
            elif not wants_operand and token in _OPERATORS:
                self._push_operator(token)
                wants_operand = True
            else:
                token = _SPELLINGS.get(token, token)
                wants_operand = self._before(token) if wants_operand else self._after(token)
            previous = token
        if wants_operand:
            raise InputError("the expression breaks off" if tokens else "there is no expression")
        self._reduce(1)
        if self.pending[-1]:
            raise InputError(f"{quoted(self.pending[-1])} is never closed")
        too_long = self.digits > _MOST_DIGITS
        return Parsed(self.operands[0], self.foreign_operator, self.foreign_number, too_long)

    def _before(self, token: str) -> bool:
        """A token where an operand is due. It still is afterwards."""
        if self.pending[-1] in (_FRACTION, _OVER) and token != "{":
            raise InputError("\\frac needs two parts in braces")
        if token in _CLOSING or token == _FRACTION:
            self.pending.append(token)
            self.depth += token != _FRACTION
        elif token == "-":
            self.pending.append(_NEGATE)
            self.minuses += 1
        elif token in _FOREIGN_PREFIX:
            self.foreign_operator = self.foreign_operator or token
        elif token != "+":
            raise InputError(f"{quoted(token)} stands where a number should")
        if self.depth > DEEPEST or self.minuses > DEEPEST:
            raise InputError(f"the expression is nested over {DEEPEST} deep")
        return True

    def _after(self, token: str) -> bool:
        """A token that follows an operand. Returns whether another operand is due."""
        if token in (")", "]", "}"):
            return self._close(token)
        if token in _FOREIGN_POSTFIX:
            self.foreign_operator = self.foreign_operator or token
            return False
        if token in _FOREIGN_INFIX or (token == "," and self.foreign_operator):
            self.foreign_operator = self.foreign_operator or token
        elif token in _CLOSING or token == _FRACTION or token in _FOREIGN_PREFIX:
            self._push_operator("*")
            return self._before(token)
        elif token not in ("*", "/"):
            raise InputError(f"{quoted(token)} stands where an operator should")
        self._push_operator("/" if token == "/" else "*")
        return True

    def _close(self, token: str) -> bool:
        self._reduce(1)
        if _CLOSING.get(self.pending[-1]) != token:
            raise InputError(f"{quoted(token)} closes no bracket of its shape")
        self.pending.pop()
        self.depth -= 1
        if self.pending[-1] == _FRACTION:
            self.pending[-1] = _OVER
            return True
        return False

    def _push_number(self, token: str) -> None:
        self.numbers += 1
        self.digits += len(token)
        if self.numbers > MOST_NUMBERS:
            raise InputError(f"the expression has over {MOST_NUMBERS} numbers")
        if self.pending[-1] in (_FRACTION, _OVER):
            raise InputError("\\frac needs two parts in braces")
        if token[0] != "0" and "." not in token and self.digits <= _MOST_DIGITS:
            self.operands.append(int(token))
        else:
            self.operands.append(self._unusual_number(token))

    def _unusual_number(self, token: str) -> Expression:
        if self.digits > _MOST_DIGITS:
            self.foreign_number = self.foreign_number or token
            return 1
        whole, _, decimals = token.partition(".")
        decimals = decimals.rstrip("0")
        if decimals or (whole.startswith("0") and len(whole) > 1):
            self.foreign_number = self.foreign_number or token
        number = int(whole + decimals or "0")
        return Operation("/", number, 10 ** len(decimals)) if decimals else number

    def _push_operator(self, operator: str) -> None:
        if self.pending[-1] in _BINDING:
            self._reduce(_BINDING[operator])
        self.pending.append(operator)

    def _reduce(self, binding: int) -> None:
        pending, operands = self.pending, self.operands
        while _BINDING.get(pending[-1], 0) >= binding:
            operator = pending.pop()
            if operator == _NEGATE:
                operands[-1] = Negation(operands[-1])
            else:
                right = operands.pop()
                operands[-1] = Operation(
                    "/" if operator == _OVER else operator, operands[-1], right
                )
