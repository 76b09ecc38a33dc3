"""The one expression parser. It reads what `printer` writes, and what people and models write.

It reads a text the same under all rules, and takes each operator's notation from its record.
"""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from math import gcd
from typing import NamedTuple

from fourops.models.arithmetic import evaluate
from fourops.models.errors import InputError, quoted
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Operation,
    Unary,
    without_minus,
)
from fourops.models.operators import (
    FOUR_OPERATORS,
    NEGATION,
    OPERATORS,
    POWER,
    ROOT,
    UNARY,
    symbols_by_spelling,
)
from fourops.models.puzzle import Hand, Puzzle, is_plain
from fourops.models.recheck import violation
from fourops.models.rules import Rules
from fourops.notation.printer import show
from fourops.notation.puzzle_text import FROM_FULL_WIDTH

UNKNOWN = "?"
"""In a tree, an operator that no rules allow. One with a single operand has 1 as its other."""
_FRACTION = "\\frac"
_ROOT_INDEX = "\\rootindex"
"""Stands after a root sign that has an index other than 2."""

MOST_CHARACTERS = 10_000
MOST_NUMBERS = 100
DEEPEST = 200
# Python refuses to convert an integer of more than 4,300 digits to or from text. That leaves this
# many for long numbers, beside a hundred usual ones.
_USUAL_DIGITS = 20
_MOST_DIGITS = 2000

_CLOSING = {"(": ")", "[": "]", "{": "}"}


class ForeignNumber(Operation):
    """A number that cannot be a given one, such as `05`, as the fraction that it stands for."""

    __slots__ = ()


class Parsed(NamedTuple):
    expression: Expression
    further_operators: tuple[tuple[str, str], ...] = ()
    """Each beyond the four and the minus: its name in the rules, or UNKNOWN, with its spelling."""
    foreign_number: str | None = None
    """The first `ForeignNumber`, as it was written."""
    too_long: bool = False
    """Whether it has so many digits that some were not read."""


def parse_expression(text: str) -> Expression:
    """An expression that some rules allow, or InputError."""
    expression, operators, number, too_long = parse(text)
    if too_long:
        raise InputError("the numbers in the expression are too long")
    if unknown := dict(operators).get(UNKNOWN):
        known = dict.fromkeys([*OPERATORS, *(operator.symbol for operator in UNARY.values())])
        raise InputError(f"{quoted(unknown)} has no place here; use {' '.join(known)}")
    if number:
        raise InputError(f"{quoted(number)} has no place here; write it without the leading 0")
    return expression


def parse(text: str) -> Parsed:
    """Raises InputError if the text is no expression. Nothing in it is ever executed.

    >>> parse("2(3 + 4)").expression
    Operation(operator='*', left=2, right=Operation(operator='+', left=3, right=4))
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the expression is over {MOST_CHARACTERS:,} characters long")
    if (
        len(digits := text.strip()) < _USUAL_DIGITS
        and digits.isdecimal()
        and digits[0] in "123456789"
    ):
        # Half of all sides are a stated result.
        return Parsed(int(digits))
    return _Parser().read(_tokens_of(text))


class _Pending(NamedTuple):
    """An operator whose last operand is still being read. With no operands, an open bracket."""

    name: str
    arity: int = 0
    precedence: int = 0


_BOTTOM = _Pending("")
_NUMERATOR = _Pending(_FRACTION)
_DENOMINATOR = _Pending("/", 2, ROOT.precedence)


class _Parser:
    """Operator precedence with two stacks: no recursion for deep brackets to exhaust."""

    def __init__(self) -> None:
        self.further_operators: dict[str, str] = {}
        self.foreign_number: str | None = None
        self.numbers = self.digits = self.depth = self.unary_signs = 0
        self.operands: list[Expression] = []
        self.pending = [_BOTTOM]

    def read(self, tokens: list[str]) -> Parsed:
        wants_operand, previous = True, ""
        for token in tokens:
            wants_operand = self._before(token) if wants_operand else self._after(token, previous)
            if self.depth > DEEPEST or self.unary_signs > DEEPEST:
                raise InputError(f"the expression is nested over {DEEPEST} deep")
            previous = token
        if self.numbers > MOST_NUMBERS:
            raise InputError(f"the expression has over {MOST_NUMBERS} numbers")
        if wants_operand:
            raise InputError("the expression breaks off" if tokens else "there is no expression")
        self._reduce(1)
        if self.pending[-1] != _BOTTOM:
            raise InputError(f"{quoted(self.pending[-1].name)} is never closed")
        further = tuple(self.further_operators.items())
        return Parsed(self.operands[0], further, self.foreign_number, self.digits > _MOST_DIGITS)

    def _before(self, token: str) -> bool:
        """A token where an operand is due. Returns whether one still is."""
        if self.pending[-1] in (_NUMERATOR, _DENOMINATOR) and token != "{":
            return self._unbraced_part(token)
        if is_number(token):
            self.operands.append(self._number(token))
            return False
        if token in _CLOSING:
            self.pending.append(_Pending(token))
            self.depth += 1
        elif token == _FRACTION:
            self.pending.append(_NUMERATOR)
        elif token in _PREFIX:
            self._push_prefix(_PREFIX[token], token)
        elif token == _ROOT_INDEX and self.pending[-1].name == ROOT.name:
            self.pending.pop()
            self._push_prefix(UNKNOWN, "\\sqrt[n]")
        elif token != "+":
            raise InputError(f"{quoted(token)} stands where a number should")
        return True

    def _unbraced_part(self, token: str) -> bool:
        """Without braces, a part of a fraction is one digit, so `\\frac12` is a half."""
        if not token[0].isdecimal():
            raise InputError("\\frac needs two parts in braces")
        self._before("{")
        self._before(token[0])
        wants_operand = self._close("}")
        if not (rest := token[1:]):
            return wants_operand
        return self._before(rest) if wants_operand else self._after(rest, "}")

    def _after(self, token: str, previous: str) -> bool:
        """A token that follows an operand. Returns whether another operand is due."""
        if token in _CLOSING.values():
            return self._close(token)
        if token in POSTFIX:
            self._apply_postfix(token, previous)
            return False
        # A comma parts the arguments of a function such as `pow`.
        if token in _INFIX or (token == "," and self.further_operators):
            self._push_infix(_INFIX.get(token, UNKNOWN), token)
            return True
        if is_number(token) and previous[-1].isdecimal():
            raise InputError(f"an operator is missing before {quoted(token)}")
        if is_number(token) or token in _CLOSING or token == _FRACTION or token in _PREFIX:
            self._push_infix("*", "")
            return self._before(token)
        raise InputError(f"{quoted(token)} stands where an operator should")

    def _push_infix(self, symbol: str, spelling: str) -> None:
        operator = OPERATORS["*" if symbol == UNKNOWN else symbol]
        if symbol not in FOUR_OPERATORS:
            self.further_operators.setdefault(symbol, spelling)
        self._reduce(operator.binding(on_right=False))
        self.pending.append(_Pending(symbol, 2, operator.precedence))

    def _push_prefix(self, name: str, spelling: str) -> None:
        operator = ROOT if name == UNKNOWN else UNARY[name]
        if operator is not NEGATION:
            self.further_operators.setdefault(name, spelling)
        # Called by its name, any operator binds as a function does.
        precedence = operator.precedence if operator.notation == "prefix" else ROOT.precedence
        self.pending.append(_Pending(name, 1, precedence))
        self.unary_signs += 1

    def _apply_postfix(self, token: str, previous: str) -> None:
        name, spelling = POSTFIX[token], token
        # A function before it comes first, so `√9!` is 6.
        self._reduce(UNARY[name].binding())
        if previous in POSTFIX:
            # Only brackets can say how a run of signs such as `3!!!` is to be split.
            name, spelling = UNKNOWN, f"{previous} {token}"
        self.further_operators.setdefault(name, spelling)
        self._apply(name, 1)
        self.unary_signs += 1

    def _close(self, token: str) -> bool:
        self._reduce(1)
        if _CLOSING.get(self.pending[-1].name) != token:
            raise InputError(f"{quoted(token)} closes no bracket of its shape")
        self.pending.pop()
        self.depth -= 1
        if self.pending[-1] == _NUMERATOR:
            self.pending[-1] = _DENOMINATOR
            return True
        if self.pending[-1].name == POWER and token == "}":
            # A raised exponent ends here, so `2³!` is 8!.
            self.pending.pop()
            self._apply(POWER, 2)
        return False

    def _number(self, token: str) -> Expression:
        self.numbers += 1
        if len(token) < _USUAL_DIGITS and token.isdecimal() and not token.startswith("0"):
            return int(token)
        self.digits += len(token)
        if self.digits > _MOST_DIGITS:
            self.foreign_number = self.foreign_number or token
            return 1
        whole, point, decimals = token.partition(".")
        digits = _ascii_digits(decimals)
        if whole.startswith("0") and len(whole) > 1:
            self.foreign_number = self.foreign_number or token
            return ForeignNumber("/", int(whole + digits), 10 ** len(digits))
        if point:
            return DecimalNumber(_ascii_digits(whole), digits, repeats=decimals.endswith(")"))
        return int(whole)

    def _reduce(self, least_precedence: int) -> None:
        while self.pending[-1].precedence >= least_precedence:
            name, arity, _ = self.pending.pop()
            self._apply(name, arity)

    def _apply(self, name: str, arity: int) -> None:
        last = self.operands.pop()
        if arity == 2:
            self.operands.append(Operation(name, self.operands.pop(), last))
        elif name == UNKNOWN:
            self.operands.append(Operation(UNKNOWN, last, 1))
        else:
            self.operands.append(Unary(name, last))


# Tokens: numbers, brackets and the operators' spellings.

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


_INFIX = dict.fromkeys(_UNKNOWN_INFIX, UNKNOWN) | symbols_by_spelling()
"""For each spelling of a binary operator, its symbol."""
_PREFIX, POSTFIX = _unary_tables()
"""For each spelling that stands before or after one operand, the operator's name in `UNARY`."""
SPELLINGS = (*_INFIX, *_PREFIX, *POSTFIX)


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
_SYMBOLS = _INFIX | {sign: UNARY[name].symbol for sign, name in POSTFIX.items()}
_TO_ASCII: dict[int, int | str] = {
    **FROM_FULL_WIDTH,
    **{ord(sign): symbol for sign, symbol in _SYMBOLS.items() if not sign.isascii()},
    **{ord(sign): plain for plain, signs in _BRACKETS_AND_SPACES.items() for sign in signs},
}
_LATEX_SYNONYMS = {
    **dict.fromkeys(("\\dfrac", "\\tfrac", "\\cfrac"), _FRACTION),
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


def _tokens_of(text: str) -> list[str]:
    r"""LaTeX that only lays the text out is dropped.

    >>> _tokens_of(r"\left(2³ × .\overline{4}\right)")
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
    return f"{root[1]} " if root[2] else f"{root[1]}{_ROOT_INDEX}["


# Other notations are rewritten in the parser's own, before prose is cut at their commas and words.

_CALLED = "|".join(["pow", *(re.escape(name) for name in UNARY if UNARY[name] is not NEGATION)])
_CALL = re.compile(rf"(?<![a-z\\])(?:math\.)?({_CALLED})(?= ?[(\[])", re.IGNORECASE)
_PART_OF_A_CALL = re.compile(r"(?<![a-z\\])pow ?\(|[(),]")
_REPEATING = re.compile(
    # A bar or a dot over the digits, in LaTeX or as a combining mark.
    r"\.(?:(?:\\(?:overline|bar|dot) ?(?:\{\d{1,99}\}|\d)|(?:\d[\u0304\u0305\u0307]){1,99})(?!\d)"
    # After a whole part, as in "2.5...", one digit is too few to show that it goes on.
    r"|(?P<digit>\d)(?:~(?!\\)|(?:(?P=digit){1,99}|(?<![\d.]\.\d))(?:\.\.\.|…|\\l?dots))(?![\d.]))"
)
_TIE = re.compile(r"(\\[a-zA-Z]{1,20}|[=}])~+|(?<=[^\s~])~+(?=[\\=])")

_UNARY_SIGNS = {each.name if each is NEGATION else each.symbol: each for each in UNARY.values()}
_SIGN = any_of([*OPERATORS, *_UNARY_SIGNS])
_SPELLED_NUMBER = r"\d*+\.(?:\d++|\(\d++\))|\d++|\(-?\d++(?:/\d++)?\)"
_RUN = re.compile(
    rf"(?<![\w.)])(?:{_SPELLED_NUMBER})(?: ++(?:{_SPELLED_NUMBER}|(?:{_SIGN})(?![\w(])))++"
)
_END = r"(?!(?<=!)=)(?= ?(?:[=,;$`\"'}<]|\.(?![\d(])|$))"
_CLOSING_SIGN = re.compile(rf" (?:{_SIGN}){_END}")
_IS_ENDED = re.compile(_END)
_LONGEST_RUN = 2000


def respelled(text: str) -> str:
    r"""
    >>> respelled(r"4/.4~ + Sqrt(4)~\times~pow(2, 3)")
    '4/.(4) + sqrt(4) \\times ((2)^( 3))'
    >>> respelled("so 8 1 2 + * = 24")
    'so (8*(1+2)) = 24'
    """
    if "." in text:
        text = _REPEATING.sub(lambda marked: f".({_ascii_digits(marked[1] or marked[0])})", text)
    if "~" in text:
        # Only beside LaTeX is it a space.
        text = _TIE.sub(r"\1 ", text)
    if text != text.lower() or "." in text:
        text = _CALL.sub(lambda call: call[1].lower(), text)
    if "pow" in text:
        text = _with_power_signs(text)
    return _RUN.sub(_as_infix, text) if _CLOSING_SIGN.search(text) else text


def _ascii_digits(text: str) -> str:
    return "".join(str(int(sign)) for sign in text if sign.isdecimal())


def _with_power_signs(text: str) -> str:
    """A call that has not just two arguments stays as it is."""
    changes: dict[int, str] = {}
    still_open: list[list[re.Match[str]]] = []
    for part in _PART_OF_A_CALL.finditer(text):
        if part[0].endswith("("):
            still_open.append([part])
        elif still_open and part[0] == ",":
            still_open[-1].append(part)
        elif still_open:
            opening, *commas = still_open.pop()
            if opening[0] != "(" and len(commas) == 1:
                changes[opening.start()], changes[part.start()] = "((", "))"
                changes[commas[0].start()] = f"){POWER}("
    return _PART_OF_A_CALL.sub(lambda part: changes.get(part.start(), part[0]), text)


def _as_infix(run: re.Match[str]) -> str:
    """A run of numbers and signs, if the whole of it is reverse Polish notation."""
    if len(run[0]) > _LONGEST_RUN or not _IS_ENDED.match(run.string, run.end()):
        return run[0]
    operands: list[str] = []
    for word in run[0].split():
        if word in OPERATORS and len(operands) > 1:
            operands[-2:] = [f"({operands[-2]}{word}{operands[-1]})"]
        elif word in OPERATORS:
            return run[0]
        elif (unary := _UNARY_SIGNS.get(word)) is None:
            operands.append(word)
        elif unary.notation == "postfix":
            operands[-1] = f"({operands[-1]}{unary.symbol})"
        else:
            operands[-1] = f"({unary.symbol}({operands[-1]}))"
    return operands[0] if len(operands) == 1 else run[0]


# The trees that a parsed one may stand for: `(1/2)` is a division, or else one given number.

# Only an answer with ten fractions that could each be either has more.
_MOST_READINGS = 1000


def readings(tree: Expression, puzzle: Puzzle) -> Iterator[Expression]:
    """The likeliest first. There is always one, and all have the same value."""
    tiles = tuple(number for number in puzzle.numbers if not is_plain(number))
    return islice((reading for reading, _ in _read(tree, tiles, puzzle.rules)), _MOST_READINGS)


def read_solution(text: str, puzzle: Puzzle) -> Expression:
    """The tree of an expression that fourops has printed, whether or not the rules allow it."""

    def merit(reading: Expression) -> tuple[bool, bool]:
        fault = violation(reading, puzzle)
        # Only its brackets tell `(1/2)+1/2` from `1/2+(1/2)`.
        printed = show(reading), show(reading, "unicode"), show(reading, "latex")
        return fault is None or fault.reason == "wrong_value", text in printed

    return max(readings(parse_expression(text), puzzle), key=merit)


def spelled_value(node: Expression) -> Fraction | None:
    """Its value, if it is written as one number in lowest terms: `24`, `-7/2`, `3.5`."""
    body = without_minus(node)
    if type(body) is Operation and body.operator == "/":
        _, top, bottom = body
        if body is node:
            top = without_minus(top)
        is_one = type(top) is int and type(bottom) is int and bottom > 1 and gcd(top, bottom) == 1
    else:
        is_one = isinstance(body, int | DecimalNumber)
    return evaluate(node) if is_one else None


def with_fraction_apart(node: Expression) -> Operation | None:
    """`12*1/2` as `12*(1/2)`, which has the same value."""
    if type(node) is Operation and node.operator == "/":
        product = node.left
        if type(product) is Operation and product.operator == "*":
            return Operation("*", product.left, Operation("/", product.right, node.right))
    return None


def whole_number(node: Expression) -> int | None:
    """The 4 in `4`, or in `4.0`, which is how a program may print it."""
    if isinstance(node, DecimalNumber) and not node.repeats and not node.decimals.strip("0"):
        return int(node.whole or 0)
    return node if isinstance(node, int) else None


def _read(node: Expression, tiles: Hand, rules: Rules) -> Iterator[tuple[Expression, Hand]]:
    """Each reading, with the given numbers that are negative or fractions and still unused."""
    yield from _as_tile(node, tiles, rules)
    if isinstance(node, Operation):
        if apart := with_fraction_apart(node):
            for tile, between in _as_tile(apart.right, tiles, rules):
                for left, rest in _read(apart.left, between, rules):
                    yield Operation("*", left, tile), rest
        for left, between in _read(node.left, tiles, rules):
            for right, rest in _read(node.right, between, rules):
                yield node._replace(left=left, right=right), rest
    elif isinstance(node, Unary):
        for operand, rest in _read(node.operand, tiles, rules):
            yield node._replace(operand=operand), rest
    elif isinstance(node, DecimalNumber) and (whole := whole_number(node)) is not None:
        if rules.decimal != "none":
            yield node, tiles
        yield whole, tiles
    else:
        yield node, tiles


def _as_tile(node: Expression, tiles: Hand, rules: Rules) -> Iterator[tuple[Fraction, Hand]]:
    if tiles and (value := spelled_value(node)) is not None and value in tiles:
        at = tiles.index(value)
        yield value, tiles if rules.use == "repeat" else tiles[:at] + tiles[at + 1 :]
