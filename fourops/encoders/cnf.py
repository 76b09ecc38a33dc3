"""Clauses that belong to no solver."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from math import isqrt

Literal = int
"""A variable's number, from 1; negative for its negation."""
Clause = Sequence[Literal]

_MOST_IN_PAIRS = 8
_VARIABLES_BETWEEN_CHECKS = 1000
_BYTES_FOR_A_LOADED_CLAUSE = 550


class Cnf:
    def __init__(self, check_budget: Callable[[], None] = lambda: None) -> None:
        self._check_budget = check_budget
        self.names: list[str] = []
        """The name of variable v is at v - 1."""
        self.clauses: list[Clause] = []

    def variable(self, name: str) -> Literal:
        self.names.append(name)
        if len(self.names) % _VARIABLES_BETWEEN_CHECKS == 0:
            self._check_budget()
        return len(self.names)

    def loaded_bytes(self) -> int:
        """About what z3 or CP-SAT needs to load it. Neither stops in time while it does."""
        return _BYTES_FOR_A_LOADED_CLAUSE * len(self.clauses)

    def name(self, variable: Literal) -> str:
        return self.names[variable - 1]

    def add(self, *literals: Literal) -> None:
        self.clauses.append(literals)

    def at_most_one(self, literals: Iterable[Literal]) -> None:
        self.clauses.extend((-a, -b) for a, b in combinations(literals, 2))

    def at_most_one_of_many(self, name: str, literals: Sequence[Literal]) -> None:
        """Sets them out in a grid with at most one row and one column in use, for fewer clauses."""
        if len(literals) <= _MOST_IN_PAIRS:
            self.at_most_one(literals)
            return
        width = isqrt(len(literals) - 1) + 1
        rows = [literals[start : start + width] for start in range(0, len(literals), width)]
        columns = [literals[start::width] for start in range(width)]
        for kind, lines in (("row", rows), ("column", columns)):
            used = [self.any_of(f"{name}_{kind}{i}", line) for i, line in enumerate(lines)]
            self.at_most_one_of_many(f"{name}_{kind}s", used)

    def exactly_one(self, literals: Iterable[Literal]) -> None:
        choices = tuple(literals)
        self.add(*choices)
        self.at_most_one(choices)

    def any_of(self, name: str, literals: Sequence[Literal]) -> Literal:
        """A literal that is true exactly when one of these is.

        >>> cnf = Cnf()
        >>> cnf.any_of("a_or_b", [cnf.variable("a"), cnf.variable("b")]), cnf.clauses
        (3, [(-3, 1, 2), (-1, 3), (-2, 3)])
        """
        if len(literals) == 1:
            return literals[0]
        either = self.variable(name)
        self.add(-either, *literals)
        self.clauses.extend((-literal, either) for literal in literals)
        return either

    def tally(self, name: str, literals: Sequence[Literal], most: int) -> list[Literal]:
        """Literals for "at least 1 of these is true", "at least 2" and so on, up to `most`."""
        counts: list[Literal] = []
        for index, literal in enumerate(literals):
            prefix = f"{name}_up_to{index + 1}"
            raised = [literal] + [
                self.all_of(f"{prefix}_reach{count}", [fewer, literal])
                for count, fewer in enumerate(counts[: most - 1], 2)
            ]
            counts = [
                self.any_of(f"{prefix}_least{count + 1}", [reached, *counts[count : count + 1]])
                for count, reached in enumerate(raised)
            ]
        return counts

    def between(self, name: str, literals: Sequence[Literal], least: int, most: int | None) -> None:
        """From `least` to `most` of these are true."""
        if most is not None and most >= len(literals):
            most = None
        if least == 0 and most is None:
            return
        counts = self.tally(name, literals, max(least, 0 if most is None else most + 1))
        if least:
            self.add(*counts[least - 1 : least])
        if most is not None:
            self.add(-counts[most])

    def all_of(self, name: str, literals: Sequence[Literal]) -> Literal:
        """A literal that is true exactly when all of these are."""
        every = self.variable(name)
        self.add(every, *(-literal for literal in literals))
        self.clauses.extend((-every, literal) for literal in literals)
        return every
