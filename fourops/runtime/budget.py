"""The time and memory that one puzzle may take, and what long work reports on the way."""

import math
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from fourops.models.errors import InputError, UnfinishedError, quoted

if TYPE_CHECKING:
    from fourops.runtime.checkpoint import Checkpoint

DEFAULT_TIMEOUT = 60.0
DEFAULT_MEMORY = 4 << 30

# Quick puzzles end before the first look at memory, and so never load the means to look.
FIRST_LOOK_SECONDS = 0.25
_MEMORY_POLL_SECONDS = 0.02
_SIZE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b)?", re.IGNORECASE)

# Work reports to nobody in particular, as it would log, so no caller between has to pass it on.
_watcher: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)
_given: set[str] = set()
_lock = threading.Lock()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def read_memory(size: int | str) -> int:
    """Bytes, from a count of bytes or a size such as `512M` or `4GiB`."""
    if type(size) is int and size > 0:
        return size
    match = _SIZE.fullmatch(str(size).strip())
    if not match or not float(match[1]):
        raise InputError(f"memory cannot be {quoted(size)}; give a size such as 512M or 4G")
    return int(float(match[1]) * 1024 ** ("kmgt".index(match[2].lower()) + 1))


class Sharing(NamedTuple):
    """How the work on one hard puzzle is shared out, and where what is finished is kept."""

    jobs: int | None = None
    scheduler: str | None = None
    checkpoint: "Checkpoint | None" = None


class Budget:
    """The time and memory that one puzzle may take. A back end's long loops call `check` often."""

    sharing = Sharing()

    def __init__(
        self,
        timeout: float | None = None,
        memory: int = DEFAULT_MEMORY,
        resident_bytes: Callable[[], int] = lambda: 0,
    ) -> None:
        self.timeout = timeout or math.inf
        self.memory = memory
        self._resident_bytes = resident_bytes
        self._resident_at_start: int | None = None
        self._started = time.monotonic()
        self._next_look = min(self.timeout, FIRST_LOOK_SECONDS)

    @property
    def elapsed(self) -> float:
        """The seconds that have been spent."""
        return time.monotonic() - self._started

    def check(self) -> None:
        """Raise `UnfinishedError` if time or memory is spent."""
        elapsed = time.monotonic() - self._started
        if elapsed < self._next_look:
            return
        if elapsed >= self.timeout:
            raise UnfinishedError(f"out of time after {self.timeout:g} s; raise `timeout`", "time")
        self.reserve(0)
        self._next_look = min(self.timeout, elapsed + _MEMORY_POLL_SECONDS)

    def reserve(self, size: int) -> None:
        """Check that the process may grow by `size` bytes more."""
        resident = self._resident_bytes()
        if self._resident_at_start is None:
            self._resident_at_start = resident
            self._next_look = min(self._next_look, self.elapsed + _MEMORY_POLL_SECONDS)
        if resident - self._resident_at_start + size > self.memory:
            limit = f"{self.memory / 2**20:g} MiB"
            raise UnfinishedError(f"out of memory at {limit}; raise `memory`", "memory")

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For time that is not the puzzle's, such as importing a solver."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._started += time.monotonic() - began


def report_share(share: float) -> None:
    """Say roughly what share of the work is done, from 0 to 1. A lower one starts a new stage."""
    if (watcher := _watcher.get()) is not None:
        watcher(share)


@contextmanager
def watching(watcher: Callable[[float], None]) -> Iterator[None]:
    """Receive what work in this thread reports.

    >>> with watching(print):
    ...     report_share(0.25)
    0.25
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def warn_once(message: str) -> None:
    """Log the message on the "fourops" logger, unless this process or a worker of it has."""
    import logging

    with _lock:
        if message in _given:
            return
        _given.add(message)
    logging.getLogger("fourops").warning(message)
