"""Builds a certificate. A search that has failed already holds one: its tables and its memo."""

from typing import Any

from fourops.models.errors import SolverError
from fourops.models.puzzle import Puzzle
from fourops.proof import checker
from fourops.proof.header import header_of
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import Value
from fourops.search.grammar import Part
from fourops.search.plain import PlainSearch
from fourops.search.tables import Tables

_KINDS_BY_BINDING = ("any", "line", "term", "factor", "factor")
_LONGEST_IN_DECIMAL = 10**1000


def build_certificate(puzzle: Puzzle, budget: Budget) -> dict[str, Any]:
    """For a puzzle that is known to have no solution.

    Raises:
        UnsupportedError: The checker does not know one of the operators or rules.
    """
    header = header_of(puzzle)
    search = PlainSearch(puzzle.numbers, puzzle.rules, budget)
    try:
        if search.makes(puzzle.target):
            raise SolverError(
                f"the kernels refuted {puzzle.in_words()}, but the plain search solves it"
            )
        _tabulate_every_side(search.tables)
        return header | _claims(search.tables)
    finally:
        search.close()


def _tabulate_every_side(tables: Tables) -> None:
    """The search skips one side of a split whose other side is empty; the checker does not."""
    parts = tables.grammar.parts.values()
    largest = max((len(part.numbers) for part in parts), default=0)
    for size in range(largest, 1, -1):
        tabulated = [part for part in parts if part.table is not None and len(part.numbers) == size]
        for part in tabulated:
            for split in tables.grammar.splits(part):
                tables.budget.check()
                tables.table(split.small)
                tables.table(split.large)


def _claims(tables: Tables) -> dict[str, dict[str, str]]:
    """A part makes the values of its table, or else avoids those that it was asked in vain."""

    def text(value: Value) -> str:
        tables.budget.check()
        top, bottom = tables.arithmetic.to_pair(value)
        spell = str if max(abs(top), bottom) < _LONGEST_IN_DECIMAL else hex
        return spell(top) if bottom == 1 else f"{spell(top)}/{spell(bottom)}"

    makes: dict[str, str] = {}
    missed: dict[str, dict[Value, None]] = {}
    for part in tables.grammar.parts.values():
        tables.budget.check()
        name = _name(part)
        if part.table is None:
            values = (value for value, made in part.known.items() if not made)
            missed.setdefault(name, {}).update(dict.fromkeys(values))
        elif name not in makes:
            makes[name] = " ".join(map(text, part.table))
    avoids = {
        name: " ".join(map(text, values))
        for name, values in missed.items()
        if values and name not in makes
    }
    return {"makes": makes, "avoids": avoids}


def _name(part: Part) -> str:
    """Several of the search's parts may be one of the checker's."""
    context = part.context
    kind = "number" if context.is_number else _KINDS_BY_BINDING[context.binding]
    return str(checker.Part(kind, context.leads, part.numbers, context.length or 0))
