"""Builds a certificate. It is a proof only once the checker has accepted it."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from fourops.models.expression import Expression
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.rules import Rules
from fourops.proof.checker import ticking
from fourops.proof.header import header_of
from fourops.proof.postfix import PostfixWriter
from fourops.proof.sets import sets_refuting
from fourops.runtime.budget import Budget


def build_certificate(puzzle: Puzzle, budget: Budget) -> dict[str, Any]:
    """For a puzzle that is known to have no solution.

    Raises:
        UnsupportedError: The checker does not know one of the operators or rules.
    """
    header = header_of(puzzle.numbers, puzzle.rules, puzzle.target)
    return header | sets_refuting(puzzle.numbers, puzzle.rules, [puzzle.target], budget)


def build_table(
    numbers: Hand,
    rules: Rules,
    targets: range,
    solutions: Mapping[Fraction, Expression],
    budget: Budget,
) -> dict[str, Any]:
    """Each of the targets that has none of the `solutions` is known to have no solution."""
    header = header_of(numbers, rules, targets)
    writer = PostfixWriter(numbers, rules, budget)
    header["solutions"] = {str(target): writer.text(tree) for target, tree in solutions.items()}
    missing = (target for target in ticking(targets, budget.check) if target not in solutions)
    return header | sets_refuting(numbers, rules, missing, budget)
