"""Tables as people lay them out and spreadsheets save them, with titles and any separator."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product, repeat
from typing import Any, NamedTuple

from fourops.apps.data.columns import (
    NUMBER_NAMES,
    NUMBERED_NAME,
    TARGET_NAMES,
    VAGUE_NUMBER_NAMES,
    is_blank,
    is_likely_hand,
    is_number_list,
    is_plain_list,
    plain_name,
)
from fourops.apps.data.layout import PROMPT_NAMES, Reading
from fourops.apps.data.rows import TEXT, Row, checked_row, next_cells, unique_names
from fourops.models.errors import InputError, quoted

_MOST_EXTRA_CELLS = 1000
_MOST_TOTALS = 10
_TOO_MANY_CELLS = "it has more cells than the header; put quotes round a list of numbers"
_SUMS_UP = "it sums up the other rows; delete it or, if it is a puzzle, give it another label"


def _spellings(*labels: str) -> frozenset[str]:
    cases = [
        case(label) for label in labels for case in (str, str.title, str.capitalize, str.upper)
    ]
    return frozenset(map("".join, product(("", " "), cases, ("", " ", ":"))))


_TOTALS = _spellings(
    "total", "totals", "subtotal", "grand total", "summe", "gesamt", "合計", "合计", "总计", "総計"
)
# These may as well be a puzzle's kind or level.
_STATISTICS = _spellings("sum", "average", "mean", "median", "count", "min", "max", "平均")


class Cells(NamedTuple):
    """One row of a table that is not empty."""

    line: int
    cells: list[Any] | None
    """None if the quotes do not pair up."""
    text: str = ""
    sums_up: bool = False
    """Whether its formulas are over the rows above it, as those of a total are."""


class Table(NamedTuple):
    header: list[str]
    first_line: int
    """Rows that start before this line are no data."""
    numbers_column: str | None = None
    """Set where there is no header, and the columns go by position from 1."""
    score: tuple[int, int] = (0, 0)
    """How many names of the header are known, and how many it has."""
    has_header: bool = True


def find_header(head: Iterable[Cells], reading: Reading) -> Table | None:
    """The row that names the most known columns, before the first list of numbers."""
    flagged = [reading.numbers_column, reading.target_column, reading.answer_column]
    flagged.append(reading.prompt_column)
    known = {plain_name(name) for names in flagged if names for name in (names, *names.split(","))}
    known = {name for name in known if not name.isdecimal()}
    known |= {*NUMBER_NAMES, *VAGUE_NUMBER_NAMES, *TARGET_NAMES}
    best = of_prompts = None
    has_prose = False
    for line, cells, *_ in head:
        header = _as_header(cells or [])
        names = list(map(plain_name, header))
        hits = sum(name in known or bool(NUMBERED_NAME.fullmatch(name)) for name in names)
        score = hits, sum(map(bool, names))
        if hits and (best is None or score > best.score):
            best = Table(header, line + 1, None, score)
        elif any(is_plain_list(cell, reading.game) for cell in header):
            # Above bare hands, "Problem" is only a title.
            return best
        elif of_prompts is None and any(name in PROMPT_NAMES for name in names):
            of_prompts = Table(header, line + 1, None, score)
        elif of_prompts is not None:
            has_prose |= any(sign.isalpha() for cell in header for sign in cell)
    return best or (of_prompts if has_prose and reading.numbers_column is None else None)


def headerless_table(head: Iterable[Cells], reading: Reading) -> Table:
    """The one column of number lists is the puzzle."""
    records = [(line, _as_header(cells)) for line, cells, *_ in head if cells]
    width = max((len(cells) for _, cells in records), default=0)
    header = [str(position + 1) for position in range(width)]
    if reading.prompt_column is not None and reading.numbers_column is None:
        return Table(header, 1, has_header=False)
    while len(records) > 1 and _is_title(records[0][1], reading):
        records.pop(0)
    if not records:
        return Table(header, 1, has_header=False)
    first_line, first = records[0]
    if reading.numbers_column is not None:
        return Table(header, first_line, reading.numbers_column, has_header=False)
    named = [pair for _, cells in records for pair in zip(header, cells, strict=False)]
    lists = Counter(name for name, cell in named if is_likely_hand(cell, reading.game))
    lists = lists or Counter(name for name, cell in named if is_number_list(cell, reading.game))
    usual = [name for name, count in lists.items() if 2 * count >= len(records)]
    if len(usual) == 1 and any(character.isdecimal() for cell in first for character in cell):
        return Table(header, first_line, usual[0], has_header=False)
    if not lists and width == reading.game.hand_size and reading.knows_target:
        return Table(header, first_line, ",".join(header), has_header=False)
    raise InputError(
        f"cannot tell the numbers among the columns {', '.join(map(quoted, first[:30]))}; "
        "give `numbers_column` and `target_column`, or `prompt_column`, by name or by position "
        "as in 1,2,3,4"
    )


def table_rows(records: Iterable[Cells], table: Table, empty: object = "") -> Iterator[Row]:
    return with_totals_marked(_rows_under_header(records, table, empty), is_sheet=True)


def _rows_under_header(records: Iterable[Cells], table: Table, empty: object) -> Iterator[Row]:
    names = unique_names(table.header)
    has_header = table.has_header
    data = (record for record in records if record.line >= table.first_line)
    for line, cells, text, sums_up in data:
        if cells is None:
            yield Row(line, {TEXT: text.rstrip("\r\n")}, "its quotes do not pair up; mend them")
            continue
        first = str(cells[0]).lstrip(" ")
        if has_header and first == table.header[0] and _as_header(cells) == table.header:
            continue
        if first.startswith("#") and len(names) > 1 and all(map(is_blank, cells[1:])):
            continue
        if sums_up:
            yield Row(line, dict(zip(names, chain(cells, repeat(empty)), strict=False)), _SUMS_UP)
        elif len(cells) == len(names):
            yield checked_row(line, dict(zip(names, cells, strict=True)), text)
        elif text and len(cells) > len(names) + _MOST_EXTRA_CELLS:
            yield Row(line, {TEXT: text.rstrip("\r\n")}, _TOO_MANY_CELLS)
        else:
            columns = dict(zip(names, [*cells, *[empty] * (len(names) - len(cells))], strict=False))
            extra = {str(at): c for at, c in enumerate(cells, 1) if at > len(names) and c != empty}
            # In text, a further cell means that the row was split wrongly.
            if has_header and text and not all(map(is_blank, extra.values())):
                yield Row(line, columns | extra, _TOO_MANY_CELLS)
            else:
                yield checked_row(line, columns | extra, text)


def with_totals_marked(rows: Iterator[Row], *, is_sheet: bool = False) -> Iterator[Row]:
    """A label that is not sure marks a row only at the end, and if no puzzle has the like.

    Outside a sheet labels are mostly categories, so none is sure.
    """
    sure, labels = (_TOTALS, _TOTALS | _STATISTICS) if is_sheet else (frozenset(), _TOTALS)

    def has_one_of(labels: frozenset[str], row: Row) -> bool:
        cells = () if isinstance(row.content, str) else row.content.values()
        return any(type(cell) is str and cell in labels for cell in cells)

    for at, row in enumerate(rows):
        if not has_one_of(labels, row):
            yield row
            continue
        run = [row]
        for later in islice(rows, _MOST_TOTALS):
            run.append(later)
            if not has_one_of(labels, later):
                break
        is_end = at > 0 and len(run) <= _MOST_TOTALS and has_one_of(labels, run[-1])
        if not is_end and not has_one_of(sure, row):
            labels = sure
        for each in run:
            yield Row(each.line, each.content, _SUMS_UP) if has_one_of(labels, each) else each


def _as_header(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).lstrip(" ") for cell in cells]


def _is_title(cells: list[str], reading: Reading) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return len(filled) == 1 and not is_number_list(filled[0], reading.game)


# CSV and its kin, with any separator.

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
        if cells and (text[0] == " " or f"{separator} " in text):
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
