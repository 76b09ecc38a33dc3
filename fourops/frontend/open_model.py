"""The textbook model, open to constraints of the user's own."""

from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import Any

from fourops.backends.protocol import Session
from fourops.encoders.options import Options
from fourops.encoders.textbook import Step
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.rules import Distinct, require_choice
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT, Budget


class OpenModel:
    """What `fourops.encode` returns.

    Attributes:
        solver: The `z3.Solver` or the `CpModel`. Add constraints to it.
        steps: Each has `operator`, a Boolean for each symbol; `value`; `left` and `right`, each
            with its `value` and `picks`; and `unused`. On CP-SAT, a value is a `numerator` over a
            positive `denominator`, unreduced.
    """

    def __init__(self, puzzle: Puzzle, backend: str) -> None:
        require_choice("backend", backend, ("z3", "cpsat"))
        require_solvable_size(puzzle.numbers)
        self._puzzle, self._backend = puzzle, backend
        self._model: Any
        if backend == "z3":
            from fourops.encoders.textbook_z3 import Z3Textbook

            self._model = Z3Textbook(puzzle.numbers, puzzle.rules)
        else:
            from fourops.encoders.textbook_cpsat import CpSatTextbook

            self._model = CpSatTextbook(puzzle.numbers, puzzle.rules)
        self._model.require_value(puzzle.target)
        self.solver: Any = self._model.solver
        self.steps: list[Step] = self._model.steps

    def solutions(
        self,
        *,
        limit: int | None = None,
        distinct: Distinct = "algebraic",
        timeout: float | None = DEFAULT_TIMEOUT,
        memory: int | str = DEFAULT_MEMORY,
    ) -> Iterator[str]:
        """List the solutions that meet every constraint so far, as `fourops.solutions` does.

        Each is shown as the solver spelled it. The blocking clauses go into a copy of `solver`.
        """
        backend = f"{self._backend}:model=textbook"
        task = Task("all", backend, distinct, limit, False, timeout, memory)
        budget = task.new_budget()
        opener = partial(self._on_z3 if self._backend == "z3" else self._on_cpsat, budget)
        return Run(self._puzzle, task, budget, opener=opener, keeps_trees=True).lazily()

    def _on_z3(self, budget: Budget) -> Session:
        from fourops.backends.z3_backend import FormulaSession, RealFormula, textbook
        from fourops.encoders.textbook_z3 import Z3Textbook

        def build(context: Any) -> RealFormula:
            # Equal names make these the user's variables, in a context that one thread has alone.
            model = Z3Textbook(self._puzzle.numbers, self._puzzle.rules, context)
            model.solver = self.solver.translate(context)
            return textbook(model)

        return FormulaSession(build, Options(), budget)

    def _on_cpsat(self, budget: Budget) -> Session:
        from fourops.backends.cpsat_backend import TextbookSession

        model = copy(self._model)
        model.solver = self.solver.clone()
        return TextbookSession(model, None, budget)
