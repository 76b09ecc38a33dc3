"""Processes that run calls or outside programs for us, can be killed, and never outlive us.

The libraries for this do not fit. `multiprocessing` and Pebble run the caller's script again if
they spawn, and can deadlock on another thread's lock if they fork. loky starts two more processes,
and makes a short `compare` take half as long again.
"""

import gc
import logging
import os
import pickle
import signal
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar, cast
from weakref import WeakSet

from fourops.models.errors import FouropsError, ProgramError, quoted
from fourops.runtime.budget import FIRST_LOOK_SECONDS, Budget, warn_once
from fourops.runtime.guard import STREAMS, guard
from fourops.runtime.processes import (
    Dependent,
    die_with,
    python_command,
    resident_bytes,
    start_independent,
)
from fourops.runtime.streams import fill_closed_streams
from fourops.runtime.threads import SolverThread

T = TypeVar("T")

_MOST_OUTPUT = 256 << 20


class WorkerError(FouropsError):
    """The process died, or the call raised something that is not one of our own errors."""


class WorkerTimeoutError(WorkerError):
    pass


class Worker:
    """A Python process that runs one call at a time."""

    def __init__(self) -> None:
        self._dependent = Dependent(python_command(_serve, os.getpid()))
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
    """Workers, and `size` threads that talk to them. Closing it kills every worker."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._workers = WeakSet[Worker]()
        self._idle = defaultdict[str, list[Worker]](list)
        self._lock = threading.RLock()
        self.closed = False

    def submit(self, talk: Callable[..., T], *arguments: Any) -> Future[T]:
        """Runs the function in one of the threads."""
        self._require_open()
        return self._threads.submit(talk, *arguments)

    def new_worker(self) -> Worker:
        with self._lock:
            self._require_open()
            self._workers.add(worker := Worker())
            return worker

    @contextmanager
    def borrowed(self, kind: str = "") -> Iterator[Worker]:
        """An idle worker that has done this kind of work, or else a new one."""
        with self._lock:
            idle = self._idle[kind]
            while idle and not idle[-1].alive:
                idle.pop().kill()
            worker = idle.pop() if idle else self.new_worker()
        try:
            yield worker
        finally:
            with self._lock:
                idle.append(worker)

    def close(self) -> None:
        with self._lock:
            self.closed = True
        for worker in list(self._workers):
            worker.kill()
        self._threads.shutdown(wait=False)

    def _require_open(self) -> None:
        if self.closed:
            raise WorkerError("the work was stopped")


def _serve(parent: int) -> None:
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


class Outcome(NamedTuple):
    exit_code: int
    """Negative for a signal."""
    output: str
    errors: str


class Runner:
    """Runs an outside program on a file, within a budget, and leaves no process or file behind."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="fourops-"))
        self._streams = [self._folder / name for name in STREAMS]
        self._guard = start_independent(python_command(guard, str(self._folder)))
        self._commands = cast(IO[bytes], self._guard.stdin)
        self._replies = cast(IO[bytes], self._guard.stdout)
        self._thread = SolverThread(self._dismiss_guard)

    def run(self, command: Sequence[str], file_name: str, text: str, budget: Budget) -> Outcome:
        """The text goes into a file, which is the command's last argument."""
        file = self._folder / file_name
        try:
            file.write_bytes(text.encode("ascii"))
            call = partial(self._exit_code_of, [*command, str(file)])
            code = self._thread.run(call, budget, partial(self._watch, command[0], budget))
            said = (stream.read_text("utf-8", errors="replace") for stream in self._streams)
            return Outcome(code, *said)
        except OSError as error:
            raise ProgramError(f"cannot run {quoted(command[0], 200)}: {error.strerror}") from None

    def close(self) -> None:
        self._dismiss_guard()
        self._guard.wait()
        self._thread.close()
        self._replies.close()

    def _dismiss_guard(self) -> None:
        with suppress(OSError):
            self._commands.close()

    def _exit_code_of(self, command: list[str]) -> int:
        pickle.dump(command, self._commands)
        self._commands.flush()
        try:
            reply: int | OSError = pickle.load(self._replies)
        except EOFError:
            raise ProgramError(f"the process that ran {quoted(command[0])} was killed") from None
        if isinstance(reply, OSError):
            raise reply
        return reply

    def _watch(self, program: str, budget: Budget) -> None:
        if budget.elapsed > FIRST_LOOK_SECONDS:
            budget.reserve(resident_bytes(self._guard.pid, itself=False))
        if sum(stream.stat().st_size for stream in self._streams if stream.exists()) > _MOST_OUTPUT:
            raise ProgramError(f"{quoted(program)} printed far more than any answer")
