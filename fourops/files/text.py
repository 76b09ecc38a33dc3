"""Opens the user's text for reading, and guards it against being overwritten."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import cast

import webencodings

from fourops.models.errors import InputError, quoted

STANDARD_INPUT = Path("-")
PARQUET_SUFFIXES = (".parquet", ".pq")

_UNDECODED = re.compile("[\udc80-\udcff]")


def suffix_of(path: Path) -> str:
    """The ending that says what the file holds, `.gz` aside."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines with their endings. An encoding that the web knows is read as browsers read it.

    Browsers let a byte-order mark outrank the name.
    A byte that cannot be decoded becomes a lone surrogate, so that it spoils only its own row.
    """
    try:
        with _open(path) as binary:
            if webencodings.lookup(encoding):
                encoding = webencodings.decode(binary.peek(3)[:3], encoding)[1].codec_info.name
            text = io.TextIOWrapper(binary, encoding, "surrogateescape", newline="")
            if first := text.readline():
                yield from chain([first.lstrip("\ufeff")], text)
    except LookupError:
        raise InputError(f"there is no encoding {quoted(encoding)}; try utf-8 or cp1252") from None
    except OSError as error:
        raise InputError.about_file("read", path, error) from None
    except (UnicodeError, EOFError, zlib.error):
        raise InputError(
            f"{quoted(path, 200)} is cut off, damaged or not {encoding}; save it again"
        ) from None


def require_decoded(text: str) -> None:
    if not text.isascii() and _UNDECODED.search(text):
        raise InputError(
            'the text is in another encoding; save it as UTF-8, or name it: `encoding="cp1252"`'
        )


def require_apart(output: Path | None, *inputs: Path) -> None:
    if output is None or output == STANDARD_INPUT:
        return
    for path in inputs:
        if (
            output.suffix.lower() in PARQUET_SUFFIXES
            and path.is_dir()
            and path.resolve() in output.resolve().parents
        ):
            raise InputError(f"{quoted(output, 200)} is among the input; choose another output")
        with suppress(OSError):
            source = sys.stdin.fileno() if path == STANDARD_INPUT else path
            if os.path.samestat(os.stat(source), os.stat(output)):
                raise InputError(f"{quoted(output, 200)} is also the input; choose another output")


def _open(path: Path) -> io.BufferedReader:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if path.suffix.lower() == ".gz":
        return io.BufferedReader(cast(io.RawIOBase, gzip.open(path)))
    return open(path, "rb")
