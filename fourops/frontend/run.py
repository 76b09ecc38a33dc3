"""The one path to a verdict: next model, exact re-check, drop duplicates, block."""

from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from fourops.backends.protocol import ConstraintSolver, Counts, FindsClosest, Session
from fourops.backends.registry import load_backend
from fourops.backends.sessions import InTurn
from fourops.frontend.optimum import counts_of_numbers, nearest_miss
from fourops.frontend.task import Task
from fourops.models.distinct import EssentialClasses, class_key
from fourops.models.errors import (
    ProgramError,
    SolverError,
    StoppedBy,
    UnfinishedError,
    UnsupportedError,
)
from fourops.models.expression import Expression
from fourops.models.plainest import plainest
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.recheck import Violation, violation
from fourops.models.result import Closest, Result, Status
from fourops.notation.printer import describe, show
from fourops.runtime.budget import Budget

_NO_DISTANCE = Fraction(0)


class Run:
    """One task on one puzzle. Take its `result`, or first its `solutions` as they come."""

    def __init__(
        self,
        puzzle: Puzzle,
        task: Task,
        budget: Budget | None = None,
        on_count: Callable[[int], None] | None = None,
        *,
        opener: Callable[[], Session] | None = None,
        keeps_trees: bool = False,
    ) -> None:
        """An `opener` gives the session, in place of the back end. `keeps_trees` tidies nothing."""
        require_solvable_size(puzzle.numbers)
        self.puzzle = puzzle
        self.task = task
        self.backend = task.backend_for(puzzle)
        # Importing a solver is no part of the puzzle's time.
        if budget is None:
            self._backend = load_backend(self.backend, task.programs)
            budget = task.new_budget()
        else:
            with budget.paused():
                self._backend = load_backend(self.backend, task.programs)
        self.budget = budget
        self.classes: dict[Hashable, Expression] = {}
        """A member of each class listed so far; for `essential`, of each algebraic class."""
        self._distinct = None if task.goal == "one" else task.distinct
        self._on_count = on_count
        self._opener = opener
        self._keeps_trees = keeps_trees or self._distinct == "written"
        self._session: Session | None = None
        self._model_name: str | None = None
        self._model: Iterator[Expression] | None = None
        self._listing: Iterator[Expression] | None = None
        self._found = self._near_misses = 0
        self._trees: list[Expression] = []
        self._texts: list[str] = []
        self._nearest_miss: Closest | None = None
        self._refuted = self._has_started = False
        self._stopped_by: StoppedBy | None = None
        self._message: str | None = None
        self._statistics: dict[str, float] = {}
        self._seconds = 0.0

    def solutions(self) -> Generator[str, None, None]:
        """It can be walked once. Closing it stops the solver."""
        self._has_started = True
        try:
            while self._finds_another():
                yield self._texts[-1]
        finally:
            self._close()

    def lazily(self) -> Iterator[str]:
        """The clock stops while the caller holds a solution, and a quiet end means no more."""
        with closing(self.solutions()) as found:
            for solution in found:
                with self.budget.paused():
                    yield solution
        if self._message is not None:
            raise UnfinishedError(self._message, self._stopped_by or "other")

    def result(self) -> Result:
        """It does the work, unless `solutions` has been walked to its end."""
        if not self._has_started:
            for _ in self.solutions():
                pass
        puzzle, found, closest = self.puzzle, self._found, self._nearest_miss
        if found and self.task.closest:
            closest = Closest(puzzle.target, _NO_DISTANCE, self._texts[0], tree=self._trees[0])
        unsolved = Status.UNSOLVABLE if self._refuted else Status.UNKNOWN
        # Classes that were not all listed may yet merge, so their count would be no lower bound.
        may_merge = self._distinct == "essential" and self._message is not None
        is_counted = self._distinct is not None and (self._refuted or (found and not may_merge))
        return Result(
            numbers=puzzle.numbers,
            target=puzzle.target,
            rules=puzzle.rules,
            backend=self.backend,
            status=Status.SOLVED if found else unsolved,
            solutions=tuple(self._texts),
            count=found if is_counted else None,
            distinct=self.task.distinct,
            complete=self._stopped_by is None,
            seconds=self._seconds,
            closest=closest,
            message=self._message,
            statistics=self._statistics,
            trees=tuple(self._trees),
            stopped_by=self._stopped_by,
            model=self._model_name,
        )

    def _finds_another(self) -> bool:
        """Works on to the next solution that is to be shown, or else to the end."""
        try:
            session = self._open() if self._session is None else self._session
            while not (self._found and self._has_enough(session)):
                listing = self._listing
                solution = self._next_checked(session) if listing is None else next(listing, None)
                if solution is None:
                    self._conclude(session)
                    break
                self._count_at_least(self._found + 1)
                if self._found == 1 or self.task.goal != "count":
                    self._trees.append(solution)
                    self._texts.append(show(solution))
                    return True
        except ProgramError:
            raise
        except UnfinishedError as error:
            self._stopped_by, self._message = error.stopped_by, str(error)
        except MemoryError:
            self._stopped_by, self._message = "memory", "out of memory"
        return False

    def _open(self) -> Session:
        self._backend.supports.require(self.puzzle.rules, self.backend, self.puzzle.numbers)
        session = self._session = (self._opener or self._new_session)()
        self._statistics["build seconds"] = self.budget.elapsed
        can_optimise = isinstance(self._backend, ConstraintSolver)
        if self.task.closest and not (can_optimise or isinstance(session, FindsClosest)):
            raise UnsupportedError(
                f'{self.backend} cannot find the closest value; use `backend="search"`'
            )
        if self._distinct is not None:
            listing = self._without_twins(session)
            self._listing = self._essential(listing) if self._distinct == "essential" else listing
        return session

    def _new_session(self) -> Session:
        backend, puzzle, budget = self._backend, self.puzzle, self.budget
        if not isinstance(backend, ConstraintSolver):
            return backend.open(puzzle, self._distinct, budget)
        # Memory counts from here: a model can fill much of it before the budget first looks.
        budget.reserve(0)
        wants_fewest = self.task.fewest or (self.task.closest and self._distinct is None)
        counts = counts_of_numbers(puzzle) if wants_fewest else [None]
        return InTurn(backend.open(puzzle, self._distinct, budget, count) for count in counts)

    def _close(self) -> None:
        session = self._session
        self._session = self._model = self._listing = None
        if session is not None:
            session.close()
            self._statistics.update(session.statistics())
            self._model_name = session.model_name
            if not session.exact:
                self._statistics["near misses"] = self._near_misses
        self._seconds = self.budget.elapsed

    def _has_enough(self, session: Session) -> bool:
        if self._distinct is None:
            return True
        if self._found == self.task.limit:
            self._stopped_by = "limit"
            return True
        return self._found == 1 and self._counted_without_listing(session)

    def _conclude(self, session: Session) -> None:
        self._refuted = not self._found
        if not (self.task.closest and self._refuted):
            return
        if isinstance(session, FindsClosest):
            self._nearest_miss = self._checked_miss(session.closest())
        elif isinstance(self._backend, ConstraintSolver):
            self._nearest_miss = self._checked_miss(self._optimised_miss(self._backend))

    def _optimised_miss(self, solver: ConstraintSolver) -> Expression | None:
        task = replace(self.task, goal="one", limit=None, closest=False)

        def tally(name: str) -> None:
            self._statistics[name] = self._statistics.get(name, 0) + 1

        def probe(value: Fraction, numbers: int | None) -> Expression | None:
            tally("near values asked for")
            puzzle = replace(self.puzzle, target=value)
            opener = partial(solver.open, puzzle, None, self.budget, numbers)
            result = Run(puzzle, task, self.budget, opener=opener).result()
            if not result.complete:
                raise UnfinishedError(result.message, result.stopped_by or "other")
            return result.trees[0] if result.trees else None

        def ever_nearer() -> Iterator[Fraction]:
            for value in solver.ever_nearer(self.puzzle, self.budget):
                tally("bounds on the exact distance")
                yield value

        return nearest_miss(self.puzzle, probe, ever_nearer())

    def _next_checked(self, session: Session) -> Expression | None:
        while True:
            if self._model is not None:
                self.budget.check()
            elif (model := session.next_model()) is not None:
                self._model = iter(model)
            else:
                return None
            expression = next(self._model, None)
            if expression is None:
                self._model = None
                session.block()
                continue
            shown, fault = self._recheck(expression)
            if fault is None:
                return shown
            if session.exact:
                raise self._wrong(expression, describe(fault))
            self._near_misses += 1

    def _without_twins(self, session: Session) -> Iterator[Expression]:
        while (solution := self._next_checked(session)) is not None:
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
        for group in classes.groups():
            yield min(group, key=_clutter)
            self.budget.check()

    def _counted_without_listing(self, session: Session) -> bool:
        if self.task.goal != "count" or self.task.limit or not isinstance(session, Counts):
            return False
        total = session.count(self._count_at_least)
        if total is not None and total < self._found:
            raise self._wrong(self._trees[0], f"it then counted {total} solutions")
        self._count_at_least(total or 0)
        return total is not None

    def _count_at_least(self, count: int) -> None:
        if count > self._found:
            self._found = count
            if self._on_count is not None:
                self._on_count(count)

    def _checked_miss(self, expression: Expression | None) -> Closest | None:
        if expression is None:
            return None
        shown, fault = plainest(expression, self.puzzle, allowed_fault="wrong_value")
        if fault is None or fault.value is None:
            raise self._wrong(expression, describe(fault) if fault else "it had found no solution")
        return Closest(fault.value, abs(fault.value - self.puzzle.target), show(shown), tree=shown)

    def _recheck(self, expression: Expression) -> tuple[Expression, Violation | None]:
        will_be_shown = self.task.goal != "count" or not self._found
        if will_be_shown and not self._keeps_trees:
            return plainest(expression, self.puzzle)
        return expression, violation(expression, self.puzzle)

    def _wrong(self, expression: Expression, why: str) -> SolverError:
        puzzle = self.puzzle.in_words()
        return SolverError(f"{self.backend} gave {show(expression)} for {puzzle}, but {why}")


def _clutter(solution: Expression) -> tuple[int, int]:
    text = show(solution)
    return text.count("("), text.count("/")
