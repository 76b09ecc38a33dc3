"""z3, on one formula with the reals inside, or in two stages with the reals after the clauses."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import cached_property, partial

from fourops.backends.in_turn import InTurn
from fourops.backends.protocol import ConstraintSolver, Session
from fourops.backends.quick_try import FirstTry, open_faster_model
from fourops.backends.z3_formula import FormulaSession, RealFormula, clauses_with_reals, textbook
from fourops.backends.z3_functions import BINARY_STEPS, FunctionJudge
from fourops.backends.z3_judge import RealJudge, judge_kind
from fourops.backends.z3_trees import TreeSolver, Z3Thread
from fourops.encoders.cnf import Literal
from fourops.encoders.formats.smtlib import beyond_reals
from fourops.encoders.formula import SUPPORT, Formula, formulas_in_turn
from fourops.encoders.options import Options
from fourops.encoders.textbook.on_z3 import Z3Textbook
from fourops.encoders.textbook.pool import constrain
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
            session = FormulaSession(partial(clauses_with_reals, formula, None), options, budget)
        with closing(session):
            yield from session.ever_nearer(puzzle.target)

    def _textbook_session(
        self,
        puzzle: Puzzle,
        distinct: Distinct | None,
        target: Fraction | None,
        numbers: int | None,
        budget: Budget,
    ) -> FormulaSession:
        def build(context: object) -> RealFormula:
            model = Z3Textbook(puzzle.numbers, puzzle.rules, context)
            constrain(model, target, numbers, distinct, self._options)
            return textbook(model)

        return FormulaSession(build, self._options, budget)


def _require_reals(puzzle: Puzzle, advice: str) -> None:
    if (lacking := beyond_reals(puzzle.rules)) is not None:
        raise UnsupportedError(f"a formula of reals cannot state {lacking}; {advice}")


def _session_for(formula: Formula, budget: Budget, most_conflicts: int | None) -> Session:
    options, choices = formula.options, formula.choices
    budget.reserve(formula.cnf.loaded_bytes())
    build = partial(clauses_with_reals, formula, choices.puzzle.target)
    inside = partial(FormulaSession, build, options, budget)
    after = partial(_TwoStages, formula, budget, most_conflicts)
    if options.reals != "auto":
        return inside() if options.reals == "inside" else after()
    if choices.size <= _MOST_LEAVES_INSIDE and not beyond_reals(choices.rules):
        return FirstTry(partial(inside, _MOST_CONFLICTS_INSIDE), after, "with the reals inside")
    return after()


class _TwoStages(Session):
    """z3's SAT core proposes trees, and exact arithmetic judges them."""

    def __init__(self, formula: Formula, budget: Budget, most_conflicts: int | None) -> None:
        self.model_name = formula.model_name
        self._formula = formula
        self._budget = budget
        self._most_conflicts = most_conflicts
        self._proposed = 0
        self._last: list[Literal] = []
        self._thread = Z3Thread()
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._trees = TreeSolver(formula, self._thread)
            self._thread.run(self._trees.load_new_clauses, budget)
            on_failure.pop_all()

    def next_model(self) -> Iterable[Expression] | None:
        while (chosen := self._thread.run(self._propose, self._budget)) is not None:
            self._proposed += 1
            self._last = chosen
            if self._thread.run(self._is_solution, self._budget):
                return (self._formula.choices.decode(chosen),)
        return None

    def block(self) -> None:
        self._trees.forbid(self._last)

    def statistics(self) -> Mapping[str, float]:
        figures = self._formula.statistics()
        figures["trees proposed"] = self._proposed
        figures[f"refuted by {judge_kind(self._formula.choices).means}"] = self._formula.near_misses
        if not self._thread.busy:
            figures["conflicts"] = self._trees.conflicts
        return figures

    def close(self) -> None:
        self._thread.close()

    @cached_property
    def _judge(self) -> FunctionJudge | RealJudge:
        """Many refutations never propose a tree."""
        return judge_kind(self._formula.choices)(self._formula.choices, self._thread)

    def _propose(self) -> list[Literal] | None:
        if self._most_conflicts is not None:
            self._trees.limit_conflicts(max(self._most_conflicts - self._trees.conflicts, 0))
        return self._trees.propose()

    def _is_solution(self) -> bool:
        """Whether the last tree makes the target. If not, the choices in conflict are forbidden."""
        conflict = self._judge.conflict(self._last)
        if conflict is None:
            return True
        self._trees.forbid(conflict)
        self._formula.note_near_miss()
        return False
