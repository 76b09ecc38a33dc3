"""One way to turn a result into the object that the command prints as JSON."""

from dataclasses import Field, field, fields
from fractions import Fraction
from functools import cache
from types import NoneType
from typing import Any, ClassVar, Literal

from fourops.models.arithmetic import value_text
from fourops.models.shown import Shown

_Shown = Literal["always", "if set", "never"]

_LARGEST_JSON_NUMBER = 2**53
"""JavaScript, among others, reads a larger whole number as another one."""
_PLAIN = frozenset((str, bool, NoneType))


def in_json(shown: _Shown, **options: Any) -> Any:
    """A dataclass field that JSON leaves out: always, or while it is None."""
    return field(metadata={"shown": shown}, **options)


class AsJson(Shown):
    """Gives a dataclass `as_dict`, with a key for each field."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values: fractions and vast numbers become strings, and tuples lists."""
        record = {}
        kind: type = type(self)
        for name, shown in _keys(kind):
            value = getattr(self, name)
            if value is not None or shown == "always":
                record[name] = value if type(value) in _PLAIN else json_value(value)
        return record


@cache
def _keys(kind: type[AsJson]) -> list[tuple[str, _Shown]]:
    keys = [(each.name, each.metadata.get("shown", "always")) for each in fields(kind)]
    return [(name, shown) for name, shown in keys if shown != "never"]


def json_value(value: Any) -> Any:
    """The value as `as_dict` gives it."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, int):
        return value if abs(value) <= _LARGEST_JSON_NUMBER else str(value)
    if isinstance(value, (tuple, list)):
        return [json_value(item) for item in value]
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        return round(value, 6)
    if isinstance(value, dict):
        return {json_value(key): json_value(item) for key, item in value.items()}
    return value_text(value) if type(value) is Fraction else value.as_dict()
