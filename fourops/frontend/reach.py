"""Every value that a hand makes: a capability of the search back end alone."""

import heapq
import pickle
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, count, filterfalse, groupby, islice, starmap
from operator import itemgetter

from fourops.backends.search_backend import SearchBackend
from fourops.frontend.task import Task
from fourops.models.errors import SolverError, UnfinishedError, UnsupportedError
from fourops.models.expression import Expression
from fourops.models.plainest import plainest
from fourops.models.puzzle import Hand, Puzzle, language_of, require_solvable_size
from fourops.models.result import Reach
from fourops.models.rules import Rules
from fourops.notation.printer import describe, show
from fourops.runtime.budget import Budget, report_share
from fourops.search.arithmetic import Pair
from fourops.search.engine import (
    Search,
    fits_flags,
    is_small,
    is_worth_tabulating,
    kernels_take,
    targets_made_by,
)

_SORTED_AT_ONCE = 100_000
_UNPACKED_AT_ONCE = 500

_Keyed = tuple[float, int, int]
"""A value as a float, with its numerator and denominator."""


def reach_of(
    numbers: Hand,
    rules: Rules,
    targets: range | None,
    task: Task,
    *,
    with_solutions: bool = False,
    preferred: Callable[[Puzzle, Task, Budget], Expression] | None = None,
) -> Reach:
    """`preferred` gives the solution to show, in place of the first with the fewest numbers."""
    require_solvable_size(numbers)
    if task.backend not in ("auto", "search"):
        raise UnsupportedError(f'{task.backend} cannot list values; use `backend="search"`')
    SearchBackend.supports.require(rules, "search", numbers)
    budget = task.new_budget()
    search = Search(numbers, rules, budget)
    values: tuple[Fraction, ...] = ()
    solutions: dict[Fraction, str] = {}
    first_missing = message = None
    try:
        values = tuple(_ascending(search.pairs(targets), budget))
        if with_solutions:
            for value in values:
                budget.check()
                puzzle = Puzzle(numbers, value, rules)
                solutions[value] = show(
                    preferred(puzzle, task, budget) if preferred else solution_of(search, puzzle)
                )
                report_share(len(solutions) / len(values))
        first_missing = _first_missing(search, values, targets, budget)
    except UnfinishedError as error:
        message = str(error)
    except MemoryError:
        message = "out of memory"
    finally:
        search.close()
    return Reach(
        numbers=numbers,
        rules=rules,
        backend="search",
        values=values,
        first_missing=first_missing,
        complete=message is None,
        seconds=budget.elapsed,
        message=message,
        solutions=solutions if with_solutions else None,
        targets=targets,
    )


def settles_ranges_at_once(size: int, rules: Rules, targets: range, task: Task) -> bool:
    """Whether `made_targets` suits such hands better than a run for each target."""
    return (
        task.backend == "search"
        and SearchBackend.supports.lacks(rules) is None
        and fits_flags(targets)
        and is_worth_tabulating(size, rules, targets)
    )


def shares_work_among_hands(size: int, rules: Rules) -> bool:
    """Whether `made_targets` is best given many hands at a time. Threads then run side by side."""
    return is_small(size, rules) and kernels_take(language_of(rules))


def made_targets(
    hands: Sequence[Hand], targets: range, rules: Rules, task: Task
) -> Iterator[bytes | None]:
    """For each hand, a byte for each target that is 1 if it is made; None if the budget ran out."""

    def budget_for(hand_count: int) -> Budget:
        # Each target is a puzzle with a deadline of its own, and puzzles solved together pool them.
        budget = task.new_budget()
        budget.timeout *= hand_count * len(targets)
        return budget

    return targets_made_by(hands, targets, rules, budget_for)


def solution_of(search: Search, puzzle: Puzzle) -> Expression:
    """For a value that search has said is made."""
    if (found := search.first_of_many(puzzle.target)) is None:
        raise SolverError(f"search lists a value that it cannot make: {puzzle.in_words()}")
    solution, fault = plainest(found[0], puzzle)
    if fault is not None:
        raise SolverError(
            f"search gave {show(solution)} for {puzzle.in_words()}, but {describe(fault)}"
        )
    return solution


def _first_missing(
    search: Search, values: Sequence[Fraction], targets: range | None, budget: Budget
) -> int:
    def whole_values() -> Iterator[int]:
        for value in islice(values, bisect_left(values, 1), None):
            budget.check()
            if value.denominator == 1:
                yield value.numerator

    listed = whole_values()

    def is_made(number: int) -> bool:
        if targets is None or number in targets:
            return next(listed, None) == number
        return search.makes(number)

    return next(filterfalse(is_made, count(1)))


def _ascending(pairs: Iterator[Pair], budget: Budget) -> Iterator[Fraction]:
    """Sorted in pieces, to keep the deadline, and by float first: fractions only break ties."""
    pieces = []
    while piece := sorted(starmap(_keyed, dict.fromkeys(islice(pairs, _SORTED_AT_ONCE)))):
        budget.check()
        pieces.append(_packed(piece))
    for _, tied in groupby(heapq.merge(*pieces), key=itemgetter(0)):
        budget.check()
        exact = [Fraction(top, bottom) for _, top, bottom in set(tied)]
        yield from exact if len(exact) == 1 else sorted(set(exact))


def _packed(piece: list[_Keyed]) -> Iterator[_Keyed]:
    """It waits as bytes. Tens of millions of objects would take many seconds just to be freed."""
    starts = range(0, len(piece), _UNPACKED_AT_ONCE)
    blocks = [pickle.dumps(piece[start : start + _UNPACKED_AT_ONCE]) for start in starts]
    return chain.from_iterable(map(pickle.loads, blocks))


def _keyed(top: int, bottom: int) -> _Keyed:
    try:
        return top / bottom, top, bottom
    except OverflowError:
        return float("inf" if top > 0 else "-inf"), top, bottom
