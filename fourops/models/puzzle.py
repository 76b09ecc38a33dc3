"""A puzzle, the language that its rules allow, and what a witness supports of that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from fourops.models.errors import InputError, UnsupportedError
from fourops.models.operators import ARRANGEMENT_LAWS, OPERATORS, SHARED_LAWS, UNARY, Law, Operator
from fourops.models.rules import MOST_NUMBERS, RULES, Rules

Number = int | Fraction
"""A given number. It is an int if it is whole."""
Hand = tuple[Number, ...]

NUMBER_DIGITS = 18
TARGET_DIGITS = 250


@dataclass(frozen=True, slots=True)
class Puzzle:
    """What a back end is asked: to make the target from the numbers, under the rules."""

    numbers: Hand
    target: Fraction
    rules: Rules

    @property
    def language(self) -> "Language":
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


def join(numbers: Sequence[Number]) -> int | None:
    """Plain numbers written side by side; None for a leading zero, since `05` is no number."""
    if len(numbers) == 1:
        return int(numbers[0])
    return int("".join(map(str, numbers))) if numbers[0] else None


def require_solvable_size(numbers: Hand) -> None:
    """Refuse a hand that is past the limit for solving. Grading takes longer ones."""
    if len(numbers) > MOST_NUMBERS:
        raise InputError(
            f"{len(numbers)} numbers are too many; give at most {MOST_NUMBERS}", field="numbers"
        )


def identity(puzzle: Puzzle) -> tuple[Hand, tuple[int, int]]:
    """Equal for two puzzles that, under the same rules, are repeats of each other."""
    numbers = puzzle.numbers if puzzle.rules.order == "fixed" else tuple(sorted(puzzle.numbers))
    return numbers, puzzle.target.as_integer_ratio()


@dataclass(frozen=True, eq=False)
class Language:
    """What a puzzle's rules allow: its operators, and the laws that hold of all its expressions."""

    rules: Rules
    binary: tuple[Operator, ...]
    unary: tuple[Operator, ...]
    laws: Law
    """Those that every operator, every rule in force and the given numbers all keep."""
    has_plain_numbers: bool
    """Whether every number that may be written is whole and not negative, before any minus."""

    def keeps(self, laws: Law) -> bool:
        """Whether a shortcut that needs these laws is safe.

        >>> language_of(Rules(ops="+*"), [2, 3]).keeps(Law.WHOLE | Law.POSITIVE)
        True
        >>> language_of(Rules(ops="+*"), [2, -3]).keeps(Law.POSITIVE)
        False
        >>> language_of(Rules(ops="+*^"), [2, 3]).keeps(Law.SLOW_GROWTH)
        False
        """
        return laws in self.laws

    def has_only(self, symbols: str) -> bool:
        """For a shortcut that is proven for just these binary operators, and for no unary one."""
        return not self.unary and not self.rules.ops.strip(symbols)


def language_of(rules: Rules, numbers: Iterable[int | Fraction] = ()) -> Language:
    are_whole = are_from_zero = True
    for number in numbers:
        are_whole &= type(number) is int
        are_from_zero &= number >= 0
    return _language(rules, are_whole, are_from_zero)


@lru_cache(maxsize=256)
def _language(rules: Rules, are_whole: bool, are_from_zero: bool) -> Language:
    binary = tuple(OPERATORS[symbol] for symbol in rules.ops)
    unary = tuple(UNARY[name] for name in rules.unary_names)
    laws = SHARED_LAWS
    for operator in (*binary, *unary):
        laws &= operator.laws | ARRANGEMENT_LAWS
    for rule in RULES:
        if rule.name in rules.in_effect:
            laws &= rule.laws_kept(getattr(rules, rule.name))
    if not are_whole:
        laws &= ~Law.WHOLE
    if not are_from_zero:
        laws &= ~Law.POSITIVE
    has_plain_numbers = are_whole and are_from_zero and rules.decimal == "none"
    return Language(rules, binary, unary, laws, has_plain_numbers)


class Support(NamedTuple):
    """The rules that a back end takes. Whatever it does not list is declined, never guessed at.

    The defaults are spelled out and never grow: an older back end must decline what is new.

    Examples:
        >>> Support(operators="+-").lacks(Rules(ops="+*"))
        'the operator *'
    """

    operators: str = "+-*/"
    rules: frozenset[str] = frozenset(
        ("use", "order", "steps", "ops", "brackets", "concat", "negation")
    )
    """The names of the rules that may differ from their defaults."""
    repeats: bool = False
    """Whether it takes `use="repeat"`."""
    rational_numbers: bool = False
    """Whether a given number may be negative or a fraction."""
    unary: frozenset[str] = frozenset(("sqrt", "factorial", "minus"))
    """The unary operators that it takes, provided that `rules` has "unary"."""
    joined_repeats: bool = False
    """Whether it takes `use="repeat"` together with `concat`."""

    def lacks(self, rules: Rules, numbers: Hand = ()) -> str | None:
        """Something in the rules or the numbers that is not listed here."""
        if unknown := rules.ops.strip(self.operators):
            return f"the operator {unknown[0]}"
        for name in rules.in_effect:
            if name not in self.rules:
                return f"the rule `{name}`"
        for name in rules.unary_names:
            if name not in self.unary:
                return f'`unary="{name}"`'
        if rules.use == "repeat" and not self.repeats:
            return '`use="repeat"`'
        if rules.use == "repeat" and rules.concat and not self.joined_repeats:
            return '`use="repeat"` with `concat`'
        if not (self.rational_numbers or are_plain(numbers)):
            return "negative numbers or fractions"
        return None

    def require(self, rules: Rules, who: str, numbers: Hand = ()) -> None:
        if (lacking := self.lacks(rules, numbers)) is not None:
            raise UnsupportedError(f"{who} does not support {lacking}; choose another `backend`")
