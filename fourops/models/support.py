"""What a witness can take. Whatever it does not list is declined, never guessed at."""

from typing import NamedTuple

from fourops.models.errors import UnsupportedError
from fourops.models.puzzle import Hand, are_plain
from fourops.models.rules import Rules


class Support(NamedTuple):
    """The defaults are spelled out and never grow: an older back end must decline what is new.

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
