"""Any solver that takes a formula's clauses, and lists its models by blocking clauses."""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from fourops.backends.in_turn import InTurn
from fourops.backends.protocol import Session
from fourops.encoders.cnf import Literal
from fourops.encoders.formula import Formula, formulas_in_turn, primes_without_reals
from fourops.encoders.options import Options
from fourops.models.errors import UnsupportedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget


class ClauseSolver(Protocol):
    exact: bool
    """Whether it also holds the arithmetic, so that each of its models is a solution."""

    def solve(self) -> set[Literal] | None:
        """The true variables of a model of the formula as it is now; None if there is none."""

    def statistics(self) -> Mapping[str, float]: ...

    def close(self) -> None: ...


def require_no_unary(puzzle: Puzzle, who: str) -> None:
    if puzzle.rules.unary:
        raise UnsupportedError(
            f"{who} does not support `unary`: its clauses have no exact values, so it cannot tell "
            'which unary steps change nothing; use `backend="z3"` or search'
        )


def open_clauses(
    new_solver: Callable[[Formula, Budget], ClauseSolver],
    puzzle: Puzzle,
    distinct: Distinct | None,
    options: Options,
    budget: Budget,
    numbers: int | None,
) -> Session:
    primes = primes_without_reals(puzzle)
    formulas = formulas_in_turn(puzzle, distinct, options, budget, numbers, primes)
    return InTurn(_ClauseSession(formula, new_solver(formula, budget)) for formula in formulas)


class _ClauseSession(Session):
    def __init__(self, formula: Formula, solver: ClauseSolver) -> None:
        self.exact, self.model_name = solver.exact, formula.model_name
        self._choices = formula.choices
        self._size = formula.statistics()
        self._solver = solver
        self._chosen: list[Literal] = []
        self._models = 0

    def next_model(self) -> Iterable[Expression] | None:
        if (true := self._solver.solve()) is None:
            return None
        self._models += 1
        self._chosen = self._choices.chosen(true.__contains__)
        return (self._choices.decode(self._chosen),)

    def block(self) -> None:
        self._choices.cnf.add(*(-literal for literal in self._chosen))

    def statistics(self) -> Mapping[str, float]:
        return {**self._size, "models": self._models, **self._solver.statistics()}

    def close(self) -> None:
        self._solver.close()
