"""What a request may hold. Only the keywords listed here ever reach the library."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, create_model

from fourops.api.solving import Prefer
from fourops.apps.grading.verdict import Extract
from fourops.backends.registry import BUILT_IN, require_backend
from fourops.models.errors import InputError, quoted
from fourops.models.games import GAMES
from fourops.models.rules import RULES, Distinct, Rule
from fourops.runtime.budget import read_memory
from fourops.web import limits

_STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

Number = int | float | str
Span = int | str | list[int]


def _built_in(name: str) -> str:
    if name.partition(":")[0] not in BUILT_IN:
        known = ", ".join(BUILT_IN)
        raise InputError(f"there is no back end {quoted(name)} on this server; choose from {known}")
    require_backend(name)
    return name


def _auto_or_built_in(name: str) -> str:
    return name if name == "auto" else _built_in(name)


def _few_and_built_in(backends: str | list[str]) -> list[str]:
    listed = backends.split(",") if isinstance(backends, str) else backends
    names = list(dict.fromkeys(_built_in(name.strip()) for name in listed if name.strip()))
    if not 1 <= len(names) <= limits.MOST_BACKENDS:
        raise InputError(f"give 1 to {limits.MOST_BACKENDS} back ends")
    return names


def _within_memory(size: int | str) -> int:
    if (count := read_memory(size)) > limits.MOST_MEMORY:
        raise InputError(f"this server gives a puzzle at most {limits.MOST_MEMORY >> 30}G")
    return count


def _rule_field(rule: Rule) -> Any:
    kind: Any = Number | list[Number]
    if rule.choices:
        kind = Literal[rule.choices]
    elif rule.is_switch:
        kind = bool
    return kind | None, Field(None, description=rule.help)


_RULE_FIELDS = {rule.name: _rule_field(rule) for rule in RULES}
_RuleSet = create_model("RuleSet", __config__=_STRICT, **_RULE_FIELDS)
_GameName = Annotated[  # type: ignore[valid-type]
    Literal[tuple(GAMES)], BeforeValidator(lambda name: str(name).lower())
]

# For each keyword: its type, and what it means. None of them names a file or a scheduler.
_KEYWORDS: dict[str, tuple[Any, str]] = {
    "numbers": (list[Number] | str | int, 'A list, or a line of text such as "3 3 8 8 = 24".'),
    "target": (Number, "The value to make. Text keeps a fraction or a long number exact."),
    "targets": (Span, 'A range of whole values, as "100..999" or [100, 999].'),
    "answer": (str | list[str | dict[str, Any]], "Text, chat messages, or a list of steps."),
    "extract": (Extract, "Accept an answer only in this place."),
    "all": (bool, "List every distinct solution."),
    "limit": (int, "Stop after this many solutions."),
    "closest": (bool, "If there is no solution, find the nearest miss."),
    "prefer": (Prefer, "Which solution comes first."),
    "hint": (int, "Give only this many steps of the solution, and never the last."),
    "after": (str | list[str], "Steps that have been taken. The search goes on from there."),
    "trace": (bool, "Follow the answer step by step, to find where it became hopeless."),
    "distinct": (Distinct, "When two solutions are the same."),
    "solutions": (bool, "Give an expression for each value."),
    "count": (bool, "Compare the whole sets of solutions, and not only the verdicts."),
    "n": (Annotated[int, Field(le=limits.MOST_PUZZLES)], "How many puzzles to deal."),
    "seed": (int, "The same seed deals the same puzzles."),
    "unsolvable": (float, "The share of the puzzles, from 0 to 1, that has no solution."),
    "level": (Span, 'The level of the puzzles, from 1 to 5, or a range such as "1..2".'),
    "unique": (bool, "Deal only puzzles with exactly one solution."),
    "shuffle": (bool, "Put each hand in random order."),
    "explain": (bool, "Give the steps of each solution."),
    "title": (Annotated[str, Field(max_length=200)], "The heading of the sheet."),
    "cards": (Span, 'The cards to deal from: a range, "1..13", or a list, "1,1,2,12".'),
    "size": (Span, "How many cards a hand has."),
    "moves": (list[str], "The moves so far, as the last reply gave them."),
    "typed": (str, "A step to play, or several, as `solve` reads `after`."),
    "key": (str, "The name of one of the reply's `keys`, to play on the `tiles`."),
    "tiles": (list[int], "The places of the tiles for the `key`, from 0."),
    "declared": (int, "The place of the tile that the player stops at."),
    "advise": (bool, "Give the next step, or at a dead end how far to go back."),
    "year": (int | str, "For the games that use the digits of a year. The default is this one."),
    "another": (bool, "In a game that is one puzzle, deal another target."),
    "as_sheet": (bool, "Add the puzzles as a sheet to print, in HTML."),
    "strict": (bool, "Refuse two different targets, and never take the last number for one."),
    "backend": (
        Annotated[str, AfterValidator(_auto_or_built_in)],
        "auto, search, z3, cpsat or sat, with any options: z3:model=steps.",
    ),
    "backends": (
        Annotated[str | list[str], AfterValidator(_few_and_built_in)],
        "Any of search, z3, cpsat and sat, with any options. The default is the first three.",
    ),
    "timeout": (
        Annotated[float, Field(gt=0, le=limits.MOST_SECONDS)],
        f"Seconds for the puzzle; {limits.DEFAULT_SECONDS} by default.",
    ),
    "memory": (
        Annotated[int | str, AfterValidator(_within_memory)],
        f'Bytes, or a size such as "512M"; {limits.DEFAULT_MEMORY >> 30}G by default.',
    ),
}


def request_model(
    command: str, function: Callable[..., object], *, without: Collection[str] = (), **switches: str
) -> type[BaseModel]:
    """The function's keywords that are offered, the rules, and switches of the HTTP API's own."""
    fields: dict[str, Any] = {}
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        if name in _KEYWORDS and name not in without:
            kind, meaning = _KEYWORDS[name]
            if parameter.default is parameter.empty:
                fields[name] = kind, Field(description=meaning)
            else:
                fields[name] = kind | None, Field(None, description=meaning)
    for name, meaning in switches.items():
        fields[name] = bool | None, Field(None, description=meaning)
    if "rules" not in parameters:
        fields["game"] = _GameName, Field(description="The game to play.")
        return create_model(f"{command.title()}Request", __config__=_STRICT, **fields)
    fields["game"] = _GameName | None, Field(None, description="A set of defaults.")
    fields["rules"] = _RuleSet | None, Field(None, description="The `rules` of an earlier reply.")
    return create_model(f"{command.title()}Request", __config__=_STRICT, **fields, **_RULE_FIELDS)
