"""The worker processes: who gets one, for how long, and with how much memory."""

import asyncio
import logging
import math
import os
import queue
import threading
import time
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar

import psutil

from fourops.backends.registry import DEFAULT_BACKENDS
from fourops.models.errors import InputError, UnfinishedError
from fourops.models.rules import Rules
from fourops.runtime.budget import usable_cores
from fourops.runtime.workers import Worker, WorkerError, WorkerPool
from fourops.web import requests
from fourops.web.answers import ANSWERS, Reply, Update, encode, refusal

T = TypeVar("T")
OnUpdate = Callable[[Update], Awaitable[None]]

_WATCH_SECONDS = 0.1
_STOPPING = refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping")
_FULL = refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is busy; try again in a moment")
_TOO_MANY_LONG_JOBS = refusal(
    HTTPStatus.SERVICE_UNAVAILABLE,
    f"the server is busy with {requests.MOST_LONG_JOBS} long jobs; try again when one has ended",
)


class Job(NamedTuple):
    command: str
    keywords: dict[str, Any]
    seconds: float
    """For the whole of it."""
    memory: int
    wants_updates: bool = False


def job_for(command: str, given: dict[str, Any], offered: set[str], wants_updates: bool) -> Job:
    """`given` is what the request holds, and `offered` what it could have held."""
    defaults = {"timeout": requests.DEFAULT_SECONDS, "memory": requests.DEFAULT_MEMORY}
    settings = defaults | given
    keywords = {name: value for name, value in settings.items() if name in offered}
    # As in bulk work, `auto` is search, which is far the quickest. A proof wants a second witness.
    if "backend" in offered and command != "prove" and given.get("backend", "auto") == "auto":
        keywords["backend"] = "search"
    seconds = settings["timeout"]
    if command == "compare":
        rounds = math.ceil(len(given.get("backends", DEFAULT_BACKENDS)) / usable_cores())
        seconds = rounds * (seconds + requests.SECONDS_TO_LOAD_A_SOLVER)
    elif "n" in offered:
        # There the timeout is for each puzzle that is dealt.
        seconds = requests.MOST_SECONDS
    return Job(command, keywords, seconds, settings["memory"], wants_updates)


class _Slot(NamedTuple):
    """Room for one job."""

    worker: Worker
    pid: int
    """Of the worker's Python, which on Windows may be the child of a launcher."""

    def resident_bytes(self) -> int:
        """Of the worker alone. Those that `compare` starts run nothing but budgeted work."""
        with suppress(psutil.Error):
            return psutil.Process(self.pid).memory_info().rss
        return 0


class Pool:
    """Runs jobs. A job is stopped by killing its process, which is then replaced."""

    def __init__(self, size: int = requests.WORKERS) -> None:
        self._size = size
        self._workers = WorkerPool(size)
        # The worker that was used last is the likeliest to have a solver loaded.
        self._idle = asyncio.LifoQueue[_Slot]()
        # A lock serves in order of arrival, which a queue does not.
        self._line = asyncio.Lock()
        self._waiting = 0
        self._running: set[_Slot] = set()
        self._long: set[_Slot] = set()
        self._replacing: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        await asyncio.gather(*(self._add_slot() for _ in range(self._size)))

    def close(self) -> None:
        self._workers.close()

    def load(self) -> dict[str, int]:
        return {"running": len(self._running), "long": len(self._long), "waiting": self._waiting}

    async def run(self, job: Job, on_update: OnUpdate) -> Reply:
        """Cancelling this stops the job."""
        if (slot := await self._take_slot()) is None:
            return _FULL
        self._running.add(slot)
        work = asyncio.create_task(self._work(slot, job, on_update))
        is_reusable = False
        try:
            if stopped := await self._watch(slot, job, work):
                return stopped
            reply = work.result()
            is_reusable = slot.resident_bytes() < requests.SPARE_MEMORY
            return reply
        except WorkerError as error:
            failed = refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"the worker failed: {error}")
            return _STOPPING if self._workers.closed else failed
        finally:
            work.cancel()
            self._release(slot, is_reusable)

    async def _take_slot(self) -> _Slot | None:
        if self._waiting >= requests.MOST_WAITING:
            return None
        self._waiting += 1
        try:
            async with asyncio.timeout(requests.MOST_WAIT_SECONDS), self._line:
                while not (slot := await self._idle.get()).worker.alive:
                    self._release(slot, is_reusable=False)
                return slot
        except TimeoutError:
            return None
        finally:
            self._waiting -= 1

    async def _work(self, slot: _Slot, job: Job, on_update: OnUpdate) -> Reply:
        message: Reply | Update = await self._in_thread(slot.worker.call, begin, job)
        while isinstance(message, Update):
            await on_update(message)
            message = await self._in_thread(slot.worker.call, _next_message)
        return message

    async def _watch(self, slot: _Slot, job: Job, work: asyncio.Task[Reply]) -> Reply | None:
        """Waits for the work to end, or else says why it must. Not all work keeps a budget."""
        started = time.monotonic()
        while True:
            await asyncio.wait([work], timeout=_WATCH_SECONDS)
            if work.done():
                return None
            elapsed = time.monotonic() - started
            if elapsed > job.seconds + requests.GRACE_SECONDS:
                late = f"out of time after {math.ceil(job.seconds)} s; ask for less"
                return refusal(HTTPStatus.GATEWAY_TIMEOUT, late)
            if slot.resident_bytes() > job.memory + 2 * requests.SPARE_MEMORY:
                return refusal(HTTPStatus.GATEWAY_TIMEOUT, "out of memory; ask for less")
            if elapsed > requests.LONG_AFTER_SECONDS and slot not in self._long:
                if len(self._long) >= requests.MOST_LONG_JOBS:
                    return _TOO_MANY_LONG_JOBS
                self._long.add(slot)

    def _release(self, slot: _Slot, is_reusable: bool) -> None:
        self._running.discard(slot)
        self._long.discard(slot)
        if is_reusable:
            self._idle.put_nowait(slot)
        elif not self._workers.closed:
            task = asyncio.create_task(self._replace(slot))
            self._replacing.add(task)
            task.add_done_callback(self._replacing.discard)

    async def _replace(self, slot: _Slot) -> None:
        # Not in one of the pool's threads, which may all be waiting for workers.
        await asyncio.to_thread(slot.worker.kill)
        while not self._workers.closed:
            try:
                await self._add_slot()
                return
            except (WorkerError, OSError) as error:
                if not self._workers.closed:
                    logging.getLogger("fourops").warning("a worker did not start: %s", error)
                    await asyncio.sleep(1)

    async def _add_slot(self) -> None:
        worker = await self._in_thread(self._workers.new_worker)
        try:
            pid = await self._in_thread(worker.call, _warm_up)
        except WorkerError:
            worker.kill()
            raise
        self._idle.put_nowait(_Slot(worker, pid))

    async def _in_thread(self, talk: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self._workers.submit(talk, *arguments))


# The worker's side. A job runs in a thread, so that its updates can be fetched meanwhile.

_messages = queue.SimpleQueue[Reply | Update]()


def _warm_up() -> int:
    """So that no client waits for the imports that ordinary puzzles need. It gives the pid."""
    puzzle = {"numbers": "1 2 3", "target": 7, "backend": "search"}
    ANSWERS["solve"](puzzle | {"all": True, "trees": True}, lambda _: None)
    ANSWERS["rate"]({"numbers": "1 2 3 = 7"}, lambda _: None)
    ANSWERS["play"]({"numbers": "1 2 3 = 7", "typed": "2*3", "advise": True}, lambda _: None)
    ANSWERS["check"]({"answer": "1+2*3", "numbers": "1 2 3 = 7"}, lambda _: None)
    return os.getpid()


def begin(job: Job) -> Reply | Update:
    """The first message of the job. After an update, `_next_message` gives another."""
    if not job.wants_updates:
        return _reply_to(job)
    threading.Thread(target=lambda: _messages.put(_reply_to(job)), daemon=True).start()
    return _next_message()


def _next_message() -> Reply | Update:
    return _messages.get()


def _reply_to(job: Job) -> Reply:
    def tell(news: dict[str, Any]) -> None:
        if job.wants_updates:
            _messages.put(Update(encode(news)))

    try:
        keywords = dict(job.keywords)
        if "rules" in keywords:
            keywords["rules"] = Rules(**keywords["rules"])
        answer = ANSWERS[job.command](keywords, tell)
        reply = answer if isinstance(answer, Reply) else Reply(encode(answer))
    except InputError as error:
        return refusal(HTTPStatus.UNPROCESSABLE_ENTITY, str(error), error.field)
    except (UnfinishedError, MemoryError) as error:
        return refusal(HTTPStatus.GATEWAY_TIMEOUT, str(error) or "out of memory")
    except Exception as error:
        traceback.print_exc()
        return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"the server failed: {error}")
    if len(reply.body) > requests.MOST_REPLY_BYTES:
        too_long = f"the reply would be over {requests.MOST_REPLY_BYTES >> 20} MiB; ask for less"
        return refusal(HTTPStatus.UNPROCESSABLE_ENTITY, too_long)
    return reply
