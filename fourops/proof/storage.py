"""Certificates in files and on the standard streams."""

import gzip
import json
import re
import sys
from contextlib import suppress
from io import BufferedReader
from os import PathLike
from pathlib import Path
from typing import Any

from fourops.models.errors import InputError, UnfinishedError, UnsupportedError, quoted
from fourops.models.puzzle import Puzzle
from fourops.models.records import json_value
from fourops.proof import checker
from fourops.proof.header import header_of
from fourops.runtime.budget import Budget
from fourops.runtime.replacing import remove_abandoned_drafts, replacing

FileName = str | PathLike[str]
STANDARD_STREAM = "-"
"""Only as a string, since Path("./-") is equal to Path("-")."""

# Less is not worth loading the means to measure memory.
_LEAST_BYTES_TO_RESERVE = 1 << 20
_ROW_FILE = re.compile(r"[1-9][0-9]{0,17}\.json")
_CLAIM = ("format", "numbers", "target", "rules", "require")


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


def prepare_folder(folder: Path) -> dict[int, Path]:
    """Makes it, or clears it of what killed runs left. Gives the file that it has for each row."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(folder)
        return {int(path.stem): path for path in folder.iterdir() if _ROW_FILE.fullmatch(path.name)}
    except OSError as error:
        raise InputError.about_file("make the folder", folder, error) from None


def require_same_puzzle(path: Path, puzzle: Puzzle) -> None:
    """That the file is a certificate of this puzzle, so that replacing it loses nothing."""
    # A puzzle that no certificate can state replaces none.
    with suppress(UnsupportedError):
        _require_same_claim(path, header_of(puzzle.numbers, puzzle.rules, puzzle.target))


def save_beside_others(data: bytes, path: Path) -> None:
    """Into a folder in which another run may have put a file of that name meanwhile."""
    with replacing(path) as file:
        if path.exists():
            _require_same_claim(path, json.loads(data))
        file.write(data)


def _require_same_claim(path: Path, certificate: dict[str, Any]) -> None:
    stored = None
    with suppress(checker.RejectedError):
        stored = load(path, Budget())
    stored = stored if isinstance(stored, dict) else {}
    # A stored number past 2^53 may be an integer, where ours is a string.
    if any(json_value(stored.get(key)) != certificate.get(key) for key in _CLAIM):
        raise InputError(
            f"{quoted(path, 200)} is not a certificate of the puzzle in row {path.stem}, and would "
            "be replaced; choose another folder for `certificates`, or delete the file"
        )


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
