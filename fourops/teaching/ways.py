"""The ways to solve a puzzle: each algebraic class of solutions, in its easiest order."""

from collections.abc import Hashable, Iterator
from itertools import groupby
from operator import itemgetter

from fourops.models.distinct import class_key
from fourops.models.errors import InputError, SolverError
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle
from fourops.models.recheck import violation
from fourops.notation.printer import describe, show
from fourops.runtime.budget import Budget
from fourops.teaching.effort import cost_as_written
from fourops.teaching.listing import Listing
from fourops.teaching.ordering import Orders

MOST_NUMBERS_RATED = 6


def can_rate(size: int) -> bool:
    return size <= MOST_NUMBERS_RATED


def require_ratable_size(size: int) -> None:
    if not can_rate(size):
        raise InputError(
            f"difficulty is known only for hands of up to {MOST_NUMBERS_RATED} numbers, "
            f"and this has {size}; give fewer"
        )


class Ways:
    """The listed solutions by cost. They are re-checked against `puzzle`, as it was given."""

    def __init__(self, puzzle: Puzzle, listing: Listing, budget: Budget) -> None:
        self._puzzle = puzzle
        self._budget = budget
        self._orders = Orders(listing.puzzle.rules, budget) if listing.reorders else None
        self._ranked = sorted(self._costed(listing.solutions), key=itemgetter(0))
        self.costs = [cost for cost, _ in self._ranked]
        """Of each way, the least first."""

    def easiest_first(self) -> Iterator[Expression]:
        """Each is re-checked. Ties go by the text, so no back end's order shows through."""
        for _, tied in groupby(self._ranked, key=itemgetter(0)):
            yield from sorted((self._checked(solution) for _, solution in tied), key=_plainness)

    def _costed(self, solutions: tuple[Expression, ...]) -> Iterator[tuple[float, Expression]]:
        if self._orders is not None:
            for solution in solutions:
                self._budget.check()
                yield round(self._orders.least_cost(solution), 6), solution
            return
        classes: dict[Hashable, tuple[float, Expression]] = {}
        for cost, solution in by_cost_as_written(solutions, self._budget):
            self._budget.check()
            key = class_key(solution, "algebraic", self._puzzle.rules)
            classes.setdefault(key, (cost, solution))
        yield from classes.values()

    def _checked(self, solution: Expression) -> Expression:
        self._budget.check()
        twin = solution if self._orders is None else self._orders.easiest(solution)
        if (fault := violation(twin, self._puzzle)) is not None:
            raise SolverError(
                f"{show(solution)} was reordered to {show(twin)} for {self._puzzle.in_words()}, "
                f"but {describe(fault)}"
            )
        return twin


def by_cost_as_written(
    solutions: tuple[Expression, ...], budget: Budget
) -> list[tuple[float, Expression]]:
    ranked = []
    for solution in solutions:
        budget.check()
        ranked.append(((round(cost_as_written(solution), 6), _plainness(solution)), solution))
    return [(rank[0], solution) for rank, solution in sorted(ranked, key=itemgetter(0))]


def _plainness(solution: Expression) -> tuple[int, str]:
    text = show(solution)
    return len(text), text
