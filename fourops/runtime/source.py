"""Tells this code from any other. Commits with one version number may differ in verdicts."""

import os
import zlib
from functools import cache

from fourops.models.errors import InputError

OTHER_SOURCE = (
    "a worker of the cluster has another version or commit of fourops, whose verdicts may differ; "
    "install this very one on every worker, and start them again"
)


@cache
def source_digest() -> str:
    """Eight hexadecimal digits, the same wherever and however this source is installed."""
    return f"{_checksum(os.path.dirname(os.path.dirname(__file__)), 0):08x}"


def _checksum(folder: str, so_far: int) -> int:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        stem, _, suffix = entry.name.partition(".")
        if stem and suffix in ("py", "pyx", "pxd"):
            with open(entry, "rb") as file:
                # Git may change the ends of lines on Windows.
                so_far = zlib.crc32(entry.name.encode() + file.read().replace(b"\r", b""), so_far)
        elif entry.is_dir() and stem not in ("", "__pycache__"):
            so_far = _checksum(entry.path, so_far)
    return so_far


def require_source(digest: str) -> None:
    """Run by a cluster's worker before it loads each task. One without this module fails too."""
    if digest != source_digest():
        raise InputError(OTHER_SOURCE)
