"""A row of the user's file, as read and before anyone knows where its puzzle is."""

import re
from typing import Any, NamedTuple

from fourops.files.json_rows import parse_row
from fourops.files.text import require_decoded
from fourops.models.errors import InputError

TEXT = "text"
"""The one column of a row that is a plain line, or that could not be taken apart."""

_FORMULA_START = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


class Row(NamedTuple):
    line: int
    """Where it starts, from 1. In Parquet and Arrow, the number of the row."""
    content: dict[str, Any] | str
    """Its columns, or JSON that a worker will parse."""
    fault: str | None = None

    def columns(self) -> tuple[dict[str, Any], str | None]:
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


def checked_row(line: int, columns: dict[str, Any], text: str) -> Row:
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
