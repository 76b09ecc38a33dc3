"""From re-checked solutions to a result, whoever finds them: duplicates, limits and the verdict."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import closing
from fractions import Fraction
from itertools import islice

from fourops.frontend.task import Task
from fourops.models.distinct import EssentialClasses, class_key
from fourops.models.errors import ProgramError, SolverError, StoppedBy, UnfinishedError
from fourops.models.expression import Expression
from fourops.models.plainest import plainest
from fourops.models.puzzle import Puzzle
from fourops.models.recheck import Violation, violation
from fourops.models.result import Closest, Result, Status, finished
from fourops.notation.printer import describe, show
from fourops.runtime.budget import Budget

_NO_DISTANCE = Fraction(0)


def recheck(
    expression: Expression, puzzle: Puzzle, *, tidy: bool = True
) -> tuple[Expression, Violation | None]:
    """The tree to show, and the rule that it breaks in exact arithmetic, if it breaks any."""
    return plainest(expression, puzzle) if tidy else (expression, violation(expression, puzzle))


def rechecked(expression: Expression, puzzle: Puzzle, who: str, *, tidy: bool = True) -> Expression:
    """The tree to show for what `who` calls a solution. Raises SolverError if it is none."""
    solution, fault = recheck(expression, puzzle, tidy=tidy)
    if fault is not None:
        raise wrong(who, expression, puzzle, describe(fault))
    return solution


def wrong(who: str, expression: Expression, puzzle: Puzzle, why: str) -> SolverError:
    return SolverError(f"{who} gave {show(expression)} for {puzzle.in_words()}, but {why}")


class Stream(ABC):
    """One task on one puzzle. Take its `result` or `each` solution, and only once.

    A subclass is the source: it says where solutions come from, and in what order.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        task: Task,
        backend: str,
        budget: Budget,
        on_count: Callable[[int], None] | None = None,
    ) -> None:
        self.puzzle = puzzle
        self.task = task
        self.backend = backend
        self.budget = budget
        self.model: str | None = None
        self.statistics: dict[str, float] = {}
        self.classes: dict[Hashable, Expression] = {}
        """A member of each class listed so far; for `essential`, of each algebraic class."""
        self.trees: list[Expression] = []
        """The solutions that are shown. A count shows only the first."""
        self._texts: list[str] = []
        self._on_count = on_count
        self._count = 0
        self._miss: Closest | None = None
        self._refuted = False
        self._stopped_by: StoppedBy | None = None
        self._message: str | None = None

    def result(self, on_solution: Callable[[str], object] | None = None) -> Result:
        with closing(self._solutions()) as solutions:
            for _ in solutions:
                if on_solution is not None:
                    on_solution(self._texts[-1])
        return self._result()

    def each(self) -> Generator[Expression, None, None]:
        """The solutions as they come. A quiet end means no more, and closing it stops the work."""
        yield from self._solutions()
        finished(self._result())

    def lazily(self) -> Iterator[str]:
        """Like `each`, but as text, and the clock stops while the caller holds a solution."""
        with closing(self.each()) as solutions:
            for _ in solutions:
                with self.budget.paused():
                    yield self._texts[-1]

    @abstractmethod
    def _source(self) -> Iterator[Expression]:
        """Re-checked solutions, with twins or without. It ends only if none is left."""

    @abstractmethod
    def _nearest_miss(self) -> Closest | None:
        """Asked for once there is known to be no solution. None if nothing is made."""

    def _conclude(self) -> None:
        """What is left to do once there is known to be no solution."""
        if self.task.closest:
            self._miss = self._nearest_miss()

    def _counted_without_listing(self) -> bool:
        return False

    def _best_of(self, twins: list[Expression]) -> Expression:
        return twins[0]

    def _close(self) -> None:  # noqa: B027
        """Called when the work ends, however it ends."""

    def _solutions(self) -> Generator[Expression, None, None]:
        task = self.task
        try:
            for solution in self._source() if task.goal == "one" else self._distinct():
                self._count_at_least(self._count + 1)
                if self._count == 1 or task.goal != "count":
                    self.trees.append(solution)
                    self._texts.append(show(solution))
                    yield solution
                if task.goal == "one":
                    break
                if self._count == task.limit:
                    self._stopped_by = "limit"
                    break
                if self._count == 1 and self._counted_without_listing():
                    break
            if not self._count:
                self._refuted = True
                self._conclude()
        except ProgramError:
            raise
        except UnfinishedError as error:
            self._stopped_by, self._message = error.stopped_by, str(error)
        except MemoryError:
            self._stopped_by, self._message = "memory", "out of memory"
        finally:
            self._close()

    def _distinct(self) -> Iterator[Expression]:
        solutions = self._without_twins()
        return self._essential(solutions) if self.task.distinct == "essential" else solutions

    def _without_twins(self) -> Iterator[Expression]:
        for solution in self._source():
            key = class_key(solution, self.task.distinct, self.puzzle.rules)
            if key not in self.classes:
                self.classes[key] = solution
                yield solution

    def _essential(self, solutions: Iterator[Expression]) -> Iterator[Expression]:
        """Nothing comes until all is listed, since the last solution may merge two classes."""
        classes = EssentialClasses(self.puzzle.rules, self.budget.check)
        try:
            for solution in solutions:
                classes.add(solution)
        except UnfinishedError:
            # Any two may be twins, so only one is known to be a solution of its own.
            yield from islice(self.classes.values(), 1)
            raise
        for twins in classes.groups():
            yield self._best_of(twins)
            self.budget.check()

    def _count_at_least(self, count: int) -> None:
        if count > self._count:
            self._count = count
            if self._on_count is not None:
                self._on_count(count)

    def _result(self) -> Result:
        puzzle, task, count, closest = self.puzzle, self.task, self._count, self._miss
        if count and task.closest:
            closest = Closest(puzzle.target, _NO_DISTANCE, self._texts[0], tree=self.trees[0])
        unsolved = Status.UNSOLVABLE if self._refuted else Status.UNKNOWN
        # Classes that were not all listed may yet merge, so their count would be no lower bound.
        may_merge = task.distinct == "essential" and self._message is not None
        is_counted = task.goal != "one" and (self._refuted or (count and not may_merge))
        return Result(
            numbers=puzzle.numbers,
            target=puzzle.target,
            rules=puzzle.rules,
            backend=self.backend,
            status=Status.SOLVED if count else unsolved,
            solutions=tuple(self._texts),
            count=count if is_counted else None,
            distinct=task.distinct,
            complete=self._stopped_by is None,
            seconds=self.budget.elapsed,
            closest=closest,
            message=self._message,
            statistics=self.statistics,
            trees=tuple(self.trees),
            stopped_by=self._stopped_by,
            model=self.model,
        )

    def _as_closest(self, tree: Expression, value: Fraction) -> Closest:
        return Closest(value, abs(value - self.puzzle.target), show(tree), tree=tree)
