"""A puzzle and the limits on its size."""

from dataclasses import dataclass
from fractions import Fraction

from fourops.models.errors import InputError
from fourops.models.rules import Rules

Hand = tuple[int, ...]

NUMBER_DIGITS = 18
TARGET_DIGITS = 250
MOST_NUMBERS = 12
MOST_DIGITS_IN_A_LINE = 20


@dataclass(frozen=True, slots=True)
class Puzzle:
    numbers: Hand
    target: Fraction
    rules: Rules

    def __str__(self) -> str:
        """The puzzle with the rules that differ from the default."""
        flags = self.rules.as_flags()
        stated = f"{' '.join(map(str, self.numbers))} -> {self.target}"
        return f"{stated}  ({flags})" if flags else stated


def require_solvable_size(numbers: Hand, rules: Rules) -> None:
    """Refuse a hand that is past the limit for solving. Grading takes longer ones."""
    if len(numbers) <= MOST_NUMBERS:
        return
    is_line = rules.order == "fixed" and not rules.brackets
    if is_line and sum(len(str(number)) for number in numbers) <= MOST_DIGITS_IN_A_LINE:
        return
    raise InputError(
        f"{len(numbers)} numbers are too many; give at most {MOST_NUMBERS}, or "
        f"{MOST_DIGITS_IN_A_LINE} digits with --order fixed --no-brackets"
    )


def identity(puzzle: Puzzle) -> tuple[Hand, tuple[int, int]]:
    """Equal for two puzzles that, under the same rules, are repeats of each other."""
    numbers = puzzle.numbers if puzzle.rules.order == "fixed" else tuple(sorted(puzzle.numbers))
    return numbers, puzzle.target.as_integer_ratio()
