"""Writes rendered rows as JSON Lines, CSV, Parquet, Arrow or .xlsx, by file name."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import (
    IO,
    TYPE_CHECKING,
    Any,
    BinaryIO,
    Literal,
    NamedTuple,
    get_args,
)

from fourops.apps.data.renderer import Format, Renderer, to_json
from fourops.models.errors import InputError, UnfinishedError, quoted
from fourops.runtime.drafts import Claim, claiming, has_content, is_stream, replacing

if TYPE_CHECKING:
    from fourops.apps.data.arrow import ArrowInput

BatchTask = Literal["solve", "count", "check", "rate", "prove"]
"""The keys of `tasks.TASKS`, for those who name a task without loading what it needs."""
_Append = Callable[[list[Any]], None]

TEXT_FORMATS = ("jsonl", "csv")
STANDARD_OUTPUT = Path("-")

_NOT_ASCII = re.compile(r"[^\x00-\x7e]+")


class SideFile:
    """Holds the finished rows, as text, until the run is over. It outlasts a run that is stopped.

    Rows that other code stored are carried over into a second file, `renewal`, which takes the
    side file's place only once it has them all.
    """

    def __init__(self, claim: Claim, header: bytes) -> None:
        self._claim, self._header = claim, header
        self.target = claim.target
        self.path = self.target.with_name(f"{self.target.name}.part")
        self.renewal = self.target.with_name(f"{self.target.name}.part.new")
        self.kept: Path | None = None
        """Once it is closed, the file that is left with rows in it."""
        self._file: BinaryIO | None = None

    def begin(self, can_resume: bool) -> None:
        """With no rows, unless that would lose some."""
        for path in filter(has_content, (self.path, self.renewal)):
            way = "give `resume` to go on from it" if can_resume else "move it to keep them"
            raise InputError(
                f"{quoted(path, 200)} holds the rows of a run that was stopped; {way}, "
                "or delete it to start again"
            )
        self.renewal.unlink(missing_ok=True)
        self.open(self.path)

    def open(self, path: Path, keep_bytes: int = 0) -> None:
        """From now on, rows go to this one of its two files."""
        if keep_bytes:
            self._file = path.open("r+b")
            self._file.seek(keep_bytes)
            self._file.truncate()
        else:
            self._file = self._claim.create(path)

    def append(self, lines: list[bytes]) -> None:
        assert self._file is not None
        # The header comes with the first rows, so that a file without rows is empty.
        self._file.write(b"".join(lines if self._file.tell() else [self._header, *lines]))
        self._file.flush()

    def end_renewal(self) -> None:
        assert self._file is not None
        os.fsync(self._file.fileno())
        self._file.close()
        self.renewal.replace(self.path)
        self.open(self.path, self.path.stat().st_size)

    def replace_target(self) -> None:
        assert self._file is not None
        self._claim.finish(self._file)

    def close(self, *, keeps_rows: bool) -> None:
        if self._file is None:
            return
        with suppress(OSError):
            self._file.close()
        path, self._file = Path(self._file.name), None
        if keeps_rows and has_content(path):
            self.kept = path
        else:
            path.unlink(missing_ok=True)


class Output(NamedTuple):
    write: _Append | None
    """None where the side file itself is to become the output."""
    side: SideFile | None = None

    def append(self, rows: list[Any], lines: list[bytes] | None = None) -> None:
        """`lines` are the rows for the side file, where the output's format is not text."""
        if self.side is not None:
            self.side.append(lines or rows)
        if self.write is not None:
            self.write(rows)


def format_of(path: Path | None) -> Format:
    suffix = "jsonl" if path is None else path.suffix.lower().removeprefix(".")
    suffix = {"ndjson": "jsonl", "": "jsonl", "feather": "arrow"}.get(suffix, suffix)
    for format in get_args(Format):
        if suffix == format:
            return format  # type: ignore[no-any-return]
    endings = ", ".join(f".{format}" for format in get_args(Format))
    raise InputError(f"cannot write {quoted(path, 200)}; end its name in one of {endings}")


def is_file(path: Path | None) -> bool:
    """Whether rows go to a file, and not to standard output, a device or a pipe."""
    return path is not None and path != STANDARD_OUTPUT and not is_stream(path)


@contextmanager
def open_output(
    path: Path | None,
    renderer: Renderer,
    *,
    has_side_file: bool = False,
    resume: bool | None = None,
    arrow: "ArrowInput | None" = None,
) -> Iterator[Output]:
    """Takes rendered rows, which replace `path` if the block ends well. None or `-` is stdout.

    Args:
        has_side_file: Keep the finished rows if the run is stopped.
        resume: None for a command that cannot. If true, the caller opens the side file.
        arrow: An input whose columns are to go before the rendered ones.
    """
    if path is None or path == STANDARD_OUTPUT:
        yield Output(_write_to_standard_output)
        return
    start = _writer_of(renderer.format, arrow)
    if not has_side_file or is_stream(path):
        with replacing(path) as file, start(file, renderer) as write:
            yield Output(write)
        return
    side = None
    try:
        with claiming(path) as claim, ExitStack() as stack:
            side = SideFile(claim, renderer.header())
            stack.callback(side.close, keeps_rows=True)
            if not resume:
                side.begin(can_resume=resume is not None)
            if renderer.format in TEXT_FORMATS:
                yield Output(None, side)
                side.replace_target()
            else:
                with start(claim.draft, renderer) as write:
                    yield Output(write, side)
                claim.finish(claim.draft)
                side.close(keeps_rows=False)
    except BaseException as error:
        if side is not None and side.kept is not None:
            would_help = resume is not None and not isinstance(error, InputError)
            advice = ", and `resume` goes on from there" if would_help else ""
            error.add_note(f"the finished rows are in {quoted(side.kept, 200)}{advice}")
        raise


def keep_old_file(
    path: Path | None, side: SideFile | None, why: str | None, *, is_bad_input: bool = False
) -> None:
    """For a run in which no row got a verdict. It raises if there is a file to be lost."""
    if path is None or path == STANDARD_OUTPUT or not has_content(path):
        return
    if side is not None:
        side.close(keeps_rows=False)
    message = f"no row got a verdict, so {quoted(path, 200)} is left as it was"
    raise (InputError if is_bad_input else UnfinishedError)(f"{message}; {why}" if why else message)


def _writer_of(
    format: Format, arrow: "ArrowInput | None"
) -> Callable[[IO[bytes], Renderer], AbstractContextManager[_Append]]:
    if format in TEXT_FORMATS:
        return _text_output
    if format == "xlsx":
        from fourops.apps.data.excel import excel_output

        return excel_output
    from fourops.apps.data.arrow import arrow_output

    return partial(arrow_output, source=arrow)


@contextmanager
def _text_output(file: IO[bytes], renderer: Renderer) -> Iterator[_Append]:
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
