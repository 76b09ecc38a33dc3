"""A real Dask scheduler and two workers, on loopback."""

import json
import subprocess
import sys

import pytest
from distributed import Client
from support import COMMAND, wait_until
from test_batch import many_rows, untimed

import fourops


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    processes, card = [], tmp_path / "scheduler.json"
    try:
        start("scheduler", "--port", "0", "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_rows(tmp_path, cluster):
    address, workers = cluster
    source = many_rows(tmp_path / "a.jsonl", 10_000)
    local, remote = tmp_path / "local.jsonl", tmp_path / "remote.jsonl"
    fourops.batch(source, output=local)

    with subprocess.Popen(
        [*COMMAND, "batch", source, "--output", remote, "--scheduler", address]
    ) as run:
        wait_until(lambda: remote.exists() and remote.stat().st_size > 100_000)
        workers[0].kill()
        assert remote.stat().st_size < 0.9 * local.stat().st_size
    assert run.returncode == 0
    assert untimed(remote) == untimed(local)
    assert fourops.sweep(game="make10", scheduler=address).solvable == 552
