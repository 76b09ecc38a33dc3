"""The numbers that a hand can write: given ones, joined ones, and either with a point."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from fourops.models.expression import DecimalNumber, Leaf, leaf_for
from fourops.models.puzzle import Hand, Puzzle, is_plain
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget

Positions = tuple[int, ...]


class WrittenNumber(NamedTuple):
    leaf: Leaf
    value: Fraction
    positions: Positions
    """The given numbers that it takes. In free order, these are the first copies of equal ones."""


def counts_copies(rules: Rules) -> bool:
    """Whether the `length` of a solution counts its joined copies, and not its written numbers."""
    return rules.use == "repeat" and rules.concat


def possible_lengths(puzzle: Puzzle) -> range:
    """The `length` that a solution may have. It is empty if the rules leave none."""
    rules, size = puzzle.rules, len(puzzle.numbers)
    lengths = rules.lengths or range(1, size + 1)
    least, most = lengths[0], lengths[-1]
    if rules.use != "repeat":
        most = min(most, size)
    if not rules.concat:
        least = max(least, size if rules.use == "all" else len(rules.require))
    if rules.stock is not None and not counts_copies(rules):
        most = min(most, len(rules.stock) + 1)
    return range(least, most + 1)


def written_numbers(
    numbers: Hand, rules: Rules, lengths: range, budget: Budget
) -> Iterator[WrittenNumber]:
    """Those that may stand in an expression of one of these lengths.

    >>> rules = Rules(concat=True, decimal="point", order="fixed")
    >>> [str(each.leaf) for each in written_numbers((1, 2), rules, range(1, 3), Budget())]
    ['1', '.1', '12', '.12', '1.2', '2', '.2']
    """
    size = len(numbers)
    longest = size - lengths[0] + 1 if rules.concat else 1
    if counts_copies(rules):
        longest = lengths[-1]
    shortest = size if rules.use == "all" and lengths[-1] == 1 else 1
    for positions in _sequences(numbers, rules, (), longest):
        budget.check()
        if len(positions) >= shortest:
            for leaf, value in _spellings([numbers[p] for p in positions], rules):
                yield WrittenNumber(leaf, value, positions)


def _sequences(numbers: Hand, rules: Rules, start: Positions, longest: int) -> Iterator[Positions]:
    """Each way to write one or more given numbers after `start`."""
    if rules.order == "any":
        first_copies = {numbers[p]: p for p in reversed(range(len(numbers))) if p not in start}
        following = sorted(first_copies.values())
    else:
        following = list(range(start[-1] + 1 if start else 0, len(numbers)))
        if start and rules.use == "all":
            following = following[:1]
    for position in following:
        if is_plain(numbers[position]):
            yield (sequence := (*start, position))
            if len(sequence) < longest:
                yield from _sequences(numbers, rules, sequence, longest)
        elif not start:
            yield (position,)


def _spellings(given: list[int | Fraction], rules: Rules) -> Iterator[tuple[Leaf, Fraction]]:
    if not is_plain(given[0]):
        yield leaf_for(given[0]), Fraction(given[0])
        return
    digits = "".join(map(str, given))
    # A leading 0 is all that may stand before the point.
    longest_whole = 1 if digits[0] == "0" else len(digits)
    if longest_whole == len(digits):
        yield int(digits), Fraction(digits)
    if rules.decimal == "none":
        return
    for cut in range(min(longest_whole + 1, len(digits))):
        whole, decimals = digits[:cut], digits[cut:]
        yield DecimalNumber(whole, decimals), Fraction(int(digits), 10 ** len(decimals))
        if rules.decimal == "repeating":
            value = int(whole or 0) + Fraction(int(decimals), 10 ** len(decimals) - 1)
            yield DecimalNumber(whole, decimals, repeats=True), value
