"""What a request may hold and take, and the types of the replies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from functools import cache, reduce
from operator import or_
from types import GenericAlias, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, create_model

from fourops.backends.registry import BUILT_IN, require_backend
from fourops.models.errors import InputError, quoted
from fourops.models.games import GAMES
from fourops.models.records import AsJson
from fourops.models.rules import RULES, Rule, Rules
from fourops.options import ALL_RULES, Parameter, members
from fourops.runtime.budget import read_memory

# What one request, and all of them together, may take. docs/web.md states these.

DEFAULT_SECONDS = 20
MOST_SECONDS = 60
GRACE_SECONDS = 5
"""How long work may overrun its own deadline before its process is killed."""
SECONDS_TO_LOAD_A_SOLVER = 10

DEFAULT_MEMORY = 1 << 30
MOST_MEMORY = 2 << 30
SPARE_MEMORY = 512 << 20
"""What a process may hold beyond a puzzle's memory: the interpreter, a solver, an overshoot."""

MOST_BODY_BYTES = 1 << 20
SECONDS_TO_ARRIVE = 10
"""For the headers of a request, and again for its body."""
MOST_REPLY_BYTES = 32 << 20
MOST_PUZZLES = 200
MOST_BACKENDS = 6

WORKERS = 6
MOST_LONG_JOBS = 4
"""Fewer than the workers, so that quick jobs always have some to themselves."""
LONG_AFTER_SECONDS = 2
MOST_WAITING = 100
MOST_WAIT_SECONDS = 5


# What a request may hold: the rules, and the keywords whose `Option` says `http=True`.

_STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

Number = int | float | str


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
    if not 1 <= len(names) <= MOST_BACKENDS:
        raise InputError(f"give 1 to {MOST_BACKENDS} back ends")
    return names


def _within_memory(size: int | str) -> int:
    if (count := read_memory(size)) > MOST_MEMORY:
        raise InputError(f"this server gives a puzzle at most {MOST_MEMORY >> 30}G")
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

# The keywords of which the server takes less than the library does.
_NARROWED: dict[str, Any] = {
    "game": _GameName,
    "n": Annotated[int, Field(le=MOST_PUZZLES)],
    "title": Annotated[str, Field(max_length=200)],
    "backend": Annotated[str, AfterValidator(_auto_or_built_in)],
    "backends": Annotated[str | list[str], AfterValidator(_few_and_built_in)],
    "timeout": Annotated[float, Field(gt=0, le=MOST_SECONDS)],
    "memory": Annotated[int | str, AfterValidator(_within_memory)],
}
_REWORDED = {
    "backend": "auto, search, z3, cpsat or sat, with any options: z3:model=steps.",
    "backends": "Any of search, z3, cpsat and sat, with any options; by default, the first three.",
    "timeout": f"Seconds for the puzzle; {DEFAULT_SECONDS} by default.",
    "memory": f'Bytes, or a size such as "512M"; {DEFAULT_MEMORY >> 30}G by default.',
}
_JSON_TYPES: dict[Any, Any] = {
    **{kind: kind for kind in (bool, int, float, str)},
    Fraction: float | str,
    Decimal: float | str,
    range: int | list[int],
    Any: str | dict[str, Any],
}


def request_model(command: str, keywords: Iterable[Parameter]) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for keyword in keywords:
        if keyword is ALL_RULES:
            fields["game"] = _GameName | None, Field(None, description="A set of defaults.")
            fields["rules"] = _RuleSet | None, Field(None, description="Those of an earlier reply.")
            fields |= _RULE_FIELDS
        elif keyword.option.http:
            kind = _NARROWED.get(keyword.name) or _field_type(keyword.type)
            meaning = _REWORDED.get(keyword.name, keyword.option.help)
            if keyword.is_required:
                fields[keyword.name] = kind, Field(description=meaning)
            else:
                fields[keyword.name] = kind | None, Field(None, description=meaning)
    return create_model(f"{command.title()}Request", __config__=_STRICT, **fields)


def _field_type(kind: Any) -> Any:
    """As JSON gives it. A path, a mapping of programs or a function stops the server's start."""
    if get_origin(kind) in (Union, UnionType):
        return reduce(or_, map(_field_type, members(kind)))
    if get_origin(kind) in (Iterable, Sequence, tuple):
        return GenericAlias(list, _field_type(get_args(kind)[0]))
    if get_origin(kind) is Literal:
        return kind
    if kind not in _JSON_TYPES:
        raise TypeError(f"no field of the HTTP API may be a {kind}")
    return _JSON_TYPES[kind]


# Words a request that does not fit its type as the library words bad input.

_MENDS = {
    "literal_error": "choose from {expected}",
    "greater_than": "give more than {gt:g}",
    "string_too_long": "give at most {max_length} characters",
    "less_than_equal": "this server takes at most {le:g}",
}
_KINDS = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text",
    "list_type": "a list",
    "dict_type": "an object",
    "model_type": "an object",
}


def complaint(errors: Sequence[Any]) -> tuple[str, str | None]:
    """The message and the field, for the first field among pydantic's errors."""
    error = errors[0]
    kind, path, context = error["type"], error["loc"][1:], error.get("ctx", {})
    if kind == "json_invalid" or not path:
        return "the request must be one JSON object", None
    field = str(path[0])
    name = str(path[1]) if field == "rules" and len(path) > 1 else field
    if kind == "extra_forbidden":
        return f"this server takes no {quoted(name)} here; leave it out", field
    if kind == "missing":
        return f"there is no `{name}`; give one", field
    if kind == "value_error":
        return str(context["error"]), field
    if kind in _MENDS:
        mend = _MENDS[kind].format(**context)
    else:
        # A field with several types has an error for each of them.
        depth = max(len(each["loc"]) for each in errors if each["loc"][1] == field)
        rivals = [each for each in errors if each["loc"][1] == field and len(each["loc"]) == depth]
        error = rivals[0]
        kinds = dict.fromkeys(_KINDS.get(each["type"], "a plain value") for each in rivals)
        mend = "give " + " or ".join(kinds)
    return f"{name} cannot be {quoted(error['input'])}; {mend}", field


# The types of the replies for the OpenAPI description, derived from the library's results.


class Refusal(BaseModel):
    """Why a request was refused, or could not be finished. It is never a verdict on the puzzle."""

    message: str
    field: str | None = Field(description="The field of the request that is at fault, if one is.")


def json_type(kind: Any) -> Any:
    """The type that a value of this type has after `as_dict`. A vast whole number is text."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Fraction:
        return str
    if kind is int:
        return int | str
    if kind is Rules:
        return dict[str, Any]
    if isinstance(kind, type) and issubclass(kind, AsJson):
        return _model_of(kind)  # type: ignore[arg-type]
    if origin in (tuple, list):
        return GenericAlias(list, json_type(parts[0]))
    if origin in (dict, Mapping):
        return GenericAlias(dict, (str, json_type(parts[1])))
    if origin in (Union, UnionType):
        return reduce(or_, map(json_type, parts))
    return kind


@cache
def _model_of(result: Any) -> type[BaseModel]:
    shown = {each.name: each.metadata.get("shown", "always") for each in fields(result)}
    hints = get_type_hints(result)
    keys: dict[str, Any] = {
        name: (json_type(hints[name]), ... if when == "always" else None)
        for name, when in shown.items()
        if when != "never"
    }
    return create_model(result.__name__, __config__=ConfigDict(extra="allow"), **keys)
