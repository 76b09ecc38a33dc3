"""CP-SAT on its `textbook` model, which starts afresh after each blocking clause."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from ortools.sat.python import cp_model

from fourops.backends.protocol import Session
from fourops.backends.quick_try import GaveUpError
from fourops.encoders.textbook.on_cpsat import CpSatTextbook
from fourops.encoders.textbook.pool import read_tree
from fourops.models.errors import SolverError
from fourops.models.expression import Expression
from fourops.runtime.budget import Budget
from fourops.runtime.waiting import SolverThread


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
