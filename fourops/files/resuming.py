"""Reads back the output of an interrupted batch, and checks that it belongs to this input."""

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from fourops.files.columns import Record
from fourops.files.csv_cells import next_cells
from fourops.files.rendering import Format, Renderer
from fourops.files.rows import Row
from fourops.files.stamping import STAMP, VERSION
from fourops.models.errors import InputError, quoted

_ROW_STARTS = (b'{"numbers":', b'{"status":', b'{"correct":')


class _ForeignFileError(Exception):
    pass


def stored_version(path: Path, format: Format) -> int:
    """The version of the format in which an output was begun; today's if none was."""
    with suppress(OSError, csv.Error, _ForeignFileError), path.open("rb") as file:
        if format == "csv":
            lines = (line.decode(errors="replace") for line in file if line.endswith(b"\n"))
            header = next_cells(csv.reader(lines, strict=True))
            return 1 if header and header[-1] == STAMP else VERSION
        for stored, _ in _json_records(file):
            return 1 if str(stored.get(STAMP)).startswith("v1-") else VERSION
    return VERSION


def finished_rows(
    path: Path,
    renderers: list[Renderer],
    stamp_of: Callable[[Record], str],
    rows: Iterator[tuple[int, Row]],
) -> Iterator[tuple[Record, Row, int]]:
    """Each whole stored row, the input row that it answers, and the offset at which it ends.

    It takes just those rows from `rows`. A last row that was cut short is left out. The first of
    `renderers` is the file's; a header that was cut short may be that of any.
    """

    def refusal(why: str) -> InputError:
        return InputError(f"cannot resume {quoted(path, 200)}: {why}; choose another output")

    try:
        with path.open("rb") as file:
            is_csv = renderers[0].format == "csv"
            for stored, end in _csv_records(file, renderers) if is_csv else _json_records(file):
                number, row = next(rows, (0, None))
                stamp = str(stored.get(STAMP))
                if not stamp.startswith(("v1-", f"v{VERSION}-")):
                    raise refusal("it is not batch output of a version that is known")
                if row is None:
                    raise refusal("it has more rows than the input")
                is_ours = stamp == stamp_of(row.columns()[0]) or _was_unreadable(stored, row)
                if not is_ours or str(stored.get("row")) != str(number):
                    raise refusal(f"row {number} was made from other input or rules")
                yield stored, row, end
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError.about_file("read", path, error) from None
    except _ForeignFileError:
        raise refusal("it was made from other input or rules, or is damaged") from None


def _was_unreadable(stored: Record, row: Row) -> bool:
    """Version 1 stamped the bare text of some lines that are now read as columns."""
    message = f"line {row.line}: its quotes do not pair up"
    return stored[STAMP].startswith("v1-") and str(stored.get("message")).startswith(message)


def _json_records(file: IO[bytes]) -> Iterator[tuple[Record, int]]:
    end = 0
    for line in file:
        # A torn row is dropped, but someone else's one-line file must not be taken for one.
        could_be_ours = end or any(start.startswith(line[: len(start)]) for start in _ROW_STARTS)
        is_torn = not line.endswith(b"\n")
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if is_torn and could_be_ours:
                return
            raise _ForeignFileError from None
        if not isinstance(record, dict) or (is_torn and STAMP not in record):
            raise _ForeignFileError
        if not is_torn:
            end += len(line)
            yield record, end


def _csv_records(file: IO[bytes], renderers: list[Renderer]) -> Iterator[tuple[Record, int]]:
    header = renderers[0].header()
    if (begun := file.read(len(header))) != header:
        if file.read(1) or not any(each.header().startswith(begun) for each in renderers):
            raise _ForeignFileError
        return
    end, names, own = len(header), list(renderers[0].columns), renderers[0].own_columns

    def whole_lines() -> Iterator[str]:
        nonlocal end
        for line in file:
            if line.endswith(b"\n"):
                end += len(line)
                yield line.decode(errors="replace")

    reader = csv.reader(whole_lines(), strict=True)
    try:
        while (cells := next_cells(reader)) is not None:
            if len(cells) != len(names):
                raise _ForeignFileError
            # A column of the user's called `correct` or `level` is not to be counted as ours.
            yield _as_record({n: c for n, c in zip(names, cells, strict=True) if n in own}), end
    except csv.Error:
        # At the very end, that is a row torn inside a quoted cell.
        if file.read(1):
            raise _ForeignFileError from None


def _as_record(cells: Record) -> Record:
    """The cells that a summary counts, typed as they are in JSON."""
    for name in ("correct", "complete", "samples", "level"):
        if name in cells:
            with suppress(ValueError):
                cells[name] = json.loads(cells[name] or "null")
    return cells
