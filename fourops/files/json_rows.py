"""Reads rows of JSON, and refuses what `json` alone would pass over in silence."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fourops.files.floats import read_float
from fourops.models.errors import InputError, quoted

_DEEPEST = 200
_STRING_OR_PUNCTUATION = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)
_CHANGE_OF_DEPTH = {"[": 1, "{": 1, "]": -1, "}": -1}


def parse_row(text: str) -> tuple[Any, str | None]:
    """The item, and its fault if it has one. Raises InputError if it cannot be read at all."""
    repeated: list[str] = []

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            repeated.extend(k for k, v in pairs if v is not members[k] and v != members[k])
        return members

    openings = text.count("[") + text.count("{")
    if openings > _DEEPEST and any(depth > _DEEPEST for _, depth in _nesting(text, 0)):
        raise InputError(f"the row is nested over {_DEEPEST} deep; flatten or drop it")
    try:
        item = json.loads(text.strip(), object_pairs_hook=as_object, parse_float=read_float)
    except (ValueError, RecursionError) as error:
        why = getattr(error, "msg", "too large")
        raise InputError(f"the line is not JSON ({why}); mend or drop it") from None
    return item, f"the key {quoted(repeated[0])} is given twice; keep one" if repeated else None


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
