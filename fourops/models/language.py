"""What a puzzle's rules allow: its operators, and the laws that hold of all its expressions."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from fourops.models.laws import ARRANGEMENT_LAWS, SHARED_LAWS, Law
from fourops.models.operators import OPERATORS, UNARY, Operator
from fourops.models.rules import RULES, Rules


@dataclass(frozen=True, eq=False)
class Language:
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
