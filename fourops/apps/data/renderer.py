"""Turns results into the rows of a file, whose columns follow from the type of the result."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from fractions import Fraction
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    NamedTuple,
    Union,
    get_args,
    get_origin,
)

import msgspec

from fourops.apps.data.rows import Record, with_guard
from fourops.models.puzzle import Hand
from fourops.models.records import AsJson
from fourops.models.result import Result, Status

Kind = Literal["int", "float", "bool", "text", "ints", "json", "chat"]
Format = Literal["jsonl", "csv", "parquet", "arrow", "xlsx"]

_KINDS: Mapping[object, Kind] = {
    bool: "bool",
    int: "int",
    float: "float",
    str: "text",
    Fraction: "text",
    Status: "text",
    Hand: "ints",
    list[int]: "ints",
}
_RESULT_IN_BRIEF = "numbers target status solution count complete backend seconds message rules"
_OTHER_COLUMNS = "input.other"
"""The user's columns that the first rows did not have, as JSON."""

to_json = json.JSONEncoder(default=str, check_circular=False).encode
_to_compact_json = msgspec.json.Encoder(
    enc_hook=lambda value: float(value) if isinstance(value, float) else str(value)
).encode


def columns_of(result: type[AsJson], only: str = "") -> dict[str, Kind]:
    """The columns of a table of such results: each field that JSON shows, or `only` those named.

    >>> columns_of(Result, only="numbers count")
    {'numbers': 'ints', 'count': 'int'}
    """
    kinds = {field.name: _kind_for(field.type) for field in fields(result)}
    shown = [field.name for field in fields(result) if field.metadata.get("shown") != "never"]
    names = sorted(shown, key=lambda name: name == "rules")
    if issubclass(result, Result):
        # A row has room for one solution.
        kinds["solution"] = "text"
        added = [name for name in names if name not in Result.__dataclass_fields__]
        names = [*_RESULT_IN_BRIEF.split(), *added]
    return {name: kinds[name] for name in only.split() or names}


def _kind_for(annotation: object) -> Kind:
    if get_origin(annotation) in (Union, UnionType):
        kinds = {_kind_for(each) for each in get_args(annotation) if each is not NoneType}
        return kinds.pop() if len(kinds) == 1 else "json"
    return "text" if get_origin(annotation) is Literal else _KINDS.get(annotation, "json")


class Renderer(NamedTuple):
    """How records become rows of a file. Workers render, so the main process only appends."""

    format: Format
    own_columns: Mapping[str, Kind]
    """JSON Lines takes records whole instead."""
    user_columns: Mapping[str, Kind] = {}
    """Those of the input, from under `input`."""
    late_columns: tuple[str, ...] = ()
    """Row numbers that only the main process knows, and that `finish` adds."""

    def column_for(self, key: str) -> str:
        name = key.strip().casefold()
        clashes = name in self.own_columns or name in self.late_columns or key.startswith("input.")
        return f"input.{key}" if clashes else key

    @property
    def columns(self) -> dict[str, Kind]:
        users = {self.column_for(key): kind for key, kind in self.user_columns.items()}
        if users:
            # Our own output, read again, has a column that was renamed to this.
            users[f"{_OTHER_COLUMNS}_" if _OTHER_COLUMNS in users else _OTHER_COLUMNS] = "json"
        late: dict[str, Kind] = dict.fromkeys(self.late_columns, "int")
        return users | dict(self.own_columns) | late

    def header(self) -> bytes:
        return _csv_line(self.columns) if self.format == "csv" else b""

    def render(self, record: Record) -> Any:
        """A line of text, or a list of cells."""
        if self.format == "jsonl":
            return _json_line(record)
        cells = self._cells(record)
        return _csv_line(cells) if self.format == "csv" else cells

    def finish(self, rows: list[Any], late: Mapping[str, Sequence[int | None]]) -> list[Any]:
        """The rendered rows with their values of each late column."""
        for name in self.late_columns:
            pairs = zip(rows, late[name], strict=True)
            if self.format == "jsonl":
                key = f',"{name}":'.encode()
                rows = [row[:-2] + key + (b"%d}\n" % n if n else b"null}\n") for row, n in pairs]
            elif self.format == "csv":
                rows = [row[:-2] + (b",%d\r\n" % n if n else b",\r\n") for row, n in pairs]
            else:
                rows = [[*row, n] for row, n in pairs]
        return rows

    def _cells(self, record: Record) -> list[Any]:
        cells = []
        other = dict(record.get("input", {}))
        is_typed = self.format in ("parquet", "arrow")
        for key, kind in self.user_columns.items():
            value = other.get(key)
            if not is_typed or value is None or kind in ("json", _kind(value)):
                other.pop(key, None)
                cells.append(value)
            else:
                cells.append(None)
        if self.user_columns:
            cells.append(other or None)
        if closest := record.get("closest"):
            record = record | {f"closest_{name}": value for name, value in closest.items()}
        if solutions := record.get("solutions"):
            record = record | {"solution": solutions[0]}
        return [*cells, *map(record.get, self.own_columns)]


def kind_of(values: Sequence[object]) -> Kind:
    """The column type that holds all of these without changing any."""
    kinds: set[Kind] = {_kind(value) for value in values if value is not None}
    return kinds.pop() if len(kinds) == 1 else "json"


def as_text(value: object) -> str:
    return value if isinstance(value, str) else to_json(value)


def _kind(value: object) -> Kind:
    if type(value) is int:
        return "int" if abs(value) < 2**63 else "json"
    if isinstance(value, list):
        return "ints" if set(map(_kind, value)) <= {"int"} else "json"
    if isinstance(value, float):
        return "float"
    return _KINDS[type(value)] if type(value) in (bool, str) else "json"


def _json_line(record: Record) -> bytes:
    try:
        line = _to_compact_json(record)
    except UnicodeEncodeError:
        # The row holds bytes that were not text, which only an escape can keep.
        finite = json.loads(to_json(record), parse_constant=lambda _: None)
        line = json.dumps(finite, separators=(",", ":")).encode()
    if not line.isascii():
        # JSON allows these as they are, but many programs would end the line at them.
        for sign in "\x85\u2028\u2029":
            line = line.replace(sign.encode(), b"\\u%04x" % ord(sign))
    return line + b"\n"


def _csv_line(cells: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(map(_csv_cell, cells))
    return line.getvalue().encode(errors="backslashreplace")


def _csv_cell(value: object) -> str:
    if value is None:
        return ""
    return str(value) if type(value) is int else with_guard(as_text(value))
