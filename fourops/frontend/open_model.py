"""The textbook models, open to constraints of the user's own."""

from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import Any

from fourops.backends.protocol import Session
from fourops.encoders.options import Options
from fourops.encoders.textbook import IsTrue, Line, NoExpressionError, Step, Textbook, Tree
from fourops.frontend.run import Run
from fourops.frontend.task import Task
from fourops.models.errors import InputError, quoted
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle, require_solvable_size
from fourops.models.recheck import violation
from fourops.models.rules import Distinct, require_choice
from fourops.notation.printer import describe, show
from fourops.runtime.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT, Budget

_NOT_OURS = "the assignment is no solution of this model"


def new_textbook(puzzle: Puzzle, solver: str, context: Any = None) -> Textbook:
    """With no target yet. Only the solver that is named is imported; `context` is for z3."""
    if solver == "z3":
        from fourops.backends.z3_backend import z3_textbook

        return z3_textbook(puzzle, context)
    from fourops.backends.cpsat_backend import cpsat_textbook

    return cpsat_textbook(puzzle)


class OpenModel:
    """A puzzle's textbook model in the solver's own objects, as `fourops.encode` returns it.

    In fixed order and without brackets, as in komachi, the model is a *line*, which has `gaps` and
    `minus`. Any other is a *tree*, which has `steps`. Add constraints on those to `solver`. Then
    call `solutions`, or run the solver yourself with `decode` and `block`.

    Examples:
        >>> import fourops, z3
        >>> model = fourops.encode([1, 2, 3], 6, game="komachi")
        >>> model.solver.add(z3.Not(model.gaps[0]["+"]))
        >>> while model.solver.check() == z3.sat:
        ...     print(model.decode(model.solver.model()))
        ...     model.block(model.solver.model())
        1*2*3
    """

    def __init__(self, puzzle: Puzzle, backend: str) -> None:
        require_choice("backend", backend, ("z3", "cpsat"))
        require_solvable_size(puzzle.numbers)
        self._puzzle, self._backend = puzzle, backend
        self._model = new_textbook(puzzle, backend)
        self._model.require_value(puzzle.target)

    def __repr__(self) -> str:
        shape = "gaps" if isinstance(self._model, Line) else "steps"
        return f"<OpenModel with {shape}, on {self._backend}: {self._puzzle}>"

    @property
    def solver(self) -> Any:
        """The `z3.Solver`, or CP-SAT's `CpModel`. Add your constraints to it."""
        return self._model.solver

    @property
    def gaps(self) -> list[dict[str, Any]]:
        """For each gap of a line, a Boolean for each of "+", "-", "*", "/" and "", which joins.

        The gaps run from the left. Just one Boolean of each is true, and those that the rules
        forbid are false. A tree has no such attribute.
        """
        return self._line("gaps").gaps

    @property
    def minus(self) -> Any:
        """A Boolean: whether a line starts with a minus. It is false unless `negation` is on."""
        return self._line("minus").first["-"]

    @property
    def steps(self) -> list[Step]:
        """The steps of a tree, each after those that it uses. A line has no such attribute.

        A step has `operator`, a Boolean for each symbol; `value`; `left` and `right`, each with
        its `value` and `picks`; and `unused`. On z3 a value is a real. On CP-SAT it is a
        `numerator` over a positive `denominator`, unreduced.
        """
        if not isinstance(self._model, Tree):
            raise AttributeError("this model is a line, which has `gaps` in place of `steps`")
        return self._model.steps

    @property
    def choices(self) -> list[Any]:
        """All the Booleans that spell an expression, in one list.

        A line has one assignment of them. A tree may have several, as when its steps can be
        numbered in two ways, or two given numbers are equal.
        """
        return self._model.choices

    def decode(self, assignment: Any) -> str:
        """The expression that an assignment spells, re-checked exactly.

        Args:
            assignment: On z3, what `solver.model()` gives. On CP-SAT, a `CpSolver` that has found
                a solution, or a `CpSolverSolutionCallback` that is being told of one.

        Returns:
            The expression as the solver spelled it, such as "123-45-67+89".

        Raises:
            InputError: The assignment is of another kind, or is no solution of this model.
        """
        return show(self._read(assignment)[0])

    def block(self, assignment: Any) -> None:
        """Add an assignment's blocking clause to `solver`: not all of these choices again.

        Each line then comes once. A tree may come again with other `choices`, so keep a set.

        Args:
            assignment: As for `decode`.

        Raises:
            InputError: The assignment is of another kind, or is no solution of this model.
        """
        self._model.block(self._read(assignment)[1])

    def solutions(
        self,
        *,
        limit: int | None = None,
        distinct: Distinct = "algebraic",
        timeout: float | None = DEFAULT_TIMEOUT,
        memory: int | str = DEFAULT_MEMORY,
    ) -> Iterator[str]:
        """List the solutions that meet every constraint so far, as `fourops.solutions` does.

        It works on a copy of `solver`, so you can add more constraints and call it again.

        Args:
            limit: Stop after so many.
            distinct: Which solutions count as different: "algebraic", "written" or "essential".
            timeout: Seconds for all of them; None or 0 for no limit.
            memory: How much the process may grow, in bytes or as a size such as "512M".

        Returns:
            A lazy iterator. Each solution is re-checked, and shown as the solver spelled it.

        Raises:
            InputError: An option is bad.
            UnfinishedError: Time or memory ran out, or the solver gave up. There may be more.
        """
        backend = f"{self._backend}:model=textbook"
        task = Task("all", backend, distinct, limit, timeout=timeout, memory=memory)
        budget = task.new_budget()
        opener = partial(self._on_z3 if self._backend == "z3" else self._on_cpsat, budget)
        return Run(self._puzzle, task, budget, opener=opener, keeps_trees=True).lazily()

    def _line(self, wanted: str) -> Line:
        if not isinstance(self._model, Line):
            raise AttributeError(
                f"this model is a tree, which has `steps`; for `{wanted}`, encode a puzzle with "
                '`order="fixed"` and `brackets=False`'
            )
        return self._model

    def _read(self, assignment: Any) -> tuple[Expression, list[Any]]:
        truth = _truth_on_z3 if self._backend == "z3" else _truth_on_cpsat
        try:
            expression, chosen = self._model.read(truth(assignment))
        except (NoExpressionError, IndexError):
            raise InputError(f"{_NOT_OURS}; solve it, and see that one is found") from None
        if (fault := violation(expression, self._puzzle)) is not None:
            raise InputError(f"{_NOT_OURS}: it spells {show(expression)}, but {describe(fault)}")
        return expression, chosen

    def _on_z3(self, budget: Budget) -> Session:
        from fourops.backends.z3_backend import FormulaSession, RealFormula, textbook

        def build(context: Any) -> RealFormula:
            # Equal names make these the user's variables, in a context that one thread has alone.
            model = new_textbook(self._puzzle, "z3", context)
            model.solver = self.solver.translate(context)
            return textbook(model)

        return FormulaSession(build, Options(), budget)

    def _on_cpsat(self, budget: Budget) -> Session:
        from fourops.backends.cpsat_backend import open_textbook

        model: Any = copy(self._model)
        model.solver = self.solver.clone()
        return open_textbook(model, None, budget, lists=True)


def _truth_on_z3(assignment: Any) -> IsTrue:
    import z3

    if not isinstance(assignment, z3.ModelRef):
        raise InputError(f"the assignment cannot be {_kind(assignment)}; give solver.model()")
    return lambda choice: z3.is_true(assignment.eval(choice))


def _truth_on_cpsat(assignment: Any) -> IsTrue:
    from ortools.sat.python.cp_model import CpSolver, CpSolverSolutionCallback

    if not isinstance(assignment, CpSolver | CpSolverSolutionCallback):
        raise InputError(f"the assignment cannot be {_kind(assignment)}; give the CpSolver")
    try:
        values = list(assignment.response_proto.solution)
    except RuntimeError:  # It has not been run.
        values = []
    return lambda choice: bool(values[choice.index])


def _kind(value: object) -> str:
    return f"of the type {quoted(type(value).__name__)}"
