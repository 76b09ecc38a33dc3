"""A real Dask scheduler and its workers, on loopback."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from batches import PipedBatch, many_rows, untimed
from support import DATA, ROOT, cli, wait_until

import fourops
from fourops.runtime.budget import watching

pytestmark = pytest.mark.cluster


@contextmanager
def running_cluster(folder, workers, workers_folder=None):
    """The address, the scheduler and the workers. Each imports first from its own folder."""
    # Imported here because it is slow to load, and the default run leaves these tests out.
    from distributed import Client

    def start(folder, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    processes, card = [], folder / "scheduler.json"
    try:
        start(folder, "scheduler", "--port", "0", "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        for _ in range(workers):
            start(workers_folder or folder, "worker", address, "--nthreads", "1", "--no-nanny")
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, processes[0], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path):
    with running_cluster(tmp_path, workers=2) as (address, _, workers):
        yield address, workers


def test_a_cluster_that_loses_a_worker_gives_the_local_rows(tmp_path, cluster):
    address, workers = cluster
    local, remote = tmp_path / "local.jsonl", tmp_path / "remote.jsonl"
    side = tmp_path / "remote.jsonl.part"
    with PipedBatch("--output", remote, "--scheduler", address) as batch:
        batch.feed_until(lambda: side.exists() and side.stat().st_size > 100_000)
        workers[0].kill()
        batch.feed(2000)
    assert batch.returncode == 0
    fourops.batch(many_rows(tmp_path / "a.jsonl", batch.rows_fed), output=local)
    assert untimed(remote) == untimed(local)
    assert fourops.sweep(game="make10", scheduler=address).solvable == 552


def test_one_hard_puzzle_on_a_cluster_that_loses_a_worker(kernels, cluster):
    address, workers = cluster
    hand, shares = "2 3 5 7 9 10 11 13 17 19", []

    def lose_a_worker(share):
        shares.append(share)
        if len(shares) == 5:
            workers[0].kill()

    with watching(lose_a_worker):
        assert not fourops.solve(f"{hand} = 1999993/300007", scheduler=address, timeout=0)
    assert workers[0].wait() and shares[-1] == pytest.approx(1)
    solvable = f"{hand} = 1/{2 * 3 * 5 * 7 * 9 * 10 * 11 * 13 * 19 - 17 * 2}"
    remote = fourops.solve(solvable, scheduler=address, timeout=0)
    assert remote.solutions == fourops.solve(solvable, timeout=0).solutions
    options = {"use": "any", "first_missing": True, "timeout": 0}
    assert fourops.reach("1..10", scheduler=address, **options).first_missing == 231051


def test_certificates_from_a_cluster_are_saved_where_the_batch_runs(tmp_path, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("3 3 8 8 24\n1 1 1 1 24\n")
    with running_cluster(tmp_path, workers=1, workers_folder=elsewhere) as (address, _, _):
        fourops.batch("a.txt", output="a.csv", task="prove", certificates="kept", scheduler=address)
    assert fourops.verify("kept/2.json") and not (elsewhere / "kept").exists()


def test_workers_that_cannot_import_fourops_are_named_as_the_cause(tmp_path):
    (bare := tmp_path / "bare").mkdir()
    (bare / "fourops.py").write_text("raise ModuleNotFoundError('not installed here')")
    with running_cluster(tmp_path, workers=1, workers_folder=bare) as (address, _, _):
        done = cli("batch", DATA / "inputs" / "lines.txt", "--scheduler", address)
    assert (done.returncode, done.stdout) == (3, "")
    assert "cannot import fourops: 'not installed here'" in done.stderr


@pytest.mark.parametrize("is_older", [False, True])
def test_a_worker_with_other_source_is_refused(tmp_path, is_older):
    other = tmp_path / "other" / "fourops"
    shutil.copytree(ROOT / "fourops", other, ignore=shutil.ignore_patterns("__pycache__", "*.c"))
    with (other / "models" / "rules.py").open("a") as file:
        file.write("# Another commit.\n")
    if is_older:
        (other / "runtime" / "source.py").unlink()
    (output := tmp_path / "out.jsonl").write_text("old")
    with running_cluster(tmp_path, workers=1, workers_folder=other.parent) as (address, _, _):
        with pytest.raises(fourops.InputError, match="another version or commit"):
            fourops.batch(DATA / "inputs" / "lines.txt", output=output, scheduler=address)
        with pytest.raises(fourops.InputError, match="another version or commit"):
            fourops.sweep(game="make10", scheduler=address)
    assert output.read_text() == "old"


FATAL_RESULT = """
import os, signal

class Result:
    def __init__(self, chunk):
        (self.scheduler,) = chunk

    def __reduce__(self):
        # The worker pickles a result only when it is fetched.
        os.kill(self.scheduler, signal.SIGKILL)
        return int, ()
"""
FETCH = """
import sys, fatal, fourops
from fourops.runtime import executors
executors._SECONDS_TO_CONNECT = 2
placement = executors.Placement(scheduler=sys.argv[1])
try:
    list(executors.map_chunks(fatal.Result, [int(sys.argv[2])], placement))
except fourops.UnfinishedError as error:
    print(error)
"""


def test_a_scheduler_that_dies_while_a_result_is_fetched(tmp_path):
    (tmp_path / "fatal.py").write_text(FATAL_RESULT)
    with running_cluster(tmp_path, workers=1) as (address, scheduler, _):
        command = [sys.executable, "-c", FETCH, address, str(scheduler.pid)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "lost the work: " in done.stdout) == (0, True), done.stderr
