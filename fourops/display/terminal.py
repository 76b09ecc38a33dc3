"""Lines for the user: styled by Rich on a terminal, plain in a pipe."""

import json
import math
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Self

from fourops.notation.wording import with_flags
from fourops.runtime.budget import watching

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.live import Live
    from rich.progress import Progress

# Control characters and reordering marks, with which a file's text could drive the terminal.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 0.5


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


class Activity:
    """A bar on standard error, shown only on a terminal and only once work has taken a while.

    It pulses until it is told of a total or of a share done. A timer starts Rich, which draws it,
    so that quick work does not pay for the import.
    """

    def __init__(self, status: Callable[[], str]) -> None:
        self.is_shown = sys.stderr.isatty()
        self._shares_screen = self.is_shown and sys.stdout.isatty()
        self._status = status
        self._done = 0
        self._total: int | None = None
        self._share: float | None = None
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
        self._share = share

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
        elif self._share is not None:
            bar, amount = ProgressBar(1, self._share, 30), self._estimate(self._share)
        row = Table.grid(padding=(0, 1))
        row.add_row(bar, self._status(), f"{elapsed:.0f} s", amount)
        return row

    def _estimate(self, share: float) -> str:
        from rich.progress import TimeRemainingColumn

        (task,) = self._pace.tasks
        if share < task.completed:
            self._pace.reset(task.id)
        self._pace.update(task.id, completed=share)
        left = f", about {TimeRemainingColumn(compact=True).render(task)} left"
        return f"{int(100 * share)}%{left if task.speed else ''}"

    @cached_property
    def _pace(self) -> "Progress":
        from rich.progress import Progress

        # By default it forgets after 30 seconds, and some work reports less often than that.
        pace = Progress(disable=True, speed_estimate_period=math.inf)
        pace.add_task("", total=1)
        return pace
