"""Worker processes as a program meets them. The tests of `compare` and `batch` kill them."""

import subprocess
import sys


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
with closing(WorkerPool()) as pool:
    for name in range(2):
        pool.worker(name).call(logging.getLogger("fourops").warning, "100% plain")
        pool.worker(name).call(warn_once, "no kernels")
warn_once("no kernels")
"""
    assert run_script(tmp_path, script).stderr == "parent: 100% plain\nparent: no kernels\n"
