"""Counts `algebraic` classes without listing them. docs/counting.md has the argument.

A class is a tree of sums and products whose terms and factors are in no order. Peeling off the
term or factor that holds the least number meets each such tree a known number of times, so classes
can be counted by multiplying counts, as written trees are.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from math import comb, factorial
from typing import NamedTuple

from fourops.models.operators import ARRANGEMENT_LAWS, FOUR_OPERATORS, Law
from fourops.models.puzzle import Hand, Number, language_of
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget, report_share
from fourops.search.arithmetic import RATIONAL_WAYS, Pair, Value, Way
from fourops.search.hands import choices, halvings, rules_once_chosen, sub_hands, without

# Positive values, each with a count: the inner loops of the count.
#
# This is the plain twin of `kernels/tallies.pyx`, which has the same two classes.

_BATCH = 20_000
_REVERSED = {"+": "+", "-": "r-", "r-": "-", "*": "*", "/": "r/", "r/": "/"}
# If `x way y` is z, then `x _UNDONE[way] z` is y.
_UNDONE = {"+": "r-", "-": "-", "r-": "+", "*": "r/", "/": "/", "r/": "*"}


class Tallies:
    """Makes the tallies of one count, and keeps them within its budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.effort = 0

    def new(self, wanted: "Tally | None" = None) -> "Tally":
        """An empty tally. With `wanted`, it takes only the values of that one."""
        return Tally(self, wanted)

    def batches(self, tally: "Tally") -> Iterator[list[Pair]]:
        """Its values, in pieces short enough to keep a deadline."""
        values = iter(tally.counts)
        while batch := list(islice(values, _BATCH)):
            self.effort += len(batch)
            self._budget.check()
            yield batch


class Tally:
    """It is filled, then finished, and only then given to the methods of another.

    >>> tallies = Tallies(Budget())
    >>> xs, differences = tallies.new(), tallies.new()
    >>> for value in (1, 2, 3):
    ...     xs.add(value)
    >>> xs.finish()
    >>> differences.add_steps(["-"], xs, xs, times=1)
    >>> [differences.count_of(value) for value in (0, 1, 2)]
    [0, 2, 1]
    """

    def __init__(self, tallies: Tallies, wanted: "Tally | None") -> None:
        self._tallies = tallies
        self._wanted = wanted
        self.counts: Counter[Pair] = Counter()

    def add(self, value: Number) -> None:
        """Count a value once, wanted or not, if it is positive."""
        if value > 0:
            self.counts[value.as_integer_ratio()] += 1

    def add_all(self, other: "Tally", times: int) -> None:
        for batch in self._tallies.batches(other):
            for value in batch:
                if self._wanted is None or value in self._wanted.counts:
                    self.counts[value] += times * other.counts[value]

    def add_steps(self, ways: Iterable[Way], xs: "Tally", ys: "Tally", times: int) -> None:
        """Count each positive `x way y` so many times for each way to make the x and the y."""
        if len(xs.counts) > len(ys.counts):
            ways, xs, ys = [_REVERSED[way] for way in ways], ys, xs
        wanted = self._wanted
        for way in ways:
            for x, x_count in xs.counts.items():
                if wanted is not None and len(wanted.counts) < len(ys.counts):
                    steps = [(y, z) for z, y in self._steps(_UNDONE[way], x, wanted, ys)]
                else:
                    steps = self._steps(way, x, ys, wanted)
                for y, result in steps:
                    self.counts[result] += times * x_count * ys.counts[y]

    def finish(self, divisor: int = 1) -> None:
        self._wanted = None
        for batch in self._tallies.batches(self):
            for value in batch:
                self.counts[value] //= divisor

    def count_of(self, value: Number) -> int:
        return self.counts[value.as_integer_ratio()]

    def matches(self, other: "Tally") -> int:
        """The ways to make one value in both."""
        shared = self.counts.keys() & other.counts.keys()
        return sum(self.counts[value] * other.counts[value] for value in shared)

    def repeated(self, way: Way, copies: int) -> "Tally":
        """A finished tally, with each value replaced by the sum or product of so many copies."""
        forwards, tally = RATIONAL_WAYS[way].forwards, self._tallies.new()
        for batch in self._tallies.batches(self):
            for value in batch:
                result: Value = value
                for _ in range(copies - 1):
                    (result,) = forwards(value, [result])
                tally.counts[result] = self.counts[value]
        return tally

    def _steps(
        self, way: Way, x: Pair, ys: "Tally", among: "Tally | None"
    ) -> list[tuple[Pair, Pair]]:
        """Each y with `x way y`, where that is positive, and is `among` those if they are given."""
        return [
            (y, result)
            for batch in self._tallies.batches(ys)
            for y, result in zip(batch, RATIONAL_WAYS[way].forwards(x, batch), strict=True)
            if result is not None and result[0] > 0 and (among is None or result in among.counts)
        ]


# How many forms a part has, whatever they are worth. From that, how many products are 0.
#
# A factor of 0 makes a product 0 whatever its other factors are, so long as they are defined and no
# divisor is 0. docs/counting.md has the argument, and defines the terms.


class Forms(NamedTuple):
    """How many there are of one kind. A form and its negative are two, unless they are the same."""

    defined: int
    zero: int
    own_negative: int
    """As `a-a` is. Each of these is 0."""


class Chains(NamedTuple):
    """How many multisets there are of each kind of link. A factor is taken without its sign."""

    terms: int
    balanced_terms: int
    """Only those multisets that are their own negative."""
    divisors: int
    nonzero_factors: int
    """Here and below, a factor that is not 0 is two links: it multiplies or it divides."""
    factors: int
    signed_factors: int
    """Without the factors that are their own negative, which take the sign from a product."""


@dataclass(frozen=True, slots=True)
class Census:
    zero_terms: int
    zero_forms: int
    links: Chains
    """The multisets of one link."""
    chains: Chains
    """Those of any length."""


class Peeled(NamedTuple):
    """Copies of one link, taken off a chain."""

    link: Census
    rest: Census
    copies: int
    weight: int


OF_NO_NUMBERS = Census(0, 1, Chains(0, 0, 0, 0, 0, 0), Chains(1, 1, 1, 1, 1, 1))


def census_of_number(is_zero: bool, signs: int) -> Census:
    """`signs` is 2, or 1 to count only the forms that have no minus."""
    number = Forms(signs, signs * is_zero, 0)
    links = _links(number, number, signs)
    return Census(number.zero, number.zero, links, links)


def census_of_part(peels: Sequence[Peeled], repeats: int, zero_sums: int, signs: int) -> Census:
    """The peels meet each chain of two links or more `repeats` times."""
    totals = [0] * len(Chains._fields)
    for link, rest, copies, weight in peels:
        links = link.links
        if copies % 2 == 0:
            # Any term will do, with as many copies of its negative.
            links = links._replace(balanced_terms=links.terms)
        for kind, (these, others) in enumerate(zip(links, rest.chains, strict=True)):
            totals[kind] += weight * these * others
    longer = Chains(*(total // repeats for total in totals))
    sums = Forms(longer.terms, zero_sums, longer.balanced_terms if signs == 2 else 0)
    products = _products(longer, signs)
    links = _links(products, sums, signs)
    chains = Chains(*map(sum, zip(links, longer, strict=True)))
    return Census(products.zero, products.zero + sums.zero, links, chains)


def _products(longer: Chains, signs: int) -> Forms:
    """Each chain is a product, unless all of it divides. One that keeps its sign is two."""
    all_chains = longer.factors + (signs - 1) * longer.signed_factors
    return Forms(
        defined=all_chains - signs * longer.divisors,
        zero=all_chains - signs * longer.nonzero_factors,
        own_negative=longer.factors - longer.signed_factors,
    )


def _links(terms: Forms, factors: Forms, signs: int) -> Chains:
    nonzero = (factors.defined - factors.zero) // signs
    signed = (factors.defined - factors.own_negative) // signs
    return Chains(
        terms=terms.defined,
        balanced_terms=terms.own_negative,
        divisors=nonzero,
        nonzero_factors=2 * nonzero,
        factors=signed + factors.own_negative + nonzero,
        signed_factors=signed + nonzero,
    )


_NEEDED = ARRANGEMENT_LAWS | Law.FREE_SIGNS
# Python's part in one cut takes about as long as this many pairs of values in the kernel.
_WORK_OF_A_CUT = 200


def can_count_classes(hand: Hand, rules: Rules) -> bool:
    """Whether every tree of sums and products over a choice of the numbers obeys the rules."""
    language = language_of(rules_once_chosen(rules), hand)
    return (
        language.keeps(_NEEDED)
        and rules.ops == FOUR_OPERATORS
        and not (language.unary or rules.whole or rules.concat)
        and rules.decimal == "none"
        and min(hand) >= 0
    )


def count_classes(
    hand: Hand,
    rules: Rules,
    targets: Sequence[Fraction],
    tallies: Tallies,
    budget: Budget,
    on_count: Callable[[int], None],
) -> dict[Fraction, int]:
    """How many classes make each target. `on_count` is told of lower bounds for the first.

    >>> budget = Budget()
    >>> count_classes((1, 2, 3, 4), Rules(), [24, -24], Tallies(budget), budget, lambda _: None)
    {24: 4, -24: 0}
    """
    hands = []
    for chosen in sub_hands(hand, rules):
        budget.check()
        hands.append(chosen)
    # The negative of a form with no minus cannot be written, and it is never positive.
    unwritten: Counter[Fraction] = Counter()
    if negatives := [-target for target in targets if target <= 0]:
        plain = _Counter(hands, negatives, tallies, budget, signs=1).count(lambda _: None)
        unwritten.update({-target: count for target, count in plain.items()})
    counter = _Counter(hands, list(map(abs, targets)), tallies, budget, signs=2)
    counts = counter.count(lambda so_far: on_count(so_far - unwritten[targets[0]]))
    return {target: counts[abs(target)] - unwritten[target] for target in targets}


class _Counts(NamedTuple):
    """How many forms of a part have each positive value; of a large part, each that is needed."""

    terms: Tally
    factors: Tally
    numerators: Tally
    """The factors, and the products that have no divisor."""
    forms: Tally
    census: Census


class _Peel(NamedTuple):
    """Copies of a term or a factor that holds the least number of a part, and what they leave."""

    link: Hand
    copies: int
    rest: Hand


class _Counter:
    """The forms that are worth targets from 0. With one sign, only those that have no minus."""

    def __init__(
        self,
        hands: Sequence[Hand],
        targets: Sequence[Fraction],
        tallies: Tallies,
        budget: Budget,
        signs: int,
    ) -> None:
        self._hands = dict.fromkeys(hands)
        self._targets = targets
        self._tallies = tallies
        self._budget = budget
        self._signs = signs
        self._sum_ways = ("+", "-", "r-") if signs == 2 else ("+",)
        self._size = max(map(len, hands), default=0)
        self._half = max(self._size // 2, 1)
        empty = tallies.new()
        self._counts: dict[Hand, _Counts] = {(): _Counts(empty, empty, empty, empty, OF_NO_NUMBERS)}
        self._kept_needs: dict[Hand, Tally] = {}
        self._ways_in: dict[Hand, list[tuple[Hand, Hand]]] = defaultdict(list)
        """For a large part, each larger one that holds it, with the numbers that are left over."""
        self._work_in_all = self._plan()
        self._work_done = 0

    def count(self, on_count: Callable[[int], None]) -> dict[Fraction, int]:
        totals, first = dict.fromkeys(self._targets, 0), self._targets[0]
        for hand in self._hands:
            counts = self._counts_of(hand, lambda more: on_count(totals[first] + more))
            for target in totals:
                self._budget.check()
                totals[target] += (
                    counts.forms.count_of(target) if target else counts.census.zero_forms
                )
            on_count(totals[first])
        return totals

    def _plan(self) -> int:
        """Find the ways into each large part, and estimate the work on all parts."""
        parts = list(self._hands)
        seen = set(parts)
        for part in parts:
            self._budget.check()
            for small, large in halvings(part):
                if len(large) > self._half:
                    self._ways_in[large].append((part, small))
                parts += {small, large} - seen
                seen |= {small, large}
        return sum(_work_on_part(len(part), self._size) for part in parts)

    def _counts_of(self, part: Hand, on_count: Callable[[int], None] | None = None) -> _Counts:
        if part not in self._counts:
            if len(part) > 1:
                self._counts[part] = self._count_part(part, on_count)
            else:
                self._counts[part] = self._count_number(part)
            self._work_done += _work_on_part(len(part), self._size)
            report_share(self._work_done / max(self._work_in_all, 1))
        return self._counts[part]

    def _count_number(self, part: Hand) -> _Counts:
        number = self._tallies.new()
        number.add(part[0])
        number.finish()
        return _Counts(number, number, number, number, census_of_number(not part[0], self._signs))

    def _count_part(self, part: Hand, on_count: Callable[[int], None] | None) -> _Counts:
        needs = self._needs_of(part) if len(part) > self._half else None
        sums, products, numerators = (self._tallies.new(needs) for _ in range(3))
        # Each form is met once for each copy of the least number.
        repeats, zero_sums, peeled = part.count(part[0]), 0, []
        for numbers, copies, others in _peels(part):
            self._budget.check()
            link, weight = self._counts_of(numbers), numbers.count(part[0])
            rest = self._counts_of(others)
            terms, factors = link.terms, link.factors
            if copies > 1:
                terms, factors = terms.repeated("+", copies), factors.repeated("*", copies)
            zero_sums += weight * self._add_sums(sums, terms, link.census.zero_terms, rest, weight)
            if others:
                products.add_steps(("*", "r/"), factors, rest.forms, weight)
                products.add_steps(("/",), factors, rest.numerators, weight)
                numerators.add_steps(("*",), factors, rest.numerators, weight)
            else:
                products.add_all(factors, weight)
                numerators.add_all(factors, weight)
            peeled.append(Peeled(link.census, rest.census, copies, weight))
            if on_count is not None:
                first = self._targets[0]
                found = sums.count_of(first) + products.count_of(first)
                on_count((found if first else zero_sums) // repeats)
        numerators.add_all(sums, 1)
        for tally in (sums, products, numerators):
            tally.finish(repeats)
        forms = self._tallies.new()
        forms.add_all(sums, 1)
        forms.add_all(products, 1)
        forms.finish()
        census = census_of_part(peeled, repeats, zero_sums // repeats, self._signs)
        return _Counts(products, sums, numerators, forms, census)

    def _add_sums(
        self, sums: Tally, terms: Tally, zero_terms: int, rest: _Counts, weight: int
    ) -> int:
        """Add the positive sums of a term and the rest. Return how many others are 0."""
        zero_rests = rest.census.zero_forms
        sums.add_steps(self._sum_ways, terms, rest.forms, weight)
        if zero_terms:
            sums.add_all(rest.forms, weight * zero_terms)
        if zero_rests:
            sums.add_all(terms, weight * zero_rests)
        cancelling = 2 * terms.matches(rest.forms) if self._signs == 2 else 0
        return zero_terms * zero_rests + cancelling

    def _needs_of(self, part: Hand) -> Tally:
        """The values by which a large part may lead to the target, or make a larger one 0."""
        if part in self._kept_needs:
            return self._kept_needs[part]
        needs = self._tallies.new()
        for target in self._targets if part in self._hands else ():
            needs.add(target)
        for larger, others in self._ways_in[part]:
            above, beside = self._needs_of(larger), self._counts_of(others).forms
            # Only the values matter here, so each is counted no times.
            needs.add_steps(RATIONAL_WAYS, beside, above, 0)
            needs.add_all(above, 0)
            needs.add_all(beside, 0)
        needs.finish()
        # The last sets on the way down are by far the longest, and nothing is derived from them.
        if len(part) > self._half + 1:
            self._kept_needs[part] = needs
        return needs


def _peels(part: Hand) -> Iterator[_Peel]:
    """The most even first. They need no counts of large parts, so lower bounds come early."""
    sizes = sorted(range(1, len(part)), key=lambda size: abs(2 * size - len(part)))
    for others in choices(part[1:], [size - 1 for size in sizes]):
        link, rest = (part[0], *others), part
        for copies in range(1, min(part.count(n) // link.count(n) for n in link) + 1):
            rest = without(rest, link)
            yield _Peel(link, copies, rest)


@cache
def _work_on_part(size: int, hand_size: int) -> int:
    """Roughly how many pairs of values it takes. Only the estimate of the time left uses it."""

    def values(numbers: int) -> int:
        return factorial(numbers) << (numbers - 1)

    # A part has about as many needs as the other numbers and the target have values.
    needs = values(hand_size - size + 1)
    return sum(
        comb(size, small) * (_WORK_OF_A_CUT + values(small) * min(values(size - small), needs))
        for small in range(1, size // 2 + 1)
    )
