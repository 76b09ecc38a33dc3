"""Residue lemmas for what the wider rules add: written numbers, unary operators and powers.

A residue does not settle an exponent or a factorial's argument, so those are choices, which all
primes share. The solver can always make them true, so the lemmas lose no solution.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from fourops.encoders.cnf import Literal
from fourops.encoders.steps.lemmas import OneHot, StepLemmas
from fourops.encoders.steps.place_choices import Nest, PlaceChoices
from fourops.encoders.steps.shape import DROP, LEFT, NumberedStep
from fourops.models.operators import POWER

_UNIT_POWERS = {
    "zero_to_zero": (0, 0),
    "one_to_one": (1, 1),
    "minus_one_to_one": (-1, 1),
    "minus_one_to_minus_one": (-1, -1),
}
"""The bases that take exponents of any size, with what they give. 0^0 has a small exponent."""


class Exponent(NamedTuple):
    """A power picks one of the `units`, or else a numerator and a denominator."""

    units: dict[tuple[int, int], Literal]
    numerators: dict[int, Literal]
    denominators: dict[int, Literal]
    is_spelled: Literal
    """Whether it has a numerator and a denominator."""


class PlaceLemmas:
    """What the lemmas of all primes share."""

    def __init__(self, choices: PlaceChoices) -> None:
        self.choices = choices
        self.exponents = {
            step.name: self._new_exponent(step) for step in choices.steps if POWER in step.operators
        }
        self.arguments = {
            nest.name: self._one_if(nest.times[0], f"{nest.name}_of", [*choices.bounds.factorials])
            for chain in choices.chains
            for nest in chain
            if nest.operator == "factorial"
        }

    def add(self, prime: int) -> None:
        _ModuloPrime(self, prime).add()

    def _new_exponent(self, step: NumberedStep) -> Exponent:
        choices, cnf, name = self.choices, self.choices.cnf, f"{step.name}_pow"
        choices.budget.check()
        bits = [choices.bounds.bits[choices.most_numbers(i)] for i in range(len(step.picks[LEFT]))]
        units = {pair: cnf.variable(f"{name}_{label}") for label, pair in _UNIT_POWERS.items()}
        is_spelled = cnf.variable(f"{name}_spelled")
        cnf.exactly_one([-step.operators[POWER], is_spelled, *units.values()])
        largest = min(choices.bounds.largest_exponent, 2 ** max(bits) - 1)
        numerators = self._one_if(is_spelled, f"{name}_above", [*range(-largest, largest + 1)])
        denominators = self._one_if(is_spelled, f"{name}_below", [*range(1, max(*bits, 2))])
        for pick, of_base in zip(step.picks[LEFT], bits, strict=True):
            too_high = range(max(of_base, 2), len(denominators) + 1)
            cnf.clauses.extend((-pick, -denominators[degree]) for degree in too_high)
        return Exponent(units, numerators, denominators, is_spelled)

    def _one_if(self, condition: Literal, name: str, values: list[int]) -> dict[int, Literal]:
        """A literal for each value. Just one is true under the condition, and otherwise none."""
        cnf = self.choices.cnf
        literals = {
            value: cnf.variable(f"{name}{value}".replace("-", "_minus")) for value in values
        }
        cnf.add(-condition, *literals.values())
        cnf.clauses.extend((-literal, condition) for literal in literals.values())
        cnf.at_most_one_of_many(name, list(literals.values()))
        return literals


class _ModuloPrime(StepLemmas[PlaceChoices]):
    def __init__(self, shared: PlaceLemmas, prime: int) -> None:
        super().__init__(shared.choices, prime)
        self._shared = shared
        self._operands: dict[int, OneHot] = {}

    def _read(self, operand: int, unless: list[Literal], residue: OneHot) -> None:
        if operand not in self._operands:
            self.choices.budget.check()
            size = self.choices.size
            made = self._written(operand) if operand < size else self.results[operand - size]
            for nest in self.choices.chains[operand]:
                made = self._apply_unary(nest, made)
            self._operands[operand] = made
        self._copy(unless, self._operands[operand], residue)

    def _require_whole(self, step: NumberedStep, result: OneHot) -> None:
        self.cnf.add(-result[self.residues.infinity], *step.among(DROP))

    def _written(self, place: int) -> OneHot:
        choices = self.choices
        picks: list[list[Literal]] = [[] for _ in range(self.prime + 2)]
        for pick, number in zip(choices.writes[place], choices.written, strict=True):
            picks[self.residues.of(*number.value.as_integer_ratio())].append(pick)
        # An empty place counts as 0.
        picks[0] += choices.steps[place - 1].among(DROP) if place else []
        name = f"{choices.operand_names[place]}_mod{self.prime}"
        return [self.cnf.any_of(f"{name}_{self.residues.label(r)}", v) for r, v in enumerate(picks)]

    def _apply_unary(self, nest: Nest, operand: OneHot) -> OneHot:
        cnf, prime, result = self.cnf, self.prime, self._new_residue(nest.name)
        self._copy(nest.unless_applied(0), operand, result)
        for times in range(1, len(nest.times) + 1):
            unless = nest.unless_applied(times)
            if nest.operator == "minus":
                self._copy(unless, self._negative(operand), result)
            elif nest.operator == "sqrt":
                self._take_root(unless, 2**times, operand, result)
            else:
                for argument, chosen in self._shared.arguments[nest.name].items():
                    made = self.choices.bounds.factorials[argument][times - 1 : times]
                    cnf.add(*unless, -chosen, *(result[value % prime] for value in made))
        for argument, chosen in self._shared.arguments.get(nest.name, {}).items():
            cnf.add(-chosen, operand[argument % prime], operand[self.residues.any])
        return result

    def _take_root(self, unless: list[Literal], degree: int, operand: OneHot, root: OneHot) -> None:
        for has, roots in zip(operand, self.residues.roots(degree), strict=True):
            self.cnf.add(*unless, -has, *(root[residue] for residue in roots))

    def _apply(
        self, step: NumberedStep, operator: str, left: OneHot, right: OneHot, result: OneHot
    ) -> None:
        if operator != POWER:
            super()._apply(step, operator, left, right, result)
            return
        cnf, prime, residues = self.cnf, self.prime, self.residues
        exponent, name = self._shared.exponents[step.name], f"{step.name}_pow_mod{prime}"
        for (base, value), chosen in exponent.units.items():
            cnf.add(-chosen, left[base % prime], left[residues.any])
            cnf.add(-chosen, result[value % prime])
        self._tie_exponent(name, exponent, right)
        root = self._new_residue(f"{step.name}_root")
        cnf.add(exponent.is_spelled, root[0])
        degrees = self._grouped(f"{name}_degree", exponent.denominators, self._same_power)
        for degree, chosen in degrees.items():
            self._take_root([-chosen], degree, left, root)
        powers = self._grouped(f"{name}_power", exponent.numerators, self._same_power)
        for power, chosen in powers.items():
            cnf.clauses.extend(
                (-chosen, -has, result[residues.power(residue, power)])
                for residue, has in enumerate(root)
            )

    def _tie_exponent(self, name: str, exponent: Exponent, right: OneHot) -> None:
        """The right operand times the denominator is the numerator."""
        cnf, prime, residues = self.cnf, self.prime, self.residues
        above = self._grouped(f"{name}_above", exponent.numerators, prime.__rmod__)
        below = self._grouped(f"{name}_below", exponent.denominators, prime.__rmod__)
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

    def _same_power(self, exponent: int) -> int:
        """The exponent nearest 0, of the same sign, that acts alike on all residues (Fermat)."""
        least = (abs(exponent) - 1) % (self.prime - 1) + 1
        return least if exponent > 0 else -least if exponent else 0

    def _grouped(
        self, name: str, literals: dict[int, Literal], key: Callable[[int], int]
    ) -> dict[int, Literal]:
        groups: dict[int, list[Literal]] = defaultdict(list)
        for value, literal in literals.items():
            groups[key(value)].append(literal)
        return {
            value: self.cnf.any_of(f"{name}{value}".replace("-", "_minus"), group)
            for value, group in groups.items()
        }
