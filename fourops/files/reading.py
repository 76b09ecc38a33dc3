"""Opens any file of puzzles as a stream of rows, with the layout that finds the puzzle in each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fourops.files.columns import KeyPath, Record, cell_or_none, is_blank, plain_name
from fourops.files.delimited import find_table, records
from fourops.files.json_document import ARRAY_OF_ROWS, document_rows
from fourops.files.layout import LAST, Layout, Reading, find_layout
from fourops.files.rows import TEXT, Row, checked_row
from fourops.files.tables import table_rows
from fourops.files.text import PARQUET_SUFFIXES, read_lines, suffix_of
from fourops.grading.answers import unpacked
from fourops.models.errors import InputError, quoted
from fourops.models.puzzle import Puzzle
from fourops.notation.puzzle_text import is_blank_line

if TYPE_CHECKING:
    from fourops.files.arrow_input import ArrowInput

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


def open_source(path: Path, reading: Reading) -> Source:
    """Raises InputError now if the file as a whole is unreadable or ambiguous."""
    arrow = layout = None
    asked = reading
    if path.is_dir() or suffix_of(path) in _ARROW_SUFFIXES:
        from fourops.files.arrow_input import ArrowInput

        arrow = ArrowInput(path)
        rows = arrow.rows()
    elif suffix_of(path) in _EXCEL_SUFFIXES:
        from fourops.files.excel_input import excel_rows

        rows, table = excel_rows(path, reading)
        numbers_column = table.numbers_column or reading.numbers_column
        reading = replace(reading, numbers_column=numbers_column, may_have_decimal_commas=True)
        reading = replace(reading, has_lists_as_text=True)
    else:
        rows, layout, reading = _text_rows(path, reading)
    first_rows = list(islice(rows, _SAMPLE))
    if not first_rows:
        raise InputError(f"{quoted(path, 200)} holds no puzzles; check the file")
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
        if path.is_file() and suffix_of(path) not in _EXCEL_SUFFIXES:
            again = _text_rows(path, asked)[0]
        else:
            rows, again = tee(rows)
        reading = replace(reading, has_lists_as_text=_are_lists(again, layout.answers[0]))
    return Source(rows, layout, reading, sample, arrow)


def read_puzzles(path: Path, reading: Reading) -> Iterator[Puzzle]:
    """For uses that cannot go on past a bad row."""
    source = open_source(path, reading)
    for row in source.rows:
        columns, fault = row.columns()
        try:
            if fault is not None:
                raise InputError(fault)
            yield source.layout.fitted(columns, source.reading).puzzle(columns, source.reading)
        except InputError as error:
            raise InputError(f"{quoted(path, 200)}, line {row.line}: {error}") from None


def count_rows_roughly(path: Path, source: Source) -> int | None:
    """For a progress bar; None where it is not cheap to tell."""
    if source.arrow is not None:
        return source.arrow.length()
    if not path.is_file() or path.suffix.lower() in (".json", ".gz", *_EXCEL_SUFFIXES):
        return None
    with path.open("rb") as file:
        return sum(1 for _ in file)


def _text_rows(path: Path, reading: Reading) -> tuple[Iterator[Row], Layout | None, Reading]:
    rest = read_lines(path, reading.encoding)
    head = list(islice(rest, _SAMPLE))
    lines, suffix = chain(head, rest), suffix_of(path)
    start = "".join(head).lstrip()
    if "\0" in start:
        raise InputError(
            f"{quoted(path, 200)} is not text that can be read; save it as CSV in UTF-8, "
            "or give `encoding`"
        )
    if suffix in _JSON_SUFFIXES or re.match(r'\[?\s*\{\s*"', start):
        is_array_of_rows = ARRAY_OF_ROWS.match(start)
        if not is_array_of_rows and (suffix in _JSON_SUFFIXES[1:] or _looks_like_json_lines(head)):
            rows = (Row(number, line) for number, line in enumerate(lines, 1) if not line.isspace())
            return rows, None, reading
        return document_rows("".join(lines)), None, reading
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
