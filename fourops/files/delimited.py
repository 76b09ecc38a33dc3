"""Reads CSV and its kin as spreadsheets and scripts save them, with any separator."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from fourops.files.csv_cells import next_cells
from fourops.files.layout import Reading
from fourops.files.puzzle_columns import is_likely_hand
from fourops.files.tables import Cells, Table, find_header, headerless_table

_SEPARATORS = "\t;|,"
_LONGEST_HEADER = 100_000


def find_table(head: list[str], reading: Reading, must_be_one: bool) -> tuple[Table, str] | None:
    """The table and its separator: the one under which the header names the most columns."""
    head = [line if len(line) < _LONGEST_HEADER else "\n" for line in head]
    cut = {separator: list(records(head, separator, reading)) for separator in _SEPARATORS}
    found = [(table, s) for s in _SEPARATORS if (table := find_header(cut[s], reading))]
    if found:
        return max(found, key=lambda each: each[0].score)
    if not must_be_one:
        return None
    lines_cut = {s: sum(len(cells or ()) > 1 for _, cells, *_ in cut[s]) for s in _SEPARATORS}
    separator = max(_SEPARATORS, key=lambda each: 2 * lines_cut[each] > lines_cut[","])
    return headerless_table(cut[separator], reading), separator


def records(lines: Iterable[str], separator: str, reading: Reading) -> Iterator[Cells]:
    """The rows that are not empty. A stray quote spoils its own line, not those it swallows."""
    source, line, width = iter(lines), 1, 0
    given_back: deque[str] = deque()
    taken: list[str] = []

    def next_line() -> str | None:
        text = given_back.popleft() if given_back else next(source, None)
        if text is not None:
            taken.append(text)
        return text

    def new_reader() -> Iterator[list[str]]:
        supply = iter(next_line, None)
        return csv.reader(supply, delimiter=separator, strict=True, skipinitialspace=True)

    reader = new_reader()
    while True:
        try:
            cells = next_cells(reader)
            if cells is None:
                return
            if len(taken) > 1 and _are_rows(taken, separator, max(width, 2), reading):
                raise csv.Error
        except csv.Error:
            cells, reader = None, new_reader()
            given_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            # Scripts write tabs with no quoting at all, so there a quote is only a character.
            if separator == "\t" and taken[0].count("\t") + 1 >= width > 1:
                cells = taken[0].rstrip("\r\n").split("\t")
        text = "".join(taken)
        if cells:
            cells = _with_leading_spaces(cells, text, separator)
        if cells is None or any(map(str.strip, cells)):
            width = len(cells) if cells else width
            yield Cells(line, cells, text)
        line += len(taken)
        taken.clear()


def _are_rows(lines: list[str], separator: str, width: int, reading: Reading) -> bool:
    """Whether lines that a pair of quotes joins are each a whole row of the table."""
    rows = [line.split(separator) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) < width for row in rows):
        return False
    if separator == "\t" and all(len(row) == width for row in rows):
        return True
    columns = zip(*(row[:width] for row in rows), strict=True)
    return any(all(is_likely_hand(cell, reading.game) for cell in column) for column in columns)


def _with_leading_spaces(cells: list[str], text: str, separator: str) -> list[str]:
    """The parser has to skip them to see the quote in `a, "b"`. Those of a bare cell are data."""
    pieces, start, kept = text.rstrip("\r\n").split(separator), 0, []
    for cell in cells:
        is_quoted = pieces[start].lstrip(" ").startswith('"')
        kept.append(cell if is_quoted else pieces[start])
        start += cell.count(separator) + 1
    return kept
