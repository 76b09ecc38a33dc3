"""A puzzle and the limits on its size."""

from dataclasses import dataclass
from fractions import Fraction

from fourops.models.errors import InputError
from fourops.models.language import Language, language_of
from fourops.models.rules import MOST_NUMBERS as MOST_NUMBERS
from fourops.models.rules import Rules

Number = int | Fraction
"""A given number. It is an int if it is whole."""
Hand = tuple[Number, ...]

NUMBER_DIGITS = 18
TARGET_DIGITS = 250


@dataclass(frozen=True, slots=True)
class Puzzle:
    numbers: Hand
    target: Fraction
    rules: Rules

    @property
    def language(self) -> Language:
        return language_of(self.rules, self.numbers)

    def __str__(self) -> str:
        """The puzzle with its notable rules."""
        flags = self.rules.as_flags(notable=True)
        stated = f"{' '.join(map(str, self.numbers))} -> {self.target}"
        return f"{stated}  ({flags})" if flags else stated

    def in_words(self) -> str:
        """For messages of the library, which do not speak of flags."""
        return f"{' '.join(map(str, self.numbers))} -> {self.target} ({self.rules.in_words()})"


def is_plain(number: Number) -> bool:
    """Whether it is whole and not negative. Only such a number may be joined or take a point."""
    return type(number) is int and number >= 0


def are_plain(numbers: Hand) -> bool:
    return all(type(number) is int and number >= 0 for number in numbers)


def require_solvable_size(numbers: Hand) -> None:
    """Refuse a hand that is past the limit for solving. Grading takes longer ones."""
    if len(numbers) > MOST_NUMBERS:
        raise InputError(f"{len(numbers)} numbers are too many; give at most {MOST_NUMBERS}")


def identity(puzzle: Puzzle) -> tuple[Hand, tuple[int, int]]:
    """Equal for two puzzles that, under the same rules, are repeats of each other."""
    numbers = puzzle.numbers if puzzle.rules.order == "fixed" else tuple(sorted(puzzle.numbers))
    return numbers, puzzle.target.as_integer_ratio()
