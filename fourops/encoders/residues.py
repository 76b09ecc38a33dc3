"""Residue lemmas: what every solution must look like modulo a small prime.

A rational has a residue in 0..p-1, or infinity if p divides its denominator. The operators carry
over to residues except for forms like 0/0, whose result is written ANY and absorbs all that
follows. The lemmas lose no solution, and refute almost every wrong tree without any arithmetic.
"""

from collections.abc import Iterator
from functools import cache

from fourops.encoders.choices import DROP, JOIN, RIGHT, SIDE_NAMES, Choices, Step
from fourops.encoders.cnf import Literal
from fourops.models.puzzle import Puzzle

_Residue = list[Literal]
"""One-hot over 0..p-1, then infinity at p and ANY at p+1."""

_SMALLEST_PRIME = 11
_LARGEST_CHOSEN_PRIME = 60


def useful_primes(puzzle: Puzzle) -> Iterator[int]:
    """Small primes, best first. One that divides a number makes ANY common, and prunes little."""
    target = puzzle.target
    avoided = [n for n in (*puzzle.numbers, target.numerator, target.denominator) if n]
    primes = [
        candidate
        for candidate in range(_SMALLEST_PRIME, _LARGEST_CHOSEN_PRIME)
        if all(candidate % divisor for divisor in range(2, candidate))
    ]
    return iter(sorted(primes, key=lambda prime: any(n % prime == 0 for n in avoided)))


def add_residue_lemmas(choices: Choices, prime: int) -> None:
    if choices.steps:
        _Lemmas(choices, prime).add()


class _Lemmas:
    def __init__(self, choices: Choices, prime: int) -> None:
        self.choices = choices
        self.cnf = choices.cnf
        self.prime = prime
        self.results: list[_Residue] = []

    def add(self) -> None:
        choices, prime = self.choices, self.prime
        for step in choices.steps:
            left, right = (
                self._operand(f"{step.name}_{side}", picks)
                for side, picks in zip(SIDE_NAMES, step.picks, strict=True)
            )
            result = self._new_residue(step.name)
            for operator, chosen in step.operators.items():
                if operator == JOIN:
                    self._join(step, left, result)
                elif operator == DROP:
                    self._copy([-chosen], left, result)
                else:
                    self._apply(operator, chosen, left, right, result)
            if choices.rules.whole:
                self.cnf.add(-result[prime])
            self.results.append(result)
        root = self._new_residue("root")
        self._read(choices.root, [], root)
        target = choices.puzzle.target
        wanted = _table("/", prime)[target.numerator % prime][target.denominator % prime]
        self.cnf.add(root[wanted], root[prime + 1])

    def _new_residue(self, name: str) -> _Residue:
        labels = [*range(self.prime), "infinity", "any"]
        residue = [self.cnf.variable(f"{name}_mod{self.prime}_{label}") for label in labels]
        self.cnf.exactly_one(residue)
        return residue

    def _operand(self, name: str, picks: list[Literal]) -> _Residue:
        """The residue of whichever operand is picked, after any minus."""
        residue = self._new_residue(name)
        for operand, pick in enumerate(picks):
            self._read(operand, [-pick], residue)
        return residue

    def _read(self, operand: int, unless: list[Literal], residue: _Residue) -> None:
        choices, prime = self.choices, self.prime
        negated = choices.negated.get(operand)
        signs = [(1, unless)]
        if negated is not None:
            signs = [(1, [*unless, negated]), (-1, [*unless, -negated])]
        for sign, guard in signs:
            if operand < choices.size:
                self.cnf.add(*guard, residue[sign * choices.numbers[operand] % prime])
            else:
                source = self.results[operand - choices.size]
                signed = [source[sign * r % prime] for r in range(prime)] + source[prime:]
                self._copy(guard, signed, residue)

    def _copy(self, unless: list[Literal], source: _Residue, copy: _Residue) -> None:
        for original, copied in zip(source, copy, strict=True):
            self.cnf.add(*unless, -original, copied)

    def _apply(
        self, operator: str, chosen: Literal, left: _Residue, right: _Residue, result: _Residue
    ) -> None:
        self.cnf.add(-chosen, -left[-1], result[-1])
        self.cnf.add(-chosen, -right[-1], result[-1])
        self.cnf.clauses.extend(
            (-chosen, -left[a], -right[b], result[outcome])
            for a, row in enumerate(_table(operator, self.prime))
            for b, outcome in enumerate(row)
        )

    def _join(self, step: Step, left: _Residue, result: _Residue) -> None:
        prime, join = self.prime, step.operators[JOIN]
        for pick, number in zip(step.picks[RIGHT], self.choices.numbers, strict=False):
            shift = 10 ** len(str(number))
            for a in range(prime):
                self.cnf.add(-join, -pick, -left[a], result[(a * shift + number) % prime])


@cache
def _table(operator: str, prime: int) -> list[list[int]]:
    """The operator on the projective line, whose points are the pairs (r, 1) and (1, 0)."""
    points = [(residue, 1) for residue in range(prime)] + [(1, 0)]

    def outcome(a: int, b: int, c: int, d: int) -> int:
        top, bottom = {
            "+": (a * d + c * b, b * d),
            "-": (a * d - c * b, b * d),
            "*": (a * c, b * d),
            "/": (a * d, b * c),
        }[operator]
        if bottom % prime:
            return top * pow(bottom, -1, prime) % prime
        return prime if top % prime else prime + 1

    return [[outcome(*left, *right) for right in points] for left in points]
