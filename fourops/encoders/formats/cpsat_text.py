"""CP-SAT's text format, which loads a large model far faster than API calls."""

from collections.abc import Iterable, Mapping, Sequence

from fourops.encoders.cnf import Cnf, Literal
from fourops.runtime.budget import Budget

_CLAUSES_BETWEEN_CHECKS = 10_000


class CpSatText:
    """Variables are numbered from 0, and ~v is the negation of the Boolean v."""

    def __init__(self) -> None:
        self._variables: list[str] = []
        self._constraints: list[str] = []

    def __str__(self) -> str:
        return "".join(self._variables + self._constraints)

    def variable(self, name: str, domain: Sequence[int] = (0, 1)) -> int:
        """`domain` lists the ends of each interval."""
        self._variables.append(f'variables {{ name: "{name}" domain: {list(domain)} }}\n')
        return len(self._variables) - 1

    def comment(self, text: str) -> None:
        self._constraints.append(f"# {text}\n")

    def clause(self, literals: Iterable[int]) -> None:
        self._constraints.append(f"constraints {{ bool_or {{ literals: {list(literals)} }} }}\n")

    def linear(
        self, terms: Mapping[int, int], domain: Sequence[int], only_if: Iterable[int] = ()
    ) -> None:
        self._constraints.append(
            f"constraints {{ enforcement_literal: {list(only_if)} linear {{ vars: {list(terms)} "
            f"coeffs: {list(terms.values())} domain: {list(domain)} }} }}\n"
        )


def from_cnf(cnf: Cnf, budget: Budget) -> CpSatText:
    """The same clauses; variable v of the CNF becomes variable v - 1."""
    model = CpSatText()
    for name in cnf.names:
        model.variable(name)
    for start in range(0, len(cnf.clauses), _CLAUSES_BETWEEN_CHECKS):
        budget.check()
        for clause in cnf.clauses[start : start + _CLAUSES_BETWEEN_CHECKS]:
            model.clause(as_cpsat(clause))
    return model


def as_cpsat(literals: Iterable[Literal]) -> list[int]:
    return [literal - 1 if literal > 0 else literal for literal in literals]


def intervals(values: Iterable[int]) -> list[int]:
    """A set of values as a CP-SAT domain, whose intervals must not touch."""
    ends: list[int] = []
    for value in sorted(values):
        if ends and ends[-1] == value - 1:
            ends[-1] = value
        else:
            ends += value, value
    return ends
