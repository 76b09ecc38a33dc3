"""A process that runs calls for us, can be killed at any moment, and never outlives its parent.

The libraries for this do not fit. `multiprocessing` and Pebble run the caller's script again if
they spawn, and can deadlock on another thread's lock if they fork. loky starts two more processes,
and makes a short `compare` take half as long again.
"""

import gc
import logging
import os
import pickle
import signal
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from fourops.models.errors import FouropsError
from fourops.runtime.notices import warn_once
from fourops.runtime.processes import Dependent, die_with, python_command, resident_bytes
from fourops.runtime.streams import fill_closed_streams

T = TypeVar("T")


class WorkerError(FouropsError):
    """The process died, or the call raised something that is not one of our own errors."""


class WorkerTimeoutError(WorkerError):
    pass


class Worker:
    def __init__(self) -> None:
        self._dependent = Dependent(python_command(serve, os.getpid()))
        self._process = self._dependent.process
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._overdue = False

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def resident_bytes(self) -> int:
        return resident_bytes(self._process.pid, itself=True)

    def call(self, function: Callable[..., T], *arguments: Any, timeout: float | None = None) -> T:
        """Run the function in the process, which is killed if it takes longer than `timeout`."""
        alarm = self._alarm(timeout)
        try:
            pickle.dump((function, arguments), self._requests)
            self._requests.flush()
            kind, content = pickle.load(self._replies)
            while kind == "warning":
                warn_once(content)
                kind, content = pickle.load(self._replies)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.kill()
            raise self._death() from None
        finally:
            alarm.cancel()
        if kind == "error":
            raise content
        return cast(T, content)

    def kill(self) -> None:
        self._dependent.kill()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _alarm(self, timeout: float | None) -> threading.Timer:
        def ring() -> None:
            self._overdue = True
            self.kill()

        alarm = threading.Timer(min(timeout or 0, threading.TIMEOUT_MAX), ring)
        alarm.daemon = True
        if timeout:
            alarm.start()
        return alarm

    def _death(self) -> WorkerError:
        if self._overdue:
            return WorkerTimeoutError("it overran the deadline and was stopped")
        code = self._process.returncode
        if code < 0:
            return WorkerError(f"its process was ended by a signal: {signal.strsignal(-code)}")
        return WorkerError(f"its process exited with code {code}")


class WorkerPool:
    """Workers by name, each started when it is first wanted and again if it has died."""

    def __init__(self) -> None:
        self._workers: dict[Hashable, Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def worker(self, name: Hashable) -> Worker:
        with self._lock:
            if self._closed:
                raise WorkerError("the work was stopped")
            if name in self._workers and not self._workers[name].alive:
                self._workers.pop(name).kill()
            if name not in self._workers:
                self._workers[name] = Worker()
            return self._workers[name]

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers.values():
            worker.kill()


def serve(parent: int) -> None:
    die_with(parent)
    fill_closed_streams()
    gc.set_threshold(50_000)
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a back end prints must not get among the replies.
    os.dup2(2, 1)

    def reply(kind: str, content: object) -> None:
        replies.write(pickle.dumps((kind, content)))
        replies.flush()

    class Forwarder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            reply("warning", record.getMessage())

    logging.getLogger("fourops").addHandler(Forwarder())
    requests = os.fdopen(0, "rb")
    # These mean that the parent has gone, perhaps in the middle of a message.
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            function, arguments = pickle.load(requests)
            try:
                reply("result", function(*arguments))
            except FouropsError as error:
                reply("error", error)
            except Exception as error:
                reply("error", WorkerError(f"{type(error).__name__}: {error}"))
