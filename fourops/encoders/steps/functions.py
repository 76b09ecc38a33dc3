"""Residue lemmas of the `steps` model for unary operators and powers.

A residue does not settle an exponent or a factorial's argument, so those are choices, which all
primes share. The solver can always make them true, so the lemmas lose no solution.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from fourops.encoders.cnf import Literal
from fourops.encoders.steps.choices import StepChoices
from fourops.encoders.steps.one_hot import OneHot, OneHotResidues
from fourops.encoders.steps.shape import LEFT, NumberedStep
from fourops.encoders.steps.unary import Nest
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


class FunctionLemmas:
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

    def apply_unary(self, residues: OneHotResidues, nest: Nest, operand: OneHot) -> OneHot:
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
        residues: OneHotResidues,
        step: NumberedStep,
        left: OneHot,
        right: OneHot,
        result: OneHot,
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

    def _new_exponent(self, step: NumberedStep) -> Exponent:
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
        return Exponent(units, numerators, denominators, is_spelled)

    def _one_if(self, condition: Literal, name: str, values: list[int]) -> dict[int, Literal]:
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
        self, residues: OneHotResidues, name: str, exponent: Exponent, right: OneHot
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
        self, name: str, literals: dict[int, Literal], key: Callable[[int], int]
    ) -> dict[int, Literal]:
        groups: dict[int, list[Literal]] = defaultdict(list)
        for value, literal in literals.items():
            groups[key(value)].append(literal)
        return {
            value: self._cnf.any_of(f"{name}{value}".replace("-", "_minus"), group)
            for value, group in groups.items()
        }
