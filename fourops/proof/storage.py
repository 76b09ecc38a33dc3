"""Certificates in files and on the standard streams."""

import gzip
import json
import sys
from io import BufferedReader
from os import PathLike
from pathlib import Path
from typing import Any

from fourops.models.errors import InputError, UnfinishedError
from fourops.proof import checker
from fourops.runtime.budget import Budget
from fourops.runtime.replacing import replacing

FileName = str | PathLike[str]
STANDARD_STREAM = "-"
"""Only as a string, since Path("./-") is equal to Path("-")."""

# Less is not worth loading the means to measure memory.
_LEAST_BYTES_TO_RESERVE = 1 << 20


def encode(certificate: dict[str, Any]) -> bytes:
    data = (json.dumps(certificate, indent=1) + "\n").encode()
    if len(data) > checker.LARGEST_FILE:
        raise UnfinishedError(f"the certificate would be over {checker.LARGEST_FILE >> 20} MiB")
    return data


def save(data: bytes, name: FileName) -> None:
    if name == STANDARD_STREAM:
        sys.stdout.write(data.decode())
        sys.stdout.flush()
        return
    path = Path(name)
    with replacing(path) as file:
        file.write(gzip.compress(data, 6, mtime=0) if path.suffix.lower() == ".gz" else data)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError.about_file("make the folder", path, error) from None


def load(name: FileName, budget: Budget) -> Any:
    """The JSON that the file holds, or the checker's RejectedError."""

    def on_read(size: int) -> None:
        budget.check()
        if size >= _LEAST_BYTES_TO_RESERVE:
            # Parsing cannot be stopped, and takes the text and the strings that are cut from it.
            budget.reserve(2 * size)

    try:
        with _open(name) as file:
            return checker.read(file, on_read)
    except OSError as error:
        raise InputError.about_file("read", name, error) from None


def _open(name: FileName) -> BufferedReader:
    if name == STANDARD_STREAM:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(name).open("rb")
