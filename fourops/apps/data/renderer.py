"""Turns records into the rows of a file. Workers do this, so the main process only appends."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import msgspec

from fourops.apps.data.columns import Record
from fourops.apps.data.rows import with_guard

Kind = Literal["int", "float", "bool", "text", "ints", "json", "chat"]
Format = Literal["jsonl", "csv", "parquet", "arrow", "xlsx"]

OTHER_COLUMNS = "input.other"
"""The user's columns that the first rows did not have, as JSON."""

to_json = json.JSONEncoder(default=str, check_circular=False).encode
_to_compact_json = msgspec.json.Encoder(
    enc_hook=lambda value: float(value) if isinstance(value, float) else str(value)
).encode


class Renderer(NamedTuple):
    """How records become rows of a file."""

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
            users[f"{OTHER_COLUMNS}_" if OTHER_COLUMNS in users else OTHER_COLUMNS] = "json"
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
            rows = [self._with_cell(row, name, number) for row, number in pairs]
        return rows

    def _with_cell(self, row: Any, name: str, number: int | None) -> Any:
        if self.format == "jsonl":
            return row.removesuffix(b"}\n") + f',"{name}":{number or "null"}}}\n'.encode()
        if self.format == "csv":
            return row.removesuffix(b"\r\n") + f",{number or ''}\r\n".encode()
        return [*row, number]

    def _cells(self, record: Record) -> list[Any]:
        cells = []
        other = dict(record.get("input", {}))
        is_typed = self.format in ("parquet", "arrow")
        for key, kind in self.user_columns.items():
            value = other.get(key)
            if not is_typed or value is None or kind in ("json", kind_of([value])):
                other.pop(key, None)
                cells.append(value)
            else:
                cells.append(None)
        if self.user_columns:
            cells.append(other or None)
        flat = record | {f"closest_{k}": v for k, v in (record.get("closest") or {}).items()}
        if "solution" in self.own_columns and "solutions" in record:
            flat["solution"] = next(iter(record["solutions"]), None)
        return cells + [flat.get(name) for name in self.own_columns]


def kind_of(values: Sequence[object]) -> Kind:
    """The column type that holds all of these without changing any."""
    kinds: set[Kind] = {_kind(value) for value in values if value is not None}
    return kinds.pop() if len(kinds) == 1 else "json"


def as_text(value: object) -> str:
    return value if isinstance(value, str) else to_json(value)


def _kind(value: object) -> Kind:
    if isinstance(value, list):
        return "ints" if all(_kind(item) == "int" for item in value) else "json"
    if type(value) is int:
        return "int" if abs(value) < 2**63 else "json"
    if isinstance(value, float):
        return "float"
    simple: dict[type, Kind] = {bool: "bool", str: "text"}
    return simple.get(type(value), "json")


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
