"""Checkpoints, and one hard puzzle on several cores. test_cluster.py has the same on Dask."""

import json
import shutil
import subprocess

import pytest
from support import COMMAND, DATA, cli, json_lines, wait_until

import fourops
from fourops.search.engine import Search
from fourops.search.ranges import Ranges

large_hands = pytest.importorskip(
    "fourops.search.large_hands", reason="the kernels were not built", exc_type=ImportError
)

HARD = "2 3 5 7 9 10 11 13 17 = 1999993/300007"


@pytest.fixture
def chunks(monkeypatch):
    """The chunks of tasks that were run. The one at `stop` runs out of time."""

    class Chunks(list):
        stop = None

    done, first_in = Chunks(), large_hands._first_in

    def noted(approach, given):
        if len(done) == done.stop:
            raise fourops.UnfinishedError("out of time", "time")
        done.extend(given)
        return first_in(approach, given)

    monkeypatch.setattr(large_hands, "_first_in", noted)
    monkeypatch.setattr(large_hands, "_WORK_WORTH_SHARING", 1)
    return done


@pytest.mark.parametrize(
    "puzzle", ["2 3 5 7 9 10 11 = 3961", "2 3 5 7 9 10 11 = 1/207899", HARD], ids=str
)
def test_a_run_goes_on_from_wherever_it_stopped(tmp_path, chunks, puzzle):
    whole = fourops.solve(puzzle, jobs=1)
    every = list(chunks)
    for stop in {0, len(every) // 2, len(every) - 1}:
        file = tmp_path / f"{stop}.json"
        chunks.clear()
        chunks.stop = stop
        assert fourops.solve(puzzle, jobs=1, checkpoint=file).status == "unknown"
        chunks.stop = None
        resumed = fourops.solve(puzzle, jobs=1, checkpoint=file)
        assert (resumed.status, resumed.solutions) == (whole.status, whole.solutions)
        assert chunks == every
    assert fourops.solve(puzzle, jobs=2).solutions == whole.solutions


def test_a_finished_run_is_not_done_again(tmp_path, chunks):
    assert not fourops.solve(HARD, checkpoint=tmp_path / "a.json")
    chunks.clear()
    assert not fourops.solve(
        " ".join(reversed(HARD.split()[:-2])) + " = 1999993/300007", checkpoint=tmp_path / "a.json"
    )
    assert not chunks


def test_a_verdict_outlives_a_last_save_that_fails(tmp_path):
    (folder := tmp_path / "gone").mkdir()
    options = {"checkpoint": folder / "a.json", "on_solution": lambda _: shutil.rmtree(folder)}
    assert fourops.solve("3 3 8 8 = 24", **options).solutions == ("8/(3-8/3)",)


def test_a_checkpoint_drops_the_holes_that_are_settled(tmp_path, chunks, monkeypatch):
    monkeypatch.setattr(Search, "shares_tables", False)
    file = tmp_path / "a.json"
    assert fourops.reach("1 2 4 11 34 152 1079", first_missing=True, checkpoint=file).complete
    holes, question = json.loads(file.read_text())["done"]
    assert (holes, "-> 6610 " in question) == ("holes", True)


def test_tasks_that_were_cut_another_way_are_done_again(tmp_path, chunks, monkeypatch):
    assert not fourops.solve(HARD, checkpoint=tmp_path / "a.json")
    every, blake2b = len(chunks), large_hands.blake2b
    monkeypatch.setattr(large_hands, "blake2b", lambda text, **size: blake2b(text + b"!", **size))
    assert not fourops.solve(HARD, checkpoint=tmp_path / "a.json")
    assert len(chunks) == 2 * every


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "key", "value"),
    [
        ("solve 2 3 5 7 9 10 11 13 17 19 23 = 19999999/3000017", "status", "unsolvable"),
        ("reach 1..11 --use any --first-missing", "first_missing", 1765186),
    ],
)
def test_a_killed_run_gives_the_same_result(tmp_path, command, key, value):
    file = tmp_path / "run.json"
    words = [*command.split(), "--timeout", "0", "--json", "--checkpoint", str(file)]
    with subprocess.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL) as run:
        try:
            wait_until(lambda: file.exists() and '"tasks"' in file.read_text(), seconds=600)
        finally:
            run.kill()
    assert json_lines(cli(words).stdout)[0][key] == value
    assert [each.name for each in tmp_path.iterdir()] == ["run.json"]


def test_the_holes_in_a_checkpoint_stand_in_for_the_sieve(tmp_path, monkeypatch):
    options = {"first_missing": True, "checkpoint": tmp_path / "a.json"}
    hand, makes = "1 2 4 11 34 152 1079", Ranges._makes

    def until_a_hole(self, target, stop):
        if self._sieve:
            raise fourops.UnfinishedError("out of time", "time")
        return makes(self, target, stop)

    with monkeypatch.context() as patch:
        patch.setattr(Ranges, "_makes", until_a_hole)
        assert 100 < fourops.reach(hand, **options).made_below <= 6610
    monkeypatch.setattr(large_hands.LargeHand, "sieve", None)
    assert fourops.reach(hand, **options).first_missing == 6610


@pytest.mark.parametrize(
    ("name", "call", "key", "value"),
    [
        ("solve", lambda **o: fourops.solve(HARD, **o), "status", "unsolvable"),
        (
            "first-missing",
            lambda **o: fourops.reach("1..9", use="any", first_missing=True, **o),
            "first_missing",
            38103,
        ),
    ],
    ids=["solve", "first missing"],
)
def test_a_stored_checkpoint_goes_on(tmp_path, chunks, name, call, key, value):
    file = shutil.copy(DATA / "stored" / f"checkpoint-v1-{name}.json", tmp_path)
    assert getattr(call(checkpoint=file, jobs=1), key) == value
    assert chunks[0].start > 0


def _with_work_claimed(text):
    content = json.loads(text)
    for work in content["done"].values():
        work["done"] += 1
    return json.dumps(content)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (_with_work_claimed, "damaged"),
        (lambda _: "1 2 3 4 = 10\n", "no checkpoint"),
        (lambda _: "[1]", "no checkpoint"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_left_alone(tmp_path, change, message):
    text = change((DATA / "stored" / "checkpoint-v1-solve.json").read_text())
    (file := tmp_path / "a.json").write_text(text)
    done = cli("solve", HARD, "--checkpoint", file)
    assert (done.returncode, file.read_text()) == (2, text)
    assert message in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        f"solve {HARD}1",
        f"solve 1 {HARD}",
        f"solve {HARD} --use any",
        "reach 2 3 5 7 9 10 11 13 17 --first-missing",
    ],
)
def test_the_checkpoint_of_another_puzzle_is_refused_and_left_alone(tmp_path, command):
    stored = DATA / "stored" / "checkpoint-v1-solve.json"
    file = tmp_path / shutil.copy(stored, tmp_path)
    done = cli(command, "--checkpoint", file)
    assert (done.returncode, file.read_bytes()) == (2, stored.read_bytes())
    assert "another puzzle" in done.stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve 3 3 8 8 24 --backend z3 --checkpoint a", "--backend search"),
        ("solve 3 3 8 8 24 --all --checkpoint a", "one solution"),
        ("solve 3 3 8 8 24 --ops +^ --checkpoint a", "kernels"),
        ("solve 3 3 8 8 24 --jobs 0 --checkpoint a", "jobs"),
        ("solve 3 3 8 8 24 --checkpoint -", "must name a file"),
        ("solve 3 3 8 8 24 --checkpoint no/a", "cannot write"),
        ("reach 1..4 --checkpoint a", "--first-missing"),
    ],
)
def test_a_run_that_would_keep_nothing_is_refused(tmp_path, command, message):
    done = cli(command, cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert message in done.stderr
