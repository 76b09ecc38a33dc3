"""What may stand where: how the rules let a hand be cut into parts.

It is all that search knows of order, brackets, joining and the limits on the spelling.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product
from math import comb, factorial, prod
from typing import NamedTuple

from fourops.models.expression import Expression, Negation
from fourops.models.operators import FOUR_OPERATORS, NEGATION, OPERATORS, UNARY, Operator
from fourops.models.puzzle import Hand, Number, language_of
from fourops.models.rules import Rules
from fourops.search.arithmetic import Pair, Value, Way
from fourops.search.bounds import height_limit
from fourops.search.hands import (
    Numerals,
    RepeatedNumerals,
    choices,
    halvings,
    rules_once_chosen,
    without,
)

# What the rest of an expression asks of one part, and how a step shares that out.
#
# A limit is shared out exactly. A part that is to use two pairs of brackets uses just two, so no
# expression belongs to two parts, and counting stays a sum of products.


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


# Rough sizes of tables. They choose among methods, and no verdict rests on them.

# How fast a table grows with each number, for one order of the numbers.
_WITH_BRACKETS = 3.3
_WITH_BRACKETS_IN_ORDER = 7.0
_IN_A_LINE = 5.0
_IN_A_TERM = 3.0
_FOR_EACH_THAT_REPEATS = 3.0
# How many times faster it grows with each of these, beside the four operators.
_FACTORS = {"^": 1.3, "minus": 1.3, "sqrt": 1.2, "point": 2.0, "repeating": 3.0}
_OTHER_FACTOR = 2.0


def estimate_for(size: int, rules: Rules) -> float:
    """Roughly how many values a hand of this size makes."""
    if rules.use == "repeat" and rules.lengths:
        size = rules.lengths[-1]
    return estimate_of_part(size, rules, FREE)


def estimate_of_part(size: int, rules: Rules, context: Context) -> float:
    orders = 1 if rules.order == "fixed" else factorial(size)
    if context.is_number:
        return float(orders)
    if rules.brackets:
        growth = _WITH_BRACKETS_IN_ORDER if rules.order == "fixed" else _WITH_BRACKETS
    else:
        growth = _IN_A_TERM if context.binding > OPERATORS["+"].precedence else _IN_A_LINE
    return (growth * _factor(rules)) ** (size - 1) * orders


def estimate_of_repeats(size: int, different: int, rules: Rules) -> float:
    """For so many copies, each of which is any of some different numbers."""
    return (_FOR_EACH_THAT_REPEATS * different * _factor(rules)) ** (size - 1)


def count_splits(hand: Hand, rules: Rules) -> int:
    """Roughly how many splits the parts of the hand have in all."""
    if rules.order == "fixed":
        parts: int = 2 ** len(hand) if rules.use == "any" else len(hand) ** 2
        return parts * len(hand)
    cuts = prod(comb(copies + 2, 2) for copies in Counter(hand).values())
    return cuts if rules.brackets else 3 * cuts


@lru_cache(maxsize=64)
def _factor(rules: Rules) -> float:
    extras = sorted({*rules.ops, *rules.unary_names, rules.decimal} - {*FOUR_OPERATORS, "none"})
    return prod(_FACTORS.get(extra, _OTHER_FACTOR) for extra in extras)


_Cut = tuple[Hand, Hand]
_LOOSEST = min(operator.precedence for operator in OPERATORS.values())


@dataclass(slots=True, eq=False, repr=False)
class Part:
    """Some of the numbers, all used, and what is known of the values that they make."""

    numbers: Hand
    context: Context
    estimate: float
    """Roughly how many values it makes."""
    limit: int | None
    """A bound on the numerators and denominators of its values, if one is proven and of use."""
    splits: list["Split"] | None = None
    table: dict[Value, bool] | None = None
    sieve: Container[object] | None = None
    known: dict[Value, bool] = field(default_factory=dict)
    spent: int = 0


class Split(NamedTuple):
    """A last step of a part: its two sides, and the operators that may stand between them."""

    small: Part
    large: Part
    ways: tuple[Way, ...]
    """Each is read as `small way large`."""
    mirrored: bool
    """Whether an operator that commutes also stands for its reverse."""


class Grammar:
    """The parts of one hand. Each is made once, so its tables serve wherever it occurs.

    >>> grammar = Grammar((1, 2, 3), Rules(order="fixed", brackets=False), lambda: None)
    >>> (line,) = grammar.roots((1, 2, 3))
    >>> for split in grammar.splits(line):
    ...     print(split.small.numbers, split.ways, split.large.numbers)
    (1,) ('+', '-') (2, 3)
    (3,) ('r+', 'r-') (1, 2)
    (3,) ('r*', 'r/') (1, 2)
    """

    def __init__(
        self, numbers: Hand, rules: Rules, check_budget: Callable[[], None], *, pooled: bool = False
    ) -> None:
        """If `pooled`, each number of a part stands for any of those that are given."""
        self.rules = rules = rules_once_chosen(rules)
        self.language = language_of(rules, numbers)
        self.parts: dict[tuple[Hand, Context], Part] = {}
        self._check_budget = check_budget
        self._pool = tuple(dict.fromkeys(numbers)) if pooled else None
        self._numerals = RepeatedNumerals(rules, self._pool) if self._pool else Numerals(rules)
        self._asked_for: dict[Context, dict[Hand, Part | None]] = {}
        self._sharings: dict[Context, dict[tuple[Context, Context], tuple[str, ...]]] = {}
        # Beside the unary minus, the leading one would spell the same trees twice.
        may_be_a_step = rules.steps != "positive" or min(numbers) < 0
        self._negates = rules.negation and may_be_a_step and "minus" not in rules.unary_names
        # Certificates name the terms of a line even where nothing multiplies.
        self._tightest = max(OPERATORS[symbol].precedence for symbol in rules.ops + "*")
        self._both_ways = tuple(way for symbol in rules.ops for way in _ways_round(symbol))

    def roots(self, numbers: Hand) -> Iterator[Part]:
        """Parts that between them are every complete expression over these numbers, each once."""
        for context in contexts_of_root(len(numbers), self.rules, leads=self._negates):
            self._check_budget()
            if (part := self._part(numbers, context)) is not None:
                yield part

    def unary_steps(self, part: Part) -> list[tuple[str, Part]]:
        """Each unary operator that may be the part's last step, with the part under it."""
        steps = []
        for name in self.rules.unary_names:
            context = context_under(part.context, name)
            if context is not None and (under := self._part(part.numbers, context)) is not None:
                steps.append((name, under))
        return steps

    def splits(self, part: Part) -> list[Split]:
        """Every binary last step of the part, the cheapest to try first."""
        if part.splits is None:
            if self._is_unordered(part):
                part.splits = [self._unordered_split(*sides) for sides in halvings(part.numbers)]
            else:
                splits = self._ordered_splits(part, self._cuts(part))
                part.splits = sorted(splits, key=lambda split: split.small.estimate)
        return part.splits

    def splits_at(self, part: Part, cuts: Iterable[_Cut]) -> Iterator[Split]:
        """Just the last steps with these numbers on their left and right."""
        if self._is_unordered(part):
            return (self._unordered_split(a, b) for a, b in cuts if len(a) <= len(b))
        return self._ordered_splits(part, list(cuts))

    def operators_of(self, part: Part) -> str:
        """The binary operators that may occur anywhere in the part."""
        least = part.context.binding if part.context.pairs == 0 else 0
        return "".join(each.symbol for each in self.language.binary if each.precedence >= least)

    def leaves(self, part: Part) -> Iterator[Number]:
        """The values that the part has as one written number, with or without a minus."""
        as_it_is, negated = part.context.takes_number, part.context.takes_negated_number
        if not (as_it_is or negated):
            return
        for value in self._numerals.values(part.numbers):
            if as_it_is:
                yield value
            if negated and self.rules.allows_step(-value.numerator, value.denominator):
                yield -value

    def leaves_worth(self, part: Part, pair: Pair) -> list[Expression]:
        """The ways to write a value as one number. Both `0` and `-0` may do."""
        found: list[Expression] = []
        if len(part.numbers) > 1 and not self.rules.concat:
            return found
        if part.context.takes_number:
            found += self._numerals.worth(pair, part.numbers)
        if part.context.takes_negated_number and self.rules.allows_step(*pair):
            found += map(Negation, self._numerals.worth((-pair[0], pair[1]), part.numbers))
        return found

    def _is_unordered(self, part: Part) -> bool:
        return part.context == FREE and self.rules.order == "any" and not self.rules.left_to_right

    def _unordered_split(self, small: Hand, large: Hand) -> Split:
        first, second = self._part(small, FREE), self._part(large, FREE)
        assert first is not None and second is not None
        if small == large:
            return Split(first, second, tuple(self.rules.ops), mirrored=False)
        return Split(first, second, self._both_ways, mirrored=True)

    def _ordered_splits(self, part: Part, cuts: list[_Cut]) -> Iterator[Split]:
        if not cuts:
            return
        for (on_left, on_right), operators in self._sharings_of(part.context).items():
            self._check_budget()
            for left_numbers, right_numbers in cuts:
                right = self._part(right_numbers, on_right)
                if right is None or (left := self._part(left_numbers, on_left)) is None:
                    continue
                if left.estimate < right.estimate:
                    yield Split(left, right, operators, mirrored=False)
                else:
                    yield Split(right, left, _reversed(operators), mirrored=False)

    def _cuts(self, part: Part) -> list[_Cut]:
        numbers = part.numbers
        sizes = range(1, 1 if part.context.is_number else len(numbers))
        if self.rules.order == "fixed":
            return [(numbers[:size], numbers[size:]) for size in sizes]
        cuts = []
        for left in choices(numbers, sizes):
            self._check_budget()
            cuts.append((left, without(numbers, left)))
        return cuts

    def _sharings_of(self, context: Context) -> dict[tuple[Context, Context], tuple[str, ...]]:
        """For each pair of contexts that the operands may have, the operators between them."""
        if context not in self._sharings:
            sharings: dict[tuple[Context, Context], tuple[str, ...]] = {}
            for operator in self.language.binary:
                for sides in contexts_of_operands(context, operator, self.rules):
                    self._check_budget()
                    sharings[sides] = (*sharings.get(sides, ()), operator.symbol)
            self._sharings[context] = sharings
        return self._sharings[context]

    def _part(self, numbers: Hand, context: Context) -> Part | None:
        """None if the numbers cannot stand in the context."""
        try:
            return self._asked_for[context][numbers]
        except KeyError:
            self._check_budget()
        part, simplest = None, self._simplest(context, len(numbers))
        if simplest is not None and (part := self.parts.get((numbers, simplest))) is None:
            part = self.parts[numbers, simplest] = self._new_part(numbers, simplest)
        self._asked_for.setdefault(context, {})[numbers] = part
        return part

    def _simplest(self, context: Context, size: int) -> Context | None:
        """One spelling for contexts that ask the same of so many numbers; None if too much."""
        rules = self.rules
        is_number = context.is_number or (
            not rules.unary
            and not context.pairs
            and (size == 1 or context.binding > self._tightest)
        )
        length = context.length if context.stock is None else len(context.stock) + 1
        if is_number:
            if context.pairs or length not in (None, 1) or (size > 1 and not rules.concat):
                return None
            return Context(is_number, context.takes_negated_number, context.length)
        if length is not None and not (1 if rules.concat else size) <= length <= size:
            return None
        if context.pairs is None:
            return context
        if not rules.unary and context.pairs >= size + context.leads:
            return None
        leads = context.leads and (context.pairs > 0 or context.binding <= NEGATION.precedence)
        return context._replace(leads=leads, binding=max(context.binding, _LOOSEST))

    def _new_part(self, numbers: Hand, context: Context) -> Part:
        if self._pool is None:
            estimate = estimate_of_part(len(numbers), self.rules, context)
        else:
            estimate = estimate_of_repeats(len(numbers), len(self._pool), self.rules)
        # Only the inverses of these lead to needs that are far too large.
        needs_limit = self.rules.unary or self.rules.needs_magnitude
        limit = height_limit(numbers, self.language) if needs_limit else None
        return Part(numbers, context, estimate, limit)


def spells_trees_once(rules: Rules) -> bool:
    """False where different numbers can join to the same ones, as 1 and 11 do either way round."""
    return not rules.concat or (rules.use == "all" and rules.order == "fixed")


def _ways_round(symbol: str) -> tuple[Way, ...]:
    return (symbol,) if OPERATORS[symbol].commutes else (symbol, "r" + symbol)


@cache
def _reversed(operators: tuple[str, ...]) -> tuple[Way, ...]:
    return tuple("r" + operator for operator in operators)
