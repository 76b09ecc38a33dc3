"""The rules of a puzzle. Each is declared once, as a field of `Rules`."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from fourops.models.arithmetic import MOST_MAGNITUDE
from fourops.models.errors import InputError
from fourops.models.operators import (
    FOUR_OPERATORS,
    NO_LAWS,
    OPERATORS,
    SHARED_LAWS,
    UNARY,
    VALUE_LAWS,
    Law,
    symbols_by_spelling,
)
from fourops.models.records import json_value
from fourops.models.shown import Shown

T = TypeVar("T")
Use = Literal["all", "any", "repeat"]
Order = Literal["any", "fixed"]
Steps = Literal["rational", "integer", "nonnegative", "positive"]
DecimalPoint = Literal["none", "point", "repeating"]
Distinct = Literal["algebraic", "written", "essential"]

MOST_NUMBERS = 20
ALWAYS_STATED = ("use", "order", "steps", "ops", "brackets", "concat", "negation")
"""JSON, verdicts and resume stamps name these even where they are at their defaults."""

_LENGTH_OF_REPEATS = "1..12"
_LEAST_STEP = {"nonnegative": 0, "positive": 1}
_WITHOUT_FREE_SIGNS = SHARED_LAWS & ~Law.FREE_SIGNS


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError.about_value(name, value, f"choose from {', '.join(choices)}")


class Rule(NamedTuple):
    """One field of `Rules`. Its flag, keyword, JSON, wording and resume stamp follow from this."""

    name: str
    default: object
    help: str
    topic: Literal["numbers", "operators", "spelling"]
    choices: tuple[str, ...] = ()
    wording: str = ""
    """A template for its value in a sentence. A switch is worded by its name."""
    metavar: str = ""
    """What stands for its value in the help."""
    reader: Callable[[object], object] | None = None
    """Gives the one spelling of a value, where it is neither a switch nor a choice."""
    keeps: Law | Mapping[str, Law] = NO_LAWS
    """The laws that still hold when it is not at its default: for all values, or for each."""

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, bool)

    def laws_kept(self, value: Any) -> Law:
        return self.keeps if isinstance(self.keeps, Law) else self.keeps.get(value, NO_LAWS)

    def read(self, value: object) -> object:
        if self.choices:
            require_choice(self.name, value, self.choices)
        elif self.is_switch and not isinstance(value, bool):
            raise InputError(f"{self.name} must be True or False", field=self.name)
        is_unset = value is None and self.default is None
        return value if is_unset or self.reader is None else self.reader(value)

    def in_words(self, value: object) -> str:
        if self.is_switch:
            return f"{'' if value else 'no '}{self.name.replace('_', ' ')}"
        return self.wording.format(" ".join(map(str, value)) if type(value) is tuple else value)

    def as_flag(self, value: object) -> str:
        flag = self.name.replace("_", "-")
        if self.is_switch:
            return f"--{'' if value else 'no-'}{flag}"
        return " ".join(f"--{flag} {each}" for each in (value if type(value) is tuple else [value]))


# The readers turn a value, as a flag, a keyword or a file gives it, into its one spelling.

_COUNT = re.compile(r"(\d{1,9})(?:\.0)?")
_LENGTH = re.compile(r"(\d{1,9})(?:\.0|\s*\.\.\s*(\d{1,9}))?")
_NUMBER = re.compile(r"[-+]?(?:\d{1,18}(?:/0*[1-9]\d{0,17})?|\d{0,18}\.\d{1,18})")


def _read_operators(name: str, given: object) -> str:
    """The symbols in their usual order, each as often as it was given."""
    symbols = symbols_by_spelling()
    listed = [symbols.get(sign) for sign in str(given) if sign not in " ,"]
    if not listed or None in listed:
        known = "".join(OPERATORS)
        raise InputError.about_value(name, given, f"give one or more of '{known}'")
    return "".join(symbol * listed.count(symbol) for symbol in OPERATORS)


def _read_ops(given: object) -> str:
    if "**" in str(given):
        # In a stock it is two multiplications, but here it can only have been meant as a power.
        raise InputError.about_value("ops", given, "write a power as ^")
    return "".join(dict.fromkeys(_read_operators("ops", given)))


def _read_unary(given: object) -> str:
    names = {name.lower() for name in _words(given)} - {"none"}
    if unknown := names - UNARY.keys():
        raise InputError.about_value("unary", min(unknown), f"give any of {','.join(UNARY)}")
    return ",".join(name for name in UNARY if name in names)


def _read_count(name: str, given: object, least: int, most: int) -> int:
    match = _COUNT.fullmatch(str(given).strip())
    if not match or not least <= int(match[1]) <= most:
        raise InputError.about_value(
            f"`{name}`", given, f"give a whole number from {least} to {most}"
        )
    return int(match[1])


def _read_length(given: object, most: int) -> str:
    if isinstance(given, range) and given and given.step == 1:
        given = given[0], given[-1]
    text = "..".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    match = _LENGTH.fullmatch(text.strip())
    if not match or not 1 <= (least := int(match[1])) <= (top := int(match[2] or least)) <= most:
        raise InputError.about_value(
            "length", text, f"give a count or a range such as 2..4, up to {most}"
        )
    return str(least) if least == top else f"{least}..{top}"


def _read_required(given: object) -> tuple[int | Fraction, ...]:
    words = _words(given)
    for word in words:
        if not _NUMBER.fullmatch(word):
            raise InputError.about_value("require", word, "give one of the numbers")
    return tuple(sorted(int(n) if n.denominator == 1 else n for n in map(Fraction, words)))


def _words(given: object) -> list[str]:
    """The items of a list, or of a text such as `3,5` or `[3, 5]`."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    text = " ".join(map(str, given)) if is_list else str(given)  # type: ignore[call-overload]
    return re.findall(r"[^\s,\[\]()'\"]+", text)


def _rule(default: T, help: str, **details: Any) -> T:
    """`details` are the other fields of `Rule`."""
    return field(default=default, metadata={"help": help, **details})


@dataclass(frozen=True)
class Rules(Shown):
    """What a solution may do. Each field is valued as the flag of the same name.

    Raises:
        InputError: A field has a value that its rule does not offer, or two fields clash.
    """

    use: Use = _rule(
        "all",
        "Use all numbers (default), any of them, or repeat them at will.",
        topic="numbers",
        choices=get_args(Use),
        wording="use {}",
        keeps={"any": SHARED_LAWS, "repeat": SHARED_LAWS},
    )
    order: Order = _rule(
        "any",
        "Any order (default), or as given.",
        topic="numbers",
        choices=get_args(Order),
        wording="{} order",
        keeps={"fixed": VALUE_LAWS | Law.REGROUPS | Law.LOCAL},
    )
    steps: Steps = _rule(
        "rational",
        "What a step may give (default: rational).",
        topic="operators",
        choices=get_args(Steps),
        wording="{} steps",
        # `(a-b)*(c-d)` may keep above a floor while `(b-a)*(d-c)` does not.
        keeps={
            "integer": SHARED_LAWS,
            "nonnegative": _WITHOUT_FREE_SIGNS,
            "positive": _WITHOUT_FREE_SIGNS,
        },
    )
    ops: str = _rule(
        FOUR_OPERATORS,
        f"The operators, any of '{''.join(OPERATORS)}' (default: {FOUR_OPERATORS}).",
        topic="operators",
        wording="ops {}",
        metavar="OPS",
        reader=_read_ops,
        # Each operator declares its own.
        keeps=SHARED_LAWS,
    )
    brackets: bool = _rule(
        True,
        "Allow brackets (default: yes).",
        topic="spelling",
        keeps=VALUE_LAWS | Law.REGROUPS | Law.SORTS | Law.LOCAL,
    )
    concat: bool = _rule(
        False,
        "Allow joining given numbers, 1 and 2 to 12 (default: no).",
        topic="numbers",
        keeps=SHARED_LAWS,
    )
    negation: bool = _rule(
        False,
        "Allow a minus on the first number (default: no).",
        topic="operators",
        keeps=(VALUE_LAWS & ~Law.POSITIVE) | Law.REGROUPS | Law.SORTS | Law.LOCAL,
    )
    unary: str = _rule(
        "",
        f"Any of {','.join(UNARY)}, on any number or result (default: none).",
        topic="operators",
        wording="unary {}",
        metavar="NAMES",
        reader=_read_unary,
        keeps=SHARED_LAWS,
    )
    magnitude: int = _rule(
        18,
        "The most digits of a power or a factorial, above and below the line (default: 18).",
        topic="operators",
        wording="magnitude {}",
        metavar="DIGITS",
        reader=partial(_read_count, "magnitude", least=1, most=MOST_MAGNITUDE),
        keeps=SHARED_LAWS,
    )
    decimal: DecimalPoint = _rule(
        "none",
        "Allow a point, as in .4, or also a repeating .(4) (default: none).",
        topic="numbers",
        choices=get_args(DecimalPoint),
        wording="decimal {}",
        keeps=dict.fromkeys(("point", "repeating"), SHARED_LAWS & ~Law.WHOLE),
    )
    require: tuple[int | Fraction, ...] = _rule(
        (),
        "A number that must be used; may be repeated.",
        topic="numbers",
        wording="require {}",
        metavar="N",
        reader=_read_required,
        keeps=SHARED_LAWS,
    )
    length: str | None = _rule(
        None,
        "How many numbers are written (default: any), or copies where they repeat "
        f"(default: {_LENGTH_OF_REPEATS}).",
        topic="numbers",
        wording="length {}",
        metavar="A..B",
        reader=partial(_read_length, most=MOST_NUMBERS),
        keeps=SHARED_LAWS & ~Law.LOCAL,
    )
    left_to_right: bool = _rule(
        False,
        "As on a pocket calculator: each step takes one more number.",
        topic="spelling",
        keeps=VALUE_LAWS,
    )
    stock: str | None = _rule(
        None,
        "The operators to hand, such as '++*': each at most as often as it is listed.",
        topic="spelling",
        wording="stock {}",
        metavar="OPS",
        reader=partial(_read_operators, "stock"),
        # `a-(b-c)` and `a-b+c` take different operators from it.
        keeps=VALUE_LAWS | Law.SWAPS,
    )
    max_brackets: int | None = _rule(
        None,
        "The most pairs of brackets.",
        topic="spelling",
        wording="max brackets {}",
        metavar="N",
        reader=partial(_read_count, "max_brackets", least=0, most=100),
        keeps=VALUE_LAWS | Law.REGROUPS | Law.SORTS,
    )

    def __post_init__(self) -> None:
        for rule in RULES:
            object.__setattr__(self, rule.name, rule.read(getattr(self, rule.name)))
        if self.stock is not None and self.ops == FOUR_OPERATORS:
            object.__setattr__(self, "ops", _read_ops(self.stock.strip(self.ops) + self.ops))
        self._refuse_clashes()

    @cached_property
    def whole(self) -> bool:
        """Whether every step must give a whole number."""
        return self.steps != "rational"

    @cached_property
    def least_step(self) -> int | None:
        """The lowest value that a step may give, if there is one."""
        return _LEAST_STEP.get(self.steps)

    @cached_property
    def unary_names(self) -> tuple[str, ...]:
        return tuple(self.unary.split(",")) if self.unary else ()

    @property
    def length_in_force(self) -> str | None:
        return self.length or (_LENGTH_OF_REPEATS if self.use == "repeat" else None)

    @cached_property
    def lengths(self) -> range | None:
        """How many numbers may be written, if that is limited. With repeats, how many copies."""
        if self.length_in_force is None:
            return None
        least, _, most = self.length_in_force.partition("..")
        return range(int(least), int(most or least) + 1)

    @cached_property
    def needs_magnitude(self) -> bool:
        """Whether there is an operator that `magnitude` bounds."""
        operators = [OPERATORS[symbol] for symbol in self.ops]
        operators += [UNARY[name] for name in self.unary_names]
        return any(operator.is_bounded for operator in operators)

    @cached_property
    def is_bounded(self) -> bool:
        """Whether a verdict holds only for exact steps within `magnitude`, and must say so."""
        return self.needs_magnitude or bool(self.unary)

    @cached_property
    def in_effect(self) -> tuple[str, ...]:
        """The names of the rules that differ from their defaults and can make a difference."""
        return tuple(name for name in self.changed() if name != "magnitude" or self.needs_magnitude)

    def allows_step(self, numerator: int, denominator: int = 1) -> bool:
        """Whether a step may give this fraction (denominator > 0). Given numbers are no steps."""
        if not self.whole:
            return True
        if numerator % denominator:
            return False
        return self.least_step is None or numerator >= self.least_step * denominator

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values. The later rules are there only if they are `notable`."""
        stated = self._stated.copy()
        if self.require:
            stated["require"] = json_value(self.require)
        return stated

    def changed(self) -> dict[str, Any]:
        """The rules that differ from their defaults, by name."""
        values = ((rule, getattr(self, rule.name)) for rule in RULES)
        return {rule.name: value for rule, value in values if value != rule.default}

    def notable(self) -> dict[str, Any]:
        """Those that have `changed`, and the magnitude wherever a verdict depends on it."""
        names = {*self.changed(), "magnitude"} if self.is_bounded else self.changed()
        return {rule.name: getattr(self, rule.name) for rule in RULES if rule.name in names}

    def as_flags(self, *, notable: bool = False) -> str:
        """The rules that have `changed`, or are `notable`, as typed on the command line."""
        shown = self.notable() if notable else self.changed()
        return " ".join(rule.as_flag(shown[rule.name]) for rule in RULES if rule.name in shown)

    def in_words(self) -> str:
        """All of the rules, for a claim that holds only under them."""
        values = {name: getattr(self, name) for name in (*ALWAYS_STATED, *self.in_effect)}
        if self.length_in_force:
            values["length"] = self.length_in_force
        if self.is_bounded:
            values["magnitude"] = self.magnitude
        words = [rule.in_words(values[rule.name]) for rule in RULES if rule.name in values]
        if self.is_bounded:
            words.append("every step exact and rational")
        return ", ".join(words)

    @cached_property
    def _stated(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ALWAYS_STATED} | self.notable()

    def _refuse_clashes(self) -> None:
        if self.unary and not self.brackets:
            raise InputError("`unary` needs brackets; add `brackets=True`", field="unary")
        if self.max_brackets and not self.brackets:
            raise InputError(
                "`max_brackets` needs brackets; add `brackets=True`", field="max_brackets"
            )
        if self.use == "repeat" and self.order == "fixed":
            raise InputError('`use="repeat"` has no order to keep; add `order="any"`', field="use")
        if self.stock and (lacking := self.stock.strip(self.ops)):
            raise InputError(f"`stock` holds {lacking[0]}, which is not among `ops`", field="stock")


RULES = tuple(Rule(rule.name, rule.default, **rule.metadata) for rule in fields(Rules))
