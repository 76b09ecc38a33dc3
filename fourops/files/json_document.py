"""Finds the rows in a file that is one JSON value."""

import re
from collections.abc import Iterator

from fourops.files.columns import Record, plain_name
from fourops.files.json_rows import members_of, parse_row
from fourops.files.puzzle_columns import NUMBER_NAMES, TARGET_NAMES
from fourops.files.row_rules import rule_named, states_rule
from fourops.files.rows import Row
from fourops.files.text import require_decoded
from fourops.models.errors import InputError, quoted

_KEY = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*:\s*')
ARRAY_OF_ROWS = re.compile(r"\[\s*\{")


def document_rows(text: str) -> Iterator[Row]:
    """An array of rows, an object that holds one such array, or a single row."""
    require_decoded(text)
    start = len(text) - len(text.lstrip())
    shared: Record = {}
    if text.startswith("{", start):
        start, shared = _start_of_rows(text, start)
    if start == len(text):
        return
    spans = list(members_of(text, start)) if text[start] == "[" else [(start, len(text))]
    line, counted = 1, 0
    for begin, end in spans:
        line, counted = line + text.count("\n", counted, begin), begin
        row = Row(line, text[begin:end])
        if shared:
            columns, fault = row.columns()
            row = Row(line, shared | columns, fault)
        yield row


def _start_of_rows(text: str, start: int) -> tuple[int, Record]:
    """Where an object's array of rows opens, with the target and rules that it states for them all.

    If the object is itself a row, where it opens.
    """
    keys = [(key, end) for at, end in members_of(text, start) if (key := _KEY.match(text, at))]
    values = {key[1]: key.end() for key, _ in keys}
    tables = [name for name, at in values.items() if ARRAY_OF_ROWS.match(text, at)]
    if not tables or any(plain_name(name) in NUMBER_NAMES for name in values.keys() - tables):
        return start, {}
    if len(tables) > 1:
        names = " and ".join(map(quoted, tables))
        raise InputError(f"{names} could each be the rows; save one as a file of its own")
    shared = {}
    for key, end in keys:
        is_shared, rule = plain_name(key[1]) in (*TARGET_NAMES, "rules", "game"), rule_named(key[1])
        if (is_shared or rule) and key[1] != tables[0]:
            value = parse_row(text[key.end() : end])[0]
            if is_shared or (rule and states_rule(rule, [value])):
                shared[key[1]] = value
    return values[tables[0]], shared
