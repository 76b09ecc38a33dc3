"""How large the `parts` model of a puzzle would be, told from the sizes of its parts alone."""

from math import comb, factorial, isqrt

from fourops.encoders.parts.lemmas import is_small
from fourops.models.puzzle import Puzzle

_LEAST_PRIME = 29


class PartSizes:
    """Estimates from above: they take no account of equal numbers or of rearranged chains."""

    def __init__(self, puzzle: Puzzle, operators: int) -> None:
        self._rules = puzzle.rules
        self._size = len(puzzle.numbers)
        self._operators = operators
        self._trees = {1: 1}
        for size in range(2, self._size + 1):
            self._trees[size] = self._joined(size) + sum(
                self._moves(size, smaller) * self._trees[smaller] * self._trees[size - smaller]
                for smaller in range(1, size // 2 + 1)
            )

    @property
    def least_prime(self) -> int:
        """Two primes this large leave about one wrong tree, and either alone leaves many."""
        return max(isqrt(self._trees[self._size]), _LEAST_PRIME)

    @property
    def splits(self) -> int:
        return sum(
            self._parts(size) * self._moves(size, smaller) // self._operators
            for size in range(2, self._size + 1)
            for smaller in range(1, size // 2 + 1)
        )

    @property
    def residue_steps(self) -> int:
        """How many single steps the lemmas of one prime take to write."""
        prime, total = self.least_prime, 0
        values = {size: min(trees, prime) for size, trees in self._trees.items()}
        needs = dict.fromkeys(values, 0) | {self._size: 2}
        for size in range(self._size, 1, -1):
            for smaller in range(1, size // 2 + 1):
                other = size - smaller
                steps = self._parts(size) * self._moves(size, smaller) * values[smaller]
                if is_small(other, self._size):
                    total += steps * values[other]
                else:
                    steps *= min(needs[size], prime)
                    needs[other] += steps // self._parts(other)
                    total += steps
        return total

    def _joined(self, size: int) -> int:
        """The numbers that one part can write."""
        if not self._rules.concat:
            return 0
        return 1 if self._rules.order == "fixed" else factorial(size)

    def _parts(self, size: int) -> int:
        are_spans = self._rules.order == "fixed" and self._rules.use == "all"
        return self._size - size + 1 if are_spans else comb(self._size, size)

    def _moves(self, size: int, smaller: int) -> int:
        """The splits of one part whose smaller side has this size, times the operators."""
        sides = 2 if self._rules.order == "fixed" else comb(size, smaller)
        return self._operators * (sides // 2 if 2 * smaller == size else sides)
