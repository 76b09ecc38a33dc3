"""Writes Excel workbooks, through openpyxl."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from fourops.files.rendering import Renderer, as_text
from fourops.models.errors import InputError

try:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
except ImportError:
    raise InputError.missing_extra("an .xlsx file", "excel") from None

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_LARGEST_NUMBER = 10**15
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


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
