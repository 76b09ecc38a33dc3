"""Residue lemmas of the `steps` model: each operand and result has a residue modulo a prime.

The lemmas lose no solution, and refute almost every wrong tree without any arithmetic.
"""

from functools import cache

from fourops.encoders.cnf import Literal
from fourops.encoders.residues import Residues
from fourops.encoders.steps.bounds import weights_are_bounded
from fourops.encoders.steps.choices import StepChoices
from fourops.encoders.steps.functions import FunctionLemmas
from fourops.encoders.steps.one_hot import OneHot, OneHotResidues
from fourops.encoders.steps.shape import DROP, JOIN, RIGHT, SIDE_NAMES, NumberedStep
from fourops.models.language import Language
from fourops.models.laws import Law
from fourops.models.operators import POWER


def has_lemmas(language: Language) -> bool:
    """Each operator must carry over to residues. A power has lemmas of its own, within bounds."""
    return all(
        weights_are_bounded(language) if operator.symbol == POWER else Law.RESIDUES in operator.laws
        for operator in language.binary
    )


class StepLemmas:
    """What the lemmas of all primes share."""

    def __init__(self, choices: StepChoices) -> None:
        self._choices = choices
        self._functions = FunctionLemmas(choices)

    def add(self, prime: int) -> None:
        _ModuloPrime(self._choices, self._functions, prime).add()


class _ModuloPrime:
    def __init__(self, choices: StepChoices, functions: FunctionLemmas, prime: int) -> None:
        self._choices = choices
        self._cnf = choices.cnf
        self._functions = functions
        self._residues = OneHotResidues(choices.cnf, prime)
        self._operands: list[OneHot | int] = []
        """After their unary operators. That of a bare given number is known."""

    def add(self) -> None:
        choices, residues = self._choices, self._residues
        for leaf in range(choices.size):
            self._add_operand(self._written(leaf))
        for step in choices.steps:
            left, right = (
                self._picked(f"{step.name}_{side}", picks)
                for side, picks in zip(SIDE_NAMES, step.picks, strict=True)
            )
            result = residues.new(step.name)
            for operator in step.operators:
                self._apply(step, operator, left, right, result)
            if choices.rules.whole:
                self._cnf.add(-result[residues.infinity], *step.among(DROP))
            self._add_operand(result)
        root = residues.new("root")
        self._read(-1, [], root)
        for target, unless in choices.root_values():
            wanted = residues.of(*target.as_integer_ratio())
            self._cnf.add(*unless, root[wanted], root[residues.any])

    def _written(self, leaf: int) -> OneHot | int:
        choices, residues = self._choices, self._residues
        picks: list[list[Literal]] = [[] for _ in range(residues.any + 1)]
        for literals, number in choices.leaves.numbers_at(leaf):
            residue = residues.of(*number.value.as_integer_ratio())
            if not literals:
                return residue
            picks[residue] += literals
        # An empty leaf counts as 0.
        picks[0] += choices.steps[leaf - 1].among(DROP) if leaf else []
        name = f"{choices.leaves.names[leaf]}_mod{residues.prime}"
        return [self._cnf.any_of(f"{name}_{residues.label(r)}", v) for r, v in enumerate(picks)]

    def _add_operand(self, made: OneHot | int) -> None:
        self._choices.budget.check()
        operand = len(self._operands)
        for nest in self._choices.chains[operand]:
            if isinstance(made, int):
                known, made = made, self._residues.new(self._choices.leaves.names[operand])
                self._cnf.add(made[known])
            made = self._functions.apply_unary(self._residues, nest, made)
        self._operands.append(made)

    def _picked(self, name: str, picks: list[Literal]) -> OneHot:
        """The residue of whichever operand is picked."""
        residue = self._residues.new(name)
        for operand, pick in enumerate(picks):
            self._read(operand, [-pick], residue)
        return residue

    def _read(self, operand: int, unless: list[Literal], residue: OneHot) -> None:
        if isinstance(source := self._operands[operand], int):
            self._cnf.add(*unless, residue[source])
        else:
            self._residues.copy(unless, source, residue)

    def _apply(
        self, step: NumberedStep, operator: str, left: OneHot, right: OneHot, result: OneHot
    ) -> None:
        cnf, residues, chosen = self._cnf, self._residues, step.operators[operator]
        if operator == DROP:
            residues.copy([-chosen], left, result)
        elif operator == JOIN:
            for pick, number in zip(step.picks[RIGHT], self._choices.numbers, strict=False):
                shift = 10 ** len(str(number))
                for a in range(residues.prime):
                    cnf.add(-chosen, -pick, -left[a], result[residues.of(a * shift + int(number))])
        elif operator == POWER:
            self._functions.apply_power(residues, step, left, right, result)
        else:
            cnf.add(-chosen, -left[residues.any], result[residues.any])
            cnf.add(-chosen, -right[residues.any], result[residues.any])
            cnf.clauses.extend(
                (-chosen, -left[a], -right[b], result[outcome])
                for a, row in enumerate(_table(operator, residues.prime))
                for b, outcome in enumerate(row)
            )


@cache
def _table(operator: str, prime: int) -> list[list[int]]:
    residues, points = Residues(prime), range(prime + 1)
    return [residues.results(operator, left, points, known_is_left=True) for left in points]
