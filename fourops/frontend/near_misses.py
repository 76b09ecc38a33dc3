"""Finds the near misses of a relaxation: trees that it admits, but that are no solutions."""

from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fourops.encoders.choices import Choices
from fourops.encoders.cnf import Literal
from fourops.encoders.formula import Formula
from fourops.encoders.line.choices import TermModel
from fourops.models.errors import UnfinishedError
from fourops.models.expression import Expression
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


def hunt_trees(formula: Formula, budget: Budget) -> Hunt:
    """Lists the formula's models on z3's SAT core. It gains primes as it would in the back end."""
    from fourops.backends.z3_trees import TreeSolver, Z3Thread

    hunt = Hunt()
    with closing(Z3Thread()) as thread, suppress(UnfinishedError):
        trees = TreeSolver(formula, thread.context)
        while hunt.solutions < _MOST_SOLUTIONS:
            if (chosen := thread.run(trees.propose, budget)) is None:
                hunt.is_complete = True
                break
            if miss := _tree_miss(formula.choices, chosen):
                hunt.misses.append(miss)
                formula.note_near_miss()
            else:
                hunt.solutions += 1
                trees.limit_conflicts(_CONFLICTS_FOR_ANOTHER)
            trees.forbid(miss.chosen if miss else chosen)
    return hunt


def hunt_lines(puzzle: Puzzle, model: TermModel, seed: int | None, budget: Budget) -> Hunt:
    """Lists the term model's solutions on CP-SAT, up to the first true one."""
    from fourops.backends.cpsat_backend import CpSatSession

    hunt = Hunt()
    with closing(CpSatSession(iter([model]), budget, seed)) as session, suppress(UnfinishedError):
        while not hunt.solutions and (lines := session.next_model()) is not None:
            line, fault = best_of(lines, puzzle)
            if fault is None:
                hunt.solutions += 1
            else:
                hunt.misses.append(NearMiss(session.chosen, _comment(line, fault)))
        hunt.is_complete = not hunt.solutions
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


def _comment(expression: Expression, fault: Violation) -> str:
    return f"near miss {show(expression)}: {describe(fault)}"
