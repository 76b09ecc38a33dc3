"""Builds a certificate. It is a proof only once the checker has accepted it."""

from typing import Any

from fourops.models.puzzle import Puzzle
from fourops.proof.header import header_of
from fourops.proof.sets import sets_refuting
from fourops.runtime.budget import Budget


def build_certificate(puzzle: Puzzle, budget: Budget) -> dict[str, Any]:
    """For a puzzle that is known to have no solution.

    Raises:
        UnsupportedError: The checker does not know one of the operators or rules.
    """
    return header_of(puzzle) | sets_refuting(puzzle.numbers, puzzle.rules, [puzzle.target], budget)
