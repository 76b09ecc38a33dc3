"""Progress on standard error, shown only on a terminal and only once work has taken a while."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Self

from fourops.display.terminal import console

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

_QUIET_SECONDS = 0.5


class Activity:
    """A bar with a status line. It pulses until it is told of a total."""

    def __init__(self, status: Callable[[], str]) -> None:
        self.is_shown = sys.stderr.isatty()
        self._shares_screen = self.is_shown and sys.stdout.isatty()
        self._status = status
        self._done = 0
        self._total: int | None = None
        self._started = self._last_output = time.monotonic()
        self._live: Live | None = None
        self._lock = threading.Lock()
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        if self.is_shown:
            self._thread = threading.Thread(target=self._animate, daemon=True)
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self.is_shown:
            self._thread.join()
        self._hide()

    def advance(self, done: int, total: int | None) -> None:
        self._done, self._total = done, total

    def aside(self) -> AbstractContextManager[None]:
        """Step out of the way of results that go to the same screen."""
        return self._hidden() if self._shares_screen else nullcontext()

    @contextmanager
    def _hidden(self) -> Iterator[None]:
        with self._lock:
            self._hide()
            self._last_output = time.monotonic()
            yield

    def _hide(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None

    def _animate(self) -> None:
        while not self._ended.wait(0.1):
            with self._lock:
                if time.monotonic() - self._last_output > _QUIET_SECONDS:
                    self._draw()

    def _draw(self) -> None:
        from rich.live import Live

        if self._live is None:
            self._live = Live(
                console=console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
            )
            self._live.start()
        self._live.update(self._picture(), refresh=True)

    def _picture(self) -> "RenderableType":
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        elapsed = time.monotonic() - self._started
        count = f"{self._done:,}" if self._done else ""
        if self._total:
            count = f"{self._done:,} of {self._total:,}"
        row = Table.grid(padding=(0, 1))
        row.add_row(
            ProgressBar(self._total, self._done, 30), self._status(), count, f"{elapsed:.0f} s"
        )
        return row
