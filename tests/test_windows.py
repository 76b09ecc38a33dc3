"""What Windows does differently. `.ci/windows` runs these under Wine."""

import json
import os
import socket
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest
from serving import Server
from support import COMMAND, ENDLESS, cli_process, json_lines, wait_until

import fourops

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="it is for Windows")
if sys.platform == "win32":
    import win32con
    import win32job

    from fourops.runtime.processes import new_job

LONGEST_SECONDS = 150

# It starts a child that is detached, says who they are, and hangs.
SLEEPER = """
import os, subprocess, sys, time
sleep = [sys._base_executable, "-c", "import time; time.sleep(600)"]
child = subprocess.Popen(sleep, creationflags=subprocess.DETACHED_PROCESS)
with open("pids.new", "w") as file:
    print(os.getpid(), child.pid, file=file)
os.rename("pids.new", "pids")
time.sleep(600)
"""
# Only a process of the same console can press Ctrl-C on it.
CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
assert kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""
# It dies as if in the middle of making a worker, which Windows has not yet woken.
DIES_AT_A_BIRTH = """
import os, subprocess, fourops, win32con
start = subprocess.Popen
class Popen(start):
    def __init__(self, command, creationflags, **options):
        start(command, creationflags=creationflags | win32con.CREATE_SUSPENDED, **options)
        os._exit(7)
subprocess.Popen = Popen
fourops.compare("3 8 24", backends="search")
"""
HAS_ANOTHER_CHILD = """
import subprocess, sys, fourops
fourops.compare("3 8 24", backends="search")
sleep = [sys._base_executable, "-c", "import time; time.sleep(600)"]
print(subprocess.Popen(sleep).pid)
"""


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """Where the formulas go. Nothing may be left there."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", None)
    yield
    wait_until(lambda: not list(folder.iterdir()), 30)


@contextmanager
def running(*words, command=COMMAND):
    """The command, in a console of its own. No Python process that it starts may outlast the block.

    A job of our own finds those whose parent has died, and ends every wait for their pipes.
    """
    with subprocess.Popen(
        [*command, *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        creationflags=subprocess.CREATE_NO_WINDOW | win32con.CREATE_SUSPENDED,
    ) as process:
        job = new_job(process.pid, 0)
        alarm = threading.Timer(LONGEST_SECONDS, win32job.TerminateJobObject, [job, 1])
        alarm.start()
        try:
            psutil.Process(process.pid).resume()
            yield process
            with suppress(AssertionError):
                wait_until(lambda: not pythons_in(job), 30)
            assert not pythons_in(job), "these processes outlived the command"
            win32job.TerminateJobObject(job, 1)
            assert "Traceback" not in (errors := process.stderr.read()), errors
            assert alarm.is_alive(), f"the command was stopped after {LONGEST_SECONDS} s"
        finally:
            alarm.cancel()
            win32job.TerminateJobObject(job, 1)


def pythons_in(job):
    """And any process that has no name, as under Wine one that was never woken."""
    pids = win32job.QueryInformationJobObject(job, win32job.JobObjectBasicProcessIdList)
    return [pid for pid in pids if name_of(pid) in ("python.exe", None)]


def name_of(pid):
    with suppress(psutil.Error, OSError):
        return psutil.Process(pid).name()


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def workers_of(process):
    found = []
    for member in family(process):
        with suppress(psutil.Error):
            if "runtime.workers" in " ".join(member.cmdline()):
                found.append(member)
    return found


def require_stop(process, how):
    if how == "kill":
        # In a virtual environment, python.exe only starts the real one. That is the one to kill.
        children = psutil.Process(process.pid).children()
        real = [child for child in children if child.cmdline()[1:3] == COMMAND[1:]]
        (real[0] if real else process).kill()
    else:
        subprocess.run([sys.executable, "-c", CTRL_C, str(process.pid)], check=True, timeout=60)
    code = process.wait(60)
    assert how == "kill" or code == 130


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
@pytest.mark.parametrize("command", ["solve", "compare"])
def test_a_program_and_its_children_end_with_the_command(tmp_path, command, how):
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    program = f'hang=dimacs:"{sys.executable}" sleeper.py'
    only = ["--backends", "hang"] if command == "compare" else []
    with running(command, *"123", "--timeout", "0", "--program", program, *only) as process:
        wait_until((tmp_path / "pids").exists)
        pids = set(map(int, (tmp_path / "pids").read_text().split()))
        assert pids <= {member.pid for member in family(process)}
        require_stop(process, how)


def test_a_program_is_stopped_at_the_deadline(tmp_path, monkeypatch):
    def check(budget):
        if (tmp_path / "pids").exists():
            raise fourops.UnfinishedError("out of time", "time")

    monkeypatch.setattr("fourops.runtime.budget.Budget.check", check)
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    result = fourops.solve("1 2 3", programs={"hang": f'dimacs:"{sys.executable}" sleeper.py'})
    assert (result.status, result.stopped_by) == ("unknown", "time")
    assert not any(psutil.pid_exists(int(pid)) for pid in (tmp_path / "pids").read_text().split())


def test_a_program_runs_by_its_full_path_or_as_a_batch_file(tmp_path, monkeypatch):
    (tools := tmp_path / "tools").mkdir()
    (tools / "solver.py").write_text("""
import sys
from pysat.formula import CNF
from pysat.solvers import Solver
solver = Solver(bootstrap_with=CNF(from_file=sys.argv[1]))
print(*("s SATISFIABLE\\nv", *solver.get_model(), 0) if solver.solve() else ["s UNSATISFIABLE"])
""")
    command = f'"{sys.executable}" {tools / "solver.py"}'
    assert fourops.count("1 2 3 6", programs={"mine": f"dimacs:{command}"}).count == 3
    (tools / "wrapped.bat").write_text(f"@{command} %1\n")
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    assert fourops.solve("1 1 5", programs={"mine": "dimacs:wrapped"}).status == "unsolvable"


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_busy_workers_end_with_the_command(how):
    words = ["compare", *ENDLESS.split(), "--timeout", "0", "--backends", "search"]
    with running(*words) as process:
        wait_until(lambda: any(w.cpu_times().user > 2 for w in workers_of(process)))
        require_stop(process, how)


def test_a_worker_that_is_being_made_ends_with_its_parent():
    with running("-c", DIES_AT_A_BIRTH, command=[sys.executable]) as process:
        assert process.wait() == 7


def test_the_other_children_of_a_program_outlive_it():
    with running("-c", HAS_ANOTHER_CHILD, command=[sys.executable]) as process:
        child = psutil.Process(int(process.stdout.readline()))
        assert process.wait() == 0
        with pytest.raises(psutil.TimeoutExpired):
            child.wait(1)
        child.kill()


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_stopped_batch_loses_nothing_and_resumes(tmp_path, how):
    targets = range(1, 1501)
    (tmp_path / "rows.txt").write_text("".join(f"2 3 5 7 11 = {n}\n" for n in targets))
    (tmp_path / "out.jsonl").write_text("earlier work\n")
    words = ["batch", "rows.txt", "--output", "out.jsonl", "--jobs", "2"]

    def rows_so_far():
        side = tmp_path / "out.jsonl.part"
        return side.read_bytes().split(b"\n")[:-1] if side.exists() else []

    with running(*words) as process:
        wait_until(lambda: workers_of(process) and rows_so_far())
        require_stop(process, how)
    assert (tmp_path / "out.jsonl").read_text() == "earlier work\n"
    kept = rows_so_far()
    done = cli_process(*words, "--resume")
    assert done.returncode == 0, done.stderr
    rows = json_lines((tmp_path / "out.jsonl").read_text())
    assert [int(row["target"]) for row in rows] == list(targets)
    assert rows[: len(kept)] == list(map(json.loads, kept))
    assert {path.name for path in tmp_path.iterdir()} == {"rows.txt", "out.jsonl", "temporary"}


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_the_workers_end_with_the_server(how):
    with running("serve", "--port", "0") as process:
        assert "serving on" in process.stdout.readline()
        assert workers_of(process)
        require_stop(process, how)


def test_the_server_answers_and_outlasts_its_clients(tmp_path, capfd):
    with Server(tmp_path) as server:
        assert b"<title>" in server.send("GET", "/").body
        assert "javascript" in server.send("GET", "/static/js/main.js").headers["Content-Type"]
        with server.asking("solve", numbers=ENDLESS, backend="search") as connection:
            server.wait_for(running=1)
            # So that closing resets it.
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("HH", 1, 0))
        server.wait_for(running=0)
        with ExitStack() as crowd:
            for _ in range(600):
                last = crowd.enter_context(socket.create_connection((server.host, server.port)))
            with suppress(ConnectionError):
                last.recv(1)

        def answer():
            assert server.process.poll() is None
            with suppress(ConnectionError):
                return server.post("solve", numbers=[3, 3, 8, 8], target=24).json

        assert wait_until(answer)["solutions"] == ["8/(3-8/3)"]
    assert "Traceback" not in capfd.readouterr().err


def test_text_comes_through_pipes_whole():
    row = {"numbers": [3, 8], "target": 24, "name": "小町"}
    done = cli_process("batch - --json", input=json.dumps(row, ensure_ascii=False))
    assert "小町" in str(json_lines(done.stdout)), done.stderr
    assert cli_process("solve", input="３ ８ → 24\n").returncode == 0


def test_a_closed_pipe_ends_the_command_quietly():
    with running("solve", *"12345", "10", "--all", "--distinct", "written") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_the_advice_on_a_large_hand_is_true():
    done = cli_process("solve", input="2 3 5 7 9 10 11 = 99991\n" * 8)
    assert "WSL" in done.stderr
    assert "compiler" not in done.stderr
