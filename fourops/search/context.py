"""What the rest of an expression asks of one part, and how a step shares that out.

A limit is shared out exactly. A part that is to use two pairs of brackets uses just two, so no
expression belongs to two parts, and counting stays a sum of products.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from fourops.models.operators import NEGATION, UNARY, Operator
from fourops.models.rules import Rules


class Context(NamedTuple):
    """None is no limit."""

    is_number: bool = False
    """Whether it must be one written number."""
    leads: bool = False
    """Whether it holds the first number written, and that may be negated."""
    length: int | None = None
    """How many numbers it writes."""
    stock: str | None = None
    """The very operators that it uses."""
    pairs: int | None = None
    """How many pairs of brackets it has. The fields below matter only with this one."""
    binding: int = 0
    """The least precedence that its last step may have without brackets round it."""
    follows_sign: bool = False
    """Whether it comes straight after an operator, where a minus needs brackets."""
    is_under_minus: bool = False

    @property
    def takes_number(self) -> bool:
        """Whether one written number, as it is, meets these limits."""
        return self._is_one_number and not self.pairs

    @property
    def takes_negated_number(self) -> bool:
        """The same for a number with the leading minus, which may bring a pair of brackets."""
        own_pairs = int(self.binding > NEGATION.precedence)
        return self._is_one_number and self.leads and self.pairs in (None, own_pairs)

    @property
    def _is_one_number(self) -> bool:
        return not self.stock and self.length in (None, 1)


FREE = Context()


def contexts_of_root(size: int, rules: Rules, *, leads: bool) -> Iterator[Context]:
    """Between them, they hold each complete expression over so many given numbers once.

    >>> [context.pairs for context in contexts_of_root(4, Rules(max_brackets=1), leads=False)]
    [0, 1]
    """
    lengths = [length for length in rules.lengths or range(1, size + 1) if length <= size]
    if rules.stock is not None:
        stocks = _selections(rules.stock, size - 1)
        sized = [Context(stock=stock) for stock in stocks if len(stock) + 1 in lengths]
    else:
        sized = [Context(length=length) for length in lengths] if rules.lengths else [FREE]
    most = rules.max_brackets if rules.brackets else 0
    for pairs, context in product([None] if most is None else range(most + 1), sized):
        yield context._replace(leads=leads, pairs=pairs)


def contexts_of_operands(
    context: Context, operator: Operator, rules: Rules
) -> Iterator[tuple[Context, Context]]:
    """Each way to share out the limits between the left and the right of a step."""
    left, right = Context(leads=context.leads), Context(is_number=rules.left_to_right)
    is_bracketed = operator.precedence < context.binding
    if context.pairs is not None:
        left = left._replace(
            binding=operator.binding(on_right=False),
            follows_sign=context.follows_sign and not is_bracketed,
        )
        right = right._replace(
            binding=operator.binding(on_right=True), follows_sign="minus" in rules.unary_names
        )
    for lengths, stocks, pairs in product(
        _shares(context.length, least=1),
        _shares_of_stock(context.stock, operator.symbol),
        _shares(None if context.pairs is None else context.pairs - is_bracketed, least=0),
    ):
        yield (
            left._replace(length=lengths[0], stock=stocks[0], pairs=pairs[0]),
            right._replace(length=lengths[1], stock=stocks[1], pairs=pairs[1]),
        )


def context_under(context: Context, unary_name: str) -> Context | None:
    """That of the operand of a unary step; None if the step cannot stand here."""
    operator = UNARY[unary_name]
    is_minus = operator is NEGATION
    if context.is_number or (is_minus and context.is_under_minus):
        return None
    if context.pairs is None:
        return context
    has_pair = (
        operator.notation == "function"
        or context.binding > operator.precedence
        or (is_minus and context.follows_sign)
    )
    if has_pair > context.pairs:
        return None
    return context._replace(
        pairs=context.pairs - has_pair,
        binding=operator.binding(),
        follows_sign=False,
        is_under_minus=is_minus,
    )


def _shares(total: int | None, least: int) -> list[tuple[int | None, int | None]]:
    if total is None:
        return [(None, None)]
    return [(share, total - share) for share in range(least, total - least + 1)]


def _shares_of_stock(stock: str | None, used: str) -> list[tuple[str | None, str | None]]:
    if stock is None:
        return [(None, None)]
    if used not in stock:
        return []
    rest = stock.replace(used, "", 1)
    return [(share, _without(rest, share)) for share in _selections(rest, len(rest))]


def _selections(stock: str, most: int) -> list[str]:
    """Each way to take up to so many operators."""
    selections = [""]
    for symbol, copies in Counter(stock).items():
        selections = [
            taken + symbol * count
            for taken in selections
            for count in range(min(copies, most - len(taken)) + 1)
        ]
    return selections


def _without(stock: str, taken: str) -> str:
    for symbol in taken:
        stock = stock.replace(symbol, "", 1)
    return stock
