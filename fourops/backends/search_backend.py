"""The search back end, with the capabilities that only it has."""

from collections.abc import Callable, Iterable, Mapping

from fourops.backends.protocol import Backend, Counts, FindsClosest, Session
from fourops.models.expression import Expression
from fourops.models.operators import OPERATORS
from fourops.models.puzzle import Puzzle, Support
from fourops.models.rules import Distinct
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import on_fractions
from fourops.search.engine import Search

_KNOWN = on_fractions(magnitude=1, operand_limit=None)


class SearchBackend(Backend):
    supports = Support(
        operators="".join(symbol for symbol in OPERATORS if symbol in _KNOWN.ways),
        rules=Support().rules
        | {"unary", "magnitude", "decimal", "require", "length"}
        | {"left_to_right", "stock", "max_brackets"},
        repeats=True,
        rational_numbers=True,
        unary=frozenset(_KNOWN.unary),
        joined_repeats=True,
    )

    def open(self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget) -> Session:
        return _SearchSession(puzzle, distinct, budget)


class _SearchSession(Session, FindsClosest, Counts):
    def __init__(self, puzzle: Puzzle, distinct: Distinct | None, budget: Budget) -> None:
        self._target = puzzle.target
        self._distinct = distinct
        self._search = Search(puzzle.numbers, puzzle.rules, budget)
        self._is_blocked = False

    def next_model(self) -> Iterable[Expression] | None:
        """All that search finds is one model."""
        if self._is_blocked:
            return None
        if self._distinct is not None:
            return self._search.solutions(self._target, written=self._distinct == "written")
        found = self._search.first(self._target)
        return found[:1] if found else None

    def block(self) -> None:
        self._is_blocked = True

    def closest(self) -> Expression | None:
        return self._search.closest(self._target)

    def count(self, on_count: Callable[[int], None]) -> int | None:
        if self._distinct == "essential":
            return None
        return self._search.count(self._target, self._distinct == "written", on_count)

    def statistics(self) -> Mapping[str, float]:
        return self._search.statistics()

    def close(self) -> None:
        self._search.close()
