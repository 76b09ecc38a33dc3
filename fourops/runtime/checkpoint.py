"""What a long run has finished, in a file from which the same command goes on: a stored format.

docs/records.md describes it.
"""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from fourops.models.errors import FouropsError, InputError, quoted
from fourops.runtime.drafts import is_stream, replacing

_FORMAT = "fourops-checkpoint"
_VERSION = 1
_SECONDS_BETWEEN_SAVES = 2.0
_LARGEST_FILE = 16 << 20


class Checkpoint:
    def __init__(self, path: Path, puzzle: dict[str, Any]) -> None:
        """Raises InputError, and leaves the file alone, if it is no checkpoint of this puzzle."""
        self._path = path
        self._puzzle = puzzle
        self.done: dict[str, Any] = self._read()
        self._saved_at = 0.0

    def note(self, name: str, work: Any) -> None:
        """Keep finished work. It reaches the file within moments, if more work follows."""
        self.done[name] = work
        if time.monotonic() > self._saved_at + _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        content = {"format": _FORMAT, "version": _VERSION, "puzzle": self._puzzle}
        content["done"] = self.done
        with replacing(self._path) as file:
            file.write(json.dumps(content | {"checksum": _checksum(content)}).encode() + b"\n")
        self._saved_at = time.monotonic()

    def _read(self) -> dict[str, Any]:
        if str(self._path) == "-" or is_stream(self._path):
            raise InputError("`checkpoint` must name a file")
        try:
            with self._path.open("rb") as file:
                text = file.read(_LARGEST_FILE)
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise InputError.about_file("read", self._path, error) from None
        if not text:
            return {}
        try:
            content = json.loads(text)
            is_whole = content.pop("checksum") == _checksum(content)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            is_whole = False
        if not is_whole or content.get("format") != _FORMAT:
            raise self._refusal("is no checkpoint, or is damaged")
        if content["version"] != _VERSION:
            raise self._refusal("is a checkpoint of a later release")
        if content["puzzle"] != self._puzzle:
            raise self._refusal("is the checkpoint of another puzzle")
        return dict(content["done"])

    def _refusal(self, why: str) -> InputError:
        return InputError(
            f"{quoted(self._path, 200)} {why}; choose another `checkpoint`, or delete the file"
        )


@contextmanager
def checkpointing(path: Path, puzzle: dict[str, Any]) -> Iterator[Checkpoint]:
    """It is saved before any work, so that a bad path costs none, and however the work ends."""
    checkpoint = Checkpoint(path, puzzle)
    checkpoint.save()
    try:
        yield checkpoint
    finally:
        try:
            checkpoint.save()
        except FouropsError as error:
            # The file is still whole, and a verdict or Ctrl-C matters more than its last moments.
            logging.getLogger("fourops").warning("fourops: the checkpoint is behind: %s", error)


def _checksum(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
