"""How finely a line's terms can be rounded, so that the model stays within 64 bits."""

from collections.abc import Sequence
from math import prod

from fourops.encoders.line.terms import spans
from fourops.models.puzzle import Puzzle

# CP-SAT needs the widths of all its domains to sum to less than 2^63.
TOTAL_MAGNITUDE = 2**60
_FINEST_SCALE = 2**24


def scale_for(puzzle: Puzzle, longest_term: int) -> int:
    """The fixed-point unit that keeps the model within 64 bits; 0 if none does."""
    numbers = list(map(int, puzzle.numbers))

    def largest_term(span: Sequence[int]) -> int:
        if puzzle.rules.concat:
            return int(10 ** len("".join(map(str, span))))
        return prod(max(number, 1) for number in span)

    total = sum(
        largest_term(numbers[start:end]) for start, end in spans(len(numbers), longest_term)
    )
    return min(TOTAL_MAGNITUDE // total, _FINEST_SCALE)
