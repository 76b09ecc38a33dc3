"""Finds the near misses of a relaxation: trees that it admits, but that are no solutions."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fourops.encoders.choices import Choices
from fourops.encoders.cnf import Literal
from fourops.encoders.formula import Formula
from fourops.encoders.line.choices import TermModel
from fourops.models.arithmetic import evaluate
from fourops.models.errors import StoppedBy, UnfinishedError
from fourops.models.expression import Expression, Negation, Unary
from fourops.models.legality import Violation, violation
from fourops.models.puzzle import Puzzle
from fourops.notation.printing import describe, show
from fourops.runtime.budget import Budget

# Once the puzzle is known to be solvable, more near misses are only worth a little effort.
_MOST_SOLUTIONS = 50
_CONFLICTS_FOR_ANOTHER = 2000


class NearMiss(NamedTuple):
    chosen: Any
    """What to block: the choices in conflict, or the terms of a line."""
    comment: str


@dataclass
class Hunt:
    misses: list[NearMiss] = field(default_factory=list)
    solutions: int = 0
    is_complete: bool = False
    """Whether no near miss is left."""
    stopped_by: StoppedBy = "other"


def hunt_trees(formula: Formula, budget: Budget, *, one_for_one: bool = False) -> Hunt:
    """Lists the formula's models on z3's SAT core. It gains primes as it would in the back end.

    With `one_for_one` it goes on to the end, and also blocks what no count of solutions includes.
    """
    from fourops.backends.z3_trees import TreeSolver, Z3Thread

    hunt, choices, seen = Hunt(), formula.choices, set[Expression]()
    with closing(Z3Thread()) as thread:
        trees = TreeSolver(formula, thread)
        try:
            while (chosen := thread.run(trees.propose, budget)) is not None:
                if miss := _tree_miss(choices, chosen):
                    formula.note_near_miss()
                elif one_for_one:
                    miss = _uncounted(choices, chosen, seen)
                else:
                    trees.limit_conflicts(_CONFLICTS_FOR_ANOTHER)
                trees.forbid(miss.chosen if miss else chosen)
                if miss:
                    hunt.misses.append(miss)
                    continue
                hunt.solutions += 1
                if hunt.solutions == _MOST_SOLUTIONS and not one_for_one:
                    return hunt
            hunt.is_complete = True
        except UnfinishedError as error:
            hunt.stopped_by = error.stopped_by
    return hunt


def hunt_lines(puzzle: Puzzle, model: TermModel, seed: int | None, budget: Budget) -> Hunt:
    """Lists the term model's solutions on CP-SAT, up to the first true one."""
    from fourops.backends.cpsat_backend import CpSatSession

    hunt = Hunt()
    with closing(CpSatSession(iter([model]), budget, seed)) as session:
        try:
            while not hunt.solutions and (lines := session.next_model()) is not None:
                line, fault = best_of(lines, puzzle)
                if fault is None:
                    hunt.solutions += 1
                else:
                    hunt.misses.append(NearMiss(session.chosen, _comment(line, fault)))
            hunt.is_complete = not hunt.solutions
        except UnfinishedError as error:
            hunt.stopped_by = error.stopped_by
    return hunt


def best_of(
    expressions: Iterable[Expression], puzzle: Puzzle
) -> tuple[Expression, Violation | None]:
    """A solution among a model's expressions; failing that, the last of them with its fault."""
    for expression in expressions:
        if (fault := violation(expression, puzzle)) is None:
            break
    return expression, fault


def _tree_miss(choices: Choices, chosen: list[Literal]) -> NearMiss | None:
    """None for a solution. Where one step is at fault, every tree with that step is blocked."""
    expression = choices.decode(chosen)
    fault = violation(expression, choices.puzzle)
    if fault is None:
        return None
    subtrees = choices.subtrees(chosen)
    # The choices spell the tree as it is before any difference is turned round.
    inner = violation(subtrees[-1].expression, choices.puzzle) if fault.step else None
    for subtree in subtrees:
        if inner is not None and subtree.expression == inner.step:
            return NearMiss(subtree.literals, _comment(subtrees[-1].expression, inner))
    return NearMiss(chosen, _comment(expression, fault))


def _uncounted(choices: Choices, chosen: list[Literal], seen: set[Expression]) -> NearMiss | None:
    """A tree with a unary step that changes nothing, or one that other choices have spelled."""
    for step, literals in choices.subtrees(chosen):
        may_idle = isinstance(step, Negation) and "minus" not in choices.rules.unary_names
        if isinstance(step, Negation | Unary) and not may_idle and _changes_nothing(step):
            return NearMiss(literals, f"{show(step)} changes nothing")
    if (solution := choices.decode(chosen)) in seen:
        return NearMiss(chosen, f"twin of {show(solution)}")
    seen.add(solution)
    return None


def _changes_nothing(step: Negation | Unary) -> bool:
    return evaluate(step) == evaluate(step.operand)


def _comment(expression: Expression, fault: Violation) -> str:
    return f"near miss {show(expression)}: {describe(fault)}"
