"""The blocking-clause loop: solve, decode, re-check, block."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from fourops.backends.protocol import ConstraintSolver, Counts, FindsClosest, Session
from fourops.backends.registry import load_backend
from fourops.frontend.optimum import Optimiser, open_solver
from fourops.frontend.stream import Stream, recheck, wrong
from fourops.frontend.task import Task
from fourops.models.errors import UnsupportedError
from fourops.models.expression import Expression
from fourops.models.plainest import plainest
from fourops.models.puzzle import Hand, Puzzle, require_solvable_size
from fourops.models.result import Closest, Result, finished
from fourops.models.rules import Rules
from fourops.notation.printer import describe, show
from fourops.runtime.budget import Budget


class Run(Stream):
    """The solutions that a back end finds."""

    def __init__(
        self,
        puzzle: Puzzle,
        task: Task,
        budget: Budget | None = None,
        on_count: Callable[[int], None] | None = None,
        *,
        runner: "Runner | None" = None,
        opener: Callable[[], Session] | None = None,
        keeps_trees: bool = False,
    ) -> None:
        """An `opener` gives the session, in place of the back end. `keeps_trees` tidies nothing."""
        require_solvable_size(puzzle.numbers)
        # Importing a solver is no part of the puzzle's time.
        if budget is None:
            runner = runner or Runner(task, puzzle.rules, task.backend_for(puzzle))
            budget = task.new_budget()
        else:
            with budget.paused():
                runner = runner or Runner(task, puzzle.rules, task.backend_for(puzzle))
        super().__init__(puzzle, task, runner.name, budget, on_count)
        self._runner = runner
        self._opener = opener
        self._may_tidy = not keeps_trees and runner.distinct != "written"
        self._session: Session | None = None
        self._near_misses = 0

    def _source(self) -> Iterator[Expression]:
        session = self._open()
        while (model := session.next_model()) is not None:
            for expression in model:
                is_shown = self.task.goal != "count" or not self.trees
                solution, fault = recheck(expression, self.puzzle, tidy=self._may_tidy and is_shown)
                if fault is None:
                    yield solution
                elif session.exact:
                    raise wrong(self.backend, expression, self.puzzle, describe(fault))
                else:
                    self._near_misses += 1
                self.budget.check()
            session.block()

    def _open(self) -> Session:
        runner = self._runner
        runner.require_support(self.puzzle)
        session = self._opener() if self._opener else runner.open(self.puzzle, self.budget)
        self._session = session
        self.statistics["build seconds"] = self.budget.elapsed
        if self.task.closest and not (runner.solver or isinstance(session, FindsClosest)):
            raise UnsupportedError(
                f'{self.backend} cannot find the closest value; use `backend="search"`'
            )
        return session

    def _close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            session.close()
            self.statistics.update(session.statistics())
            self.model = session.model_name
            if not session.exact:
                self.statistics["near misses"] = self._near_misses

    def _counted_without_listing(self) -> bool:
        if self.task.goal != "count" or self.task.limit or not isinstance(self._session, Counts):
            return False
        if (total := self._session.count(self._count_at_least)) is None:
            return False
        if total < self._count:
            why = f"it then counted {total} solutions"
            raise wrong(self.backend, self.trees[0], self.puzzle, why)
        self._count_at_least(total)
        return True

    def _best_of(self, twins: list[Expression]) -> Expression:
        return min(twins, key=_clutter)

    def _nearest_miss(self) -> Closest | None:
        if isinstance(self._session, FindsClosest):
            miss = self._session.closest()
        else:
            solver = self._runner.solver
            assert solver is not None
            optimiser = Optimiser(solver, self.puzzle, self.budget, self._first_in, self.statistics)
            miss = optimiser.nearest_miss()
        if miss is None:
            return None
        shown, fault = plainest(miss, self.puzzle, allowed_fault="wrong_value")
        if fault is None or fault.value is None:
            why = describe(fault) if fault else "it had found no solution"
            raise wrong(self.backend, miss, self.puzzle, why)
        return self._as_closest(shown, fault.value)

    def _first_in(self, puzzle: Puzzle, opener: Callable[[], Session]) -> Expression | None:
        task = replace(self.task, goal="one", limit=None, closest=False)
        found = finished(Run(puzzle, task, self.budget, opener=opener).result()).trees
        return next(iter(found), None)


class Runner:
    """What is the same for every puzzle under one task and one set of rules.

    >>> runner = Runner(Task(), Rules())
    >>> [bool(runner.result((n, n, n, n), Fraction(24))) for n in (6, 7)]
    [True, False]
    """

    def __init__(self, task: Task, rules: Rules, backend: str | None = None) -> None:
        """Unless the task or the caller names a back end, it is the one for bulk work."""
        self._task = task
        self._rules = rules
        self.name = backend or task.for_bulk().backend
        self.distinct = None if task.goal == "one" else task.distinct
        self._backend = load_backend(self.name, task.programs)
        self.solver = self._backend if isinstance(self._backend, ConstraintSolver) else None
        supports = self._backend.supports
        self._takes_any_hand = supports.rational_numbers and supports.lacks(rules) is None

    def result(self, numbers: Hand, target: Fraction) -> Result:
        return Run(Puzzle(numbers, target, self._rules), self._task, runner=self).result()

    def require_support(self, puzzle: Puzzle) -> None:
        if not self._takes_any_hand:
            self._backend.supports.require(puzzle.rules, self.name, puzzle.numbers)

    def open(self, puzzle: Puzzle, budget: Budget) -> Session:
        if self.solver is None:
            return self._backend.open(puzzle, self.distinct, budget)
        fewest = self._task.fewest or (self._task.closest and self.distinct is None)
        return open_solver(self.solver, puzzle, self.distinct, budget, fewest)


def _clutter(solution: Expression) -> tuple[int, int]:
    text = show(solution)
    return text.count("("), text.count("/")
