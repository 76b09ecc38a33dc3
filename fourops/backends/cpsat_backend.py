"""The CP-SAT back end.

It lists the solutions of a relaxation natively: the `line` model, or the clauses of `parts` or
`steps`. Its `textbook` model is exact, and starts afresh after each blocking clause.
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
from fourops.encoders.line import CpSatModel, cpsat_models
from fourops.encoders.options import Options
from fourops.encoders.textbook import constrain, read_tree
from fourops.encoders.textbook_cpsat import CpSatTextbook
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
            return TextbookSession(model, self._options.seed, budget)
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
        model = CpSatTextbook(puzzle.numbers, puzzle.rules)
        constrain(model, target, numbers, distinct, self._options)
        return model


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
    def __init__(self, report: Callable[[Callable[[int], int]], None]) -> None:
        super().__init__()
        self._report = report

    def on_solution_callback(self) -> None:
        self._report(self.response_proto.solution.__getitem__)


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
        self._found: queue.Queue[Any] = queue.Queue(_MODELS_AHEAD)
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
                self._solving = self._thread.start(partial(self._solve, self._model))
            self.chosen = self._wait()
            if self.chosen is not None:
                self._figures["models"] += 1
                return self._model.decode(self.chosen)
            self._solving.result()
            self._solving = None
            self._model = next(self._models, None)
        return None

    def block(self) -> None:
        if not self._native and self._model is not None:
            while self._wait() is not None:
                pass
            self._solving = None
            self._model.block(self.chosen)

    def statistics(self) -> Mapping[str, float]:
        return self._size | self._figures

    def close(self) -> None:
        self._thread.close()

    def _wait(self) -> Any:
        """The next solution of the solve in progress, or None once it has ended."""
        while True:
            self._budget.check()
            self._thread.require_open()
            try:
                return self._found.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue

    def _solve(self, model: CpSatModel) -> None:
        try:
            loaded = cp_model.CpModel()
            if not loaded.proto.parse_text_format(str(model.text)):
                raise SolverError("CP-SAT could not read its model")
            reporter = _Reporter(lambda value_of: self._hand_over(model.chosen(value_of)))
            status = self._solver.solve(loaded, reporter)
            self._figures.update(
                conflicts=self._solver.num_conflicts, branches=self._solver.num_branches
            )
            require_verdict(status, loaded)
        finally:
            self._hand_over(None)

    def _hand_over(self, chosen: Any) -> None:
        """Waits while the reader is behind, so that enumeration stays lazy."""
        while not self._thread.closed:
            try:
                self._found.put(chosen, timeout=_POLL_SECONDS)
                return
            except queue.Full:
                continue


class TextbookSession(Session):
    model_name = "textbook"

    def __init__(self, model: CpSatTextbook, seed: int | None, budget: Budget) -> None:
        self._model = model
        self._budget = budget
        self._solver = new_solver(seed)
        self._thread = SolverThread(self._solver.stop_search)
        self._choices: list[Any] = []
        proto = model.solver.proto
        self._figures = Counter({"textbook steps": len(model.steps)})
        self._figures.update(variables=len(proto.variables), constraints=len(proto.constraints))

    def next_model(self) -> Iterable[Expression] | None:
        if not self._solve():
            return None
        model, is_true = self._model, self._solver.boolean_value
        expression, self._choices = read_tree(model.numbers, model.steps, is_true)
        return (expression,)

    def block(self) -> None:
        self._model.solver.add_bool_or([~choice for choice in self._choices])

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
