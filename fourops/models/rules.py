"""The rules of a puzzle, and the games that are named sets of them."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypedDict, Unpack, get_args

from fourops.models.errors import InputError, quoted

Use = Literal["all", "any"]
Order = Literal["any", "fixed"]
Steps = Literal["rational", "integer", "nonnegative", "positive"]
Distinct = Literal["algebraic", "written", "essential"]

OPERATORS = "+-*/"
_OPERATOR_SPELLINGS = str.maketrans("×xX÷−＋－＊／", "***/-+-*/", " ,")
_LEAST_STEP = {"nonnegative": 0, "positive": 1}


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} cannot be {quoted(value)}; choose from {', '.join(choices)}")


@dataclass(frozen=True, slots=True)
class Rules:
    """What a solution may do. Each field is valued as the flag of the same name."""

    use: Use = "all"
    order: Order = "any"
    steps: Steps = "rational"
    ops: str = OPERATORS
    brackets: bool = True
    concat: bool = False
    negation: bool = False

    def __post_init__(self) -> None:
        require_choice("use", self.use, get_args(Use))
        require_choice("order", self.order, get_args(Order))
        require_choice("steps", self.steps, get_args(Steps))
        for switch in ("brackets", "concat", "negation"):
            if not isinstance(getattr(self, switch), bool):
                raise InputError(f"{switch} must be True or False")
        given = set(str(self.ops).translate(_OPERATOR_SPELLINGS))
        if not given or not given <= set(OPERATORS):
            raise InputError(f"ops cannot be {quoted(self.ops)}; give one or more of '+-*/'")
        object.__setattr__(self, "ops", "".join(op for op in OPERATORS if op in given))

    @property
    def whole(self) -> bool:
        """Whether every step must give a whole number."""
        return self.steps != "rational"

    @property
    def least_step(self) -> int | None:
        """The lowest value that a step may give, if there is one."""
        return _LEAST_STEP.get(self.steps)

    def allows_step(self, numerator: int, denominator: int = 1) -> bool:
        """Whether a step may give this fraction (denominator > 0). Given numbers are no steps."""
        steps = self.steps
        if steps == "rational":
            return True
        if numerator % denominator:
            return False
        return steps == "integer" or numerator > 0 or (numerator == 0 and steps == "nonnegative")

    def as_dict(self) -> dict[str, Any]:
        return {
            "use": self.use,
            "order": self.order,
            "steps": self.steps,
            "ops": self.ops,
            "brackets": self.brackets,
            "concat": self.concat,
            "negation": self.negation,
        }

    def as_flags(self) -> str:
        """The rules that differ from the default, as they are typed on the command line."""
        flags = []
        for rule in fields(self):
            value = getattr(self, rule.name)
            if value == rule.default:
                continue
            if isinstance(value, bool):
                flags.append(f"--{'' if value else 'no-'}{rule.name}")
            else:
                flags.append(f"--{rule.name} {value}")
        return " ".join(flags)

    def in_words(self) -> str:
        """All of the rules, for a claim that holds only under them."""
        switches = (
            f"{'' if getattr(self, name) else 'no '}{name}"
            for name in ("brackets", "concat", "negation")
        )
        choices = f"use {self.use}, {self.order} order, {self.steps} steps, ops {self.ops}"
        return ", ".join([choices, *switches])


_RULE_NAMES = tuple(rule.name for rule in fields(Rules))


class RuleOptions(TypedDict, total=False):
    """The keywords that state the rules. Each overrides the game; None means not given."""

    game: str | int | None
    use: Use | None
    order: Order | None
    steps: Steps | None
    ops: str | None
    brackets: bool | None
    concat: bool | None
    negation: bool | None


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


_ONE_TO_NINE = tuple(range(1, 10))
GAMES = {
    "make10": Game(target=10, cards=range(10), hand_size=4, splits_digits=True),
    "24": Game(target=24, cards=range(1, 14), hand_size=4),
    "countdown": Game(
        Rules(use="any", steps="positive"),
        cards=(*range(1, 11), *range(1, 11), 25, 50, 75, 100),
        hand_size=6,
        targets=range(100, 1000),
    ),
    "komachi": Game(
        Rules(order="fixed", concat=True, brackets=False),
        target=100,
        cards=_ONE_TO_NINE,
        hand_size=9,
        numbers=_ONE_TO_NINE,
        splits_digits=True,
    ),
}


def game_of(**options: Unpack[RuleOptions]) -> Game:
    """The chosen game, or plain defaults, with its rules overridden by the other options."""
    try:
        return _game_of(**options)
    except TypeError:
        # An unhashable value: uncached, it gets a message of its own.
        return _game_of.__wrapped__(**options)


@lru_cache(maxsize=256, typed=True)
def _game_of(game: str | int | None = None, **overrides: Any) -> Game:
    if unknown := overrides.keys() - _RULE_NAMES:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    chosen = Game()
    if game is not None:
        require_choice("game", str(game).lower(), tuple(GAMES))
        chosen = GAMES[str(game).lower()]
    given = {name: value for name, value in overrides.items() if value is not None}
    return chosen._replace(rules=replace(chosen.rules, **given))
