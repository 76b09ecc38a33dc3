"""Worker processes as a program meets them. The tests of `compare` and `batch` kill them."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from fourops.runtime.workers import WorkerError, WorkerPool


def run_script(tmp_path, text):
    (script := tmp_path / "script.py").write_text(text)
    return subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)


def test_a_script_needs_no_main_guard(tmp_path):
    script = """
import fourops
print("started", flush=True)
print(fourops.compare([3, 8], 24, backends="search").results[0].status)
"""
    done = run_script(tmp_path, script)
    assert (done.returncode, done.stdout, done.stderr) == (0, "started\nsolved\n", "")


def test_a_warning_from_many_workers_is_given_once(tmp_path):
    script = """
import logging
from contextlib import closing
from fourops.runtime.budget import warn_once
from fourops.runtime.workers import WorkerPool

logging.basicConfig(format="parent: %(message)s")
with closing(WorkerPool(2)) as pool:
    for worker in (pool.new_worker(), pool.new_worker()):
        worker.call(logging.getLogger("fourops").warning, "100% plain")
        worker.call(warn_once, "no kernels")
warn_once("no kernels")
"""
    assert run_script(tmp_path, script).stderr == "parent: 100% plain\nparent: no kernels\n"


def test_a_pool_lends_a_living_worker_of_the_kind_to_one_borrower_at_a_time():
    with closing(WorkerPool(2)) as pool:
        with pool.borrowed("z3") as first:
            pass
        with pool.borrowed("sat") as other, pool.borrowed("z3") as again:
            assert again is first is not other
            with pool.borrowed("z3") as second:
                assert second is not first
            with pytest.raises(WorkerError, match="exited with code 7"):
                first.call(os._exit, 7)
        with pool.borrowed("z3") as living:
            assert living is second
    assert not (other.alive or second.alive)
    with pytest.raises(WorkerError, match="stopped"), pool.borrowed("z3"):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="there it needs the code for jobs")
def test_the_guard_imports_nothing_of_fourops_but_what_the_package_does(tmp_path):
    script = """
import sys, fourops
loaded = set(sys.modules)
import fourops.runtime.guard
added = sys.modules.keys() - loaded
print(*sorted(name for name in added if name.startswith(("fourops.", "psutil"))))
"""
    assert run_script(tmp_path, script).stdout == "fourops.runtime fourops.runtime.guard\n"
