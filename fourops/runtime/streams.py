"""Keeps a closed or failing standard stream from passing for something else."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Input and output are opened the wrong way round, so that using them fails as it should.
_STAND_IN_MODES = (os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)


def fill_closed_streams() -> None:
    """Otherwise the next file to be opened takes a stream's number, and gets what is printed."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, _STAND_IN_MODES[number])
            os.set_inheritable(descriptor, True)
            stream = os.fdopen(descriptor, "w" if number else "r", closefd=False)
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)


def ignore_failures_of_stderr() -> None:
    """A remark that cannot be written must not change the outcome."""
    old = sys.stderr
    sys.stderr = _Forgiving(old.buffer, old.encoding, "backslashreplace", line_buffering=True)


def recognise_closed_pipe() -> None:
    """Windows calls a write to a pipe that its reader has closed an invalid argument."""
    old = sys.stdout
    if sys.platform == "win32" and not old.isatty():
        file = _Output(old.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(file), old.encoding)


class _Output(io.FileIO):
    def write(self, data: "ReadableBuffer") -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError from None
            raise


class _Forgiving(io.TextIOWrapper):
    def write(self, text: str) -> int:
        with suppress(OSError):
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()
