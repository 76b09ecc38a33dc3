"""Installed solvers as back ends, and every solver of PySAT."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from solvers import PROGRAMS, on, require_program
from support import COMMAND, ROOT, cli, is_gone, json_lines, wait_until

import fourops
from fourops.backends.registry import read_programs

# Its child is a daemon, in a session of its own and with no parent.
SLEEPER = """
import os, subprocess, sys, time
daemon = "setsid sleep 600 > /dev/null & echo $!"
child = int(subprocess.check_output(daemon, shell=True))
with open(os.environ["PIDS"] + ".new", "w") as file:
    print(os.getpid(), child, file=file)
os.rename(os.environ["PIDS"] + ".new", os.environ["PIDS"])
"""


def python(script, format="dimacs"):
    return f"{format}:{shlex.join([sys.executable, '-c', script])}"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where the formulas go. Nothing may be left there."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PIDS", str(tmp_path / "pids"))
    monkeypatch.setattr("tempfile.tempdir", None)
    yield folder
    wait_until(lambda: not list(folder.iterdir()))


def require_gone(pids):
    for pid in map(int, pids.read_text().split()):
        wait_until(lambda pid=pid: not psutil.pid_exists(pid) or is_gone(psutil.Process(pid)))


@pytest.mark.slow
def test_every_kind_of_solver_refutes_a_first_missing_value():
    require_program("cadical")
    done = cli(
        "compare 2 3 5 7 9 463 --json --timeout 0",
        ["--program", f"cadical={PROGRAMS['cadical']}"],
        "--backends z3,z3:model=textbook,cpsat:model=textbook,sat,cadical",
    )
    statuses = [result["status"] for result in json.loads(done.stdout)["results"]]
    assert (done.returncode, statuses) == (0, ["unsolvable"] * 5)


@pytest.mark.slow
def test_a_program_joins_in_unless_others_are_named(scratch):
    programs = on("cvc5")["programs"]
    assert fourops.solve("1 2 3", programs=programs).backend == "cvc5"
    study = fourops.compare("1 2 3", programs=programs, repeat=1, count=True)
    assert [each.backend for each in study.backends] == ["z3", "cpsat", "search", "cvc5"]
    assert (study.agree, study.backends[-1].solver_version) == (True, "cvc5")


def test_a_program_works_in_bulk_and_as_a_second_witness(tmp_path):
    options = on("cadical")
    (tmp_path / "rows.txt").write_text("1 2 3\n1 1 5\n")
    fourops.batch(tmp_path / "rows.txt", output=tmp_path / "out.jsonl", jobs=2, **options)
    rows = json_lines((tmp_path / "out.jsonl").read_text())
    assert [(row["backend"], row["status"]) for row in rows] == [
        ("cadical", "solved"),
        ("cadical", "unsolvable"),
    ]
    assert fourops.sweep(cards="1..2", size=2, target=2, jobs=1, **options).solvable == 2
    assert "cadical" in [each.method for each in fourops.prove("1 1 5", **options).evidence]


@pytest.mark.parametrize("path", [None, "mine"])
def test_a_program_gets_the_users_environment(tmp_path, monkeypatch, path):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    if path:
        monkeypatch.setenv("PYTHONPATH", path)
    seen = tmp_path / "seen.json"
    script = f"import json, os; json.dump(dict(os.environ), open({str(seen)!r}, 'w'))"
    fourops.compare("1 2 3", backends="mine", programs={"mine": python(script)})
    given = json.loads(seen.read_text())
    assert given.get("PYTHONPATH") == path
    assert os.environ.items() <= given.items()


def test_minisat_runs_in_the_wrapper_that_its_message_points_to(tmp_path, monkeypatch):
    require_program("minisat")
    with pytest.raises(fourops.UnfinishedError, match='"Any solver" in docs/backends'):
        fourops.solve("1 2 3", programs={"minisat": "dimacs:minisat"})
    manual = (ROOT / "docs" / "backends.md").read_text("utf-8")
    section = manual.partition("## Any solver")[2].partition("\n## ")[0]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "minisat.sh").write_text(re.search(r"```sh\n(minisat .*?)```", section, re.S)[1])
    assert fourops.count("1 2 3 4 24", programs={"minisat": "dimacs:sh minisat.sh"}).count == 4


@pytest.mark.parametrize(
    ("platform", "command", "words"),
    [
        ("win32", r"C:\tools\cadical.exe -q", (r"C:\tools\cadical.exe", "-q")),
        ("win32", r'"C:\My Tools\sat.exe" a#b', (r"C:\My Tools\sat.exe", "a#b")),
        ("win32", r"'\\host\share\sat.exe'", (r"\\host\share\sat.exe",)),
        ("linux", r"my\ tools/sat a#b", ("my tools/sat", "a#b")),
    ],
)
def test_a_backslash_is_read_as_the_system_reads_it(platform, command, words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.platform", platform)
        patch.setattr("shutil.which", lambda name: name)
        (program,) = read_programs({"x": f"dimacs:{command}"})
    assert program.command == words


def test_a_program_that_cannot_start_is_named(scratch, tmp_path):
    (program := tmp_path / "no-interpreter").write_text("#!/nowhere\n")
    program.chmod(0o755)
    with pytest.raises(fourops.UnfinishedError, match=r"cannot run .*no-interpreter"):
        fourops.solve("1 2 3", programs={"x": f"dimacs:{program}"})


def test_a_programs_memory_counts(scratch):
    hog = python("import time; held = b'x' * (200 << 20); time.sleep(600)")
    assert fourops.solve("1 2 3", programs={"hog": hog}, memory="100M").stopped_by == "memory"


def test_a_program_takes_the_options_of_the_clauses():
    result = fourops.count("1 2 3 6", **on("cadical:model=steps:lemmas=off"))
    assert (result.count, result.model) == (3, "steps")
    assert result.statistics["runs"] == result.statistics["models"] + 1 > 4


def test_z3_runs_as_a_program_too():
    programs = {"mine": f"smt2:{os.path.join(os.path.dirname(sys.executable), 'z3')}"}
    assert fourops.count("1 2 3 6", programs=programs).count == 3


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (python("import os; os.abort()"), "ended by a signal"),
        (python("print('s UNSATISFIABLE', flush=True); import os; os.abort()"), "by a signal"),
        (python("print('s UNSATISFIABLE'); exit(3)"), "exited with 3"),
        (python("print('s UNSATISFIABLE'); exit(10)"), "exited with 10"),
        (python("print('hello')"), "gave no verdict"),
        (python("import os; os.write(1, bytes(range(128, 256)))"), "gave no verdict"),
        (python(""), "gave no verdict"),
        (python("print('infeasible')"), "gave no verdict"),
        (python("print('s UNSATISFIABLE')", "smt2"), "gave no verdict"),
        (python("print(42)"), "gave no verdict"),
        (python("print('sat'); print('unsat')", "smt2"), "gave no verdict"),
        (python("""print('(error "no such logic")'); print('unsat')""", "smt2"), "failed"),
        (python("print('s SATISFIABLE')"), "printed no model"),
    ],
)
def test_a_broken_program_gives_no_verdict(scratch, command, said):
    with pytest.raises(fourops.UnfinishedError, match=said):
        fourops.solve("1 2 3", programs={"broken": command})


def test_endless_output_is_cut_off(scratch, monkeypatch):
    monkeypatch.setattr("fourops.runtime.workers._MOST_OUTPUT", 10_000)
    with pytest.raises(fourops.UnfinishedError, match="printed far more"):
        fourops.solve("1 2 3", programs={"chatty": python("while True: print('c')")})


def test_in_compare_a_crash_is_an_error_and_a_false_model_a_fault(scratch):
    programs = {
        "crash": python("exit(1)"),
        "unsure": python("print('s UNKNOWN')"),
        "liar": python("print('s SATISFIABLE'); print('v 1 0')"),
    }
    results = fourops.compare("1 2 3", backends="search,z3,crash,unsure", programs=programs)
    assert [r.status for r in results.results] == ["solved", "solved", "error", "unknown"]
    assert results.agree
    results = fourops.compare("1 2 3", backends="search,liar", programs=programs)
    assert (results.results[1].status, results.agree) == ("error", False)


def test_a_program_that_ignores_the_reals_gives_no_solution(scratch):
    """Its model satisfies every clause."""
    require_program("cvc5")
    script = """
import subprocess, sys
lines = [line for line in open(sys.argv[1]) if "(= answer" not in line]
subprocess.run(["cvc5", "--lang=smt2"], input="".join(lines), text=True)
"""
    with pytest.raises(fourops.SolverError, match="but it makes"):
        fourops.solve("1 2 97", backend="lax:lemmas=off", programs={"lax": python(script, "smt2")})


def test_a_hanging_program_is_killed_with_its_children(scratch, tmp_path, monkeypatch):
    def check(budget):
        if (tmp_path / "pids").exists():
            raise fourops.UnfinishedError("out of time", "time")

    monkeypatch.setattr("fourops.runtime.budget.Budget.check", check)
    result = fourops.solve("1 2 3", programs={"hang": python(SLEEPER + "time.sleep(600)")})
    assert (result.status, result.stopped_by) == ("unknown", "time")
    require_gone(tmp_path / "pids")


def test_a_child_does_not_outlive_a_program_that_has_answered(scratch, tmp_path):
    command = python(SLEEPER + "print('s UNKNOWN')")
    assert fourops.solve("1 2 3", programs={"parent": command}).status == "unknown"
    require_gone(tmp_path / "pids")


@pytest.mark.parametrize("command", ["solve", "compare"])
def test_nothing_is_left_when_fourops_is_killed(scratch, tmp_path, command):
    program = "hang=" + python(SLEEPER + "time.sleep(600)")
    words = [command, "1", "2", "3", "--timeout", "0", "--program", program]
    with subprocess.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL) as process:
        wait_until((tmp_path / "pids").exists)
        process.kill()
    require_gone(tmp_path / "pids")


def test_nothing_is_left_when_the_guard_is_stopped_too(scratch, tmp_path):
    program = "hang=" + python(SLEEPER + "time.sleep(600)")
    words = ["solve", "1", "2", "3", "--timeout", "0", "--program", program]
    with subprocess.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL) as process:
        wait_until((tmp_path / "pids").exists)
        (guard,) = psutil.Process(process.pid).children()
        guard.terminate()
        require_gone(tmp_path / "pids")
        process.terminate()


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("cadical", "give NAME=FORMAT:COMMAND"),
        ("x=cadical", "needs dimacs: or smt2:"),
        ("x=dimacs:", "has no command"),
        ("x=dimacs:no-such-solver", "cannot run 'no-such-solver'; install it"),
        ("x=dimacs:sh 'open", "no closing quotation"),
        ("a,b=dimacs:sh", "give one word"),
        ("z3=smt2:sh", "z3 is built in"),
    ],
)
def test_a_bad_program_gets_one_line(flag, said):
    done = cli("solve 1 2 3 --program", [flag])
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr


def test_the_command_runs_without_a_shell(scratch, tmp_path):
    with pytest.raises(fourops.UnfinishedError, match="gave no verdict"):
        fourops.solve("1 2 3", programs={"x": f"dimacs:echo > {tmp_path / 'made'}"})
    assert not (tmp_path / "made").exists()


def test_a_row_of_a_file_names_no_program(tmp_path):
    row = {"numbers": [1, 2], "target": 3, "backend": "x", "programs": {"x": "dimacs:false"}}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    done = cli("batch --json --jobs 1", tmp_path / "rows.jsonl")
    assert json.loads(done.stdout)["backend"] == "search"


def pysat_solvers():
    names = pytest.importorskip("pysat.solvers").SolverNames
    return [name for name in vars(names) if name[0] != "_" and name != "cryptosat"]


@pytest.mark.slow
def test_every_solver_of_pysat_counts_refutes_and_keeps_a_deadline():
    for backend in (f"sat:solver={name}" for name in pysat_solvers()):
        assert fourops.count("1 2 3 4 24", backend=backend).count == 4, backend
        assert fourops.solve("1 2 3", length=3, backend=backend).status == "unsolvable", backend
        hard = {"backend": f"{backend}:model=steps", "timeout": 0.3}
        assert fourops.solve("2 3 5 7 9 10 11 13 = 999983", **hard).stopped_by == "time", backend


@pytest.mark.slow
def test_no_solver_of_pysat_touches_the_hosts_signals():
    script = """
import signal, sys, fourops
for name in sys.argv[1:]:
    heard, wanted = [], [signal.SIGALRM, signal.SIGINT, signal.SIGTERM, signal.SIGXCPU]
    for number in wanted:
        signal.signal(number, lambda number, _: heard.append(number))
    signal.alarm(100_000)
    assert fourops.solve("3 3 8 8 24", backend=f"sat:solver={name}").solutions, name
    assert signal.alarm(0) > 90_000, name
    for number in wanted:
        signal.raise_signal(number)
    assert heard == wanted, name
"""
    done = subprocess.run([sys.executable, "-c", script, *pysat_solvers()], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_solver_in_a_worker_outlasts_the_thread_that_started_it():
    with ThreadPoolExecutor(1) as thread:
        solutions = thread.submit(fourops.solutions, "1 2 3 4 24", backend="sat:solver=kissat")
        first = thread.submit(lambda: next(solutions.result())).result()
    assert len({first, *solutions.result()}) == 4


def test_the_memory_of_a_solver_in_a_worker_counts(monkeypatch):
    monkeypatch.setattr("fourops.runtime.workers.Worker.resident_bytes", lambda _: 5 << 30)
    result = fourops.solve("2 3 5 7 9 10 = 999983", backend="sat:solver=kissat:lemmas=off")
    assert result.stopped_by == "memory"


def test_a_missing_extra_is_named():
    script = "import sys; sys.modules['pysat'] = None; from fourops.cli import main; main()"
    words = [sys.executable, "-c", script, "compare", "1", "2", "3", "--backends", "z3,sat"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, 'pip install ".[sat]"' in done.stderr) == (2, True)
