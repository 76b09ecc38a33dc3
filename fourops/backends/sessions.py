"""Sessions that the solvers share: on a formula's clauses, and made of other sessions."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from time import monotonic
from typing import Protocol

from fourops.backends.protocol import Session
from fourops.encoders.clauses import Lit
from fourops.encoders.formula import (
    Formula,
    formulas_in_turn,
    is_slow_to_build,
    primes_without_reals,
)
from fourops.encoders.options import Options
from fourops.models.errors import UnfinishedError, UnsupportedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget


class GaveUpError(UnfinishedError):
    """The solver stopped with no verdict, though time and memory were left."""


class _ClauseSolver(Protocol):
    """Any solver that takes a formula's clauses. Its models are listed by blocking clauses."""

    exact: bool
    """Whether it also holds the arithmetic, so that each of its models is a solution."""

    def solve(self) -> set[Lit] | None:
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
    new_solver: Callable[[Formula, Budget], _ClauseSolver],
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
    def __init__(self, formula: Formula, solver: _ClauseSolver) -> None:
        self.exact, self.model_name = solver.exact, formula.model_name
        self._choices = formula.choices
        self._size = formula.statistics()
        self._solver = solver
        self._chosen: list[Lit] = []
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


# Sessions that are made of other sessions.

_ADDED_UP = (
    "trees proposed",
    "refuted by",
    "models",
    "runs",
    "conflicts",
    "branches",
    "final checks",
)
"""A statistic whose name begins with one of these measures effort."""
# Enough for a puzzle with many solutions. Conflicts and not seconds, so that runs repeat exactly.
_CONFLICTS = 4000

_Opener = Callable[[Options, int | None], Session]
"""Opens a session with these options, which gives up after so many conflicts."""


class _Relay(Session):
    """Several sessions as one. `_session` is the one at work."""

    _session: Session

    @property
    def model_name(self) -> str | None:  # type: ignore[override]
        return self._session.model_name

    def block(self) -> None:
        self._session.block()

    def close(self) -> None:
        self._session.close()


class InTurn(_Relay):
    """Their models together hold every solution. Each is opened when the last has none left."""

    def __init__(self, sessions: Iterator[Session]) -> None:
        self._sessions = sessions
        self._session = next(sessions)
        self._earlier: Counter[str] = Counter()
        self.exact = self._session.exact

    def next_model(self) -> Iterable[Expression] | None:
        while (model := self._session.next_model()) is None:
            if (following := next(self._sessions, None)) is None:
                break
            finished, self._session = self._session, following
            finished.close()
            self._earlier.update(_effort(finished))
        return model

    def statistics(self) -> Mapping[str, float]:
        """The size of the latest model, and the effort spent on all."""
        effort = self._earlier.copy()
        effort.update(_effort(self._session))
        return {**self._session.statistics(), **effort}


def _effort(session: Session) -> dict[str, int]:
    return {name: int(n) for name, n in session.statistics().items() if name.startswith(_ADDED_UP)}


def open_faster_model(
    puzzle: Puzzle, distinct: Distinct | None, options: Options, opener: _Opener
) -> Session:
    """`steps` goes first where `parts` would take seconds to build."""
    if options.model == "auto" and distinct is None and is_slow_to_build(puzzle):
        steps = partial(opener, options._replace(model="steps"), _CONFLICTS)
        return FirstTry(steps, partial(opener, options, None), "on steps")
    return opener(options, None)


class FirstTry(_Relay):
    """A short try on one model, with another to fall back on if the solver gives up.

    The second starts afresh, and the front end drops what it repeats.
    """

    def __init__(
        self, first: Callable[[], Session], second: Callable[[], Session], how: str
    ) -> None:
        self._second: Callable[[], Session] | None = second
        self._how = how
        self._figures = {"build seconds": 0.0}
        self._open(first)

    def next_model(self) -> Iterable[Expression] | None:
        try:
            return self._session.next_model()
        except GaveUpError:
            if self._second is None:
                raise
        second, self._second = self._second, None
        self._session.close()
        conflicts = self._session.statistics().get("conflicts", 0)
        self._figures[f"conflicts {self._how} first"] = conflicts
        self._open(second)
        return self._session.next_model()

    def statistics(self) -> Mapping[str, float]:
        return {**self._session.statistics(), **self._figures}

    def _open(self, opener: Callable[[], Session]) -> None:
        started = monotonic()
        try:
            self._session = opener()
        finally:
            self._figures["build seconds"] += monotonic() - started
        self.exact = self._session.exact
