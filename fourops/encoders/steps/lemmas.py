"""Residue lemmas of the `steps` model: each operand and result has a residue modulo a prime.

The lemmas lose no solution, and refute almost every wrong tree without any arithmetic.
"""

from abc import ABC, abstractmethod
from functools import cache
from typing import Generic, TypeVar

from fourops.encoders.cnf import Literal
from fourops.encoders.residues import Residues
from fourops.encoders.steps.choices import StepChoices
from fourops.encoders.steps.shape import DROP, JOIN, RIGHT, SIDE_NAMES, NumberedStep, StepShape

Shape = TypeVar("Shape", bound=StepShape)
OneHot = list[Literal]
"""A residue: one-hot over 0..p-1, then infinity at p and "any" at p+1."""


def add_step_lemmas(choices: StepChoices, prime: int) -> None:
    if choices.steps:
        _OnGivenNumbers(choices, prime).add()


class StepLemmas(ABC, Generic[Shape]):
    def __init__(self, choices: Shape, prime: int) -> None:
        self.choices = choices
        self.cnf = choices.cnf
        self.prime = prime
        self.residues = Residues(prime)
        self.results: list[OneHot] = []

    def add(self) -> None:
        choices = self.choices
        for step in choices.steps:
            choices.budget.check()
            left, right = (
                self._operand(f"{step.name}_{side}", picks)
                for side, picks in zip(SIDE_NAMES, step.picks, strict=True)
            )
            result = self._new_residue(step.name)
            for operator, chosen in step.operators.items():
                if operator == DROP:
                    self._copy([-chosen], left, result)
                else:
                    self._apply(step, operator, left, right, result)
            if choices.rules.whole:
                self._require_whole(step, result)
            self.results.append(result)
        root = self._new_residue("root")
        self._read(choices.root, [], root)
        wanted = self.residues.of(*choices.puzzle.target.as_integer_ratio())
        self.cnf.add(root[wanted], root[self.residues.any])

    @abstractmethod
    def _read(self, operand: int, unless: list[Literal], residue: OneHot) -> None:
        """Make `residue` that of the operand, after any unary operator."""

    def _require_whole(self, step: NumberedStep, result: OneHot) -> None:
        self.cnf.add(-result[self.residues.infinity])

    def _new_residue(self, name: str) -> OneHot:
        labels = map(self.residues.label, range(self.prime + 2))
        residue = [self.cnf.variable(f"{name}_mod{self.prime}_{label}") for label in labels]
        self.cnf.exactly_one(residue)
        return residue

    def _operand(self, name: str, picks: list[Literal]) -> OneHot:
        """The residue of whichever operand is picked."""
        residue = self._new_residue(name)
        for operand, pick in enumerate(picks):
            self._read(operand, [-pick], residue)
        return residue

    def _negative(self, residue: OneHot) -> OneHot:
        return [residue[-r % self.prime] for r in range(self.prime)] + residue[self.prime :]

    def _copy(self, unless: list[Literal], source: OneHot, copy: OneHot) -> None:
        for original, copied in zip(source, copy, strict=True):
            self.cnf.add(*unless, -original, copied)

    def _apply(
        self, step: NumberedStep, operator: str, left: OneHot, right: OneHot, result: OneHot
    ) -> None:
        chosen = step.operators[operator]
        self.cnf.add(-chosen, -left[-1], result[-1])
        self.cnf.add(-chosen, -right[-1], result[-1])
        self.cnf.clauses.extend(
            (-chosen, -left[a], -right[b], result[outcome])
            for a, row in enumerate(_table(operator, self.prime))
            for b, outcome in enumerate(row)
        )


class _OnGivenNumbers(StepLemmas[StepChoices]):
    def __init__(self, choices: StepChoices, prime: int) -> None:
        super().__init__(choices, prime)
        self._numbers = list(map(int, choices.numbers))
        self._signs = choices.signs

    def _read(self, operand: int, unless: list[Literal], residue: OneHot) -> None:
        negated = self._signs.get(operand)
        signs = [(1, unless)]
        if negated is not None:
            signs = [(1, [*unless, negated]), (-1, [*unless, -negated])]
        for sign, guard in signs:
            if operand < self.choices.size:
                self.cnf.add(*guard, residue[sign * self._numbers[operand] % self.prime])
            else:
                source = self.results[operand - self.choices.size]
                self._copy(guard, source if sign > 0 else self._negative(source), residue)

    def _apply(
        self, step: NumberedStep, operator: str, left: OneHot, right: OneHot, result: OneHot
    ) -> None:
        if operator != JOIN:
            super()._apply(step, operator, left, right, result)
            return
        prime, join = self.prime, step.operators[JOIN]
        for pick, number in zip(step.picks[RIGHT], self._numbers, strict=False):
            shift = 10 ** len(str(number))
            for a in range(prime):
                self.cnf.add(-join, -pick, -left[a], result[(a * shift + number) % prime])


@cache
def _table(operator: str, prime: int) -> list[list[int]]:
    residues, points = Residues(prime), range(prime + 1)
    return [residues.results(operator, left, points, known_is_left=True) for left in points]
