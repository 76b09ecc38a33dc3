import csv
import json
import math
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import nullcontext
from fractions import Fraction
from importlib.metadata import version
from itertools import product

import psutil
import pytest
from clocks import time_up_after
from support import COMMAND, DATA, ENDLESS, ROOT, cli, is_gone, json_lines, slow, wait_until

import fourops
from fourops.apps.data.study import summed_up
from fourops.frontend import comparison
from fourops.frontend.task import Task
from fourops.models.puzzle import Puzzle
from fourops.runtime.budget import usable_cores

FAULTY = ["Denier", "Inventor", "Swapper", "OtherSwapper", "Thrower", "Crasher", "Hanger"]


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    """Installs the faulty back ends and the manual's example, through entry points."""
    shutil.copy(DATA / "faulty_backends.py", tmp_path)
    manual = (ROOT / "docs" / "backends.md").read_text("utf-8")
    (tmp_path / "every_tree.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    (info := tmp_path / "faulty-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: faulty\nVersion: 1\n")
    entries = [f"{name.lower()} = faulty_backends:{name}" for name in FAULTY]
    entries.append("trees = every_tree:EveryTree")
    (info / "entry_points.txt").write_text("\n".join(["[fourops.backends]", *entries]))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path)


def compared(arguments):
    done = cli("compare --json", arguments)
    (record,) = json_lines(done.stdout)
    statuses = [result["status"] for result in record["results"]]
    return done.returncode, record["agree"], statuses, record


def test_three_back_ends_agree_on_the_set():
    comparison = fourops.compare([1, 2, 3, 4], 24, count=True, distinct="essential")
    assert comparison.agree is True
    assert [(r.backend, r.count) for r in comparison.results] == [
        ("z3", 3),
        ("cpsat", 3),
        ("search", 3),
    ]


def test_the_table():
    done = cli("compare 1 1 1 1 24")
    assert done.returncode == 0
    assert re.search(r"^z3 +unsolvable .* conflicts", done.stdout, re.M)


def test_the_manuals_back_end_agrees_with_search(plugins):
    assert compared("1 2 3 4 10 --count --backends trees,search")[:2] == (0, True)
    assert cli("solve 3 3 8 8 24 --backend trees").returncode == 0
    assert compared("1 2 3 --concat --backends trees,search")[:3] == (
        3,
        None,
        ["unsupported", "solved"],
    )


def test_a_false_refutation_is_loud(plugins):
    done = cli("compare 3 3 8 8 24 --backends denier,search")
    assert done.returncode == 4
    assert "DISAGREEMENT" in done.stdout
    assert "found by search but not by denier:\n  8/(3-8/3)" in done.stdout
    assert "chatter" not in done.stdout


def test_a_false_solution_fails_its_recheck(plugins):
    assert compared("1 1 1 1 24 --backends inventor,search")[:3] == (
        4,
        False,
        ["error", "unsolvable"],
    )
    assert cli("solve 1 1 1 1 24 --backend inventor").returncode == 4
    assert cli("prove 1 1 1 1 24 --backend inventor").returncode == 4


def test_sets_of_equal_size_can_disagree(plugins):
    code, _, _, record = compared("2 2 4 --count --backends swapper,otherswapper")
    assert (code, [result["count"] for result in record["results"]]) == (4, [1, 1])
    assert [difference["solutions"] for difference in record["differences"]] == [["2+2"], ["2*2"]]


def test_failures_get_their_own_rows_and_cost_the_others_nothing(plugins):
    found = compared("2 2 4 --timeout 3 --backends hanger,crasher,thrower,swapper,search")
    assert found[:3] == (0, True, ["unknown", "error", "error", "solved", "solved"])


def test_a_crash_is_never_read_as_no_solution(plugins):
    assert cli("solve 2 2 4 --backend thrower").returncode == 4
    table = cli("compare 2 2 4 --backends thrower").stdout
    assert "\\x1b[31m[bold]boom" in table


def test_unknown_is_no_disagreement():
    assert compared(f"{ENDLESS} --timeout 0.5 --backends z3,search")[:3] == (
        3,
        None,
        ["unknown"] * 2,
    )


class InThisProcess:
    """A worker whose calls can be watched, and whose time is up after so many looks."""

    def __init__(self, looks):
        self.looks, self.replies, self.is_killed = looks, [], False

    def call(self, function, *arguments, timeout=None):
        with time_up_after(self.looks if function is comparison._solve else math.inf):
            self.replies.append((timeout, function(*arguments)))
        return self.replies[-1][1]

    def kill(self):
        self.is_killed = True


def test_a_listing_that_runs_out_of_time_gives_its_count_and_sends_no_classes(monkeypatch):
    cut_short, whole = InThisProcess(1000), InThisProcess(math.inf)
    workers = {"search": cut_short, "sat": whole}
    monkeypatch.setattr(comparison.WorkerPool, "borrowed", lambda _, n: nullcontext(workers[n]))
    task = Task("all", "search")
    with comparison.Comparer(["search"], task, jobs=1) as comparer:
        (result,) = comparer.compare(
            Puzzle((*range(1, 8),), Fraction(100), fourops.Rules())
        ).results
    assert (result.status, result.stopped_by, result.count > 1) == ("solved", "time", True)
    assert cut_short.is_killed
    assert len(pickle.dumps(cut_short.replies)) < 2000

    with comparison.Comparer(["sat"], task, jobs=1) as comparer:
        comparer.compare(Puzzle((1, 2, 3, 4), Fraction(24), fourops.Rules()))
    # The classes come in a call of their own, which has no deadline.
    timeout, classes = whole.replies[-1]
    assert (timeout, len(classes)) == (None, 4)


@pytest.mark.parametrize(("so_far", "agree"), [(2, None), (3, False)])
def test_a_count_so_far_contradicts_a_lower_whole_count(so_far, agree):
    def entry(count, complete):
        stated = (2, 2), Fraction(4), fourops.Rules(), "search", fourops.Status.SOLVED
        future = Future()
        result = fourops.Result(*stated, count=count, complete=complete)
        future.set_result(comparison._Entry(result, {}))
        return future

    assert comparison._judge([entry(so_far, False), entry(2, True)]).agree is agree


@pytest.mark.parametrize("ending", [slow(signal.SIGINT), signal.SIGKILL])
def test_no_process_outlives_the_command(ending):
    arguments = f"compare {ENDLESS} --timeout 0 --json".split()
    with subprocess.Popen([*COMMAND, *arguments]) as process:
        children = psutil.Process(process.pid).children
        wait_until(lambda: sum(child.cpu_times().user for child in children()) > 3)
        workers = children()
        assert len(workers) == min(3, usable_cores())
        process.send_signal(ending)
        assert process.wait(30) == (130 if ending == signal.SIGINT else -ending)
    wait_until(lambda: all(map(is_gone, workers)), seconds=20)


def test_a_suite_and_its_plot(tmp_path):
    plot = tmp_path / "cactus.png"
    done = cli(
        "compare --backends z3,search --file", DATA / "inputs" / "spreadsheet.csv", "--plot", plot
    )
    assert done.returncode == 0
    assert re.search(r"^z3 +2 +1 +0 +0 ", done.stdout, re.M)
    assert "3 puzzles: 3 agreed" in done.stdout
    assert plot.read_bytes().startswith(b"\x89PNG")


SUITE = "3 3 8 8 = 24\n1 1 1 1 = 24\n2 2 = 4\n"


@pytest.fixture
def suite(tmp_path):
    (path := tmp_path / "suite.txt").write_text(SUITE)
    return path


@pytest.mark.slow
def test_a_row_names_its_model_and_its_processor_time(suite, tmp_path):
    names = "cpsat:model=textbook,z3:model=steps,search"
    fourops.compare(file=suite, backends=names, output=tmp_path / "rows.jsonl")
    rows = json_lines((tmp_path / "rows.jsonl").read_text())
    assert [row["model"] for row in rows] == ["textbook", "steps", None] * 3
    assert all(row["cpu_seconds"] > 0 for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "label"), [("scatter", "search: seconds"), ("scaling", "numbers in the hand")]
)
def test_the_other_plots(suite, tmp_path, kind, label):
    plot = tmp_path / "plot.svg"
    done = cli("compare --backends sat,search --file", suite, "--plot", plot, "--plot-kind", kind)
    assert (done.returncode, label in plot.read_text()) == (0, True)


def test_a_plot_that_cannot_be_drawn_is_refused_before_the_study(suite, tmp_path):
    with pytest.raises(fourops.InputError, match="two back ends"):
        fourops.compare(file=suite, plot=tmp_path / "plot.png", plot_kind="scatter")
    with pytest.raises(fourops.InputError, match="give a file with `plot`"):
        fourops.compare(file=suite, plot_kind="scaling")


def test_a_verdict_names_its_rules():
    done = cli("compare --game four-fours 113 --backends search")
    assert re.search(r"unsolvable.*^rules: .*magnitude 18", done.stdout, re.S | re.M)


def test_a_study_has_a_row_for_each_puzzle_back_end_and_repeat(suite, tmp_path):
    names = ["z3:model=steps:lemmas=off", "z3", "search"]
    output = tmp_path / "rows.jsonl"
    study = fourops.compare(file=suite, backends=names, count=True, repeat=2, output=output, jobs=2)
    rows = json_lines(output.read_text())
    assert [(row["puzzle"], row["repeat"], row["backend"]) for row in rows] == list(
        product([1, 2, 3], [1, 2], names)
    )
    assert [(row["status"], row["count"]) for row in rows[::6]] == [
        ("solved", 1),
        ("unsolvable", 0),
        ("solved", 2),
    ]
    row = rows[1]
    assert row["rules"] == fourops.Rules().as_dict()
    assert row["solver_version"] == f"z3-solver {version('z3-solver')}"
    assert row["statistics"]["clauses"] > 0
    assert row["build_seconds"] + row["solve_seconds"] == pytest.approx(row["seconds"], abs=1e-5)
    assert (study.agree, study.puzzles, len(study.comparisons)) == (True, 3, 6)
    assert [(each.solved, each.unsolvable) for each in study.backends] == [(2, 1)] * 3


def test_a_study_names_what_is_undecided_and_charges_it_twice_the_timeout(plugins, tmp_path):
    (suite := tmp_path / "suite.txt").write_text("2 2 = 4\n1 2 3 = 7\n")
    arguments = ["compare --backends thrower,search --timeout 50 --steps integer --file", suite]
    done = cli(*arguments)
    assert done.returncode == 3
    assert "rules: use all, any order, integer steps" in done.stdout
    assert "undecided by thrower: puzzle 2, 1 2 3 -> 7  (--steps integer)" in done.stdout
    assert re.search(r"median s \(decided\) .* PAR-2", done.stdout)
    assert re.search(r"^thrower +0 +0 +0 +2 +\S+ +- +- +100.000$", done.stdout, re.M)

    (summary,) = json_lines(cli(*arguments, "--json --output", tmp_path / "rows.csv").stdout)
    assert summary["undecided"][1]["numbers"] == [1, 2, 3]
    assert summary["backends"][0]["solver_version"] == "faulty 1"
    with (tmp_path / "rows.csv").open() as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["error", "solved"] * 2


def test_a_summary_takes_the_median_repeat_and_keeps_timeouts_out_of_the_median():
    def comparison(seconds):
        status = fourops.Status.SOLVED if seconds < 10 else fourops.Status.UNKNOWN
        result = fourops.Result(*stated, "z3", status, complete=seconds < 10, seconds=seconds)
        return fourops.Comparison(None, (result,), ())

    stated = (1, 2), Fraction(3), fourops.Rules()
    runs = [comparison(seconds) for seconds in (1, 10, 2, 10, 3, 10, 4, 4, 9)]
    study = summed_up([Puzzle(*stated)] * 3, runs, repeat=3, timeout=10)
    (summary,) = study.backends
    assert (summary.solved, summary.unknown, summary.total_seconds) == (2, 1, 16)
    assert (summary.median_seconds, summary.longest_seconds) == (3, 4)
    assert summary.par2 == pytest.approx((2 + 20 + 4) / 3)
    assert [each.puzzle for each in study.undecided] == [2]


@pytest.mark.slow
def test_without_output_json_is_a_comparison_a_line(suite):
    done = cli("compare --backends z3,search --json --file", suite)
    assert [record["agree"] for record in json_lines(done.stdout)] == [True] * 3


def test_rows_on_standard_output_leave_it_to_them():
    done = cli("compare 1 2 3 --backends search,z3 --repeat 2 --output -")
    assert [row["repeat"] for row in json_lines(done.stdout)] == [1, 1, 2, 2]
    assert "1 agreed" in done.stderr


@pytest.mark.slow
def test_a_study_keeps_to_the_rules_of_each_row(tmp_path):
    puzzle = {"numbers": [3, 3, 8, 8], "target": 24}
    rows = [puzzle | {"rules": {"steps": steps}} for steps in ("rational", "integer")]
    (suite := tmp_path / "suite.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = tmp_path / "rows.csv"
    study = fourops.compare(file=suite, backends="z3,search", output=output)
    assert [rules.steps for rules in study.rules] == ["rational", "integer"]
    assert [(each.solved, each.unsolvable) for each in study.backends] == [(1, 1)] * 2
    again = fourops.compare(file=output, backends="search")
    assert (again.rules, again.backends[0].unsolvable) == (study.rules, 2)


@pytest.mark.slow
def test_a_study_reads_standard_input():
    done = cli("compare --backends search,z3 --repeat 2", input=SUITE)
    assert "3 puzzles: 3 agreed" in done.stdout


def test_one_job_runs_one_process_for_each_back_end(suite):
    counts = []

    def count_workers(*_):
        counts.append(len(set(psutil.Process().children()) - before))

    # Those of earlier tests may end meanwhile.
    before = set(psutil.Process().children())
    fourops.compare(file=suite, backends="search", jobs=1, repeat=3, on_comparison=count_workers)
    assert set(counts) == {1}


@pytest.mark.parametrize("name", ["z3", slow("cpsat"), "search"])
def test_nothing_is_imported_on_a_back_ends_clock(name):
    script = f"""
import sys
from fourops.frontend import comparison
from fourops.notation.puzzle_text import read_puzzle
from fourops.models.games import game_of
puzzles = [read_puzzle(text, None, game_of()) for text in ("7 7", "2 3 5 7 9 10 = 997")]
comparison._warm_up({name!r}, ())
before = set(sys.modules)
for puzzle in puzzles:
    assert comparison._solve(puzzle, comparison.Task(backend={name!r})).complete
print(sorted(set(sys.modules) - before))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"repeat": 0}, "`repeat` cannot be"),
        ({"jobs": 0}, "`jobs` cannot be"),
        ({"backends": "z3:seed=x"}, "seed cannot be"),
        ({"numbers": "1 2 3"}, "exclude each other"),
        ({"plot": "cactus.txt"}, "cannot draw"),
    ],
)
def test_a_refused_study_leaves_its_output_alone(suite, tmp_path, options, said):
    (output := tmp_path / "rows.jsonl").write_text("old")
    with pytest.raises(fourops.InputError, match=said):
        fourops.compare(file=suite, output=output, **options)
    assert output.read_text() == "old"


def test_a_study_does_not_write_over_its_suite(tmp_path):
    (path := tmp_path / "suite.jsonl").write_text(row := '{"numbers": [1, 2], "target": 3}')
    with pytest.raises(fourops.InputError, match="also the input"):
        fourops.compare(file=path, output=path)
    assert path.read_text() == row
