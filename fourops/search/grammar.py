"""What may stand where: how the rules let a hand be cut into parts.

It is all that search knows of order, brackets, joining and the limits on the spelling.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from fourops.models.expression import Expression, Negation
from fourops.models.language import language_of
from fourops.models.operators import NEGATION, OPERATORS
from fourops.models.puzzle import Hand, Number
from fourops.models.rules import Rules
from fourops.search.arithmetic import Pair, Value, Way
from fourops.search.context import (
    FREE,
    Context,
    context_under,
    contexts_of_operands,
    contexts_of_root,
)
from fourops.search.estimates import estimate_of_part, estimate_of_repeats
from fourops.search.hands import choices, halvings, rules_once_chosen, without
from fourops.search.numerals import Numerals, RepeatedNumerals
from fourops.search.shortcuts.bounds import height_limit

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
