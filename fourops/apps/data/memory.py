"""Rows that a program holds, as a file of the same data would give them."""

import io
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, is_dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from numbers import Integral, Real
from operator import length_hint
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from fourops.apps.data.rows import (
    DEEPEST,
    TOO_DEEP,
    HalfFloat,
    Row,
    SingleFloat,
    read_float,
    unique_names,
)
from fourops.models.arithmetic import value_text
from fourops.models.errors import InputError
from fourops.models.records import AsJson
from fourops.models.rules import Rules
from fourops.options import read_path

_BYTES = (bytes, bytearray, memoryview)
_NARROW_FLOATS = {"float32": SingleFloat, "float16": HalfFloat}
_TIMES_IN_NUMPY = ("datetime64", "timedelta64")
"""Left alone, they would pass for whole numbers."""
_MISSING_IN_PANDAS = ("NAType", "NaTType")
# Python does not write a longer whole number as text, so no JSON could hold it.
_TOO_LONG = 10**4300


class HeldRows(NamedTuple):
    items: Iterator[Any]
    """They can be read once."""
    are_lines: bool
    length: int | None

    def lines(self) -> Iterator[str]:
        for number, item in enumerate(self.items, 1):
            if not isinstance(item, str) and not _is_missing(item):
                raise InputError(f"row {number} is no line of text, as the first is; give one kind")
            text = item.lstrip("\ufeff") if isinstance(item, str) else ""
            yield from io.StringIO(text if text.endswith("\n") else f"{text}\n", newline="")

    def rows(self) -> Iterator[Row]:
        for number, item in enumerate(self.items, 1):
            try:
                content = _plain(item)
            except InputError as error:
                yield Row(number, {}, str(error))
            else:
                yield Row(number, content if isinstance(content, dict) else {"numbers": content})


def path_or_rows(file: Any) -> Path | HeldRows:
    """What the keyword `file` was given."""
    if isinstance(file, str | PathLike):
        return read_path("file", file)
    if hasattr(type(file), "columns") and hasattr(file, "iloc"):
        return HeldRows(_rows_of_pandas(file), False, len(file))
    if hasattr(type(file), "columns") and hasattr(file, "__arrow_c_stream__"):
        from fourops.apps.data.arrow import records_of_frame

        return HeldRows(records_of_frame(file), False, length_hint(file) or None)
    if isinstance(file, Mapping):
        raise _refusal("one mapping", "put a row in a list, or make columns a data frame")
    if hasattr(file, "readline"):
        raise _refusal("an open file", "give its path, or a list of its lines")
    mend = "give a path, or rows: a list of mappings or of puzzle lines, or a data frame"
    try:
        length, items = length_hint(file), iter(file)
    except TypeError:
        raise _refusal(f"of type {type(file).__name__}", mend) from None
    if isinstance(file, _BYTES):
        raise _refusal("bytes", mend)
    head = []
    for item in items:
        head.append(item)
        if not _is_missing(item):
            if not isinstance(item, str | Collection) and _members(item) is None:
                raise _refusal(f"rows of type {type(item).__name__}", mend)
            if isinstance(item, _BYTES):
                raise _refusal("lines of bytes", "decode them")
            return HeldRows(chain(head, items), isinstance(item, str), length or None)
    raise InputError("`file` holds no puzzles; give at least one row", field="file")


def _refusal(what: str, mend: str) -> InputError:
    return InputError(f"`file` cannot be {what}; {mend}", field="file")


def _rows_of_pandas(frame: Any) -> Iterator[dict[str, Any]]:
    """A level of the index that has a name is a column too."""
    levels = [(at, name) for at, name in enumerate(frame.index.names) if name is not None]
    levels = [(at, name) for at, name in levels if name not in frame.columns]
    names = unique_names([*(str(name) for _, name in levels), *map(str, frame.columns)])
    # Column by column, since a row of a frame has one type, and would round integers to floats.
    columns = [frame.index.get_level_values(at).array for at, _ in levels]
    columns += [frame.iloc[:, at].array for at in range(len(frame.columns))]
    return (dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True))


def _is_missing(value: object) -> bool:
    if isinstance(value, Real | Decimal):
        return value.is_nan() if isinstance(value, Decimal) else value != value
    return value is None or type(value).__name__ in _MISSING_IN_PANDAS


def _members(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """The names and the cells of anything that has both."""
    if isinstance(value, AsJson | Rules):
        return value.as_dict().items()
    if hasattr(value, "keys"):
        return value.items() if hasattr(value, "items") else dict(value).items()
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value).items()
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return zip(value._fields, value, strict=True)
    if getattr(value, "shape", None) == () and (names := getattr(value.dtype, "names", None)):
        return ((name, value[name]) for name in names)
    return None


def _plain(value: Any, depth: int = 0) -> Any:
    """A copy that holds only the values of JSON."""
    if depth > DEEPEST:
        raise InputError(TOO_DEEP)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool):
        return value
    if _is_missing(value):
        return None
    if type(value).__name__ in _TIMES_IN_NUMPY:
        return str(value)
    if isinstance(value, Real | Decimal):
        return _plain_number(value)
    if (members := _members(value)) is not None:
        cells = [(str(name), _plain(cell, depth + 1)) for name, cell in members]
        names = unique_names([name for name, _ in cells])
        return {name: cell for name, (_, cell) in zip(names, cells, strict=True)}
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        return _plain(value.item(), depth + 1)
    if isinstance(value, Collection) and not isinstance(value, _BYTES):
        return [_plain(item, depth + 1) for item in value]
    return str(value)


def _plain_number(number: Any) -> int | float | str:
    if isinstance(number, Integral) and abs(whole := int(number)) < _TOO_LONG:
        return whole
    if isinstance(number, Integral | Fraction):
        return value_text(Fraction(number))
    if isinstance(number, Decimal):
        return read_float(str(number))
    return _NARROW_FLOATS.get(type(number).__name__, float)(number)
