"""The fewest numbers and the nearest miss on a constraint solver, by bounds in its own model."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import ceil, floor

from fourops.models.errors import SolverError
from fourops.models.expression import Expression
from fourops.models.operators import Law
from fourops.models.puzzle import Puzzle

# Asking for one value has the lemmas' help, so it is far quicker than asking for a range.
_WHOLE_VALUES_TRIED = 20

Probe = Callable[[Fraction, int | None], Expression | None]
"""Has the solver make a value, if it can: from just so many given numbers, or from any count."""


def counts_of_numbers(puzzle: Puzzle) -> Sequence[int | None]:
    """How many given numbers a solution may use, fewest first. None leaves it to the rules."""
    rules = puzzle.rules
    if rules.use == "all":
        return [None]
    if rules.use == "repeat" and rules.lengths:
        return rules.lengths
    return range(1, len(puzzle.numbers) + 1)


def nearest_miss(
    puzzle: Puzzle, probe: Probe, ever_nearer: Iterator[Fraction]
) -> Expression | None:
    """Of two, that with fewer given numbers, then the lower. None if nothing is made."""
    target, language = puzzle.target, puzzle.language
    if language.keeps(Law.WHOLE) or (puzzle.rules.whole and language.has_plain_numbers):
        for values in islice(_whole_values_around(target), _WHOLE_VALUES_TRIED // 2):
            if (miss := _with_fewest(puzzle, values, probe)) is not None:
                return miss
    distance = min((abs(value - target) for value in ever_nearer), default=None)
    if distance is None:
        return None
    if (miss := _with_fewest(puzzle, [target - distance, target + distance], probe)) is None:
        raise SolverError(f"a value at {distance} from the target was found, and then refuted")
    return miss


def _with_fewest(puzzle: Puzzle, values: list[Fraction], probe: Probe) -> Expression | None:
    counts = counts_of_numbers(puzzle)
    if len(counts) > 1:
        # One refutation is quicker than one for each count.
        values = [value for value in values if probe(value, None) is not None]
    misses = (probe(value, count) for count in counts for value in values)
    return next((miss for miss in misses if miss is not None), None)


def _whole_values_around(target: Fraction) -> Iterator[list[Fraction]]:
    """By their distance, and those at one distance together.

    >>> [list(map(int, values)) for values in islice(_whole_values_around(Fraction(5)), 2)]
    [[4, 6], [3, 7]]
    """
    below, above = ceil(target) - 1, floor(target) + 1
    while True:
        distance = min(target - below, above - target)
        yield [Fraction(value) for value in (below, above) if abs(value - target) == distance]
        below, above = below - (target - below == distance), above + (above - target == distance)
