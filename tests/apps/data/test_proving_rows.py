"""batch --task prove."""

import json
from itertools import combinations_with_replacement
from pathlib import Path

import pytest
from batches import FORMATS, csv_rows, read_back, verdicts
from support import cli, json_lines

import fourops
from fourops.proof import evidence

HANDS = list(combinations_with_replacement(range(1, 5), 4))


@pytest.fixture(autouse=True)
def puzzles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("".join(f"{' '.join(map(str, hand))} = 24\n" for hand in HANDS))


def prove(output="out.jsonl", **options):
    options = {"task": "prove", "certificates": "kept", "jobs": 1} | options
    return fourops.batch("in.txt", output=output, **options)


def kept():
    return {path.name: path.read_bytes() for path in Path("kept").iterdir()}


def test_each_row_has_its_solution_or_its_own_certificate():
    done = cli("batch in.txt --task prove --certificates deep/kept")
    rows = json_lines(done.stdout)
    assert done.returncode == 0 and len(rows) == len(HANDS)
    for hand, row in zip(HANDS, rows, strict=True):
        assert row["status"] == fourops.solve(hand, 24, backend="search").status
        if row["status"] == "solved":
            assert row["evidence"] == [] and fourops.check(row["solutions"][0], hand, 24).correct
            continue
        (evidence,) = row["evidence"]
        assert evidence["file"] == f"deep/kept/{row['row']}.json"
        assert fourops.verify(evidence["file"]).message == evidence["claim"]
        assert f"over {' '.join(map(str, hand))} makes 24" in evidence["claim"]
    assert len(list(Path("deep/kept").iterdir())) == sum(bool(r["evidence"]) for r in rows) > 5


def test_without_a_folder_nothing_is_kept_and_a_named_solver_is_a_second_witness():
    Path("in.txt").write_text("1 1 1 1 24\n")
    prove(certificates=None, backend="z3")
    (row,) = json_lines(Path("out.jsonl").read_text())
    assert [piece["method"] for piece in row["evidence"]] == ["z3", "certificate"]
    assert sorted(path.name for path in Path().iterdir()) == ["in.txt", "out.jsonl"]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_holds_the_evidence(tmp_path, format):
    prove(f"out.{format}")
    rows, _ = read_back(tmp_path / f"out.{format}")
    assert verdicts(rows)[0] == ([1, 1, 1, 1], "24", "unsolvable")
    assert "kept/1.json" in str(rows[0]["input"]["evidence"])


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_a_full_disk_leaves_no_row_without_its_file_and_the_batch_resumes(monkeypatch, output):
    whole = prove("whole.jsonl")
    files, save = kept(), evidence.save_beside_others
    Path("kept").rename("whole")

    def save_three(data, name):
        if len(kept()) == 3:
            raise fourops.UnfinishedError("no room")
        save(data, name)

    with monkeypatch.context() as patch, pytest.raises(fourops.UnfinishedError):
        patch.setattr(evidence, "save_beside_others", save_three)
        prove(output)
    resumed = prove(output, resume=True)
    assert 0 < resumed.resumed <= 3 and kept() == files
    assert (resumed.solved, resumed.unsolvable) == (whole.solved, whole.unsolvable)


@pytest.mark.parametrize("first", [{"task": "solve"}, {}])
def test_rows_that_kept_no_certificate_are_not_resumed(first):
    prove(certificates=None, **first)
    with pytest.raises(fourops.InputError, match="cannot resume"):
        prove(resume=True)


def test_a_row_without_a_certificate_is_unfinished():
    Path("in.txt").write_text("1 1 1 24\n")
    done = cli("batch in.txt --task prove --stock +* --certificates kept --output out.csv")
    (row,) = csv_rows(Path("out.csv"))
    assert (done.returncode, row["status"], row["complete"]) == (3, "unsolvable", "false")
    assert [piece["method"] for piece in json.loads(row["evidence"])] == ["search"]
    assert "--stock" in row["message"] and kept() == {}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("in.txt --certificates kept", "--certificates is for proving"),
        ("in.txt --task prove --closest", "--closest has no use in proving"),
        ("in.txt --task prove --certificates -", "must name a folder"),
        ("in.txt --task prove --certificates in.txt", "cannot make the folder 'in.txt'"),
        ("1.json --task prove --certificates .", "a certificate could replace"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(arguments, words):
    Path("1.json").write_text(content := '[{"numbers": [1, 1], "target": 24}]')
    Path("out.jsonl").write_text("old")
    done = cli("batch --output out.jsonl", arguments)
    assert done.returncode == 2 and words in done.stderr
    assert (Path("1.json").read_text(), Path("out.jsonl").read_text()) == (content, "old")


@pytest.mark.parametrize(
    ("rows", "options"),
    [("4 6 24\n1 1 24\n", {}), ("1 1 1 1 24\n", {"steps": "integer"}), ("1 1 1 1 25\n", {})],
)
def test_a_certificate_of_another_puzzle_stops_the_batch_before_any_work(rows, options):
    prove()
    files = kept()
    prove("again.jsonl")
    Path("in.txt").write_text(rows)
    with pytest.raises(fourops.InputError, match="not a certificate of the puzzle in row 1"):
        prove("other.jsonl", progress=pytest.fail, **options)
    assert kept() == files and not list(Path().glob("other*"))


def test_a_file_that_appears_during_the_batch_is_not_replaced():
    def put_file(*_):
        Path("kept/2.json").write_text("mine")

    with pytest.raises(fourops.InputError, match="not a certificate of the puzzle in row 2"):
        prove(progress=put_file)
    assert kept()["2.json"] == b"mine"
