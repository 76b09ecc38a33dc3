"""Chunks of work, and the watch that is kept while they run."""

import signal
import threading
from itertools import count, repeat

import psutil
import pytest

from fourops.runtime.executors import Placement, map_chunks


class EnoughError(Exception):
    pass


def raising_at_the_third_call():
    calls = count(1)

    def watch():
        if next(calls) == 3:
            raise EnoughError

    return watch


@pytest.mark.parametrize(("jobs", "in_threads"), [(1, False), (2, True), (2, False)])
def test_results_come_in_order_and_each_is_watched(jobs, in_threads):
    calls = []
    sums = map_chunks(
        sum, range(20), Placement(jobs), 2, in_threads=in_threads, watch=lambda: calls.append(1)
    )
    assert list(sums) == list(range(1, 40, 4))
    assert len(calls) >= 10


def test_a_watch_that_raises_ends_the_processes():
    before = set(psutil.Process().children())
    # Each chunk waits for a signal that never comes.
    signals, watch = repeat(signal.SIGUSR1), raising_at_the_third_call()
    with pytest.raises(EnoughError):
        next(map_chunks(signal.sigwait, signals, Placement(2), 1, watch=watch))
    assert set(psutil.Process().children()) <= before


def test_a_watch_that_raises_ends_the_wait_for_threads():
    release, started = threading.Event(), []

    def hold(chunk):
        started.append(chunk)
        release.wait()

    watch = raising_at_the_third_call()
    try:
        with pytest.raises(EnoughError):
            next(map_chunks(hold, count(), Placement(2), 1, in_threads=True, watch=watch))
    finally:
        release.set()
    assert len(started) <= 2


@pytest.mark.slow
def test_a_watch_is_kept_while_no_worker_has_joined_the_cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        placement = Placement(scheduler=cluster.scheduler_address)
        with pytest.raises(EnoughError):
            next(map_chunks(sum, count(), placement, watch=raising_at_the_third_call()))
