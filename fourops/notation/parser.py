"""The one expression parser. It reads what `printing` writes, and what people and models write.

It reads a text the same under all rules, and takes each operator's notation from its record.
"""

from typing import NamedTuple

from fourops.models.errors import InputError, quoted
from fourops.models.expression import DecimalNumber, Expression, Operation, apply_unary
from fourops.models.operators import FOUR_OPERATORS, NEGATION, OPERATORS, POWER, ROOT, UNARY
from fourops.notation.respelling import ascii_digits
from fourops.notation.tokens import (
    FRACTION,
    INFIX,
    POSTFIX,
    PREFIX,
    ROOT_INDEX,
    UNKNOWN,
    is_number,
    tokens_of,
)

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
    return _Parser().read(tokens_of(text))


class _Pending(NamedTuple):
    """An operator whose last operand is still being read. With no operands, an open bracket."""

    name: str
    arity: int = 0
    precedence: int = 0


_BOTTOM = _Pending("")
_NUMERATOR = _Pending(FRACTION)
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
        elif token == FRACTION:
            self.pending.append(_NUMERATOR)
        elif token in PREFIX:
            self._push_prefix(PREFIX[token], token)
        elif token == ROOT_INDEX and self.pending[-1].name == ROOT.name:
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
        if token in INFIX or (token == "," and self.further_operators):
            self._push_infix(INFIX.get(token, UNKNOWN), token)
            return True
        if is_number(token) and previous[-1].isdecimal():
            raise InputError(f"an operator is missing before {quoted(token)}")
        if is_number(token) or token in _CLOSING or token == FRACTION or token in PREFIX:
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
        digits = ascii_digits(decimals)
        if whole.startswith("0") and len(whole) > 1:
            self.foreign_number = self.foreign_number or token
            return ForeignNumber("/", int(whole + digits), 10 ** len(digits))
        if point:
            return DecimalNumber(ascii_digits(whole), digits, repeats=decimals.endswith(")"))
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
            self.operands.append(apply_unary(name, last))
