"""The tasks of `batch`, its flags, its summary and its workers."""

import json
from typing import get_args

import psutil
import pytest
from batches import (
    TABLE,
    PipedBatch,
    csv_rows,
    lines,
    untimed,
)
from support import (
    DATA,
    ENDLESS,
    cli,
    is_gone,
    json_lines,
    wait_until,
)

import fourops
from fourops.apps.data.output import BatchTask
from fourops.apps.data.tasks import TASKS, _runner_for


def test_column_flags(run):
    row = '{"q": {"hand": [3, 8]}, "to": [24], "chat": [{"say": "hi"}, {"say": "3 x 8"}]}'
    flags = {"numbers_column": "q.hand", "target_column": "to.0", "answer_column": "chat.-1.say"}
    assert run("a.jsonl", row, task="check", **flags)[0]["correct"] is True
    assert run("a.csv", "7,3,8,24\n", numbers_column="2,3", target_column="4")[0]["solutions"] == [
        "3*8"
    ]
    assert (
        run("a.csv", "Zahlen;Ziel\n3 8;24\n", numbers_column="zahlen", target_column="Ziel")[0][
            "line"
        ]
        == 2
    )


def test_the_target_flag_outranks_a_column_which_outranks_the_game(run):
    assert run("a.csv", "nums,target\n3 8,11\n", game="24")[0]["target"] == "11"
    assert run("a.csv", "nums,target\n3 8,11\n", target=5)[0]["target"] == "5"


def test_bad_rows_become_error_rows_with_their_lines(run, tmp_path):
    content = 'nums,target\n3 8,24\n"3 8,24\n3 x,24\n3,8,24\n3 8,\n\n8 3,24\n'
    rows = run("a.csv", content)
    expected = ["solved", "error", "error", "error", "error", "solved"]
    assert [(row["status"], row["line"]) for row in rows] == list(
        zip(expected, [2, 3, 4, 5, 6, 8], strict=True)
    )
    done = cli("batch", tmp_path / "a.csv")
    assert done.returncode == 2
    assert "6 rows: 2 solved, 0 unsolvable, 0 unknown, 4 errors, 1 duplicates" in done.stderr

    lines = [
        '{"nums": [3, 8], "target": 24}',
        '{"nums": [3, ',
        "7",
        '{"nums": {"a": 1}, "target": []}',
        "[" * 99_999,
    ]
    assert [row["status"] for row in run("a.jsonl", "\n".join(lines))] == ["solved", *["error"] * 4]
    assert [
        row["line"] for row in run("a.json", (DATA / "inputs" / "metadata.json").read_text())
    ] == [2, 14, 26]


def test_only_the_last_number_columns_may_be_empty(run):
    short, gapped = run("a.csv", "n1,n2,n3,target\n3,8,,24\n,3,8,24\n")
    assert (short["numbers"], gapped["status"]) == ([3, 8], "error")


def test_unknown_rows_exit_3():
    done = cli("batch - --timeout 0.05", input=f"3 8 24\n{ENDLESS}\n")
    assert (done.returncode, json_lines(done.stdout)[1]["status"]) == (3, "unknown")


def test_count_closest_and_check(run):
    assert run("a.txt", "1 2 3 4 24", task="count", distinct="essential")[0]["count"] == 3
    assert run("a.txt", "1 1 5", closest=True)[0]["closest"]["value"] == "2"
    rows = run("a.csv", "nums,target,response\n3 8,24,3×8\n3 8,24,3+8\n3 8,24,\n", task="check")
    assert [row["reason"] for row in rows] == [None, "wrong_value", "unreadable"]


def test_csv_output_keeps_the_users_columns_as_text(tmp_path):
    notes = ["=1+1", " @cmd", "-2+3", "\t=x", "-23", 'two\n"lines"']
    rows = [{"nums": [3, 8], "target": 24, "=name": note} for note in notes]
    rows += [{"nums": [3, 8], "target": 24}] * 100 + [{"nums": [3, 8], "target": 24, "late": 1}]
    (source := tmp_path / "a.json").write_text(json.dumps(rows))
    fourops.batch(source, output=tmp_path / "out.csv")
    written = csv_rows(tmp_path / "out.csv")
    assert [row["'=name"] for row in written[:6]] == [
        *("'" + note for note in notes[:4]),
        *notes[4:],
    ]
    assert (written[0]["input.target"], written[0]["solution"]) == ("24", "3*8")
    assert written[-1]["input.other"] == '{"late": 1}'


def test_the_users_text_cannot_drive_the_terminal():
    done = cli("batch -", input="nums,a\x1b[2J,b\x9b\n3 8,1,2\n")
    assert done.returncode == 2
    assert r"'a\x1b[2J', 'b\x9b'" in done.stderr
    assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)


def test_nothing_overwrites_its_own_input(tmp_path):
    (source := tmp_path / "a.csv").write_text(TABLE)
    (link := tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(fourops.InputError, match="also the input"):
        fourops.batch(source, output=link)
    with pytest.raises(fourops.InputError, match="also the input"):
        fourops.generate(game="24", exclude=source, output=source)
    assert source.read_text() == TABLE


@pytest.mark.slow
def test_a_killed_local_worker_is_replaced(tmp_path):
    with PipedBatch("--output", output := tmp_path / "out.jsonl", "--jobs", "2") as batch:
        batch.feed_until(batch.workers)
        # While it ran, a chunk's second and last try could go to the worker that is killed next.
        (parent := psutil.Process(batch.pid)).suspend()
        try:
            wait_until(lambda: parent.status() == psutil.STATUS_STOPPED)
            for worker in (killed := batch.workers()):
                worker.kill()
            wait_until(lambda: all(map(is_gone, killed)))
        finally:
            parent.resume()
        batch.feed_until(lambda: set(batch.workers()) - set(killed))
    assert (batch.returncode, len(untimed(output))) == (0, batch.rows_fed)


def test_repeats_and_overlap(tmp_path, run):
    (other := tmp_path / "other.txt").write_text("1 2 3\n12 0.5 24\n")
    hands = [["1/2", 12], [12, 0.5], ["-1/2", 12], ["1/2", 12], ["1/2", 12]]
    rules = [None, None, None, {"magnitude": 5}, {"max_brackets": 5}]
    rows = ({"nums": n, "target": 24, "rules": r} for n, r in zip(hands, rules, strict=True))
    rows = run("a.jsonl", lines(*rows), against=other, require=12)
    assert [row["duplicate_of"] for row in rows] == [None, 1, None, None, None]
    assert [row["also_in"] for row in rows] == [2, 2, None, 2, 2]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_rating_a_file_and_resuming(tmp_path, format):
    hands = ["1 2 3 4", "3 3 8 8", "1 1 1 1", "1 2 3 4 5 6 7", "4 3 2 1"]
    rows = ({"nums": hand, "level": 3, "correct": True, "set": hand[0]} for hand in hands)
    (source := tmp_path / "a.jsonl").write_text(lines(*rows))
    output = tmp_path / f"b.{format}"
    options = {"output": output, "task": "rate", "target": 24, "group_by": "set"}
    whole = fourops.batch(source, **options)
    assert (whole.solved, whole.unsolvable, whole.errors, whole.duplicates) == (3, 1, 1, 1)
    easy, hard = fourops.rate(hands[0], 24), fourops.rate(hands[1], 24)
    levels = dict.fromkeys("12345", 0) | {str(easy.level): 2, str(hard.level): 1}
    assert (whole.levels, whole.groups["3"]["levels"][str(hard.level)]) == (levels, 1)
    output.write_bytes(output.read_bytes()[:-30])
    resumed = fourops.batch(source, resume=True, **options)
    assert (resumed.resumed, resumed.levels, resumed.groups) == (4, levels, whole.groups)
    if format == "csv":
        row = csv_rows(output)[1]
        assert (row["solution"], json.loads(row["steps"])) == (hard.solution, list(hard.steps))
    else:
        row = json_lines(output.read_text())[1]
        assert row | hard.as_dict() | {"seconds": row["seconds"]} == row


def test_the_table_of_tasks_has_each_that_can_be_named():
    assert tuple(TASKS) == get_args(BatchTask)


def test_a_back_end_is_settled_once_for_each_set_of_rules(tmp_path):
    rows = [{"nums": [n, 2], "target": 2 * n, "use": ("all", "any")[n % 2]} for n in range(50)]
    path = tmp_path / "in.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    _runner_for.cache_clear()
    assert fourops.batch(path, output=tmp_path / "out.jsonl", jobs=1).solved == 50
    assert _runner_for.cache_info()[:2] == (48, 2)
