"""Residue lemmas of the `steps` model: each operand and result has a residue modulo a prime.

The lemmas lose no solution, and refute almost every wrong tree without any arithmetic.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from fourops.encoders.clauses import Cnf, Lit
from fourops.encoders.residues import Residues
from fourops.encoders.steps import StepChoices
from fourops.encoders.steps_operands import (
    DROP,
    JOIN,
    LEFT,
    RIGHT,
    SIDE_NAMES,
    Nest,
    NumberedStep,
    weights_are_bounded,
)
from fourops.models.operators import POWER, Law
from fourops.models.puzzle import Language

_OneHot = list[Lit]
"""A residue as literals, of which just one is true: for 0..p-1, then infinity and "any"."""


class _OneHotResidues(Residues):
    def __init__(self, cnf: Cnf, prime: int) -> None:
        super().__init__(prime)
        self._cnf = cnf

    def new(self, name: str) -> _OneHot:
        labels = map(self.label, range(self.any + 1))
        residue = [self._cnf.variable(f"{name}_mod{self.prime}_{label}") for label in labels]
        self._cnf.exactly_one(residue)
        return residue

    def copy(self, unless: list[Lit], source: _OneHot, copy: _OneHot) -> None:
        for original, copied in zip(source, copy, strict=True):
            self._cnf.add(*unless, -original, copied)

    def negative(self, residue: _OneHot) -> _OneHot:
        return [residue[-r % self.prime] for r in range(self.prime)] + residue[self.prime :]

    def take_root(self, unless: list[Lit], degree: int, operand: _OneHot, root: _OneHot) -> None:
        for has, roots in zip(operand, self.roots(degree), strict=True):
            self._cnf.add(*unless, -has, *(root[residue] for residue in roots))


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
        self._functions = _FunctionLemmas(choices)

    def add(self, prime: int) -> None:
        _ModuloPrime(self._choices, self._functions, prime).add()


class _ModuloPrime:
    def __init__(self, choices: StepChoices, functions: "_FunctionLemmas", prime: int) -> None:
        self._choices = choices
        self._cnf = choices.cnf
        self._functions = functions
        self._residues = _OneHotResidues(choices.cnf, prime)
        self._operands: list[_OneHot | int] = []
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

    def _written(self, leaf: int) -> _OneHot | int:
        choices, residues = self._choices, self._residues
        picks: list[list[Lit]] = [[] for _ in range(residues.any + 1)]
        for literals, number in choices.leaves.numbers_at(leaf):
            residue = residues.of(*number.value.as_integer_ratio())
            if not literals:
                return residue
            picks[residue] += literals
        # An empty leaf counts as 0.
        picks[0] += choices.steps[leaf - 1].among(DROP) if leaf else []
        name = f"{choices.leaves.names[leaf]}_mod{residues.prime}"
        return [self._cnf.any_of(f"{name}_{residues.label(r)}", v) for r, v in enumerate(picks)]

    def _add_operand(self, made: _OneHot | int) -> None:
        self._choices.budget.check()
        operand = len(self._operands)
        for nest in self._choices.chains[operand]:
            if isinstance(made, int):
                known, made = made, self._residues.new(self._choices.leaves.names[operand])
                self._cnf.add(made[known])
            made = self._functions.apply_unary(self._residues, nest, made)
        self._operands.append(made)

    def _picked(self, name: str, picks: list[Lit]) -> _OneHot:
        """The residue of whichever operand is picked."""
        residue = self._residues.new(name)
        for operand, pick in enumerate(picks):
            self._read(operand, [-pick], residue)
        return residue

    def _read(self, operand: int, unless: list[Lit], residue: _OneHot) -> None:
        if isinstance(source := self._operands[operand], int):
            self._cnf.add(*unless, residue[source])
        else:
            self._residues.copy(unless, source, residue)

    def _apply(
        self, step: NumberedStep, operator: str, left: _OneHot, right: _OneHot, result: _OneHot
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


# Unary operators and powers.
#
# A residue does not settle an exponent or a factorial's argument, so those are choices, which all
# primes share. The solver can always make them true, so the lemmas lose no solution.

_UNIT_POWERS = {
    "zero_to_zero": (0, 0),
    "one_to_one": (1, 1),
    "minus_one_to_one": (-1, 1),
    "minus_one_to_minus_one": (-1, -1),
}
"""The bases that take exponents of any size, with what they give. 0^0 has a small exponent."""


class _Exponent(NamedTuple):
    """A power picks one of the `units`, or else a numerator and a denominator."""

    units: dict[tuple[int, int], Lit]
    numerators: dict[int, Lit]
    denominators: dict[int, Lit]
    is_spelled: Lit
    """Whether it has a numerator and a denominator."""


class _FunctionLemmas:
    def __init__(self, choices: StepChoices) -> None:
        self._choices = choices
        self._cnf = choices.cnf
        self._exponents = {
            step.name: self._new_exponent(step) for step in choices.steps if POWER in step.operators
        }
        self._arguments = {
            nest.name: self._one_if(nest.times[0], f"{nest.name}_of", [*nest.table])
            for chain in choices.chains
            for nest in chain
            if nest.table
        }

    def apply_unary(self, residues: _OneHotResidues, nest: Nest, operand: _OneHot) -> _OneHot:
        result = residues.new(nest.name)
        residues.copy(nest.unless_applied(0), operand, result)
        if nest.table:
            for argument, chosen in self._arguments[nest.name].items():
                self._cnf.add(-chosen, operand[residues.of(argument)], operand[residues.any])
                self._cnf.add(-chosen, result[residues.of(nest.table[argument])])
        elif nest.operator == "sqrt":
            for times in range(1, len(nest.times) + 1):
                residues.take_root(nest.unless_applied(times), 2**times, operand, result)
        else:
            residues.copy(nest.unless_applied(1), residues.negative(operand), result)
        return result

    def apply_power(
        self,
        residues: _OneHotResidues,
        step: NumberedStep,
        left: _OneHot,
        right: _OneHot,
        result: _OneHot,
    ) -> None:
        cnf, prime = self._cnf, residues.prime
        exponent, name = self._exponents[step.name], f"{step.name}_pow_mod{prime}"

        def same_power(power: int) -> int:
            """The exponent nearest 0, of the same sign, that acts alike on residues (Fermat)."""
            least = (abs(power) - 1) % (prime - 1) + 1
            return least if power > 0 else -least if power else 0

        for (base, value), chosen in exponent.units.items():
            cnf.add(-chosen, left[base % prime], left[residues.any])
            cnf.add(-chosen, result[value % prime])
        self._tie_exponent(residues, name, exponent, right)
        root = residues.new(f"{step.name}_root")
        cnf.add(exponent.is_spelled, root[0])
        degrees = self._grouped(f"{name}_degree", exponent.denominators, same_power)
        for degree, chosen in degrees.items():
            residues.take_root([-chosen], degree, left, root)
        powers = self._grouped(f"{name}_power", exponent.numerators, same_power)
        for power, chosen in powers.items():
            cnf.clauses.extend(
                (-chosen, -has, result[residues.power(residue, power)])
                for residue, has in enumerate(root)
            )

    def _new_exponent(self, step: NumberedStep) -> _Exponent:
        choices, cnf, name = self._choices, self._cnf, f"{step.name}_pow"
        choices.budget.check()
        bits = [choices.bounds.bits[choices.most_leaves(i)] for i in range(len(step.picks[LEFT]))]
        units = {pair: cnf.variable(f"{name}_{label}") for label, pair in _UNIT_POWERS.items()}
        is_spelled = cnf.variable(f"{name}_spelled")
        cnf.exactly_one([-step.operators[POWER], is_spelled, *units.values()])
        largest = min(choices.bounds.largest_exponent, 2 ** max(bits) - 1)
        numerators = self._one_if(is_spelled, f"{name}_above", [*range(-largest, largest + 1)])
        denominators = self._one_if(is_spelled, f"{name}_below", [*range(1, max(*bits, 2))])
        for pick, of_base in zip(step.picks[LEFT], bits, strict=True):
            too_high = range(max(of_base, 2), len(denominators) + 1)
            cnf.clauses.extend((-pick, -denominators[degree]) for degree in too_high)
        return _Exponent(units, numerators, denominators, is_spelled)

    def _one_if(self, condition: Lit, name: str, values: list[int]) -> dict[int, Lit]:
        """A literal for each value. Just one is true under the condition, and otherwise none."""
        cnf = self._cnf
        literals = {
            value: cnf.variable(f"{name}{value}".replace("-", "_minus")) for value in values
        }
        cnf.add(-condition, *literals.values())
        cnf.clauses.extend((-literal, condition) for literal in literals.values())
        cnf.at_most_one_of_many(name, list(literals.values()))
        return literals

    def _tie_exponent(
        self, residues: _OneHotResidues, name: str, exponent: _Exponent, right: _OneHot
    ) -> None:
        """The right operand times the denominator is the numerator."""
        cnf, prime = self._cnf, residues.prime
        above = self._grouped(f"{name}_above", exponent.numerators, residues.of)
        below = self._grouped(f"{name}_below", exponent.denominators, residues.of)
        # Implied, but with it a few residues leave one numerator without any search.
        cnf.at_most_one(above.values())
        for denominator, chosen in below.items():
            if denominator == 0:
                cnf.add(-chosen, right[residues.infinity], right[residues.any])
                cnf.add(-chosen, -above[0])
                continue
            cnf.add(-chosen, -right[residues.infinity])
            for residue in range(prime):
                numerator = above.get(residue * denominator % prime)
                cnf.add(-chosen, -right[residue], *([numerator] if numerator else []))

    def _grouped(
        self, name: str, literals: dict[int, Lit], key: Callable[[int], int]
    ) -> dict[int, Lit]:
        groups: dict[int, list[Lit]] = defaultdict(list)
        for value, literal in literals.items():
            groups[key(value)].append(literal)
        return {
            value: self._cnf.any_of(f"{name}{value}".replace("-", "_minus"), group)
            for value, group in groups.items()
        }
