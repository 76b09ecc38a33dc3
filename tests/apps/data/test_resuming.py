"""Output that was cut short is finished, and any other is left alone."""

import csv
import hashlib
import json
import os
import resource
import shutil
import signal

import pytest
from batches import (
    TABLE,
    PipedBatch,
    csv_rows,
    lines,
    many_rows,
    untimed,
)
from clocks import ticking
from support import (
    DATA,
    ENDLESS,
    cli_process,
    is_gone,
    json_lines,
    slow,
    wait_until,
)

import fourops
from fourops.apps.data.stored_rows import Stamper

TASKS = {
    "solve": {},
    "count": {"task": "count"},
    "closest": {"closest": True},
    "check": {"task": "check"},
}


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_resume_from_any_byte(tmp_path, suffix):
    (source := tmp_path / "a.csv").write_text(TABLE + '"x\ny",8 8 3 3,24\nbad,?,1\n', "utf-8")
    whole = fourops.batch(source, output=(output := tmp_path / f"out.{suffix}"))
    data, expected = output.read_bytes(), untimed(output)
    for length in [*range(0, len(data), 13), len(data) - 1, len(data)]:
        output.write_bytes(data[:length])
        summary = fourops.batch(source, output=output, resume=True)
        assert untimed(output) == expected
        assert (summary.rows, summary.errors, summary.duplicates) == (whole.rows, 1, 1)


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_resume_refuses_other_input_rules_or_files(tmp_path, suffix):
    (source := tmp_path / "a.csv").write_text(TABLE, "utf-8")
    fourops.batch(source, output=(output := tmp_path / f"out.{suffix}"))
    data = output.read_bytes()
    for content, options, stored in [
        (TABLE, {"steps": "integer"}, data),
        (TABLE, {"task": "count"}, data),
        (TABLE, {"target": 10}, data),
        (TABLE.replace("1 1 1 1", "1 1 1 2"), {}, data),
        (TABLE[: TABLE.index("C")], {}, data),
        (TABLE, {}, b"my notes"),
        (TABLE, {}, b'{"numbers": [1, 2]}'),
    ]:
        source.write_text(content, "utf-8")
        output.write_bytes(stored)
        with pytest.raises(fourops.InputError, match="cannot resume"):
            fourops.batch(source, output=output, resume=True, **options)
        assert output.read_bytes() == stored
        assert sorted(tmp_path.iterdir()) == [source, output]


@pytest.mark.parametrize("path", sorted((DATA / "stored").glob("batch-*")), ids=lambda p: p.name)
def test_stored_output_still_resumes(tmp_path, path):
    output = shutil.copy(path, tmp_path)
    summary = fourops.batch(DATA / "inputs" / "spreadsheet.csv", output=output, resume=True)
    assert (summary.resumed, summary.rows, summary.solved) == (2, 3, 2)


@pytest.mark.parametrize(
    "path", sorted((DATA / "stored" / "tasks").glob("*-v*")), ids=lambda path: path.name
)
@pytest.mark.parametrize("stride", [83 * 7, slow(83)])
def test_stored_output_of_each_task_resumes_from_any_point(tmp_path, path, stride):
    source, data = path.with_name("input.csv"), path.read_bytes()
    options = {"resume": True, **TASKS[path.name.partition("-")[0]]}
    output = tmp_path / path.name
    for length in range(0, len(data), stride):
        output.write_bytes(data[:length])
        summary = fourops.batch(source, output=output, **options)
        assert (summary.rows, summary.errors, summary.duplicates) == (5, 1, 1)
        rows = csv_rows(output) if path.suffix == ".csv" else json_lines(output.read_text())
        assert [int(row["row"]) for row in rows] == [1, 2, 3, 4, 5]
        if path.suffix == ".csv":
            with output.open(newline="", encoding="utf-8") as file:
                assert len(set(map(len, csv.reader(file)))) == 1
        assert fourops.batch(source, output=output, **options).resumed == 5
    shutil.copy(path, output)
    summary = fourops.batch(source, output=output, **options)
    # Grades and errors are made again.
    assert summary.resumed == (0 if path.name.startswith("check") else 4)
    fourops.batch(source, output=(fresh := tmp_path / f"fresh{path.suffix}"), **options)
    assert untimed(output) == untimed(fresh) and not summary.warnings


RELEASED = DATA / "stored" / "release-0.2"


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.parametrize(("task", "resumed"), [("solve", 3), ("rate", 3), ("check", 0)])
def test_a_row_that_now_means_another_puzzle_is_made_again(tmp_path, task, resumed, suffix):
    """The release ignored the column `use`, and so found no way for the first row."""
    output, fresh = tmp_path / f"out.{suffix}", tmp_path / f"fresh.{suffix}"
    output.write_bytes((RELEASED / f"{task}.{suffix}").read_bytes()[:-20])
    summary = fourops.batch(RELEASED / "input.csv", output=output, task=task, resume=True)
    assert (summary.resumed, summary.solved + summary.correct) == (resumed, 3)
    fourops.batch(RELEASED / "input.csv", output=fresh, task=task)
    assert untimed(output) == untimed(fresh)


def test_proofs_of_the_release_are_resumed_and_still_verify(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "copy"))
    os.truncate("prove.jsonl", os.path.getsize("prove.jsonl") - 20)
    options = {"task": "prove", "certificates": "proofs", "resume": True}
    assert fourops.batch("proved.txt", output="prove.jsonl", **options).resumed == 3
    assert all(fourops.verify(f"proofs/{row}.json") for row in (1, 3, 4))
    rows = json_lines((tmp_path / "copy" / "prove.jsonl").read_text())
    assert [piece["checked"] for row in rows for piece in row["evidence"]] == [True] * 3


def test_version_2_stamped_a_null_where_the_document_states_a_rule(tmp_path):
    row = {"rules": None, "nums": [3, 8, 5], "target": 24}
    (source := tmp_path / "a.json").write_text(json.dumps({"rules": {"use": "any"}, "rows": [row]}))
    question = '["solve", "algebraic", false, "all", "any", "rational", "+-*/", true, false, '
    question += "false, null, null, null, null, null, null, null, null]"
    digest = hashlib.blake2b((question + json.dumps(row)).encode(), digest_size=8).hexdigest()
    stored = {"numbers": [3, 8, 5], "target": "24", "status": "unsolvable", "row": 1, "input": row}
    (output := tmp_path / "out.jsonl").write_text(lines(stored | {"resume": f"v2-{digest}"}))
    assert fourops.batch(source, output=output, resume=True).solved == 1


def test_an_old_error_row_for_a_line_that_is_no_row_is_dropped(tmp_path, monkeypatch):
    (source := tmp_path / "a.txt").write_text("no puzzle\n3 8 24\nnor this\n")
    options = {"output": tmp_path / "out.jsonl", "resume": True}
    assert fourops.batch(source, **options).errors == 2
    source.write_text("\n3 8 24\n")
    with pytest.raises(fourops.InputError, match="cannot resume"):
        fourops.batch(source, **options)
    monkeypatch.setattr("fourops.apps.data.batch.source_digest", lambda: "0123abcd")
    summary = fourops.batch(source, **options)
    assert (summary.rows, summary.resumed, summary.errors) == (1, 1, 0)


def test_grades_that_a_spreadsheet_has_rewritten_are_refused(tmp_path):
    options = {"output": (output := tmp_path / "out.csv"), "task": "check", "resume": True}
    fourops.batch(RELEASED / "input.csv", **options)
    output.write_bytes(output.read_bytes().replace(b",false,", b",FALSE,"))
    with pytest.raises(fourops.InputError, match="damaged"):
        fourops.batch(RELEASED / "input.csv", **options)


def test_only_this_codes_own_unknown_rows_are_kept(tmp_path, monkeypatch):
    (source := tmp_path / "a.txt").write_text(f"3 8 24\n{ENDLESS}\n")
    options = {"output": tmp_path / "out.jsonl", "resume": True, "timeout": 0.2, "jobs": 1}
    # By the wall clock, one pause could leave the first row unknown too.
    with ticking(1e-3):
        assert [fourops.batch(source, **options).resumed for _ in range(2)] == [0, 2]
        monkeypatch.setattr("fourops.apps.data.batch.source_digest", lambda: "0123abcd")
        assert fourops.batch(source, **options).resumed == 1


def test_version_1_stamped_a_row_without_what_its_document_states(tmp_path):
    row = {"nums": [3, 8]}
    (source := tmp_path / "a.json").write_text(json.dumps({"target": 11, "rows": [row]}))
    question = '["solve", "algebraic", false, "all", "any", "rational", "+-*/", true, false, '
    question += "false, null, 24, null, null, null]"
    digest = hashlib.blake2b((question + json.dumps(row)).encode(), digest_size=8).hexdigest()
    stored = {"numbers": [3, 8], "target": "24", "status": "solved", "row": 1, "input": row}
    (output := tmp_path / "out.jsonl").write_text(lines(stored | {"resume": f"v1-{digest}"}))
    assert fourops.batch(source, output=output, game="24", resume=True).resumed == 0
    assert json_lines(output.read_text())[0]["target"] == "11"


def test_stamps_tell_rules_apart(run):
    def stamp(**options):
        row = {"nums": [3, 8], "target": 24, "rules": {"use": "any"}}
        return run("a.jsonl", lines(row), **options)[0]["resume"].rpartition("-")[0]

    # Stored output has these, so a new rule must not change them.
    assert (stamp(), stamp(rules=fourops.Rules(concat=True))) == (
        "v3-3037c9beaff0b70b",
        "v3-932aa8e0db76f6b4",
    )
    others = [{"magnitude": 5}, {"max_brackets": 5}, {}]
    others += [{"rules": fourops.Rules(**rule)} for rule in others] + [{"unary": "none"}]
    assert len({stamp(**options) for options in others}) == len(others)


def test_a_stamp_hashes_the_row_as_json_writes_it():
    row = {"é\x7f": [1e22, 0.1, float("nan"), -(10**40), None, True, {}], "": "\ud800"}
    written = rb'{"\u00e9\u007f": [1e+22, 0.1, NaN, -1%b, null, true, {}], "": "\ud800"}'
    digest = hashlib.blake2b(b"[]" + written % (b"0" * 40), digest_size=8)
    assert Stamper("[]", "0123abcd", {}).stamp(row) == f"v3-{digest.hexdigest()}-0123abcd"


@pytest.mark.slow
def test_resume_after_a_kill_and_a_full_disk(tmp_path):
    source, output = many_rows(tmp_path / "a.jsonl", 500), tmp_path / "out.jsonl"
    side = tmp_path / "out.jsonl.part"
    full = cli_process(
        "batch",
        source,
        "--output",
        output,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert (full.returncode, "--resume" in full.stderr) == (3, True)

    with PipedBatch("--output", output, "--resume", "--jobs", "2") as batch:
        workers = batch.feed_until(batch.workers)
        size = side.stat().st_size
        batch.feed_until(lambda: side.stat().st_size > size)
        batch.kill()
    assert batch.returncode == -signal.SIGKILL
    wait_until(lambda: all(map(is_gone, workers)))

    rows = batch.rows_fed + 100
    fourops.batch(many_rows(source, rows), output=tmp_path / "whole.jsonl", jobs=1)
    summary = fourops.batch(source, output=output, resume=True, jobs=2)
    assert 0 < summary.resumed < summary.rows == rows
    assert untimed(output) == untimed(tmp_path / "whole.jsonl")
