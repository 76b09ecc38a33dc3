"""Runs a solver's native code beside the caller, who stays free to see a deadline or Ctrl-C."""

import atexit
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

from fourops.models.errors import UnfinishedError
from fourops.runtime.budget import Budget

T = TypeVar("T")
Watch = Callable[[], object]
"""Called a few times a second during a wait. It may raise, as `Budget.check` does, to end it."""

_POLL_SECONDS = 0.02
_SPELL_SECONDS = 0.2
_STOP_ATTEMPTS = 20

_running: set["SolverThread"] = set()


def as_finished(futures: Iterable[Future[T]], watch: Watch = lambda: None) -> Iterator[Future[T]]:
    """It waits in short spells, since on Windows Ctrl-C does not end a wait for a thread."""
    waiting = set(futures)
    while waiting:
        watch()
        finished, waiting = wait(waiting, _SPELL_SECONDS, FIRST_COMPLETED)
        yield from finished


def result_of(future: Future[T], watch: Watch = lambda: None) -> T:
    return next(as_finished([future], watch)).result()


class SolverThread:
    """A call must return on `interrupt` or, if it is waiting in Python, once `closed` is set."""

    def __init__(self, interrupt: Callable[[], object]) -> None:
        self._interrupt = interrupt
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
        self._calls = queue.SimpleQueue()
        self._latest: Future[Any] | None = None
        self.closed = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        _running.add(self)

    def start(self, call: Callable[[], T]) -> Future[T]:
        self.require_open()
        self._latest = future = Future[T]()
        self._calls.put((call, future))
        return future

    def run(self, call: Callable[[], T], budget: Budget, watch: Watch = lambda: None) -> T:
        future = self.start(call)
        while True:
            budget.check()
            try:
                return future.result(_POLL_SECONDS)
            except TimeoutError:
                watch()

    @property
    def busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def require_open(self) -> None:
        if self.closed:
            raise UnfinishedError("the solver was stopped")

    def close(self) -> None:
        """Stop the solver. One that is slow to stop is left to do so in the background."""
        if self.closed:
            return
        self.closed = True
        self._calls.put(None)
        # Both solvers lose an interrupt that comes just before they start, so it is repeated.
        for _ in range(_STOP_ATTEMPTS):
            if not self.busy:
                return
            self._interrupt()
            self._thread.join(_POLL_SECONDS)
        threading.Thread(target=self._keep_interrupting, daemon=True).start()

    def close_and_wait(self) -> None:
        self.closed = True
        self._calls.put(None)
        self._keep_interrupting()

    def _keep_interrupting(self) -> None:
        while self._thread.is_alive():
            if self.busy:
                self._interrupt()
            self._thread.join(_POLL_SECONDS)

    def _serve(self) -> None:
        for call, future in iter(self._calls.get, None):
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)
        _running.discard(self)


@atexit.register
def _stop_all() -> None:
    """A thread that is still inside a solver when Python ends would abort the process."""
    for thread in _running.copy():
        thread.close_and_wait()
