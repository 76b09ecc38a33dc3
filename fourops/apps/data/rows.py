"""The user's text, and a row of it as read, before anyone knows where its puzzle is."""

import csv
import gzip
import io
import json
import math
import os
import re
import struct
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import chain
from pathlib import Path
from typing import Any, cast

import msgspec
import webencodings

from fourops.models.errors import InputError, quoted

Record = dict[str, Any]

STANDARD_INPUT = Path("-")
PARQUET_SUFFIXES = (".parquet", ".pq")

_UNDECODED = re.compile("[\udc80-\udcff]")


def suffix_of(path: Path) -> str:
    """The ending that says what the file holds, `.gz` aside."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines with their endings. An encoding that the web knows is read as browsers read it.

    Browsers let a byte-order mark outrank the name.
    A byte that cannot be decoded becomes a lone surrogate, so that it spoils only its own row.
    """
    try:
        with _open(path) as binary:
            if webencodings.lookup(encoding):
                encoding = webencodings.decode(binary.peek(3)[:3], encoding)[1].codec_info.name
            text = io.TextIOWrapper(binary, encoding, "surrogateescape", newline="")
            if first := text.readline():
                yield from chain([first.lstrip("\ufeff")], text)
    except LookupError:
        raise InputError(f"there is no encoding {quoted(encoding)}; try utf-8 or cp1252") from None
    except OSError as error:
        raise InputError.about_file("read", path, error) from None
    except (UnicodeError, EOFError, zlib.error):
        raise InputError(
            f"{quoted(path, 200)} is cut off, damaged or not {encoding}; save it again"
        ) from None


def require_decoded(text: str) -> None:
    if not text.isascii() and _UNDECODED.search(text):
        raise InputError(
            'the text is in another encoding; save it as UTF-8, or name it: `encoding="cp1252"`'
        )


def require_apart(output: Path | None, *inputs: Path) -> None:
    if output is None or output == STANDARD_INPUT:
        return
    for path in inputs:
        if (
            output.suffix.lower() in PARQUET_SUFFIXES
            and path.is_dir()
            and path.resolve() in output.resolve().parents
        ):
            raise InputError(f"{quoted(output, 200)} is among the input; choose another output")
        with suppress(OSError):
            source = sys.stdin.fileno() if path == STANDARD_INPUT else path
            if os.path.samestat(os.stat(source), os.stat(output)):
                raise InputError(f"{quoted(output, 200)} is also the input; choose another output")


def _open(path: Path) -> io.BufferedReader:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if path.suffix.lower() == ".gz":
        return io.BufferedReader(cast(io.RawIOBase, gzip.open(path)))
    return open(path, "rb")


# Floats that remember what the file said, so that a target is read as it was written.


class _WrittenFloat(float):
    """A JSON number with more digits than a float holds."""

    text: str

    def __str__(self) -> str:
        return self.text


class SingleFloat(float):
    """A 32-bit float. Its text is the shortest that stands for it: 0.1, not 0.10000000149."""

    packing = "f"

    def __str__(self) -> str:
        if not math.isfinite(self) or self.is_integer():
            return repr(self)
        texts = (f"{self:.{digits}g}" for digits in range(1, 18))
        packed = struct.pack(self.packing, self)
        return next(text for text in texts if struct.pack(self.packing, float(text)) == packed)


class HalfFloat(SingleFloat):
    packing = "e"


def read_float(text: str) -> float:
    number = float(text)
    try:
        if repr(number) == text or Decimal(repr(number)) == Decimal(text):
            return number
    except InvalidOperation:
        return math.nan
    written = _WrittenFloat(number)
    written.text = text
    return written


# Rows of JSON. What `json` alone would pass over in silence is refused.

DEEPEST = 200
TOO_DEEP = f"the row is nested over {DEEPEST} deep; flatten or drop it"
_STRING_OR_PUNCTUATION = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)
_CHANGE_OF_DEPTH = {"[": 1, "{": 1, "]": -1, "}": -1}


class _RepeatedKeyError(ValueError):
    """An object gives one key two values."""


def _as_object(pairs: list[tuple[str, Any]]) -> Record:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if value is not members[key] and value != members[key]:
                raise _RepeatedKeyError(f"the key {quoted(key)} is given twice; keep one")
    return members


_decode_strictly = json.JSONDecoder(object_pairs_hook=_as_object, parse_float=read_float).decode


def parse_row(text: str) -> tuple[Any, str | None]:
    """The item, and its fault if it has one. Raises InputError if it cannot be read at all."""
    openings = text.count("[") + text.count("{")
    if openings > DEEPEST and any(depth > DEEPEST for _, depth in _nesting(text, 0)):
        raise InputError(TOO_DEEP)
    try:
        return _decode_strictly(text.strip()), None
    except (ValueError, RecursionError) as error:
        fault = str(error)
    # If a repeated key is its only fault, its columns are still passed on.
    try:
        return json.loads(text.strip(), parse_float=read_float), fault
    except (ValueError, RecursionError) as error:
        why = getattr(error, "msg", "too large")
        raise InputError(f"the line is not JSON ({why}); mend or drop it") from None


def members_of(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Where each member lies in the array or object that opens at `start`.

    Members are parsed one by one, so that a bad one spoils only itself.
    """
    begin = start + 1
    for token, depth in _nesting(text, start):
        if depth == 0 or (depth == 1 and token[0] == ","):
            if member := text[begin : token.start()].lstrip():
                yield token.start() - len(member), token.start()
            begin = token.end()
        if depth == 0:
            if not text[:start].strip() and text[begin:].strip():
                raise InputError("the file is not JSON (more follows its end); mend it")
            return
    raise InputError("the file is not JSON (it breaks off); mend it")


def _nesting(text: str, start: int) -> Iterator[tuple[re.Match[str], int]]:
    """Each string, bracket and comma, with how many brackets are open after it."""
    depth = 0
    for token in _STRING_OR_PUNCTUATION.finditer(text, start):
        depth += _CHANGE_OF_DEPTH.get(token[0], 0)
        yield token, depth


# A row of the user's file, as read and before anyone knows where its puzzle is.

TEXT = "text"
"""The one column of a row that is a plain line, or that could not be taken apart."""

_FORMULA_START = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


class Row(msgspec.Struct, frozen=True):
    line: int
    """Where it starts, from 1. In Parquet, Arrow and memory, the number of the row."""
    content: Record | str
    """Its columns, or JSON that a worker will parse."""
    fault: str | None = None

    def columns(self) -> tuple[Record, str | None]:
        """The user's own columns, and what is wrong with the row, if anything."""
        if not isinstance(self.content, str):
            return self.content, self.fault
        try:
            require_decoded(self.content)
            item, fault = parse_row(self.content)
        except InputError as error:
            return {TEXT: self.content.rstrip("\r\n")}, str(error)
        # A bare list or string is read as the numbers.
        return item if isinstance(item, dict) else {"numbers": item}, fault


def checked_row(line: int, columns: Record, text: str) -> Row:
    try:
        require_decoded(text)
    except InputError as error:
        return Row(line, columns, str(error))
    return Row(line, columns)


def unique_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, name in enumerate(header, 1):
        names[f"{name} ({position})" if name in names else name] = None
    return list(names)


def with_guard(text: str) -> str:
    """A leading apostrophe makes a spreadsheet show a CSV cell as text, not run it."""
    is_formula = _FORMULA_START.match(text) and not _PLAIN_NUMBER.fullmatch(text)
    return "'" + text if is_formula else text


def without_guard(text: str) -> str:
    is_guarded = text[:1] == "'" and _FORMULA_START.match(text, 1) and text[-1] != "'"
    return text[1:] if is_guarded else text


# A cell may be as long as a model's reply.
_LONGEST_CELL = 2**31 - 1

# The limit belongs to the whole process. With a stack, the last thread out restores the host's.
_earlier_limits: list[int] = []
_lock = threading.Lock()


def next_cells(reader: Iterator[list[str]]) -> list[str] | None:
    """None at the end. The host's limit on a cell is lifted only while the row is read."""
    with _lock:
        _earlier_limits.append(csv.field_size_limit(_LONGEST_CELL))
    try:
        return next(reader, None)
    finally:
        with _lock:
            csv.field_size_limit(_earlier_limits.pop())
