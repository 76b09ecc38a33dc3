"""The CP-SAT back end.

It lists the solutions of a relaxation natively: the `line` model, or the clauses of `parts` or
`steps`. Its `textbook` models are exact. A tree starts afresh after each blocking clause, and a
line is listed natively.
"""

import queue
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing
from fractions import Fraction
from functools import partial
from typing import Any

from ortools.sat.python import cp_model

from fourops.backends.protocol import ConstraintSolver, Session
from fourops.backends.sessions import GaveUpError, open_faster_model, require_no_unary
from fourops.encoders.formula import SUPPORT
from fourops.encoders.komachi_cpsat import CpSatKomachi
from fourops.encoders.line import CpSatModel, cpsat_models
from fourops.encoders.options import Options
from fourops.encoders.textbook import Line, constrain, is_line
from fourops.encoders.textbook_cpsat import CpSatTextbook, CpSatTree
from fourops.models.errors import SolverError, UnsupportedError
from fourops.models.expression import Expression
from fourops.models.operators import POWER
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget
from fourops.runtime.threads import SolverThread

_POLL_SECONDS = 0.02
_MODELS_AHEAD = 64


class CpSatBackend(ConstraintSolver):
    supports = SUPPORT

    def __init__(self, options: Options = Options()) -> None:  # noqa: B008
        self._options = options

    def open(
        self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget, numbers: int | None = None
    ) -> Session:
        require_no_unary(puzzle, "cpsat")
        if self._options.model == "textbook":
            model = self.textbook(puzzle, distinct, puzzle.target, numbers)
            return open_textbook(model, self._options.seed, budget, lists=distinct is not None)
        # The choices of an exponent are not fixed by the tree, so enumerating would repeat it.
        native = POWER not in puzzle.rules.ops

        def opener(options: Options, most_conflicts: int | None) -> Session:
            models = cpsat_models(puzzle, distinct, options, budget, numbers)
            return CpSatSession(models, budget, options.seed, most_conflicts, native=native)

        return open_faster_model(puzzle, distinct, self._options, opener)

    def ever_nearer(self, puzzle: Puzzle, budget: Budget) -> Iterator[Fraction]:
        """Only the textbook model has values."""
        try:
            model = self.textbook(puzzle, None, None, None)
        except UnsupportedError as error:
            raise UnsupportedError(f"for the closest value, cpsat needs values: {error}") from None
        with closing(TextbookSession(model, self._options.seed, budget)) as session:
            yield from session.ever_nearer(puzzle.target)

    def textbook(
        self,
        puzzle: Puzzle,
        distinct: Distinct | None,
        target: Fraction | None,
        numbers: int | None,
    ) -> CpSatTextbook:
        model = cpsat_textbook(puzzle)
        constrain(model, target, numbers, distinct, self._options)
        return model


def cpsat_textbook(puzzle: Puzzle) -> CpSatTextbook:
    kind = CpSatKomachi if is_line(puzzle.rules) else CpSatTree
    return kind(puzzle.numbers, puzzle.rules)


def open_textbook(
    model: CpSatTextbook, seed: int | None, budget: Budget, *, lists: bool
) -> Session:
    # Given an objective, one solve reports only the solutions that improve on the last.
    if lists and isinstance(model, Line) and not model.solver.has_objective():
        return _TextbookListing(model, seed, budget)
    return TextbookSession(model, seed, budget)


def new_solver(seed: int | None) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    parameters = solver.parameters
    parameters.num_workers = 1
    parameters.linearization_level = 0
    parameters.cp_model_presolve = False
    parameters.cp_model_probing_level = 0
    parameters.symmetry_level = 0
    # Simplifying the clauses would take ten times as long as solving them.
    parameters.use_sat_inprocessing = False
    if seed is not None:
        parameters.random_seed = seed
    # Left on, a solve takes Ctrl-C away from Python, and aborts the process from a thread.
    parameters.catch_sigint_signal = False
    return solver


def require_verdict(status: Any, model: cp_model.CpModel) -> None:
    if status == cp_model.MODEL_INVALID:
        raise SolverError(f"CP-SAT rejected its model: {model.validate()}")
    if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        raise GaveUpError('CP-SAT gave up; try `backend="search"`')


class _Reporter(cp_model.CpSolverSolutionCallback):
    """Hands the solutions of one solve over from the solver's thread, and then None."""

    def __init__(self, thread: SolverThread, read: Callable[[Callable[[int], int]], Any]) -> None:
        """`read` gets the value of each variable, by its index."""
        super().__init__()
        self._thread, self._read = thread, read
        self._found: queue.Queue[Any] = queue.Queue(_MODELS_AHEAD)

    def on_solution_callback(self) -> None:
        self.hand_over(self._read(self.response_proto.solution.__getitem__))

    def hand_over(self, found: Any) -> None:
        """Waits while the reader is behind, so that enumeration stays lazy."""
        while not self._thread.closed:
            try:
                self._found.put(found, timeout=_POLL_SECONDS)
                return
            except queue.Full:
                continue

    def take(self, budget: Budget) -> Any:
        while True:
            budget.check()
            self._thread.require_open()
            try:
                return self._found.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue

    def skip_the_rest(self, budget: Budget) -> None:
        while self.take(budget) is not None:
            pass


class CpSatSession(Session):
    """With `native` off it enumerates by blocking clauses: the same set, far more slowly."""

    exact = False

    def __init__(
        self,
        models: Iterator[CpSatModel],
        budget: Budget,
        seed: int | None,
        most_conflicts: int | None = None,
        *,
        native: bool = True,
    ) -> None:
        self._models = models
        self._model: CpSatModel | None = next(models)
        self._budget = budget
        self._native = native
        self._solving: Future[None] | None = None
        self.chosen: Any = None
        """What the model made of the solution last returned."""
        self._figures: Counter[str] = Counter()
        self._size = self._model.statistics()
        self.model_name = self._model.model_name
        self._solver = new_solver(seed)
        self._solver.parameters.enumerate_all_solutions = native
        if most_conflicts is not None:
            self._solver.parameters.max_number_of_conflicts = most_conflicts
        self._thread = SolverThread(self._solver.stop_search)

    def next_model(self) -> Iterable[Expression] | None:
        while self._model is not None:
            if self._solving is None:
                self._reporter = _Reporter(self._thread, self._model.chosen)
                self._solving = self._thread.start(
                    partial(self._solve, self._model, self._reporter)
                )
            self.chosen = self._reporter.take(self._budget)
            if self.chosen is not None:
                self._figures["models"] += 1
                return self._model.decode(self.chosen)
            self._solving.result()
            self._solving = None
            self._model = next(self._models, None)
        return None

    def block(self) -> None:
        if not self._native and self._model is not None:
            self._reporter.skip_the_rest(self._budget)
            self._solving = None
            self._model.block(self.chosen)

    def statistics(self) -> Mapping[str, float]:
        return self._size | self._figures

    def close(self) -> None:
        self._thread.close()

    def _solve(self, model: CpSatModel, reporter: _Reporter) -> None:
        try:
            loaded = cp_model.CpModel()
            if not loaded.proto.parse_text_format(str(model.text)):
                raise SolverError("CP-SAT could not read its model")
            status = self._solver.solve(loaded, reporter)
            self._figures.update(
                conflicts=self._solver.num_conflicts, branches=self._solver.num_branches
            )
            require_verdict(status, loaded)
        finally:
            reporter.hand_over(None)


class TextbookSession(Session):
    model_name = "textbook"

    def __init__(self, model: CpSatTextbook, seed: int | None, budget: Budget) -> None:
        self._model = model
        self._budget = budget
        self._solver = new_solver(seed)
        if isinstance(model, Line):
            self._solver.parameters.search_branching = cp_model.FIXED_SEARCH
        self._thread = SolverThread(self._solver.stop_search)
        self._choices: list[Any] = []
        proto = model.solver.proto
        self._figures = Counter(model.size)
        self._figures.update(variables=len(proto.variables), constraints=len(proto.constraints))

    def next_model(self) -> Iterable[Expression] | None:
        if not self._solve():
            return None
        expression, self._choices = self._model.read(self._solver.boolean_value)
        return (expression,)

    def block(self) -> None:
        self._model.block(self._choices)

    def ever_nearer(self, target: Fraction) -> Iterator[Fraction]:
        while self._solve():
            yield (value := Fraction(*map(self._solver.value, self._model.answer)))
            distance = abs(value - target)
            self._model.require_between(target - distance, target + distance)

    def statistics(self) -> Mapping[str, float]:
        return self._figures

    def close(self) -> None:
        self._thread.close()

    def _solve(self) -> bool:
        solver, model = self._solver, self._model.solver
        status = self._thread.run(partial(solver.solve, model), self._budget)
        require_verdict(status, model)
        has_model = status == cp_model.OPTIMAL
        self._figures.update(
            models=int(has_model), conflicts=solver.num_conflicts, branches=solver.num_branches
        )
        return has_model


class _TextbookListing(TextbookSession):
    """One solve lists them all, where starting afresh would repeat most of the search each time.

    A user's own variables may have many values for one expression. So at the first repeat it
    starts again, with the blocking clauses so far.
    """

    def __init__(self, model: CpSatTextbook, seed: int | None, budget: Budget) -> None:
        super().__init__(model, seed, budget)
        self._solver.parameters.enumerate_all_solutions = True
        self._listed: set[Expression] = set()
        self._start()

    def next_model(self) -> Iterable[Expression] | None:
        while (found := self._reporter.take(self._budget)) is not None:
            expression, self._choices = found
            if expression not in self._listed:
                self._listed.add(expression)
                self._figures["models"] += 1
                return (expression,)
            self._solver.stop_search()
            self._reporter.skip_the_rest(self._budget)
            self._start()
        require_verdict(self._solving.result(), self._model.solver)
        return None

    def _start(self) -> None:
        def read(value_of: Callable[[int], int]) -> tuple[Expression, list[Any]]:
            return self._model.read(lambda choice: value_of(choice.index) == 1)

        self._reporter = _Reporter(self._thread, read)
        # A copy, since blocking clauses are added while it runs.
        solve = partial(self._list, self._model.solver.clone(), self._reporter)
        self._solving = self._thread.start(solve)

    def _list(self, model: cp_model.CpModel, reporter: _Reporter) -> Any:
        solver = self._solver
        try:
            status = solver.solve(model, reporter)
            self._figures.update(conflicts=solver.num_conflicts, branches=solver.num_branches)
            return status
        finally:
            reporter.hand_over(None)
