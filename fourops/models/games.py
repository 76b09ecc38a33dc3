"""The games, which are named sets of defaults, and the keywords that pick one and override it."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict, Unpack

from fourops.models.errors import InputError, quoted
from fourops.models.rules import RULES, DecimalPoint, Order, Rules, Steps, Use, require_choice


class RuleOptions(TypedDict, total=False):
    """The keywords that state the rules. None means not given.

    `rules` replaces the rules of the `game`, and each single rule overrides both.
    """

    game: str | int | None
    rules: Rules | None
    use: Use | None
    order: Order | None
    steps: Steps | None
    ops: str | None
    brackets: bool | None
    concat: bool | None
    negation: bool | None
    unary: str | Iterable[str] | None
    magnitude: int | None
    decimal: DecimalPoint | None
    require: int | Fraction | str | Iterable[int | Fraction | str] | None
    length: int | str | range | tuple[int, int] | None
    left_to_right: bool | None
    stock: str | None
    max_brackets: int | None


class Game(NamedTuple):
    """A set of defaults."""

    rules: Rules = Rules()
    target: int | None = None
    cards: range | tuple[int, ...] = ()
    """A range whose cards may repeat freely, or the very tiles that are in the bag."""
    hand_size: int | None = None
    targets: range | None = None
    numbers: tuple[int, ...] | None = None
    """The hand to play when none is given."""
    splits_digits: bool = False
    name: str | None = None
    """Set if the user chose the game."""
    overrides: tuple[tuple[str, Any], ...] = ()
    """The rules that the user stated, which outrank those that a puzzle brings with it."""
    about: str = ""
    """What it is, for the help."""
    reaches_targets: bool = False
    """Whether the game is to make each of its targets, so that `reach` keeps to them."""


_ONE_TO_NINE = tuple(range(1, 10))
_FOUR_FOURS = Rules(ops="+-*/^", unary="sqrt,factorial", concat=True, decimal="repeating")
GAMES = {
    "make10": Game(
        target=10,
        cards=range(10),
        hand_size=4,
        splits_digits=True,
        about="Make 10 from four digits.",
    ),
    "24": Game(target=24, cards=range(1, 14), hand_size=4, about="Make 24 from four cards."),
    "countdown": Game(
        Rules(use="any", steps="positive"),
        cards=(*range(1, 11), *range(1, 11), 25, 50, 75, 100),
        hand_size=6,
        targets=range(100, 1000),
        about="Use any of six tiles, with steps that are whole and positive.",
    ),
    "komachi": Game(
        Rules(order="fixed", concat=True, brackets=False),
        target=100,
        cards=_ONE_TO_NINE,
        hand_size=9,
        numbers=_ONE_TO_NINE,
        splits_digits=True,
        about="Put signs between the digits 1 to 9, or join them, to make 100.",
    ),
    "four-fours": Game(
        _FOUR_FOURS,
        cards=(4, 4, 4, 4),
        hand_size=4,
        targets=range(101),
        numbers=(4, 4, 4, 4),
        splits_digits=True,
        about="Use 4 4 4 4, with powers, roots, factorials, joining and decimals.",
        reaches_targets=True,
    ),
    "year": Game(
        replace(_FOUR_FOURS, decimal="point"),
        cards=range(10),
        hand_size=4,
        targets=range(1, 101),
        splits_digits=True,
        about="Use the digits of a year, as in four-fours but with no repeating decimals.",
        reaches_targets=True,
    ),
}
GAMES["nctm"] = GAMES["year"]._replace(
    rules=replace(GAMES["year"].rules, unary="sqrt,factorial,double-factorial,minus"),
    about="The NCTM's Year Game: as year, with minuses and double factorials too.",
)


def game_of(**options: Unpack[RuleOptions]) -> Game:
    """The chosen game, or plain defaults, with its rules overridden by the other options."""
    try:
        return _game_of(**options)  # type: ignore[arg-type]
    except TypeError:
        # An unhashable value: uncached, it gets a message of its own.
        return _game_of.__wrapped__(**options)


@lru_cache(maxsize=256, typed=True)
def _game_of(game: str | int | None = None, rules: Rules | None = None, **overrides: Any) -> Game:
    if unknown := overrides.keys() - {rule.name for rule in RULES}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    chosen = Game()
    if game is not None:
        require_choice("game", str(game).lower(), tuple(GAMES))
        chosen = GAMES[str(game).lower()]
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules cannot be {quoted(rules)}; give a fourops.Rules")
    given = {name: value for name, value in overrides.items() if value is not None}
    in_force = replace(rules or chosen.rules, **given)
    if given.get("left_to_right") and not (in_force.brackets or rules or "brackets" in given):
        raise InputError(
            "`left_to_right` in a game without brackets could mean a pocket calculator, or only "
            "lines that a calculator and precedence read alike; add `brackets=True` for the "
            "first, or `brackets=False`",
            field="left_to_right",
        )
    return chosen._replace(
        rules=in_force,
        name=None if game is None else str(game).lower(),
        overrides=tuple(
            (r.name, getattr(in_force, r.name)) for r in RULES if rules or r.name in given
        ),
    )
