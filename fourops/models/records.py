"""One way to turn a result into the object that the command prints as JSON."""

from dataclasses import Field, field, fields
from fractions import Fraction
from functools import cache
from typing import Any, ClassVar, Literal

from fourops.models.arithmetic import value_text

Shown = Literal["always", "if set", "never"]


def in_json(shown: Shown, **options: Any) -> Any:
    """A dataclass field that JSON leaves out: always, or while it is None."""
    return field(metadata={"shown": shown}, **options)


class AsJson:
    """Gives a dataclass `as_dict`, with a key for each field."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values: fractions become strings, and tuples become lists."""
        record = {}
        kind: type = type(self)
        for name, shown in _keys(kind):
            value = getattr(self, name)
            if value is not None or shown == "always":
                record[name] = _plain(value)
        return record


@cache
def _keys(kind: type[AsJson]) -> list[tuple[str, Shown]]:
    keys = [(each.name, each.metadata.get("shown", "always")) for each in fields(kind)]
    return [(name, shown) for name, shown in keys if shown != "never"]


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, (tuple, list)):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return round(value, 6)
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    return value_text(value) if type(value) is Fraction else value.as_dict()
