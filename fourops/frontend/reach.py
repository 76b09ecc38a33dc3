"""Many targets for one hand: the values that it makes, the first that it misses, and counts."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Self

from fourops.backends.search_backend import SearchBackend
from fourops.frontend.run import Run, Runner
from fourops.frontend.stream import rechecked
from fourops.frontend.task import Task
from fourops.models.errors import (
    InputError,
    ProgramError,
    SolverError,
    UnfinishedError,
    UnsupportedError,
)
from fourops.models.expression import Expression
from fourops.models.puzzle import Hand, Puzzle, language_of, require_solvable_size
from fourops.models.result import CountTable, FirstMissing, Reach, finished
from fourops.models.rules import Rules
from fourops.notation.printer import show
from fourops.runtime.budget import Budget, report_share
from fourops.search.engine import Search, is_small, kernels_take
from fourops.search.ranges import Ranges, fits_flags, is_worth_tabulating, targets_made_by

_MOST_TARGETS_COUNTED = 100_000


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
    require_search(numbers, rules, task)
    budget = task.new_budget()
    ranges = Ranges(search := Search(numbers, rules, budget))
    values: tuple[Fraction, ...] = ()
    solutions: dict[Fraction, str] = {}
    first_missing = None
    with _Attempt(search) as attempt:
        values = tuple(ranges.values(targets))
        if with_solutions:
            for value in values:
                budget.check()
                puzzle = Puzzle(numbers, value, rules)
                solutions[value] = show(
                    preferred(puzzle, task, budget) if preferred else solution_of(search, puzzle)
                )
                report_share(len(solutions) / len(values))
        first_missing = _first_missing(ranges, values, targets, budget)
    return Reach(
        numbers=numbers,
        rules=rules,
        backend="search",
        values=values,
        first_missing=first_missing,
        complete=attempt.message is None,
        seconds=budget.elapsed,
        message=attempt.message,
        solutions=solutions if with_solutions else None,
        targets=targets,
    )


def first_missing_of(numbers: Hand, rules: Rules, task: Task) -> FirstMissing:
    budget = task.new_budget()
    ranges = Ranges(search := Search(numbers, rules, budget))
    first_missing = None
    with _Attempt(search) as attempt:
        first_missing = ranges.first_missing()
    return FirstMissing(
        numbers=numbers,
        rules=rules,
        backend="search",
        first_missing=first_missing,
        complete=first_missing is not None,
        seconds=budget.elapsed,
        made_below=ranges.made_below if first_missing is None else None,
        message=attempt.message,
    )


def count_table_of(numbers: Hand, rules: Rules, targets: range, task: Task) -> CountTable:
    """Search counts on tables that the targets share. Any other back end takes them in turn."""
    require_solvable_size(numbers)
    if targets.stop - targets.start > _MOST_TARGETS_COUNTED:
        raise InputError(
            f"too many `targets`; count at most {_MOST_TARGETS_COUNTED:,}", field="targets"
        )
    runner, budget = Runner(task, rules), task.new_budget()
    puzzles = [Puzzle(numbers, Fraction(target), rules) for target in targets]
    runner.require_support(puzzles[0])
    counts: dict[Fraction, int] = {}
    with _Attempt(search := Search(numbers, rules, budget)) as attempt:
        shared: Iterable[int | None] = [None] * len(puzzles)
        if runner.name == "search" and task.distinct != "essential":
            shared = search.counts([each.target for each in puzzles], task.distinct == "written")
        for puzzle, count in zip(puzzles, shared, strict=True):
            budget.check()
            if count is None:
                count = finished(Run(puzzle, task, budget, runner=runner).result()).count
            elif count:
                solution_of(search, puzzle)
            counts[puzzle.target] = count or 0
            report_share(len(counts) / len(puzzles))
    return CountTable(
        numbers=numbers,
        rules=rules,
        backend=runner.name,
        distinct=task.distinct,
        counts=counts,
        complete=attempt.message is None,
        seconds=budget.elapsed,
        message=attempt.message,
        targets=targets,
    )


def require_search(numbers: Hand, rules: Rules, task: Task) -> None:
    require_solvable_size(numbers)
    if task.backend not in ("auto", "search"):
        raise UnsupportedError(f'{task.backend} cannot list values; use `backend="search"`')
    SearchBackend.supports.require(rules, "search", numbers)


class _Attempt:
    """Work that ends quietly when time or memory runs out, with a `message` that says which."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self.message: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        self._search.close()
        if isinstance(error, MemoryError):
            self.message = "out of memory"
        elif isinstance(error, UnfinishedError) and not isinstance(error, ProgramError):
            self.message = str(error)
        return self.message is not None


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
    return rechecked(found[0], puzzle, "search")


def _first_missing(
    ranges: Ranges, values: Sequence[Fraction], targets: range | None, budget: Budget
) -> int:
    """Among the targets, the values that were listed tell. Outside them, search is asked."""
    missing = 1 if targets is None else ranges.first_missing(1, max(targets.start, 1))
    if targets is not None and missing < targets.start:
        return missing
    for value in islice(values, bisect_left(values, missing), None):
        budget.check()
        if value.numerator > missing * value.denominator:
            break
        missing += value.denominator == 1
    return missing if targets is None or missing in targets else ranges.first_missing(missing)
