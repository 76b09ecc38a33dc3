"""The fewest numbers and the nearest miss on a constraint solver, by bounds in its own model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice
from math import ceil, floor

from fourops.backends.protocol import ConstraintSolver, Session
from fourops.models.errors import SolverError
from fourops.models.expression import Expression
from fourops.models.operators import Law
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget

# Asking for one value has the lemmas' help, so it is far quicker than asking for a range.
_WHOLE_VALUES_TRIED = 20


def open_solver(
    solver: ConstraintSolver,
    puzzle: Puzzle,
    distinct: Distinct | None,
    budget: Budget,
    fewest: bool,
) -> Session:
    """With `fewest`, there is a model for each count of numbers, and they are solved in turn."""
    # Imported here because it loads the encoders, which search does not need.
    from fourops.backends.sessions import InTurn

    # Memory counts from here: a model can fill much of it before the budget first looks.
    budget.reserve(0)
    counts = _counts_of_numbers(puzzle) if fewest else [None]
    return InTurn(solver.open(puzzle, distinct, budget, count) for count in counts)


def _counts_of_numbers(puzzle: Puzzle) -> Sequence[int | None]:
    """How many given numbers a solution may use, fewest first. None leaves it to the rules."""
    rules = puzzle.rules
    if rules.use == "all":
        return [None]
    if rules.use == "repeat" and rules.lengths:
        return rules.lengths
    return range(1, len(puzzle.numbers) + 1)


@dataclass(frozen=True)
class Optimiser:
    """Finds the nearest miss of a puzzle that has no solution."""

    solver: ConstraintSolver
    puzzle: Puzzle
    budget: Budget
    first_in: Callable[[Puzzle, Callable[[], Session]], Expression | None]
    """Opens a session, and gives its first re-checked solution."""
    statistics: dict[str, float]
    """Where the questions to the solver are counted."""

    def nearest_miss(self) -> Expression | None:
        """Of two, that with fewer given numbers, then the lower. None if nothing is made."""
        target, language = self.puzzle.target, self.puzzle.language
        if language.keeps(Law.WHOLE) or (language.rules.whole and language.has_plain_numbers):
            for values in islice(_whole_values_around(target), _WHOLE_VALUES_TRIED // 2):
                if (miss := self._with_fewest(values)) is not None:
                    return miss
        if (distance := min(self._distances(), default=None)) is None:
            return None
        if (miss := self._with_fewest([target - distance, target + distance])) is None:
            raise SolverError(f"a value at {distance} from the target was found, and then refuted")
        return miss

    def _distances(self) -> Iterator[Fraction]:
        for value in self.solver.ever_nearer(self.puzzle, self.budget):
            self._tally("bounds on the exact distance")
            yield abs(value - self.puzzle.target)

    def _with_fewest(self, values: list[Fraction]) -> Expression | None:
        counts = _counts_of_numbers(self.puzzle)
        if len(counts) > 1:
            # One refutation is quicker than one for each count.
            values = [value for value in values if self._make(value, None) is not None]
        misses = (self._make(value, count) for count in counts for value in values)
        return next((miss for miss in misses if miss is not None), None)

    def _make(self, value: Fraction, count: int | None) -> Expression | None:
        """From just so many given numbers, or from any count of them."""
        self._tally("near values asked for")
        puzzle = replace(self.puzzle, target=value)
        return self.first_in(puzzle, partial(self.solver.open, puzzle, None, self.budget, count))

    def _tally(self, name: str) -> None:
        self.statistics[name] = self.statistics.get(name, 0) + 1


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
