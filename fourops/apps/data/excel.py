"""Excel workbooks, read and written through openpyxl."""

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from fourops.apps.data.columns import is_blank
from fourops.apps.data.layout import Reading
from fourops.apps.data.renderer import Renderer, as_text
from fourops.apps.data.rows import Row
from fourops.apps.data.tables import Cells, Table, find_header, headerless_table, table_rows
from fourops.models.errors import InputError, quoted

try:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import range_boundaries
    from openpyxl.utils.escape import unescape
except ImportError:
    raise InputError.missing_extra("an .xlsx file", "excel") from None

_HEAD = 100
_TYPED_ARITHMETIC = re.compile(r"=[-+*/^()\d. ]+")
_OVER_A_COLUMN = re.compile(r"=[A-Z]+\((?:\d+,)?([A-Z]+)\d+:\1\d+\)")
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_LARGEST_NUMBER = 10**15
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def excel_rows(path: Path, reading: Reading) -> tuple[Iterator[Row], Table]:
    """The rows of the one visible sheet that holds puzzles."""
    with _errors_explained(path), closing(_load(path, data_only=False)) as book:
        titles = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    heads = {}
    for title in titles:
        with closing(_records(path, title)) as records:
            if head := list(islice(records, _HEAD)):
                heads[title] = head
    tables = {t: table for t, head in heads.items() if (table := find_header(head, reading))}
    rivals = list(tables or heads)
    if len(rivals) > 1:
        names = " and ".join(map(quoted, rivals))
        raise InputError(
            f"the sheets {names} could each be the rows; save one as a file of its own"
        )
    if not rivals:
        raise InputError(f"{quoted(path, 200)} holds no puzzles; check the file")
    (title,) = rivals
    table = tables.get(title) or headerless_table(heads[title], reading)
    return table_rows(_records(path, title, table.first_line), table, empty=None), table


@contextmanager
def _errors_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError.about_file("read", path, error) from None
    except (InputError, MemoryError):
        raise
    except Exception:
        # A damaged workbook raises whatever the ZIP or XML layer under openpyxl does.
        raise InputError(f"{quoted(path, 200)} is cut off or not .xlsx; save it again") from None


def _load(path: Path, *, data_only: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(path, read_only=True, data_only=data_only)


def _records(path: Path, title: str, first_data: int | None = None) -> Any:
    """From the line of the `first_data` on, a merged cell holds for each of its rows."""
    with _errors_explained(path), ExitStack() as stack:

        def opened(data_only: bool) -> Any:
            sheet = stack.enter_context(closing(_load(path, data_only=data_only)))[title]
            # Some programs write a size that is too small.
            sheet.reset_dimensions()
            return sheet

        def rows_as_saved() -> Iterator[tuple[int, Any]]:
            yield from enumerate(opened(data_only=True).iter_rows(), 1)

        # Formulas and their saved values come from two passes. The second starts only if needed.
        sheet, saved_rows = opened(data_only=False), rows_as_saved()
        merges = None if first_data is None else _Merges(sheet, first_data)
        for line, row in enumerate(sheet.iter_rows(), 1):
            saved = row
            if formulas := [cell for cell in row if cell.data_type == "f"]:
                saved = next(cells for at, cells in saved_rows if at == line)
            cells = list(map(_value, row, saved))
            while cells and is_blank(cells[-1]):
                cells.pop()
            if cells and merges:
                merges.fill(line, cells)
            if cells:
                # One such cell may be a running total beside a puzzle.
                yield Cells(line, cells, sums_up=sum(map(_sums_its_column, formulas)) > 1)


class _Merges:
    """Cells that are merged over several rows. Only the top one holds the value."""

    def __init__(self, sheet: Any, first_line: int) -> None:
        self._starting: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._open: dict[int, tuple[int, Any]] = {}
        # openpyxl tells of them only if it may hold the whole sheet in memory.
        with sheet._get_source() as xml:
            text = b""
            while piece := xml.read(1 << 20):
                for span in _MERGE.findall(text := text[-100:] + piece):
                    column, first, _, last = range_boundaries(span.decode())
                    if first >= first_line:
                        self._starting[first].append((column - 1, last))

    def fill(self, line: int, cells: list[Any]) -> None:
        """For each row in turn."""
        for column, (last, value) in self._open.items():
            if line <= last:
                cells += [None] * (column + 1 - len(cells))
                cells[column] = value
        for column, last in self._starting.get(line, ()):
            if column < len(cells):
                self._open[column] = last, cells[column]


def _sums_its_column(cell: Any) -> bool:
    span = _OVER_A_COLUMN.fullmatch(str(cell.value).replace("$", ""))
    return span is not None and span[1] == cell.column_letter


def _value(cell: Any, saved: Any) -> Any:
    value = saved.value
    if cell.data_type == "f":
        formula = str(getattr(cell.value, "text", cell.value))
        # An answer typed as =8*3 is the expression, not its value.
        if _TYPED_ARITHMETIC.fullmatch(formula) or (value is None and saved.data_type != "str"):
            return formula
    if isinstance(value, str):
        return unescape(value)
    if type(value) is int and re.fullmatch("00+", saved.number_format):
        return str(value).zfill(len(saved.number_format))
    return value if value is None or isinstance(value, int | float) else str(value)


@contextmanager
def excel_output(file: IO[bytes], renderer: Renderer) -> Iterator[Callable[[list[Any]], None]]:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("results")
    written = 0

    def as_cell(value: Any) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else None
        if isinstance(value, int) and abs(value) < _LARGEST_NUMBER:
            return value
        text = as_text(value).encode(errors="backslashreplace").decode()
        text = _NEEDS_ESCAPE.sub(lambda sign: f"_x{ord(sign[0]):04X}_", text)
        if len(text) > _LONGEST_CELL:
            raise _past_limit(f"row {written} has a cell of over {_LONGEST_CELL:,} characters")
        cell = WriteOnlyCell(sheet, text)
        # Else text that begins with = would be a formula.
        cell.data_type = "s"
        return cell

    def append(rows: list[Any]) -> None:
        nonlocal written
        for row in rows:
            if written == _MOST_ROWS:
                raise _past_limit(f"there are over {_MOST_ROWS - 1:,} rows")
            sheet.append(list(map(as_cell, row)))
            written += 1

    try:
        append([list(renderer.columns)])
        yield append
        book.save(file)
    except BaseException:
        _remove_temporary_file(sheet)
        raise


def _remove_temporary_file(sheet: Any) -> None:
    """openpyxl keeps the rows in one, and has no public way to drop it but to save them."""
    with suppress(Exception):
        sheet.close()
    with suppress(Exception):
        sheet._writer.cleanup()


def _past_limit(what: str) -> InputError:
    return InputError(f"{what}, which .xlsx cannot hold; write .csv, .jsonl or .parquet")
