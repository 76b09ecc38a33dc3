"""Runs calls on a Dask cluster, and turns each way in which that fails into one of our errors.

Dask's `Executor` is not used: its futures never end if fetching a result fails.
"""

import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

from fourops.models.errors import FouropsError, InputError, UnfinishedError, quoted
from fourops.runtime.source import OTHER_SOURCE, require_source, source_digest

T = TypeVar("T")

_SECONDS_TO_CONNECT = 10


class Cluster:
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

    def start(self, call: Callable[[], T]) -> Callable[[], T]:
        """A function that waits for the call's result."""
        sealed = pickle.dumps(
            (_CalledWhenLoaded(partial(require_source, source_digest())), _CalledWhenLoaded(call))
        )
        with self._explaining_failures():
            future = self._client.submit(pickle.loads, sealed, pure=False)

        def wait() -> T:
            with self._explaining_failures():
                return cast(T, future.result()[1])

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
