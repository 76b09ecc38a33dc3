"""How a program or the command ends, when solvers still run or its streams do not work."""

import os
import subprocess
import sys

import pytest
from support import COMMAND, DATA, ENDLESS, slow

needs_dev_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")


def python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)


def redirected(arguments, redirection):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *COMMAND, *arguments.split()]
    return subprocess.run(command, capture_output=True, text=True, cwd=DATA, timeout=120)


@pytest.mark.parametrize("backend", ["z3", "cpsat", "sat", slow("sat:solver=kissat"), "search"])
def test_a_program_may_end_in_the_middle_of_a_listing(backend):
    done = python(
        f"import fourops; it = fourops.solutions(game='komachi', backend={backend!r}); next(it)"
    )
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("solver", ["z3", slow("cpsat")])
def test_a_program_may_end_while_another_thread_solves(solver):
    done = python(f"""
import threading, time, fourops
from fourops.runtime import threads
solve = lambda: fourops.solve({ENDLESS!r}, backend={solver!r}, timeout=0)
threading.Thread(target=solve, daemon=True).start()
while not any(thread.busy for thread in threads._running.copy()):
    time.sleep(0.01)
""")
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_listing_that_the_exit_cut_short_does_not_pass_for_whole():
    done = python("""
import atexit, fourops

@atexit.register
def finish():
    try:
        list(it)
    except fourops.UnfinishedError as error:
        print(error)

it = fourops.solutions(game="komachi", backend="cpsat", timeout=0)
next(it)
""")
    assert (done.returncode, done.stdout) == (0, b"the solver was stopped\n")


@pytest.mark.parametrize(
    "redirection", [">&-", pytest.param(">/dev/full", marks=[needs_dev_full, pytest.mark.slow])]
)
@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "--version",
        "solve --help",
        "solve 3 8 24 --backend search",
        "count 1 1 24 --backend search --json",
        "reach 1 2",
        "check 3+8 3 8 24",
        "prove 1 1 24 --backend search",
        "verify stored/certificate-v1-countdown.json",
        "export 3 8 24",
        slow("compare 3 8 24 --backends search"),
        "batch inputs/lines.txt",
        "sweep --game make10 --size 2",
        "generate --game 24 -n 1",
    ],
)
def test_output_that_cannot_be_written_is_unfinished(arguments, redirection):
    done = redirected(arguments, redirection)
    assert (done.returncode, len(done.stderr.splitlines())) == (3, 1), done.stderr


@pytest.mark.parametrize("redirection", ["2>&-", pytest.param("2>/dev/full", marks=needs_dev_full)])
@pytest.mark.parametrize(
    ("arguments", "code", "lines"),
    [
        ("solve 1 x 3", 2, 0),
        ("batch inputs/lines.txt", 0, 3),
        ("solve 1 1 24 --backend search --json", 1, 1),
        slow("compare 3 8 24 --backends search,z3 --json", 0, 1),
    ],
)
def test_remarks_that_cannot_be_written_change_nothing(arguments, code, lines, redirection):
    done = redirected(arguments, redirection)
    assert (done.returncode, len(done.stdout.splitlines())) == (code, lines)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("solve", 2),
        ("batch -", 2),
        ("verify -", 2),
        ("check - 3 8 24", 2),
        ("solve 3 8 24 --backend search", 0),
    ],
)
def test_closed_input_matters_only_if_it_is_read(arguments, code):
    assert redirected(arguments, "<&-").returncode == code


def test_no_stream_at_all():
    assert redirected("solve 3 8 24 --backend search", "<&- >&- 2>&-").returncode == 3
