"""Clauses as DIMACS text, which every SAT solver reads."""

from collections.abc import Iterable

from fourops.encoders.cnf import Clause


def header(variables: int, clauses: int) -> str:
    return f"p cnf {variables} {clauses}\n"


def lines(clauses: Iterable[Clause]) -> str:
    return "".join([f"{' '.join(map(str, clause))} 0\n" for clause in clauses])
