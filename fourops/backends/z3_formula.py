"""z3 on one formula that has the reals in it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

import z3

from fourops.backends.protocol import Session
from fourops.backends.z3_trees import Z3Thread, is_satisfiable, lift_limits, model_of
from fourops.encoders.cnf import Literal
from fourops.encoders.formats import smtlib
from fourops.encoders.formula import Formula
from fourops.encoders.options import Options
from fourops.encoders.textbook.on_z3 import Z3Textbook
from fourops.encoders.textbook.pool import read_tree
from fourops.models.expression import Expression
from fourops.runtime.budget import Budget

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
    read_tree: Callable[[Callable[[Any], bool]], tuple[Expression, list[Any]]]
    """From what is true, the expression and the choices that spell it."""


def textbook(model: Z3Textbook) -> RealFormula:
    size = {"textbook steps": len(model.steps), "assertions": len(model.solver.assertions())}
    read = partial(read_tree, model.numbers, model.steps)
    return RealFormula("textbook", size, model.solver, model.answer, read)


def clauses_with_reals(formula: Formula, target: Fraction | None, context: Any) -> RealFormula:
    """The formula of the SMT-LIB export."""
    choices, solver = formula.choices, z3.SimpleSolver(ctx=context)
    solver.from_string(smtlib.script(choices, target))

    @cache
    def term(literal: Literal) -> Any:
        return z3.Bool(choices.cnf.name(literal), context) if literal > 0 else ~term(-literal)

    def read(is_true: Callable[[Any], bool]) -> tuple[Expression, list[Any]]:
        chosen = choices.chosen(lambda variable: is_true(term(variable)))
        return choices.decode(chosen), list(map(term, chosen))

    answer = z3.Real(smtlib.ANSWER, context)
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
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._formula = self._thread.run(partial(build, self._thread.context), budget)
            on_failure.pop_all()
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
            counted = self._counted()
            figures |= {ours: counted.get(theirs, 0) for ours, theirs in _FIGURES.items()}
        return figures

    def close(self) -> None:
        self._thread.close()

    def _counted(self) -> dict[str, int]:
        return dict(list(self._solver.statistics()))

    def _solve(self) -> Any:
        if self._most_conflicts is not None:
            left = self._most_conflicts - self._counted().get("conflicts", 0)
            self._solver.set(max_conflicts=max(left, 0))
        if not self._thread.run(partial(is_satisfiable, self._solver), self._budget):
            return None
        self._models += 1
        return model_of(self._solver)
