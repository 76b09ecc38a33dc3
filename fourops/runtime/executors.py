"""Runs chunks of work in order: here, on local threads or processes, or on a Dask cluster."""

import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

from fourops.models.errors import FouropsError, InputError, UnfinishedError, quoted, require_count
from fourops.runtime.budget import usable_cores
from fourops.runtime.source import OTHER_SOURCE, require_source, source_digest
from fourops.runtime.threads import Watch, result_of
from fourops.runtime.workers import WorkerError, WorkerPool

Item = TypeVar("Item")
Done = TypeVar("Done")
Progress = Callable[[int, int | None], None]
"""Told how much is done, and of how much if that is known."""
_Wait = Callable[[Watch], Any]
"""Waits for the result of a call that has been started."""
_Start = Callable[[Callable[[], Any]], _Wait]

# Starting workers takes about this long, so shorter work never starts them.
_SECONDS_ALONE = 0.3
_SECONDS_A_CHUNK = 0.25
_LONGEST_CHUNK = 2500
_CHUNKS_AHEAD_PER_WORKER = 3
_SECONDS_TO_CONNECT = 10
_POLL_SECONDS = 0.02


@dataclass(frozen=True, slots=True)
class Placement:
    """Where bulk work runs."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        require_count("jobs", self.jobs)

    @property
    def processes(self) -> int:
        return self.jobs or usable_cores()


def map_chunks(
    function: Callable[[list[Item]], Done],
    items: Iterable[Item],
    placement: Placement,
    chunk_length: int | None = None,
    *,
    in_threads: bool = False,
    watch: Watch = lambda: None,
) -> Generator[Done, None, None]:
    """The function's result for each chunk, in order, with only a few chunks read ahead.

    Without a set length, chunks are sized as they go to take a fraction of a second.
    `in_threads` is for work that is all in kernels, which release the interpreter's lock.
    `watch` is called before each result, and during a wait for it. If it raises, no more chunks
    start and local processes are killed. A chunk in a thread or on a cluster has to end by itself.
    """
    chunks = _Chunker(items, chunk_length)
    if placement.scheduler is None:
        alone_until = time.monotonic() + (0 if chunk_length else _SECONDS_ALONE)
        while placement.processes == 1 or time.monotonic() < alone_until:
            if not (chunk := chunks.take()):
                return
            watch()
            yield chunks.learn(_timed(function, chunk))
    if not (chunk := chunks.take()):
        return
    with _executor(placement, in_threads) as (start, workers):
        running = deque[_Wait]()
        while chunk or running:
            while chunk and len(running) < _CHUNKS_AHEAD_PER_WORKER * workers:
                running.append(start(partial(_timed, function, chunk)))
                chunk = chunks.take()
            wait = running.popleft()
            yield chunks.learn(wait(watch))


def require_cluster(scheduler: str) -> None:
    """Raises InputError unless a scheduler answers there."""
    _Cluster(scheduler).close()


def _timed(function: Callable[[list[Item]], Done], chunk: list[Item]) -> tuple[Done, float]:
    """The result, and the seconds that an item took."""
    started = time.perf_counter()
    return function(chunk), (time.perf_counter() - started) / len(chunk)


class _Chunker(Generic[Item]):
    def __init__(self, items: Iterable[Item], length: int | None) -> None:
        self._items = iter(items)
        self._is_set = length is not None
        self._length = length or 1

    def take(self) -> list[Item]:
        return list(islice(self._items, self._length))

    def learn(self, timed: tuple[Done, float]) -> Done:
        done, seconds_each = timed
        if not self._is_set:
            fitting = int(_SECONDS_A_CHUNK / max(seconds_each, 1e-9))
            self._length = max(1, min(fitting, 2 * self._length, _LONGEST_CHUNK))
        return done


@contextmanager
def _executor(placement: Placement, in_threads: bool) -> Iterator[tuple[_Start, int]]:
    """A way to start calls, and how many of them run at once."""
    size = placement.processes
    if placement.scheduler is not None:
        with closing(_Cluster(placement.scheduler)) as cluster:
            threads = cluster.count_threads()
            yield cluster.start, placement.jobs or max(threads, 2)
    elif in_threads:
        executor = ThreadPoolExecutor(size)
        try:
            yield lambda call: partial(result_of, executor.submit(call)), size
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
    else:
        with closing(WorkerPool(size)) as pool:
            yield lambda call: partial(result_of, pool.submit(_in_a_worker, pool, call)), size


def _in_a_worker(pool: WorkerPool, call: Callable[[], Done]) -> Done:
    # If the process was killed from outside, another gets one more try.
    for _ in range(2):
        try:
            with pool.borrowed() as worker:
                return worker.call(call)
        except WorkerError as error:
            failure = error
    raise UnfinishedError(f"a worker failed twice: {failure}")


class _Cluster:
    """Runs calls on Dask, and turns each way in which that fails into one of our errors.

    Dask's `Executor` is not used: its futures never end if fetching a result fails.
    """

    def __init__(self, scheduler: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError.missing_extra("`scheduler`", "cluster") from None
        self._address = quoted(scheduler, 200)
        try:
            self._client = distributed.Client(
                scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError):
            raise InputError(
                f"no Dask scheduler answers at {self._address}; start one with 'dask scheduler'"
            ) from None

    def count_threads(self) -> int:
        with self._explaining_failures():
            threads: int = sum(self._client.nthreads().values())
        if not threads:
            logging.getLogger("fourops").warning("fourops: waiting for a Dask worker to join")
        return threads

    def start(self, call: Callable[[], object]) -> _Wait:
        sealed = pickle.dumps(
            (_CalledWhenLoaded(partial(require_source, source_digest())), _CalledWhenLoaded(call))
        )
        with self._explaining_failures():
            future = self._client.submit(pickle.loads, sealed, pure=False)

        def wait(watch: Watch) -> Any:
            watch()
            # A timeout on `result` would also cut short, each time, the fetching of a long one.
            while not future.done():
                time.sleep(_POLL_SECONDS)
                watch()
            with self._explaining_failures():
                return future.result()[1]

        return wait

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except FouropsError:
            raise
        except ImportError as error:
            if (error.name or "").startswith("fourops."):
                raise InputError(OTHER_SOURCE) from None
            raise UnfinishedError(
                f"a worker of the cluster at {self._address} cannot import fourops: "
                f"{quoted(error, 200)}; install this version of it on every worker"
            ) from None
        except Exception as error:
            cause = quoted(f"{type(error).__name__}: {error}", 200)
            raise UnfinishedError(
                f"the cluster at {self._address} lost the work: {cause}; run it again"
            ) from None


class _CalledWhenLoaded:
    """Makes importing fourops a part of the task, which can fail and say why.

    A worker that cannot unpickle the task itself never answers.
    """

    def __init__(self, call: Callable[[], object]) -> None:
        self._call = call

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call, ()
