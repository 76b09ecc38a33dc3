"""CP-SAT's two relaxations: the `line` model, and the clauses of `parts` or `steps`."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from fourops.encoders.cnf import Literal
from fourops.encoders.formats.cpsat_text import CpSatText, as_cpsat, from_cnf
from fourops.encoders.formula import Formula, formulas_in_turn, primes_without_reals
from fourops.encoders.line.bounds import scale_for
from fourops.encoders.line.choices import TermModel, is_line
from fourops.encoders.line.terms import Terms
from fourops.encoders.options import Options
from fourops.models.errors import UnsupportedError
from fourops.models.expression import Expression
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget

_SHORT_TERM = 9
_LONGEST_LINE_AS_A_TREE = 12


class CpSatModel(Protocol):
    model_name: str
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
        self.model_name = formula.model_name
        self.statistics = formula.statistics
        budget.reserve(formula.cnf.loaded_bytes())
        self.text = from_cnf(formula.cnf, budget)

    def chosen(self, value_of: Callable[[int], int]) -> list[Literal]:
        return self._choices.chosen(lambda variable: value_of(variable - 1) == 1)

    def decode(self, chosen: list[Literal]) -> Iterator[Expression]:
        yield self._choices.decode(chosen)

    def block(self, chosen: list[Literal]) -> None:
        self.text.clause(as_cpsat(-literal for literal in chosen))


def cpsat_models(
    puzzle: Puzzle, distinct: Distinct | None, options: Options, budget: Budget, numbers: int | None
) -> Iterator[CpSatModel]:
    """Models that together hold every solution. Each is built when it is asked for."""
    if uses_terms(puzzle):
        terms = Terms(puzzle, budget)
        yield TermModel(terms, range(1, _SHORT_TERM + 1))
        for length in range(_SHORT_TERM + 1, len(puzzle.numbers) + 1):
            yield TermModel(terms, range(length, length + 1))
    else:
        primes = primes_without_reals(puzzle)
        for formula in formulas_in_turn(puzzle, distinct, options, budget, numbers, primes):
            yield TreeModel(formula, budget)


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
