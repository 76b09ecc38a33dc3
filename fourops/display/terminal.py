"""Lines for the user: styled by Rich on a terminal, plain in a pipe."""

import json
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any, Self

from fourops.notation.wording import with_flags
from fourops.runtime.budget import watching

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.live import Live

# Control characters and reordering marks, with which a file's text could drive the terminal.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def harmless(text: str) -> str:
    return text if text.isprintable() else _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(line: str, style: str | None = None) -> None:
    """A line of results."""
    if style and sys.stdout.isatty():
        console().print(harmless(line), style=style, soft_wrap=True)
    else:
        sys.stdout.write(harmless(line) + "\n")
        sys.stdout.flush()


def say_json(record: dict[str, Any]) -> None:
    print(json.dumps(_with_flags_in_messages(record)), flush=True)


def _with_flags_in_messages(record: dict[str, Any]) -> dict[str, Any]:
    if record.get("message"):
        record = record | {"message": with_flags(record["message"])}
    if "results" in record:
        record = record | {"results": list(map(_with_flags_in_messages, record["results"]))}
    return record


def remark(line: str) -> None:
    """A line of diagnostics."""
    print(harmless(line), file=sys.stderr, flush=True)


# Progress on standard error, shown only on a terminal and only once work has taken a while.
#
# Rich draws and refreshes it. A timer starts Rich, so that quick work does not pay for the import.

_QUIET_SECONDS = 0.5
# An estimate from less work than this would be a wild one.
_SECONDS_BEFORE_AN_ESTIMATE = 1.0


class _Estimate:
    """The time left in a stage of work, from its pace since the first report."""

    def __init__(self, share: float, now: float) -> None:
        self._first_share = self.share = share
        self._started = self._updated = now

    def update(self, share: float, now: float) -> None:
        self.share, self._updated = share, now

    def in_words(self) -> str:
        """The share done, and the time left once there is a pace to go by.

        >>> estimate = _Estimate(0.0, now=0)
        >>> estimate.update(0.25, now=10)
        >>> estimate.in_words()
        '25%, about 30 s left'
        """
        percent = f"{int(100 * self.share)}%"
        gained, seconds = self.share - self._first_share, self._updated - self._started
        if not gained or seconds < _SECONDS_BEFORE_AN_ESTIMATE:
            return percent
        return f"{percent}, about {_duration(seconds * (1 - self.share) / gained)} left"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 100 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:,.0f} h"


class Activity:
    """A bar with a status line. It pulses until it is told of a total or of a share done."""

    def __init__(self, status: Callable[[], str]) -> None:
        self.is_shown = sys.stderr.isatty()
        self._shares_screen = self.is_shown and sys.stdout.isatty()
        self._status = status
        self._done = 0
        self._total: int | None = None
        self._estimate: _Estimate | None = None
        self._started = self._last_output = time.monotonic()
        self._live: Live | None = None
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def __enter__(self) -> Self:
        if self.is_shown:
            self._show_later(_QUIET_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._timer is not None:
                self._timer.cancel()
                self._timer = None
            self._hide()

    def advance(self, done: int, total: int | None) -> None:
        self._done, self._total = done, total

    @contextmanager
    def estimating(self) -> Iterator[Self]:
        """Show the bar, with an estimate from what the work inside gives to `report_share`."""
        with self, watching(self._set_share):
            yield self

    def aside(self) -> AbstractContextManager[None]:
        """Step out of the way of results that go to the same screen."""
        return self._hidden() if self._shares_screen else nullcontext()

    @contextmanager
    def _hidden(self) -> Iterator[None]:
        with self._lock:
            if self._live is not None:
                self._hide()
                self._show_later(_QUIET_SECONDS)
            self._last_output = time.monotonic()
            yield

    def _set_share(self, share: float) -> None:
        if self._estimate is None or share < self._estimate.share:
            self._estimate = _Estimate(share, time.monotonic())
        else:
            self._estimate.update(share, time.monotonic())

    def _hide(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None

    def _show_later(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._show)
        self._timer.daemon = True
        self._timer.start()

    def _show(self) -> None:
        from rich.live import Live

        with self._lock:
            if self._timer is None:
                return
            if (early := self._last_output + _QUIET_SECONDS - time.monotonic()) > 0:
                self._show_later(early)
                return
            self._live = Live(
                get_renderable=self._picture,
                console=console(stderr=True),
                refresh_per_second=10,
                transient=True,
                redirect_stdout=False,
            )
            self._live.start(refresh=True)

    def _picture(self) -> "RenderableType":
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        elapsed = time.monotonic() - self._started
        bar, amount = ProgressBar(self._total, self._done, 30), ""
        if self._total:
            amount = f"{self._done:,} of {self._total:,}"
        elif self._done:
            amount = f"{self._done:,}"
        elif self._estimate is not None:
            bar, amount = ProgressBar(1, self._estimate.share, 30), self._estimate.in_words()
        row = Table.grid(padding=(0, 1))
        row.add_row(bar, self._status(), f"{elapsed:.0f} s", amount)
        return row
