"""How far one long piece of work has come, for whoever waits for it.

The work reports to nobody in particular, as it would log, so no caller between has to pass it on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watcher: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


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
