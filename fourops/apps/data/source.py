"""Opens a file or rows in memory as a stream, with the layout that finds each row's puzzle."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fourops.apps.data.columns import (
    NUMBER_NAMES,
    TARGET_NAMES,
    KeyPath,
    cell_or_none,
    is_blank,
    plain_name,
)
from fourops.apps.data.layout import LAST, Layout, Reading, find_layout
from fourops.apps.data.memory import HeldRows
from fourops.apps.data.rows import (
    PARQUET_SUFFIXES,
    TEXT,
    Record,
    Row,
    checked_row,
    members_of,
    parse_row,
    read_lines,
    require_decoded,
    suffix_of,
)
from fourops.apps.data.rule_columns import rule_named, states_rule
from fourops.apps.data.tables import find_table, records, table_rows, with_totals_marked
from fourops.apps.grading.answers import unpacked
from fourops.models.errors import InputError, quoted
from fourops.models.puzzle import Puzzle
from fourops.notation.puzzle_text import is_blank_line

if TYPE_CHECKING:
    from fourops.apps.data.arrow import ArrowInput

_KEY = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*:\s*')
_ARRAY_OF_ROWS = re.compile(r"\[\s*\{")
_SAMPLE = 100
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_ARROW_SUFFIXES = (*PARQUET_SUFFIXES, ".arrow", ".arrows", ".feather", ".ipc")
_EXCEL_SUFFIXES = (".xlsx", ".xlsm")


class Source(NamedTuple):
    rows: Iterator[Row]
    layout: Layout
    reading: Reading
    sample: list[Record]
    arrow: "ArrowInput | None" = None


def open_source(file: Path | HeldRows, reading: Reading) -> Source:
    """Raises InputError now if the file as a whole is unreadable or ambiguous."""
    arrow = layout = None
    asked = reading
    if isinstance(file, HeldRows) and file.are_lines:
        rows, layout, reading = _text_rows(file, reading)
    elif isinstance(file, HeldRows):
        rows = with_totals_marked(file.rows())
    elif file.is_dir() or suffix_of(file) in _ARROW_SUFFIXES:
        from fourops.apps.data.arrow import ArrowInput

        arrow = ArrowInput(file)
        rows = with_totals_marked(arrow.rows())
    elif suffix_of(file) in _EXCEL_SUFFIXES:
        from fourops.apps.data.excel import excel_rows

        rows, table = excel_rows(file, reading)
        numbers_column = table.numbers_column or reading.numbers_column
        reading = replace(reading, numbers_column=numbers_column, may_have_decimal_commas=True)
        reading = replace(reading, has_lists_as_text=True)
    else:
        rows, layout, reading = _text_rows(file, reading)
    first_rows = list(islice(rows, _SAMPLE))
    if not first_rows:
        raise InputError(f"{_name(file)} holds no puzzles; check the file")
    parsed = [row.columns() for row in first_rows]
    sample = [columns for columns, fault in parsed if fault is None]
    if not sample and isinstance(first_rows[0].content, str):
        # JSON with a key given twice still shows the layout.
        sample = [columns for columns, _ in parsed if TEXT not in columns]
    if not sample:
        raise InputError(f"line {first_rows[0].line}: {parsed[0][1]}")
    layout = layout or find_layout(sample, reading)
    rows = chain(first_rows, rows)
    if reading.has_lists_as_text and layout.answers:
        # A model may write a list too, so one reply that is none shows that they are all replies.
        if isinstance(file, Path) and file.is_file() and suffix_of(file) not in _EXCEL_SUFFIXES:
            again = _text_rows(file, asked)[0]
        else:
            rows, again = tee(rows)
        reading = replace(reading, has_lists_as_text=_are_lists(again, layout.answers[0]))
    return Source(rows, layout, reading, sample, arrow)


def read_puzzles(file: Path | HeldRows, reading: Reading) -> Iterator[Puzzle]:
    """For uses that cannot go on past a bad row."""
    source = open_source(file, reading)
    for row in source.rows:
        try:
            yield source.layout.read(*row.columns(), source.reading)[1]
        except InputError as error:
            raise InputError(f"{_name(file)}, line {row.line}: {error}") from None


def count_rows_roughly(file: Path | HeldRows, source: Source) -> int | None:
    """For a progress bar; None where it is not cheap to tell."""
    if isinstance(file, HeldRows):
        return file.length
    if source.arrow is not None:
        return source.arrow.length()
    if not file.is_file() or file.suffix.lower() in (".json", ".gz", *_EXCEL_SUFFIXES):
        return None
    with file.open("rb") as lines:
        return sum(1 for _ in lines)


def _name(file: Path | HeldRows) -> str:
    return quoted(file, 200) if isinstance(file, Path) else "the input"


def _text_rows(
    file: Path | HeldRows, reading: Reading
) -> tuple[Iterator[Row], Layout | None, Reading]:
    if isinstance(file, Path):
        rest, suffix = read_lines(file, reading.encoding), suffix_of(file)
    else:
        rest, suffix = file.lines(), ""
    head = list(islice(rest, _SAMPLE))
    lines = chain(head, rest)
    start = "".join(head).lstrip()
    if "\0" in start:
        raise InputError(
            f"{_name(file)} is not text that can be read; save it as CSV in UTF-8, "
            "or give `encoding`"
        )
    if suffix in _JSON_SUFFIXES or re.match(r'\[?\s*\{\s*"', start):
        is_array_of_rows = _ARRAY_OF_ROWS.match(start)
        if not is_array_of_rows and (suffix in _JSON_SUFFIXES[1:] or _looks_like_json_lines(head)):
            rows = (Row(number, line) for number, line in enumerate(lines, 1) if not line.isspace())
            return rows, None, reading
        return _document_rows("".join(lines)), None, reading
    must_be_table = suffix in (".csv", ".tsv") or reading.numbers_column is not None
    if (found := find_table(head, reading, must_be_table)) is not None:
        table, separator = found
        reading = replace(
            reading,
            numbers_column=table.numbers_column or reading.numbers_column,
            may_have_decimal_commas=separator != "," and len(table.header) > 1,
            has_lists_as_text=True,
        )
        return table_rows(records(lines, separator, reading), table), None, reading
    ends_with_target = plain_name(reading.target_column) == LAST
    has_columns = reading.prompt_column not in (None, TEXT) or reading.wants_answer
    if has_columns or not (reading.target_column is None or ends_with_target):
        raise InputError("plain lines have no columns; use CSV with a header, or JSON Lines")
    if reading.prompt_column == TEXT:
        return _typed_lines(lines), None, reading
    layout = Layout(((TEXT,),), is_typed_line=True, ends_with_target=ends_with_target)
    return _typed_lines(lines), layout, reading


def _are_lists(rows: Iterable[Row], column: KeyPath) -> bool:
    cells = (cell_or_none(row.columns()[0], column) for row in rows)
    return all(is_blank(cell) or isinstance(unpacked(cell), list) for cell in cells)


def _typed_lines(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not is_blank_line(line):
            yield checked_row(number, {TEXT: line.rstrip("\r\n")}, line)


def _looks_like_json_lines(head: list[str]) -> bool:
    """Data-set libraries write JSON Lines under the name .json as well."""
    filled = [line for line in head if line.strip()]
    whole = [line[0] == "{" and line.rstrip().endswith("}") for line in filled]
    return sum(whole) > 1


# A file that is one JSON value.


def _document_rows(text: str) -> Iterator[Row]:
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
            unstated = {key: value for key, value in shared.items() if is_blank(columns.get(key))}
            row = Row(line, shared | columns | unstated, fault)
        yield row


def _start_of_rows(text: str, start: int) -> tuple[int, Record]:
    """Where an object's array of rows opens, with the target and rules that it states for them all.

    If the object is itself a row, where it opens.
    """
    keys = [(key, end) for at, end in members_of(text, start) if (key := _KEY.match(text, at))]
    values = {key[1]: key.end() for key, _ in keys}
    tables = [name for name, at in values.items() if _ARRAY_OF_ROWS.match(text, at)]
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
