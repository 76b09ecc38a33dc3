"""z3 in two stages: its SAT core proposes trees, and exact real arithmetic judges them."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property

from fourops.backends.in_turn import InTurn
from fourops.backends.protocol import Backend, Session
from fourops.backends.quick_try import open_faster_model
from fourops.backends.z3_functions import BINARY_STEPS
from fourops.backends.z3_judge import Judge, judge_for
from fourops.backends.z3_trees import TreeSolver, Z3Thread
from fourops.encoders.cnf import Literal
from fourops.encoders.formula import SUPPORT, Formula, lengths_in_turn
from fourops.encoders.options import Options
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget


class Z3Backend(Backend):
    supports = SUPPORT._replace(operators="".join(BINARY_STEPS))

    def __init__(self, options: Options = Options()) -> None:  # noqa: B008
        self._options = options

    def open(self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget) -> Session:
        def opener(options: Options, most_conflicts: int | None) -> Session:
            def session_for(lengths: range | None) -> Session:
                formula = Formula(puzzle, distinct, options, budget, lengths=lengths)
                return _Z3Session(formula, budget, most_conflicts)

            turns = list(lengths_in_turn(puzzle))
            return InTurn(map(session_for, turns)) if len(turns) > 1 else session_for(None)

        return open_faster_model(puzzle, distinct, self._options, opener)


class _Z3Session(Session):
    def __init__(self, formula: Formula, budget: Budget, most_conflicts: int | None) -> None:
        self._formula = formula
        self._budget = budget
        self._most_conflicts = most_conflicts
        self._proposed = 0
        self._last: list[Literal] = []
        self._thread = Z3Thread()
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._trees = TreeSolver(formula, self._thread.context)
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
        figures |= {"trees proposed": self._proposed, "refuted by reals": self._formula.near_misses}
        if not self._thread.busy:
            figures["conflicts"] = self._trees.conflicts
        return figures

    def close(self) -> None:
        self._thread.close()

    @cached_property
    def _judge(self) -> Judge:
        """Many refutations never propose a tree."""
        return judge_for(self._formula.choices, self._thread)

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
