"""Takes a row from a `csv.reader`, with cells as long as a model's reply."""

import csv
import threading
from collections.abc import Iterator

_LONGEST_CELL = 2**31 - 1

# The limit belongs to the whole process. With a stack, the last thread out restores the host's.
_earlier_limits: list[int] = []
_lock = threading.Lock()


def next_cells(reader: Iterator[list[str]]) -> list[str] | None:
    """None at the end. The host's limit on a cell is lifted only while the row is read."""
    with _lock:
        _earlier_limits.append(csv.field_size_limit(_LONGEST_CELL))
    try:
        return next(reader, None)
    finally:
        with _lock:
            csv.field_size_limit(_earlier_limits.pop())
