"""Single steps of arithmetic modulo a prime p.

A rational c/d in lowest terms is the point (c, d) of the projective line: its residue is c/d
modulo p, or infinity if p divides d. Each operator carries over to points, except that a form like
0/0 gives (0, 0), which is no point. That outcome is called "any": it stands for every residue, and
absorbs all that follows. So a step's computed residue is either the true one or "any".
"""

from collections.abc import Callable, Iterable, Iterator
from math import isqrt

from fourops.models.operators import OperatorTable
from fourops.models.puzzle import Puzzle

Residue = int
"""0..p-1, then p for infinity and p+1 for "any"."""

_SPREAD = 6
"""No prime is this many times the least, since a model grows with its primes."""

_STEPS: OperatorTable[Callable[[int, int, int, int], tuple[int, int]]] = OperatorTable(
    "the residue lemmas",
    {
        "+": lambda a, b, c, d: (a * d + c * b, b * d),
        "-": lambda a, b, c, d: (a * d - c * b, b * d),
        "*": lambda a, b, c, d: (a * c, b * d),
        "/": lambda a, b, c, d: (a * d, b * c),
    },
)
"""What each operator makes of the points (a, b) and (c, d). Each is linear in either point."""


class Residues:
    """
    >>> residues = Residues(7)
    >>> [residues.label(residues.of(*fraction)) for fraction in [(8, 3), (1, 7), (0, 0)]]
    ['5', 'infinity', 'any']
    >>> residues.operands("*", residues.of(3), [residues.of(24)], known_is_left=True)
    [1]
    """

    def __init__(self, prime: int) -> None:
        self.prime = self.infinity = prime
        self.any = prime + 1
        self._points = [(residue, 1) for residue in range(prime)] + [(1, 0), (0, 0)]
        self._inverses = inverses = [0, 1]
        for residue in range(2, prime):
            inverses.append(-(prime // residue) * inverses[prime % residue] % prime)

    def of(self, numerator: int, denominator: int = 1) -> Residue:
        prime = self.prime
        if inverse := self._inverses[denominator % prime]:
            return numerator * inverse % prime
        return self.infinity if numerator % prime else self.any

    def label(self, residue: Residue) -> str:
        return {self.infinity: "infinity", self.any: "any"}.get(residue) or str(residue)

    def power(self, residue: Residue, exponent: int) -> Residue:
        """For a whole exponent. The power of a fraction in lowest terms is in lowest terms."""
        top, bottom = self._points[residue][:: -1 if exponent < 0 else 1]
        return self.of(pow(top, abs(exponent), self.prime), pow(bottom, abs(exponent), self.prime))

    def roots(self, degree: int) -> list[list[Residue]]:
        """For each residue, those that an exact root of it may have."""
        found: list[list[Residue]] = [[] for _ in self._points]
        for root in range(len(found)):
            found[self.power(root, degree)].append(root)
        return found

    def results(
        self, operator: str, known: Residue, others: Iterable[Residue], *, known_is_left: bool
    ) -> list[Residue]:
        """What the step makes of `known` and each of the others."""
        return self._mapped(*self._matrix(operator, known, known_is_left), others)

    def operands(
        self, operator: str, known: Residue, results: Iterable[Residue], *, known_is_left: bool
    ) -> list[Residue]:
        """What the other operand must be for each result: "any" if all will do, as in 0*x = 0.

        The step takes the point x to Mx, which must be a multiple of the result r. That is one
        linear equation in x, and the adjugate of M takes r to its solution.
        """
        a, b, c, d = self._matrix(operator, known, known_is_left)
        return self._mapped(d, -b, -c, a, results)

    def _matrix(self, operator: str, known: Residue, is_left: bool) -> tuple[int, int, int, int]:
        step, point = _STEPS[operator], self._points[known]
        if is_left:
            (a, c), (b, d) = step(*point, 1, 0), step(*point, 0, 1)
        else:
            (a, c), (b, d) = step(1, 0, *point), step(0, 1, *point)
        return a, b, c, d

    def _mapped(self, a: int, b: int, c: int, d: int, residues: Iterable[Residue]) -> list[Residue]:
        prime, inverses = self.prime, self._inverses
        return [
            (a * x + b * y) * inverse % prime
            if (inverse := inverses[(c * x + d * y) % prime])
            else self.of(a * x + b * y, 0)
            for x, y in map(self._points.__getitem__, residues)
        ]


def useful_primes(puzzle: Puzzle, least: int) -> Iterator[int]:
    """Primes from `least` up. Those that divide a number come last: they make "any" common."""
    avoided = [n for each in (*puzzle.numbers, puzzle.target) for n in each.as_integer_ratio() if n]
    dividing = []
    for candidate in range(least, _SPREAD * least):
        if all(candidate % divisor for divisor in range(2, isqrt(candidate) + 1)):
            if all(number % candidate for number in avoided):
                yield candidate
            else:
                dividing.append(candidate)
    yield from dividing
