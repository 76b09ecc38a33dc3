"""Builds a certificate. A search that has failed already holds one: its tables and its memo."""

from typing import Any

from fourops.models.errors import SolverError, UnsupportedError
from fourops.models.puzzle import Hand, Puzzle
from fourops.models.rules import Rules
from fourops.models.support import Support
from fourops.proof import checker
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import Value
from fourops.search.grammar import Part
from fourops.search.plain import PlainSearch

_KINDS_BY_BINDING = ("any", "line", "term", "factor", "factor")
_CHECKABLE = Support(
    "+-*/^", frozenset([*checker.RULES_2, "require"]), repeats=True, rational_numbers=True
)
_LONGEST_IN_DECIMAL = 10**1000


def build_certificate(puzzle: Puzzle, budget: Budget) -> dict[str, Any]:
    """For a puzzle that is known to have no solution.

    Raises:
        UnsupportedError: The checker does not know one of the operators or rules.
    """
    header = _header(puzzle)
    search = PlainSearch(puzzle.numbers, puzzle.rules, budget)
    tables = search.tables

    def text(value: Value) -> str:
        budget.check()
        top, bottom = tables.arithmetic.to_pair(value)
        spell = str if max(abs(top), bottom) < _LONGEST_IN_DECIMAL else hex
        return spell(top) if bottom == 1 else f"{spell(top)}/{spell(bottom)}"

    try:
        if search.makes(puzzle.target):
            raise SolverError(
                f"the kernels refuted {puzzle.in_words()}, but the plain search solves it"
            )
        parts = tables.grammar.parts.values()
        # The search skips one side of a split whose other side is empty; the checker does not.
        for size in range(max((len(part.numbers) for part in parts), default=0), 1, -1):
            for part in [p for p in parts if p.table is not None and len(p.numbers) == size]:
                for split in tables.grammar.splits(part):
                    budget.check()
                    tables.table(split.small)
                    tables.table(split.large)
        makes: dict[str, str] = {}
        missed: dict[str, dict[Value, None]] = {}
        for part in parts:
            budget.check()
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
    finally:
        tables.release()
    return header | {"makes": makes, "avoids": avoids}


def _header(puzzle: Puzzle) -> dict[str, Any]:
    """The claim, in the oldest version of the format that can state it."""
    rules = puzzle.rules
    if (lacking := _CHECKABLE.lacks(rules, puzzle.numbers)) is not None:
        raise UnsupportedError(f"the checker does not know {lacking}")
    version = 1 if puzzle.is_basic else 2
    header = {
        "format": checker.FORMAT,
        "version": version,
        "numbers": _as_json(puzzle.numbers),
        "target": str(puzzle.target),
        "rules": _stated(rules, checker.RULE_VALUES[version]),
    }
    return header | {"require": _as_json(rules.require)} if version == 2 else header


def _stated(rules: Rules, known: dict[str, Any]) -> dict[str, Any]:
    stated = {name: getattr(rules, name) for name in known}
    if rules.lengths is not None:
        stated["length"] = f"{rules.lengths[0]}..{rules.lengths[-1]}"
    for name, value in stated.items():
        if value not in known[name]:
            raise UnsupportedError(f'the checker does not know `{name}="{value}"`')
    return stated


def _as_json(numbers: Hand) -> list[int | str]:
    return [number if isinstance(number, int) else str(number) for number in numbers]


def _name(part: Part) -> str:
    """Several of the search's parts may be one of the checker's."""
    context = part.context
    kind = "number" if context.is_number else _KINDS_BY_BINDING[context.binding]
    return str(checker.Part(kind, context.leads, part.numbers, context.length or 0))
