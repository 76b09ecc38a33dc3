"""Clauses that belong to no solver."""

from collections.abc import Iterable, Sequence
from itertools import combinations

Literal = int
"""A variable's number, from 1; negative for its negation."""
Clause = Sequence[Literal]


class Cnf:
    def __init__(self) -> None:
        self.names: list[str] = []
        """The name of variable v is at v - 1."""
        self.clauses: list[Clause] = []

    def variable(self, name: str) -> Literal:
        self.names.append(name)
        return len(self.names)

    def add(self, *literals: Literal) -> None:
        self.clauses.append(literals)

    def at_most_one(self, literals: Iterable[Literal]) -> None:
        self.clauses.extend((-a, -b) for a, b in combinations(literals, 2))

    def exactly_one(self, literals: Iterable[Literal]) -> None:
        choices = tuple(literals)
        self.add(*choices)
        self.at_most_one(choices)

    def any_of(self, name: str, literals: Sequence[Literal]) -> Literal:
        """A literal that is true exactly when one of these is."""
        if len(literals) == 1:
            return literals[0]
        either = self.variable(name)
        self.add(-either, *literals)
        self.clauses.extend((-literal, either) for literal in literals)
        return either

    def both(self, name: str, first: Literal, second: Literal) -> Literal:
        return -self.any_of(f"not_{name}", [-first, -second])
