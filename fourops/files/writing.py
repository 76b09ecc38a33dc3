"""Writes rendered rows as JSON Lines, CSV, Parquet, Arrow or .xlsx, by file name."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, get_args

from fourops.files.rendering import Format, Renderer, to_json
from fourops.models.errors import InputError, UnfinishedError, quoted

if TYPE_CHECKING:
    from fourops.files.arrow_input import ArrowInput

Append = Callable[[list[Any]], None]

TEXT_FORMATS = ("jsonl", "csv")
STANDARD_OUTPUT = Path("-")

_NOT_ASCII = re.compile(r"[^\x00-\x7e]+")


def format_of(path: Path | None) -> Format:
    suffix = "jsonl" if path is None else path.suffix.lower().removeprefix(".")
    suffix = {"ndjson": "jsonl", "": "jsonl", "feather": "arrow"}.get(suffix, suffix)
    for format in get_args(Format):
        if suffix == format:
            return format  # type: ignore[no-any-return]
    endings = ", ".join(f".{format}" for format in get_args(Format))
    raise InputError(f"cannot write {quoted(path, 200)}; end its name in one of {endings}")


@contextmanager
def open_output(
    path: Path | None, renderer: Renderer, *, keep_bytes: int = 0, arrow: "ArrowInput | None" = None
) -> Iterator[Append]:
    """A function that appends rendered rows. With no path, or `-`, to standard output.

    `arrow` is an input whose columns are to go before the rendered ones.
    """
    if path is None or path == STANDARD_OUTPUT:
        yield _write_to_standard_output
        return
    # The imports come before the file is opened, so that a missing extra loses nothing.
    start: Callable[[IO[bytes], Renderer], AbstractContextManager[Append]]
    if renderer.format in TEXT_FORMATS:
        start = partial(_text_output, keep_bytes=keep_bytes)
    elif renderer.format == "xlsx":
        from fourops.files.excel_output import excel_output as start
    else:
        from fourops.files.arrow_output import arrow_output

        start = partial(arrow_output, source=arrow)
    try:
        file = path.open("r+b" if keep_bytes else "wb")
    except OSError as error:
        raise InputError.about_file("write", path, error) from None
    try:
        with file, start(file, renderer) as append:
            yield append
    except OSError as error:
        raise UnfinishedError(
            f"writing {quoted(path, 200)} failed: {error.strerror or error}; "
            "make room and run it again, a batch with `resume`"
        ) from None


@contextmanager
def _text_output(file: IO[bytes], renderer: Renderer, keep_bytes: int) -> Iterator[Append]:
    if keep_bytes:
        file.seek(keep_bytes)
        file.truncate()
    else:
        file.write(renderer.header())

    def append(lines: list[bytes]) -> None:
        file.write(b"".join(lines))
        file.flush()

    yield append


def _write_to_standard_output(lines: list[bytes]) -> None:
    # Escaped, so that no text can drive a terminal, whatever its encoding.
    text = b"".join(lines).decode()
    sys.stdout.write(_NOT_ASCII.sub(lambda signs: to_json(signs[0])[1:-1], text))
    sys.stdout.flush()
