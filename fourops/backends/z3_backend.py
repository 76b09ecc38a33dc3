"""The z3 back end.

It solves one formula that has the reals inside, or, where that is slow or cannot state the rules,
works in the two stages of `z3_stages`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import z3

from fourops.backends.protocol import ConstraintSolver, Session
from fourops.backends.sessions import FirstTry, InTurn, open_faster_model
from fourops.backends.z3_stages import (
    BINARY_STEPS,
    TwoStages,
    Z3Thread,
    counted_by,
    is_satisfiable,
    lift_limits,
    model_of,
    terms_in,
)
from fourops.encoders import formats
from fourops.encoders.formats import beyond_reals
from fourops.encoders.formula import SUPPORT, Formula, formulas_in_turn
from fourops.encoders.komachi_z3 import Z3Komachi
from fourops.encoders.options import Options
from fourops.encoders.textbook import IsTrue, Textbook, constrain, is_line
from fourops.encoders.textbook_z3 import Z3Tree
from fourops.models.errors import UnsupportedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget

_MOST_LEAVES_INSIDE = 4
# Enough to refute four numbers by `parts`. On a harder formula, the two stages are faster.
_MOST_CONFLICTS_INSIDE = 1000


class Z3Backend(ConstraintSolver):
    supports = SUPPORT._replace(operators="".join(BINARY_STEPS))

    def __init__(self, options: Options = Options()) -> None:  # noqa: B008
        self._options = options

    def open(
        self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget, numbers: int | None = None
    ) -> Session:
        if self._options.model == "textbook":
            return self._textbook_session(puzzle, distinct, puzzle.target, numbers, budget)
        if self._options.reals == "inside":
            _require_reals(puzzle, "leave out reals=inside")

        def opener(options: Options, most_conflicts: int | None) -> Session:
            formulas = formulas_in_turn(puzzle, distinct, options, budget, numbers)
            return InTurn(_session_for(formula, budget, most_conflicts) for formula in formulas)

        if self._options.reals == "inside":
            return opener(self._options, None)
        return open_faster_model(puzzle, distinct, self._options, opener)

    def ever_nearer(self, puzzle: Puzzle, budget: Budget) -> Iterator[Fraction]:
        if self._options.model == "textbook":
            session = self._textbook_session(puzzle, None, None, None, budget)
        else:
            _require_reals(puzzle, 'for the closest value, use `backend="search"`')
            options = self._options._replace(lemmas=False)
            formula = Formula(puzzle, None, options, budget)
            session = FormulaSession(partial(_clauses_with_reals, formula, None), options, budget)
        with closing(session):
            yield from session.ever_nearer(puzzle.target)

    def _textbook_session(
        self,
        puzzle: Puzzle,
        distinct: Distinct | None,
        target: Fraction | None,
        numbers: int | None,
        budget: Budget,
    ) -> "FormulaSession":
        def build(context: object) -> RealFormula:
            model = z3_textbook(puzzle, context)
            constrain(model, target, numbers, distinct, self._options)
            return textbook(model)

        return FormulaSession(build, self._options, budget)


def z3_textbook(puzzle: Puzzle, context: Any) -> Textbook:
    kind = Z3Komachi if is_line(puzzle.rules) else Z3Tree
    return kind(puzzle.numbers, puzzle.rules, context)


def _require_reals(puzzle: Puzzle, advice: str) -> None:
    if (lacking := beyond_reals(puzzle.rules)) is not None:
        raise UnsupportedError(f"a formula of reals cannot state {lacking}; {advice}")


def _session_for(formula: Formula, budget: Budget, most_conflicts: int | None) -> Session:
    options, choices = formula.options, formula.choices
    budget.reserve(formula.cnf.loaded_bytes())
    build = partial(_clauses_with_reals, formula, choices.puzzle.target)
    inside = partial(FormulaSession, build, options, budget)
    after = partial(TwoStages, formula, budget, most_conflicts)
    if options.reals != "auto":
        return inside() if options.reals == "inside" else after()
    if choices.size <= _MOST_LEAVES_INSIDE and not beyond_reals(choices.rules):
        return FirstTry(partial(inside, _MOST_CONFLICTS_INSIDE), after, "with the reals inside")
    return after()


# One formula with the reals inside.

# Ours for z3's. The last three show the work of its arithmetic.
_FIGURES = {
    "conflicts": "conflicts",
    "refuted by linear reals": "arith-conflicts",
    "refuted by nonlinear reals": "arith-nla-lemmas",
    "final checks": "final checks",
}


class RealFormula(NamedTuple):
    model_name: str
    size: Mapping[str, float]
    solver: Any
    answer: Any
    """The value of the expression."""
    read_tree: Callable[[IsTrue], tuple[Expression, list[Any]]]
    """From what is true, the expression and the choices that spell it."""


def textbook(model: Textbook) -> RealFormula:
    size = {**model.size, "assertions": len(model.solver.assertions())}
    return RealFormula("textbook", size, model.solver, model.answer, model.read)


def _clauses_with_reals(formula: Formula, target: Fraction | None, context: Any) -> RealFormula:
    """The formula of the SMT-LIB export."""
    choices, solver = formula.choices, z3.SimpleSolver(ctx=context)
    solver.from_string(formats.smtlib_script(choices, target))
    term = terms_in(context, choices.cnf.name)

    def read(is_true: IsTrue) -> tuple[Expression, list[Any]]:
        chosen = choices.chosen(lambda variable: is_true(term(variable)))
        return choices.decode(chosen), list(map(term, chosen))

    answer = z3.Real(formats.ANSWER, context)
    return RealFormula(formula.model_name, formula.statistics(), solver, answer, read)


class FormulaSession(Session):
    def __init__(
        self,
        build: Callable[[Any], RealFormula],
        options: Options,
        budget: Budget,
        most_conflicts: int | None = None,
    ) -> None:
        """`build` gets the z3 context to work in."""
        self._budget = budget
        self._most_conflicts = most_conflicts
        self._thread = Z3Thread()
        self._choices: list[Any] = []
        self._models = 0
        with self._thread.closed_on_failure():
            self._formula = self._thread.run(partial(build, self._thread.context), budget)
        self.model_name, self._solver = self._formula.model_name, self._formula.solver
        lift_limits(self._solver)
        self._solver.set(random_seed=options.seed or 0)

    def next_model(self) -> Iterable[Expression] | None:
        if (model := self._solve()) is None:
            return None
        expression, self._choices = self._formula.read_tree(
            lambda term: z3.is_true(model.eval(term, model_completion=True))
        )
        return (expression,)

    def block(self) -> None:
        self._solver.add(z3.Not(z3.And(*self._choices, self._thread.context)))

    def ever_nearer(self, target: Fraction) -> Iterator[Fraction]:
        answer = self._formula.answer
        while (model := self._solve()) is not None:
            yield (value := model.eval(answer, model_completion=True).as_fraction())
            distance = abs(value - target)
            low, high = (z3.RealVal(str(target + d), answer.ctx) for d in (-distance, distance))
            self._solver.add(low < answer, answer < high)

    def statistics(self) -> Mapping[str, float]:
        figures = {**self._formula.size, "models with reals inside": self._models}
        if not self._thread.busy:
            counted = counted_by(self._solver)
            figures |= {ours: counted.get(theirs, 0) for ours, theirs in _FIGURES.items()}
        return figures

    def close(self) -> None:
        self._thread.close()

    def _solve(self) -> Any:
        if self._most_conflicts is not None:
            left = self._most_conflicts - counted_by(self._solver).get("conflicts", 0)
            self._solver.set(max_conflicts=max(left, 0))
        if not self._thread.run(partial(is_satisfiable, self._solver), self._budget):
            return None
        self._models += 1
        return model_of(self._solver)
