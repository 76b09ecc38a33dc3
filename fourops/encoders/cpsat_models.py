"""Chooses the CP-SAT model for a puzzle. Both kinds are relaxations."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from fourops.encoders.cnf import Literal
from fourops.encoders.formats.cpsat_text import CpSatText, as_cpsat, from_cnf
from fourops.encoders.formula import Formula, lengths_in_turn
from fourops.encoders.line.bounds import scale_for
from fourops.encoders.line.choices import TermModel, is_line
from fourops.encoders.line.terms import Terms
from fourops.encoders.options import Options
from fourops.models.errors import UnsupportedError
from fourops.models.expression import Expression
from fourops.models.operators import FOUR_OPERATORS
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget

_SHORT_TERM = 9
_LONGEST_LINE_AS_A_TREE = 12


class CpSatModel(Protocol):
    text: CpSatText

    def chosen(self, value_of: Callable[[int], int]) -> Any:
        """What `decode` and `block` need to know of a solution."""

    def decode(self, chosen: Any) -> Iterator[Expression]: ...

    def block(self, chosen: Any) -> None: ...

    def statistics(self) -> dict[str, float]: ...


class TreeModel:
    """The clauses that z3's first stage holds. Residues alone stand in for arithmetic."""

    def __init__(self, formula: Formula, budget: Budget) -> None:
        self._choices = formula.choices
        self.statistics = formula.statistics
        self.text = from_cnf(formula.cnf, budget)

    def chosen(self, value_of: Callable[[int], int]) -> list[Literal]:
        return self._choices.chosen(lambda variable: value_of(variable - 1) == 1)

    def decode(self, chosen: list[Literal]) -> Iterator[Expression]:
        yield self._choices.decode(chosen)

    def block(self, chosen: list[Literal]) -> None:
        self.text.clause(as_cpsat(-literal for literal in chosen))


def cpsat_models(
    puzzle: Puzzle, distinct: Distinct | None, options: Options, budget: Budget
) -> Iterator[CpSatModel]:
    """Models that together hold every solution. Each is built when it is asked for."""
    if uses_terms(puzzle):
        terms = Terms(puzzle, budget)
        yield TermModel(terms, range(1, _SHORT_TERM + 1))
        for length in range(_SHORT_TERM + 1, len(puzzle.numbers) + 1):
            yield TermModel(terms, range(length, length + 1))
    else:
        for lengths in lengths_in_turn(puzzle):
            yield TreeModel(cpsat_formula(puzzle, distinct, options, budget, lengths), budget)


def uses_terms(puzzle: Puzzle) -> bool:
    """Whether the puzzle is a bracket-free line whose terms fit in CP-SAT's integers."""
    size = len(puzzle.numbers)
    if not is_line(puzzle):
        return False
    if not (fits := scale_for(puzzle, size) > 0) and size > _LONGEST_LINE_AS_A_TREE:
        raise UnsupportedError(
            'CP-SAT\'s 64-bit integers cannot hold a line this long; use `backend="search"`'
        )
    return fits


def cpsat_formula(
    puzzle: Puzzle,
    distinct: Distinct | None,
    options: Options,
    budget: Budget,
    lengths: range | None = None,
) -> Formula:
    size = len(puzzle.numbers)
    # A near miss costs only a re-check here, so few primes do.
    primes = 1 if size <= 4 else 2 if size <= 6 else 3
    language = puzzle.language
    has_few_trees = language.has_only(FOUR_OPERATORS) and language.has_plain_numbers
    if puzzle.rules.use == "repeat" or not has_few_trees:
        primes = 3
    return Formula(puzzle, distinct, options, budget, primes_for_steps=primes, lengths=lengths)
